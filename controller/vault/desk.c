#include "controller/vault/desk.h"

#include "common/fault.h"
#include "common/json.h"
#include "controller/runtime/referred.h"

#define CALL_TIMEOUT (5 * SECOND)
/* How long a namespace keeps its way in after its ServiceAccount or its role has gone. */
#define LONGEST_HOLD (10 * MINUTE)
/* However many objects a policy refuses, their namespace logs in no more often than this. */
#define SHORTEST_HOLD (2 * SECOND)
/* This is no lane, since a job that waits at one keeps those that it has
 * entered, and a Vault that hangs would then hold up an instance's or a venue's other users. */
#define MOST_CALLERS 4

char *desk_access(const json_t *vault)
{
    g_autoptr(json_t) spec = json_copy(json_at(vault, "spec"));
    json_object_del(spec, "allowedNamespaces");
    json_object_del(spec, "suspend");
    g_autofree char *text = json_to_text(spec);
    return secret_digest(32, text, json_text(vault, "metadata.uid"), NULL);
}

/* `trouble` is why its CA could not be read, or NULL. */
static Desk *desk_new(const json_t *vault, const char *authority, const GError *trouble)
{
    Desk *desk = g_atomic_rc_box_new(Desk);
    *desk = (Desk){
        .access = desk_access(vault),
        .authority = g_strdup(authority),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .trouble = trouble ? g_error_copy(trouble) : NULL,
        .waiting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    const VaultOptions options = {
        .address = json_text(vault, "spec.address"),
        .authority = authority,
        .namespace = json_text(vault, "spec.vaultNamespace"),
        .mount = json_text(vault, "spec.mount"),
        .timeout = CALL_TIMEOUT,
        .shortest_hold = SHORTEST_HOLD,
        .longest_hold = LONGEST_HOLD,
    };
    g_autoptr(GError) failure = NULL;
    desk->client = trouble ? NULL : vault_new(&options, &failure);
    if (failure)
        reason_set(&desk->trouble, REASON_INVALID, "It cannot be used: %s. Correct that.",
                   failure->message);
    return desk;
}

static void desk_clear(void *data)
{
    Desk *desk = data;
    g_free(desk->access);
    g_free(desk->authority);
    g_clear_pointer(&desk->client, vault_free);
    g_clear_error(&desk->trouble);
    g_hash_table_unref(desk->waiting);
}

void desk_unref(Desk *desk)
{
    g_atomic_rc_box_release_full(desk, desk_clear);
}

Desk *vaults_desk(Vaults *vaults, const char *name)
{
    LOCKED(&vaults->mutex);
    Desk *desk = g_hash_table_lookup(vaults->desks, name);
    return desk ? g_atomic_rc_box_acquire(desk) : NULL;
}

Desk *vaults_take_desk(Vaults *vaults, const char *name)
{
    Desk *desk = vaults_desk(vaults, name);
    LOCKED(&vaults->mutex);
    g_hash_table_remove(vaults->desks, name);
    return desk;
}

static void post(Vaults *vaults, const char *name, Desk *desk)
{
    LOCKED(&vaults->mutex);
    g_hash_table_insert(vaults->desks, g_strdup(name), g_atomic_rc_box_acquire(desk));
}

Desk *vaults_open_desk(Vaults *vaults, const json_t *vault, GError **error)
{
    const char *name = json_text(vault, "metadata.name");
    const json_t *reference = json_at(vault, "spec.tls.caRef");
    g_autoptr(GError) trouble = NULL;
    g_autofree char *authority = reference ? referred_ca(vaults->kube, reference, &trouble) : NULL;
    if (trouble && trouble->domain != REASON) {
        fault_pass(error, &trouble);
        return NULL;
    }

    g_autofree char *access = desk_access(vault);
    g_autoptr(Desk) before = vaults_desk(vaults, name);
    if (before && before->client && same(before->access, access) &&
        same(before->authority, authority))
        return g_steal_pointer(&before);

    Desk *desk = desk_new(vault, authority, trouble);
    post(vaults, name, desk);
    desk_close(before);
    return desk;
}

void desk_close(Desk *desk)
{
    g_autoptr(GError) trouble = desk ? desk_trouble(desk) : NULL;
    if (desk && !trouble)
        vault_revoke_all(desk->client);
}

GError *desk_trouble(Desk *desk)
{
    LOCKED(&desk->mutex);
    return desk->trouble ? g_error_copy(desk->trouble) : NULL;
}

bool desk_note(Desk *desk, const GError *trouble)
{
    LOCKED(&desk->mutex);
    bool is_news = trouble ? !reason_is(desk->trouble, trouble->code) : desk->trouble != NULL;
    g_clear_error(&desk->trouble);
    desk->trouble = trouble ? g_error_copy(trouble) : NULL;
    return is_news;
}

bool desk_enter(Desk *desk, const Pass *pass)
{
    LOCKED(&desk->mutex);
    bool is_free = desk->callers < MOST_CALLERS;
    desk->callers += is_free;
    if (pass && is_free)
        g_hash_table_remove(desk->waiting, job_name(pass->job));
    else if (pass)
        g_hash_table_insert(desk->waiting, g_strdup(job_name(pass->job)), pass->controller);
    return is_free;
}

/* Those who wait also try again by themselves, so a turn that is not taken up holds nobody back. */
void desk_leave(Desk *desk)
{
    LOCKED(&desk->mutex);
    desk->callers--;

    GHashTableIter iterator;
    void *key, *controller;
    g_hash_table_iter_init(&iterator, desk->waiting);
    if (g_hash_table_iter_next(&iterator, &key, &controller)) {
        controller_wake(controller, key, PRIORITY_URGENT);
        g_hash_table_iter_remove(&iterator);
    }
}
