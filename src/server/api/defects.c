#include "app/dashboard/triage.h"
#include "defects/shelf.h"
#include "server/reading.h"

enum {
    LARGEST_REPORT = 256 << 10
};

static json_t *load_reports(const PtRequest *request, GError **error)
{
    const char *state = pt_request_filter(request, "state");
    bool fixed = g_strcmp0(state, "fixed") == 0;
    if (state && !fixed && !g_str_equal(state, "open")) {
        pt_error_set(error, PT_ERROR_USAGE, "`state` must be open or fixed");
        return NULL;
    }
    int64_t limit = pt_request_limit(request, 10, PT_MOST_LISTED_DEFECTS, error);
    return limit ? pt_triage_list_load(pt_request_store(request), pt_request_project(request),
                                       fixed ? PT_DEFECT_FIXED : PT_DEFECT_OPEN, pt_request_filter(request, "before"),
                                       limit, error)
                 : NULL;
}

static json_t *load_matches(const PtRequest *request, GError **error)
{
    const char *text = pt_request_sought(request, error);
    int64_t limit = text ? pt_request_limit(request, 10, PT_MOST_LISTED_DEFECTS, error) : 0;
    return limit ? pt_triage_search(pt_request_store(request), pt_request_project(request), text, limit, error) : NULL;
}

static PtDefect *read_report(const PtRequest *request, bool needs_id, GError **error)
{
    g_autoptr(json_t) body = pt_request_json(request, error);
    return body ? pt_defect_from_json(body, needs_id, error) : NULL;
}

static json_t *load_prediction(const PtRequest *request, GError **error)
{
    g_autoptr(PtDefect) defect = read_report(request, false, error);
    return defect ? pt_triage_report(pt_request_store(request), pt_request_project(request), defect, error) : NULL;
}

static bool store_report(PtRequest *request, GError **error)
{
    PtStore *store = pt_request_store(request);
    const char *project = pt_request_project(request);
    g_autoptr(PtDefect) defect = read_report(request, true, error);
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, defect);
    if (!defect || !pt_defects_shelve(store, project, one, &(PtShelved){0}, error))
        return false;
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(store, error);
    json_t *reply = snapshot ? pt_triage_report(store, project, defect, error) : NULL;
    g_clear_pointer(&snapshot, pt_transaction_free);
    return reply && pt_reply_json(request, 200, reply);
}

static const PtRoute routes[] = {
    {"GET", "/api/v1/defects", PT_LOADED(load_reports)},
    {"GET", "/api/v1/defects/search", PT_LOADED(load_matches)},
    {"POST", "/api/v1/defects/predict", PT_ACCESS_READ, PT_LANE_SLOW, LARGEST_REPORT, PT_LOADED(load_prediction)},
    {"POST", "/api/v1/defects", PT_ACCESS_WRITE, PT_LANE_SLOW, LARGEST_REPORT, .handle = store_report},
    {0},
};

const PtApi pt_api_defects = {.routes = routes};
