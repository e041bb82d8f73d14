/* Holds thousands of short texts that are much alike, in a fifth of the memory.
 *
 * Each is too short to deflate by itself. So one is kept whole as a model, and those that follow
 * are deflated with it as their dictionary. */
#pragma once

#include "common/base.h"

/* Starts zeroed but for its lock. Any thread may call. */
typedef struct {
    pthread_mutex_t lock;
    GRefString *model;
    unsigned uses;
} Packer;

void packer_clear(Packer *packer);

/* It does not change, and may outlive its packer. */
typedef struct Packed Packed;

Packed *packed_new(Packer *packer, const char *text);
Packed *packed_copy(const Packed *packed);
void packed_free(Packed *packed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Packed, packed_free)

/* The caller frees it. This and the two above take NULL for none. */
char *packed_text(const Packed *packed);
