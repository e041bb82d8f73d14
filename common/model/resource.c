#include "common/model/resource.h"

#include "common/json.h"
#include "common/model/value.h"
#include "common/names.h"
#include "common/secret.h"

/* Fifty of them and their separators fit the 256 characters of a tag. */
#define GIVEN_DIGEST_LENGTH 4

Resource *resource_new(const Kind *kind, const char *region, const char *id)
{
    Resource *resource = g_atomic_rc_box_new(Resource);
    *resource = (Resource){
        .kind = kind,
        .region = g_strdup(kind->global ? "" : region),
        .id = g_strdup(id),
        .fields = json_object(),
        .tags = json_object(),
    };
    return resource;
}

Resource *resource_copy(const Resource *resource)
{
    Resource *copy = resource_new(resource->kind, resource->region, resource->id);
    copy->state = resource->state;
    copy->is_only_checked = resource->is_only_checked;
    copy->trouble = g_strdup(resource->trouble);
    json_object_update(copy->fields, resource->fields);
    json_object_update(copy->tags, resource->tags);
    resource_set_key(copy, resource->key);
    return copy;
}

Resource *resource_ref(const Resource *resource)
{
    return g_atomic_rc_box_acquire((Resource *)resource);
}

static void resource_clear(void *data)
{
    Resource *resource = data;
    g_free(resource->region);
    g_free(resource->id);
    g_free(resource->trouble);
    secret_free(resource->secret);
    json_decref(resource->fields);
    json_decref(resource->tags);
    g_free(resource->key);
    g_free(resource->address);
}

void resource_unref(Resource *resource)
{
    g_atomic_rc_box_release_full(resource, resource_clear);
}

GPtrArray *resources_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)resource_unref);
}

char *key_address(const char *key)
{
    return key ? g_strndup(key, strcspn(key, "/")) : NULL;
}

void resource_set_key(Resource *resource, const char *key)
{
    char *copy = g_strdup(key);
    g_free(resource->key);
    g_free(resource->address);
    resource->key = copy;
    resource->address = key_address(copy);
}

void resource_hold_secret(Resource *secret, const char *text)
{
    secret_free(secret->secret);
    secret->secret = g_strdup(text);
    json_object_set_new(secret->fields, "value", value_fingerprint(text));
}

json_t *resource_fingerprint(const Resource *wanted, const char *field, const char *text)
{
    if (!kind_field(wanted->kind, field)->recorded || wanted->is_only_checked)
        return value_fingerprint(text);
    g_autofree char *salt =
        secret_digest(64, wanted->kind->name, field, resource_owner(wanted), wanted->key, NULL);
    g_autofree char *seal = secret_seal(text, salt);
    return json_string(seal);
}

void resource_record_fields(Resource *resource)
{
    field_each (field, resource->kind) {
        g_autofree char *tag = field->recorded ? g_strconcat(MARK_PREFIX, field->name, NULL) : NULL;
        const char *text = resource_text(resource, field->name);
        if (tag && text && field->type == AS_SECRET)
            json_object_set_new(resource->tags, tag,
                                resource_fingerprint(resource, field->name, text));
        else if (tag)
            json_put_text(resource->tags, tag, text);
    }
}

void resource_read_marks(Resource *resource)
{
    if (!resource_owner(resource))
        return;
    resource_set_key(resource, json_member_text(resource->tags, MARK_KEY));
    field_each (field, resource->kind) {
        g_autofree char *tag = field->recorded ? g_strconcat(MARK_PREFIX, field->name, NULL) : NULL;
        if (tag)
            json_put_text(resource->fields, field->name, json_member_text(resource->tags, tag));
    }
}

bool resource_take_in(Resource *resource)
{
    resource_read_marks(resource);
    field_each (field, resource->kind)
        if (!field_fits(field, json_object_get(resource->fields, field->name)))
            json_object_del(resource->fields, field->name);
    return !is_blank(resource->id);
}

const char *resource_owner(const Resource *resource)
{
    return json_member_text(resource->tags, MARK_OWNER);
}

const char *resource_name(const Resource *resource)
{
    const char *name = resource_text(resource, "name"), *tag = resource->kind->name_tag;
    return name || !tag ? name : json_member_text(resource->tags, tag);
}

const char *resource_text(const Resource *resource, const char *field)
{
    return json_member_text(resource->fields, field);
}

json_t *resource_placeholder(const Resource *resource, const char *field)
{
    return json_sprintf("(%s of %s)", field, resource->id);
}

json_t *resource_read(const Resource *resource, const char *field)
{
    if (same(field, "id"))
        return json_string(resource->id);

    const char *dot = strchrnul(field, '.');
    g_autofree char *name = g_strndup(field, dot - field);
    json_t *value = json_object_get(resource->fields, name);
    if (*dot)
        value = json_array_get(value, g_ascii_strtoull(dot + 1, NULL, 10));

    if (value && !json_is_null(value) && !same(json_string_value(value), ""))
        return json_incref(value);
    bool simulated = resource->id && g_str_has_prefix(resource->id, SIMULATED_PREFIX);
    return simulated ? resource_placeholder(resource, field) : NULL;
}

json_t *resource_references(const Resource *resource, const Field *field)
{
    json_t *value = json_object_get(resource->fields, field->name);
    if (json_is_array(value))
        return json_incref(value);
    return is_blank(json_string_value(value)) ? json_array() : json_pack("[O]", value);
}

const char *resource_address(const Resource *resource)
{
    return resource->address;
}

char *resource_describe(const Resource *resource, const char *owner)
{
    if (resource->address && same(resource_owner(resource), owner))
        return g_strdup(resource->address);
    return g_strconcat(resource->kind->noun, " ", resource->id, NULL);
}

char *owner_name(const char *namespace, const char *name)
{
    g_autofree char *readable = g_strconcat(namespace, "-", name, NULL);
    g_autofree char *hash = secret_digest(20, "blueprint", namespace, name, NULL);
    return name_shorten(readable, hash, '-', 63);
}

json_t *resource_stale_tags(const Resource *live, const json_t *wanted_tags)
{
    const char *given = json_member_text(live->tags, MARK_GIVEN);
    json_t *stale = json_array();

    const char *key;
    json_t *value;
    json_object_foreach (live->tags, key, value) {
        if (json_object_get(wanted_tags, key) || live->kind->fixed_tags)
            continue;
        g_autofree char *digest = secret_digest(GIVEN_DIGEST_LENGTH, key, NULL);
        bool is_mark = g_str_has_prefix(key, MARK_PREFIX);
        if (is_mark ? same(key, MARK_FOLDER) || same(key, MARK_AFTER) ||
                          g_str_has_prefix(key, MARK_CHILD)
                    : given && strstr(given, digest))
            json_array_append_new(stale, json_string(key));
    }
    return stale;
}

char *tags_given(const json_t *tags)
{
    g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func(g_free);
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)tags, key, value)
        if (!g_str_has_prefix(key, MARK_PREFIX))
            g_ptr_array_add(digests, secret_digest(GIVEN_DIGEST_LENGTH, key, NULL));
    if (!digests->len)
        return g_strdup("none");

    g_ptr_array_sort(digests, compare_texts);
    g_ptr_array_add(digests, NULL);
    return g_strjoinv("-", (char **)digests->pdata);
}

char *resource_identity(const Resource *resource)
{
    return g_strjoin(" ", resource->kind->name, resource->region, resource->id, NULL);
}

char *resource_child_mark(const Resource *child)
{
    const char *name = resource_text(child, kind_identity(child->kind)->name);
    g_autofree char *digest = secret_digest(8, child->kind->name, name, NULL);
    return g_strconcat(MARK_CHILD, digest, NULL);
}

char *address_digest(const char *address, bool counted)
{
    size_t length = strlen(address);
    while (counted && length && g_ascii_isdigit(address[length - 1]))
        length--;
    g_autofree char *stem = g_strndup(address, length);
    return secret_digest(8, stem, counted ? "copies" : NULL, NULL);
}
