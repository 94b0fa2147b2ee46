/* Sends a run's verdict to its project's channels. The claim on the run keeps two servers from both sending it. */
#include "app/dashboard/run_list.h"
#include "app/verdict/claims.h"
#include "server/work/channels.h"
#include "server/work/tasks.h"

#define RECENT G_TIME_SPAN_HOUR /* an older verdict, as of an import, is news to nobody */
#define RECORD_PATIENCE_S 20
#define LONGEST_RUN (2 * G_TIME_SPAN_DAY)

/* Parameters: the project, then the times RECENT and LONGEST_RUN ago. A pass may have to correct a comment. */
#define UNSENT(more)                                                                                                   \
    "SELECT id FROM runs r WHERE project = ?1 AND (ended_at > ?2 OR alert_at > ?2) AND started_at > ?3" more           \
    " AND (outcome <> 'unknown' OR alert_at > 0)"                                                                      \
    " AND (outcome = 'fail' OR alert_at > 0 OR pull_request IS NOT NULL OR EXISTS"                                     \
    " (SELECT 1 FROM dispatches d WHERE d.project = ?1 AND d.run_id = r.id)) AND NOT EXISTS (SELECT 1 FROM "           \
    "dispatches d"                                                                                                     \
    " WHERE d.project = ?1 AND d.run_id = r.id AND d.channel = '' AND d.outcome = r.outcome)"
#define UNSENT_VALUES(project)                                                                                         \
    PT_TEXT(project), PT_INT(g_get_real_time() - RECENT), PT_INT(g_get_real_time() - LONGEST_RUN)

static const PtProjectChannels *channels_of(PtServer *server, const char *project)
{
    return pt_channels_find(pt_server_options(server)->channels, project);
}

bool pt_dispatch_follow_event(PtServer *server, PtStore *store, const char *project, const char *name, const char *data,
                              GError **error)
{
    if (!channels_of(server, project) || !g_strv_contains(PT_NAMES("alert", "ended"), name))
        return true;
    g_autoptr(json_t) event = json_loads(data, 0, NULL);
    const char *run = pt_json_string_at(event, "run");
    return !run || pt_work_add(store, project, PT_WORK_DISPATCH, run, NULL, 0, error);
}

bool pt_dispatch_catch_up(PtServer *server, PtStore *store, const char *project, GError **error)
{
    if (!channels_of(server, project))
        return true;
    g_autoptr(PtQuery) runs = pt_store_query(store, UNSENT(""), PT_VALUES(UNSENT_VALUES(project)));
    g_autoptr(GPtrArray) ids = pt_query_texts(runs, error);
    for (guint i = 0; ids && i < ids->len; i++)
        if (!pt_work_ensure(store, project, PT_WORK_DISPATCH, ids->pdata[i], NULL, 0, error))
            return false;
    return ids && pt_store_execute(store, "DELETE FROM dispatches WHERE project = ?1 AND sent_at < ?3",
                                   PT_VALUES(UNSENT_VALUES(project)), error);
}

/* The message is out, and would be repeated: so this takes no lock, and waits out a restart of the database. */
static bool record(PtStore *store, const PtVerdict *verdict, const char *channel, GError **error)
{
    const PtRun *run = verdict->run;
    g_autoptr(PtBatch) batch = pt_batch_new();
    pt_batch_add(
        batch,
        "INSERT INTO dispatches (project, run_id, channel, state, outcome, sent_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
        " ON CONFLICT (project, run_id, channel) DO UPDATE SET state = ?4, outcome = ?5, sent_at = ?6",
        PT_VALUES(PT_TEXT(run->project), PT_TEXT(run->id), PT_TEXT(channel), PT_INT(verdict->state),
                  PT_TEXT(pt_outcome_name(run->outcome)), PT_INT(g_get_real_time())));
    for (int second = 0; second < RECORD_PATIENCE_S; second++) {
        if (pt_batch_run(batch, store, NULL))
            return true;
        g_usleep(G_USEC_PER_SEC);
    }
    return pt_batch_run(batch, store, error);
}

static bool send_once(PtStore *store, const PtVerdict *verdict, const PtDelivery *delivery,
                      const PtChannelKind *channel, GError **error)
{
    PtClaim claim = {verdict->run->project, verdict->run->id, channel->name, (int)verdict->state};
    int64_t sent = PT_NOTICE_RUNNING;
    if (!pt_claim_find_sent(store, &claim, &sent, error))
        return false;
    if (sent == verdict->state || !pt_delivery_is_news(channel, delivery->notice, (PtNoticeState)sent))
        return true;
    bool granted = false;
    if (!pt_claim_take(store, &claim, &granted, error))
        return false;
    if (!granted)
        return pt_fail(error, PT_ERROR_BUSY, "another is sending it");
    if (channel->send(delivery, error))
        return record(store, verdict, channel->name, error);
    pt_claim_release(store, &claim, NULL);
    return false;
}

/* One channel's trouble keeps no other waiting. */
static bool send_all(PtStore *store, const PtVerdict *verdict, const PtProjectChannels *channels, GError **error)
{
    g_autoptr(PtNotice) notice = pt_verdict_to_notice(verdict);
    bool sent = true;
    pt_service_use_settings(channels->settings);
    for (guint i = 0; i < channels->plan.channels->len; i++) {
        const PtChannelKind *channel = channels->plan.channels->pdata[i];
        g_autoptr(GError) failure = NULL;
        if (send_once(store, verdict, &(PtDelivery){.notice = notice}, channel, &failure) || !sent)
            continue;
        g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", channel->name);
        sent = false;
    }
    pt_service_use_settings(NULL);
    return sent && record(store, verdict, "", error);
}

bool pt_task_dispatch(const PtServerTask *task, GError **error)
{
    const PtWork *work = task->work;
    const PtProjectChannels *channels = channels_of(task->server, work->project);
    g_autoptr(PtQuery) query = pt_store_query(task->store, UNSENT(" AND id = ?4"),
                                              PT_VALUES(UNSENT_VALUES(work->project), PT_TEXT(work->key)));
    if (!pt_query_next(query) || !channels)
        return pt_query_check(query, error);
    g_clear_pointer(&query, pt_query_free);

    g_autoptr(PtCauseModel) model = pt_cause_model_load(PT_NAMES(NULL), error);
    PtRun *run = model ? pt_run_require(task->store, work->project, work->key, error) : NULL;
    PtRunContext context = {.project = work->project};
    const char *public_url = pt_server_options(task->server)->public_url;
    PtVerdictOptions options = {
        .context = &context, .cause_model = model, .public_url = public_url ? public_url : pt_server_url(task->server)};
    g_autoptr(PtVerdict) verdict = run ? pt_verdict_new(task->store, run, &options, error) : NULL;
    return verdict && send_all(task->store, verdict, channels, error);
}
