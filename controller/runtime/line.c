#include "controller/runtime/line.h"

typedef struct Group {
    Line *line;
    char *name;
    GQueue spots;
    GList turn;
} Group;

static void group_free(void *data)
{
    Group *group = data;
    g_free(group->name);
    g_free(group);
}

void line_clear(Line *line)
{
    g_clear_pointer(&line->groups, g_hash_table_unref);
}

void line_join(Line *line, Spot *spot, void *item, const char *name)
{
    if (!line->groups)
        line->groups = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, group_free);

    g_autofree char *prefix = g_strndup(name, strcspn(name, "/"));
    Group *group = g_hash_table_lookup(line->groups, prefix);
    if (!group) {
        group = g_new(Group, 1);
        *group = (Group){.line = line, .name = g_steal_pointer(&prefix), .turn.data = group};
        g_hash_table_insert(line->groups, group->name, group);
        g_queue_push_tail_link(&line->turns, &group->turn);
    }
    *spot = (Spot){.link.data = item, .group = group};
    g_queue_push_tail_link(&group->spots, &spot->link);
    line->length++;
}

void line_leave(Spot *spot)
{
    Group *group = spot->group;
    Line *line = group->line;
    bool had_turn = line_first(line) == spot->link.data;
    g_queue_unlink(&group->spots, &spot->link);
    line->length--;

    if (!group->spots.length) {
        g_queue_unlink(&line->turns, &group->turn);
        g_hash_table_remove(line->groups, group->name);
    } else if (had_turn) {
        g_queue_push_tail_link(&line->turns, g_queue_pop_head_link(&line->turns));
    }
}

void *line_first(const Line *line)
{
    const Group *group = line->turns.head ? line->turns.head->data : NULL;
    return group ? group->spots.head->data : NULL;
}
