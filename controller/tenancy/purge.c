#include "controller/tenancy/purge.h"

#include "common/log.h"
#include "controller/tenancy/errand.h"
#include "controller/tenancy/record.h"

/* Until its successor is marked active, an old copy's mark is the only sign of the switch. */
static bool is_switching(const Visit *visit)
{
    g_autoptr(GPtrArray) targets = ledger_holders(visit->ledger, visit->name, TENANT_ARRIVING);
    return g_ptr_array_find_with_equal_func(targets, visit->mark.peer, g_str_equal, NULL);
}

bool purge_tenant(Visit *visit, GError **error)
{
    bool is_retained = visit->mark.state == TENANT_RETAINED;
    if (!is_retained && (visit->mark.state != TENANT_DEPARTED || is_switching(visit)))
        return reason_set(error, REASON_IN_USE, "%s on instance %s is in use, so it was kept.",
                          visit->name, visit->at.instance);
    if (visit->at.tenant->foreign)
        return reason_set(error, REASON_CONFLICT,
                          "%s on instance %s has been given to another owner, so it was kept. Use "
                          "tranche release to forget it.",
                          visit->name, visit->at.instance);

    g_autofree char *slice = store_key(visit->mark.namespace, visit->mark.name);
    if ((is_retained && !record_remove(visit->tenancy, visit->name, error)) ||
        !visit_drop(visit, error))
        return false;
    log_info(is_retained ? "dropped retained data" : "dropped the old copy of a moved Slice",
             "service", ledger_name(visit->ledger), "instance", visit->at.instance, "slice", slice);
    tenancy_wake_tenant(visit->tenancy, slice);
    return true;
}

static bool purge_on(const Errand *errand, const char *instance, GError **error)
{
    g_auto(Visit) visit = {0};
    g_autoptr(GError) failure = NULL;
    if (errand_visit(errand, instance, &visit, &failure) && purge_tenant(&visit, &failure))
        return true;
    /* A long drop that has got further. */
    if (reason_is(failure, REASON_RETRYING) && !visit.fault)
        return reason_pending(error);
    if (visit.fault && !reason_is(failure, REASON_PENDING))
        return reason_set(error, failure->code, "Instance %s did not drop it (%s). Ask again.",
                          instance, visit.fault->message);
    return fault_pass(error, &failure);
}

bool errand_purge(const Errand *errand, GError **error)
{
    Tenancy *tenancy = errand->pass->context;
    g_autofree char *slice = store_key(errand->namespace, errand->name);
    g_autoptr(GPtrArray) holders = ledger_holders(errand->ledger, errand->tenant, TENANT_DEPARTED);
    g_ptr_array_extend_and_steal(holders,
                                 ledger_holders(errand->ledger, errand->tenant, TENANT_RETAINED));
    if (!holders->len)
        return errand_has_finished(errand) ||
               reason_set(error, REASON_SLICE_NOT_FOUND,
                          "No instance that can be read has retained data of %s.", slice);
    if (transits_is_running(tenancy->transits, slice))
        return reason_set(error, REASON_IN_USE, "%s is being moved. Ask again when that is done.",
                          slice);

    if (!errand_note_start(errand, error))
        return false;
    array_each (char, holder, holders)
        if (!purge_on(errand, holder, error))
            return false;
    return true;
}
