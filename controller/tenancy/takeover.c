#include "controller/tenancy/takeover.h"

#include "common/json.h"
#include "controller/tenancy/errand.h"
#include "controller/tenancy/pool.h"

/* Spares each survey the parsing of its SharedService. */
#define TERM_ASKED "takeover"
/* Of what was not taken, so that the refusal fits in status. */
#define LONGEST_LIST 16000

bool namespace_is_heir(const Link *link, const json_t *namespace, const char *marked_uid)
{
    if (same(json_text(namespace, "metadata.uid"), marked_uid))
        return true;
    g_autoptr(json_t) past = link_succession(link);
    Micros created = clock_parse_time(json_text(namespace, "metadata.creationTimestamp"));
    return created && created <= clock_parse_time(succession_time(past));
}

static const char *open_nonce(const json_t *service, const char *uid)
{
    const char *request = object_annotation(service, takeover_request.annotation);
    bool is_open = !same(request, json_text(json_at(service, "status"), takeover_request.echo)) &&
                   !json_at(service, "metadata.deletionTimestamp");
    return is_open ? request_nonce(request, uid) : NULL;
}

void takeover_index(const json_t *service, GPtrArray *terms)
{
    if (open_nonce(service, json_text(service, "metadata.uid")))
        g_ptr_array_add(terms, g_strdup(TERM_ASKED));
}

char *takeover_nonce(Tenancy *tenancy, const json_t *service)
{
    Store *store = controller_store(tenancy->services);
    const char *name = json_text(service, "metadata.name");
    g_autoptr(json_t) latest =
        store_is_indexed(store, name, TERM_ASKED) ? store_get(store, name) : NULL;
    return g_strdup(open_nonce(latest, json_text(service, "metadata.uid")));
}

/* Returns whether one of them may only have missed a call. */
static bool name_untaken(Ledger *ledger, const char *nonce, GString *left)
{
    bool may_pass = false;
    g_autoptr(json_t) service = ledger_service(ledger);
    json_each (entry, json_at(service, "spec.instances")) {
        Location at = {0};
        ledger_look(ledger, json_text(entry, "name"), NULL, &at);
        g_autoptr(json_t) past = link_succession(at.link);
        if (!succession_has_met(past, nonce)) {
            g_string_append_printf(left, " Instance %s was not taken (%s).", at.instance,
                                   reason_name(at.trouble));
            may_pass |= errand_may_outlast(at.trouble);
        }
        location_clear(&at);
    }
    return may_pass;
}

/* Members come first, since their Blueprints publish the admin Secrets that the surveys need. */
static bool take_service(const Errand *errand, GError **error)
{
    Pass *pass = errand->pass;
    const char *nonce = request_nonce(errand->value, pass->uid);
    g_autoptr(GString) left = g_string_new(NULL);
    if (!pool_take_over(pass, errand->ledger, nonce, left, error))
        return false;
    if (!ledger_await_surveys(errand->ledger, errand->value, SURVEY_READ))
        return reason_pending(error);

    /* If the claim was ours already, no survey has told the Slices of earlier namespaces. */
    const Tenancy *tenancy = pass->context;
    g_autofree char *term = term_service(pass->name);
    controller_wake_indexed(tenancy->slices, term, PRIORITY_ROUTINE);
    bool may_pass = name_untaken(errand->ledger, nonce, left);
    return !left->len || reason_set(error, may_pass ? REASON_RETRYING : REASON_CONFLICT,
                                    "The takeover is not complete. Mend the causes, which status "
                                    "has in full, and ask again; what was taken stays so.%.*s",
                                    LONGEST_LIST, left->str);
}

static char *find_instance(const Errand *errand, GError **error)
{
    Location at = {0};
    ledger_locate(errand->ledger, errand->tenant, NULL, true, &at);
    char *instance = at.tenant && !at.twice ? g_strdup(at.instance) : NULL;
    if (at.twice)
        reason_set(error, REASON_CONFLICT, "%s is on two instances. Remove one, and ask again.",
                   errand->tenant);
    else if (!instance && at.blind && at.trouble == REASON_PENDING)
        reason_pending(error);
    else if (!instance && at.blind)
        reason_set(
            error, REASON_INSTANCE_UNREACHABLE,
            "Its data may be on an instance that cannot be read (%s). Mend that first; after "
            "a lost cluster, with `tranche takeover sharedservice/%s`.",
            reason_name(at.trouble), errand->pass->name);
    else if (!instance)
        reason_set(error, REASON_DATA_MISSING,
                   "No instance has data of %s/%s, so there is nothing to take.", errand->namespace,
                   errand->name);
    location_clear(&at);
    return instance;
}

static bool take_tenant(const Errand *errand, GError **error)
{
    Tenancy *tenancy = errand->pass->context;
    g_autoptr(json_t) namespace = NULL;
    g_autoptr(json_t) known = namespaces_get(tenancy->namespaces, errand->namespace);
    /* Read live, since the cache may not yet know that it has been made again. */
    if (known && !kube_find(tenancy->runtime->kube, &kube_namespaces, NULL, errand->namespace,
                            &namespace, error))
        return false;
    if (!namespace)
        return reason_set(error, REASON_INVALID, "There is no namespace \"%s\". Create it first.",
                          errand->namespace);

    g_autofree char *instance = find_instance(errand, error);
    g_auto(Visit) visit = {0};
    if (!instance || !errand_visit(errand, instance, &visit, error))
        return false;

    Mark inherited = visit.mark;
    inherited.namespace_uid = json_text(namespace, "metadata.uid");
    if (!visit_write_mark(&visit, &inherited, error))
        return false;
    g_autofree char *slice = store_key(errand->namespace, errand->name);
    tenancy_wake_tenant(tenancy, slice);
    return true;
}

bool errand_take_over(const Errand *errand, GError **error)
{
    return errand->tenant ? take_tenant(errand, error) : take_service(errand, error);
}
