#include "controller/tenancy/record.h"

#include "common/json.h"

static char *record_name(const char *tenant)
{
    return g_strdelimit(g_strconcat("retained-", tenant, NULL), "_", '-');
}

json_t *record_find(Tenancy *tenancy, const char *tenant)
{
    g_autofree char *name = record_name(tenant);
    g_autofree char *key = store_key(tenancy->runtime->options.namespace, name);
    return store_get(tenancy->records, key);
}

bool record_check(Tenancy *tenancy, const char *tenant, GError **error)
{
    g_autoptr(json_t) record = record_find(tenancy, tenant);
    return !format_is_later(json_text(record, "format")) ||
           reason_set(error, REASON_CONFLICT,
                      "The record of %s was written by a later version of Tranche, so it and the "
                      "data are left alone. Ask the platform team to upgrade Tranche.",
                      tenant);
}

bool record_write(Tenancy *tenancy, const char *tenant, const char *instance, const Mark *mark,
                  GError **error)
{
    if (!record_check(tenancy, tenant, error))
        return false;

    const Runtime *runtime = tenancy->runtime;
    g_autofree char *name = record_name(tenant);
    g_autofree char *now = clock_timestamp();
    g_autoptr(json_t) record =
        json_pack("{s{ss ss s{ss}} s{ss ss ss ss ss ss ss ss}}", "metadata", "name", name,
                  "namespace", runtime->options.namespace, "labels", RECORD_LABEL, "retained",
                  "data", "format", G_STRINGIFY(FORMAT_VERSION), "service", mark->service,
                  "namespace", mark->namespace, "slice", mark->name, "plan", mark->plan, "instance",
                  instance, "tenant", tenant, "since", now);

    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) written = kube_create(runtime->kube, &kube_config_maps, record, &failure);
    if (fault_is(failure, FAULT_TAKEN))
        written = kube_update(runtime->kube, &kube_config_maps, record, error);
    else if (failure)
        fault_pass(error, &failure);

    if (written)
        store_wrote(tenancy->records, written);
    return written;
}

bool record_remove(Tenancy *tenancy, const char *tenant, GError **error)
{
    const Runtime *runtime = tenancy->runtime;
    g_autoptr(json_t) record = record_find(tenancy, tenant);
    g_autofree char *name = record_name(tenant);
    return !record || (record_check(tenancy, tenant, error) &&
                       kube_delete(runtime->kube, &kube_config_maps, runtime->options.namespace,
                                   name, NULL, error));
}

json_t *record_reduce(const json_t *config_map)
{
    const json_t *data = json_at(config_map, "data");
    return data ? json_deep_copy(data) : json_object();
}

void record_index(const json_t *record, GPtrArray *terms)
{
    g_ptr_array_add(terms, term_instance(json_text_or(record, "service", ""),
                                         json_text_or(record, "instance", "")));
}
