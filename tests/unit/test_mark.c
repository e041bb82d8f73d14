/* The expected texts are stored on users' servers, and later releases must go on reading them. */
#include "values.h"

#include "controller/runtime/succession.h"
#include "controller/tenancy/mark.h"

#define SERVICE "{metadata: {name: postgres}}"
#define SCOPED "{metadata: {name: postgres}, spec: {scope: east}}"
#define LONG_NAME "a-name-that-is-far-too-long-for-an-identifier-of-any-server-"

TEST(a_realm_rests_on_name_and_scope_alone)
{
    static const char *const cases[][2] = {
        {SERVICE, "b628a61c674a"},
        {"{metadata: {name: postgres, uid: u}, spec: {scope: ''}}", "b628a61c674a"},
        {SCOPED, "fb2891950d50"},
        {"{metadata: {name: other}}", "069fc88882d8"},
    };
    for (EACH_ROW(row, cases)) {
        g_autoptr(json_t) service = value_of((*row)[0]);
        g_autofree char *realm = realm_name(service);
        assert_string_equal(realm, (*row)[1]);
    }
}

TEST(tenants_that_read_alike_have_names_of_their_own)
{
    static const struct {
        const char *service, *namespace, *slice, *name;
    } cases[] = {
        {SERVICE, "shop", "orders", "t_shop_orders_d60bb4823b4ea456"},
        {SCOPED, "shop", "orders", "t_shop_orders_7317cc0d0a211727"},
        {SERVICE, "1-a", "b", "t_1_a_b_093610d19e388c77"},
        {SERVICE, "1", "a-b", "t_1_a_b_be6fbb25e8d8e1bd"},
        {SERVICE, "1", "a.b", "t_1_a_b_24f2174b26ae6afa"},
        {SERVICE, "shop", LONG_NAME "1", "t_shop_a_name_that_is_far_too_long_ede93ea46cfde1ce"},
        {SERVICE, "shops", LONG_NAME "1", "t_shops_a_name_that_is_far_too_long_be583a6299dd4ce1"},
        {SERVICE, "shops", LONG_NAME "2", "t_shops_a_name_that_is_far_too_long_5fc6706bffccb081"},
    };
    for (EACH_ROW(row, cases)) {
        g_autoptr(json_t) service = value_of(row->service);
        g_autofree char *name =
            tenant_name(service_find("postgresql"), service, row->namespace, row->slice);
        g_autofree char *login = login_stem_name(name, "shop/" LONG_NAME "binding");
        assert_string_equal(name, row->name);
        assert_in_range(strlen(login) + strlen("_a"), 1, 63);
    }
}

TEST(a_login_is_named_after_its_tenant)
{
    g_autofree char *own = login_stem_name("t_x", NULL),
                    *bound = login_stem_name("t_x", "shop/reports");
    assert_string_equal(own, "t_x");
    assert_string_equal(bound, "t_x_4638d7d1");
}

#define STORED(dedicated, state)                                                                   \
    "{\"dedicated\":" dedicated ",\"deletionPolicy\":\"Retain\",\"format\":1,\"name\":\"orders\"," \
    "\"namespace\":\"shop\",\"namespaceUid\":\"uid-n\",\"parameters\":{\"connectionLimit\":20},"   \
    "\"plan\":\"small\",\"scope\":\"east\",\"service\":\"postgres\",\"state\":\"" state "\","      \
    "\"uid\":\"uid-s\"}"

TEST(a_tenants_mark_is_written_and_read_as_stored)
{
    static const struct {
        TenantState state;
        bool dedicated;
        const char *text;
    } cases[] = {
        {TENANT_CREATING, false, STORED("false", "creating")},
        {TENANT_ACTIVE, true, STORED("true", "active")},
        {TENANT_RETAINED, false, STORED("false", "retained")},
        {TENANT_ARRIVING, false, STORED("false", "arriving")},
        {TENANT_MOVING, false, STORED("false", "moving")},
        {TENANT_DEPARTED, false, STORED("false", "departed")},
        {TENANT_RELEASED, false, STORED("false", "released")},
    };
    g_autoptr(json_t) parameters = value_of("{connectionLimit: 20}");
    g_auto(Mark) read = {0};
    for (EACH_ROW(row, cases)) {
        const Mark mark = {.scope = "east",
                           .service = "postgres",
                           .namespace = "shop",
                           .name = "orders",
                           .uid = "uid-s",
                           .namespace_uid = "uid-n",
                           .state = row->state,
                           .plan = "small",
                           .deletion_policy = "Retain",
                           .dedicated = row->dedicated,
                           .parameters = parameters};
        g_autofree char *written = mark_format(&mark);
        assert_string_equal(written, row->text);

        assert_true(mark_parse(row->text, &read));
        g_autofree char *rewritten = mark_format(&read);
        assert_string_equal(rewritten, row->text);
    }
}

TEST(a_mark_keeps_its_move_and_its_adoption)
{
    static const char text[] =
        "{\"adopted\":true,\"dedicated\":false,\"deletionPolicy\":\"Retain\",\"format\":1,"
        "\"move\":\"0a1b\",\"name\":\"o\",\"namespace\":\"s\",\"namespaceUid\":\"n\","
        "\"parameters\":{},\"peer\":\"pg-2\",\"plan\":\"p\",\"scope\":\"\",\"service\":\"pg\","
        "\"since\":\"2026-01-01T00:00:00.250000Z\",\"state\":\"arriving\",\"uid\":\"u\"}";
    g_auto(Mark) mark = {0};
    assert_true(mark_parse(text, &mark));
    assert_true(mark.adopted && !mark_is_home(&mark));
    assert_int_equal(mark.since, 1767225600 * SECOND + 250 * MILLISECOND);
    g_autofree char *again = mark_format(&mark);
    assert_string_equal(again, text);
}

static void assert_unreadable(const char *text)
{
    g_auto(Mark) mark = {0};
    assert_true(mark_parse(STORED("true", "active"), &mark));
    if (mark_parse(text, &mark))
        fail_msg("%s was read", text);
    assert_true(!mark.parsed && !mark.scope && !mark.name && !mark.parameters && !mark.dedicated);
}

/* The stored mark with one field replaced, or left out for NULL. Takes `value`. */
static char *altered(const char *key, json_t *value)
{
    g_autoptr(json_t) mark = json_from_text(STORED("true", "active"));
    assert_int_equal(value ? json_object_set_new(mark, key, value) : json_object_del(mark, key), 0);
    return json_to_text(mark);
}

TEST(a_mark_is_read_whole_or_not_at_all)
{
    static const char *const texts[] = {NULL,
                                        "",
                                        "a comment",
                                        "[]",
                                        "{\"format\":1}",
                                        STORED("true", "melting"),
                                        STORED("\"true\"", "active")};
    for (EACH_ROW(text, texts))
        assert_unreadable(*text);

    g_autoptr(json_t) whole = json_from_text(STORED("true", "active"));
    const char *key;
    json_t *value;
    json_object_foreach (whole, key, value) {
        g_autofree char *lacking = altered(key, NULL);
        assert_unreadable(lacking);
    }
}

TEST(a_new_field_is_passed_over_and_a_new_format_is_not_read)
{
    g_autofree char *wider = altered("added", json_true()),
                    *later = altered("format", json_integer(2));
    g_auto(Mark) mark = {0};
    assert_true(mark_parse(wider, &mark));
    assert_unreadable(later);
}

#define OWN_LOGIN "{\"format\":1,\"serial\":\"0a1b\"}"
#define BOUND_LOGIN "{\"binding\":\"shop/reports\",\"format\":1,\"serial\":\"0a1b\"}"
#define REPLACED_LOGIN                                                                             \
    "{\"binding\":\"shop/reports\",\"format\":1,\"generation\":2,\"request\":\"ff\","              \
    "\"serial\":\"0a1b\",\"since\":\"2026-01-01T00:00:00.000000Z\","                               \
    "\"until\":\"2026-01-01T01:00:00.250000Z\"}"

TEST(a_logins_mark_is_written_and_read_as_stored)
{
    g_autofree char *own = login_mark_format(&(LoginMark){.serial = "0a1b"});
    assert_string_equal(own, OWN_LOGIN);

    static const char *const stored[] = {OWN_LOGIN, BOUND_LOGIN, REPLACED_LOGIN};
    g_auto(LoginMark) mark = {0};
    for (EACH_ROW(text, stored)) {
        assert_true(login_mark_parse(&(Login){.mark = (char *)*text}, &mark));
        g_autofree char *again = login_mark_format(&mark);
        assert_string_equal(again, *text);
    }
    assert_string_equal(mark.binding, "shop/reports");
    assert_int_equal(mark.generation, 2);
    assert_int_equal(mark.since, 1767225600 * SECOND);
    assert_int_equal(mark.until - mark.since, 60 * MINUTE + 250 * MILLISECOND);

    assert_false(login_mark_parse(&(Login){.mark = "{\"format\":2,\"serial\":\"0a1b\"}"}, &mark));
    assert_null(mark.serial);
    assert_false(login_mark_parse(&(Login){0}, &mark));
    assert_false(login_mark_parse(NULL, &mark));
}

TEST(only_bindings_count_as_bindings)
{
    g_autoptr(Tenant) tenant = tenant_new("t", NULL);
    tenant_add_login(tenant, "t_a", OWN_LOGIN);
    tenant_add_login(tenant, "t_b", NULL);
    assert_int_equal(tenant_binding_count(tenant), 0);
    tenant_add_login(tenant, "t_c", BOUND_LOGIN);
    tenant_add_login(tenant, "t_d", REPLACED_LOGIN);
    assert_int_equal(tenant_binding_count(tenant), 1);
    tenant_add_login(tenant, "t_e", "{\"binding\":\"shop/other\",\"format\":1}");
    assert_int_equal(tenant_binding_count(tenant), 2);
}

TEST(a_holder_whose_name_was_edited_can_be_deposed)
{
    const char *holder = "1234567\u00e9";
    g_autoptr(json_t) next = succession_next(NULL, holder, "ours", "nonce");
    assert_true(succession_has_met(next, "nonce"));
    assert_true(succession_has_deposed(next, holder));
}

TEST(a_request_to_take_a_whole_object_has_its_uid_and_no_subject)
{
    assert_string_equal(request_nonce("uid/n", "uid"), "n");
    static const char *const others[] = {NULL, "uid", "uid2/n", "other/n", "uid/n/shop/orders"};
    for (EACH_ROW(request, others))
        assert_null(request_nonce(*request, "uid"));
}

TEST(a_claim_remembers_the_last_four_clusters_that_lost_it_and_never_its_holder)
{
    g_autoptr(json_t) past = value_of("from: [b, ours, c, d, e]");
    g_autoptr(json_t) taken = succession_next(past, "a", "ours", "nonce");
    assert_value(json_at(taken, "from"), "[a, b, c, d]");
    g_autoptr(json_t) vacant = succession_next(NULL, NULL, "ours", "nonce");
    assert_false(succession_has_deposed(vacant, NULL));
}

TEST(only_a_request_from_before_the_last_takeover_is_overtaken)
{
    g_autoptr(json_t) past = value_of("at: '2026-03-01T12:00:00.000000Z'");
    assert_true(succession_has_overtaken(past, "2026-03-01T11:59:59.999999Z_salt"));
    assert_false(succession_has_overtaken(past, "2026-03-01T12:00:00.000001Z_salt"));
    assert_false(succession_has_overtaken(past, "typed-by-hand"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_realm_rests_on_name_and_scope_alone),
        cmocka_unit_test(tenants_that_read_alike_have_names_of_their_own),
        cmocka_unit_test(a_login_is_named_after_its_tenant),
        cmocka_unit_test(a_tenants_mark_is_written_and_read_as_stored),
        cmocka_unit_test(a_mark_keeps_its_move_and_its_adoption),
        cmocka_unit_test(a_mark_is_read_whole_or_not_at_all),
        cmocka_unit_test(a_new_field_is_passed_over_and_a_new_format_is_not_read),
        cmocka_unit_test(a_logins_mark_is_written_and_read_as_stored),
        cmocka_unit_test(only_bindings_count_as_bindings),
        cmocka_unit_test(a_holder_whose_name_was_edited_can_be_deposed),
        cmocka_unit_test(a_request_to_take_a_whole_object_has_its_uid_and_no_subject),
        cmocka_unit_test(
            a_claim_remembers_the_last_four_clusters_that_lost_it_and_never_its_holder),
        cmocka_unit_test(only_a_request_from_before_the_last_takeover_is_overtaken),
    };

    json_setup();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
