/* A Venue: opens its account, proves the credentials each round, and posts both for Blueprints. */
#include "controller/blueprint/office.h"

#include "common/fault.h"
#include "common/json.h"
#include "common/secret.h"
#include "controller/blueprint/intake.h"
#include "controller/blueprint/quotas.h"
#include "controller/runtime/conditions.h"

typedef struct {
    Posting *before, *now;
    bool is_posted;
} VenueState;

static size_t count_blueprints(const Pass *pass)
{
    const Blueprints *office = pass->context;
    g_autofree char *term = term_venue(pass->name);
    return store_count(controller_store(office->blueprints), term);
}

/* A provider may read anything in the spec but what says who may use the Venue, and when. */
static char *digest_access(const json_t *spec, json_t *secret)
{
    g_autoptr(json_t) access = json_deep_copy(spec);
    json_object_del(access, "allowedNamespaces");
    json_object_del(access, "allowedClasses");
    json_object_del(access, "checkRanges");
    json_object_del(access, "suspend");
    json_object_set(access, "secret", secret);
    g_autoptr(SecretText) text = json_to_text(access);
    return secret_digest(32, text, NULL);
}

static bool venue_open(Pass *pass, GError **error)
{
    VenueState *state = pass->state;
    const Blueprints *office = pass->context;
    const json_t *spec = json_at(pass->object, "spec");
    job_calls_out(pass->job);
    state->before = office_posting(pass->context, pass->name);
    state->now = posting_new();
    state->now->uid = g_strdup(pass->uid);
    json_object_set_new(pass->status, "blueprints",
                        json_integer((json_int_t)count_blueprints(pass)));

    const Provider *provider = provider_find(json_text(spec, "provider"));
    if (!provider)
        return reason_set(error, REASON_INVALID,
                          "This version of Tranche has no provider \"%s\". Upgrade it.",
                          json_text(spec, "provider"));
    g_autoptr(json_t) secret = NULL;
    if (!intake_credentials(pass->runtime->kube, office->vaults, pass->object, &secret, error))
        return false;

    state->now->access = digest_access(spec, secret);
    const Posting *before = state->before;
    if (before && before->account && same(before->uid, pass->uid) &&
        same(before->access, state->now->access)) {
        state->now->account = account_ref(before->account);
        return true;
    }
    g_autoptr(GError) failure = NULL;
    state->now->account =
        account_open(provider, &(VenueAccess){spec, secret, .home = pass->runtime->kube}, &failure);
    return state->now->account ||
           reason_set(error, secret ? REASON_ADMIN_SECRET_INVALID : REASON_INVALID,
                      "It cannot be used: %s. Correct that.", failure->message);
}

static bool venue_identify(Pass *pass, GError **error)
{
    const VenueState *state = pass->state;
    Account *account = state->now->account;
    const char *title = account->provider->dialect->title;
    account_forget(account,
                   clock_now() - pass->runtime->options.drift_interval * SLOW_ROUNDS * 2 - MINUTE);

    g_autoptr(GError) failure = NULL;
    state->now->identity = account->provider->identify(account->session, &failure);
    if (state->now->identity) {
        json_put_text(pass->status, "account", state->now->identity);
        g_string_printf(pass->message, "%s accepts the credentials.", title);
        return true;
    }

    pass->longest_retry = pass->runtime->options.drift_interval;
    if (fault_is(failure, FAULT_DENIED) || fault_is(failure, FAULT_REFUSED) ||
        fault_is(failure, FAULT_INVALID))
        return reason_set(error, REASON_ADMIN_REFUSED,
                          "%s does not accept the credentials (%s). Correct them.", title,
                          failure->message);

    const Posting *before =
        state->before && state->before->account == account ? state->before : NULL;
    state->now->unheard_since = before ? before->unheard_since : 0;
    if (fault_is(failure, FAULT_THROTTLED) ? pass_was_settled(pass)
                                           : is_mere_blip(pass, &state->now->unheard_since)) {
        state->now->identity = before ? g_strdup(before->identity) : NULL;
        state->now->undecided = !state->now->identity;
        return reason_pending(error);
    }

    /* Its words hold times and ports, which differ from try to try. */
    pass->cause = g_steal_pointer(&failure);
    return reason_set(error, REASON_VENUE_UNREACHABLE,
                      "%s cannot be reached, or does not answer. Check spec.endpoint and the "
                      "network; the operator's log has the cause.",
                      title);
}

Posting *posting_for_visit(Blueprints *office, const json_t *venue)
{
    Posting *posting = posting_new();
    const json_t *status = json_at(venue, "status"), *spec = json_at(venue, "spec");
    const Provider *provider = provider_find(json_text(spec, "provider"));
    Kube *kube = office->runtime->kube;
    g_autoptr(json_t) secret = NULL;

    posting->undecided = !conditions_ready(status);
    if (conditions_are_ready(status) && provider &&
        intake_credentials(kube, office->vaults, venue, &secret, NULL))
        posting->account = account_open(provider, &(VenueAccess){spec, secret, .home = kube}, NULL);
    if (posting->account)
        posting->identity = posting->account->provider->identify(posting->account->session, NULL);
    return posting;
}

static void wake_blueprints(Blueprints *office, const char *venue)
{
    g_autofree char *term = term_venue(venue);
    controller_wake_indexed(office->blueprints, term, PRIORITY_ROUTINE);
}

static void post(Pass *pass)
{
    VenueState *state = pass->state;
    const Posting *before = state->before, *now = state->now;
    bool is_news = !before || before->account != now->account ||
                   before->undecided != now->undecided || !same(before->identity, now->identity);
    office_post(pass->context, pass->name, g_atomic_rc_box_acquire(state->now));
    if (is_news)
        wake_blueprints(pass->context, pass->name);
    state->is_posted = true;
}

/* Reading them takes many calls, for which no Blueprint should wait. */
static bool venue_tend_quotas(Pass *pass, GError **error)
{
    const VenueState *state = pass->state;
    post(pass);
    return quotas_tend(pass, state->now, error);
}

/* Its Blueprints may need it for their own deletion. */
static bool venue_await_blueprints(Pass *pass, GError **error)
{
    size_t count = count_blueprints(pass);
    return !count || (venue_open(pass, error) && venue_identify(pass, error) &&
                      reason_set(error, REASON_IN_USE,
                                 "Its deletion waits for the Blueprints that use it (%zu). Delete "
                                 "them; `kubectl get blueprints -A` lists them.",
                                 count));
}

static void venue_conclude(Pass *pass, const GError *error)
{
    VenueState *state = pass->state;
    if (!state->now)
        return;
    if (!pass->longest_retry)
        await_next_round(pass);

    /* The API server's failure says nothing of the venue, nor does a wait for a turn at Vault. */
    bool says_nothing = reason_is(error, REASON_RETRYING) ||
                        (reason_is(error, REASON_PENDING) && !state->now->access);
    if (!state->is_posted && !says_nothing)
        post(pass);
    g_clear_pointer(&state->before, posting_unref);
    posting_unref(state->now);
}

static void venue_index(const json_t *venue, GPtrArray *terms)
{
    vaults_index(json_at(venue, "spec.credentials.vault"), terms);
}

static void venue_changed(const char *name, const json_t *before, const json_t *after,
                          void *context)
{
    if (!after) {
        office_post(context, name, NULL);
        quotas_forget_metrics(name);
    }
    if (!json_equal(json_at(before, "spec"), json_at(after, "spec")))
        wake_blueprints(context, name);
}

const Reconciler venue_reconciler = {
    .kind = &venue_kind,
    .ready_reason = "Available",
    .apply = (const Phase[]){venue_open, venue_identify, venue_tend_quotas, NULL},
    .finalize = (const Phase[]){venue_await_blueprints, NULL},
    .state_size = sizeof(VenueState),
    .status_interval = SECOND,
    .shard_prefix = VENUE_TERM,
    .conclude = venue_conclude,
    .index = venue_index,
    .changed = venue_changed,
};
