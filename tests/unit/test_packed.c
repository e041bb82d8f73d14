#include "unit.h"

#include "adapters/service.h"
#include "common/packed.h"

#include <malloc.h>

static char *random_text(GRand *random, int length)
{
    char *text = g_malloc0(length + 1);
    for (int i = 0; i < length; i++)
        text[i] = (char)g_rand_int_range(random, 1, 256);
    return text;
}

TEST(any_text_comes_back_also_after_its_packer_has_gone)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (int length = 4090; length < 4100; length++)
        g_ptr_array_add(texts, random_text(random, length));
    g_ptr_array_add(texts, random_text(random, 70000));
    g_ptr_array_add(texts, g_strdup(""));
    for (int i = 0; i < 600; i++)
        g_ptr_array_add(texts, i % 7 ? random_text(random, g_rand_int_range(random, 0, 300))
                                     : g_strdup(texts->pdata[texts->len - 1]));

    Packer packer = {PTHREAD_MUTEX_INITIALIZER};
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func((GDestroyNotify)packed_free);
    array_each (char, text, texts) {
        g_autoptr(Packed) packed = packed_new(&packer, text);
        g_ptr_array_add(copies, packed_copy(packed));
    }
    packer_clear(&packer);

    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *text = packed_text(copies->pdata[i]);
        assert_string_equal(text, texts->pdata[i]);
    }
}

TEST(like_texts_take_little_room_among_shorter_ones)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    g_autofree char *spec = random_text(random, 400), *status = random_text(random, 600);
    Packer packer = {PTHREAD_MUTEX_INITIALIZER};
    for (int i = 0; i < 1000; i++) {
        g_autofree char *text = g_strdup_printf("%d%s%s", i, spec, i % 3 == 2 ? status : "");
        g_autoptr(Packed) packed = packed_new(&packer, text);
        assert_in_range(malloc_usable_size(packed), 1, 100);
    }
    packer_clear(&packer);
}

TEST(a_tenant_comes_back_whole_from_its_text)
{
    g_autoptr(Tenant) tenant = tenant_new("t", "3:{\"a\":-1:}");
    tenant->data = g_strdup("");
    tenant->has_data = tenant->drifted = true;
    tenant->traits = G_MAXUINT;
    tenant_add_login(tenant, "t_other", NULL);
    Login *login = tenant_add_login(tenant, "t_a", "12");
    *login =
        (Login){login->name, login->mark, g_strdup("{}"), g_strdup("K"), ACCESS_READ_ONLY, true};

    for (int round = 0; round < 2; round++) {
        g_autofree char *text = tenant_to_text(tenant);
        g_autoptr(Tenant) back = tenant_from_text(text);
        assert_true(tenant_equal(back, tenant));
        assert_string_equal(back->name, "t");
        assert_null(tenant_login(back, "t_other")->mark);
        tenant->foreign = true;
        tenant->has_data = login->drifted = false;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_text_comes_back_also_after_its_packer_has_gone),
        cmocka_unit_test(like_texts_take_little_room_among_shorter_ones),
        cmocka_unit_test(a_tenant_comes_back_whole_from_its_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
