#include "examples.h"

#include "controller/language/language.h"

static void add_stories(json_t *examples, const char *provider, const char *pattern)
{
    g_autoptr(json_t) chapters = documents_in(pattern);
    json_each (chapter, chapters)
        json_array_append_new(examples, json_pack("{ss sO}", "provider", provider, "blueprint",
                                                  json_at(chapter, "blueprint")));
}

json_t *example_blueprints(void)
{
    json_t *examples = json_array();
    add_stories(examples, "aws", "tests/unit/planner/{aws-*,checks,guests}.yaml");
    add_stories(examples, "azure", "tests/unit/planner/azure-*.yaml");
    add_stories(examples, "gcp", "tests/unit/planner/gcp-*.yaml");

    g_autoptr(json_t) manifests = documents_in("deploy/examples/*.yaml");
    json_each (manifest, manifests)
        for (const Provider *const *provider = providers; *provider; provider++)
            if (same(json_text(manifest, "kind"), "Blueprint") && (*provider)->dialect->catalogue)
                json_array_append_new(
                    examples, json_pack("{ss so sO*}", "provider", (*provider)->dialect->provider,
                                        "blueprint", language_sections(json_at(manifest, "spec")),
                                        "values", json_at(manifest, "spec.values")));
    return examples;
}

const Provider *example_provider(const json_t *example)
{
    const Provider *provider = provider_find(json_text_or(example, "provider", ""));
    return provider ? provider : provider_find("aws");
}

void example_plan(const json_t *example, Snapshot *snapshot, const json_t *footprint, Look *look)
{
    const Intake intake = {json_at(example, "blueprint"), json_at(example, "values")};
    look_resolve(look, example_provider(example), intake.sections ? &intake : NULL);
    REQUIRE(look_plan(look, example_provider(example), OWNER, snapshot, footprint, NULL, NULL),
            "a simulated venue cannot fail");
}
