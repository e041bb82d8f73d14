#include "adapters/venues/kubernetes/download.h"

#include "adapters/http/http.h"
#include "common/fault.h"
#include "common/json.h"
#include "common/model/charts.h"
#include "common/secret.h"
#include "common/yaml.h"

#define DEADLINE (45 * SECOND)
#define CHART_LAYER "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

enum {
    SIZE_LIMIT = 16 << 20,
    MOST_REDIRECTS = 5,
};

typedef struct {
    const json_t *sources;
    Micros end;
} Download;

typedef struct {
    const char *url;
    bool anywhere;      /* it may be led to any https URL */
    const char *bearer; /* for `url` alone */
    const char *accept;
} Fetch;

/* A query may hold a signature, which neither a source nor a message has any use for. */
static char *without_query(const char *url)
{
    return g_strndup(url, strcspn(url, "?#"));
}

static bool check_place(const Download *download, const char *url, bool anywhere, GError **error)
{
    g_autofree char *place = without_query(url);
    return (anywhere && g_str_has_prefix(url, "https://")) ||
           chart_is_within(download->sources, place) ||
           fault_set(error, FAULT_REFUSED,
                     "it leads to %s, which is not in the Venue's chartSources",
                     *place ? place : "a broken URL");
}

static bool get_once(const Download *download, const Fetch *fetch, HttpReply *reply, GError **error)
{
    g_autoptr(GUri) url = g_uri_parse(fetch->url, G_URI_FLAGS_ENCODED, NULL);
    if (!url || !g_uri_get_host(url))
        return fault_set(error, FAULT_REFUSED, "it leads to something that is no URL");
    g_autofree char *origin = g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(url), NULL,
                                         g_uri_get_host(url), g_uri_get_port(url), "", NULL, NULL);
    g_autofree char *path = g_strjoin("?", g_uri_get_path(url), g_uri_get_query(url), NULL);
    g_autoptr(Http) http = http_new(&(HttpOptions){origin, .reply_limit = SIZE_LIMIT}, error);

    http_reply_clear(reply);
    reply->headers = json_object();
    const HttpRequest request = {"GET", path, download->end - clock_now(),
                                 (const char *const[]){fetch->accept, NULL},
                                 .bearer = fetch->bearer};
    g_autoptr(GError) failure = NULL;
    if (!http || http_send(http, &request, reply, &failure))
        return http;
    /* libcurl's words hold times, which differ from try to try. */
    g_autofree char *headline = fault_headline(failure);
    return fault_set(error, FAULT_REFUSED, "%s", headline);
}

static bool check_found(const HttpReply *reply, const char *url, GError **error)
{
    g_autofree char *place = without_query(url);
    return reply->status == 200 ||
           fault_set(error, FAULT_REFUSED, "%s answered with HTTP status %ld", place,
                     reply->status);
}

static char *resolve(const char *base, const char *reference)
{
    char *url = g_uri_resolve_relative(base, reference, G_URI_FLAGS_ENCODED, NULL);
    return url ? url : g_strdup("");
}

static bool get(const Download *download, Fetch fetch, HttpReply *reply, GError **error)
{
    g_autofree char *url = g_strdup(fetch.url);
    for (int hops = 0; hops <= MOST_REDIRECTS; hops++) {
        fetch.url = url;
        if (!get_once(download, &fetch, reply, error))
            return false;
        const char *location = json_text(reply->headers, "location");
        if (reply->status / 100 != 3 || !location)
            return check_found(reply, url, error);

        g_autofree char *previous = url;
        url = resolve(previous, location);
        fetch.bearer = NULL;
        if (!check_place(download, url, fetch.anywhere, error))
            return false;
    }
    return fault_set(error, FAULT_REFUSED, "it is redirected too often");
}

/* `digest` is a SHA-256 in hex, or NULL. */
static bool get_archive(const Download *download, Fetch fetch, const char *digest, Buffer *archive,
                        GError **error)
{
    g_auto(HttpReply) reply = {0};
    fetch.anywhere = digest;
    if (!get(download, fetch, &reply, error))
        return false;

    g_autofree char *actual = g_compute_checksum_for_data(
        G_CHECKSUM_SHA256, (const guchar *)reply.body.bytes, reply.body.length);
    if (digest && g_ascii_strcasecmp(actual, digest) != 0)
        return fault_set(error, FAULT_REFUSED,
                         "its archive has not the digest that its source gave");
    *archive = reply.body;
    reply.body = (Buffer){0};
    return true;
}

static bool from_repository(const Download *download, const char *url, const char *version,
                            Buffer *archive, GError **error)
{
    g_autofree char *index_url = resolve(url, "index.yaml");
    g_auto(HttpReply) reply = {0};
    if (!get(download, (Fetch){index_url}, &reply, error))
        return false;
    g_autoptr(json_t) documents =
        reply.body.length ? yaml_to_json(reply.body.bytes, reply.body.length, NULL) : NULL;
    const json_t *entries = json_at(json_array_get(documents, 0), "entries");
    if (!entries)
        return fault_set(error, FAULT_REFUSED, "%s is no index of at most 4 MiB", index_url);

    const json_t *entry =
        json_find(json_object_get(entries, strrchr(url, '/') + 1), "version", version);
    const char *reference = json_string_value(json_array_get(json_at(entry, "urls"), 0));
    if (!reference)
        return fault_set(error, FAULT_REFUSED, "its repository has no version %s of it", version);
    g_autofree char *archive_url = resolve(index_url, reference);
    const char *digest = json_text_or(entry, "digest", NULL);
    return check_place(download, archive_url, digest, error) &&
           get_archive(download, (Fetch){archive_url}, digest, archive, error);
}

static char *challenge_parameter(const char *challenge, const char *name)
{
    g_autofree char *pattern = g_strconcat("\\b", name, "=\"([!#-~]*)\"", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, challenge, 0, &match) ? g_match_info_fetch(match, 1) : g_strdup("");
}

/* Even a public registry wants a token, which it gives to anyone. */
static char *get_token(const Download *download, const char *challenge, const char *repository,
                       GError **error)
{
    g_autofree char *realm = challenge_parameter(challenge, "realm");
    g_autofree char *service = challenge_parameter(challenge, "service");
    if (!g_str_has_prefix(challenge, "Bearer ") || !g_str_has_prefix(realm, "https://")) {
        fault_set(error, FAULT_REFUSED, "its registry wants a login");
        return NULL;
    }

    g_autoptr(GString) url = g_string_new(realm);
    g_string_append_printf(
        url, "%cscope=repository:%s:pull&service=", strchr(realm, '?') ? '&' : '?', repository);
    g_string_append_uri_escaped(url, service, NULL, FALSE);
    g_auto(HttpReply) reply = {0};
    if (!get(download, (Fetch){url->str}, &reply, error))
        return NULL;

    g_autoptr(json_t) grant = buffer_to_json(&reply.body);
    const char *token = json_text_or(grant, "token", json_text_or(grant, "access_token", ""));
    return g_strndup(token, strcspn(token, "\r\n"));
}

static bool from_registry(const Download *download, const char *url, const char *version,
                          Buffer *archive, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(url + strlen("oci://"), "/", 2);
    g_autofree char *root = g_strdup_printf("https://%s/v2/%s", parts[0], parts[1]);
    g_autofree char *tag = g_strdelimit(g_strdup(version), "+", '_');
    g_autofree char *manifest_url = g_strconcat(root, "/manifests/", tag, NULL);
    Fetch fetch = {manifest_url, .accept = "Accept: application/vnd.oci.image.manifest.v1+json"};

    g_auto(HttpReply) reply = {0};
    g_autoptr(GError) failure = NULL;
    g_autoptr(SecretText) token = NULL;
    if (!get(download, fetch, &reply, &failure)) {
        if (reply.status != 401)
            return fault_pass(error, &failure);
        fetch.bearer = token = get_token(
            download, json_text_or(reply.headers, "www-authenticate", ""), parts[1], error);
        if (!token || !get(download, fetch, &reply, error))
            return false;
    }

    g_autoptr(json_t) manifest = buffer_to_json(&reply.body);
    const char *digest = json_text_or(
        json_find(json_at(manifest, "layers"), "mediaType", CHART_LAYER), "digest", "");
    if (!g_regex_match_simple("\\Asha256:[0-9a-f]{64}\\z", digest, 0, 0))
        return fault_set(error, FAULT_REFUSED, "what its registry has there is no chart");
    g_autofree char *blob_url = g_strconcat(root, "/blobs/", digest, NULL);
    return get_archive(download, (Fetch){blob_url, .bearer = token}, digest + strlen("sha256:"),
                       archive, error);
}

bool chart_download(const json_t *sources, const char *url, const char *version, Buffer *archive,
                    GError **error)
{
    const Download download = {sources, clock_now() + DEADLINE};
    g_autoptr(GError) failure = NULL;
    if (check_place(&download, url, false, &failure) &&
        (!version ? get_archive(&download, (Fetch){url}, NULL, archive, &failure)
         : g_str_has_prefix(url, "oci://")
             ? from_registry(&download, url, version, archive, &failure)
             : from_repository(&download, url, version, archive, &failure)))
        return true;
    return fault_set(error, FAULT_REFUSED, "the chart cannot be fetched: %s", failure->message);
}
