/* The definitions that a MySQL tenant has written. */
#include "fuzz.h"

#include "adapters/services/mysql/definition.h"

static void run(const char *text, size_t length)
{
    static const char *const modes[] = {"", "ANSI_QUOTES", "NO_BACKSLASH_ESCAPES"};
    const char *mode = modes[length % G_N_ELEMENTS(modes)];
    g_autoptr(GString) statement = g_string_new_len(text, (gssize)length);
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    Object table = {.name = "items"};
    g_ptr_array_add(objects, &table);

    g_autoptr(GString) same_place =
        my_refit(statement, OBJECT_TABLE, mode, &(Renaming){"shop", "shop", objects});
    REQUIRE(g_string_equal(same_place, statement), "%s", same_place->str);

    for (ObjectKind kind = OBJECT_TABLE; kind <= OBJECT_EVENT; kind++) {
        g_autoptr(GString) moved =
            my_refit(statement, kind, mode, &(Renaming){"shop", "copy", objects});
        bool is_plain = kind < OBJECT_EVENT && !memmem(text, length, "shop", strlen("shop")) &&
                        !memchr(text, '=', length);
        REQUIRE(!is_plain || g_string_equal(moved, statement), "%s", moved->str);
    }
}

static void sow(void)
{
    seed_text("CREATE DEFINER=`a``b`@`%` VIEW `shop`.`v` AS SELECT shop.items.a, 'shop.\\'' "
              "FROM shop.items shop /* shop.a */ JOIN \"shop\".f() -- shop.\n# a");
    seed_text("CREATE DEFINER=r EVENT e ON SCHEDULE EVERY 1 DAY ON COMPLETION NOT PRESERVE ENABLE "
              "COMMENT 'a' DO INSERT shop.items ON DUPLICATE KEY UPDATE shop.a = @shop.b");
}

FUZZ_TARGET(mysql_definition, run, sow, .runs = 2000)
