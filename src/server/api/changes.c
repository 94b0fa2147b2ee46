#include "changes/assessments.h"
#include "server/reading.h"

static json_t *load_changes(const PtRequest *request, GError **error)
{
    int64_t days = pt_request_days(request, error), limit = days ? pt_request_limit(request, 50, 500, error) : 0;
    json_t *changes =
        limit ? pt_assessments_list(pt_request_store(request), pt_request_project(request), PT_ASSESSED_RISK,
                                    g_get_real_time() - days * G_TIME_SPAN_DAY, limit, error)
              : NULL;
    return changes ? json_pack("{sI so}", "days", (json_int_t)days, "changes", changes) : NULL;
}

static json_t *load_hotspots(const PtRequest *request, GError **error)
{
    json_t *recorded =
        pt_assessment_load(pt_request_store(request), pt_request_project(request), PT_ASSESSED_HOTSPOTS, "", error);
    return json_is_null(recorded) ? json_pack("{sn s[]}", "recorded_at", "hotspots") : recorded;
}

static const PtRoute routes[] = {
    {"GET", "/api/v1/changes", PT_LOADED(load_changes)},
    {"GET", "/api/v1/hotspots", PT_LOADED(load_hotspots)},
    {0},
};

const PtApi pt_api_changes = {.routes = routes};
