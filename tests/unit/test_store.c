#include "unit.h"

#include "adapters/kubernetes/intake.h"
#include "common/json.h"

/* A store of ConfigMaps, indexed by their colour. */
typedef struct {
    Store *store;
    GString *reports;     /* "key:before>after " for each change */
    const char *unwanted; /* a colour */
} Fixture;

static Fixture fixture;

static const char *colour(const json_t *object)
{
    return json_text_or(object, "data.colour", "");
}

static void by_colour(const json_t *kept, GPtrArray *terms)
{
    g_ptr_array_add(terms, g_strdup(colour(kept)));
    g_ptr_array_add(terms, g_strdup(colour(kept))); /* a repeat must do no harm */
}

static void report(const char *key, const json_t *before, const json_t *after, void *reports)
{
    /* This would hang if the lock were held. */
    g_autoptr(json_t) held = store_get(fixture.store, key);

    assert_string_equal(colour(held), colour(after));
    g_string_append_printf(reports, "%s:%s>%s ", key, colour(before), colour(after));
}

static bool is_wanted(const GPtrArray *terms, void *context G_GNUC_UNUSED)
{
    return !same(terms->pdata[0], fixture.unwanted);
}

static void report_vanishing(const char *key, void *reports)
{
    g_string_append_printf(reports, "%s:vanished ", key);
}

static json_t *only_data(const json_t *object)
{
    return json_pack("{sO}", "data", json_at(object, "data"));
}

static int finish(void **state G_GNUC_UNUSED)
{
    store_free(fixture.store);
    g_string_free(fixture.reports, TRUE);
    return 0;
}

static Store *start(json_t *(*reduce)(const json_t *))
{
    fixture = (Fixture){.reports = g_string_new(NULL)};
    fixture.store = store_new(&(StoreOptions){
        .kind = &kube_config_maps,
        .namespace = "ns",
        .reduce = reduce,
        .index = by_colour,
        .is_wanted = is_wanted,
        .changed = report,
        .vanished = report_vanishing,
        .context = fixture.reports,
    });
    return fixture.store;
}

static json_t *object_of(const char *name, int version, const char *shade)
{
    g_autofree char *text = g_strdup_printf("%d", version);
    return json_pack("{s{ss ss ss s[]} s{ss}}", "metadata", "namespace", "ns", "name", name,
                     "resourceVersion", text, "managedFields", "data", "colour", shade);
}

static void give(void (*take)(Store *, const json_t *), const char *name, int version,
                 const char *shade)
{
    g_autoptr(json_t) object = object_of(name, version, shade);
    take(fixture.store, object);
}

static void assert_held(const char *key, const char *shade)
{
    g_autoptr(json_t) object = store_get(fixture.store, key);
    assert_string_equal(colour(object), shade);
}

static void assert_reported(const char *expected)
{
    assert_string_equal(fixture.reports->str, expected);
    g_string_truncate(fixture.reports, 0);
}

TEST(objects_are_kept_typed_and_lean)
{
    Store *store = start(NULL);
    g_autoptr(json_t) object = object_of("a", 1, "red");

    store_wrote(store, object);
    g_autoptr(json_t) kept = store_get(store, "ns/a");
    assert_string_equal(json_text(kept, "apiVersion"), "v1");
    assert_string_equal(json_text(kept, "kind"), "ConfigMap");
    assert_null(json_at(kept, "metadata.managedFields"));
    assert_non_null(json_at(object, "metadata.managedFields"));
    assert_null(store_get(store, "ns/b"));
}

TEST(the_index_follows_changes)
{
    Store *store = start(NULL);

    give(store_watched_change, "a", 1, "red");
    give(store_watched_change, "b", 2, "red");
    assert_int_equal(store_count(store, "red"), 2);

    give(store_watched_change, "a", 3, "blue");
    give(store_watched_deletion, "b", 4, "red");
    assert_reported("ns/a:>red ns/b:>red ns/a:red>blue ns/b:red> ");

    g_autoptr(GPtrArray) blue = store_keys(store, "blue");
    g_autoptr(GPtrArray) red = store_keys(store, "red");
    assert_int_equal(blue->len, 1);
    assert_string_equal(blue->pdata[0], "ns/a");
    assert_int_equal(red->len, 0);
    assert_int_equal(store_count(store, NULL), 1);
}

TEST(a_lagging_watch_does_not_undo_a_write)
{
    Store *store = start(NULL);

    give(store_wrote, "a", 10, "blue");
    give(store_watched_change, "a", 8, "red");
    give(store_watched_deletion, "a", 9, "red");
    assert_held("ns/a", "blue");

    give(store_watched_change, "a", 10, "blue");
    assert_reported("");
    assert_int_equal(store_version(store), 10);
}

TEST(the_write_that_deletes_is_kept_though_its_version_is_not_new)
{
    start(NULL);

    give(store_watched_change, "a", 5, "red");
    give(store_wrote, "a", 5, "blue");
    assert_held("ns/a", "blue");
}

TEST(a_late_reply_does_not_raise_the_deleted)
{
    Store *store = start(NULL);

    give(store_watched_change, "a", 5, "red");
    give(store_watched_deletion, "a", 6, "red");
    give(store_wrote, "a", 5, "red");
    give(store_watched_bookmark, "", 20, "");
    give(store_wrote, "b", 19, "red");
    assert_int_equal(store_count(store, NULL), 0);
}

TEST(a_write_outside_the_namespace_is_not_kept)
{
    Store *store = start(NULL);
    g_autoptr(json_t) object = object_of("a", 1, "red");

    json_put_text(json_at(object, "metadata"), "namespace", "other");
    store_wrote(store, object);
    assert_int_equal(store_count(store, NULL), 0);
}

TEST(a_relist_reports_only_what_changed)
{
    Store *store = start(NULL);
    give(store_watched_change, "same", 1, "red");
    give(store_watched_change, "edited", 2, "red");
    give(store_watched_change, "gone", 3, "red");
    g_string_truncate(fixture.reports, 0);

    store_list_begin(store, 10);
    give(store_list_item, "same", 1, "red");
    give(store_list_item, "edited", 7, "blue");
    give(store_list_item, "new", 8, "green");
    store_list_end(store, 10);

    assert_reported("ns/edited:red>blue ns/new:>green ns/gone:red> ");
    assert_int_equal(store_count(store, "red"), 1);
    assert_int_equal(store_version(store), 10);
}

TEST(a_relist_spares_what_is_newer_than_it)
{
    Store *store = start(NULL);

    store_list_begin(store, 10);
    give(store_wrote, "made-since", 11, "blue");
    give(store_wrote, "edited-since", 12, "blue");
    give(store_wrote, "deleted-before", 9, "blue");
    give(store_list_item, "edited-since", 4, "red");
    store_list_end(store, 10);

    assert_held("ns/made-since", "blue");
    assert_held("ns/edited-since", "blue");
    assert_reported("ns/deleted-before:blue> ");
}

TEST(a_list_that_was_given_up_counts_for_nothing)
{
    Store *store = start(NULL);

    store_list_begin(store, 10);
    give(store_list_item, "a", 1, "red");
    store_list_begin(store, 20);
    store_list_end(store, 20);
    assert_reported("ns/a:>red ns/a:red> ");
}

TEST(a_restored_etcd_replaces_what_is_held)
{
    Store *store = start(NULL);
    give(store_watched_change, "a", 100, "blue");
    give(store_watched_change, "b", 101, "blue");
    g_string_truncate(fixture.reports, 0);

    store_list_begin(store, 50);
    give(store_list_item, "a", 40, "red");
    store_list_end(store, 50);
    give(store_watched_change, "a", 51, "green");
    assert_reported("ns/a:blue>red ns/b:blue> ns/a:red>green ");
}

TEST(a_change_that_is_reduced_away_is_none)
{
    start(only_data);

    give(store_watched_change, "a", 1, "red");
    give(store_watched_change, "a", 2, "red");
    give(store_watched_change, "a", 3, "blue");
    assert_reported("ns/a:>red ns/a:red>blue ");
}

TEST(what_is_not_wanted_is_counted_but_not_kept)
{
    Store *store = start(NULL);
    fixture.unwanted = "red";

    give(store_watched_change, "a", 1, "red");
    give(store_watched_change, "a", 2, "red");
    assert_null(store_get(store, "ns/a"));
    assert_int_equal(store_count(store, "red"), 1);
    assert_int_equal(store_version_at(store, "ns/a"), 2);
    assert_reported("");

    give(store_watched_change, "a", 3, "blue");
    give(store_watched_change, "a", 4, "red");
    give(store_watched_deletion, "a", 5, "red");
    assert_reported("ns/a:>blue ns/a:blue> ns/a:vanished ");
    assert_int_equal(store_count(store, NULL), 0);
}

TEST(what_was_shed_comes_back_with_a_list_or_a_write)
{
    Store *store = start(NULL);
    give(store_watched_change, "a", 1, "red");
    give(store_watched_change, "b", 2, "red");
    store_shed(store, "red");
    assert_reported("ns/a:>red ns/b:>red ");

    fixture.unwanted = "red";
    store_shed(store, "red");
    assert_int_equal(fixture.reports->len, strlen("ns/a:red> ns/b:red> "));
    assert_held("ns/a", "");
    give(store_wrote, "b", 2, "red");
    assert_held("ns/b", "red");

    fixture.unwanted = NULL;
    g_string_truncate(fixture.reports, 0);
    store_list_begin(store, 2);
    give(store_list_item, "a", 1, "red");
    give(store_list_item, "b", 2, "red");
    store_list_end(store, 2);
    assert_reported("ns/a:>red ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(objects_are_kept_typed_and_lean, finish),
        cmocka_unit_test_teardown(the_index_follows_changes, finish),
        cmocka_unit_test_teardown(a_lagging_watch_does_not_undo_a_write, finish),
        cmocka_unit_test_teardown(the_write_that_deletes_is_kept_though_its_version_is_not_new,
                                  finish),
        cmocka_unit_test_teardown(a_late_reply_does_not_raise_the_deleted, finish),
        cmocka_unit_test_teardown(a_write_outside_the_namespace_is_not_kept, finish),
        cmocka_unit_test_teardown(a_relist_reports_only_what_changed, finish),
        cmocka_unit_test_teardown(a_relist_spares_what_is_newer_than_it, finish),
        cmocka_unit_test_teardown(a_list_that_was_given_up_counts_for_nothing, finish),
        cmocka_unit_test_teardown(a_restored_etcd_replaces_what_is_held, finish),
        cmocka_unit_test_teardown(a_change_that_is_reduced_away_is_none, finish),
        cmocka_unit_test_teardown(what_is_not_wanted_is_counted_but_not_kept, finish),
        cmocka_unit_test_teardown(what_was_shed_comes_back_with_a_list_or_a_write, finish),
    };

    json_setup();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
