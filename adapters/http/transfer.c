#include "adapters/http/transfer.h"

#include "common/bulk.h"
#include "common/fault.h"
#include "common/json.h"
#include "common/secret.h"

/* libcurl keeps them all, and before 8.3 has no limit of its own. */
#define HEADERS_LIMIT (128 << 10)

CURL *transfer_new_handle(void)
{
    CURL *curl = curl_easy_init();
    if (!curl)
        g_error("libcurl cannot make a handle");
    return curl;
}

/* When a kept connection closes unanswered, libcurl sends the request again on a new one. The first
 * may have taken effect, and then the answer to the second would mislead. */
static int before_sending(void *context, char *remote G_GNUC_UNUSED, char *local G_GNUC_UNUSED,
                          int remote_port G_GNUC_UNUSED, int local_port G_GNUC_UNUSED)
{
    Transfer *transfer = context;

    if (transfer->sent && !transfer->repeatable)
        return CURL_PREREQFUNC_ABORT;
    transfer->sent = true;
    return CURL_PREREQFUNC_OK;
}

static void keep_header(json_t *headers, const char *line, size_t length)
{
    const char *colon = memchr(line, ':', length);
    if (!colon)
        return;
    g_autofree char *name = g_ascii_strdown(line, colon - line);
    g_autofree char *value = g_strndup(colon + 1, line + length - colon - 1);
    json_put_text(headers, name, g_strstrip(value));
}

static size_t on_header(char *line, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    curl_off_t seconds = 0;

    transfer->header_length += size * count;
    if (transfer->header_length > HEADERS_LIMIT)
        return 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &transfer->reply->status);
    curl_easy_getinfo(transfer->curl, CURLINFO_RETRY_AFTER, &seconds);
    transfer->reply->retry_after = CLAMP(seconds, 0, G_MAXINT32) * SECOND;
    if (transfer->reply->headers)
        keep_header(transfer->reply->headers, line, size * count);
    return size * count;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    Buffer *body = &transfer->reply->body;

    transfer->overflowed = body->length + size * count > transfer->route->reply_limit;
    if (transfer->overflowed)
        return 0;
    buffer_append(body, bytes, size * count);
    return size * count;
}

static struct curl_slist *add_header(struct curl_slist *headers, const char *start,
                                     const char *rest)
{
    g_autoptr(SecretText) line = rest ? g_strconcat(start, rest, NULL) : NULL;
    return line ? curl_slist_append(headers, line) : headers;
}

static struct curl_slist *list_headers(const Route *route, const HttpRequest *request)
{
    /* Or libcurl would ask before it sends a large body, at the cost of a round trip. */
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");

    headers = add_header(headers, "Host: ", route->connect_to ? route->address : NULL);
    headers = add_header(headers, "Content-Type: ", request->content_type);
    headers = add_header(headers, "Authorization: Bearer ", request->bearer);
    for (const char *const *line = request->headers; line && *line; line++)
        headers = curl_slist_append(headers, *line);
    return headers;
}

static void set_pem(CURL *curl, CURLoption option, const char *pem)
{
    if (pem)
        curl_easy_setopt(curl, option,
                         (&(struct curl_blob){(void *)pem, strlen(pem), CURL_BLOB_NOCOPY}));
}

void transfer_begin(Transfer *transfer, CURL *curl, const Route *route, const HttpRequest *request,
                    HttpReply *reply)
{
    g_autofree char *url = g_strconcat(route->url, request->path, NULL);
    bool head = same(request->method, "HEAD");

    *transfer = (Transfer){
        .curl = curl,
        .route = route,
        .reply = reply,
        .headers = list_headers(route, request),
        .repeatable = head || same(request->method, "GET"),
    };
    route_apply(route, curl);

    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)head);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->headers);
    if (request->body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    if (request->body_size)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size);
    /* To libcurl, 0 means for ever. */
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)MAX(request->timeout / MILLISECOND, 1));
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);

    /* libcurl reuses a connection only for the certificate that opened it. */
    set_pem(curl, CURLOPT_SSLCERT_BLOB, request->certificate);
    set_pem(curl, CURLOPT_SSLKEY_BLOB, request->key);

    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->problem);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, before_sending);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
}

bool transfer_check(const Transfer *transfer, CURLcode result, GError **error)
{
    const char *address = transfer->route->address;
    const char *problem = *transfer->problem ? transfer->problem : curl_easy_strerror(result);
    const Buffer *body = &transfer->reply->body;

    if (result == CURLE_OK)
        return !bulk_exceeds(body->bytes, body->length, BULK_REPLY_LIMIT) ||
               fault_set(error, FAULT_BAD_REPLY, "the reply from %s has more than %d values",
                         address, BULK_REPLY_LIMIT);
    if (transfer->header_length > HEADERS_LIMIT)
        return fault_set(error, FAULT_BAD_REPLY, "the headers from %s are larger than %d KiB",
                         address, HEADERS_LIMIT >> 10);
    if (transfer->overflowed)
        return fault_set(error, FAULT_BAD_REPLY, "the reply from %s is larger than %zu bytes",
                         address, transfer->route->reply_limit);
    if (!transfer->sent)
        return fault_set(error, FAULT_UNREACHABLE, "cannot reach %s%s: %s", address,
                         *transfer->route->proxy ? " through the proxy" : "", problem);
    return fault_set(error, FAULT_UNKNOWN, "no whole answer from %s: %s", address,
                     result == CURLE_ABORTED_BY_CALLBACK ? "the connection closed" : problem);
}

void transfer_clear(Transfer *transfer)
{
    curl_easy_reset(transfer->curl);
    curl_slist_free_all(transfer->headers);
}
