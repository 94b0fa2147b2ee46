/* Parallel-for on GLib threads. Tasks run in any order, so a result must depend on the task's index alone. */
#pragma once

#include <glib.h>

/* `worker` is below the thread count and is held by one thread at a time: use it to pick scratch space. */
typedef void (*PtTask)(size_t index, unsigned worker, void *data);

/* The number of threads that `wanted` stands for: 0 means one per processor that we may use. */
unsigned pt_thread_count(unsigned wanted);

/* How many blocks of `size` it takes to cover `count` items. */
static inline size_t pt_block_count(size_t count, size_t size)
{
    return (count + size - 1) / size;
}

/* Runs tasks 0 to count - 1 and returns when all have ended. The caller's thread is worker 0. */
void pt_parallel_for(unsigned threads, size_t count, PtTask task, void *data);

/* Threads kept between loops, for loops of only microseconds each. They start on first need. */
typedef struct PtPool PtPool;

PtPool *pt_pool_new(unsigned threads);
void pt_pool_free(PtPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtPool, pt_pool_free)

/* Both take NULL as a pool of the calling thread alone. A task must not run loops on its own pool. */
unsigned pt_pool_threads(const PtPool *pool);
void pt_pool_run(PtPool *pool, size_t count, PtTask task, void *data);
