/* Linked into each program that is built with ThreadSanitizer. GLib and jansson are not, so it
 * cannot see the order that their reference counts and locks give. This tells it. */
#include "common/base.h"

/* From sanitizer/tsan_interface.h, which the linter's clang lacks. */
void __tsan_acquire(void *address);
void __tsan_release(void *address);

void __real_g_atomic_rc_box_release_full(void *box, GDestroyNotify clear);
void __wrap_g_atomic_rc_box_release_full(void *box, GDestroyNotify clear);
void __wrap_g_ref_string_release(char *text);
const char *__real_g_intern_string(const char *text);
const char *__wrap_g_intern_string(const char *text);
void __real_json_delete(json_t *json);
void __wrap_json_delete(json_t *json);

static _Thread_local GDestroyNotify pending_clear;

static void clear_as_last(void *box)
{
    __tsan_acquire(box);
    if (pending_clear)
        pending_clear(box);
}

void __wrap_g_atomic_rc_box_release_full(void *box, GDestroyNotify clear)
{
    pending_clear = clear;
    __tsan_release(box);
    __real_g_atomic_rc_box_release_full(box, clear_as_last);
}

/* Tranche interns none. */
void __wrap_g_ref_string_release(char *text)
{
    __wrap_g_atomic_rc_box_release_full(text, NULL);
}

/* In place of GLib's own lock. */
const char *__wrap_g_intern_string(const char *text)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    LOCKED(&mutex);
    return __real_g_intern_string(text);
}

void __wrap_json_delete(json_t *json)
{
    __tsan_acquire((void *)&json->refcount);
    __real_json_delete(json);
}

/* GLib makes some of its own locks on first use, and publishes them unseen. */
__attribute__((constructor)) static void use_each_lock(void)
{
    g_error_free(g_error_new_literal(G_FILE_ERROR, 0, ""));
}
