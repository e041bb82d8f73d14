/* What S3 and IAM say in a race or a rare state, which the emulator never does. */
#include "scripted_service.h"

#include "adapters/services/s3/s3.h"

#define SETTINGS                                                                                   \
    "{region: eu-west-1, account: '123456789012', adminArn: 'arn:aws:iam::123456789012:user/a'}"
#define ROOT ROOT_OF_ALL REALM "/eu-west-1/"
#define HOME ROOT TENANT "/"
#define LOGIN TENANT "_a"

#define VERSION(key) "<Version><Key>" key "</Key><VersionId>1</VersionId></Version>"
#define UPLOAD(key) "<Upload><Key>" key "</Key><UploadId>1</UploadId></Upload>"
#define ENCODED "<EncodingType>url</EncodingType>"
#define TRUNCATED "<IsTruncated>true</IsTruncated>"

static void page(Scripted *on, const char *content)
{
    g_autofree char *body = g_strdup_printf("<ListResult>%s</ListResult>", content);
    reply(on, 200, body);
}

static void result(Scripted *on, const char *content)
{
    g_autofree char *body = g_strdup_printf("<Response>%s</Response>", content);
    reply(on, 200, body);
}

static void refusal(Scripted *on, long status, const char *code)
{
    g_autofree char *body = g_strdup_printf("<Error><Code>%s</Code></Error>", code);
    reply(on, status, body);
}

static void user(Scripted *on, const char *name, const char *path, bool is_marked)
{
    static const char mark[] = "<member><Key>tranche-mark</Key><Value>1</Value></member>"
                               "<member><Key>tranche-mark-1</Key><Value>e30=</Value></member>";
    g_autofree char *content =
        g_strdup_printf("<User><UserName>%s</UserName><Path>%s</Path><Tags>%s</Tags></User>", name,
                        path, is_marked ? mark : "");
    result(on, content);
}

static Tenant *with_bucket(void)
{
    Tenant *tenant = tenant_new(TENANT, "{}");
    tenant->has_data = true;
    return tenant;
}

TEST(a_bucket_is_empty_only_if_both_listings_are_whole_and_show_nothing)
{
    static const char *const holding[] = {VERSION("a"), "<DeleteMarker><Key>a</Key></DeleteMarker>",
                                          UPLOAD("a"), TRUNCATED};
    g_autoptr(Scripted) on = scripted_start("s3", SETTINGS);
    g_autoptr(Tenant) tenant = with_bucket();
    for (EACH_ROW(content, holding)) {
        bool empty = true;
        page(on, *content);
        assert_done(on, s3_is_empty(on->session, tenant, &empty, &on->error));
        assert_false(empty);
    }
}

TEST(a_key_that_cannot_be_read_deletes_nothing)
{
    static const char *const keys[] = {VERSION(""), ENCODED VERSION("%zz")};
    g_autoptr(Scripted) on = scripted_start("s3", SETTINGS);
    g_autoptr(Tenant) tenant = with_bucket();
    for (EACH_ROW(content, keys)) {
        page(on, "");
        page(on, *content);
        assert_failed(on, s3_bucket_drop(on->session, tenant, &on->error), FAULT_BAD_REPLY, "key");
    }
    page(on, UPLOAD(""));
    assert_failed(on, s3_bucket_drop(on->session, tenant, &on->error), FAULT_BAD_REPLY, "key");
}

TEST(a_bucket_stays_while_anything_in_it_would_not_go)
{
    g_autoptr(Scripted) on = scripted_start("s3", SETTINGS);
    g_autoptr(Tenant) tenant = with_bucket();

    page(on, UPLOAD("a"));
    refusal(on, 403, "AccessDenied");
    assert_failed(on, s3_bucket_drop(on->session, tenant, &on->error), FAULT_REFUSED, "Abort");

    page(on, "");
    page(on, ENCODED VERSION("%FF"));
    refusal(on, 403, "AccessDenied");
    assert_failed(on, s3_bucket_drop(on->session, tenant, &on->error), FAULT_REFUSED, "Delete");
    assert_last_call(on, "DELETE", "/%FF?versionId=1");

    page(on, "");
    page(on, VERSION("a+b"));
    page(on, "<Error><Code>AccessDenied</Code></Error>");
    assert_failed(on, s3_bucket_drop(on->session, tenant, &on->error), FAULT_REFUSED, "Lock");
    assert_last_call(on, "POST", "<Key>a+b</Key>");

    page(on, "");
    page(on, VERSION("a"));
    page(on, "<Error><Code>InternalError</Code></Error>");
    assert_failed(on, s3_bucket_drop(on->session, tenant, &on->error), FAULT_NOT_YET, "versions");

    page(on, TRUNCATED);
    assert_failed(on, s3_bucket_drop(on->session, tenant, &on->error), FAULT_NOT_YET, "has more");

    page(on, "");
    page(on, "");
    refusal(on, 409, "BucketNotEmpty");
    assert_failed(on, s3_bucket_drop(on->session, tenant, &on->error), FAULT_NOT_YET, "NotEmpty");

    refusal(on, 404, "NoSuchBucket");
    assert_done(on, s3_bucket_drop(on->session, tenant, &on->error));
}

TEST(the_simulators_no_counts_only_where_it_knew_everything)
{
    static const struct {
        const char *detail;
        bool lacks;
    } cases[] = {
        {"", true},
        {"<MissingContextValues><member>aws:SourceIp</member></MissingContextValues>", false},
        {"<ResourceSpecificResults><member><MissingContextValues><member>a</member>"
         "</MissingContextValues></member></ResourceSpecificResults>",
         false},
        {"<OrganizationsDecisionDetail><AllowedByOrganizations>false</AllowedByOrganizations>"
         "</OrganizationsDecisionDetail>",
         false},
        {"<OrganizationsDecisionDetail><AllowedByOrganizations>true</AllowedByOrganizations>"
         "</OrganizationsDecisionDetail>",
         true},
    };
    g_autoptr(Scripted) on = scripted_start("s3", SETTINGS);
    g_autoptr(Tenant) tenant = with_bucket();
    const Needs needs = {.on_bucket = (const char *const[]){"s3:DeleteBucket", NULL}};
    for (EACH_ROW(row, cases)) {
        g_autofree char *content = g_strdup_printf(
            "<EvaluationResults><member><EvalActionName>s3:DeleteBucket</EvalActionName>"
            "<EvalDecision>implicitDeny</EvalDecision>%s</member></EvaluationResults>",
            row->detail);
        result(on, content);
        g_autofree char *lacking = s3_admin_lacks(on->session, &needs, tenant);
        assert_true(same(lacking, row->lacks ? "s3:DeleteBucket" : NULL));
    }
    assert_null(s3_boundary_lacks(on->session, "bucket"));
}

TEST(only_a_user_with_our_mark_and_path_gets_a_key_or_is_deleted)
{
    g_autoptr(Scripted) on = scripted_start("s3", SETTINGS);
    char *id = NULL, *secret = NULL;
    refusal(on, 404, "NoSuchEntity");
    assert_failed(on, s3_issue_key(on->session, LOGIN, &id, &secret, &on->error), FAULT_NOT_YET,
                  "no user");

    for (int is_marked = 0; is_marked < 2; is_marked++) {
        const char *path = is_marked ? "/theirs/" : HOME;
        user(on, LOGIN, path, is_marked);
        assert_failed(on, s3_issue_key(on->session, LOGIN, &id, &secret, &on->error), FAULT_TAKEN,
                      "no user");
        user(on, LOGIN, path, is_marked);
        assert_done(on, s3_delete_user(on->session, LOGIN, HOME, &on->error));
        assert_last_call(on, "POST", "Action=GetUser&");

        refusal(on, 409, "EntityAlreadyExists");
        user(on, LOGIN, path, is_marked);
        assert_failed(on, s3_user_create(on->session, LOGIN, HOME, "{}", NULL, &on->error),
                      FAULT_TAKEN, "AlreadyExists");

        char *claim = NULL;
        user(on, "claim", is_marked ? "/theirs/" : ROOT, is_marked);
        assert_failed(on, s3_read_claim(on->session, &claim, &on->error), FAULT_TAKEN,
                      "not Tranche");
    }

    user(on, LOGIN, HOME, true);
    result(on, "");
    result(on, "<AccessKey><AccessKeyId>A</AccessKeyId></AccessKey>");
    assert_failed(on, s3_issue_key(on->session, LOGIN, &id, &secret, &on->error), FAULT_UNKNOWN,
                  "holds no key");
}

TEST(iams_lag_and_quota_are_neither_absence_nor_a_full_instance)
{
    g_autoptr(Scripted) on = scripted_start("s3", SETTINGS);
    refusal(on, 409, "EntityAlreadyExists");
    user(on, LOGIN, HOME, true);
    assert_failed(on, s3_user_create(on->session, LOGIN, HOME, "{}", NULL, &on->error),
                  FAULT_NOT_YET, "does not show");
    refusal(on, 409, "EntityAlreadyExists");
    refusal(on, 403, "AccessDenied");
    assert_failed(on, s3_user_create(on->session, LOGIN, HOME, "{}", NULL, &on->error),
                  FAULT_REFUSED, "GetUser");
    refusal(on, 409, "LimitExceeded");
    assert_failed(on, s3_user_create(on->session, LOGIN, HOME, "{}", NULL, &on->error),
                  FAULT_REFUSED, "LimitExceeded");

    User *found = NULL;
    result(on, "");
    assert_failed(on, s3_user_read(on->session, LOGIN, &found, &on->error), FAULT_BAD_REPLY,
                  "no user");
}

TEST(a_mark_that_tags_cannot_hold_is_refused_before_any_call)
{
    g_autoptr(Scripted) on = scripted_start("s3", SETTINGS);
    g_autofree char *mark = g_strnfill(8000, 'x');
    assert_failed(on, s3_user_create(on->session, LOGIN, HOME, mark, NULL, &on->error),
                  FAULT_INVALID, "too long");
    assert_failed(on, s3_user_mark(on->session, LOGIN, mark, &on->error), FAULT_INVALID,
                  "too long");
}

TEST(a_claim_is_not_written_over_anothers_nor_removed_while_a_tenant_remains)
{
    g_autoptr(Scripted) on = scripted_start("s3", SETTINGS);
    user(on, "claim", ROOT, true);
    assert_failed(on, s3_write_claim(on->session, "earlier", &on->error), FAULT_STALE, "changed");
    refusal(on, 403, "AccessDenied");
    assert_failed(on, s3_write_claim(on->session, "earlier", &on->error), FAULT_REFUSED, "GetUser");

    static const char listing[] =
        "<Users><member><UserName>" LOGIN "</UserName><Path>" HOME "</Path></member></Users>";
    result(on, listing);
    user(on, TENANT, HOME, true);
    assert_done(on, s3_vacate(on->session, &on->error));
    assert_last_call(on, "POST", "Action=GetUser&");

    result(on, listing);
    refusal(on, 403, "AccessDenied");
    assert_failed(on, s3_vacate(on->session, &on->error), FAULT_REFUSED, "GetUser");
    result(on, listing);
    refusal(on, 404, "NoSuchEntity");
    refusal(on, 403, "AccessDenied");
    assert_failed(on, s3_vacate(on->session, &on->error), FAULT_REFUSED, "GetUser");
}

TEST(what_is_not_ours_is_refused_before_any_call)
{
    g_autoptr(Scripted) on = scripted_start("s3", SETTINGS);
    const TenantOrder order = {TENANT, "{}"};
    g_autoptr(Tenant) unmarked = tenant_new(TENANT, NULL), given_away = with_bucket();
    given_away->foreign = true;
    assert_failed(on, s3_ensure_tenant(on->session, unmarked, &order, &on->error), FAULT_TAKEN,
                  "use");
    assert_failed(on, s3_ensure_tenant(on->session, given_away, &order, &on->error), FAULT_TAKEN,
                  "use");

    tenant_add_login(given_away, LOGIN, NULL);
    const Credential credential = {.login = LOGIN};
    assert_failed(on, s3_ensure_login(on->session, given_away, &credential, "{}", &on->error),
                  FAULT_TAKEN, "not marked");

    refusal(on, 404, "NoSuchEntity");
    assert_done(on, s3_drop_tenant(on->session, given_away, &on->error));
    assert_int_equal(json_array_size(on->server->requests), 1);
    assert_last_call(on, "POST", "Action=GetUser&Version=2010-05-08&UserName=" TENANT);
}

TEST(a_login_that_s3_has_not_heard_of_yet_is_tried_again)
{
    g_autoptr(Scripted) on = scripted_start("s3", SETTINGS);
    const Credential credential = {.settings = on->site.settings,
                                   .tenant = TENANT,
                                   .key_id = "A",
                                   .password = "B",
                                   .address = &on->site.address};
    refusal(on, 404, "NoSuchBucket");
    assert_failed(on, s3_try_login(&credential, &on->error), FAULT_NOT_YET, "NoSuchBucket");
    refusal(on, 403, "AccessDenied");
    assert_failed(on, s3_try_login(&credential, &on->error), FAULT_NOT_YET, "AccessDenied");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bucket_is_empty_only_if_both_listings_are_whole_and_show_nothing),
        cmocka_unit_test(a_key_that_cannot_be_read_deletes_nothing),
        cmocka_unit_test(a_bucket_stays_while_anything_in_it_would_not_go),
        cmocka_unit_test(the_simulators_no_counts_only_where_it_knew_everything),
        cmocka_unit_test(only_a_user_with_our_mark_and_path_gets_a_key_or_is_deleted),
        cmocka_unit_test(iams_lag_and_quota_are_neither_absence_nor_a_full_instance),
        cmocka_unit_test(a_mark_that_tags_cannot_hold_is_refused_before_any_call),
        cmocka_unit_test(a_claim_is_not_written_over_anothers_nor_removed_while_a_tenant_remains),
        cmocka_unit_test(what_is_not_ours_is_refused_before_any_call),
        cmocka_unit_test(a_login_that_s3_has_not_heard_of_yet_is_tried_again),
    };
    json_setup();
    http_setup();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
