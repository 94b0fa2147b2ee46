#include "cli/storage.h"

#include "base/units.h"

static bool read_size(const PtCall *call, const char *name, int64_t *size, GError **error)
{
    uint64_t bytes = 0;
    if (!pt_size_parse(pt_call_text(call, name), &bytes, error)) {
        g_prefix_error(error, "--%s: ", name);
        return false;
    }
    *size = (int64_t)MIN(bytes, G_MAXINT64);
    return true;
}

bool pt_call_retention(const PtCall *call, PtRetention *retention, GError **error)
{
    *retention =
        (PtRetention){.runs_per_job = pt_call_integer(call, "keep-runs"), .days = pt_call_integer(call, "keep-days")};
    return read_size(call, "keep-size", &retention->bytes, error);
}

bool pt_call_recording(const PtCall *call, PtRecorderOptions *options, PtRetention *retention, GError **error)
{
    options->retention = retention;
    if (!pt_call_retention(call, retention, error) || !read_size(call, "max-log-size", &options->max_log_bytes, error))
        return false;
    if (options->max_log_bytes == 0)
        options->max_log_bytes = G_MAXINT64;
    return true;
}

PtRun *pt_call_find_run(PtCall *call, PtStore *store, const char *run, GError **error)
{
    PtRunFilter filter = {.project = pt_call_context(call)->project, .job = pt_call_named_job(call), .run = run};
    return pt_runs_find(store, &filter, error);
}

PtRun *pt_call_find_own_run(PtCall *call, PtStore *store, const char *run, GError **error)
{
    if (run)
        return pt_call_find_run(call, store, run, error);
    const PtRunContext *context = pt_call_context(call);
    PtRunFilter filter = {.project = context->project, .job = context->job, .run = context->run};
    if (context->run && (pt_call_given(call, "attempt") || (context->system && !pt_call_given(call, "run"))))
        filter.attempt = context->attempt;
    return pt_runs_find(store, &filter, error);
}
