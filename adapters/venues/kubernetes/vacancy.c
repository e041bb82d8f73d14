/* Deleting a namespace or a CRD deletes all that is in it, whoever's that is. */
#include "adapters/venues/kubernetes/receipt.h"
#include "common/fault.h"
#include "common/json.h"

/* What the cluster makes by itself, or is about to clear away. */
static bool is_expendable(const json_t *object)
{
    static const char *const owners[] = {"CronJob",    "DaemonSet", "Deployment",  "Job",
                                         "ReplicaSet", "Service",   "StatefulSet", NULL};
    const char *name = json_text(object, "metadata.name");
    const json_t *owner = json_array_get(json_at(object, "metadata.ownerReferences"), 0);
    return json_at(object, "metadata.deletionTimestamp") ||
           g_strv_contains(owners, json_text_or(owner, "kind", "")) ||
           (item_is(object, "", "ServiceAccount") && same(name, "default")) ||
           (item_is(object, "", "ConfigMap") && same(name, "kube-root-ca.crt"));
}

/* The finders fail with FAULT_IN_USE if they find anything. */
static bool find_none(const Target *target, const KubeKind *kind, const char *namespace,
                      GError **error)
{
    g_autoptr(json_t) objects =
        kube_list(target->kube, &(KubeQuery){kind, namespace, NULL, true}, error);
    json_each (object, objects)
        if (!is_expendable(object))
            return fault_set(error, FAULT_IN_USE, "it holds a %s", kind->kind);
    return objects;
}

static bool can_be_lost(const json_t *resource)
{
    const json_t *verbs = json_at(resource, "verbs");
    return json_flag(resource, "namespaced") && json_index_of(verbs, "list") >= 0 &&
           json_index_of(verbs, "delete") >= 0 && !same(json_text(resource, "kind"), "Event");
}

static bool find_none_in_namespace(const Target *target, const json_t *namespace, GError **error)
{
    g_autoptr(json_t) versions = kube_discover_versions(target->kube, error);
    json_each (version, versions) {
        g_autoptr(json_t) resources =
            kube_discover(target->kube, json_string_value(version), error);
        if (!resources)
            return false;
        json_each (resource, resources) {
            const KubeKind kind = {json_string_value(version), json_text_or(resource, "kind", ""),
                                   json_text(resource, "name")};
            if (can_be_lost(resource) &&
                !find_none(target, &kind, json_text(namespace, "metadata.name"), error))
                return false;
        }
    }
    return versions;
}

static bool find_none_of_definition(const Target *target, const json_t *definition, GError **error)
{
    /* Its kind has never been served, as when another definition has its names. */
    const json_t *condition =
        json_find(json_at(definition, "status.conditions"), "type", "Established");
    if (!same(json_text(condition, "status"), "True"))
        return true;

    json_each (version, json_at(definition, "spec.versions")) {
        g_autofree char *api_version =
            g_strconcat(json_text(definition, "spec.group"), "/", json_text(version, "name"), NULL);
        const KubeKind kind = {api_version, json_text(definition, "spec.names.kind"),
                               json_text(definition, "spec.names.plural")};
        if (json_flag(version, "served"))
            return find_none(target, &kind, NULL, error);
    }
    return fault_set(error, FAULT_IN_USE, "its objects cannot be read");
}

bool container_is_vacant(const Target *target, const json_t *object, bool *vacant, GError **error)
{
    g_autoptr(GError) failure = NULL;
    *vacant = item_is(object, "", "Namespace") ? find_none_in_namespace(target, object, &failure)
                                               : find_none_of_definition(target, object, &failure);
    /* It is a kind that was not found. Passed on, that would say that the container has gone. */
    if (failure && failure->code == FAULT_ABSENT)
        failure->code = FAULT_NOT_YET;
    return *vacant || fault_is(failure, FAULT_IN_USE) || fault_is(failure, FAULT_REFUSED) ||
           fault_pass(error, &failure);
}
