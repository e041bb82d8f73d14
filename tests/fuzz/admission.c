/* Admission requests, and manifests as `tranche validate` checks them. */
#include "examples.h"

#include "controller/admission/manifest.h"
#include "controller/admission/review.h"
#include "controller/cli/input.h"

static void run_review(const char *text, size_t length G_GNUC_UNUSED)
{
    g_autoptr(json_t) review = json_from_text(text);
    json_t *request = json_at(review, "request");
    if (!json_text(request, "uid"))
        return;

    /* Each seed's Venue is named for its provider. */
    const char *provider = json_text(request, "object.spec.venue");
    g_autoptr(json_t) response = review_answer(request, provider);
    require_equal(json_at(response, "uid"), json_at(request, "uid"));
    REQUIRE(json_flag(response, "allowed") == !json_text_or(response, "status.message", NULL), "%s",
            json_to_text(response));

    /* However broken a Blueprint is, it can be suspended or let go. */
    json_object_set_new(request, "oldObject", json_deep_copy(json_at(request, "object")));
    json_object_set_new(json_at(request, "object.spec"), "suspend", json_true());
    g_autoptr(json_t) unchanged = review_answer(request, provider);
    REQUIRE(json_flag(unchanged, "allowed"), "%s", json_to_text(unchanged));
}

static void sow_reviews(void)
{
    g_autoptr(json_t) examples = example_blueprints();
    json_each (example, examples) {
        json_t *spec = json_at(example, "blueprint");
        if (!json_at(spec, "variables"))
            continue;
        json_object_set(spec, "venue", json_at(example, "provider"));
        json_object_set(spec, "values", json_at(example, "values"));
        if (example_at % 2)
            json_object_set_new(spec, "valuesFrom",
                                json_pack("[{s{ss} ss ss}]", "secretRef", "name", "keys", "key",
                                          "password", "variable", "password"));
        seed_value(json_pack("{s{ss ss s{s{ss} sO} s{s{}}}}", "request", "uid", "1", "namespace",
                             "shop", "object", "metadata", "name", "edge", "spec", spec,
                             "oldObject", "spec"));
    }
}

FUZZ_TARGET(admission, run_review, sow_reviews, .runs = 100, .is_data = true)

static json_t *schemas;

static void run_manifest(const char *text, size_t length)
{
    g_autoptr(Source) source = source_parse("f", text, length, NULL);
    g_autoptr(json_t) documents = source ? input_documents(source) : NULL;
    json_each (document, documents) {
        g_autoptr(Findings) findings = findings_new();
        bool ours = manifest_check(schemas, document, findings);
        g_autofree char *explained = source_explain(source, document, NULL, findings);
        REQUIRE(ours || !findings->count, "%s", explained);
        REQUIRE(g_str_has_prefix(explained, "f:") == (findings->count > 0), "%s", explained);
        REQUIRE(g_utf8_validate(explained, -1, NULL), "%s", explained);
    }
}

static void sow_manifests(void)
{
    schemas = manifest_schemas();
    g_autoptr(json_t) manifests = documents_in("deploy/examples/*.yaml");
    json_each (manifest, manifests)
        seed_value(json_incref(manifest));
    seed_value(json_pack("{ss s[O]}", "kind", "List", "items", json_array_get(manifests, 0)));
}

FUZZ_TARGET(manifest, run_manifest, sow_manifests, .runs = 500, .is_data = true)
