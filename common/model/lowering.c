#include "common/model/lowering.h"

#include "common/json.h"
#include "common/model/classes.h"
#include "common/names.h"
#include "common/secret.h"

/* A folder's tags go on every resource in it. */
#define MOST_TAGS 1000000

static char *key_of(const Object *object, const char *part)
{
    return g_strjoin("/", object->address, part, NULL);
}

static void wanted_free(void *data)
{
    Wanted *wanted = data;
    resource_unref(wanted->resource);
    g_ptr_array_unref(wanted->after);
    g_free(wanted);
}

void lowering_free(Lowering *lowering)
{
    g_hash_table_unref(lowering->by_key);
    g_ptr_array_unref(lowering->wanted);
    json_decref(lowering->outputs);
    json_decref(lowering->attributes);
    json_decref(lowering->regions);
    wiring_free(lowering->wiring);
    g_hash_table_unref(lowering->claims);
    g_string_chunk_free(lowering->texts);
    g_free(lowering);
}

const char *lowering_region(const Lowering *lowering, const Object *object)
{
    const char *own = json_member_text(lowering->regions, object->address);
    return own || !object->region ? own
                                  : json_member_text(lowering->regions, object->region->address);
}

bool lowering_can(const Lowering *lowering, const Object *object)
{
    return object && !object->broken && lowering_region(lowering, object);
}

const char *lowering_text(Lowering *lowering, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(lowering->texts, text);
}

bool lowering_claim(Lowering *lowering, const Object *object, const char *what)
{
    return g_hash_table_add(lowering->claims, key_of(object, what));
}

__typeof__(findings_add) *lowering_reporter(const Lowering *lowering)
{
    return snapshot_is_offline(lowering->snapshot) ? findings_doubt : findings_add;
}

void lowering_attribute(Lowering *lowering, const Object *object, const char *attribute,
                        json_t *value)
{
    json_object_set_new(json_child(lowering->attributes, object->address), attribute, value);
}

void lowering_offer_id(Lowering *lowering, const Object *object, json_t *id)
{
    if (lowering_claim(lowering, object, "id"))
        lowering_attribute(lowering, object, "id", id);
    else
        json_decref(id);
}

json_t *lowering_refer(const Object *object, const char *part, const char *field)
{
    g_autofree char *key = key_of(object, part);
    return value_reference(key, field);
}

char *lowering_global_salt(const Lowering *lowering, const Object *object)
{
    return g_strjoin(" ", snapshot_account(lowering->snapshot), lowering_region(lowering, object),
                     NULL);
}

char *lowering_name(const Lowering *lowering, const Object *object, const char *part,
                    const char *salt, size_t limit)
{
    if (object->exact_name && !part)
        return g_strdup(object->name);

    g_autofree char *key = key_of(object, part);
    g_autofree char *readable = g_strjoin("-", object->name, part, NULL);
    g_autofree char *hash = secret_digest(10, lowering->owner, key, salt, NULL);
    return name_shorten(readable, hash, '-', limit);
}

Wanted *lowering_get(const Lowering *lowering, const Object *object, const char *part)
{
    g_autofree char *key = key_of(object, part);
    return g_hash_table_lookup(lowering->by_key, key);
}

Wanted *lowering_keep(Lowering *lowering, const Object *object, const char *part,
                      Resource *resource)
{
    g_autofree char *key = key_of(object, part);
    resource_set_key(resource, key);

    Wanted *wanted = g_new(Wanted, 1);
    *wanted = (Wanted){.resource = resource, .object = object, .after = g_ptr_array_new()};
    g_ptr_array_add(lowering->wanted, wanted);
    if (!g_hash_table_insert(lowering->by_key, resource->key, wanted))
        findings_add(lowering->findings, object->address, NULL,
                     "two of its parts would both be %s; rename one", key);
    if (!part) {
        lowering_attribute(lowering, object, "id", value_reference(key, "id"));
        lowering_attribute(lowering, object, "name", json_string(object->name));
    }
    return wanted;
}

static void copy_tags(Lowering *lowering, const Object *source, json_t *tags)
{
    json_t *given = json_object_get(source->properties, "tags");
    lowering->tags_spent += json_object_size(given);
    if (lowering->tags_spent <= MOST_TAGS)
        json_object_update(tags, given);
    else if (json_object_size(given))
        findings_add(lowering->findings, source->written, "tags",
                     "the blueprint's resources come to more than %d tags; give fewer", MOST_TAGS);
}

static void add_tags(Lowering *lowering, const Object *object, const char *part, Resource *resource)
{
    json_t *tags = resource->tags;
    json_put_text(tags, MARK_OWNER, lowering->owner);
    json_put_text(tags, MARK_KEY, resource->key);
    if (resource->kind->fixed_tags)
        return;

    if (resource->kind->name_tag) {
        g_autofree char *name = g_strjoin("-", object->name, part, NULL);
        json_put_text(tags, resource->kind->name_tag, g_strdelimit(name, part ? "/" : "", '-'));
    }
    if (object->folder) {
        copy_tags(lowering, object->folder, tags);
        json_put_text(tags, MARK_FOLDER, object->folder->name);
    }
    copy_tags(lowering, object, tags);
}

Wanted *lowering_add_in(Lowering *lowering, const Object *object, const char *part,
                        const Kind *kind, const char *region, json_t *fields)
{
    Resource *resource = resource_new(kind, region, NULL);
    resource->is_only_checked = lowering->design->is_only_checked;
    json_object_update_new(resource->fields, fields);
    Wanted *wanted = lowering_keep(lowering, object, part, resource);
    if (!kind->child)
        add_tags(lowering, object, part, resource);
    return wanted;
}

Wanted *lowering_add(Lowering *lowering, const Object *object, const char *part, const Kind *kind,
                     json_t *fields)
{
    return lowering_add_in(lowering, object, part, kind, lowering_region(lowering, object), fields);
}

Wanted *lowering_share(Lowering *lowering, const Object *vm, const char *part, const Kind *kind,
                       json_t *fields)
{
    g_autoptr(json_t) owned = fields;
    const Object *first = wiring_first_copy(lowering->wiring, vm);
    Wanted *wanted = lowering_get(lowering, first, part);
    if (!wanted) {
        wanted = lowering_add(lowering, first, part, kind, json_incref(owned));
        wanted->incidental = vm->copy > 0;
    }
    return wanted;
}

const Resource *lowering_live_in(Lowering *lowering, const Object *object, const char *part,
                                 const Kind *kind, const char *region)
{
    g_autofree char *key = key_of(object, part);
    g_autoptr(GPtrArray) marked = snapshot_find(lowering->snapshot, kind, region, MARK_KEY, key);
    const Resource *live = NULL;
    array_each (Resource, resource, marked)
        if (same(resource_owner(resource), lowering->owner) && resource_is_usable(resource) &&
            (!live || strcmp(resource->id, live->id) < 0))
            live = resource;
    return live;
}

const Resource *lowering_live(Lowering *lowering, const Object *object, const char *part,
                              const Kind *kind)
{
    return lowering_live_in(lowering, object, part, kind, lowering_region(lowering, object));
}

static json_t *read_staying(const char *key, const char *field, void *context)
{
    Lowering *lowering = context;
    const Wanted *wanted = g_hash_table_lookup(lowering->by_key, key);
    const Resource *live = wanted ? lowering_staying(lowering, wanted) : NULL;
    return live ? resource_read(live, field) : NULL;
}

const Resource *lowering_staying(Lowering *lowering, const Wanted *wanted)
{
    if (wanted->found)
        return wanted->found;
    const Resource *resource = wanted->resource;
    const char *slash = strchr(resource->key, '/');
    const Resource *live = lowering_live_in(lowering, wanted->object, slash ? slash + 1 : NULL,
                                            resource->kind, resource->region);
    field_each (field, resource->kind) {
        const json_t *written = json_object_get(resource->fields, field->name);
        if (!live || !written || field->change != CHANGE_REPLACE)
            continue;
        g_autoptr(json_t) value = value_resolve(written, read_staying, lowering);
        const json_t *present = json_object_get(live->fields, field->name);
        if (!json_equal(value, present ? present : json_null()))
            return NULL;
    }
    return live;
}

bool lowering_is_sound(const Lowering *lowering, const Object *object)
{
    return !object->broken && (!object->region || lowering_region(lowering, object)) &&
           !findings_concern(lowering->findings, object->address) &&
           !findings_concern(lowering->findings, object->written);
}

static void choose_regions(Lowering *lowering)
{
    const Dialect *dialect = lowering->dialect;
    array_each (Object, region, design_class(lowering->design, "location.region")) {
        const char *id = dialect->catalogue
                             ? catalogue_region(dialect->catalogue, dialect->provider, region,
                                                lowering->findings)
                             : "";
        json_put_text(lowering->regions, region->address, id);
        lowering_attribute(lowering, region, "id", json_string(id));
    }
}

static const ClassLowering *row_for(const Dialect *dialect, const Object *object)
{
    for (const ClassLowering *row = dialect ? dialect->classes : NULL; row && row->class; row++)
        if (same(row->class, object->class))
            return row;
    return NULL;
}

static void lower_guest(Lowering *lowering, const Object *object, const ClassLowering *row)
{
    const Dialect *host = lowering->dialect;
    const Object *cluster = design_follow(lowering->design, object, "cluster");
    if (!cluster) {
        findings_add(lowering->findings, object->address, "cluster",
                     "it is required on %s; name a managed.cluster of this blueprint", host->title);
        return;
    }
    json_put_text(lowering->regions, object->address, cluster->address);
    lowering->dialect = host->guest;
    row->lower(lowering, object);
    lowering->dialect = host;
}

static void lower(Lowering *lowering, const Object *object)
{
    const Dialect *dialect = lowering->dialect;
    const ClassLowering *row = row_for(dialect, object);
    const ClassLowering *guest_row = row_for(dialect->guest, object);
    if (!dialect->catalogue)
        json_put_text(lowering->regions, object->address, "");

    if (row && lowering_can(lowering, object))
        row->lower(lowering, object);
    else if (guest_row)
        lower_guest(lowering, object, guest_row);
    else if (!row && !dialect->catalogue && !class_find(object->class)->abstract)
        findings_add(lowering->findings, object->address, NULL, "%s has no %s", dialect->title,
                     object->class);
}

/* A guest needs all of its cluster: without nodes, nothing in it would ever be healthy. */
static void link_guests(Lowering *lowering)
{
    g_autoptr(GHashTable) parts = multimap_new();
    array_each (Wanted, wanted, lowering->wanted)
        if (region_is_cluster(wanted->resource->address) && !wanted->incidental)
            multimap_add(parts, wanted->resource->address, wanted);
    array_each (Wanted, guest, g_hash_table_size(parts) ? lowering->wanted : NULL)
        array_each (Wanted, part, g_hash_table_lookup(parts, guest->resource->region))
            g_ptr_array_add(guest->after, part);
}

static const void *no_network(const Object *object G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return NULL;
}

Lowering *lowering_run(const Dialect *dialect, const Design *design, const char *owner,
                       Snapshot *snapshot, const json_t *sold_out, Findings *findings)
{
    Lowering *lowering = g_new(Lowering, 1);
    *lowering = (Lowering){
        .dialect = dialect,
        .design = design,
        .owner = owner,
        .snapshot = snapshot,
        .findings = findings,
        .sold_out = sold_out,
        .wanted = g_ptr_array_new_with_free_func(wanted_free),
        .by_key = g_hash_table_new(g_str_hash, g_str_equal),
        .outputs = json_incref(design->outputs),
        .attributes = json_object(),
        .regions = json_object(),
        .texts = g_string_chunk_new(4096),
        .claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    choose_regions(lowering);
    if (dialect->begin)
        dialect->begin(lowering);
    /* Networks come first, so that a readonly subnet that names none is found to be in one. */
    NetworkOf network_of = dialect->network_of ? dialect->network_of : no_network;
    array_each (Object, network, design_class(design, "networking.network"))
        network_of(network, lowering);
    lowering->wiring = wiring_new(design, network_of, lowering);

    array_each (Object, object, design->objects)
        if (!object->broken)
            lower(lowering, object);
    if (dialect->end)
        dialect->end(lowering);
    link_guests(lowering);
    lowering_finish(lowering);
    return lowering;
}
