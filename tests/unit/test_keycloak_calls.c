/* What Keycloak says in a race, or after its records were edited by hand. */
#include "scripted_service.h"

#include "adapters/services/keycloak/keycloak.h"

#define SETTINGS "{clientId: admin-cli}"
#define RECORD "{\"realm\": \"id\", \"salt\": \"s\", \"mark\": \"m\", \"logins\": {}}"
#define NOT_FOUND "{\"error\": \"not found\"}"

static json_t *holder(const char *name, const char *id, const char *record)
{
    return json_pack("{ss ss s{ss}}", "clientId", name, "id", id, "attributes", "tranche.record",
                     record);
}

static void reply_with(Scripted *on, json_t *value)
{
    g_autoptr(json_t) taken = value;
    g_autofree char *body = json_to_text(taken);
    reply(on, 200, body);
}

static json_t *own_holder(const char *record)
{
    g_autofree char *id = id_derive(REALM, TENANT);
    return holder("tranche-" REALM "-" TENANT, id, record);
}

TEST(a_record_counts_only_whole_and_under_its_own_name_and_id)
{
    g_autoptr(Scripted) on = scripted_start("keycloak", SETTINGS);
    reply_with(on, json_pack("[oooo]", own_holder("{\"realm\": \"id\"}"),
                             own_holder("{\"realm\": \"id\", \"salt\": \"s\"}"),
                             holder("tranche-" REALM "-" TENANT, "copied", RECORD),
                             holder("my-tranche-" REALM "-" TENANT, "theirs", RECORD)));
    g_autoptr(json_t) records = master_list(on->session, &on->error);
    assert_value(records, "{}");

    reply_with(on, json_pack("[o]", holder("nodash", "theirs", RECORD)));
    g_autoptr(json_t) all = master_list_all(on->session, &on->error);
    assert_value(all, "{}");

    reply_value(on, "[{clientId: shop-realm}, {clientId: shop-realm-of-mine}]");
    g_autoptr(json_t) realms = master_list_realms(on->session, &on->error);
    assert_value(realms, "[shop]");
}

TEST(nothing_is_written_over_what_has_changed_since_it_was_read)
{
    g_autoptr(Scripted) on = scripted_start("keycloak", SETTINGS);
    g_autoptr(Tenant) seen = tenant_new(TENANT, "earlier");
    reply_with(on, own_holder(RECORD));
    assert_failed(on, keycloak_mark_tenant(on->session, seen, "new", &on->error), FAULT_STALE,
                  "has changed");
    reply_with(on, own_holder("theirs"));
    assert_failed(on, keycloak_write_claim(on->session, "earlier", &on->error), FAULT_STALE,
                  "has changed");
    reply(on, 404, NOT_FOUND);
    assert_failed(on, keycloak_lock_tenant(on->session, seen, &on->error), FAULT_STALE, "has gone");

    reply_with(on, json_pack("[o]", own_holder(RECORD)));
    assert_done(on, keycloak_vacate(on->session, &on->error));
    assert_last_call(on, "GET", "search=true");
}

TEST(a_realm_with_anything_beyond_the_built_in_is_not_empty)
{
    g_autoptr(Scripted) on = scripted_start("keycloak", SETTINGS);
    g_autoptr(Tenant) seen = tenant_new(TENANT, "m");
    bool empty = true;
    reply_with(on, own_holder(RECORD));
    reply_value(on, "{id: id, realm: " TENANT "}");
    reply_value(on, "[{name: staff}]");
    reply_value(on, "[]");
    reply_value(on, "[]");
    assert_done(on, keycloak_is_empty(on->session, seen, &empty, &on->error));
    assert_false(empty);

    reply_with(on, own_holder("{\"name\": \"adopted\", \"realm\": \"id\", \"salt\": \"s\","
                              " \"mark\": \"m\", \"logins\": {}}"));
    reply_value(on, "{id: id, realm: adopted}");
    assert_done(on, keycloak_is_empty(on->session, seen, &empty, &on->error));
    assert_false(empty);
}

TEST(the_public_url_must_be_given_well_or_be_in_the_token)
{
    static const char *const urls[] = {"sso.example.com", "ftp://sso.example.com", "https:///auth",
                                       "https://sso.example.com/?a"};
    g_autoptr(Scripted) on = scripted_start("keycloak", SETTINGS);
    assert_failed(on, keycloak_probe(on->session, &on->error), FAULT_BAD_REPLY, "no issuer");
    for (EACH_ROW(url, urls)) {
        json_put_text(on->site.settings, "publicUrl", *url);
        assert_failed(on, keycloak_probe(on->session, &on->error), FAULT_INVALID, "publicUrl");
    }
}

TEST(a_server_that_no_longer_lists_the_rotation_of_secrets_has_it)
{
    g_autoptr(Scripted) on =
        scripted_start("keycloak", "{clientId: admin-cli, publicUrl: 'https://sso.example.com/'}");
    reply_value(on, "[{access: {manage: true}}]");
    reply(on, 400, "");
    reply_value(on, "{features: []}");
    g_autofree char *version = keycloak_probe(on->session, &on->error);
    assert_done(on, version);
    assert_true(has_secret_rotation(on->site.settings));
    assert_string_equal(json_text(on->site.settings, "publicUrl"), "https://sso.example.com");
}

static bool is_fit(Scripted *on, const char *client, const char *profile)
{
    g_autoptr(json_t) found =
        value_of("{id: id, enabled: true, attributes: {frontendUrl: 'https://sso.example.com/'}}");
    reply_value(on, "[{access: {manage: true}}]");
    reply(on, 400, "");
    reply(on, 400, "");
    reply_value(on, client);
    if (profile) {
        reply_value(on, "{enabled: true}");
        reply_value(on, profile);
    }
    return realm_check_fit(&(Realm){.session = on->session, .name = "shop", .found = found},
                           &on->error);
}

#define OPEN_CLIENT "[{enabled: true, publicClient: true, directAccessGrantsEnabled: true}]"
#define PHONE(terms) "attributes: [{name: phone, " terms "}]"

TEST(a_realm_is_adopted_unless_its_admin_could_not_log_in)
{
    static const char *const undemanding[] = {
        PHONE("required: {roles: [admin]}, permissions: {edit: [user]}"),
        PHONE("required: {scopes: [phone]}, permissions: {edit: [user]}"),
        PHONE("required: {}, permissions: {edit: [admin]}"),
    };
    g_autoptr(Scripted) on =
        scripted_start("keycloak", "{clientId: admin-cli, publicUrl: 'https://sso.example.com'}");
    for (EACH_ROW(profile, undemanding))
        assert_done(on, is_fit(on, OPEN_CLIENT, *profile));

    assert_failed(on, is_fit(on, OPEN_CLIENT, PHONE("required: {}, permissions: {edit: [user]}")),
                  FAULT_INVALID, "attribute phone");
    assert_failed(on, is_fit(on, "[{enabled: true}]", NULL), FAULT_INVALID, "admin-cli");
    assert_failed(on, is_fit(on, "[{enabled: true, publicClient: true}]", NULL), FAULT_INVALID,
                  "admin-cli");
}

static void note_found(const char *data, const char *obstacle, void *found)
{
    json_put_text(found, data, obstacle);
}

TEST(an_import_passes_over_a_realm_that_has_gone_and_stops_at_a_failure)
{
    g_autoptr(Scripted) on = scripted_start("keycloak", SETTINGS);
    g_autoptr(json_t) found = json_object();
    reply_value(on, "[{clientId: gone-realm}, {clientId: .-realm}, {clientId: shop-realm}]");
    reply_value(on, "[]");
    reply(on, 404, NOT_FOUND);
    reply(on, 503, "");
    assert_failed(on, keycloak_list_unmarked(on->session, note_found, found, &on->error),
                  FAULT_UNKNOWN, "/admin/realms/shop");
    assert_int_equal(json_object_size(found), 1);
    assert_contains(json_member_text(found, "."), "no URL can name");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_counts_only_whole_and_under_its_own_name_and_id),
        cmocka_unit_test(nothing_is_written_over_what_has_changed_since_it_was_read),
        cmocka_unit_test(a_realm_with_anything_beyond_the_built_in_is_not_empty),
        cmocka_unit_test(the_public_url_must_be_given_well_or_be_in_the_token),
        cmocka_unit_test(a_server_that_no_longer_lists_the_rotation_of_secrets_has_it),
        cmocka_unit_test(a_realm_is_adopted_unless_its_admin_could_not_log_in),
        cmocka_unit_test(an_import_passes_over_a_realm_that_has_gone_and_stops_at_a_failure),
    };
    json_setup();
    http_setup();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
