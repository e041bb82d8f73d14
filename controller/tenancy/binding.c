/* A SliceBinding: one more login on a Slice's tenant. */
#include "controller/tenancy/share.h"

#include "common/json.h"
#include "controller/scheduler/scheduler.h"
#include "controller/tenancy/export.h"
#include "controller/tenancy/parameters.h"
#include "controller/tenancy/release.h"
#include "controller/tenancy/rotation.h"

static const char *slice_namespace(const json_t *binding)
{
    return json_text_or(binding, "spec.sliceNamespace", json_text(binding, "metadata.namespace"));
}

char *binding_slice_key(const json_t *binding)
{
    return store_key(slice_namespace(binding), json_text_or(binding, "spec.slice", ""));
}

static Access wanted_access(const Pass *pass)
{
    return same(json_text(pass->object, "spec.access"), "ReadOnly") ? ACCESS_READ_ONLY
                                                                    : ACCESS_READ_WRITE;
}

static json_t *cached_slice(const Pass *pass)
{
    const Tenancy *tenancy = pass->context;
    g_autofree char *key = binding_slice_key(pass->object);
    return store_get(controller_store(tenancy->slices), key);
}

static bool was_bound(const Pass *pass)
{
    return json_at(pass->object, "status.binding");
}

/* Status stands in for a Slice that has gone. */
static bool locate(Pass *pass, const json_t *slice, GError **error)
{
    Share *share = pass->state;
    Visit *visit = &share->visit;
    const char *service =
        json_text_or(slice, "spec.service", json_text(pass->object, "status.service"));
    const char *instance = json_text(slice ? slice : pass->object, "status.instance");

    share->binding = job_name(pass->job);
    if (!share_identify(pass, service, slice_namespace(pass->object),
                        json_text(pass->object, "spec.slice"), error))
        return false;
    ledger_locate(visit->ledger, visit->name, instance, false, &visit->at);
    visit_read_mark(visit);

    bool must_wait = visit->at.instance ? !visit->at.link
                                        : visit->at.blind && visit->at.trouble == REASON_PENDING;
    return !must_wait || share_unavailable(pass, error);
}

/* Its login is the Slice's to revoke. A restored binding, which has no status, keeps its Secret. */
static bool withdraw(Pass *pass, GError **error)
{
    Tenancy *tenancy = pass->context;
    g_autoptr(json_t) namespace = namespaces_get(tenancy->namespaces, pass->namespace);
    g_autofree char *slice = binding_slice_key(pass->object);
    pass->no_events = json_flag(namespace, "terminating");
    if (was_bound(pass))
        controller_wake(tenancy->slices, slice, PRIORITY_URGENT);
    return (!was_bound(pass) || credential_withdraw(pass, error)) && export_withdraw(pass, error);
}

/* Another namespace does not learn whether a Slice exists that is not shared with it. */
static bool check_shared(Pass *pass, const json_t *slice, GError **error)
{
    const char *name = json_text(pass->object, "spec.slice");
    const char *namespace = slice_namespace(pass->object);
    Access most;
    bool is_given = slice_gives(slice, pass->namespace, &most);
    if (is_given && (most == ACCESS_READ_WRITE || wanted_access(pass) == ACCESS_READ_ONLY))
        return true;
    if (!withdraw(pass, error))
        return false;

    if (is_given)
        return reason_set(error, REASON_NOT_ALLOWED,
                          "Slice \"%s\" is shared with this namespace for reading only. Set "
                          "spec.access to ReadOnly, or ask its team for more.",
                          name);
    if (!same(namespace, pass->namespace))
        return reason_set(error, REASON_NOT_ALLOWED, NOT_SHARED_MESSAGE, namespace, name);
    return reason_set(error, REASON_SLICE_NOT_FOUND,
                      "There is no Slice \"%s\" in this namespace. Create it, or check the name.",
                      name);
}

static bool binding_find_tenant(Pass *pass, GError **error)
{
    const Share *share = pass->state;
    const Visit *visit = &share->visit;
    const char *name = json_text(pass->object, "spec.slice");
    g_autoptr(json_t) slice = cached_slice(pass);
    bool going = json_at(slice, "metadata.deletionTimestamp") && !json_flag(slice, "spec.suspend");

    /* A release comes first, since it holds also if the Slice has gone since. */
    g_autoptr(GError) unlocated = NULL;
    if (slice || was_bound(pass))
        locate(pass, slice, &unlocated);
    if (was_bound(pass) && !release_follow(pass, error))
        return false;
    if (going && was_bound(pass))
        return reason_pending(error);
    if (!check_shared(pass, going ? NULL : slice, error))
        return false;
    if (unlocated)
        return fault_pass(error, &unlocated);
    if (json_flag(share->namespace, "terminating"))
        return reason_pending(error);
    if (visit->mark.state == TENANT_MOVING)
        return reason_set(error, REASON_MOVING,
                          "Slice \"%s\" is moving to another instance. This login is shut out "
                          "until the Secret has the new address.",
                          name);

    bool usable = same(visit->mark.uid, json_text(slice, "metadata.uid")) &&
                  visit->mark.state == TENANT_ACTIVE && visit->at.tenant->has_data &&
                  !visit->at.tenant->foreign;
    return usable || reason_set(error, REASON_SLICE_NOT_READY,
                                "Slice \"%s\" is not Ready. Its status says why.", name);
}

static bool binding_admit(Pass *pass, GError **error)
{
    Share *share = pass->state;
    const Visit *visit = &share->visit;
    const json_t *plan = share_plan(share, visit->mark.plan);
    const Service *type = ledger_type(visit->ledger);
    g_auto(Keyring) keyring = share_keyring(share);
    const Login *login = keyring_current(&keyring, NULL)->login;

    if (!login && !plan)
        return reason_set(
            error, REASON_PLAN_NOT_FOUND,
            "The Slice's plan \"%s\" is no longer offered, so it takes no new bindings. "
            "Change the Slice's plan.",
            visit->mark.plan);
    /* The visit confirms this count, and holds the tenant until the login is made. */
    int limit = (int)json_int_or(plan, "maxBindings", UNLIMITED);
    if (!login && !scheduler_within_limit(tenant_binding_count(visit->at.tenant), limit))
        return reason_set(
            error, REASON_LIMIT_REACHED,
            "Plan \"%s\" allows a Slice %d bindings. Delete one, or change the Slice's plan.",
            visit->mark.plan, limit);

    g_autoptr(json_t) current = json_from_text(login ? login->limits : NULL);
    const Overrides overrides = {
        .given = json_at(pass->object, "spec.parameters"),
        .plan = plan,
        .current = current,
        .for_login = true,
    };
    share->access = wanted_access(pass);
    if (share->access == ACCESS_READ_ONLY && !type->has_read_only)
        return reason_set(error, REASON_INVALID, "%s has no read-only access. Remove spec.access.",
                          type->type);
    share->parameters = json_copy(visit->mark.parameters);
    return parameters_override(type, share->parameters, &overrides, error);
}

static bool binding_report(Pass *pass, GError **error)
{
    Visit *visit = &((Share *)pass->state)->visit;
    json_put_text(pass->status, "service", ledger_name(visit->ledger));
    return !visit->inspected || visit_refresh_marked(visit, error);
}

static bool revoke_own_logins(Share *share, GError **error)
{
    g_auto(Keyring) keyring = share_keyring(share);
    seat_each (seat, &keyring)
        if (share->visit.mark.parsed && seat_is_ours(seat) &&
            !credential_revoke(&share->visit, seat->name, error))
            return false;
    return true;
}

static bool unbind(Pass *pass, const json_t *slice, GError **error)
{
    Share *share = pass->state;
    if (!locate(pass, slice, error))
        return false;
    if (share->visit.mark.state == TENANT_RELEASED)
        return release_let_go(pass, error);
    return !share->visit.at.tenant ||
           (visit_begin(&share->visit, error) && revoke_own_logins(share, error));
}

static bool binding_release(Pass *pass, GError **error)
{
    g_autoptr(json_t) slice = cached_slice(pass);
    g_autoptr(GError) failure = NULL;
    if (json_flag(pass->status, "released") || (!slice && !was_bound(pass)) ||
        unbind(pass, slice, &failure))
        return true;

    /* The Slice revokes any login that outlives its binding. */
    bool may_leave = pass_is_abandoned(pass) || !was_bound(pass);
    return (may_leave && !reason_is(failure, REASON_PENDING)) || fault_pass(error, &failure);
}

static void binding_conclude(Pass *pass, const GError *error)
{
    Share *share = pass->state;
    /* A login that will never be published should not count against the limit. */
    if (error && share_take_stock(pass) && is_definite(error) && !was_bound(pass) &&
        !share->published)
        revoke_own_logins(share, NULL);
    share_conclude(pass, error);
}

static void binding_index(const json_t *binding, GPtrArray *terms)
{
    g_autofree char *key = binding_slice_key(binding);
    g_ptr_array_add(terms, term_slice(key));
    g_ptr_array_add(terms, term_service(json_text_or(binding, "status.service", "")));
    export_index(binding, terms);
}

/* That of its Slice, or else of the service that it was last bound on. */
static char *binding_find_shard(const GPtrArray *terms, void *context)
{
    const Tenancy *tenancy = context;
    const char *slice = (const char *)terms->pdata[0] + strlen(SLICE_TERM);
    char *shard = controller_find_shard(tenancy->slices, slice);
    return shard ? shard : g_strdup(terms->pdata[1]);
}

/* Its login may be left over, and others may be waiting for room under the limit. */
static void binding_changed(const char *key G_GNUC_UNUSED, const json_t *before,
                            const json_t *after, void *context)
{
    if (!before || same(json_text(before, "metadata.uid"), json_text(after, "metadata.uid")))
        return;
    g_autofree char *slice = binding_slice_key(before);
    tenancy_wake_tenant(context, slice);
}

static const Phase apply_phases[] = {
    /* From memory. A settled binding needs no more. */
    release_check,
    binding_find_tenant,
    rotation_expire,
    binding_admit,
    credential_assess,

    /* Everything is read afresh before anything is changed. */
    credential_read,
    rotation_align,
    rotation_begin,
    credential_set,
    credential_try,
    credential_publish,
    binding_report,
    rotation_skip_overlap,
    export_publish,
    rotation_begin_overlap,

    share_confirm,
    rotation_report,
    NULL,
};

const Reconciler binding_reconciler = {
    .kind = &binding_kind,
    .ready_reason = "Provisioned",
    .apply = apply_phases,
    .finalize = (const Phase[]){binding_release, credential_withdraw, export_withdraw, NULL},
    .state_size = sizeof(Share),
    .find_shard = binding_find_shard,
    .conclude = binding_conclude,
    .index = binding_index,
    .changed = binding_changed,
};
