/* The language, on through lowering and planning; and the snapshot that a plan starts from. */
#include "examples.h"

#include "controller/language/source.h"
#include "controller/planner/saved.h"
#include "controller/planner/stakes.h"
#include "controller/planner/summary.h"

/* A larger one only takes longer. */
#define MOST_OBJECTS 60
#define LONGEST_SNAPSHOT 12000

/* What a user is shown of a look. The caller frees it. */
static char *show(const Look *look)
{
    if (look->findings->count)
        return findings_to_text(look->findings, SIZE_MAX);
    g_autoptr(json_t) summary = plan_summarize(look->plan, NULL);
    json_decref(plan_stakes(look->plan, NULL, "1"));
    json_decref(plan_holdings(look->plan, NULL));
    return summary_to_text(summary, false);
}

static void require_readable(const Look *look)
{
    g_autofree char *text = show(look);
    REQUIRE(*text && g_utf8_validate(text, -1, NULL), "%s", text);
}

static Snapshot *reopen(const json_t *example, const Look *look)
{
    const Dialect *dialect = example_provider(example)->dialect;
    g_autoptr(json_t) saved = saved_from_snapshot(dialect, look->snapshot);
    g_autoptr(GError) error = NULL;
    Snapshot *snapshot = saved_to_snapshot(dialect, saved, &error);
    REQUIRE(snapshot, "%s", error->message);
    return snapshot;
}

/* After a plan there is nothing left to do, and what it made can be deleted. */
static void require_convergence(const json_t *example, const Look *first)
{
    g_auto(Look) second = {0}, last = {0};
    example_plan(example, reopen(example, first), first->plan->footprint, &second);
    g_autofree char *text = show(&second);
    REQUIRE(same(text, "No changes.\n"), "%s", text);

    g_autoptr(json_t) nothing = json_pack("{sO*}", "provider", json_at(example, "provider"));
    example_plan(nothing, reopen(example, first), first->plan->footprint, &last);
    REQUIRE(!last.findings->count, "%s", show(&last));
}

static bool is_small(const json_t *example)
{
    g_auto(Look) look = {0};
    look_resolve(&look, example_provider(example),
                 &(Intake){json_at(example, "blueprint"), json_at(example, "values")});
    return look.design->objects->len <= MOST_OBJECTS;
}

static void run_blueprint(const char *text, size_t length)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Source) source = source_parse("f", text, length, &error);
    require_verdict(source, error);
    const json_t *example = source ? json_array_get(source_documents(source), 0) : NULL;
    if (!json_at(example, "blueprint") || !is_small(example))
        return;

    g_auto(Look) look = {0};
    example_plan(example, snapshot_new(NULL, NULL), NULL, &look);
    require_readable(&look);
    if (!look.findings->count) {
        require_convergence(example, &look);
        return;
    }
    g_autofree char *explained =
        source_explain(source, json_at(example, "blueprint"), look.design, look.findings);
    REQUIRE(g_str_has_prefix(explained, "f:"), "%s", explained);
}

static void sow_blueprints(void)
{
    g_autoptr(json_t) examples = example_blueprints();
    g_autoptr(json_t) everything = documents_in("tests/unit/language/everything.yaml");
    json_each (example, examples)
        seed_value(json_incref(example));
    seed_value(json_pack("{sO}", "blueprint", json_array_get(everything, 0)));
}

FUZZ_TARGET(blueprint, run_blueprint, sow_blueprints, .runs = 300, .is_data = true)

/* People edit snapshots, and others edit what is on a venue, so a plan may meet anything. */
static void run_snapshot(const char *text, size_t length)
{
    g_autoptr(json_t) example = first_document(text, length);
    const Dialect *dialect = example_provider(example)->dialect;
    g_autoptr(GError) error = NULL;
    Snapshot *snapshot = saved_to_snapshot(dialect, json_at(example, "saved"), &error);
    require_verdict(snapshot, error);
    if (!snapshot || !is_small(example)) {
        g_clear_pointer(&snapshot, snapshot_free);
        return;
    }

    g_auto(Look) look = {0}, last = {0};
    example_plan(example, snapshot, json_at(example, "footprint"), &look);
    require_readable(&look);

    json_object_del(example, "blueprint");
    example_plan(example, saved_to_snapshot(dialect, json_at(example, "saved"), NULL),
                 json_at(example, "footprint"), &last);
    require_readable(&last);
}

static void sow_snapshots(void)
{
    g_autoptr(json_t) examples = example_blueprints();
    json_each (example, examples) {
        g_auto(Look) look = {0};
        example_plan(example, snapshot_new(NULL, NULL), NULL, &look);
        json_object_set(example, "footprint", look.plan->footprint);
        json_object_set_new(example, "saved",
                            saved_from_snapshot(example_provider(example)->dialect, look.snapshot));
        g_autofree char *text = json_to_text(example);
        if (!look.findings->count && strlen(text) <= LONGEST_SNAPSHOT)
            seed_text(text);
    }
}

FUZZ_TARGET(snapshot, run_snapshot, sow_snapshots, .runs = 150, .is_data = true)
