#include "controller/admission/check.h"

#include "adapters/venue.h"
#include "common/json.h"
#include "common/model/classes.h"
#include "controller/planner/plan.h"

static bool may_be_supplied(const json_t *values_from, const char *variable)
{
    json_each (entry, values_from)
        if (same(json_text_or(entry, "variable", variable), variable))
            return true;
    return false;
}

/* A copy without the defaults and presets that valuesFrom may override. A fault that rested on one
 * of them would refuse a Blueprint that is sound. */
static json_t *without_fallbacks(const json_t *sections, const json_t *values_from)
{
    json_t *copy = json_deep_copy(sections), *variable;
    const char *name;

    json_object_foreach (json_object_get(copy, "variables"), name, variable) {
        if (!may_be_supplied(values_from, name))
            continue;
        json_object_del(variable, "default");
        for (const char *const *provider = class_providers; *provider; provider++)
            json_object_del(json_object_get(json_at(copy, "presets.venue"), *provider), name);
    }
    return copy;
}

static bool is_incomplete(const Candidate *candidate)
{
    return candidate->incomplete || !candidate->provider ||
           json_array_size(json_at(candidate->spec, "valuesFrom")) > 0;
}

static Design *resolve(const Candidate *candidate, Findings *findings)
{
    const json_t *values_from = json_at(candidate->spec, "valuesFrom");
    g_autoptr(json_t) open =
        values_from ? without_fallbacks(candidate->sections, values_from) : NULL;

    /* With a sourceRef, the values are for variables that are not here. */
    g_autoptr(json_t) values = json_object();
    if (!json_at(candidate->spec, "sourceRef"))
        json_object_update(values, json_at(candidate->spec, "values"));
    json_object_update(values, (json_t *)candidate->values);

    const Inputs inputs = {
        .provider = candidate->provider,
        .values = values,
        .incomplete = is_incomplete(candidate),
    };
    return language_resolve(open ? open : candidate->sections, &inputs, findings);
}

static void simulate(const Candidate *candidate, const Design *design, Findings *findings)
{
    const Provider *provider = candidate->provider ? provider_find(candidate->provider) : NULL;
    if (!provider || !design->objects->len || design->objects->len > candidate->simulation_size)
        return;

    g_autoptr(Snapshot) snapshot = snapshot_new(NULL, NULL);
    g_autofree char *owner = owner_name(candidate->namespace ? candidate->namespace : "default",
                                        candidate->name ? candidate->name : "blueprint");
    const PlanRequest request = {provider->dialect, design, owner, snapshot,
                                 .incomplete = is_incomplete(candidate)};
    plan_free(plan_make(&request, findings));
}

Verdict check_blueprint(const Candidate *candidate)
{
    g_autoptr(Findings) all = findings_new();
    Verdict verdict = {resolve(candidate, all), findings_new(), findings_new()};
    verdict.design->is_only_checked = true;
    simulate(candidate, verdict.design, all);

    array_each (Finding, finding, all->list)
        findings_add(finding->doubtful ? verdict.doubts : verdict.faults, finding->address,
                     finding->property, "%s", finding->message);
    /* Those past the limit were not kept, so they refuse nothing by themselves. */
    (verdict.faults->count ? verdict.faults : verdict.doubts)->count += all->count - all->list->len;
    return verdict;
}

void verdict_clear(Verdict *verdict)
{
    g_clear_pointer(&verdict->design, design_free);
    g_clear_pointer(&verdict->faults, findings_free);
    g_clear_pointer(&verdict->doubts, findings_free);
}
