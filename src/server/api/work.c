/* The threads that claim and do background work. This part of the server has no routes. */
#include "app/dashboard/digest.h"
#include "base/lock.h"
#include "server/metrics.h"
#include "server/work/tasks.h"
#include "store/notify.h"

#include <sys/resource.h>

#define LEASE (30 * G_TIME_SPAN_SECOND)
#define RENEW_EVERY (LEASE / 6)
#define LOOK_EVERY G_TIME_SPAN_SECOND

enum {
    LOWEST_PRIORITY = 19,
};

/* Each has its own threads, so that a verdict waits for neither pruning nor training. */
typedef enum {
    CREW_SWEEP,
    CREW_UPKEEP,
    CREW_DIGESTS,
    CREW_DISPATCH,
    CREW_TRAINING,
} Crew;

typedef struct {
    const char *name;
    Crew crew;
    bool (*run)(const PtServerTask *task, GError **error);
    int64_t period; /* 0 for work that is done once */
    const char *metric;
} Kind;

#define KIND(name, ...)                                                                                                \
    {                                                                                                                  \
        name, __VA_ARGS__, "portent_work_done_total{kind=\"" name "\"}"                                                \
    }

static const Kind kinds[] = {
    KIND(PT_WORK_SWEEP, CREW_SWEEP, pt_task_sweep, G_TIME_SPAN_MINUTE),
    KIND(PT_WORK_UPKEEP, CREW_UPKEEP, pt_task_upkeep, PT_UPKEEP_PERIOD),
    KIND(PT_WORK_DIGESTS, CREW_DIGESTS, pt_task_refresh_digests, PT_DIGEST_REFRESH),
    KIND(PT_WORK_DISPATCH, CREW_DISPATCH, pt_task_dispatch, 0),
    KIND(PT_WORK_TRAIN, CREW_TRAINING, pt_task_train, 0),
    KIND(PT_WORK_DEFECTS, CREW_TRAINING, pt_task_train_defects, 0),
};
static const Crew crews[] = {CREW_SWEEP, CREW_UPKEEP, CREW_DIGESTS, CREW_DISPATCH, CREW_DISPATCH, CREW_TRAINING};

typedef struct Workforce Workforce;

typedef struct {
    Workforce *force;
    Crew crew;
    GThread *thread;
    GMutex lock; /* of `held` */
    const PtWork *held;
} Worker;

struct Workforce {
    PtServer *server;
    PtSubscription *subscription;
    Worker workers[G_N_ELEMENTS(crews)];
    GThread *renewer;
    GMutex lock;
    GCond changed;
    unsigned calls; /* a worker that was busy sees by this that it missed one */
    int stopping, stopped;
};

static void call_workers(G_GNUC_UNUSED const char *kind, void *data)
{
    Workforce *force = data;
    PT_HOLD(&force->lock);
    force->calls++;
    g_cond_broadcast(&force->changed);
}

static void await_call(Workforce *force, unsigned *seen, int64_t deadline)
{
    PT_HOLD(&force->lock);
    while (*seen == force->calls && g_cond_wait_until(&force->changed, &force->lock, deadline))
        continue;
    *seen = force->calls;
}

static void hold(Worker *worker, const PtWork *work)
{
    PT_HOLD(&worker->lock);
    worker->held = work;
}

static void *renew_leases(void *data)
{
    Workforce *force = data;
    unsigned seen = 0;
    for (int64_t next = 0; !g_atomic_int_get(&force->stopped); await_call(force, &seen, next)) {
        if (g_get_monotonic_time() < next)
            continue;
        next = g_get_monotonic_time() + RENEW_EVERY;
        for (Worker *worker = force->workers; worker < force->workers + G_N_ELEMENTS(crews); worker++) {
            PT_HOLD(&worker->lock);
            g_autoptr(PtStore) store =
                worker->held ? pt_store_pool_take(pt_server_pool(force->server), NULL, NULL) : NULL;
            bool ours = false;
            if (store)
                pt_work_renew(store, worker->held, LEASE, &ours, NULL);
        }
    }
    return NULL;
}

static bool perform(Worker *worker, const Kind *kind, PtStore *store, const PtWork *work, GError **error)
{
    PtServer *server = worker->force->server;
    g_autoptr(GError) failure = NULL;
    pt_store_confine(store, work->project);
    hold(worker, work);
    bool done = kind->run(&(PtServerTask){server, store, work, &worker->force->stopping}, &failure);
    hold(worker, NULL);

    bool given_up = !kind->period && work->attempts >= PT_WORK_MOST_ATTEMPTS;
    if (!done) {
        pt_metric_add(pt_metric(server, "portent_work_failures_total", "Tries at background work that failed."), 1);
        pt_server_warn(server, "%s of %s %s failed%s: %s", kind->name, *work->project ? work->project : "the",
                       *work->project ? work->key : "store", given_up ? "" : " and will be tried again",
                       failure->message);
        return given_up ? pt_work_finish(store, work, error) : pt_work_retry(store, work, error);
    }
    bool ended = kind->period ? pt_work_repeat(store, work, kind->period, error) : pt_work_finish(store, work, error);
    pt_metric_add(pt_metric(server, kind->metric, "Pieces of background work that this server did."), 1);
    return ended;
}

/* Returns whether there was a piece to do. */
static bool take_one(Worker *worker, const Kind *kind)
{
    PtServer *server = worker->force->server;
    g_autoptr(GError) error = NULL;
    g_autoptr(PtWork) work = NULL;
    g_autoptr(PtStore) store = pt_store_pool_take(pt_server_pool(server), NULL, &error);
    if (store && pt_work_claim(store, kind->name, LEASE, &work, &error) &&
        (!work || perform(worker, kind, store, work, &error)))
        return work;
    pt_server_warn_once(server, "background work waits", error->message);
    return false;
}

static void *keep_working(void *data)
{
    Worker *worker = data;
    Workforce *force = worker->force;
    /* On Linux this is the thread's alone. The other crews hold the store's lock too often to be kept waiting. */
    if (worker->crew == CREW_TRAINING)
        setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
    for (unsigned seen = 0; !g_atomic_int_get(&force->stopping);) {
        bool busy = false;
        for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
            busy |= kind->crew == worker->crew && take_one(worker, kind);
        if (!busy)
            await_call(force, &seen, g_get_monotonic_time() + LOOK_EVERY);
    }
    return NULL;
}

static bool is_needed(Crew crew, const PtServerOptions *options)
{
    return crew == CREW_DISPATCH ? options->channels != NULL : crew != CREW_TRAINING || options->retrains;
}

static void *start(PtServer *server, GError **error)
{
    g_autoptr(PtStore) store = pt_store_pool_take(pt_server_pool(server), NULL, error);
    if (!store || !pt_work_add(store, "", PT_WORK_SWEEP, "", NULL, 0, error))
        return NULL;
    g_autofree Workforce *force = g_new0(Workforce, 1);
    force->server = server;
    force->subscription = pt_store_pool_subscribe(pt_server_pool(server), PT_WORK_CHANNEL, call_workers, force, error);
    if (!force->subscription)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(crews); i++) {
        Worker *worker = &force->workers[i];
        *worker = (Worker){.force = force, .crew = crews[i]};
        if (is_needed(crews[i], pt_server_options(server)))
            worker->thread = g_thread_new("work", keep_working, worker);
    }
    force->renewer = g_thread_new("leases", renew_leases, force);
    return g_steal_pointer(&force);
}

static void stop(void *state)
{
    g_autofree Workforce *force = state;
    g_atomic_int_set(&force->stopping, true);
    call_workers(NULL, force);
    for (size_t i = 0; i < G_N_ELEMENTS(crews); i++)
        if (force->workers[i].thread)
            g_thread_join(force->workers[i].thread);
    g_atomic_int_set(&force->stopped, true);
    call_workers(NULL, force);
    g_thread_join(force->renewer);
    pt_subscription_free(force->subscription);
}

const PtApi pt_api_work = {.start = start, .stop = stop};
