#include "controller/planner/saved.h"

#include "common/fault.h"
#include "common/json.h"

#define FORMAT_VERSION 1

static int by_identity(const void *a, const void *b)
{
    const Resource *first = *(Resource *const *)a, *second = *(Resource *const *)b;
    int order = strcmp(first->kind->name, second->kind->name);
    order = order ? order : strcmp(first->region, second->region);
    return order ? order : strcmp(first->id, second->id);
}

json_t *saved_from_snapshot(const Dialect *dialect, const Snapshot *snapshot)
{
    g_autoptr(GPtrArray) contents = snapshot_contents(snapshot);
    g_ptr_array_sort(contents, by_identity);

    json_t *resources = json_array();
    array_each (Resource, resource, contents)
        if (resource_is_usable(resource))
            json_array_append_new(resources,
                                  json_pack("{ss ss ss sO sO}", "kind", resource->kind->name,
                                            "region", resource->region, "id", resource->id,
                                            "fields", resource->fields, "tags", resource->tags));
    return json_pack("{si ss ss so}", "trancheSnapshot", FORMAT_VERSION, "provider",
                     dialect->provider, "account", snapshot_account(snapshot), "resources",
                     resources);
}

static bool load_resource(const Dialect *dialect, const json_t *entry, Snapshot *snapshot,
                          GError **error)
{
    const Kind *kind =
        kind_find(dialect_at(dialect, json_text(entry, "region"))->kinds, json_text(entry, "kind"));
    if (!kind || !json_text(entry, "region") || is_blank(json_text(entry, "id")))
        return fault_set(error, FAULT_INVALID, "it needs a kind of %s, a region and an id",
                         dialect->title);

    g_autoptr(Resource) resource =
        resource_new(kind, json_text(entry, "region"), json_text(entry, "id"));
    json_object_update(resource->fields, json_at(entry, "fields"));
    json_object_update(resource->tags, json_at(entry, "tags"));
    /* People edit these files, to put others' resources in them. */
    field_each (field, kind)
        if (!field_fits(field, json_object_get(resource->fields, field->name)))
            return fault_set(error, FAULT_INVALID, "its %s is of the wrong type", field->name);

    resource_read_marks(resource);
    snapshot_put(snapshot, resource);
    return true;
}

static bool load(const Dialect *dialect, const json_t *saved, Snapshot *snapshot, GError **error)
{
    int64_t version = json_int_or(saved, "trancheSnapshot", 0);
    if (!version || !json_is_array(json_at(saved, "resources")))
        return fault_set(error, FAULT_INVALID, "it is not a snapshot that `tranche plan` saved");
    if (version != FORMAT_VERSION)
        return fault_set(error, FAULT_INVALID, "a later version of Tranche saved it");
    if (!same(json_text(saved, "provider"), dialect->provider))
        return fault_set(error, FAULT_INVALID, "it is a snapshot of %s, not of %s",
                         json_text_or(saved, "provider", "no provider"), dialect->provider);

    json_each (entry, json_at(saved, "resources"))
        if (!load_resource(dialect, entry, snapshot, error)) {
            g_prefix_error(error, "resource %zu: ", entry_at + 1);
            return false;
        }
    return true;
}

Snapshot *saved_to_snapshot(const Dialect *dialect, const json_t *saved, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_new(json_text(saved, "account"), NULL);
    return load(dialect, saved, snapshot, error) ? g_steal_pointer(&snapshot) : NULL;
}
