/* A Slice with spec.source gets its tenant from a haul, and is published once that is whole. */
#include "controller/tenancy/slice.h"

#include "common/json.h"

static const char *source_namespace(const json_t *slice)
{
    return json_text_or(slice, "spec.source.namespace", json_text(slice, "metadata.namespace"));
}

char *copy_source_key(const json_t *slice)
{
    return store_key(source_namespace(slice), json_text(slice, "spec.source.slice"));
}

static bool is_filling(const Visit *visit)
{
    return visit->mark.state == TENANT_ARRIVING && mark_is_home(&visit->mark);
}

static bool say_copying(Pass *pass, GError **error)
{
    const Tenancy *tenancy = pass->context;
    g_auto(Transit) transit = transits_get(tenancy->transits, job_name(pass->job), NULL);
    g_autofree char *source = copy_source_key(pass->object);
    move_show(pass, &transit);
    if (transit.trouble && transit.phase != TRANSIT_COPYING)
        return reason_set(error, REASON_COPY_FAILED, "It cannot be copied from %s. %s", source,
                          transit.trouble);
    return reason_set(error, REASON_COPYING, "It is being copied from %s.", source);
}

static bool check_allowed(const Pass *pass, const json_t *original, Access *access, GError **error)
{
    const char *namespace = source_namespace(pass->object);
    const char *name = json_text(pass->object, "spec.source.slice");
    const char *backup = json_text(pass->object, "spec.source.instance");
    *access = ACCESS_READ_WRITE;

    if (!same(namespace, pass->namespace) && !slice_gives(original, pass->namespace, access))
        return reason_set(error, REASON_NOT_ALLOWED, NOT_SHARED_MESSAGE, namespace, name);
    /* A backup has what was deleted before the share, and maybe an earlier Slice of that name. */
    if (backup && !same(namespace, pass->namespace))
        return reason_set(error, REASON_NOT_ALLOWED,
                          "Only its own namespace may restore a Slice. Ask its team to do that, "
                          "and to share the result.");
    if (!backup && same(json_text(original, "metadata.uid"), pass->uid))
        return reason_set(error, REASON_INVALID,
                          "spec.source names this Slice itself, but no instance to restore it "
                          "from. Make it again with spec.source.instance.");
    if (!backup && !original)
        return reason_set(error, REASON_SLICE_NOT_FOUND,
                          "There is no Slice \"%s\" to copy in this namespace. Create it, or check "
                          "the name.",
                          name);
    return backup ||
           json_equal(json_at(original, "spec.service"), json_at(pass->object, "spec.service")) ||
           reason_set(error, REASON_INVALID,
                      "Slice \"%s\" is of another service. A copy must be of the same one.", name);
}

static bool locate_original(Pass *pass, const json_t *original, GError **error)
{
    SliceState *slice = pass->state;
    const char *backup = json_text(pass->object, "spec.source.instance");
    if (backup) {
        g_autoptr(GPtrArray) holders = ledger_holders(
            slice->share.visit.ledger, json_text(slice->source, "tenant"), TENANT_DEPARTED);
        json_put_text(slice->source, "instance", backup);
        return json_find(json_at(slice->share.service, "spec.restoreSources"), "name", backup) ||
               g_ptr_array_find_with_equal_func(holders, backup, g_str_equal, NULL) ||
               reason_set(error, REASON_COPY_FAILED,
                          "The service has no instance \"%s\" that is a RestoreSource, or has an "
                          "old copy of that Slice. Check the name, or ask the platform team.",
                          backup);
    }

    Location there = {0};
    g_auto(Mark) mark = {0};
    ledger_locate(slice->share.visit.ledger, json_text(slice->source, "tenant"),
                  json_text(original, "status.instance"), false, &there);
    bool is_ready = there.link && there.tenant && there.tenant->has_data &&
                    mark_parse(there.tenant->mark, &mark) && mark.state == TENANT_ACTIVE &&
                    same(mark.uid, json_text(original, "metadata.uid"));
    if (is_ready) {
        json_put_text(slice->source, "instance", there.instance);
        json_put_text(slice->source, "version", there.link->version);
        json_put_text(slice->source, "uid", mark.uid);
    }
    location_clear(&there);
    return is_ready ||
           reason_set(error, REASON_SLICE_NOT_READY, "Slice \"%s\" is not Ready to be copied.",
                      json_text(original, "metadata.name"));
}

/* What a failed copy left, or a tenant that has lost its data and is to be made again. */
static bool clear_remains(Pass *pass, GError **error)
{
    Visit *visit = &((Share *)pass->state)->visit;
    if (!visit_begin(visit, error) || !visit_drop(visit, error))
        return false;
    job_again(pass->job, 0);
    return reason_pending(error);
}

bool copy_find_source(Pass *pass, GError **error)
{
    SliceState *slice = pass->state;
    const Visit *visit = &slice->share.visit;
    const Service *type = ledger_type(visit->ledger);
    const char *key = job_name(pass->job);
    bool has_source = json_at(pass->object, "spec.source") && !slice->adopts;

    g_autofree char *inputs = has_source ? slice_inputs(pass) : NULL;
    g_auto(Transit) transit = transits_get(visit->tenancy->transits, key, inputs);
    if (transit.phase >= TRANSIT_CHECKING && json_at(transit.order, "source"))
        return say_copying(pass, error);
    if (is_filling(visit) ||
        (has_source && slice->recreate && visit->at.tenant && !visit->at.tenant->has_data))
        return clear_remains(pass, error);
    if (!has_source || visit->at.instance || (slice_had_data(pass) && !slice->recreate))
        return true;

    if (!type->copy)
        return reason_set(error, REASON_INVALID,
                          "A %s Slice cannot be copied. Make it again without spec.source.",
                          type->type);
    g_autofree char *source = copy_source_key(pass->object);
    g_autoptr(json_t) original = NULL;
    Access access;
    if (!controller_find(visit->tenancy->slices, source, &original, error) ||
        !check_allowed(pass, original, &access, error))
        return false;

    const char *namespace = source_namespace(pass->object);
    g_autofree char *tenant = tenant_name(type, slice->share.service, namespace,
                                          json_text(pass->object, "spec.source.slice"));
    slice->source = json_pack("{ss ss ss sb sb}", "slice", source, "namespace", namespace, "tenant",
                              tenant, "isReadOnly", access == ACCESS_READ_ONLY, "isBackup",
                              json_text(pass->object, "spec.source.instance") != NULL);
    if (!locate_original(pass, original, error))
        return false;
    slice->needs.version = json_text(slice->source, "version");
    return !move_is_paused(pass, &transit) || say_copying(pass, error);
}

bool copy_fill(Pass *pass, GError **error)
{
    SliceState *slice = pass->state;
    if (!slice->source)
        return true;

    /* A copy that could not be published would be made for nothing. */
    if (!credential_fetch(pass, error))
        return false;
    if (slice_had_data(pass) && !slice->recreate)
        return slice_refuse_as_lost(pass, error);

    g_autoptr(json_t) order = move_order(pass, json_text(slice->source, "instance"),
                                         slice->share.visit.at.instance, &slice->wanted);
    json_object_set(order, "source", slice->source);
    move_place_order(pass, order);
    slice->in_line = true;
    return say_copying(pass, error);
}
