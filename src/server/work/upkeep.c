#include "app/dashboard/test_list.h"
#include "app/dashboard/triage.h"
#include "app/projects.h"
#include "app/prune.h"
#include "logs/runs/history.h"
#include "logs/runs/lost.h"
#include "server/live/announce.h"
#include "server/work/tasks.h"

#include <inttypes.h>

/* A runner that streams speaks every few seconds, even of a silent job. */
#define LOST_AFTER (10 * G_TIME_SPAN_MINUTE)

static bool close_lost_runs(const PtServerTask *task, const char *project, GError **error)
{
    g_autoptr(GPtrArray) closed = pt_runs_close_lost(task->store, project, g_get_real_time() - LOST_AFTER, error);
    for (guint i = 0; closed && i < closed->len; i++)
        pt_live_announce_end(task->server, closed->pdata[i]);
    return closed;
}

/* A project's first upkeep waits, so that a server started with the wrong bounds can be stopped before it prunes. */
bool pt_task_sweep(const PtServerTask *task, GError **error)
{
    g_autoptr(GPtrArray) projects = pt_project_names(task->store, error);
    for (guint i = 0; projects && i < projects->len && !g_atomic_int_get(task->stopping); i++) {
        const char *project = projects->pdata[i];
        pt_store_confine(task->store, project);
        if (!pt_work_ensure(task->store, project, PT_WORK_UPKEEP, "", NULL, PT_UPKEEP_PERIOD, error) ||
            !pt_work_ensure(task->store, project, PT_WORK_DIGESTS, "", NULL, 0, error) ||
            !close_lost_runs(task, project, error) || !pt_dispatch_catch_up(task->server, task->store, project, error))
            return false;
    }
    return projects;
}

static bool queue_defect_training(PtStore *store, const char *project, GError **error)
{
    int64_t any = 0;
    return pt_store_select_int(store, "SELECT 1 FROM defects WHERE project = ?1 LIMIT 1", PT_VALUES(PT_TEXT(project)),
                               &any, error) &&
           (!any || pt_work_ensure(store, project, PT_WORK_DEFECTS, "", NULL, 0, error));
}

bool pt_task_upkeep(const PtServerTask *task, GError **error)
{
    const PtServerOptions *options = pt_server_options(task->server);
    const char *project = task->work->project;
    PtPruned pruned = {0};
    if (!pt_prune(task->store, project, &options->retention, false, &pruned, error))
        return false;
    if (pruned.runs || pruned.builds)
        pt_server_warn(task->server, "%s: pruned %" PRId64 " runs and %" PRId64 " test builds", project, pruned.runs,
                       pruned.builds);

    g_autoptr(PtQuery) query = pt_store_query(
        task->store, "SELECT DISTINCT job FROM runs WHERE project = ?1 AND lineage = '' AND lesson = 'waiting'",
        PT_VALUES(PT_TEXT(project)));
    g_autoptr(GPtrArray) jobs = pt_query_texts(query, error);
    for (guint i = 0; jobs && i < jobs->len && !g_atomic_int_get(task->stopping); i++)
        if (!pt_history_learn(task->store, project, jobs->pdata[i], "", error) ||
            (options->retrains && !pt_train_consider(task->store, project, jobs->pdata[i], error)))
            return false;
    return jobs && (!options->retrains || queue_defect_training(task->store, project, error));
}

bool pt_task_refresh_digests(const PtServerTask *task, GError **error)
{
    return pt_digest_refresh(task->store, task->work->project, &pt_digest_of_tests, error) &&
           pt_digest_refresh(task->store, task->work->project, &pt_digest_of_defects, error);
}
