/* Linked into each program that is built with ThreadSanitizer. GLib and jansson are not, so it
 * cannot see that the last to drop a reference comes after all the others. This tells it. */
#include <glib.h>
#include <jansson.h>
#include <sanitizer/tsan_interface.h>

void __real_g_atomic_rc_box_release_full(void *box, GDestroyNotify clear);
void __wrap_g_atomic_rc_box_release_full(void *box, GDestroyNotify clear);
void __wrap_g_ref_string_release(char *text);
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
