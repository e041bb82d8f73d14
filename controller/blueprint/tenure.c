/* Whose a Blueprint's resources are: its claim on the venue, from staking it to giving it up. */
#include "controller/blueprint/blueprint.h"

#include "common/fault.h"
#include "common/json.h"
#include "controller/runtime/succession.h"

/* Read live, since the cache may not yet know that the namespace has been made again. */
static bool identify_self(Pass *pass, VenueClaim *self, GError **error)
{
    const Blueprints *office = pass->context;
    g_autoptr(json_t) namespace =
        kube_get(pass->runtime->kube, &kube_namespaces, NULL, pass->namespace, error);
    self->cluster = namespace ? namespaces_cluster(office->namespaces, error) : NULL;
    self->namespace = self->cluster ? g_strdup(json_text(namespace, "metadata.uid")) : NULL;
    return self->cluster;
}

static bool fetch_claim(Pass *pass, VenueClaim *found, GError **error)
{
    const BlueprintState *state = pass->state;
    Memory *memory = state->memory;
    g_autoptr(GError) failure = NULL;
    if (!memory->claim.cluster && !identify_self(pass, &memory->claim, error))
        return false;
    memory->claim_known = false;
    return venue_claim_read(state->posting->account, state->owner, found, &failure) ||
           blueprint_venue_failed(pass, NULL, &failure, error);
}

/* One that is being deleted heeds no request for a takeover. */
static char *advise(const Pass *pass, const char *occasion)
{
    return pass->deleting
               ? g_strdup(ABANDON_HINT)
               : g_strdup_printf(" %s ask the platform team to run `tranche takeover blueprint/%s "
                                 "-n %s`.",
                                 occasion, pass->name, pass->namespace);
}

static bool check_holder(const Pass *pass, const VenueClaim *found, GError **error)
{
    const VenueClaim *self = &((const BlueprintState *)pass->state)->memory->claim;
    g_autofree char *advice = NULL;
    if (succession_has_deposed(found->succession, self->cluster)) {
        advice = advise(pass, "To take them back,");
        return reason_set(error, REASON_CONFLICT,
                          "At %s another cluster took these resources over, so nothing is "
                          "changed.%s",
                          succession_time(found->succession), advice);
    }
    if (!found->footprint || found->is_vacated)
        return true;
    if (!same(found->cluster, self->cluster)) {
        advice = advise(pass, "Give this one another name; or, if that cluster is lost,");
        return reason_set(error, REASON_CONFLICT,
                          "A Blueprint of this namespace and name in another cluster has claimed "
                          "these resources, so nothing is changed.%s",
                          advice);
    }
    if (same(found->namespace, self->namespace))
        return true;
    advice = advise(pass, "Give the Blueprint another name, or");
    return reason_set(error, REASON_CONFLICT,
                      "Resources under this name belong to an earlier namespace %s, which may have "
                      "been someone else's.%s",
                      pass->namespace, advice);
}

bool blueprint_read_claim(Pass *pass, GError **error)
{
    Memory *memory = ((BlueprintState *)pass->state)->memory;
    g_auto(VenueClaim) found = {0};
    if (!fetch_claim(pass, &found, error) || !check_holder(pass, &found, error))
        return false;

    /* If the claim has vanished, what it said is still the best guide to what there is. */
    memory->claim_known = true;
    memory->claim_stands = found.footprint;
    if (found.footprint) {
        json_decref(memory->claim.footprint);
        memory->claim.footprint = json_incref(found.footprint);
        json_decref(memory->claim.succession);
        memory->claim.succession = json_incref(found.succession);
    }
    return true;
}

/* No venue writes over a claim on condition, and an apply is long enough to miss a takeover. */
static bool is_still_ours(Pass *pass, GError **error)
{
    const BlueprintState *state = pass->state;
    return !state->memory->claim_stands || blueprint_read_claim(pass, error);
}

/* A deletion looks at the venue only if status names the account, so that comes before a claim. */
static bool note_account(Pass *pass, GError **error)
{
    const BlueprintState *state = pass->state;
    if (json_text(pass->object, "status.account"))
        return true;
    json_put_text(pass->status, "account", state->posting->identity);
    return pass_save_status(pass, NULL, error);
}

bool blueprint_stake_claim(Pass *pass, json_t *footprint, GError **error)
{
    const BlueprintState *state = pass->state;
    Memory *memory = state->memory;
    g_autofree char *copy = json_object_size(footprint) ? json_to_text(footprint) : NULL;
    json_put_text(pass->status, "footprint", copy);
    if (!memory_claim_differs(memory, footprint))
        return true;
    if (!is_still_ours(pass, error) || !note_account(pass, error))
        return false;

    VenueClaim claim = memory->claim;
    claim.footprint = footprint;
    g_autoptr(GError) failure = NULL;
    if (!venue_claim_write(state->posting->account, state->owner, &claim, !memory->claim_stands,
                           &failure)) {
        memory->claim_known = false;
        /* Someone was quicker, or it was we and the answer was lost. The next pass reads which. */
        return fault_is(failure, FAULT_TAKEN) ? fault_pass(error, &failure)
                                              : blueprint_venue_failed(pass, NULL, &failure, error);
    }
    json_decref(memory->claim.footprint);
    memory->claim.footprint = json_incref(footprint);
    memory->claim_stands = true;
    return true;
}

bool blueprint_vacate_claim(Pass *pass, GError **error)
{
    const BlueprintState *state = pass->state;
    Account *account = state->posting->account;
    if (!is_still_ours(pass, error))
        return false;
    if (!state->memory->claim_stands)
        return true;

    /* With no claim there, the cluster that it was taken from would make everything again. */
    g_autoptr(json_t) nowhere = json_object();
    VenueClaim claim = state->memory->claim;
    claim.footprint = nowhere;
    claim.is_vacated = true;
    g_autoptr(GError) failure = NULL;
    bool done = succession_has_deposed(claim.succession, NULL)
                    ? venue_claim_write(account, state->owner, &claim, false, &failure)
                    : venue_claim_remove(account, state->owner, &failure);
    return done || blueprint_venue_failed(pass, NULL, &failure, error);
}

static bool seize(Pass *pass, const char *nonce, GError **error)
{
    const BlueprintState *state = pass->state;
    Memory *memory = state->memory;
    g_auto(VenueClaim) found = {0};
    if (!fetch_claim(pass, &found, error))
        return false;
    if (check_holder(pass, &found, NULL))
        return true;
    if (succession_has_overtaken(found.succession, nonce))
        return reason_set(error, REASON_CONFLICT,
                          "The resources were taken over at %s, after this was asked. If they are "
                          "still to come here, ask again.",
                          succession_time(found.succession));
    if (!lease_held(pass->runtime->lease))
        return reason_pending(error);

    g_autoptr(json_t) succession =
        succession_next(found.succession, found.cluster, memory->claim.cluster, nonce);
    const VenueClaim claim = {memory->claim.cluster, memory->claim.namespace, found.footprint,
                              succession, found.is_vacated};
    memory->wrote = clock_now(); /* the former holder may have changed things since any listing */
    g_autoptr(GError) failure = NULL;
    return venue_claim_write(state->posting->account, state->owner, &claim, false, &failure) ||
           blueprint_venue_failed(pass, NULL, &failure, error);
}

bool blueprint_take_over(Pass *pass, GError **error)
{
    const char *request = pass_request(pass, &takeover_request);
    if (!request)
        return true;

    const char *nonce = request_nonce(request, pass->uid);
    g_autoptr(GError) refusal = NULL;
    if (!nonce)
        reason_set(&refusal, REASON_INVALID,
                   "It was asked of another Blueprint: it is not this one's UID, a slash and a "
                   "nonce. Ask again with tranche takeover.");
    else if (!seize(pass, nonce, error))
        return false;
    pass_answer(pass, &takeover_request, refusal);
    return true;
}

void blueprint_refuse_takeover(Pass *pass, const GError *error)
{
    bool is_passing = reason_is(error, REASON_PENDING) || reason_is(error, REASON_RETRYING) ||
                      reason_is(error, REASON_APPLYING);
    if (error && !is_passing && pass_request(pass, &takeover_request))
        pass_answer(pass, &takeover_request, error);
}
