/* What every file needs: GLib, jansson, scoped locks and loops. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Equality in which NULL is a value of its own. */
static inline bool same(const char *a, const char *b)
{
    return g_strcmp0(a, b) == 0;
}

static inline bool is_blank(const char *text)
{
    return !text || !*text;
}

static inline pthread_mutex_t *mutex_acquire(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void mutex_release(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* Holds `mutex` to the end of the block. Not GMutex, which ThreadSanitizer cannot see. */
#define LOCKED(mutex)                                                                              \
    __attribute__((cleanup(mutex_release), unused)) pthread_mutex_t *G_PASTE(held_, __LINE__) =    \
        mutex_acquire(mutex)

typedef struct {
    const GPtrArray *array;
    guint next;
} ArrayIterator;

static inline void *array_next(ArrayIterator *iterator)
{
    const GPtrArray *array = iterator->array;
    return array && iterator->next < array->len ? array->pdata[iterator->next++] : NULL;
}

/* Each loop declares `item`, borrowed from its container. Arrays may be NULL but hold no NULL. */
#define array_each(Type, item, array)                                                              \
    for (__typeof__(Type) *item, *item##_at = (void *)&(ArrayIterator){array};                     \
         (item = array_next((void *)item##_at));)

#define json_each(item, array)                                                                     \
    for (size_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0)                      \
        for (json_t * item; (item = json_array_get(array, item##_at)); item##_at++)

static inline GHashTableIter *table_begin(GHashTableIter *iterator, GHashTable *table)
{
    g_hash_table_iter_init(iterator, table);
    return iterator;
}

static inline void *table_next(void *iterator)
{
    void *value = NULL;
    return g_hash_table_iter_next(iterator, NULL, &value) ? value : NULL;
}

/* Over a table's values. The body may call table_remove_current(item). */
#define table_each(Type, item, table)                                                              \
    for (Type * item, *item##_at = (void *)table_begin(&(GHashTableIter){0}, table);               \
         (item = table_next((void *)item##_at));)
#define table_remove_current(item) g_hash_table_iter_remove((void *)item##_at)

/* A table from strings, which it owns, to arrays of borrowed pointers. */
static inline GHashTable *multimap_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static inline void multimap_add(GHashTable *table, const char *key, const void *item)
{
    GPtrArray *items = g_hash_table_lookup(table, key);
    if (!items)
        g_hash_table_insert(table, g_strdup(key), items = g_ptr_array_new());
    g_ptr_array_add(items, (void *)item);
}

/* Sorts a GPtrArray of strings. */
static inline int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}
