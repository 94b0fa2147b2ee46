#include "server/follow/keeper.h"

#include "server/follow/follower.h"
#include "server/follow/places.h"
#include "server/metrics.h"
#include "server/server.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define KIND "follow"
#define LEASE (15L * G_USEC_PER_SEC)
#define RENEWAL (3L * G_USEC_PER_SEC)
#define LAST_WORDS (3L * G_USEC_PER_SEC)

enum {
    TURN_MS = 500,
    CONNECTIONS_PER_FOLLOW = 3, /* of those that PostgreSQL allows; the other two stay for the servers themselves */
};

struct PtKeeper {
    PtServer *server;
    GPtrArray *places;
    GThread *thread; /* NULL with no places */
    int wakeup;
    int stopping; /* atomic */
    /* The rest is the thread's. */
    PtStore *store;
    GPtrArray *followers;
    PtLiveProgress *progress;
    int64_t failed_at; /* 0 if the store has never failed it */
};

static void report(PtKeeper *keeper, const GError *error)
{
    if (!error)
        return;
    keeper->failed_at = g_get_monotonic_time();
    pt_server_warn_once(keeper->server, "cannot follow jobs", error->message);
}

static void settle(PtKeeper *keeper, const PtWork *work, bool stored)
{
    g_autoptr(GError) error = NULL;
    if (!stored && g_atomic_int_get(&keeper->stopping)) {
        pt_work_repeat(keeper->store, work, 0, &error);
    } else if (!stored && work->attempts < PT_WORK_MOST_ATTEMPTS) {
        pt_work_retry(keeper->store, work, &error);
    } else {
        pt_work_finish(keeper->store, work, &error);
        if (!stored)
            pt_server_warn(keeper->server, "%s: given up; `portent logs import` takes its address", work->key);
    }
    report(keeper, error);
}

/* Each followed job holds a connection, and the database's limit is for all servers together. */
static bool has_room(const PtKeeper *keeper, GError **error)
{
    const PtServerOptions *options = pt_server_options(keeper->server);
    int64_t allowed = 0, held = 0;
    return keeper->followers->len < options->max_follows &&
           (!pt_store_is_url(options->store) ||
            (pt_store_select_int(keeper->store, "SELECT current_setting('max_connections')", NULL, &allowed, error) &&
             pt_work_count_held(keeper->store, KIND, &held, error) && held < allowed / CONNECTIONS_PER_FOLLOW));
}

static void claim(PtKeeper *keeper)
{
    g_autoptr(GError) error = NULL;
    while (!error && has_room(keeper, &error)) {
        g_autoptr(PtWork) work = NULL;
        if (!pt_work_claim(keeper->store, KIND, LEASE, &work, &error) || !work)
            break;
        /* Another server, with other settings, may have queued it. */
        PtFollower *follower = pt_places_hold(keeper->places, work->project, work->key)
                                   ? pt_follower_start(keeper->server, work, &error)
                                   : NULL;
        if (!follower) {
            settle(keeper, work, false);
            continue;
        }
        g_ptr_array_add(keeper->followers, follower);
        work = NULL;
    }
    report(keeper, error);
}

static void renew(PtKeeper *keeper)
{
    g_autoptr(GError) error = NULL;
    int64_t answer = 0;
    pt_store_select_int(keeper->store, "SELECT 1", NULL, &answer, &error); /* to see an outage with no job in hand */
    for (guint i = 0; i < keeper->followers->len && !error; i++) {
        const PtFollower *follower = keeper->followers->pdata[i];
        bool held = true;
        if (pt_work_renew(keeper->store, follower->work, LEASE, &held, &error) && !held)
            pt_follower_interrupt(follower);
    }
    report(keeper, error);
}

/* Waits for news, and says whether there may be a job to claim. */
static bool listen_once(PtKeeper *keeper)
{
    GPtrArray *followers = keeper->followers;
    size_t count = (size_t)followers->len * PT_FOLLOWER_PIPES;
    g_autofree struct pollfd *sources = g_new(struct pollfd, count + 1);
    for (size_t i = 0; i < count; i++) {
        const PtFollower *follower = followers->pdata[i / PT_FOLLOWER_PIPES];
        sources[i] = (struct pollfd){.fd = follower->pipes[i % PT_FOLLOWER_PIPES], .events = POLLIN};
    }
    sources[count] = (struct pollfd){.fd = keeper->wakeup, .events = POLLIN};
    poll(sources, count + 1, TURN_MS);
    for (size_t i = 0; i < count; i++)
        if (sources[i].revents)
            pt_follower_read(followers->pdata[i / PT_FOLLOWER_PIPES], (int)(i % PT_FOLLOWER_PIPES), keeper->store,
                             keeper->progress);
    pt_live_progress_publish(keeper->progress);
    for (guint i = followers->len; i-- > 0;) {
        const PtFollower *follower = followers->pdata[i];
        if (!pt_follower_has_ended(follower))
            continue;
        settle(keeper, follower->work, follower->stored);
        g_ptr_array_remove_index_fast(followers, i);
    }
    eventfd_t calls = 0;
    return eventfd_read(keeper->wakeup, &calls) == 0;
}

static void *keep(void *data)
{
    PtKeeper *keeper = data;
    PtServerMetric *followed = pt_metric(keeper->server, "portent_followed_jobs", "Jobs that this server follows.");
    for (int64_t claimed_at = 0, renewed_at = 0; !g_atomic_int_get(&keeper->stopping);) {
        bool called = listen_once(keeper);
        int64_t now = g_get_monotonic_time();
        if (now - renewed_at >= RENEWAL) {
            renewed_at = now;
            renew(keeper);
        }
        /* Leases run out during an outage of the store. Their holders get the first chance to renew them. */
        bool recovering = keeper->failed_at && now - keeper->failed_at < 2 * RENEWAL;
        if ((called || now - claimed_at >= G_USEC_PER_SEC) && !recovering && !g_atomic_int_get(&keeper->stopping)) {
            claimed_at = now;
            claim(keeper);
        }
        pt_metric_set(followed, keeper->followers->len);
    }
    for (guint i = 0; i < keeper->followers->len; i++)
        pt_follower_interrupt(keeper->followers->pdata[i]);
    for (int64_t end = g_get_monotonic_time() + LAST_WORDS; keeper->followers->len && g_get_monotonic_time() < end;)
        listen_once(keeper);
    return NULL;
}

PtKeeper *pt_keeper_new(PtServer *server, GError **error)
{
    g_autoptr(GPtrArray) places = pt_places_parse(pt_server_options(server)->follow, error);
    PtStore *store = places && places->len ? pt_server_open_store(server, error) : NULL;
    if (!places || (places->len && !store))
        return NULL;
    PtKeeper *keeper = g_new(PtKeeper, 1);
    *keeper = (PtKeeper){.server = server,
                         .places = g_steal_pointer(&places),
                         .wakeup = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK),
                         .store = store,
                         .followers = g_ptr_array_new_with_free_func((GDestroyNotify)pt_follower_free),
                         .progress = pt_live_progress_new(server)};
    keeper->thread = store ? g_thread_new("keeper", keep, keeper) : NULL;
    return keeper;
}

void pt_keeper_free(PtKeeper *keeper)
{
    g_atomic_int_set(&keeper->stopping, true);
    eventfd_write(keeper->wakeup, 1);
    g_clear_pointer(&keeper->thread, g_thread_join);
    g_ptr_array_unref(keeper->followers);
    pt_live_progress_free(keeper->progress);
    g_clear_pointer(&keeper->store, pt_store_free);
    close(keeper->wakeup);
    g_ptr_array_unref(keeper->places);
    g_free(keeper);
}

const GPtrArray *pt_keeper_places(const PtKeeper *keeper)
{
    return keeper->places;
}

bool pt_keeper_add(PtKeeper *keeper, PtStore *store, const char *project, const char *address,
                   const char *default_branch, GError **error)
{
    if (!pt_work_ensure(store, project, KIND, address, default_branch, 0, error))
        return false;
    eventfd_write(keeper->wakeup, 1);
    return true;
}
