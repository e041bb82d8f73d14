/* Times the scheduler and the watch cache on as many Slices as its argument says. */
#include "adapters/kubernetes/intake.h"
#include "common/json.h"
#include "common/secret.h"
#include "controller/scheduler/scheduler.h"
#include "controller/tenancy/tenancy.h"

#include <malloc.h>
#include <stdio.h>

#define INSTANCES 200
#define NAMESPACES 1000
#define SERVICES 10

static void show_time(const char *title, Micros taken)
{
    printf("%s\t%f\tms\n", title, (double)taken / MILLISECOND);
}

static void count_placed(const Decision *decision, void *placed)
{
    *(size_t *)placed += decision->verdict == VERDICT_PLACED;
}

static void time_scheduler(size_t count)
{
    g_autoptr(json_t) labels = json_pack("{ss ss}", "tier", "standard", "region", "west");
    g_autoptr(json_t) selector = json_pack("{s{ss}}", "matchLabels", "tier", "standard");
    Candidate candidates[INSTANCES];
    for (size_t i = 0; i < INSTANCES; i++)
        candidates[i] = (Candidate){"any", labels, (int)(count / INSTANCES + 1), .ready = true};

    g_autoptr(GStringChunk) names = g_string_chunk_new(4096);
    g_autofree Request *requests = g_new(Request, count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *namespace = g_strdup_printf("team-%zu", i % NAMESPACES);
        requests[i] = (Request){g_string_chunk_insert_const(names, namespace), "default", selector,
                                .namespace_limit = UNLIMITED, .arrival = g_random_int()};
    }

    size_t placed = 0;
    Micros started = clock_now();
    scheduler_run(&(Round){STRATEGY_SPREAD, candidates, INSTANCES, requests, count}, count_placed,
                  &placed);
    show_time("Scheduler: placing all on " G_STRINGIFY(INSTANCES) " instances",
              clock_now() - started);
    g_assert(placed == count);
}

/* A Ready one as kubectl leaves it, with a random name. */
static json_t *new_slice(size_t number)
{
    g_autofree char *uid = g_uuid_string_random(), *name = secret_random_hex(10);
    g_autofree char *version = g_strdup_printf("%zu", number + 1);
    g_autofree char *namespace = g_strdup_printf("team-%zu", number % NAMESPACES);
    g_autofree char *service = g_strdup_printf("postgres-%zu", number % SERVICES);
    g_autofree char *instance = g_strdup_printf("pg-%d", g_random_int_range(0, INSTANCES));
    g_autofree char *made = clock_format(clock_wall() - g_random_int() * MILLISECOND);
    g_autofree char *message = g_strdup_printf("Secret \"%s\" has the credentials.", name);

    json_t *slice =
        json_pack("{ss ss s{ss ss} s{ss}}", "apiVersion", API_VERSION, "kind", "Slice", "metadata",
                  "name", name, "namespace", namespace, "spec", "service", service);
    g_autofree char *applied = json_to_text(slice);
    json_object_update_new(json_at(slice, "metadata"),
                           json_pack("{ss ss ss si s[s] s{ss}}", "uid", uid, "resourceVersion",
                                     version, "creationTimestamp", made, "generation", 1,
                                     "finalizers", OUR_PREFIX "finalizer", "annotations",
                                     "kubectl.kubernetes.io/last-applied-configuration", applied));
    json_object_set_new(slice, "status",
                        json_pack("{ss s{ss} si s[{ss ss ss ss ss si}]}", "instance", instance,
                                  "binding", "name", name, "observedGeneration", 1, "conditions",
                                  "type", "Ready", "status", "True", "reason", "Provisioned",
                                  "message", message, "lastTransitionTime", made,
                                  "observedGeneration", 1));
    return slice;
}

static size_t heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void time_cache(size_t count)
{
    size_t before = heap_in_use();
    Store *store = store_new(&(StoreOptions){&slice_kind, .index = slice_reconciler.index});
    Micros taken = 0;
    for (size_t i = 0; i < count; i++) {
        g_autoptr(json_t) slice = new_slice(i);
        Micros started = clock_now();
        store_watched_change(store, slice);
        taken += clock_now() - started;
    }
    show_time("Cache: taking all in", taken);
    printf("Cache: memory\t%f\tMB\n", (double)(heap_in_use() - before) / 1e6);

    Micros started = clock_now();
    g_autoptr(GPtrArray) keys = store_keys(store, NULL);
    g_assert(keys->len == count);
    array_each (char, key, keys)
        json_decref(store_get(store, key));
    show_time("Cache: reading each", clock_now() - started);

    g_autofree char *term = term_service("postgres-0");
    started = clock_now();
    g_ptr_array_unref(store_keys(store, term));
    show_time("Cache: finding a tenth by their service", clock_now() - started);
    store_free(store);
}

int main(int count, char **arguments)
{
    g_assert(count == 2);
    json_setup();
    time_scheduler(strtoul(arguments[1], NULL, 10));
    time_cache(strtoul(arguments[1], NULL, 10));
}
