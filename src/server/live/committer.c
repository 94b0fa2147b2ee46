#include "server/live/committer.h"

#include "base/lock.h"
#include "server/live/announce.h"
#include "server/live/progress.h"
#include "server/metrics.h"

enum {
    LINGER_US = 20 * 1000, /* between commits, unless an alert or a full group waits */
    OVERDUE_US = 100 * 1000,
    GROUP_PARCELS = 128, /* an alert waits for one group at most */
    LOCKING_PARCELS = 8, /* each takes several round trips */
    SETTLED_PARCELS = 200,
    GROUP_BYTES = 4 << 20,
    HELD_BYTES = 64 << 20, /* past this the runners keep their text, and send it later */
    BYTES_A_REQUEST = 2048,
    WARNING_PAUSE_US = 10 * G_USEC_PER_SEC,
};

typedef struct {
    PtArrival arrival; /* first, so that either pointer serves */
    PtRequest *request;
    size_t weight;
} Waiting;

struct PtCommitter {
    PtServer *server;
    PtStore *store;
    PtLiveProgress *progress;
    PtServerMetric *parcels, *lines, *alerted, *commits, *held_gauge;
    GThread *thread;
    int64_t next_commit, next_warning;
    bool opened_last;
    GThreadPool *settler; /* keeps the store's own housekeeping out of the commits */
    PtStore *settler_store;
    size_t unsettled;

    GMutex lock; /* guards the rest */
    GCond changed;
    GQueue alerts, openings, plain;
    size_t held;
    bool stopping;
};

static void free_waiting(Waiting *waiting)
{
    pt_parcel_clear(&waiting->arrival.parcel);
    pt_run_free(waiting->arrival.alerted);
    g_free(waiting);
}

/* A second parcel of a run stays for the next group. */
static void fill_group(GPtrArray *group, GQueue *queue, guint most, bool one_project)
{
    g_autoptr(GHashTable) runs = g_hash_table_new(g_str_hash, g_str_equal);
    const char *project = queue->head ? ((Waiting *)queue->head->data)->arrival.parcel.project : NULL;
    size_t weight = 0;
    for (GList *link = queue->head, *next; link && group->len < most && weight < GROUP_BYTES; link = next) {
        Waiting *waiting = link->data;
        PtParcel *parcel = &waiting->arrival.parcel;
        next = link->next;
        if ((one_project && !g_str_equal(parcel->project, project)) || !g_hash_table_add(runs, parcel->run_id))
            continue;
        g_ptr_array_add(group, waiting);
        g_queue_delete_link(queue, link);
        weight += waiting->weight;
    }
}

/* Leaves `group` empty if `deadline` comes first. Returns false when the work is over. */
static bool await_group(PtCommitter *committer, int64_t deadline, GPtrArray *group)
{
    PT_HOLD(&committer->lock);
    for (;;) {
        int64_t now = g_get_monotonic_time();
        guint plain = committer->plain.length;
        bool due = plain >= GROUP_PARCELS || (plain && (now >= committer->next_commit || committer->stopping));
        /* Alerts go first, but cannot keep the others waiting for long. Openings and plain parcels take turns. */
        if (committer->alerts.length && !(due && now >= committer->next_commit + OVERDUE_US))
            fill_group(group, &committer->alerts, LOCKING_PARCELS, true);
        else if (committer->openings.length && !(due && committer->opened_last))
            fill_group(group, &committer->openings, LOCKING_PARCELS, true);
        else if (due)
            fill_group(group, &committer->plain, GROUP_PARCELS, false);
        if (group->len)
            return true;
        if (committer->stopping || now >= deadline)
            return !committer->stopping;
        g_cond_wait_until(&committer->changed, &committer->lock,
                          MIN(deadline, plain ? committer->next_commit : now + G_TIME_SPAN_HOUR));
    }
}

static void answer(PtCommitter *committer, Waiting *waiting, const GError *error)
{
    const PtArrival *arrival = &waiting->arrival;
    PtRequest *request = waiting->request;
    bool stored = !error && arrival->receipt.kind == PT_RECEIPT_STORED;
    if (stored) {
        const PtParcel *parcel = &arrival->parcel;
        PtVerdictPoint point = {parcel->earlier_lines + parcel->to.lines, parcel->seconds, parcel->probability};
        pt_live_progress_note(committer->progress, parcel->project, parcel->run_id, point);
        pt_metric_add(committer->parcels, 1);
        pt_metric_add(committer->lines, parcel->to.lines - parcel->from.lines);
        pt_metric_add(committer->alerted, arrival->alerted != NULL);
    }
    g_autoptr(GBytes) receipt = error ? NULL : pt_receipt_encode(&arrival->receipt);
    g_mutex_lock(&committer->lock);
    pt_metric_set(committer->held_gauge, (int64_t)(committer->held -= waiting->weight));
    g_mutex_unlock(&committer->lock);
    free_waiting(waiting);
    if (error)
        pt_reply_refusal(request, 503, "the server cannot write to its store; send the parcel again later");
    else
        pt_reply_bytes(request, 200, "application/json", g_steal_pointer(&receipt));
}

static void commit(PtCommitter *committer, Waiting **group, size_t count)
{
    g_autoptr(GError) error = NULL;
    if (pt_intake_store(committer->store, (PtArrival *const *)group, count, &error)) {
        pt_metric_add(committer->commits, 1);
        for (size_t i = 0; i < count; i++)
            pt_live_announce_arrival(committer->server, &group[i]->arrival);
    } else if (count > 1 && !pt_error_may_pass(error)) {
        /* One parcel that the store refuses must not cost the others theirs. */
        commit(committer, group, count / 2);
        commit(committer, group + count / 2, count - count / 2);
        return;
    } else if (g_get_monotonic_time() >= committer->next_warning) {
        committer->next_warning = g_get_monotonic_time() + WARNING_PAUSE_US;
        pt_server_warn(committer->server, "cannot store running jobs' lines: %s", error->message);
    }
    for (size_t i = 0; i < count; i++)
        answer(committer, group[i], error);
}

static void settle(void *store, G_GNUC_UNUSED void *data)
{
    pt_store_settle(store);
}

static void settle_soon(PtCommitter *committer, size_t parcels)
{
    committer->unsettled += parcels;
    if (committer->unsettled < SETTLED_PARCELS || g_thread_pool_unprocessed(committer->settler))
        return;
    committer->unsettled = 0;
    g_thread_pool_push(committer->settler, committer->settler_store, NULL);
}

static void *commit_groups(void *data)
{
    PtCommitter *committer = data;
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    while (await_group(committer, pt_live_progress_publish(committer->progress), group)) {
        if (!group->len)
            continue;
        const PtParcel *first = &((Waiting *)group->pdata[0])->arrival.parcel;
        if (!first->alert_at)
            committer->opened_last = first->opening;
        bool plain = !pt_parcel_needs_lock(first);
        commit(committer, (Waiting **)group->pdata, group->len);
        if (plain)
            committer->next_commit = g_get_monotonic_time() + LINGER_US;
        settle_soon(committer, group->len);
        g_ptr_array_set_size(group, 0);
    }
    return NULL;
}

PtCommitter *pt_committer_start(PtServer *server, GError **error)
{
    g_autoptr(PtStore) store = pt_server_open_store(server, error);
    PtStore *settler_store = store ? pt_server_open_store(server, error) : NULL;
    if (!settler_store)
        return NULL;
    PtCommitter *committer = g_new(PtCommitter, 1);
    *committer = (PtCommitter){
        .server = server,
        .store = g_steal_pointer(&store),
        .settler = g_thread_pool_new(settle, NULL, 1, TRUE, NULL),
        .settler_store = settler_store,
        .progress = pt_live_progress_new(server),
        .parcels = pt_metric(server, "portent_live_parcels_total", "Parcels stored from running jobs."),
        .lines = pt_metric(server, "portent_live_lines_total", "Lines stored from running jobs."),
        .alerted = pt_metric(server, "portent_live_alerts_total", "Alerts that running jobs sent."),
        .commits = pt_metric(server, "portent_live_commits_total", "Transactions that stored parcels."),
        .held_gauge = pt_metric(server, "portent_live_waiting_bytes", "Parcels that wait for their commit."),
    };
    g_mutex_init(&committer->lock);
    g_cond_init(&committer->changed);
    committer->thread = g_thread_new("live-commit", commit_groups, committer);
    return committer;
}

void pt_committer_stop(PtCommitter *committer)
{
    g_mutex_lock(&committer->lock);
    committer->stopping = true;
    g_cond_signal(&committer->changed);
    g_mutex_unlock(&committer->lock);
    g_thread_join(committer->thread);
    pt_live_progress_free(committer->progress);
    g_thread_pool_free(committer->settler, TRUE, TRUE);
    pt_store_free(committer->settler_store);
    pt_store_free(committer->store);
    g_cond_clear(&committer->changed);
    g_mutex_clear(&committer->lock);
    g_free(committer);
}

static bool enqueue(PtCommitter *committer, Waiting *waiting, GError **error)
{
    PT_HOLD(&committer->lock);
    const PtParcel *parcel = &waiting->arrival.parcel;
    bool urgent = pt_parcel_needs_lock(parcel);
    if (committer->held + waiting->weight > HELD_BYTES)
        return pt_fail(error, PT_ERROR_BUSY, "the store is behind; send the parcel again later");
    committer->held += waiting->weight;
    pt_request_defer(waiting->request);
    GQueue *queue = parcel->alert_at ? &committer->alerts : urgent ? &committer->openings : &committer->plain;
    g_queue_push_tail(queue, waiting);
    if (urgent || committer->plain.length == 1 || committer->plain.length == GROUP_PARCELS)
        g_cond_signal(&committer->changed);
    return true;
}

bool pt_committer_take(PtCommitter *committer, PtRequest *request, GError **error)
{
    GBytes *body = pt_request_body(request);
    Waiting *waiting = g_new(Waiting, 1);
    *waiting = (Waiting){.arrival.branches_only = pt_request_is_for_branches(request),
                         .request = request,
                         .weight = g_bytes_get_size(body) + BYTES_A_REQUEST};
    if (pt_parcel_decode(body, pt_request_project(request), &waiting->arrival.parcel, error) &&
        enqueue(committer, waiting, error))
        return true;
    free_waiting(waiting);
    return false;
}
