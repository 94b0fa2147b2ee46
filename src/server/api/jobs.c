#include "app/dashboard/figures.h"
#include "server/reading.h"

static json_t *load_jobs(const PtRequest *request, GError **error)
{
    int64_t days = pt_request_days(request, error);
    return days ? pt_job_figures_load(pt_request_store(request), pt_request_project(request),
                                      pt_request_filter(request, "job"), days, error)
                : NULL;
}

static json_t *load_failures(const PtRequest *request, GError **error)
{
    int64_t days = pt_request_days(request, error), limit = days ? pt_request_limit(request, 30, 100, error) : 0;
    return limit
               ? pt_recurring_failures_load(pt_request_store(request), pt_request_project(request), days, limit, error)
               : NULL;
}

static const PtRoute routes[] = {
    {"GET", "/api/v1/jobs", PT_LOADED(load_jobs)},
    {"GET", "/api/v1/failures", PT_LOADED(load_failures)},
    {0},
};

const PtApi pt_api_jobs = {.routes = routes};
