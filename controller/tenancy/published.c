#include "controller/tenancy/published.h"

#include "common/json.h"
#include "common/template.h"
#include "controller/runtime/owned.h"

#define LOGIN_ANNOTATION OUR_PREFIX "login"
#define SEAL_ANNOTATION OUR_PREFIX "seal"
/* The labels and annotations that came from spec.secret, so that they can be taken off again. */
#define GIVEN_ANNOTATION OUR_PREFIX "given"

#define DIGEST_LENGTH 24
/* For all of a Secret's templates together: half of what a Secret can hold. */
#define LONGEST_RENDERING ((size_t)512 * 1024)

static const char *const sections[] = {"labels", "annotations"};

const char *published_name(const Pass *owner)
{
    return json_text_or(owner->object, "spec.secret.name", owner->name);
}

static json_t *standard_keys(const Service *type, const Credential *credential)
{
    const Address *address = credential->address;
    g_autofree char *port = g_strdup_printf("%d", address->port);
    json_t *keys = json_pack("{ss ss ss ss ss ss ss*}", "type", type->type, "provider", "tranche",
                             "host", address->host, "port", port, "username", credential->login,
                             "password", credential->password, "ca.crt", address->ca);
    type->secret_keys(credential, keys);
    return keys;
}

static bool render_templates(json_t *templates, json_t *keys, GError **error)
{
    g_autoptr(json_t) standard = json_copy(keys);
    size_t room = LONGEST_RENDERING;

    const char *key;
    json_t *text;
    json_object_foreach (templates, key, text) {
        if (json_object_get(standard, key))
            return reason_set(error, REASON_INVALID,
                              "spec.secret.template may not replace the key %s. Use another name.",
                              key);

        g_autoptr(GError) failure = NULL;
        g_autoptr(SecretText) value =
            template_render(json_string_value(text), standard, room, &failure);
        if (!value)
            return reason_set(error, REASON_INVALID, "spec.secret.template.%s is not valid: %s.",
                              key, failure->message);
        room -= strlen(value);
        json_put_text(keys, key, value);
    }
    return true;
}

json_t *published_content(const Pass *owner, const Service *type, const Credential *credential,
                          GError **error)
{
    const json_t *wishes = json_at(owner->object, "spec.secret");
    g_autoptr(json_t) keys = standard_keys(type, credential);
    if (!render_templates(json_at(wishes, "template"), keys, error))
        return NULL;
    return json_pack("{sO sO* sO*}", "keys", keys, "labels", json_at(wishes, "labels"),
                     "annotations", json_at(wishes, "annotations"));
}

static char *digest_of(const json_t *value, const char *salt)
{
    g_autoptr(SecretText) text = json_to_text(value);
    return secret_digest(DIGEST_LENGTH, text, salt, NULL);
}

char *published_recipe(const Pass *owner, const Service *type, const Credential *credential,
                       GError **error)
{
    Credential blank = *credential;
    blank.password = "((password))";
    /* Templates are checked before the server has issued a key, and may name it. */
    blank.key_id = blank.key_id ? blank.key_id : "((username))";
    g_autoptr(json_t) content = published_content(owner, type, &blank, error);
    return content ? digest_of(content, owner->uid) : NULL;
}

static json_t *given_keys(const json_t *secret)
{
    return json_from_text(
        json_member_text(json_at(secret, "metadata.annotations"), GIVEN_ANNOTATION));
}

/* A digest of the parts of a Secret that are ours to keep right. With the name, so that a
 * copy is not intact. */
static char *content_digest(const json_t *secret)
{
    g_autoptr(json_t) given = given_keys(secret);
    g_autoptr(json_t) parts = json_pack("{sO* sO*}", "data", json_at(secret, "data"), "name",
                                        json_at(secret, "metadata.name"));
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        const json_t *present = json_at(json_at(secret, "metadata"), sections[i]);
        json_each (key, json_at(given, sections[i]))
            if (json_is_string(key))
                json_put_text(json_child(parts, sections[i]), json_string_value(key),
                              json_member_text(present, json_string_value(key)));
    }
    return digest_of(parts, json_text_or(owned_controller(secret), "uid", ""));
}

/* Replaces the labels and annotations that spec.secret gave last time with those that it gives
 * now. */
static void set_given(json_t *secret, const json_t *content)
{
    g_autoptr(json_t) before = given_keys(secret);
    g_autoptr(json_t) now = json_object();
    json_t *metadata = json_child(secret, "metadata");

    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        json_t *section = json_child(metadata, sections[i]);
        json_each (key, json_at(before, sections[i]))
            json_object_del(section, json_string_value(key));

        g_autoptr(json_t) keys = json_array();
        const char *key;
        json_t *value;
        json_object_foreach (json_at(content, sections[i]), key, value) {
            json_object_set(section, key, value);
            json_array_append_new(keys, json_string(key));
        }
        if (json_array_size(keys))
            json_object_set(now, sections[i], keys);
    }
    g_autofree char *text = json_object_size(now) ? json_to_text(now) : NULL;
    json_put_text(json_child(metadata, "annotations"), GIVEN_ANNOTATION, text);
}

json_t *published_secret(const Pass *owner, const json_t *content, const char *recipe,
                         const char *login, const char *serial, const json_t *live)
{
    json_t *secret = live ? json_deep_copy(live)
                          : json_pack("{s{ss ss}}", "metadata", "name", published_name(owner),
                                      "namespace", owner->namespace);
    json_t *metadata = json_child(secret, "metadata");
    g_autofree char *type =
        g_strconcat("servicebinding.io/", json_text(content, "keys.type"), NULL);
    json_put_text(secret, "type", type);
    json_object_set_new(secret, "data", owned_encode(json_at(content, "keys")));
    set_given(secret, content);
    owned_adopt(metadata, owner);

    g_autofree char *digest = content_digest(secret);
    g_autofree char *seal =
        g_strjoin(".", G_STRINGIFY(FORMAT_VERSION), serial, recipe, digest, NULL);
    json_t *annotations = json_child(metadata, "annotations");
    json_put_text(annotations, SEAL_ANNOTATION, seal);
    json_put_text(annotations, LOGIN_ANNOTATION, login);
    json_put_text(json_child(metadata, "labels"), PUBLISHED_LABEL, "true");
    return secret;
}

void published_disown(json_t *secret)
{
    json_t *metadata = json_child(secret, "metadata");
    json_t *annotations = json_child(metadata, "annotations");
    owned_disown(metadata);
    json_put_text(annotations, SEAL_ANNOTATION, NULL);
    json_put_text(annotations, LOGIN_ANNOTATION, NULL);
    json_put_text(annotations, GIVEN_ANNOTATION, NULL);
    json_put_text(json_child(metadata, "labels"), PUBLISHED_LABEL, NULL);
}

const char *published_login(const json_t *secret)
{
    return json_member_text(json_at(secret, "metadata.annotations"), LOGIN_ANNOTATION);
}

bool published_is_later(const json_t *secret)
{
    return format_is_later(
        json_member_text(json_at(secret, "metadata.annotations"), SEAL_ANNOTATION));
}

json_t *published_summary(const json_t *secret)
{
    const json_t *annotations = json_at(secret, "metadata.annotations");
    const json_t *controller = owned_controller(secret);
    g_autofree char *owner = owned_by(secret);

    json_t *summary = json_pack("{ss* ss* ss*}", "owner", owner, "uid",
                                json_text(controller, "uid"), "login", published_login(secret));

    const char *seal = json_member_text(annotations, SEAL_ANNOTATION);
    g_auto(GStrv) parts = g_strsplit(seal && strlen(seal) < 128 ? seal : "", ".", 0);
    if (g_strv_length(parts) == 4 && same(parts[0], G_STRINGIFY(FORMAT_VERSION))) {
        g_autofree char *digest = content_digest(secret);
        json_put_text(summary, "serial", parts[1]);
        json_put_text(summary, "recipe", parts[2]);
        json_object_set_new(summary, "intact", json_boolean(same(parts[3], digest)));
    }
    return summary;
}

bool published_is_ours(const json_t *summary, const Pass *owner, const char *stem)
{
    g_autofree char *name = owned_name(owner);
    g_autofree char *its_stem = login_stem(json_text_or(summary, "login", ""));
    return same(json_text(summary, "uid"), owner->uid) ||
           (same(json_text(summary, "owner"), name) && (!stem || same(its_stem, stem)));
}

void published_index(const json_t *summary, GPtrArray *terms)
{
    if (json_flag(summary, "intact") && json_text(summary, "uid"))
        g_ptr_array_add(terms, g_strdup(json_text(summary, "uid")));
}
