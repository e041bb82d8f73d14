/* A Vault: keeps its client in line with its spec, and checks its health each drift interval. */
#include "controller/vault/desk.h"

#include "common/fault.h"
#include "common/json.h"

/* Its users wait on a Vault that is down, so it is then checked more often. */
#define LONGEST_RETRY (5 * SECOND)

static void wake_users(const Vaults *vaults, const char *name)
{
    g_autofree char *term = term_vault(name);
    array_each (Controller, controller, vaults->users)
        controller_wake_indexed(controller, term, PRIORITY_ROUTINE);
}

static bool check_health(Pass *pass, Vault *client, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *version = vault_health(client, &failure);
    if (version) {
        g_autofree char *shown = g_strndup(version, 64);
        json_put_text(pass->status, "version", shown);
        g_string_assign(pass->message, "It answers, and is unsealed.");
        vault_revoke_spent(client);
        return true;
    }
    if (fault_is(failure, FAULT_NOT_YET))
        return reason_set(error, REASON_VAULT_SEALED, "It cannot be used: %s. Unseal it.",
                          failure->message);

    /* Its words hold times, which differ from try to try. */
    pass->cause = g_steal_pointer(&failure);
    return reason_set(error, REASON_VAULT_UNREACHABLE,
                      "No Vault answers at spec.address. Check that, the network and spec.tls; the "
                      "operator's log has the cause.");
}

static bool vault_examine(Pass *pass, GError **error)
{
    Micros interval = pass->runtime->options.drift_interval;
    g_autoptr(Desk) desk = vaults_open_desk(pass->context, pass->object, error);
    if (!desk)
        return false;
    job_calls_out(pass->job);
    json_put_text(pass->status, "defaultNamespace", pass->runtime->options.namespace);

    g_autoptr(GError) trouble = desk->client ? NULL : desk_trouble(desk);
    if (desk->client)
        check_health(pass, desk->client, &trouble);
    if (desk_note(desk, trouble) || !pass_was_observed(pass))
        wake_users(pass->context, pass->name);

    job_again(pass->job, interval);
    pass->longest_retry = trouble ? MIN(interval, LONGEST_RETRY) : 0;
    return !trouble || fault_pass(error, &trouble);
}

/* They may need it for their own deletion. */
static bool vault_await_users(Pass *pass, GError **error)
{
    const Vaults *vaults = pass->context;
    g_autofree char *term = term_vault(pass->name);
    size_t count = 0;
    array_each (Controller, controller, vaults->users)
        count += store_count(controller_store(controller), term);
    if (!count)
        return true;
    if (!vault_examine(pass, error))
        return false;

    pass->longest_retry = MIN(pass->runtime->options.drift_interval, LONGEST_RETRY);
    return reason_set(error, REASON_IN_USE,
                      "Its deletion waits for the objects that use it (%zu). Delete them, or take "
                      "its name out of them.",
                      count);
}

static bool vault_close(Pass *pass, GError **error G_GNUC_UNUSED)
{
    g_autoptr(Desk) desk = vaults_take_desk(pass->context, pass->name);
    desk_close(desk);
    return true;
}

static void vault_changed(const char *name, const json_t *before, const json_t *after,
                          void *context)
{
    g_autoptr(Desk) gone G_GNUC_UNUSED = after ? NULL : vaults_take_desk(context, name);
    if (!json_equal(json_at(before, "spec"), json_at(after, "spec")))
        wake_users(context, name);
}

const Reconciler vault_reconciler = {
    .kind = &vault_kind,
    .ready_reason = "Available",
    .apply = (const Phase[]){vault_examine, NULL},
    .finalize = (const Phase[]){vault_await_users, vault_close, NULL},
    .changed = vault_changed,
};
