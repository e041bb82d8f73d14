/* The golden cases of planner/, whose README has their form, and the planner's files and text. */
#include "golden.h"

#include "common/fault.h"
#include "controller/blueprint/look.h"
#include "controller/planner/saved.h"
#include "controller/planner/stakes.h"
#include "controller/planner/summary.h"

#define OWNER "shop-edge"

typedef struct {
    const Provider *provider;
    json_t *saved;    /* the venue between two documents */
    json_t *holdings; /* as the operator would have them */
    json_t *states;   /* by key, for the next plan alone */
    json_t *last;     /* the blueprint before */
    GString *summary;
} Story;

static json_t *saved_resource(const Story *story, const char *key, size_t *index)
{
    json_each (resource, json_at(story->saved, "resources"))
        if (same(json_member_text(json_at(resource, "tags"), MARK_KEY), key) ||
            same(json_text(resource, "id"), key)) {
            *index = resource_at;
            return resource;
        }
    fail_msg("the venue has no %s", key);
    return NULL;
}

/* "@KEY" stands for the id of the resource with that key. */
static void merge_into(const Story *story, json_t *target, json_t *patch)
{
    const char *key;
    json_t *value;
    size_t index;
    json_object_foreach (patch, key, value) {
        const char *text = json_string_value(value);
        if (json_is_object(value))
            merge_into(story, json_child(target, key), value);
        else if (json_is_null(value))
            json_object_del(target, key);
        else if (text && *text == '@')
            json_object_set(target, key, json_at(saved_resource(story, text + 1, &index), "id"));
        else
            json_object_set_new(target, key, json_deep_copy(value));
    }
}

static void meddle(Story *story, const json_t *acts)
{
    json_t *resources = json_at(story->saved, "resources"), *patch;
    const char *key;
    size_t index = 0;
    json_each (added, json_at(acts, "add")) {
        const char *original = json_text(added, "like");
        json_t *resource = original ? json_deep_copy(saved_resource(story, original, &index))
                                    : json_pack("{ss}", "region", "us-west-2");
        merge_into(story, resource, added);
        json_array_append_new(resources, resource);
    }
    json_object_foreach (json_at(acts, "edit"), key, patch)
        merge_into(story, saved_resource(story, key, &index), patch);
    json_each (removed, json_at(acts, "remove")) {
        saved_resource(story, json_string_value(removed), &index);
        json_array_remove(resources, index);
    }
    json_object_update(story->states, json_at(acts, "states"));
}

static Snapshot *open_venue(const Story *story)
{
    const Dialect *dialect = story->provider->dialect;
    g_autoptr(GError) error = NULL;
    Snapshot *snapshot = saved_to_snapshot(dialect, story->saved, &error);
    if (!snapshot)
        fail_msg("%s", error->message);

    g_autoptr(GPtrArray) contents = snapshot_contents(snapshot);
    array_each (Resource, resource, contents)
        if (resource->key && json_member_text(story->states, resource->key))
            resource->state = state_named(json_member_text(story->states, resource->key));
    return snapshot;
}

static void look_at(const Story *story, const json_t *blueprint, const json_t *sold_out, Look *look)
{
    g_autoptr(json_t) values = json_object();
    look_resolve(look, story->provider, &(Intake){(json_t *)blueprint, values});
    assert_true(look_plan(look, story->provider, OWNER, open_venue(story), NULL, sold_out, NULL));
}

static void write_order(const Story *story, const Plan *plan)
{
    array_each (Step, step, plan->steps) {
        g_string_append_printf(story->summary, "%3zu. ", step->index + 1);
        if (step->action == ACTION_JOIN)
            g_string_append(story->summary, "then");
        else
            g_string_append_printf(story->summary, "%s %s%s", step_gerund(step), step->key,
                                   step->implied ? " (no call)" : "");

        const char *separator = ", after";
        array_each (Step, other, plan->steps)
            if (g_ptr_array_find(step->after, other, NULL)) {
                assert_true(other->index < step->index);
                g_string_append_printf(story->summary, "%s %zu", separator, other->index + 1);
                separator = "";
            }
        g_string_append_c(story->summary, '\n');
    }
}

static void write_plan(const Story *story, const Plan *plan, bool quiet)
{
    g_autoptr(json_t) summary = plan_summarize(plan, story->holdings);
    g_autofree char *text = quiet ? summary_counts(summary) : summary_to_text(summary, false);
    g_string_append_printf(story->summary, "%s%s", text, quiet ? "\n" : "");
    if (quiet)
        return;

    g_autoptr(json_t) stakes = plan_stakes(plan, story->holdings, NULL);
    if (json_array_size(stakes))
        g_string_append(story->summary, "It needs approval.\n");
    write_order(story, plan);
}

/* Whatever a plan does, there is nothing to do after it. */
static void apply(Story *story, const json_t *blueprint, const Look *look)
{
    json_decref(story->saved);
    story->saved = saved_from_snapshot(story->provider->dialect, look->snapshot);
    json_object_clear(story->states);

    g_auto(Look) again = {0};
    look_at(story, blueprint, NULL, &again);
    g_autofree char *faults = findings_to_text(again.findings, 10);
    assert_gives("the second plan's faults", faults, "");
    g_autoptr(json_t) summary = plan_summarize(again.plan, NULL);
    g_autofree char *text = summary_to_text(summary, false);
    assert_gives("the second plan", text, "No changes.\n");

    json_t *holdings = plan_holdings(again.plan, story->holdings);
    json_decref(story->holdings);
    story->holdings = holdings;
}

static void tell_chapter(Story *story, json_t *chapter)
{
    g_string_append_printf(story->summary, "%s## %s\n\n", story->summary->len ? "\n" : "",
                           json_text_or(chapter, "title", "Plan"));
    meddle(story, json_at(chapter, "venue"));

    g_autoptr(json_t) blueprint = json_at(chapter, "blueprint")
                                      ? json_deep_copy(json_at(chapter, "blueprint"))
                                      : json_deep_copy(story->last);
    merge_into(story, blueprint, json_at(chapter, "edit"));

    g_auto(Look) look = {0};
    look_at(story, blueprint, json_at(chapter, "soldOut"), &look);
    if (look.findings->count) {
        g_autofree char *text = findings_to_text(look.findings, 100);
        g_string_append_printf(story->summary, "%s\n", text);
        return;
    }
    write_plan(story, look.plan, json_flag(chapter, "quiet"));
    apply(story, blueprint, &look);
    json_decref(story->last);
    story->last = g_steal_pointer(&blueprint);
}

static void tell_story(const json_t *documents, GString *summary)
{
    const char *provider = json_text_or(json_array_get(documents, 0), "provider", "aws");
    Story story = {
        .provider = provider_find(provider),
        .saved = json_pack("{si ss s[]}", "trancheSnapshot", 1, "provider", provider, "resources"),
        .states = json_object(),
        .last = json_object(),
        .summary = summary,
    };
    json_each (chapter, documents)
        tell_chapter(&story, chapter);
    json_decref(story.saved);
    json_decref(story.holdings);
    json_decref(story.states);
    json_decref(story.last);
}

#define SAVED(resource) "{trancheSnapshot: 1, provider: aws, resources: [{" resource "}]}"
#define SAVED_AS(kind, fields) SAVED("kind: " kind ", region: r, id: a, fields: {" fields "}")

TEST(an_edited_snapshot_is_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"{provider: aws, resources: []}", "it is not a snapshot"},
        {"{trancheSnapshot: 2, resources: []}", "a later version"},
        {"{trancheSnapshot: 1, provider: gcp, resources: []}", "of gcp, not of aws"},
        {SAVED("kind: gcp.network, region: r, id: a"), "resource 1: it needs a kind of AWS"},
        {SAVED("kind: aws.vpc, id: a"), "a region and an id"},
        {SAVED("kind: aws.vpc, region: r, id: ''"), "a region and an id"},
        {SAVED_AS("aws.vpc", "range: \"a\\0b\""), "its range is of the wrong type"},
        {SAVED_AS("aws.instance", "groups: [1]"), "its groups is of the wrong type"},
        {SAVED_AS("aws.volume", "size: big"), "its size is of the wrong type"},
    };
    for (EACH_ROW(row, cases)) {
        g_autoptr(json_t) saved = value_of((*row)[0]);
        g_autoptr(GError) error = NULL;
        assert_null(saved_to_snapshot(provider_find("aws")->dialect, saved, &error));
        assert_true(fault_is(error, FAULT_INVALID));
        assert_contains(error->message, (*row)[1]);
    }
}

TEST(colour_ends_with_each_line)
{
    g_autoptr(json_t) summary = value_of("{delete: 1, changes: [{action: delete, address: a}]}");
    g_autofree char *text = summary_to_text(summary, true);
    assert_true(g_str_has_prefix(text, "\033[31m- a: delete\033[0m\n\nPlan: 0 to create"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edited_snapshot_is_refused_with_the_cause),
        cmocka_unit_test(colour_ends_with_each_line),
    };
    json_setup();
    return golden_run(argc, argv, "planner", tell_story) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
