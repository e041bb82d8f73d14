/* The threads that run the queue's jobs. One more is started for each that a server keeps waiting,
 * so those that hang leave the rest of the work its usual number. Only one thread may call. */
#pragma once

#include "controller/runtime/lease.h"
#include "controller/runtime/queue.h"

typedef struct Workers Workers;

/* They take jobs for as long as the Lease is held. */
Workers *workers_new(Queue *queue, Lease *lease);

/* Starts and ends threads as needed. Call it several times a second. */
void workers_tend(Workers *workers);

/* Waits for every thread to end, so close the queue first. */
void workers_free(Workers *workers);
