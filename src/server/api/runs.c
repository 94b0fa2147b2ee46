#include "app/dashboard/run_list.h"
#include "app/dashboard/run_page.h"
#include "server/reading.h"

static json_t *load_runs(const PtRequest *request, GError **error)
{
    const char *outcome = pt_request_filter(request, "outcome");
    if (outcome && !g_strv_contains(PT_NAMES("pass", "fail", "cancelled", "unknown", "running"), outcome)) {
        pt_error_set(error, PT_ERROR_USAGE, "`outcome` must be pass, fail, cancelled, unknown or running");
        return NULL;
    }
    bool running = g_strcmp0(outcome, "running") == 0;
    PtRunFilter filter = {.project = pt_request_project(request),
                          .job = pt_request_filter(request, "job"),
                          .branch = pt_request_filter(request, "branch"),
                          .outcome = running ? NULL : outcome,
                          .running = running,
                          .limit = pt_request_limit(request, 50, 500, error)};
    return filter.limit
               ? pt_run_list_load(pt_request_store(request), &filter, pt_request_filter(request, "before"), error)
               : NULL;
}

static json_t *load_run(const PtRequest *request, GError **error)
{
    g_autoptr(PtRun) run = pt_request_run(request, error);
    return run ? pt_run_page_load(pt_request_store(request), run, error) : NULL;
}

static const PtRoute routes[] = {
    {"GET", "/api/v1/runs", PT_LOADED(load_runs)},
    {"GET", "/api/v1/runs/{run}", PT_LOADED(load_run)},
    {0},
};

const PtApi pt_api_runs = {.routes = routes};
