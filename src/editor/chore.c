#include "editor/chore.h"

#include "base/lock.h"

struct PtChore {
    void (*task)(void *data);
    void *data;
    gint64 period;
    GThread *thread;
    GMutex lock;
    GCond changed;
    bool due, running, stopped;
};

static void *work(void *data)
{
    PtChore *chore = data;
    g_mutex_lock(&chore->lock);
    for (;;) {
        gint64 next = g_get_monotonic_time() + chore->period;
        while (!chore->due && !chore->stopped)
            if (!chore->period)
                g_cond_wait(&chore->changed, &chore->lock);
            else if (!g_cond_wait_until(&chore->changed, &chore->lock, next))
                break;
        if (chore->stopped)
            break;
        chore->due = false;
        chore->running = true;
        g_mutex_unlock(&chore->lock);
        chore->task(chore->data);
        g_mutex_lock(&chore->lock);
        chore->running = false;
        g_cond_broadcast(&chore->changed);
    }
    g_mutex_unlock(&chore->lock);
    return NULL;
}

PtChore *pt_chore_start(void (*task)(void *data), void *data, double period)
{
    PtChore *chore = g_new(PtChore, 1);
    *chore = (PtChore){.task = task, .data = data, .period = (gint64)(period * G_USEC_PER_SEC)};
    g_mutex_init(&chore->lock);
    g_cond_init(&chore->changed);
    chore->thread = g_thread_new("chore", work, chore);
    return chore;
}

void pt_chore_wake(PtChore *chore)
{
    PT_HOLD(&chore->lock);
    chore->due = true;
    g_cond_broadcast(&chore->changed);
}

bool pt_chore_stop(PtChore *chore, gint64 deadline)
{
    PT_HOLD(&chore->lock);
    chore->stopped = true;
    g_cond_broadcast(&chore->changed);
    while (chore->running && g_cond_wait_until(&chore->changed, &chore->lock, deadline))
        continue;
    return !chore->running;
}

void pt_chore_free(PtChore *chore)
{
    g_thread_join(chore->thread);
    g_cond_clear(&chore->changed);
    g_mutex_clear(&chore->lock);
    g_free(chore);
}
