/* The work queue. It holds names, and never runs one name twice at once. Any thread may call.
 *
 * Namespaces take turns, among the jobs that are ready and at each lane.
 *
 * A worker never waits for its turn at something. It enters a lane, which lets a few jobs in at a
 * time; if the lane is full it returns, and its job runs again from the top when its turn comes. */
#pragma once

#include "common/clock.h"

typedef struct Queue Queue;
typedef struct Job Job;

/* What to do for a name. It must outlive the queue's jobs. */
typedef struct {
    void (*run)(Job *job, void *context);
    void *context;
} Task;

typedef enum {
    PRIORITY_GRANTED, /* the queue's own: it was given a turn, which is idle until it runs */
    PRIORITY_URGENT,  /* someone is waiting for it */
    PRIORITY_ROUTINE, /* probably nothing to do */
    PRIORITY_COUNT,
} Priority;

Queue *queue_new(void);
void queue_free(Queue *queue);

/* If the job is running, it runs once more afterwards. If it waits at a lane, an urgent add or a
 * timer runs it now, at the cost of its place in that line. */
void queue_add(Queue *queue, const Task *task, const char *name, Priority priority);

/* Of two delays for one job, the earlier stands. Any run of the job cancels it. */
void queue_add_after(Queue *queue, const Task *task, const char *name, Micros delay);

/* Waits for a job and runs it. False once the queue is closed, or for a dismissed worker. */
bool queue_work(Queue *queue);
void queue_dismiss(Queue *queue, unsigned workers);

/* How many of the jobs under way have been calling a server for longer than that. */
unsigned queue_count_calls(Queue *queue, Micros older_than);

/* Starts no more jobs, and waits for those that run. False if some outlast `patience`. */
bool queue_close(Queue *queue, Micros patience);

/* The rest is for a job's own `run`. */

const char *job_name(const Job *job);
/* For a long run: whether the queue has closed, and waits for it to end. */
bool job_is_unwanted(const Job *job);
void job_again(Job *job, Micros delay);

/* Runs the job again after a delay that doubles with each retry in a row, up to `longest`. */
void job_retry(Job *job, Micros longest);

/* Once a run at most. */
void job_at_end(Job *job, GDestroyNotify function, void *data);

/* Says that the rest of the run may wait on a server other than Kubernetes, as entering a lane
 * does. If that takes long, another worker takes this one's place. */
void job_calls_out(Job *job);

/* Takes one of the lane's `width` turns until the run ends. On false the run should end at once.
 * A waiting job keeps the lanes that it has entered, so all jobs must enter lanes in one order. */
bool job_enter(Job *job, const char *lane, unsigned width);
