/* Finds a Slice's tenant, or a place for a new one. */
#include "controller/tenancy/slice.h"

#include "common/json.h"
#include "controller/runtime/conditions.h"
#include "controller/tenancy/record.h"

/* Each such try costs the server a create and a drop. */
#define LONGEST_PAUSE_AFTER_DROP (5 * MINUTE)

bool slice_had_data(const Pass *pass)
{
    const SliceState *slice = pass->state;
    return json_text(pass->object, "status.instance") || slice->record || slice->share.published ||
           slice->share.visit.at.has_moved;
}

bool slice_locate(Pass *pass, GError **error)
{
    SliceState *slice = pass->state;
    Visit *visit = &slice->share.visit;
    if (!share_identify(pass, json_text(pass->object, "spec.service"), pass->namespace, pass->name,
                        error))
        return false;

    slice->record = record_find(visit->tenancy, visit->name);
    slice->recreate = !pass->deleting && pass_request(pass, &recreate_request);
    slice->share.published = credential_is_cached(pass);
    const char *expected =
        json_text_or(pass->object, "status.instance", json_text(slice->record, "instance"));
    ledger_locate(visit->ledger, visit->name, expected, slice->recreate, &visit->at);
    visit_read_mark(visit);
    slice->recreate |= !pass->deleting && link_is_volatile(visit->at.link);

    /* An unfinished tenant may be a leftover, and the published one on an unread instance. */
    if (visit->at.blind && slice_had_data(pass) && visit->at.tenant &&
        (visit->mark.state == TENANT_CREATING || visit->mark.state == TENANT_ARRIVING)) {
        location_clear(&visit->at);
        visit->at = (Location){.blind = true, .trouble = REASON_INSTANCE_UNREACHABLE};
    }
    bool must_wait = visit->at.instance ? !visit->at.link
                                        : visit->at.blind && (visit->at.trouble == REASON_PENDING ||
                                                              slice_had_data(pass));
    return !must_wait || share_unavailable(pass, error);
}

bool slice_check(Pass *pass, GError **error)
{
    const Share *share = pass->state;
    const Visit *visit = &share->visit;
    /* Nothing is made in a namespace that is going away: the Slice's own deletion comes next. */
    if (!share->namespace || json_flag(share->namespace, "terminating"))
        return reason_pending(error);

    if (visit->at.twice || visit->mark.state == TENANT_DEPARTED)
        return reason_set(error, REASON_CONFLICT,
                          "%s is on two instances, and Tranche cannot tell which is right. Ask the "
                          "platform team to remove one.",
                          visit->name);
    if (visit->at.tenant && visit->at.tenant->foreign)
        return reason_set(
            error, REASON_CONFLICT,
            "%s on instance %s has been given to another owner, so it is left alone. Ask "
            "the platform team.",
            visit->name, visit->at.instance);
    return share_check_mark(pass, pass->name, error) &&
           record_check(visit->tenancy, visit->name, error);
}

bool slice_refuse_as_lost(const Pass *pass, GError **error)
{
    const Visit *visit = &((const Share *)pass->state)->visit;
    g_autoptr(GPtrArray) holders = ledger_holders(visit->ledger, visit->name, TENANT_DEPARTED);
    array_each (char, holder, holders)
        return reason_set(error, REASON_DATA_MISSING,
                          "This Slice's data is no longer on its server. Instance %s still has it "
                          "as it was before its move. Before anything else, save that with a new "
                          "Slice that has source: {slice: %s, instance: %s}.",
                          holder, pass->name, holder);
    return reason_set(
        error, REASON_DATA_MISSING,
        "This Slice has had data, and it is no longer on the server. Ask the platform team "
        "to restore it, or start again empty by setting the annotation " OUR_PREFIX
        "recreate to a new value.");
}

/* The cache may still show the Secret of a Slice of this name that has just been deleted. And a
 * Slice whose Secret's name was taken should not hold a place just to learn that it still is. */
static bool recheck_secret(Pass *pass, GError **error)
{
    const Share *share = pass->state;
    const char *last_reason = json_text(conditions_ready(pass->status), "reason");
    bool in_doubt = share->published || same(last_reason, reason_name(REASON_CONFLICT));
    return !in_doubt || credential_fetch(pass, error);
}

char *slice_inputs(const Pass *pass)
{
    const Share *share = pass->state;
    g_autoptr(json_t) inputs =
        json_pack("[OOs?]", json_at(pass->object, "metadata.generation"),
                  json_at(share->service, "metadata.generation"),
                  object_annotation(pass->object, reconcile_request.annotation));
    return json_to_text(inputs);
}

static bool serve_setback(Pass *pass, GError **error)
{
    const Tenancy *tenancy = pass->context;
    g_autofree char *inputs = slice_inputs(pass);
    Micros remaining = setbacks_remaining(tenancy->setbacks, job_name(pass->job), inputs);
    if (remaining)
        job_again(pass->job, remaining);
    return !remaining || reason_pending(error);
}

bool slice_place(Pass *pass, GError **error)
{
    SliceState *slice = pass->state;
    Visit *visit = &slice->share.visit;
    if (visit->at.instance)
        return true;
    if (!serve_setback(pass, error) || !recheck_secret(pass, error))
        return false;
    if (slice_had_data(pass) && !slice->recreate)
        return slice_refuse_as_lost(pass, error);

    g_autoptr(json_t) passed_over = json_array();
    slice->needs.plan = json_text_or(pass->object, "spec.plan", "default");
    bool placed = ledger_place(visit->ledger, visit->name, pass, &slice->needs, &visit->at,
                               passed_over, error);
    if (json_array_size(passed_over))
        json_object_set(pass->status, "passedOver", passed_over);
    slice->in_line = !visit->at.link;
    return placed && (visit->at.link || share_unavailable(pass, error));
}

void slice_undo(Pass *pass)
{
    Visit *visit = &((Share *)pass->state)->visit;
    if (pass->deleting || slice_had_data(pass))
        return;
    bool dropped =
        same(visit->mark.uid, pass->uid) && visit_is_disposable(visit) && visit_drop(visit, NULL);

    g_autofree char *inputs = slice_inputs(pass);
    setbacks_note(visit->tenancy->setbacks, job_name(pass->job), inputs,
                  dropped ? LONGEST_PAUSE_AFTER_DROP : pass->runtime->options.drift_interval);
}
