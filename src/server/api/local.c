/* Announces the runs that `watch` writes straight into the server's own store file. This part has no routes. */
#include "app/watch/beacon.h"
#include "logs/runs/glance.h"
#include "logs/runs/run_rows.h"
#include "server/live/announce.h"
#include "server/live/progress.h"
#include "server/server.h"

#include <stdatomic.h>

enum {
    LOOK_EVERY_MS = 100
};

typedef struct {
    PtServer *server;
    PtStore *store;
    PtBeacon *beacon;
    GThread *thread;
    atomic_bool stopping;
} Listener;

/* `watch` itself stores its curve only at the alert and at the end, so that a busy store never holds the job up. */
static void store_curve(PtStore *store, const PtRun *run, const PtSignal *signal)
{
    g_autoptr(GBytes) curve = pt_curve_encode(signal->curve, signal->points);
    pt_store_execute(store,
                     "UPDATE run_steps SET curve = ?4 WHERE project = ?1 AND run_id = ?2 AND step = ?3 "
                     "AND ended_at = 0 AND curve IS DISTINCT FROM ?4",
                     PT_VALUES(PT_RUN_KEY(run), PT_INT(signal->step), PT_BYTES(curve)), NULL);
}

static void announce_alert(const Listener *listener, PtRun *run, double probability)
{
    g_autoptr(GArray) glances = pt_runs_glance(listener->store, &run, 1, NULL);
    pt_live_announce_alert(listener->server, run, run->alert_line, probability,
                           glances ? g_array_index(glances, PtRunGlance, 0).cause : NULL);
}

static void take_signal(const Listener *listener, const PtSignal *signal, PtLiveProgress *progress)
{
    g_autoptr(PtRun) run = NULL;
    if (!pt_run_load(listener->store, signal->project, signal->run_id, &run, NULL) || !run)
        return;
    if (signal->kind == PT_SIGNAL_END) {
        pt_live_announce_end(listener->server, run);
        return;
    }
    if (signal->kind == PT_SIGNAL_ALERT)
        announce_alert(listener, run, signal->probability);
    else
        store_curve(listener->store, run, signal);
    if (signal->kind == PT_SIGNAL_START)
        pt_live_announce_start(listener->server, run);
    pt_live_progress_note(progress, run->project, run->id,
                          (PtVerdictPoint){run->lines, signal->seconds, signal->probability});
}

static void *listen_to_watchers(void *data)
{
    Listener *listener = data;
    PtLiveProgress *progress = pt_live_progress_new(listener->server);
    while (!listener->stopping) {
        PtSignal signal;
        if (pt_beacon_receive(listener->beacon, LOOK_EVERY_MS, &signal))
            take_signal(listener, &signal, progress);
        pt_live_progress_publish(progress);
    }
    pt_live_progress_free(progress);
    return NULL;
}

static void *start(PtServer *server, G_GNUC_UNUSED GError **error)
{
    Listener *listener = g_new0(Listener, 1);
    listener->server = server;
    listener->beacon = pt_beacon_new(pt_server_options(server)->store);
    g_autoptr(GError) trouble = NULL;
    if (listener->beacon && pt_beacon_listen(listener->beacon, &trouble) &&
        (listener->store = pt_server_open_store(server, &trouble)))
        listener->thread = g_thread_new("local-runs", listen_to_watchers, listener);
    if (trouble)
        pt_server_warn(server, "%s; runs that are watched without --server show only on a reload", trouble->message);
    return listener;
}

static void stop(void *state)
{
    g_autofree Listener *listener = state;
    listener->stopping = true;
    if (listener->thread)
        g_thread_join(listener->thread);
    g_clear_pointer(&listener->store, pt_store_free);
    g_clear_pointer(&listener->beacon, pt_beacon_free);
}

const PtApi pt_api_local = {.start = start, .stop = stop};
