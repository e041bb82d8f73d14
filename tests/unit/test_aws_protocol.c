#include "values.h"

#include "adapters/aws/items.h"
#include "adapters/aws/protocol.h"
#include "adapters/aws/refusal.h"
#include "adapters/aws/xml.h"
#include "common/fault.h"

static json_t *parse(const char *text)
{
    g_auto(Buffer) xml = {0};
    buffer_add(&xml, text, NULL);
    return xml_to_json(&xml);
}

static json_t *answer(AwsService service, const char *action, long status, const char *body,
                      GError **error)
{
    g_autoptr(json_t) parameters = value_of("SecretString: hunter2");
    g_auto(Request) request = {service, "", action, .parameters = parameters};
    g_auto(HttpReply) reply = {.status = status};

    buffer_add(&reply.body, body, NULL);
    return request_read_reply(&request, &reply, error);
}

TEST(xml_becomes_json)
{
    g_autoptr(json_t) document =
        parse("<?xml version='1.0'?><r xmlns='x'>\n <a> &lt;&#233;<![CDATA[&]]> </a><e/>\n"
              "<l><i>1</i><i><k>2</k></i><i/></l></r>");
    assert_value(document, "r: {a: ' <\u00e9& ', e: '', l: {i: ['1', {k: '2'}, '']}}");
}

TEST(xml_that_is_broken_deep_or_has_entities_is_refused)
{
    static const char *const cases[] = {
        "", "<r><a>1</a>", "<r>&x;</r>", "<r>\xff</r>", "<!DOCTYPE r [<!ENTITY x 'y'>]><r>&x;</r>",
    };
    for (EACH_ROW(text, cases))
        assert_null(parse(*text));

    g_autoptr(GString) deep = g_string_new("<a/>");
    for (int depth = 1; depth < 40; depth++) {
        g_autoptr(json_t) document = parse(deep->str);
        assert_int_equal(document != NULL, depth <= 32);
        g_string_append(g_string_prepend(deep, "<a>"), "</a>");
    }
}

TEST(a_list_is_a_list_however_many_it_holds)
{
    static const char *const cases[][2] = {
        {"<other/>", "[]"},
        {"<l>\n </l>", "[]"},
        {"<l><member>a</member></l>", "[a]"},
        {"<l><item><k>a</k></item></l>", "[{k: a}]"},
        {"<l><item>a</item><item>b</item></l>", "[a, b]"},
        {"<l><k>a</k></l>", "[{k: a}]"},
    };
    for (EACH_ROW(row, cases)) {
        g_autoptr(json_t) document = parse((*row)[0]);
        g_autoptr(json_t) items = aws_items(document, "l");
        assert_value(items, (*row)[1]);
    }
}

TEST(parameters_are_flattened_as_each_protocol_asks)
{
    g_autoptr(json_t) parameters =
        value_of("{F: [{Name: 'a&b=c d+', V: [x, z]}], Flag: true, Size: 8, None: [], Gap: null}");
    g_autoptr(json_t) filter = json_pack("{sO}", "F", json_at(parameters, "F"));
    g_auto(Request) ec2 = request_for(AWS_EC2, "", "A", filter);
    g_auto(Request) elb = request_for(AWS_ELB, "", "A", parameters);

    assert_string_equal(ec2.body,
                        "Action=A&Version=2016-11-15&F.1.Name=a%26b%3Dc+d%2B&F.1.V.1=x&F.1.V.2=z");
    assert_contains(elb.body, "&F.member.1.V.member.2=z&");
    assert_true(g_str_has_suffix(elb.body, "=true&Size=8&None="));
}

TEST(a_result_is_unwrapped)
{
    g_autoptr(json_t) result = answer(
        AWS_IAM, "GetRole", 200,
        "<GetRoleResponse><GetRoleResult><Role>a</Role></GetRoleResult></GetRoleResponse>", NULL);
    assert_value(result, "Role: a");
}

TEST(what_cannot_be_read_is_neither_an_empty_listing_nor_a_failed_write)
{
    static const char *const bodies[] = {"", "<html><p>Sign in</p></html>", "<AResponse><vpcSet>",
                                         "{\"message\": \"Sign in\"}",
                                         "<Error><Code>InternalError</Code></Error>"};
    static const struct {
        const char *action;
        AwsService service;
        Fault fault;
    } calls[] = {
        {"DescribeVpcs", AWS_EC2, FAULT_BAD_REPLY},    {"ListBuckets", AWS_S3, FAULT_BAD_REPLY},
        {"GetBucketTagging", AWS_S3, FAULT_BAD_REPLY}, {"CreateVpc", AWS_EC2, FAULT_UNKNOWN},
        {"DeleteObjects", AWS_S3, FAULT_UNKNOWN},
    };
    for (EACH_ROW(call, calls))
        for (EACH_ROW(body, bodies)) {
            if (!**body && call->fault == FAULT_UNKNOWN)
                continue; /* many changes answer with nothing */
            g_autoptr(GError) error = NULL;
            assert_null(answer(call->service, call->action, 200, *body, &error));
            assert_true(fault_is(error, call->fault));
        }
}

TEST(each_protocols_error_is_found)
{
    static const char *const bodies[] = {
        "<Response><Errors><Error><Code>C</Code><Message>m</Message></Error></Errors></Response>",
        "<ErrorResponse><Error><Code>C</Code><Message>m</Message></Error></ErrorResponse>",
        "<Error><Code>C</Code><Message>m</Message><RequestId>1</RequestId></Error>",
        "{\"__type\": \"com.amazonaws#C\", \"message\": \"m\"}",
    };
    for (EACH_ROW(body, bodies)) {
        g_autoptr(GError) error = NULL;
        assert_null(answer(AWS_EC2, "Do", 400, *body, &error));
        assert_string_equal(error->message, "Do failed with C: m");
        assert_true(meaning_has_code(error, "C"));
        assert_false(meaning_has_code(error, "m"));
    }
}

TEST(codes_become_faults)
{
    static const struct {
        Fault fault;
        int status;
        const char *code, *message;
    } cases[] = {
        {FAULT_THROTTLED, 503, "RequestLimitExceeded", ""},
        {FAULT_THROTTLED, 400, "TooManyUpdates", ""},
        {FAULT_THROTTLED, 429, "", ""},
        {FAULT_FULL, 409, "LimitExceeded", ""},
        {FAULT_FULL, 400, "TooManyTargetGroups", ""},
        {FAULT_ABSENT, 400, "InvalidVpcID.NotFound", ""},
        {FAULT_ABSENT, 404, "NoSuchEntity", ""},
        {FAULT_REFUSED, 404, "", ""}, /* only AWS's own word means absent */
        {FAULT_TAKEN, 400, "InvalidSubnet.Conflict", ""},
        {FAULT_TAKEN, 400, "InvalidIPAddress.InUse", ""},
        {FAULT_NOT_YET, 400, "VolumeInUse", ""},
        {FAULT_NOT_YET, 400, "IncorrectState", ""},
        {FAULT_NOT_YET, 400, "DependencyViolation", ""},
        {FAULT_SOLD_OUT, 500, "InsufficientInstanceCapacity", ""},
        {FAULT_NOT_YET, 400, "InvalidParameterValue", "Invalid IAM Instance Profile name"},
        {FAULT_REFUSED, 400, "InvalidParameterValue", "Invalid size"},
        {FAULT_REFUSED, 403, "UnauthorizedOperation", ""},
        {FAULT_DENIED, 401, "AuthFailure", ""},
        {FAULT_UNKNOWN, 500, "InternalError", ""},
        {FAULT_UNKNOWN, 503, "", ""},
    };
    for (EACH_ROW(row, cases)) {
        g_autoptr(GError) error = NULL;
        refusal_set(&error, "Do", row->status, row->code, row->message);
        if (!fault_is(error, row->fault))
            fail_msg("%s is fault %d", error->message, error->code);
    }
}

TEST(error_text_is_the_same_on_every_try)
{
    static const char *const cases[][2] = {
        {"No.\nEncoded authorization failure message: aB-3", "No."},
        {"Failed (Request ID: 7A62C49F) again", "Failed again"},
        {"Call 59dbff89-35bd-4eac-99ed-be587e3a1b2c broke", "Call broke"},
        {"Busy since 2025-01-02T03:04:05.6Z", "Busy since"},
        {"Operation timed out after 30001 milliseconds with 0 bytes received",
         "Operation timed out"},
        {"The request identifies no vpc-0a1b", "The request identifies no vpc-0a1b"},
    };
    for (EACH_ROW(row, cases)) {
        g_autofree char *text = meaning_steady_text((*row)[0]);
        assert_gives((*row)[0], text, (*row)[1]);
    }
}

TEST(error_text_holds_no_secret)
{
    static const char *const cases[][2] = {
        {"{\"__type\": \"Invalid\", \"Message\": \"'hunter2' is bad\"}", "Do failed with Invalid"},
        {"{\"__type\": \"InvalidSignatureException\", \"message\": \"x-amz-security-token:t\"}",
         "Do failed with InvalidSignatureException"},
        {"<html>hunter2", "Do failed with HTTP 400"},
    };
    for (EACH_ROW(row, cases)) {
        g_autoptr(GError) error = NULL;
        assert_null(answer(AWS_SECRETSMANAGER, "Do", 400, (*row)[0], &error));
        assert_string_equal(error->message, (*row)[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(xml_becomes_json),
        cmocka_unit_test(xml_that_is_broken_deep_or_has_entities_is_refused),
        cmocka_unit_test(a_list_is_a_list_however_many_it_holds),
        cmocka_unit_test(parameters_are_flattened_as_each_protocol_asks),
        cmocka_unit_test(a_result_is_unwrapped),
        cmocka_unit_test(what_cannot_be_read_is_neither_an_empty_listing_nor_a_failed_write),
        cmocka_unit_test(each_protocols_error_is_found),
        cmocka_unit_test(codes_become_faults),
        cmocka_unit_test(error_text_is_the_same_on_every_try),
        cmocka_unit_test(error_text_holds_no_secret),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
