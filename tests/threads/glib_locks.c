/* Tells ThreadSanitizer of GLib's locks and reference counts, whose futexes and atomics it cannot see. That build links
 * GLib's archive, so that the linker also sends here what GLib's queues and pools call. Nothing is suppressed. */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define WRAP(type, name, ...)                                                                                          \
    type __real_##name(__VA_ARGS__);                                                                                   \
    type __wrap_##name(__VA_ARGS__);                                                                                   \
    type __wrap_##name(__VA_ARGS__)

static void note_unlock(GMutex *mutex)
{
    __tsan_mutex_pre_unlock(mutex, 0);
    __tsan_mutex_post_unlock(mutex, 0);
}

static void note_lock(GMutex *mutex, unsigned flags)
{
    __tsan_mutex_pre_lock(mutex, flags);
    __tsan_mutex_post_lock(mutex, flags, 0);
}

WRAP(void, g_mutex_lock, GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    note_lock(mutex, 0);
}

WRAP(gboolean, g_mutex_trylock, GMutex *mutex)
{
    gboolean locked = __real_g_mutex_trylock(mutex);
    if (locked)
        note_lock(mutex, __tsan_mutex_try_lock);
    return locked;
}

WRAP(void, g_mutex_unlock, GMutex *mutex)
{
    note_unlock(mutex);
    __real_g_mutex_unlock(mutex);
}

WRAP(void, g_mutex_clear, GMutex *mutex)
{
    __tsan_mutex_destroy(mutex, 0);
    __real_g_mutex_clear(mutex);
}

WRAP(void, g_cond_wait, GCond *condition, GMutex *mutex)
{
    note_unlock(mutex);
    __real_g_cond_wait(condition, mutex);
    note_lock(mutex, 0);
}

WRAP(gboolean, g_cond_wait_until, GCond *condition, GMutex *mutex, gint64 end)
{
    note_unlock(mutex);
    gboolean signalled = __real_g_cond_wait_until(condition, mutex, end);
    note_lock(mutex, 0);
    return signalled;
}

WRAP(void, g_once_init_leave, volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    __real_g_once_init_leave(location, result);
}

WRAP(gboolean, g_atomic_ref_count_dec, gatomicrefcount *count)
{
    return __atomic_fetch_sub(count, 1, __ATOMIC_ACQ_REL) == 1;
}

/* GLib finds the temporary folder and makes its errors' lock once, behind atomics that are compiled into it, so have
 * that done before there are threads. */
WRAP(int, main, int count, char **words)
{
    g_assert_nonnull(g_get_tmp_dir());
    g_error_free(g_error_new_literal(G_FILE_ERROR, 0, "first"));
    return __real_main(count, words);
}
