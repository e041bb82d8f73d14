#include "controller/admission/webhook.h"

#include "adapters/kubernetes/watcher.h"
#include "common/bulk.h"
#include "common/fault.h"
#include "common/json.h"
#include "common/log.h"
#include "common/metrics.h"
#include "controller/admission/certificate.h"
#include "controller/admission/review.h"
#include "controller/admission/trust.h"
#include "controller/server/server.h"

#include <malloc.h>

/* A stop waits for the call under way. */
#define API_DEADLINE (5 * SECOND)
#define RETRY_PERIOD (5 * SECOND)
#define LONG_REVIEW (20 * MILLISECOND)
#define MOST_VALUES 300000

static const KubeKind venues = {"tranche.dev/v1alpha1", "Venue", "venues"};

static const Metric reviews_metric = {"tranche_webhook_reviews_total",
                                      "Blueprints that the webhook was asked about.",
                                      METRIC_COUNTER,
                                      {"allowed"}};

struct Webhook {
    WebhookOptions options;
    char *host;
    Kube *kube;
    Store *providers; /* by Venue */
    Watcher *watcher;
    Identity *identity;
    Server *server;

    pthread_t keeper;
    pthread_mutex_t mutex;
    pthread_cond_t stop;
    bool stopping;
};

static json_t *keep_provider(const json_t *venue)
{
    return json_pack("{sO*}", "provider", json_at(venue, "spec.provider"));
}

static Reply answer_review(Webhook *webhook, const GString *body)
{
    if (bulk_exceeds(body->str, body->len, MOST_VALUES))
        return reply_say(413, "it has more than " G_STRINGIFY(MOST_VALUES) " values");

    g_autoptr(json_t) review = json_from_text(body->str);
    const json_t *request = json_at(review, "request");
    if (!json_text(request, "uid"))
        return reply_say(400, "send an AdmissionReview");

    g_autoptr(json_t) venue =
        store_get(webhook->providers, json_text_or(request, "object.spec.venue", ""));
    json_t *response = review_answer(request, json_text(venue, "provider"));
    metric_record(&reviews_metric, 1, json_flag(response, "allowed") ? "true" : "false");

    g_autoptr(json_t) answer = json_pack("{ss ss so}", "apiVersion", "admission.k8s.io/v1", "kind",
                                         "AdmissionReview", "response", response);
    return (Reply){200, "application/json", json_to_text(answer)};
}

static Reply post_review(const GString *body, void *webhook)
{
    Micros began = clock_now();
    Reply reply = answer_review(webhook, body);
    /* The allocator would keep the tens of megabytes that a large Blueprint took. */
    if (clock_now() - began > LONG_REVIEW)
        malloc_trim(0);
    return reply;
}

static bool rest(Webhook *webhook, Micros duration)
{
    LOCKED(&webhook->mutex);
    if (!webhook->stopping)
        clock_wait(&webhook->stop, &webhook->mutex, MIN(duration, webhook->options.interval));
    return !webhook->stopping;
}

static void *keep_trusted(void *data)
{
    Webhook *webhook = data;
    bool complained = false;
    Micros pause;
    do {
        g_autoptr(GError) error = NULL;
        bool mended = trust_mend(webhook->kube, webhook->options.namespace, webhook->host,
                                 webhook->identity, &error);
        bool raced = fault_is(error, FAULT_TAKEN) || fault_is(error, FAULT_STALE);
        if (!mended && !raced && !complained)
            log_warn("cannot keep the webhook's certificate; Blueprints may go in unchecked",
                     "error", error->message);
        complained = !mended && !raced;
        pause = mended ? webhook->options.interval : raced ? 100 * MILLISECOND : RETRY_PERIOD;
    } while (rest(webhook, pause));
    return NULL;
}

static void webhook_free(Webhook *webhook)
{
    server_stop(webhook->server);
    watcher_stop(webhook->watcher);
    identity_free(webhook->identity);
    store_free(webhook->providers);
    kube_free(webhook->kube);
    g_free(webhook->host);
    g_free(webhook);
}

Webhook *webhook_start(Kubeconfig *config, const WebhookOptions *options, GError **error)
{
    static const Route routes[] = {{"/blueprints", .post = post_review}, {0}};

    g_autofree char *host = options->host
                                ? g_strdup(options->host)
                                : g_strdup_printf(WEBHOOK_NAME ".%s.svc", options->namespace);
    if (!certificate_can_name(host)) {
        fault_set(error, FAULT_INVALID,
                  "--webhook-host: \"%s\" is no lower-case DNS name or IP address", host);
        return NULL;
    }

    Webhook *webhook = g_new(Webhook, 1);
    *webhook = (Webhook){
        .options = *options,
        .host = g_steal_pointer(&host),
        .kube = kube_new(config, API_DEADLINE),
        .providers = store_new(&(StoreOptions){.kind = &venues, .reduce = keep_provider}),
        .identity = identity_new(),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .stop = PTHREAD_COND_INITIALIZER,
    };
    webhook->server = server_start(&(ServerOptions){"webhook", options->listen, "--webhook-listen",
                                                    routes, webhook, webhook->identity},
                                   error);
    if (!webhook->server) {
        webhook_free(webhook);
        return NULL;
    }

    g_autoptr(GPtrArray) stores = g_ptr_array_new();
    g_ptr_array_add(stores, webhook->providers);
    webhook->watcher =
        watcher_start(webhook->kube, stores, MAX(2 * options->interval, 2 * SECOND), NULL, NULL);
    if (pthread_create(&webhook->keeper, NULL, keep_trusted, webhook) != 0)
        g_error("cannot start a thread");
    return webhook;
}

void webhook_stop(Webhook *webhook)
{
    {
        LOCKED(&webhook->mutex);
        webhook->stopping = true;
        pthread_cond_signal(&webhook->stop);
    }
    pthread_join(webhook->keeper, NULL);
    webhook_free(webhook);
}
