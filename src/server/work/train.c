/* Retraining. A job's own model is fitted by `portent logs train`, in a process that can be bounded and stopped. */
#include "defects/models.h"
#include "defects/shelf.h"
#include "logs/study/study.h"
#include "server/work/tasks.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
    NEW_RUNS = 100,
    LEAST_FAILURES = 5,
    MOST_LOG_BYTES = 64 << 20,
    MOST_CPU_SECONDS = 600,
    POLL_US = 100000,
};

#define LEAST_PAUSE G_TIME_SPAN_DAY
#define TAUGHT " FROM runs WHERE project = ?1 AND job = ?2 AND lineage = '' AND lesson IN ('waiting', 'learned')"

bool pt_train_consider(PtStore *store, const char *project, const char *job, GError **error)
{
    int64_t tried_at = 0, due = 0;
    if (!pt_store_select_int(store, "SELECT tried_at FROM trainings WHERE project = ?1 AND job = ?2",
                             PT_VALUES(PT_TEXT(project), PT_TEXT(job)), &tried_at, error))
        return false;
    if (tried_at > g_get_real_time() - LEAST_PAUSE)
        return true;
    return pt_store_select_int(
               store,
               "SELECT count(*) FILTER (WHERE stored_at > ?3) >= ?4 AND count(*) FILTER (WHERE outcome = 'fail') >= "
               "?5" TAUGHT,
               PT_VALUES(PT_TEXT(project), PT_TEXT(job), PT_INT(tried_at), PT_INT(NEW_RUNS), PT_INT(LEAST_FAILURES)),
               &due, error) &&
           (!due || pt_work_ensure(store, project, PT_WORK_TRAIN, job, NULL, 0, error));
}

/* The lowest priority is inherited from the thread. */
static void bound_child(G_GNUC_UNUSED void *data)
{
    setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_CPU_SECONDS, MOST_CPU_SECONDS});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* A job with too little to learn from makes the command fail, so only a signal counts as trouble. */
static bool await_child(const PtServerTask *task, GPid child, GError **error)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (g_atomic_int_get(task->stopping))
            kill(child, SIGKILL);
        g_usleep(POLL_US);
    }
    if (WIFSIGNALED(status) && g_atomic_int_get(task->stopping))
        return pt_fail(error, PT_ERROR_BUSY, "the server stopped");
    if (WIFSIGNALED(status))
        pt_server_warn(task->server, "%s: training for %s was cut short, as it is after %d s of processor time",
                       task->work->project, task->work->key, MOST_CPU_SECONDS);
    return true;
}

static bool run_child(const PtServerTask *task, int64_t runs, GError **error)
{
    g_autofree char *project = g_strconcat("--project=", task->work->project, NULL);
    g_autofree char *job = g_strconcat("--job=", task->work->key, NULL);
    g_autofree char *last = g_strdup_printf("--last=%" G_GINT64_FORMAT, runs);
    const char *arguments[] = {"/proc/self/exe", "portent", "logs", "train", project, job, last, "--threads=1", NULL};
    /* Not an argument, where any user could read its password. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "PORTENT_STORE", pt_server_options(task->server)->store, TRUE);
    environment = g_environ_unsetenv(environment, "PORTENT_SERVER");
    GPid child = 0;
    return g_spawn_async(NULL, (char **)arguments, environment,
                         G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                             G_SPAWN_STDERR_TO_DEV_NULL,
                         bound_child, NULL, &child, error) &&
           await_child(task, child, error);
}

bool pt_task_train(const PtServerTask *task, GError **error)
{
    const PtSqlValue *values = PT_VALUES(PT_TEXT(task->work->project), PT_TEXT(task->work->key),
                                         PT_INT(g_get_real_time()), PT_INT(PT_STUDY_LAST_RUNS), PT_INT(MOST_LOG_BYTES));
    int64_t runs = 0;
    return pt_store_select_int(
               task->store,
               "SELECT count(*) FROM (SELECT sum(bytes) OVER (ORDER BY started_at DESC, id DESC) AS held" TAUGHT
               " ORDER BY started_at DESC, id DESC LIMIT ?4) AS latest WHERE held <= ?5",
               values, &runs, error) &&
           (runs < PT_STUDY_LEAST_RUNS || run_child(task, runs, error)) &&
           pt_store_execute(task->store,
                            "INSERT INTO trainings (project, job, tried_at) VALUES (?1, ?2, ?3)"
                            " ON CONFLICT (project, job) DO UPDATE SET tried_at = ?3",
                            values, error);
}

bool pt_task_train_defects(const PtServerTask *task, GError **error)
{
    return pt_defects_renew_index(task->store, task->work->project, error) &&
           pt_defect_models_refresh_until(task->store, task->work->project, 1, task->stopping, error);
}
