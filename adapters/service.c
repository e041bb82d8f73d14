#include "adapters/service.h"

#include <inttypes.h>

static void login_free(void *data)
{
    Login *login = data;
    g_free(login->name);
    g_free(login->mark);
    g_free(login->limits);
    g_free(login->key_id);
    g_free(login);
}

Tenant *tenant_new(const char *name, const char *mark)
{
    Tenant *tenant = g_atomic_rc_box_new0(Tenant);
    tenant->name = g_strdup(name);
    tenant->mark = g_strdup(mark);
    tenant->logins = g_ptr_array_new_with_free_func(login_free);
    return tenant;
}

Login *tenant_add_login(Tenant *tenant, const char *name, const char *mark)
{
    Login *login = g_new(Login, 1);
    *login = (Login){.name = g_strdup(name), .mark = g_strdup(mark)};
    g_ptr_array_add(tenant->logins, login);
    return login;
}

Tenant *tenant_ref(Tenant *tenant)
{
    return tenant ? g_atomic_rc_box_acquire(tenant) : NULL;
}

static void tenant_clear(void *data)
{
    Tenant *tenant = data;
    g_free(tenant->name);
    g_free(tenant->mark);
    g_free(tenant->data);
    g_ptr_array_unref(tenant->logins);
}

void tenant_unref(Tenant *tenant)
{
    if (tenant)
        g_atomic_rc_box_release_full(tenant, tenant_clear);
}

const Login *tenant_login(const Tenant *tenant, const char *name)
{
    if (!tenant)
        return NULL;
    array_each (Login, login, tenant->logins)
        if (same(login->name, name))
            return login;
    return NULL;
}

/* The first marked login from `*index` on, which is moved past it. */
static const Login *next_marked(const Tenant *tenant, guint *index)
{
    while (*index < tenant->logins->len) {
        const Login *login = tenant->logins->pdata[(*index)++];
        if (login->mark)
            return login;
    }
    return NULL;
}

static bool logins_equal(const Tenant *a, const Tenant *b)
{
    for (guint i = 0, j = 0;;) {
        const Login *left = next_marked(a, &i), *right = next_marked(b, &j);
        if (!left || !right)
            return left == right;
        if (!same(left->name, right->name) || !same(left->mark, right->mark) ||
            !same(left->limits, right->limits) || !same(left->key_id, right->key_id) ||
            left->access != right->access || left->drifted != right->drifted)
            return false;
    }
}

bool tenant_equal(const Tenant *a, const Tenant *b)
{
    if (!a || !b)
        return a == b;
    return same(a->mark, b->mark) && same(a->data, b->data) && a->has_data == b->has_data &&
           a->foreign == b->foreign && a->drifted == b->drifted && a->traits == b->traits &&
           logins_equal(a, b);
}

/* A field is its length, a colon and its bytes. NULL has the length -1. */
static void put_number(GString *text, int64_t number)
{
    g_string_append_printf(text, "%" PRId64 ":", number);
}

static void put_field(GString *text, const char *field)
{
    put_number(text, field ? (int64_t)strlen(field) : -1);
    g_string_append(text, field ? field : "");
}

static int64_t take_number(const char **text)
{
    char *colon;
    int64_t number = strtoll(*text, &colon, 10);
    *text = colon + 1;
    return number;
}

static char *take_field(const char **text)
{
    int64_t length = take_number(text);
    if (length < 0)
        return NULL;
    *text += length;
    return g_strndup(*text - length, length);
}

char *tenant_to_text(const Tenant *tenant)
{
    GString *text = g_string_new(NULL);
    put_field(text, tenant->name);
    put_field(text, tenant->mark);
    put_field(text, tenant->data);
    put_number(text, tenant->has_data);
    put_number(text, tenant->foreign);
    put_number(text, tenant->drifted);
    put_number(text, tenant->traits);
    array_each (Login, login, tenant->logins) {
        put_field(text, login->name);
        put_field(text, login->mark);
        put_field(text, login->limits);
        put_field(text, login->key_id);
        put_number(text, login->access);
        put_number(text, login->drifted);
    }
    return g_string_free(text, FALSE);
}

Tenant *tenant_from_text(const char *text)
{
    Tenant *tenant = tenant_new(NULL, NULL);
    tenant->name = take_field(&text);
    tenant->mark = take_field(&text);
    tenant->data = take_field(&text);
    tenant->has_data = take_number(&text);
    tenant->foreign = take_number(&text);
    tenant->drifted = take_number(&text);
    tenant->traits = take_number(&text);
    while (*text) {
        Login *login = tenant_add_login(tenant, NULL, NULL);
        login->name = take_field(&text);
        login->mark = take_field(&text);
        login->limits = take_field(&text);
        login->key_id = take_field(&text);
        login->access = (Access)take_number(&text);
        login->drifted = take_number(&text);
    }
    return tenant;
}

char *login_stem(const char *login)
{
    const char *last = strrchr(login, '_');
    return last ? g_strndup(login, last - login) : g_strdup(login);
}

char *address_authority(const Address *address)
{
    return g_strdup_printf(strchr(address->host, ':') ? "[%s]:%d" : "%s:%d", address->host,
                           address->port);
}
