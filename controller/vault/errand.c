#include "controller/vault/errand.h"

#include "common/fault.h"
#include "common/json.h"
#include "common/log.h"
#include "common/selector.h"
#include "controller/vault/desk.h"
#include "controller/vault/identity.h"

void errand_clear(Errand *errand)
{
    if (errand->has_turn)
        desk_leave(errand->desk);
    g_clear_pointer(&errand->desk, desk_unref);
    g_clear_error(&errand->fault);
    json_decref(errand->vault);
    json_decref(errand->home);
    json_decref(errand->keys);
    g_free(errand->role);
}

static bool find_vault(Errand *errand, GError **error)
{
    const Vaults *vaults = errand->vaults;
    if (vaults->runtime)
        errand->vault = store_get(controller_store(vaults->controller), errand->name);
    else if (!kube_find(vaults->kube, &vault_kind, NULL, errand->name, &errand->vault, error))
        return false;

    if (!errand->vault)
        return reason_set(error, REASON_VAULT_NOT_FOUND,
                          "There is no Vault \"%s\". Check the name, or ask the platform team.",
                          errand->name);
    if (json_flag(errand->vault, "spec.suspend"))
        return reason_set(error, REASON_SUSPENDED,
                          "The platform team has suspended Vault \"%s\". This carries on when they "
                          "resume it.",
                          errand->name);

    if (!errand->namespace)
        errand->namespace = vaults->runtime ? vaults->runtime->options.namespace
                                            : json_text(errand->vault, "status.defaultNamespace");
    return errand->namespace ||
           reason_set(error, REASON_VAULT_NOT_FOUND,
                      "The operator has not seen Vault \"%s\" yet. Try again.", errand->name);
}

/* A command's user may be unable to read namespaces, and then the operator finds it out. */
static bool check_namespace(Errand *errand, GError **error)
{
    const Vaults *vaults = errand->vaults;
    if (vaults->runtime) {
        errand->home = namespaces_get(vaults->namespaces, errand->namespace);
    } else {
        g_autoptr(json_t) live =
            kube_get(vaults->kube, &kube_namespaces, NULL, errand->namespace, NULL);
        errand->home = json_incref(json_at(live, "metadata"));
    }
    errand->caller.holder = json_text_or(errand->home, "uid", errand->namespace);

    if (!errand->home)
        return !vaults->runtime ||
               reason_set(error, REASON_VAULT_IDENTITY_NOT_FOUND,
                          "There is no namespace %s to call Vault \"%s\" for. Check the name.",
                          errand->namespace, errand->name);
    return errand->takes_away ||
           selector_matches(json_at(errand->vault, "spec.allowedNamespaces"),
                            json_at(errand->home, "labels")) ||
           reason_set(error, REASON_NOT_ALLOWED,
                      "Namespace %s may not use Vault \"%s\". Ask the platform team to allow it.",
                      errand->namespace, errand->name);
}

static bool is_down(const Errand *errand, bool sealed, GError **error)
{
    if (sealed)
        return reason_set(error, REASON_VAULT_SEALED,
                          "Vault \"%s\" is sealed. This carries on once the platform team has "
                          "unsealed it.",
                          errand->name);
    return reason_set(error, REASON_VAULT_UNREACHABLE,
                      "Vault \"%s\" cannot be reached, or gives no clear answer. Tranche keeps "
                      "trying; if this lasts, ask the platform team.",
                      errand->name);
}

/* One that is known to be down is not called: its own check finds out when it is back. */
static bool take_turn(Errand *errand, GError **error)
{
    Vaults *vaults = errand->vaults;
    errand->desk = vaults->runtime ? vaults_desk(vaults, errand->name)
                                   : vaults_open_desk(vaults, errand->vault, error);
    if (!errand->desk && !vaults->runtime)
        return false;

    g_autofree char *access = desk_access(errand->vault);
    if (!errand->desk || !same(errand->desk->access, access))
        return fault_set(error, FAULT_STALE, "Vault \"%s\" has just changed", errand->name);

    g_autoptr(GError) trouble = desk_trouble(errand->desk);
    if (trouble)
        return vaults->runtime ? is_down(errand, reason_is(trouble, REASON_VAULT_SEALED), error)
                               : fault_pass(error, &trouble);

    if (errand->pass)
        job_calls_out(errand->pass->job);
    errand->caller.vault = errand->desk->client;
    errand->has_turn = desk_enter(errand->desk, errand->pass);
    return errand->has_turn || fault_set(error, FAULT_STALE, "Vault \"%s\" is busy", errand->name);
}

bool errand_begin(Errand *errand, GError **error)
{
    errand->name = json_text_or(errand->reference, "name", "-");
    errand->path = json_text_or(errand->reference, "path", "");
    return find_vault(errand, error) && check_namespace(errand, error) &&
           take_turn(errand, error) && identity_assume(errand, error);
}

static bool explain(const Errand *errand, const char *verb, GError **error)
{
    const char *name = errand->name, *namespace = errand->namespace;
    switch ((Fault)errand->fault->code) {
    case FAULT_INVALID:
        return reason_set(error, REASON_INVALID, "Vault \"%s\" cannot be called: %s. Correct that.",
                          name, errand->fault->message);
    case FAULT_DENIED:
        return reason_set(error, REASON_VAULT_REFUSED,
                          "Vault \"%s\" does not let namespace %s log in. Ask the platform team to "
                          "check its role and credentials; the operator's log has the cause.",
                          name, namespace);
    case FAULT_REFUSED:
        return reason_set(error, REASON_VAULT_REFUSED,
                          "Vault \"%s\" does not let namespace %s %s \"%s\". Correct the path, or "
                          "ask the platform team; the operator's log has the cause.",
                          name, namespace, verb, errand->path);
    default:
        if (errand->vaults->runtime)
            controller_wake_after(errand->vaults->controller, name, 100 * MILLISECOND);
        return is_down(errand, fault_is(errand->fault, FAULT_NOT_YET), error);
    }
}

bool errand_failed(Errand *errand, const char *verb, GError **error)
{
    if (errand->fault->domain == REASON || fault_is(errand->fault, FAULT_STALE))
        return fault_pass(error, &errand->fault);
    log_warn("a call to Vault failed", "vault", errand->name, "namespace", errand->namespace,
             "error", errand->fault->message);
    return explain(errand, verb, error);
}
