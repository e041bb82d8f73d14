#include "adapters/aws/protocol.h"

#include "adapters/aws/endpoint.h"
#include "adapters/aws/refusal.h"
#include "adapters/aws/xml.h"
#include "common/fault.h"
#include "common/json.h"

void request_clear(Request *request)
{
    g_free(request->path);
    g_free(request->own_query);
    json_decref(request->headers);
    secret_free(request->body);
    *request = (Request){0};
}

/* Escapes as AWS's own clients do, byte for byte, for servers that sign a form after parsing it. */
static void add_pair(Buffer *form, const char *name, const char *text)
{
    g_autoptr(SecretText) escaped = g_uri_escape_string(text, " ", FALSE);
    buffer_add(form, "&", name, "=", g_strdelimit(escaped, " ", '+'), NULL);
}

static char *element_prefix(const Api *api, const char *name)
{
    for (const ListForm *form = api->lists; form && form->list; form++)
        if (same(form->list, name))
            return g_strconcat(name, ".", form->element, NULL);
    return g_strconcat(name, api->protocol == PROTOCOL_QUERY ? ".member" : "", NULL);
}

static void flatten(Buffer *form, const Api *api, const char *name, const json_t *value)
{
    const char *key;
    json_t *member;

    if (json_is_object(value)) {
        json_object_foreach ((json_t *)value, key, member) {
            g_autofree char *inner = g_strconcat(name, *name ? "." : "", key, NULL);
            flatten(form, api, inner, member);
        }
    } else if (json_is_array(value)) {
        if (api->protocol == PROTOCOL_QUERY && json_array_size(value) == 0)
            add_pair(form, name, "");
        g_autofree char *prefix = element_prefix(api, name);
        json_each (element, value) {
            g_autofree char *inner = g_strdup_printf("%s.%zu", prefix, element_at + 1);
            flatten(form, api, inner, element);
        }
    } else if (json_is_string(value)) {
        add_pair(form, name, json_string_value(value));
    } else if (value && !json_is_null(value)) {
        g_autofree char *text = json_to_text(value);
        add_pair(form, name, text);
    }
}

static char *escaped_text(const json_t *value)
{
    g_autofree char *text =
        json_is_string(value) ? g_strdup(json_string_value(value)) : json_to_text(value);
    return g_uri_escape_string(text, NULL, FALSE);
}

static int by_name_and_value(const void *a, const void *b)
{
    g_auto(GStrv) first = g_strsplit(*(char *const *)a, "=", 2);
    g_auto(GStrv) second = g_strsplit(*(char *const *)b, "=", 2);
    int order = strcmp(first[0], second[0]);
    return order ? order : strcmp(first[1], second[1]);
}

char *query_of(const json_t *parameters)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func((GDestroyNotify)secret_free);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)parameters, name, value) {
        g_autoptr(json_t) values =
            json_is_array(value) ? json_incref(value) : json_pack("[O]", value);
        json_each (one, values) {
            g_autoptr(SecretText) escaped = escaped_text(one);
            g_ptr_array_add(pairs, g_strconcat(name, "=", escaped, NULL));
        }
    }
    g_ptr_array_sort(pairs, by_name_and_value);
    g_ptr_array_add(pairs, NULL);
    return pairs->len > 1 ? g_strjoinv("&", (char **)pairs->pdata) : NULL;
}

/* Moves the parameters that `template` names into it. */
static char *fill_path(const char *template, json_t *parameters)
{
    g_auto(GStrv) parts = g_strsplit_set(template, "{}", -1);
    for (guint i = 1; i < g_strv_length(parts); i += 2) {
        g_autofree char *name = parts[i];
        parts[i] = escaped_text(json_object_get(parameters, name));
        json_object_del(parameters, name);
    }
    return g_strjoinv("", parts);
}

static void route_request(Request *request, const Route *route)
{
    while (route->action && !same(route->action, request->action))
        route++;
    g_assert(route->action);

    g_autoptr(json_t) rest = json_object();
    json_object_update(rest, (json_t *)request->parameters);
    g_free(request->path);
    request->path = fill_path(route->path, rest);
    request->method = route->method;
    if (same(route->method, "GET") || same(route->method, "DELETE")) {
        request->query = request->own_query = query_of(rest);
        request->headers = json_object();
    } else {
        request->body = json_to_text(rest);
        request->headers = json_pack("{ss}", "content-type", "application/json");
    }
}

Request request_for(AwsService service, const char *region, const char *action,
                    const json_t *parameters)
{
    const Api *api = aws_api(service);
    Request request = {service, region, action, "POST", g_strdup("/"), .parameters = parameters};

    if (api->protocol == PROTOCOL_REST_JSON) {
        route_request(&request, api->routes);
        return request;
    }
    if (api->protocol == PROTOCOL_JSON) {
        request.headers = json_pack("{ss ss++}", "content-type", "application/x-amz-json-1.1",
                                    "x-amz-target", api->version, ".", action);
        request.body = parameters ? json_to_text(parameters) : g_strdup("{}");
        return request;
    }

    Buffer form = {0};
    buffer_add(&form, "Action=", action, "&Version=", api->version, NULL);
    flatten(&form, api, "", parameters);
    request.headers =
        json_pack("{ss}", "content-type", "application/x-www-form-urlencoded; charset=utf-8");
    request.body = form.bytes;
    return request;
}

/* S3 refuses most bodies that come without it. */
static char *content_md5(const char *body)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    guint8 digest[16];
    gsize length = sizeof digest;

    g_checksum_update(sum, (const guchar *)body, -1);
    g_checksum_get_digest(sum, digest, &length);
    return g_base64_encode(digest, length);
}

/* The bucket goes in the path and not in the host. Then one connection serves all buckets, a name
 * with dots passes TLS, and a tenant's text never chooses the server. */
Request request_for_bucket(const char *region, const char *bucket, const char *account,
                           const BucketCall *call, const char *body)
{
    g_autofree char *segment = g_uri_escape_string(bucket, NULL, FALSE);
    g_autofree char *md5 = body ? content_md5(body) : NULL;
    const char *type = !body ? NULL : *body == '{' ? "application/json" : "application/xml";

    return (Request){
        .service = AWS_S3,
        .region = region,
        .action = call->action,
        .method = call->method,
        .path = g_strjoin("/", "", segment, call->object, NULL),
        .query = call->query,
        .headers = json_pack("{ss* ss* ss*}", "content-type", type, "content-md5", md5,
                             "x-amz-expected-bucket-owner", account),
        .body = g_strdup(body),
    };
}

bool request_is_read(const Request *request)
{
    return request->service == AWS_STS || g_str_has_prefix(request->action, "Describe") ||
           g_str_has_prefix(request->action, "Get") || g_str_has_prefix(request->action, "List") ||
           g_str_has_prefix(request->action, "Simulate");
}

/* What is inside the root element, whose name must have one of these endings. */
static json_t *read_xml(const Buffer *body, const char *const *endings)
{
    g_autoptr(json_t) document = xml_to_json(body);
    void *root = json_object_iter(document);
    while (root && *endings && !g_str_has_suffix(json_object_iter_key(root), *endings))
        endings++;
    if (!root || !*endings)
        return NULL;

    json_t *content = json_object_iter_value(root);
    return json_is_object(content) ? json_incref(content) : json_object();
}

static json_t *read_result(const Request *request, const Buffer *body)
{
    Protocol protocol = aws_api(request->service)->protocol;
    bool read = request_is_read(request);

    /* Of S3's changes, only this one succeeds and reports failures. */
    bool reports = protocol != PROTOCOL_REST_XML || same(request->action, "DeleteObjects");
    if (!read && (body->length == 0 || !reports))
        return json_object();
    if (body->length == 0)
        return NULL;
    if (protocol == PROTOCOL_JSON || protocol == PROTOCOL_REST_JSON ||
        same(request->action, "GetBucketPolicy"))
        return buffer_to_json(body);

    /* Some gateway's page must not pass for an empty listing, or for a change that was made. */
    static const char *const roots[] = {"Response", NULL};
    static const char *const roots_of_s3[] = {"Result", "Configuration", "Tagging",
                                              "Output", "Response",      NULL};
    g_autoptr(json_t) content = read_xml(body, protocol == PROTOCOL_REST_XML ? roots_of_s3 : roots);
    g_autofree char *wrapper = g_strconcat(request->action, "Result", NULL);
    json_t *result = json_object_get(content, wrapper);
    return json_incref(json_is_object(result) ? result : content);
}

static bool repeats_secret(const Request *request, const char *message)
{
    static const char *const secret_parameters[] = {
        "SecretString", "UserData",           "WebIdentityToken",
        "ExternalId",   "MasterUserPassword", "LaunchTemplateData.UserData"};

    for (size_t i = 0; i < G_N_ELEMENTS(secret_parameters); i++) {
        const char *secret = json_text(request->parameters, secret_parameters[i]);
        if (!is_blank(secret) && strstr(message, secret))
            return true;
    }
    return false;
}

/* The protocols wrap an error in different ways, and not every server uses its service's way. */
static void read_refusal(const Request *request, const HttpReply *reply, GError **error)
{
    g_autoptr(json_t) body = buffer_to_json(&reply->body);
    if (!body)
        body = read_xml(&reply->body, (const char *const[]){"", NULL});

    const json_t *detail = json_at(body, "Errors") ? json_at(body, "Errors") : body;
    if (json_at(detail, "Error"))
        detail = json_at(detail, "Error");
    if (json_is_array(detail))
        detail = json_array_get(detail, 0);

    const char *code = json_text_or(detail, "Code", json_text_or(detail, "__type", ""));
    const char *message = json_text_or(detail, "Message", json_text_or(detail, "message", ""));
    const char *header = json_text_or(reply->headers, "x-amzn-errortype", code);
    g_autofree char *type = g_strndup(header, strcspn(header, ":"));
    code = strchr(type, '#') ? strrchr(type, '#') + 1 : type;
    refusal_set(error, request->action, reply->status, code,
                repeats_secret(request, message) ? "" : message);
}

json_t *request_read_reply(const Request *request, const HttpReply *reply, GError **error)
{
    if (reply->status / 100 != 2) {
        read_refusal(request, reply, error);
        return NULL;
    }

    g_autoptr(json_t) result = read_result(request, &reply->body);
    if (json_is_object(result))
        return g_steal_pointer(&result);
    fault_set(error, request_is_read(request) ? FAULT_BAD_REPLY : FAULT_UNKNOWN,
              "the reply to %s cannot be read", request->action);
    return NULL;
}
