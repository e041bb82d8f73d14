#include "controller/runtime/workers.h"

#include "common/metrics.h"

#include <stdatomic.h>

/* Workers mostly wait on servers, so there are more of them than cores. */
#define USUAL_WORKERS 16
#define MOST_WORKERS 512
#define LONG_CALL (100 * MILLISECOND)
/* A server that hangs is tried again and again, so the extra workers stay for a while. */
#define LINGER MINUTE

static const Metric workers_metric = {"tranche_workers", "Threads that run jobs.", METRIC_GAUGE};

typedef struct {
    const Workers *all;
    pthread_t thread;
    atomic_bool has_ended;
} Worker;

struct Workers {
    Queue *queue;
    Lease *lease;
    GPtrArray *threads;
    unsigned count;       /* less those that were told to end */
    unsigned most_needed; /* since the last review */
    Micros reviewed_at;
};

static void *work(void *data)
{
    Worker *worker = data;
    while (lease_held(worker->all->lease) && queue_work(worker->all->queue))
        continue;
    worker->has_ended = true;
    return NULL;
}

static void worker_free(void *data)
{
    Worker *worker = data;
    pthread_join(worker->thread, NULL);
    g_free(worker);
}

Workers *workers_new(Queue *queue, Lease *lease)
{
    Workers *workers = g_new(Workers, 1);
    *workers = (Workers){queue, lease, g_ptr_array_new_with_free_func(worker_free)};
    return workers;
}

void workers_free(Workers *workers)
{
    g_ptr_array_unref(workers->threads);
    g_free(workers);
}

static bool hire(Workers *workers)
{
    g_autofree Worker *worker = g_new0(Worker, 1);
    worker->all = workers;
    if (pthread_create(&worker->thread, NULL, work, worker) != 0)
        return false;
    g_ptr_array_add(workers->threads, g_steal_pointer(&worker));
    workers->count++;
    return true;
}

static void dismiss_the_spare(Workers *workers)
{
    if (workers->count > workers->most_needed) {
        queue_dismiss(workers->queue, workers->count - workers->most_needed);
        workers->count = workers->most_needed;
    }
    workers->most_needed = 0;
    workers->reviewed_at = clock_now();
}

void workers_tend(Workers *workers)
{
    unsigned needed = USUAL_WORKERS + queue_count_calls(workers->queue, LONG_CALL);
    needed = MIN(needed, MOST_WORKERS);
    /* A pod's limit on threads may be lower than ours. */
    while (workers->count < needed && hire(workers))
        continue;
    if (!workers->count)
        g_error("cannot start a thread");

    workers->most_needed = MAX(workers->most_needed, needed);
    if (clock_now() >= workers->reviewed_at + LINGER)
        dismiss_the_spare(workers);
    for (guint i = workers->threads->len; i-- > 0;)
        if (((Worker *)workers->threads->pdata[i])->has_ended)
            g_ptr_array_remove_index_fast(workers->threads, i);
    metric_record(&workers_metric, workers->threads->len);
}
