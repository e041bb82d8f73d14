#include "common/hash.h"

#define PRIME ((1ULL << 31) - 1)

static uint64_t point;

static void choose_point(void)
{
    point = g_random_int_range(256, PRIME);
}

/* The text as a polynomial. Two of them agree at few points, and nobody knows which is used. */
guint hash_text(const void *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_point);

    uint64_t hash = 0;
    for (const unsigned char *c = text; *c; c++)
        hash = (hash * point + *c) % PRIME;
    return (guint)hash;
}
