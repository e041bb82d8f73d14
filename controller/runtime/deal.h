/* Which replica should have which shard. Pure. */
#pragma once

#include "common/base.h"

typedef enum {
    DEAL_LEAVE,
    DEAL_GIVE,    /* to `holder` */
    DEAL_RECALL,  /* it is given to another once its holder has let go */
    DEAL_DISCARD, /* its Lease */
} DealStep;

typedef struct {
    const char *shard;
    const char *holder; /* NULL, or one that is not among the replicas, if it is free */
    bool is_wanted;     /* its SharedService or Venue exists */
    bool is_recalled;
    DealStep step;
    void *data; /* the caller's */
} Card;

/* Sets each card's step, so that the replicas, an array of identities, end with numbers of shards
 * that differ by one at most. It moves as few as it can. */
void deal(Card *cards, size_t count, const GPtrArray *replicas);
