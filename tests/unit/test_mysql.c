#include "values.h"

#include "adapters/service.h"
#include "adapters/services/mysql/definition.h"
#include "adapters/services/mysql/password.h"
#include "adapters/services/mysql/script.h"

static void assert_text(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    g_free(text);
}

TEST(hostile_values_stay_values)
{
    GString *script = g_string_new(NULL);
    my_add(script, "GRANT %s ON %I.* TO %L@%L WITH %d;", "SELECT", "a`; DROP '", "'; -- `%L\\", "%",
           -3);
    assert_text(g_string_free(script, FALSE),
                "GRANT SELECT ON `a``; DROP '`.* TO '''; -- `%L\\'@'%' WITH -3;");
}

TEST(an_exact_pattern_matches_only_its_database)
{
    g_autofree char *pattern = my_exact_pattern("a_b%\\");
    assert_string_equal(pattern, "a\\_b\\%\\\\");
    assert_true(my_pattern_matches(pattern, "a_b%\\"));
    assert_false(my_pattern_matches(pattern, "axb%\\"));
    assert_false(my_pattern_matches(pattern, "a_bxy\\"));
}

TEST(a_pattern_has_two_wildcards)
{
    assert_true(my_pattern_matches("shop_%", "shopx"));
    assert_true(my_pattern_matches("%_prod", "a_pro_prod"));
    assert_false(my_pattern_matches("shop_%", "shop"));
    assert_false(my_pattern_matches("%prod", "prods"));
    assert_false(my_pattern_matches("", "shop"));
}

TEST(data_goes_to_the_same_flavour_and_no_older_series)
{
    bool (*can_copy)(const char *, const char *) = service_find("mysql")->can_copy;
    assert_true(can_copy("8.4.2", "9.6.0"));
    assert_true(can_copy("8.0.40", "8.0.33"));
    assert_true(can_copy("10.6.20-MariaDB", "10.11.2-MariaDB"));
    assert_false(can_copy("8.4.2", "8.0.40"));
    assert_false(can_copy("9.6.0", "10.11.2-MariaDB"));
}

/* From the database orders, which has the table items, to new`one. */
static char *refit(ObjectKind kind, const char *sql_mode, const char *text)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_ptr_array_add(objects, &(Object){.name = "items"});
    g_autoptr(GString) statement = g_string_new(text);
    Renaming renaming = {"orders", "new`one", objects};
    return g_string_free(my_refit(statement, kind, sql_mode, &renaming), FALSE);
}

TEST(only_the_definer_in_the_head_is_removed)
{
    assert_text(refit(OBJECT_ROUTINE, "", "CREATE DEFINER=`a``@`@`%` PROCEDURE p() SET definer=1"),
                "CREATE  PROCEDURE p() SET definer=1");
    assert_text(
        refit(OBJECT_VIEW, "", "CREATE ALGORITHM=MERGE DEFINER=`role` SQL SECURITY DEFINER"),
        "CREATE ALGORITHM=MERGE  SQL SECURITY DEFINER");
    assert_text(refit(OBJECT_TABLE, "", "CREATE TABLE t (definer INT CHECK (definer = 1))"),
                "CREATE TABLE t (definer INT CHECK (definer = 1))");
}

TEST(an_event_is_disabled_and_preserved)
{
    assert_text(refit(OBJECT_EVENT, "",
                      "EVENT `ON COMPLETION` ON SCHEDULE AT '2030-01-01' ON COMPLETION NOT PRESERVE"
                      " DISABLE ON SLAVE COMMENT 'ENABLE' DO ALTER EVENT e ON COMPLETION PRESERVE"),
                "EVENT `ON COMPLETION` ON SCHEDULE AT '2030-01-01' ON COMPLETION PRESERVE"
                " DISABLE COMMENT 'ENABLE' DO ALTER EVENT e ON COMPLETION PRESERVE");
}

TEST(the_database_is_renamed_outside_strings_and_comments)
{
    assert_text(refit(OBJECT_ROUTINE, "",
                      "'\\' orders.a' \"orders.b\" /* ' */ orders . c -- orders.d '\n"
                      "`orders`.e, 1--orders.f, reorders.g, @orders.h # orders.i"),
                "'\\' orders.a' \"orders.b\" /* ' */ `new``one` . c -- orders.d '\n"
                "`new``one`.e, 1--`new``one`.f, reorders.g, @orders.h # orders.i");
    assert_text(refit(OBJECT_ROUTINE, "ANSI_QUOTES,NO_BACKSLASH_ESCAPES", "'\\' \"orders\".a"),
                "'\\' `new``one`.a");
}

TEST(a_table_that_is_named_as_the_database_keeps_its_name)
{
    assert_text(
        refit(OBJECT_ROUTINE, "",
              "SELECT orders.items, orders.orders.id, orders.f(), EXTRACT(DAY FROM orders.at)"
              " FROM orders JOIN orders.items ON orders.items = 1"),
        "SELECT orders.items, `new``one`.orders.id, `new``one`.f(), EXTRACT(DAY FROM orders.at)"
        " FROM orders JOIN `new``one`.items ON orders.items = 1");
}

TEST(a_trigger_and_an_upsert_tell_a_table_from_a_column)
{
    assert_text(refit(OBJECT_TRIGGER, "",
                      "AFTER DELETE ON orders.items FOR EACH ROW INSERT INTO orders VALUES (1)"
                      " ON DUPLICATE KEY UPDATE orders.items = 2"),
                "AFTER DELETE ON `new``one`.items FOR EACH ROW INSERT INTO orders VALUES (1)"
                " ON DUPLICATE KEY UPDATE orders.items = 2");
}

TEST(a_name_that_only_begins_or_ends_like_the_databases_stays)
{
    static const char text[] = "$orders.a, \u00e9orders.b, orders2.c, `orders``s`.d, definer";
    assert_text(refit(OBJECT_ROUTINE, "", text), text);
    assert_text(refit(OBJECT_EVENT, "", "DEFINER=a@"), "@");
    assert_text(refit(OBJECT_EVENT, "", "ON COMPLETION"), "ON COMPLETION PRESERVE DISABLE");
}

TEST(text_that_is_cut_short_stays_as_it_is)
{
    static const char *const texts[] = {"",  "DEFINER=", "'a\\", "`",     "/*",
                                        "/", "-",        "--",   "orders"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_text(refit(OBJECT_EVENT, "", texts[i]), texts[i]);
}

/* As MariaDB's PASSWORD('a') gives it. */
TEST(a_native_hash_is_the_servers)
{
    assert_text(my_native_hash("a"), "*667F407DE7C6AD07358FA38DAED7828A72014B4E");
}

/* As `openssl passwd -5` gives them. The second password is longer than two digests. */
TEST(sha_crypt_agrees_with_openssl)
{
    g_autofree char *lengthy = g_strnfill(70, 'x');
    assert_text(my_sha256_crypt("Hello world!", "saltstring"),
                "5B8vYYiY.CVt1RlTTf8KbXBH3hsxY/GNooZaBBGWEc5");
    assert_text(my_sha256_crypt(lengthy, "0123456789abcdef"),
                "PtktarChupU2HspS5L2tzUZeyI7SEI/LGbCZCyq.ic5");
}

TEST(each_sha2_hash_has_a_salt_of_its_own)
{
    g_autofree char *first = my_sha2_hash("a");
    g_autofree char *second = my_sha2_hash("a");
    assert_true(g_regex_match_simple("^\\$A\\$005\\$[0-9a-f]{20}[./0-9A-Za-z]{43}$", first, 0, 0));
    assert_string_not_equal(first, second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hostile_values_stay_values),
        cmocka_unit_test(an_exact_pattern_matches_only_its_database),
        cmocka_unit_test(a_pattern_has_two_wildcards),
        cmocka_unit_test(data_goes_to_the_same_flavour_and_no_older_series),
        cmocka_unit_test(only_the_definer_in_the_head_is_removed),
        cmocka_unit_test(an_event_is_disabled_and_preserved),
        cmocka_unit_test(the_database_is_renamed_outside_strings_and_comments),
        cmocka_unit_test(a_table_that_is_named_as_the_database_keeps_its_name),
        cmocka_unit_test(a_trigger_and_an_upsert_tell_a_table_from_a_column),
        cmocka_unit_test(a_name_that_only_begins_or_ends_like_the_databases_stays),
        cmocka_unit_test(text_that_is_cut_short_stays_as_it_is),
        cmocka_unit_test(a_native_hash_is_the_servers),
        cmocka_unit_test(sha_crypt_agrees_with_openssl),
        cmocka_unit_test(each_sha2_hash_has_a_salt_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
