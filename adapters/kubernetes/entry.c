#include "adapters/kubernetes/entry.h"

#include "common/fault.h"
#include "common/file.h"
#include "common/json.h"

#include <openssl/err.h>
#include <openssl/pem.h>

/* Twenty times the bundle of all public authorities. */
#define FILE_LIMIT (4 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)

static bool is_list_of(const json_t *list, json_type type)
{
    json_each (element, list)
        if (json_typeof(element) != type)
            return false;
    return json_is_array(list);
}

/* What `value` should be, or NULL if it is that. */
static const char *mismatch(const json_t *value, FieldType type)
{
    switch (type) {
    case FIELD_FLAG:
        return json_is_boolean(value) ? NULL : "true or false, without quotes";
    case FIELD_TEXTS:
        return is_list_of(value, JSON_STRING) ? NULL : "a list of text; put numbers in quotes";
    case FIELD_OBJECT:
        return json_is_object(value) ? NULL : "a mapping";
    case FIELD_OBJECTS:
        return is_list_of(value, JSON_OBJECT) ? NULL : "a list of mappings";
    default:
        return json_is_string(value) ? NULL : "text; put it in quotes";
    }
}

bool entry_normalize(json_t *entry, const Field *fields, const char *folder, GError **error)
{
    for (const Field *field = fields; field->name; field++) {
        const json_t *value = json_object_get(entry, field->name);
        const char *text = json_string_value(value);

        if (!value || json_is_null(value) || same(text, "")) {
            json_object_del(entry, field->name);
            continue;
        }
        const char *wanted = mismatch(value, field->type);
        if (wanted)
            return fault_set(error, FAULT_INVALID, "%s must be %s", field->name, wanted);

        if (field->type == FIELD_PATH || (field->type == FIELD_COMMAND && strchr(text, '/'))) {
            g_autofree char *path = g_canonicalize_filename(text, folder);
            json_put_text(entry, field->name, path);
        }
    }
    return true;
}

bool entry_read_file(const json_t *entry, const char *field, SecretText **out, GError **error)
{
    const char *path = json_member_text(entry, field);
    if (!path)
        return true;

    g_autoptr(GError) failure = NULL;
    g_autoptr(GBytes) text = file_read_start(path, FILE_LIMIT + 1, &failure);
    if (!text)
        return fault_set(error, FAULT_INVALID, "%s: %s", field, failure->message);
    if (g_bytes_get_size(text) > FILE_LIMIT)
        return fault_set(error, FAULT_INVALID, "%s: %s: it is larger than %d MiB", field, path,
                         FILE_LIMIT >> 20);
    *out = g_strndup(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    return true;
}

bool entry_read_pem(const json_t *entry, const char *field, SecretText **out, GError **error)
{
    g_autofree char *twin = g_strconcat(field, "-data", NULL);
    const char *encoded = json_member_text(entry, twin);

    if (!encoded)
        return entry_read_file(entry, field, out, error);
    if (json_object_get(entry, field))
        return fault_set(error, FAULT_INVALID, "both %s and %s are set; keep one", field, twin);

    *out = secret_decode(encoded);
    if (!*out)
        return fault_set(error, FAULT_INVALID, "%s must be PEM text, encoded in base64", twin);
    return true;
}

static X509 *parse_certificate(const char *pem)
{
    g_autoptr(BIO) input = BIO_new_mem_buf(pem, -1);
    X509 *certificate = PEM_read_bio_X509(input, NULL, NULL, "");
    ERR_clear_error();
    return certificate;
}

bool pem_check_authority(const char *authority, GError **error)
{
    g_autoptr(X509) first = parse_certificate(authority);
    return first ||
           fault_set(error, FAULT_INVALID, "the certificate authority is not a PEM certificate");
}

bool pem_check_pair(const char *certificate, const char *key, GError **error)
{
    if (!certificate || !key)
        return fault_set(error, FAULT_INVALID,
                         "a client certificate and its key go together, but the %s is missing",
                         key ? "certificate" : "key");

    g_autoptr(X509) public = parse_certificate(certificate);
    g_autoptr(BIO) input = BIO_new_mem_buf(key, -1);
    /* With no password at all, OpenSSL would ask for one on the terminal. */
    g_autoptr(EVP_PKEY) private = PEM_read_bio_PrivateKey(input, NULL, NULL, "");
    bool paired = public && private && X509_check_private_key(public, private) == 1;
    ERR_clear_error();

    if (!public)
        return fault_set(error, FAULT_INVALID, "the client certificate is not a PEM certificate");
    if (!private)
        return fault_set(error, FAULT_INVALID, "the client key is not an unencrypted PEM key");
    return paired ||
           fault_set(error, FAULT_INVALID, "the client key is not that of the client certificate");
}
