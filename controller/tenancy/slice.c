/* The Slice's reconciler: the order of its phases, and how a pass ends. */
#include "controller/tenancy/slice.h"

#include "common/json.h"
#include "controller/tenancy/export.h"
#include "controller/tenancy/release.h"
#include "controller/tenancy/rotation.h"

const RequestKind recreate_request = {"recreate", "lastHandledRecreate"};

static bool slice_report(Pass *pass, GError **error G_GNUC_UNUSED)
{
    pass_echo(pass, &recreate_request);
    return true;
}

static bool slice_begin(Pass *pass, GError **error G_GNUC_UNUSED)
{
    json_object_del(pass->status, "passedOver");
    json_object_del(pass->status, "move");
    return true;
}

static bool is_passing(const GError *error)
{
    return reason_is(error, REASON_PENDING) || reason_is(error, REASON_RETRYING) ||
           reason_is(error, REASON_INSTANCE_UNREACHABLE) || reason_is(error, REASON_COPYING) ||
           reason_is(error, REASON_MOVING);
}

static void leave_line(Tenancy *tenancy, const json_t *slice, bool certain)
{
    g_autoptr(Ledger) ledger = tenancy_ledger(tenancy, json_text(slice, "spec.service"));
    if (!ledger)
        return;
    g_autoptr(json_t) service = ledger_service(ledger);
    g_autofree char *tenant =
        tenant_name(ledger_type(ledger), service, json_text(slice, "metadata.namespace"),
                    json_text(slice, "metadata.name"));
    g_autofree char *key =
        store_key(json_text(slice, "metadata.namespace"), json_text(slice, "metadata.name"));
    ledger_withdraw(ledger, tenant, certain);
    move_call_off(tenancy, ledger, key, tenant);
}

static void slice_conclude(Pass *pass, const GError *error)
{
    SliceState *slice = pass->state;
    Visit *visit = &slice->share.visit;
    bool was_full = fault_is(visit->fault, FAULT_FULL);
    bool known = error && share_take_stock(pass);
    if (known && is_definite(error))
        slice_undo(pass);

    bool keeps_turn = (slice->in_line || is_passing(error)) && !was_full && !pass->deleting;
    if (error && !keeps_turn)
        leave_line(pass->context, pass->object, known || pass->deleting);
    if (slice->held_quota)
        ledger_release_quota(visit->ledger, slice->held_quota, pass->namespace);

    json_decref(slice->record);
    mark_clear(&slice->terms);
    g_free(slice->misfit);
    g_free(slice->adopts);
    json_decref(slice->parameters_after);
    json_decref(slice->source);
    share_conclude(pass, error);
}

static void slice_index(const json_t *slice, GPtrArray *terms)
{
    const char *service = json_text_or(slice, "spec.service", "");
    const char *instance = json_text(slice, "status.instance");
    g_ptr_array_add(terms, term_service(service));
    g_ptr_array_add(terms, term_namespace(json_text(slice, "metadata.namespace")));
    g_ptr_array_add(terms, instance ? term_instance(service, instance) : term_unplaced(service));
    export_index(slice, terms);
    if (json_at(slice, "spec.source") && !instance) {
        g_autofree char *source = copy_source_key(slice);
        g_ptr_array_add(terms, term_slice(source));
    }
}

static void slice_changed(const char *key, const json_t *before, const json_t *after, void *context)
{
    Tenancy *tenancy = context;
    g_autofree char *term = term_slice(key);
    controller_wake_indexed(tenancy->slices, term, PRIORITY_ROUTINE);
    bool is_same = same(json_text(before, "metadata.uid"), json_text(after, "metadata.uid"));
    if (!is_same ||
        !json_equal(json_at(before, "metadata.generation"), json_at(after, "metadata.generation")))
        tenancy_wake_bindings(tenancy, key, PRIORITY_ROUTINE);

    if (before && !is_same) {
        leave_line(tenancy, before, true);
        transits_forget(tenancy->transits, key);
        setbacks_forget(tenancy->setbacks, key);
        controller_wake_after(tenancy->services, json_text(before, "spec.service"),
                              200 * MILLISECOND);
    }
}

/* A binding that it never served is now the leader's to report on. */
static void slice_vanished(const char *key, void *context)
{
    tenancy_wake_bindings(context, key, PRIORITY_ROUTINE);
}

static const Phase apply_phases[] = {
    /* From memory. A settled Slice needs no more. */
    slice_begin,
    release_check,
    slice_locate,
    slice_check,
    release_follow,
    move_hold,
    slice_revoke_unshared,
    rotation_expire,
    adoption_find,
    slice_admit,
    copy_find_source,
    slice_place,
    copy_fill,
    credential_assess,

    /* Everything is read afresh before anything is changed. */
    slice_inspect,
    credential_read,

    slice_provision,
    rotation_align,
    rotation_begin,
    credential_set,
    credential_try,
    credential_publish,
    slice_activate,
    slice_revoke_orphans,
    rotation_skip_overlap,
    export_publish,
    rotation_begin_overlap,

    share_confirm,
    slice_report,
    rotation_report,
    move_consider,
    NULL,
};

const Reconciler slice_reconciler = {
    .kind = &slice_kind,
    .ready_reason = "Provisioned",
    .apply = apply_phases,
    .finalize = (const Phase[]){slice_release, credential_withdraw, export_withdraw, NULL},
    .state_size = sizeof(SliceState),
    .find_shard = shard_is_first_term,
    .conclude = slice_conclude,
    .index = slice_index,
    .changed = slice_changed,
    .vanished = slice_vanished,
};
