/* The list and the watch of one kind. The first line of an input is the list, and the rest is the
 * watch's stream. The link puts the functions below in place of the HTTP loop's. */
#include "fuzz.h"

#include "adapters/kubernetes/feed.h"
#include "adapters/kubernetes/intake.h"

__typeof__(http_stream_start) __wrap_http_stream_start;
__typeof__(http_stream_ended) __wrap_http_stream_ended;
__typeof__(http_stream_free) __wrap_http_stream_free;

static Kubeconfig *config;
static HttpReply *open_reply; /* of the call under way */
static int calls;
static bool has_ended;

HttpStream *__wrap_http_stream_start(HttpLoop *loop G_GNUC_UNUSED, const Http *http G_GNUC_UNUSED,
                                     const HttpRequest *request G_GNUC_UNUSED, HttpReply *reply)
{
    calls++;
    has_ended = false;
    open_reply = reply;
    return (HttpStream *)reply;
}

bool __wrap_http_stream_ended(const HttpStream *stream G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return has_ended;
}

void __wrap_http_stream_free(HttpStream *stream G_GNUC_UNUSED)
{
    open_reply = NULL;
}

/* Keeps a copy of the store from its reports alone, as the reconcilers' knowledge is. */
static void follow(const char *key, const json_t *before, const json_t *after, void *copy)
{
    require_equal(before, json_object_get(copy, key));
    if (after)
        json_object_set_new(copy, key, json_deep_copy(after));
    else
        json_object_del(copy, key);
}

/* Stops where the feed hangs up. */
static void answer(Feed *feed, const char *bytes, size_t length, size_t piece)
{
    const int call = calls;
    for (size_t at = 0; at < length && open_reply && calls == call; at += piece) {
        open_reply->status = 200;
        buffer_append(&open_reply->body, bytes + at, MIN(piece, length - at));
        has_ended = at + piece >= length;
        feed_step(feed);
    }
}

/* What the store holds in the end. */
static json_t *take_in(const char *text, size_t length, size_t piece)
{
    static const KubeKind slices = {"tranche.dev/v1alpha1", "Slice", "slices"};
    json_t *copy = json_object();
    Kube *kube = kube_new(config, SECOND);
    Store *store = store_new(&(StoreOptions){.kind = &slices, .changed = follow, .context = copy});
    Feed *feed = feed_new(kube, NULL, store, MINUTE);

    const size_t list = strcspn(text, "\n");
    feed_step(feed);
    answer(feed, text, list, piece);
    if (feed_synced(feed) && list < length)
        answer(feed, text + list + 1, length - list - 1, piece);

    g_autoptr(GPtrArray) keys = store_keys(store, NULL);
    REQUIRE(keys->len == json_object_size(copy), "%s", json_to_text(copy));
    array_each (char, key, keys) {
        g_autoptr(json_t) object = store_get(store, key);
        require_equal(object, json_object_get(copy, key));
    }
    feed_free(feed);
    store_free(store);
    kube_free(kube);
    return copy;
}

static void run(const char *text, size_t length)
{
    g_autoptr(json_t) at_once = take_in(text, length, length);
    g_autoptr(json_t) in_pieces = take_in(text, length, 1 + length % 61);
    require_equal(in_pieces, at_once);
}

static void sow(void)
{
    g_autoptr(json_t) documents = documents_in("tests/fuzz/seeds/kubeconfigs.yaml");
    config = kubeconfig_read(json_array_get(documents, 0), NULL);
    seed_files("tests/fuzz/seeds/watch.txt");
}

FUZZ_TARGET(watch, run, sow, .runs = 1000, .is_data = true)
