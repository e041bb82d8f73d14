/* A venue in memory, with a kind for each trait that the planner and the engine tell apart. It
 * refuses what comes in the wrong order, and answers as it is told to: see engine/README.md. */
#pragma once

#include "golden.h"

#include "adapters/venue.h"
#include "common/fault.h"
#include "common/model/quota.h"

#include <stdatomic.h>

static const Kind toy_net, toy_disk, toy_role;

static const Field toy_fields[] = {
    {"name", .unique = true},
    {"range", .type = AS_CIDR, .unique = true},
    {"shape"},
    {"in", &toy_net, AS_REFERENCE},
    {"uses", &toy_net, AS_REFERENCE, CHANGE_UPDATE},
    {"role", &toy_role, AS_REFERENCE, CHANGE_UPDATE},
    {"disk", &toy_disk, AS_REFERENCE, CHANGE_UPDATE, .cascade = true},
    {"note", .change = CHANGE_UPDATE},
    {"cores", .type = AS_INTEGER, .change = CHANGE_UPDATE},
    {"host", .change = CHANGE_NONE},
    {0},
};

static const Field toy_rule_fields[] = {
    {"in", &toy_net, AS_REFERENCE, .parent = true},
    {"with", &toy_role, AS_REFERENCE, .parent = true},
    {"name", .unique = true},
    {"note", .change = CHANGE_UPDATE},
    {0},
};

static const Field toy_route_fields[] = {
    {"in", &toy_net, AS_REFERENCE, .parent = true},
    {"name", .unique = true},
    {"uses", &toy_net, AS_REFERENCE, CHANGE_UPDATE},
    {0},
};

static inline void toy_count_cores(const Resource *resource, json_t *amounts)
{
    quota_charge(amounts, "cores", json_int_or(resource->fields, "cores", 0));
}

static inline void toy_assume_nothing(const char *region G_GNUC_UNUSED,
                                      const char *filter G_GNUC_UNUSED,
                                      GPtrArray *resources G_GNUC_UNUSED)
{
}

#define TOY_KIND(noun, ...) static const Kind toy_##noun = {#noun, #noun, __VA_ARGS__}
TOY_KIND(net, toy_fields, &(const NameRule){1, 9}, .quota = "nets");
TOY_KIND(box, toy_fields, .repeat = REPEAT_TOKEN, .uses = toy_count_cores);
TOY_KIND(gate, toy_fields, .repeat = REPEAT_UNSAFE, .outlives = (const Kind *[]){&toy_net, NULL});
TOY_KIND(disk, toy_fields, .holds_data = true);
TOY_KIND(pool, toy_fields, .within = "in", .hands_over = true);
TOY_KIND(role, toy_fields, .global = true, .slow = true);
TOY_KIND(bucket, toy_fields, .by_name = true);
TOY_KIND(rule, toy_rule_fields, .within = "in", .child = true);
TOY_KIND(route, toy_route_fields, .within = "in", .child = true, .serial = true);
TOY_KIND(image, toy_fields, .assume = toy_assume_nothing);
TOY_KIND(quota, (const Field[]){QUOTA_FIELDS, {0}}, .slow = true);
TOY_KIND(cluster, toy_fields);
TOY_KIND(app, toy_fields);

static const Kind *const toy_kinds[] = {&toy_net,   &toy_box,   &toy_gate,    &toy_disk,
                                        &toy_pool,  &toy_role,  &toy_bucket,  &toy_rule,
                                        &toy_route, &toy_quota, &toy_cluster, NULL};

static struct {
    pthread_mutex_t mutex;
    GPtrArray *resources;
    json_t *answers; /* by call: those to come */
    json_t *hidden;  /* ids, as keys */
    json_t *tokens;  /* by key: of its last create */
    json_t *counts;  /* by key: how many were made */
    char *claim;
    GPtrArray *calls; /* as lines, since they were last taken */
    _Atomic Micros now;
} toy = {PTHREAD_MUTEX_INITIALIZER};

static inline void toy_begin(void)
{
    toy.resources = resources_new();
    toy.answers = json_object();
    toy.hidden = json_object();
    toy.tokens = json_object();
    toy.counts = json_object();
    toy.calls = g_ptr_array_new_with_free_func(g_free);
    toy.now = 60 * MINUTE;
}

static inline void toy_end(void)
{
    g_ptr_array_unref(toy.resources);
    json_decref(toy.answers);
    json_decref(toy.hidden);
    json_decref(toy.tokens);
    json_decref(toy.counts);
    g_ptr_array_unref(toy.calls);
    g_clear_pointer(&toy.claim, g_free);
}

/* Sorted, since they were made side by side. The caller frees it. */
static inline char *toy_take_calls(void)
{
    g_ptr_array_sort(toy.calls, compare_texts);
    g_ptr_array_add(toy.calls, NULL);
    char *text = g_strjoinv(", ", (char **)toy.calls->pdata);
    g_ptr_array_set_size(toy.calls, 0);
    return text;
}

static inline Resource *toy_find(const char *id)
{
    array_each (Resource, resource, toy.resources)
        if (same(resource->id, id))
            return resource;
    return NULL;
}

/* From a word that begins with a kind, as in net.a or managed.cluster.a. */
static inline const Kind *toy_kind(const char *word)
{
    g_autofree char *noun = g_strndup(word, strcspn(word, "."));
    return same(noun, "managed") ? &toy_cluster
           : same(noun, "app")   ? &toy_app
                                 : kind_find(toy_kinds, noun);
}

typedef struct {
    const char *words;
    bool fails, takes_effect;
} ToyAnswer;

static inline bool toy_says(const ToyAnswer *answer, const char *word)
{
    return strstr(answer->words, word);
}

/* Notes the call, and takes the next answer to it. */
static inline ToyAnswer toy_answer(const char *verb, const char *object, const char *remark,
                                   GError **error)
{
    g_autofree char *call = g_strjoin(" ", verb, object, NULL);
    json_t *queue = json_object_get(toy.answers, call);
    const char *next = json_string_value(json_array_get(queue, 0));
    ToyAnswer answer = {g_intern_string(next ? next : "")};
    json_array_remove(queue, 0);
    g_ptr_array_add(toy.calls, g_strconcat(call, remark, next ? " -> " : "", answer.words, NULL));

    for (size_t i = 0; i < G_N_ELEMENTS(fault_names); i++)
        if (toy_says(&answer, fault_names[i]))
            answer.fails = !fault_set(error, i, "%s: %s", call, fault_names[i]);
    answer.takes_effect = !answer.fails || toy_says(&answer, "done");
    toy.now += toy_says(&answer, "late") ? 2 * SECOND : toy_says(&answer, "ages") ? 6 * MINUTE : 0;
    return answer;
}

static inline bool toy_reply(const ToyAnswer *answer, const char *id, Operation *operation)
{
    if (toy_says(answer, "quick") || toy_says(answer, "slow"))
        *operation = (Operation){g_strdup(id), toy_says(answer, "slow") ? 5 * SECOND : 0};
    operation->lingers = toy_says(answer, "lingers");
    return !answer->fails;
}

static inline VenueSession *toy_open(const VenueAccess *access, GError **error)
{
    LOCKED(&toy.mutex);
    g_autofree char *spec = json_to_text(access->spec);
    return toy_answer("open", spec, "", error).fails ? NULL : (VenueSession *)&toy;
}

static inline void toy_close(VenueSession *session G_GNUC_UNUSED)
{
}

static inline bool toy_list(VenueSession *session G_GNUC_UNUSED, const Scope *scope,
                            GPtrArray *resources, GError **error)
{
    LOCKED(&toy.mutex);
    ToyAnswer answer = toy_answer("list", scope->kind->name, "", error);
    for (int round = 0; round <= toy_says(&answer, "twice"); round++)
        array_each (Resource, resource, toy.resources)
            if (resource->kind == scope->kind && same(resource->region, scope->region) &&
                (!scope->kind->by_name || same(resource_name(resource), scope->filter)) &&
                !json_object_get(toy.hidden, resource->id))
                g_ptr_array_add(resources, resource_copy(resource));
    return !answer.fails;
}

static inline bool toy_can_make(const Resource *wanted, GError **error)
{
    field_each (field, wanted->kind) {
        const char *id = field->target ? resource_text(wanted, field->name) : NULL;
        if (id && !toy_find(id))
            return fault_set(error, FAULT_REFUSED, "there is no %s", id);
    }
    array_each (Resource, other, resource_name(wanted) ? toy.resources : NULL)
        if (other->kind == wanted->kind && same(resource_name(other), resource_name(wanted)) &&
            same(resource_text(other, "in"), resource_text(wanted, "in")))
            return fault_set(error, FAULT_TAKEN, "%s has the name", other->id);
    return true;
}

static inline Resource *toy_create(VenueSession *session G_GNUC_UNUSED, const Resource *wanted,
                                   const char *token, Operation *operation, GError **error)
{
    LOCKED(&toy.mutex);
    bool repeats = same(json_member_text(toy.tokens, wanted->key), token);
    json_put_text(toy.tokens, wanted->key, token);
    ToyAnswer answer = toy_answer("create", wanted->key, repeats ? " with its token" : "", error);
    if (!answer.takes_effect || !toy_can_make(wanted, answer.fails ? NULL : error))
        return NULL;

    int count = (int)json_integer_value(json_object_get(toy.counts, wanted->key));
    g_autofree char *last = g_strdup_printf("%s#%d", wanted->key, count);
    if (repeats && wanted->kind->repeat == REPEAT_TOKEN && toy_find(last))
        return resource_copy(toy_find(last));
    json_object_set_new(toy.counts, wanted->key, json_integer(++count));

    Resource *made = resource_copy(wanted);
    made->id = g_strdup_printf("%s#%d", wanted->key, count);
    made->state = toy_says(&answer, "busy") ? STATE_BUSY : STATE_READY;
    resource_set_key(made, NULL);
    if (toy_says(&answer, "bare"))
        json_object_del(made->fields, "note");
    if (toy_says(&answer, "hidden"))
        json_object_set_new(toy.hidden, made->id, json_true());
    g_ptr_array_add(toy.resources, made);
    return toy_reply(&answer, made->id, operation) ? resource_copy(made) : NULL;
}

static inline bool toy_update(VenueSession *session G_GNUC_UNUSED, const Update *update,
                              Operation *operation, GError **error)
{
    LOCKED(&toy.mutex);
    ToyAnswer answer = toy_answer("update", update->live->id, "", error);
    Resource *resource = answer.takes_effect ? toy_find(update->live->id) : NULL;
    if (resource) {
        json_object_update(resource->fields, update->wanted->fields);
        json_object_update(resource->tags, (json_t *)update->set_tags);
        json_each (key, update->unset_tags)
            json_object_del(resource->tags, json_string_value(key));
    }
    return toy_reply(&answer, update->live->id, operation);
}

static inline bool toy_remove(const char *id, GError **error)
{
    for (guint i = toy.resources->len; i > 0; i--) {
        const Resource *user = toy.resources->pdata[i - 1];
        bool goes = same(user->id, id);
        field_each (field, user->kind) {
            if (!field->target || !same(resource_text(user, field->name), id))
                continue;
            if (!goes && !field->cascade && user->state != STATE_GOING)
                return fault_set(error, FAULT_REFUSED, "%s uses it", user->id);
            goes |= field->cascade;
        }
        if (goes)
            g_ptr_array_remove_index(toy.resources, i - 1);
    }
    return true;
}

static inline bool toy_delete(VenueSession *session G_GNUC_UNUSED, const Resource *live,
                              Operation *operation, GError **error)
{
    LOCKED(&toy.mutex);
    ToyAnswer answer = toy_answer("delete", live->id, "", error);
    return answer.takes_effect && toy_remove(live->id, error) &&
           toy_reply(&answer, live->id, operation);
}

static inline bool toy_poll(VenueSession *session G_GNUC_UNUSED, Operation *operation,
                            GError **error)
{
    LOCKED(&toy.mutex);
    ToyAnswer answer = toy_answer("poll", operation->handle, "", error);
    operation->again = toy_says(&answer, "slow") ? 5 * SECOND : 0;
    if (toy_says(&answer, "undone"))
        toy_remove(operation->handle, NULL);
    if (!toy_says(&answer, "pending"))
        g_clear_pointer(&operation->handle, g_free);
    return !answer.fails;
}

static inline json_t *toy_enter(VenueSession *session G_GNUC_UNUSED, const Resource *cluster,
                                GError **error)
{
    LOCKED(&toy.mutex);
    return toy_answer("enter", cluster->id, "", error).fails ? NULL : json_object();
}

static inline bool toy_read_claim(VenueSession *session G_GNUC_UNUSED, const char *owner,
                                  char **text, GError **error)
{
    *text = g_strdup(toy.claim);
    return !toy_answer("read", owner, "", error).fails;
}

static inline bool toy_write_claim(VenueSession *session G_GNUC_UNUSED,
                                   const char *owner G_GNUC_UNUSED, const char *text, bool first,
                                   GError **error)
{
    if (first && toy.claim)
        return fault_set(error, FAULT_TAKEN, "there is one");
    g_free(toy.claim);
    toy.claim = g_strdup(text);
    return true;
}

/* "@KEY" or "@KEY:FIELD" is a reference. */
static inline void toy_refer(json_t *members)
{
    const char *name;
    json_t *value;
    json_object_foreach (members, name, value) {
        const char *text = json_string_value(value);
        g_auto(GStrv) halves = text && *text == '@' ? g_strsplit(text + 1, ":", 2) : NULL;
        if (halves)
            json_object_set_new(members, name,
                                value_reference(halves[0], halves[1] ? halves[1] : "id"));
    }
}

/* An object's properties are its resources, by key. */
static inline void toy_lower(Lowering *lowering, const Object *object)
{
    const char *key;
    json_t *written;
    json_object_foreach (object->properties, key, written) {
        const char *part = strchr(key, '/') ? strchr(key, '/') + 1 : NULL;
        json_t *fields = json_object();
        const Kind *kind = toy_kind(part ? part : key);
        field_each (field, kind)
            json_object_set(fields, field->name, json_object_get(written, field->name));
        toy_refer(fields);

        const char *region = json_text_or(written, "region", "home");
        Wanted *wanted = lowering_add_in(lowering, object, part, kind, region, fields);
        json_object_update(wanted->resource->tags, json_at(written, "tags"));
        toy_refer(wanted->resource->tags);
        wanted->berth = json_text(written, "berth");
        wanted->evacuates = json_flag(written, "evacuates");
        wanted->found = snapshot_get(lowering->snapshot, kind, region, json_text(written, "found"));
    }
    lowering_attribute(lowering, object, "host", json_string("localhost"));
}

static const Dialect toy_dialect = {
    "toy",
    "Toy",
    toy_kinds,
    (const ClassLowering[]){{"toy", toy_lower}, {0}},
    .quota = &toy_quota,
    .guest = &(const Dialect){"toy", "Toy's guest", (const Kind *[]){&toy_app, NULL}},
};

static const Provider toy_provider = {
    .dialect = &toy_dialect,
    .open = toy_open,
    .close = toy_close,
    .list = toy_list,
    .create = toy_create,
    .update = toy_update,
    .delete = toy_delete,
    .poll = toy_poll,
    .enter_cluster = toy_enter,
    .read_claim = toy_read_claim,
    .write_claim = toy_write_claim,
    .claim_limit = 302,
};
