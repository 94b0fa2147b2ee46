#include "cli/command.h"
#include "cli/team.h"
#include "logs/study/shelf.h"

#include <math.h>

static double whole_seconds(int64_t microseconds)
{
    return microseconds ? floor((double)microseconds / G_USEC_PER_SEC) : NAN;
}

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtStore) store =
        pt_call_open_store(call, PT_STORE_READ, &(PtNeeds){.what = PT_NEED_RUNS | PT_NEED_MODELS}, error);
    g_autoptr(GArray) jobs = store ? pt_jobs_list(store, pt_call_context(call)->project, error) : NULL;
    if (!jobs)
        return false;

    g_autoptr(PtOutput) out = pt_call_output(call);
    if (jobs->len || pt_call_format(call) != PT_FORMAT_TEXT)
        pt_output_table(out, "jobs", PT_NAMES("job", "runs", "failed", "last_run_at", "model", "trained_at"));
    for (guint i = 0; i < jobs->len; i++) {
        const PtJobStanding *job = &g_array_index(jobs, PtJobStanding, i);
        pt_output_text(out, job->name);
        pt_output_int(out, job->runs);
        pt_output_int(out, job->failed);
        pt_output_date(out, whole_seconds(job->last_run_at));
        pt_output_text(out, job->trained_at ? "own" : "built-in");
        pt_output_date(out, whole_seconds(job->trained_at));
    }
    if (!jobs->len)
        pt_output_note(out, "No jobs in %s. `portent watch` and `portent logs import` add runs.", pt_store_path(store));
    return pt_output_finish(out, error);
}

const PtCommand pt_command_logs_jobs = {
    .name = "logs jobs",
    .summary = "List the jobs, with their runs and the model that judges each",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_STORE | PT_TAKES_FORMAT,
    .run = run,
};
