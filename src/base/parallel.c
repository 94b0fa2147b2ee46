/* Threads claim tasks from one counter. The caller claims too and waits only for tasks already claimed, so a loop
 * never waits for a thread that the system has not yet run. Waiting spins briefly, since waking a sleeper takes
 * longer than many of our tasks do. */
#include "base/parallel.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
    MAX_THREADS = 256,
    SPIN_MICROSECONDS = 100,
};

struct PtPool {
    unsigned threads;
    GPtrArray *started;
    GMutex lock;
    GCond changed;
    atomic_uint sleepers, last_worker;
    atomic_bool closing;
    PtTask task;
    void *data;
    size_t count;
    atomic_size_t unclaimed, unfinished;
};

unsigned pt_thread_count(unsigned wanted)
{
    unsigned threads = wanted ? wanted : g_get_num_processors();
    return CLAMP(threads, 1, MAX_THREADS);
}

static bool has_work(PtPool *pool)
{
    return pool->unclaimed > 0 || pool->closing;
}

static bool has_finished(PtPool *pool)
{
    return pool->unfinished == 0;
}

static void wait_until(PtPool *pool, bool (*ready)(PtPool *))
{
    gint64 start = g_get_monotonic_time();
    while (g_get_monotonic_time() - start < SPIN_MICROSECONDS)
        if (ready(pool))
            return;

    g_mutex_lock(&pool->lock);
    pool->sleepers++;
    while (!ready(pool))
        g_cond_wait(&pool->changed, &pool->lock);
    pool->sleepers--;
    g_mutex_unlock(&pool->lock);
}

static void wake_sleepers(PtPool *pool)
{
    if (pool->sleepers == 0)
        return;
    g_mutex_lock(&pool->lock);
    g_cond_broadcast(&pool->changed);
    g_mutex_unlock(&pool->lock);
}

static void run_tasks(PtPool *pool, unsigned worker)
{
    size_t left = pool->unclaimed;
    while (left > 0) {
        if (!atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1))
            continue;
        pool->task(pool->count - left, worker, pool->data);
        if (--pool->unfinished == 0 && worker != 0)
            wake_sleepers(pool);
        left = pool->unclaimed;
    }
}

static void *serve(void *data)
{
    PtPool *pool = data;
    unsigned worker = ++pool->last_worker;
    while (!pool->closing) {
        run_tasks(pool, worker);
        wait_until(pool, has_work);
    }
    return NULL;
}

PtPool *pt_pool_new(unsigned threads)
{
    PtPool *pool = g_new0(PtPool, 1);
    pool->threads = pt_thread_count(threads);
    pool->started = g_ptr_array_new();
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->changed);
    return pool;
}

void pt_pool_free(PtPool *pool)
{
    if (!pool)
        return;
    pool->closing = true;
    wake_sleepers(pool);
    for (unsigned i = 0; i < pool->started->len; i++)
        g_thread_join(pool->started->pdata[i]);
    g_ptr_array_unref(pool->started);
    g_mutex_clear(&pool->lock);
    g_cond_clear(&pool->changed);
    g_free(pool);
}

unsigned pt_pool_threads(const PtPool *pool)
{
    return pool ? pool->threads : 1;
}

void pt_pool_run(PtPool *pool, size_t count, PtTask task, void *data)
{
    if (!pool || pool->threads == 1 || count <= 1) {
        for (size_t i = 0; i < count; i++)
            task(i, 0, data);
        return;
    }
    while (pool->started->len + 1 < MIN(pool->threads, count)) {
        GThread *thread = g_thread_try_new("worker", serve, pool, NULL);
        if (!thread)
            break; /* the threads that we have do the work */
        g_ptr_array_add(pool->started, thread);
    }
    pool->task = task;
    pool->data = data;
    pool->count = count;
    pool->unfinished = count;
    pool->unclaimed = count;
    wake_sleepers(pool);
    run_tasks(pool, 0);
    wait_until(pool, has_finished);
}

void pt_parallel_for(unsigned threads, size_t count, PtTask task, void *data)
{
    g_autoptr(PtPool) pool = pt_pool_new(threads);
    pt_pool_run(pool, count, task, data);
}
