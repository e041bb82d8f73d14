#include "controller/runtime/queue.h"

#include "common/metrics.h"
#include "controller/runtime/line.h"

/* Short enough to hide a lost race, long enough that a failing job does not spin. */
#define FIRST_RETRY (100 * MILLISECOND)
/* How often in a row the jobs of one priority let those of a higher one go first. */
#define MOST_PASSED_OVER 3

static const Metric depth_metric = {"tranche_queue_depth", "Jobs that wait for a worker or a turn.",
                                    METRIC_GAUGE};

typedef struct {
    char *name;
    unsigned width;
    unsigned inside; /* turns that are in use or granted */
    Line parked;
} Lane;

typedef enum {
    JOB_IDLE, /* exists only for its timer */
    JOB_READY,
    JOB_RUNNING,
    JOB_PARKED,
} JobState;

struct Job {
    Queue *queue;
    const Task *task;
    char *name;
    JobState state;
    Priority priority;
    Spot spot; /* among the ready, or at a lane */

    GSequenceIter *timer;
    Micros due;
    unsigned retries;
    bool retried;     /* in this run */
    bool repeat;      /* added again during this run */
    Micros called_at; /* when this run began to call a server, if it is in `calling` */
    GList call;
    GDestroyNotify at_end;
    void *end_data;

    GSList *entered;  /* lanes that this run has entered */
    GSList *granted;  /* lanes in which it has a turn that this run has not used yet */
    Lane *blocked_by; /* the lane in whose `parked` it is */
};

struct Queue {
    pthread_mutex_t mutex; /* guards the queue, and what a job's own run does not own */
    pthread_cond_t work;
    pthread_cond_t quiet;
    GHashTable *jobs;
    GHashTable *lanes; /* only those with a job inside or at the door */
    Line ready[PRIORITY_COUNT];
    unsigned passed_over[PRIORITY_COUNT];
    GQueue calling;
    GSequence *timers;
    unsigned running;
    unsigned parked;
    unsigned dismissed;
    bool closed;
};

static guint job_hash(const void *job)
{
    return g_str_hash(((const Job *)job)->name) ^ g_direct_hash(((const Job *)job)->task);
}

static gboolean job_equal(const void *left, const void *right)
{
    const Job *a = left, *b = right;
    return a->task == b->task && same(a->name, b->name);
}

static void job_free(void *data)
{
    Job *job = data;
    g_slist_free(job->entered);
    g_slist_free(job->granted);
    g_free(job->name);
    g_free(job);
}

static void lane_free(void *data)
{
    Lane *lane = data;
    line_clear(&lane->parked);
    g_free(lane->name);
    g_free(lane);
}

Queue *queue_new(void)
{
    Queue *queue = g_new(Queue, 1);
    *queue = (Queue){
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .work = PTHREAD_COND_INITIALIZER,
        .quiet = PTHREAD_COND_INITIALIZER,
        .jobs = g_hash_table_new_full(job_hash, job_equal, job_free, NULL),
        .lanes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, lane_free),
        .timers = g_sequence_new(NULL),
    };
    return queue;
}

void queue_free(Queue *queue)
{
    for (Priority priority = 0; priority < PRIORITY_COUNT; priority++)
        line_clear(&queue->ready[priority]);
    g_sequence_free(queue->timers);
    g_hash_table_unref(queue->lanes);
    g_hash_table_unref(queue->jobs);
    g_free(queue);
}

static Job *find_or_make(Queue *queue, const Task *task, const char *name)
{
    Job *job = g_hash_table_lookup(queue->jobs, &(Job){.task = task, .name = (char *)name});
    if (!job) {
        job = g_new(Job, 1);
        *job = (Job){.queue = queue, .task = task, .name = g_strdup(name)};
        g_hash_table_add(queue->jobs, job);
    }
    return job;
}

static void make_ready(Job *job, Priority priority)
{
    job->state = JOB_READY;
    job->priority = priority;
    line_join(&job->queue->ready[priority], &job->spot, job, job->name);
    pthread_cond_signal(&job->queue->work);
}

static void admit(Queue *queue, Lane *lane);

static void leave_line(Job *job)
{
    line_leave(&job->spot);
    job->queue->parked--;
    job->blocked_by = NULL;
}

static void wake(Job *job, Priority priority)
{
    if (job->state == JOB_PARKED && priority == PRIORITY_URGENT) {
        /* It may no longer need the lane, which may be stuck on a server that hangs. */
        Lane *lane = job->blocked_by;
        leave_line(job);
        make_ready(job, priority);
        admit(job->queue, lane);
    } else if (job->state == JOB_IDLE) {
        make_ready(job, priority);
    } else if (job->state == JOB_RUNNING) {
        job->priority = job->repeat ? MIN(job->priority, priority) : priority;
        job->repeat = true;
    } else if (job->state == JOB_READY && priority < job->priority) {
        line_leave(&job->spot);
        make_ready(job, priority);
    }
}

static int by_due(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const Job *a = left, *b = right;
    return (a->due > b->due) - (a->due < b->due);
}

static void set_timer(Job *job, Micros delay)
{
    Micros due = clock_now() + delay;
    if (job->timer && job->due <= due)
        return;

    g_clear_pointer(&job->timer, g_sequence_remove);
    job->due = due;
    job->timer = g_sequence_insert_sorted(job->queue->timers, job, by_due, NULL);
    if (g_sequence_iter_is_begin(job->timer))
        pthread_cond_signal(&job->queue->work);
}

void queue_add(Queue *queue, const Task *task, const char *name, Priority priority)
{
    LOCKED(&queue->mutex);
    wake(find_or_make(queue, task, name), priority);
}

void queue_add_after(Queue *queue, const Task *task, const char *name, Micros delay)
{
    LOCKED(&queue->mutex);
    set_timer(find_or_make(queue, task, name), delay);
}

/* Wakes the jobs that are due, and returns how long it is until the next one. */
static Micros fire_timers(Queue *queue)
{
    Micros now = clock_now();
    while (!g_sequence_is_empty(queue->timers)) {
        Job *job = g_sequence_get(g_sequence_get_begin_iter(queue->timers));
        if (job->due > now)
            return job->due - now;
        g_clear_pointer(&job->timer, g_sequence_remove);
        /* Urgent, or retries and drift checks would wait out each flood of routine work. */
        wake(job, PRIORITY_URGENT);
    }
    return 60 * MINUTE;
}

/* From the highest priority that has a job, unless a lower one has waited long enough. */
static Job *pop_ready(Queue *queue)
{
    Priority chosen = PRIORITY_COUNT;
    unsigned depth = queue->parked;
    for (Priority priority = 0; priority < PRIORITY_COUNT; priority++) {
        depth += queue->ready[priority].length;
        if (queue->ready[priority].length &&
            (chosen == PRIORITY_COUNT || ++queue->passed_over[priority] > MOST_PASSED_OVER))
            chosen = priority;
    }
    metric_record(&depth_metric, depth - (chosen != PRIORITY_COUNT));
    if (chosen == PRIORITY_COUNT)
        return NULL;

    Job *job = line_first(&queue->ready[chosen]);
    line_leave(&job->spot);
    queue->passed_over[chosen] = 0;
    return job;
}

static Job *take(Queue *queue)
{
    LOCKED(&queue->mutex);
    while (!queue->closed) {
        if (queue->dismissed) {
            queue->dismissed--;
            break;
        }
        Micros until_next = fire_timers(queue);
        Job *job = pop_ready(queue);
        if (!job) {
            clock_wait(&queue->work, &queue->mutex, until_next);
            continue;
        }

        g_clear_pointer(&job->timer, g_sequence_remove);
        job->state = JOB_RUNNING;
        job->repeat = job->retried = false;
        queue->running++;
        /* This worker may have been the only one that knew when the next timer is due. */
        if (!g_sequence_is_empty(queue->timers))
            pthread_cond_signal(&queue->work);
        return job;
    }
    return NULL;
}

/* Gives the lane's free turns to the jobs that are next in line, and drops it once unused. */
static void admit(Queue *queue, Lane *lane)
{
    while (lane->inside < lane->width && lane->parked.length) {
        Job *job = line_first(&lane->parked);
        if (job->state == JOB_RUNNING)
            return; /* turned away a moment ago; it calls this again as it ends */

        leave_line(job);
        lane->inside++;
        job->granted = g_slist_prepend(job->granted, lane);
        make_ready(job, PRIORITY_GRANTED);
    }
    if (!lane->inside)
        g_hash_table_remove(queue->lanes, lane->name);
}

static void leave_lanes(Queue *queue, GSList **held)
{
    g_autoptr(GSList) lanes = g_steal_pointer(held);
    for (GSList *link = lanes; link; link = link->next) {
        Lane *lane = link->data;
        lane->inside--;
        admit(queue, lane);
    }
}

static void finish(Queue *queue, Job *job)
{
    LOCKED(&queue->mutex);
    if (--queue->running == 0)
        pthread_cond_broadcast(&queue->quiet);
    if (g_steal_pointer(&job->call.data))
        g_queue_unlink(&queue->calling, &job->call);

    leave_lanes(queue, &job->granted);
    if (job->blocked_by) {
        job->state = JOB_PARKED;
        job->granted = g_steal_pointer(&job->entered);
        admit(queue, job->blocked_by);
        if (job->repeat)
            wake(job, job->priority);
        return;
    }

    leave_lanes(queue, &job->entered);
    job->retries = job->retried ? job->retries + 1 : 0;
    job->state = JOB_IDLE;
    if (job->repeat)
        make_ready(job, job->priority);
    else if (!job->timer)
        g_hash_table_remove(queue->jobs, job);
}

bool queue_work(Queue *queue)
{
    Job *job = take(queue);
    if (!job)
        return false;
    job->task->run(job, job->task->context);
    if (job->at_end)
        job->at_end(job->end_data);
    job->at_end = NULL;
    finish(queue, job);
    return true;
}

void queue_dismiss(Queue *queue, unsigned workers)
{
    LOCKED(&queue->mutex);
    queue->dismissed += workers;
    pthread_cond_broadcast(&queue->work);
}

unsigned queue_count_calls(Queue *queue, Micros older_than)
{
    LOCKED(&queue->mutex);
    Micros before = clock_now() - older_than;
    unsigned count = 0;
    for (const GList *link = queue->calling.head; link; link = link->next)
        count += ((const Job *)link->data)->called_at < before;
    return count;
}

bool queue_close(Queue *queue, Micros patience)
{
    LOCKED(&queue->mutex);
    queue->closed = true;
    pthread_cond_broadcast(&queue->work);

    Micros deadline = clock_now() + patience;
    while (queue->running && clock_now() < deadline)
        clock_wait(&queue->quiet, &queue->mutex, deadline - clock_now());
    return !queue->running;
}

const char *job_name(const Job *job)
{
    return job->name;
}

bool job_is_unwanted(const Job *job)
{
    LOCKED(&job->queue->mutex);
    return job->queue->closed;
}

void job_again(Job *job, Micros delay)
{
    LOCKED(&job->queue->mutex);
    set_timer(job, delay);
}

void job_retry(Job *job, Micros longest)
{
    LOCKED(&job->queue->mutex);
    job->retried = true;
    Micros delay = MIN(FIRST_RETRY << MIN(job->retries, 20), longest);
    /* Jobs that failed together should not all return together. */
    set_timer(job, (Micros)((double)delay * g_random_double_range(0.8, 1.0)));
}

void job_at_end(Job *job, GDestroyNotify function, void *data)
{
    g_assert(!job->at_end);
    job->at_end = function;
    job->end_data = data;
}

static void note_call(Job *job)
{
    if (job->call.data)
        return;
    job->call.data = job;
    job->called_at = clock_now();
    g_queue_push_tail_link(&job->queue->calling, &job->call);
}

void job_calls_out(Job *job)
{
    LOCKED(&job->queue->mutex);
    note_call(job);
}

bool job_enter(Job *job, const char *lane_name, unsigned width)
{
    Queue *queue = job->queue;
    LOCKED(&queue->mutex);
    g_assert(!job->blocked_by);

    Lane *lane = g_hash_table_lookup(queue->lanes, lane_name);
    if (!lane) {
        lane = g_new(Lane, 1);
        *lane = (Lane){.name = g_strdup(lane_name), .width = width};
        g_hash_table_insert(queue->lanes, lane->name, lane);
    }
    if (g_slist_find(job->entered, lane))
        return true;

    if (g_slist_find(job->granted, lane)) {
        job->granted = g_slist_remove(job->granted, lane);
    } else if (lane->inside < lane->width && !lane->parked.length) {
        lane->inside++;
    } else {
        job->blocked_by = lane;
        line_join(&lane->parked, &job->spot, job, job->name);
        queue->parked++;
        return false;
    }
    job->entered = g_slist_prepend(job->entered, lane);
    note_call(job);
    return true;
}
