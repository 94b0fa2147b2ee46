#include "cli/storage.h"

#include "app/team/team.h"
#include "base/units.h"

bool pt_call_retention(const PtCall *call, PtRetention *retention, GError **error)
{
    *retention =
        (PtRetention){.runs_per_job = pt_call_integer(call, "keep-runs"), .days = pt_call_integer(call, "keep-days")};
    bool read = pt_call_size(call, "keep-size", &retention->bytes, error);
    if (pt_call_server(call)) /* it keeps its own bounds, and a mirror must not lose what is unsent */
        *retention = (PtRetention){0};
    const char *store = pt_call_text(call, "store");
    if (store && pt_store_is_url(store))
        pt_call_keep_given_bounds(call, retention);
    return read;
}

void pt_call_keep_given_bounds(const PtCall *call, PtRetention *retention)
{
    *retention = (PtRetention){.runs_per_job = pt_call_given(call, "keep-runs") ? retention->runs_per_job : 0,
                               .days = pt_call_given(call, "keep-days") ? retention->days : 0,
                               .bytes = pt_call_given(call, "keep-size") ? retention->bytes : 0};
}

bool pt_call_recording(const PtCall *call, PtRecorderOptions *options, PtRetention *retention, GError **error)
{
    options->retention = retention;
    if (!pt_call_retention(call, retention, error) ||
        !pt_call_size(call, "max-log-size", &options->max_log_bytes, error))
        return false;
    if (options->max_log_bytes == 0)
        options->max_log_bytes = G_MAXINT64;
    return true;
}

static PtRun *find(PtStore *store, const PtRunFilter *filter, PtNeed more, GError **error)
{
    PtNeeds needs = pt_needs_of_run(filter, more);
    pt_team_want(store, &needs);
    return pt_runs_find(store, filter, error);
}

PtRun *pt_call_find_run(PtCall *call, PtStore *store, const char *run, PtNeed more, GError **error)
{
    PtRunFilter filter = {.project = pt_call_context(call)->project, .job = pt_call_named_job(call), .run = run};
    return find(store, &filter, more, error);
}

PtRun *pt_call_find_own_run(PtCall *call, PtStore *store, const char *run, PtNeed more, GError **error)
{
    if (run)
        return pt_call_find_run(call, store, run, more, error);
    const PtRunContext *context = pt_call_context(call);
    PtRunFilter filter = {.project = context->project, .job = context->job, .run = context->run};
    if (context->run && (pt_call_given(call, "attempt") || (context->system && !pt_call_given(call, "run"))))
        filter.attempt = context->attempt;
    return find(store, &filter, more, error);
}
