#include "controller/tenancy/release.h"

#include "common/json.h"
#include "common/log.h"
#include "controller/tenancy/errand.h"
#include "controller/tenancy/record.h"

bool release_check(Pass *pass, GError **error)
{
    return !json_flag(pass->status, "released") ||
           reason_set(error, REASON_RELEASED,
                      "The platform team has released the tenant. Its data and Secret go on "
                      "working without Tranche, also once this is deleted.");
}

bool release_let_go(Pass *pass, GError **error)
{
    if (!credential_disown(pass, error))
        return false;
    json_object_set_new(pass->status, "released", json_true());
    static const char *const outdated[] = {"vaultEntries", "instance", "rotation"};
    for (size_t i = 0; i < G_N_ELEMENTS(outdated); i++)
        json_object_del(pass->status, outdated[i]);
    return true;
}

bool release_follow(Pass *pass, GError **error)
{
    const Visit *visit = &((Share *)pass->state)->visit;
    return visit->mark.state != TENANT_RELEASED ||
           (release_let_go(pass, error) && release_check(pass, error));
}

static bool holds_secret(Controller *controller, const char *key)
{
    g_autoptr(json_t) holder = key ? store_get(controller_store(controller), key) : NULL;
    return json_at(holder, "status.binding") && !json_flag(holder, "status.released");
}

bool release_finish(Visit *visit, GError **error)
{
    Tenancy *tenancy = visit->tenancy;
    g_autofree char *slice = store_key(visit->mark.namespace, visit->mark.name);
    bool is_held = holds_secret(tenancy->slices, slice);
    array_each (Login, login, visit->at.tenant->logins) {
        g_auto(LoginMark) mark = {0};
        is_held |= login_mark_parse(login, &mark) && holds_secret(tenancy->bindings, mark.binding);
    }
    if (is_held) {
        tenancy_wake_tenant(tenancy, slice);
        return reason_pending(error);
    }

    if (!visit_begin(visit, error) || !visit_check_lease(visit, error) ||
        !record_remove(tenancy, visit->name, error))
        return false;
    if (!visit->at.link->type->release_tenant(visit->session, visit->at.tenant, &visit->fault))
        return visit_failed(visit, error);
    log_info("released", "service", ledger_name(visit->ledger), "slice", slice);
    return visit_refresh(visit, error);
}

static bool check_releasable(const Visit *visit, const char *slice, GError **error)
{
    g_autofree char *suspended = tenancy_find_suspended(visit->tenancy, slice, visit->at.tenant);
    if (suspended)
        return reason_set(error, REASON_SUSPENDED, "%s is suspended. Resume it first.", suspended);
    if (visit->mark.state != TENANT_ACTIVE && visit->mark.state != TENANT_RETAINED)
        return reason_set(error, REASON_IN_USE, "%s is not Ready. Ask again when it is.", slice);

    array_each (Login, login, visit->at.tenant->logins) {
        g_auto(LoginMark) mark = {0};
        login_mark_parse(login, &mark);
        if (mark.porter)
            return reason_set(error, REASON_IN_USE,
                              "%s is being copied to %s. Ask again when that is done.", slice,
                              mark.porter);
        if (mark.until)
            return reason_set(error, REASON_IN_USE,
                              "%s has an old login that is to end with its overlap, and would "
                              "work for ever. Wait for that, or annotate it with " OUR_PREFIX
                              "end-overlap.",
                              mark.binding ? mark.binding : slice);
    }
    return true;
}

bool errand_release(const Errand *errand, GError **error)
{
    const Tenancy *tenancy = errand->pass->context;
    g_autofree char *key = store_key(errand->namespace, errand->name);
    g_autoptr(json_t) slice = store_get(controller_store(tenancy->slices), key);
    if (transits_is_running(tenancy->transits, key))
        return reason_set(error, REASON_IN_USE,
                          "The data of %s is being moved or copied. Ask again when that is done.",
                          key);

    Location at = {0};
    ledger_locate(errand->ledger, errand->tenant, json_text(slice, "status.instance"), false, &at);
    g_autofree char *instance = g_strdup(at.instance);
    location_clear(&at);
    if (!instance)
        return json_flag(slice, "status.released") || errand_has_finished(errand) ||
               reason_set(error, REASON_SLICE_NOT_FOUND,
                          "No instance that can be read has a tenant of %s. Check the name.", key);

    g_auto(Visit) visit = {0};
    if (!errand_visit(errand, instance, &visit, error))
        return false;
    Mark released = visit.mark;
    released.state = TENANT_RELEASED;
    return (visit.mark.state == TENANT_RELEASED ||
            (check_releasable(&visit, key, error) && errand_note_start(errand, error) &&
             visit_write_mark(&visit, &released, error))) &&
           release_finish(&visit, error);
}
