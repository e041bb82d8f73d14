/* A line in which groups take turns, so that a large one does not keep a small one waiting. Within
 * a group, the first to come is first. It has no lock. */
#pragma once

#include "common/base.h"

/* Zeroed, it is empty. */
typedef struct {
    GHashTable *groups; /* by name */
    GQueue turns;
    unsigned length;
} Line;

/* An item's place. It is part of the item, which is in one line at most. */
typedef struct {
    GList link;
    struct Group *group;
} Spot;

void line_clear(Line *line);

/* The group is `name` up to its first slash: the namespace, for an object's key. */
void line_join(Line *line, Spot *spot, void *item, const char *name);
void line_leave(Spot *spot);

/* The item whose turn it is, or NULL. Once that leaves, it is the next group's turn. */
void *line_first(const Line *line);
