#include "common/secret.h"

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rand.h>

enum {
    SCRYPT_COST = 1 << 14,
    SCRYPT_BLOCK = 8,
    MOST_SEALS = 1 << 14
};

void secret_free(SecretText *text)
{
    if (text)
        OPENSSL_cleanse(text, strlen(text));
    g_free(text);
}

static char *random_text(const char *alphabet, size_t length)
{
    const size_t choices = strlen(alphabet);
    char *text = g_malloc0(length + 1);

    for (size_t filled = 0; filled < length;) {
        unsigned char byte;
        if (RAND_priv_bytes(&byte, 1) != 1)
            g_error("the system has no source of randomness");
        if (byte < 256 - 256 % choices) /* the rest would favour the first characters */
            text[filled++] = alphabet[byte % choices];
    }
    return text;
}

SecretText *secret_new_password(void)
{
    return random_text(G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, 32);
}

char *secret_random_hex(size_t length)
{
    return random_text("0123456789abcdef", length);
}

char *secret_digest(size_t length, const char *first, ...)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    va_list arguments;

    va_start(arguments, first);
    for (const char *part = first; part; part = va_arg(arguments, const char *))
        g_checksum_update(sum, (const guchar *)part, (gssize)strlen(part) + 1);
    va_end(arguments);
    return g_strndup(g_checksum_get_string(sum), length);
}

static char *stretch(const char *text, const char *salt)
{
    unsigned char key[16];
    if (!EVP_PBE_scrypt(text, strlen(text), (const unsigned char *)salt, strlen(salt), SCRYPT_COST,
                        SCRYPT_BLOCK, 1, 0, key, sizeof key))
        g_error("scrypt has no memory");
    GString *digits = g_string_new(NULL);
    for (size_t i = 0; i < sizeof key; i++)
        g_string_append_printf(digits, "%02x", key[i]);
    return g_string_free(digits, FALSE);
}

/* Every drift check asks again. The lock also keeps the memory to that of one hash. */
char *secret_seal(const char *text, const char *salt)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static GHashTable *known;
    LOCKED(&mutex);
    if (!known)
        known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    g_autofree char *question = secret_digest(64, text, salt, NULL);
    char *seal = g_hash_table_lookup(known, question);
    if (!seal) {
        if (g_hash_table_size(known) >= MOST_SEALS)
            g_hash_table_remove_all(known);
        seal = stretch(text, salt);
        g_hash_table_insert(known, g_steal_pointer(&question), seal);
    }
    return g_strdup(seal);
}

bool secret_is_ca_bundle(const char *pem)
{
    BIO *text = BIO_new_mem_buf(pem, -1);
    X509 *first = PEM_read_bio_X509(text, NULL, NULL, "");
    bool has_certificate = first;
    X509_free(first);
    BIO_free(text);
    ERR_clear_error();
    return has_certificate && !strstr(pem, "PRIVATE KEY-----");
}

SecretText *secret_decode(const char *encoded)
{
    if (!encoded)
        return NULL;

    gsize length = 0;
    g_autofree char *bytes = (char *)g_base64_decode(encoded, &length);
    SecretText *text = g_utf8_validate_len(bytes, length, NULL) ? g_strndup(bytes, length) : NULL;
    OPENSSL_cleanse(bytes, length);
    return text;
}
