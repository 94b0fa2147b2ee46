#include "server/reading.h"

#include "app/dashboard/run_list.h"
#include "server/core/core.h"

enum {
    LONGEST_SOUGHT = 1000,
    USUAL_DAYS = 30,
    MOST_DAYS = 366,
};

bool pt_reply_loaded(PtRequest *request, GError **error)
{
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(pt_request_store(request), error);
    json_t *reply = snapshot ? request->route->load(request, error) : NULL;
    g_clear_pointer(&snapshot, pt_transaction_free);
    return reply && pt_reply_json(request, 200, reply);
}

PtRun *pt_request_run(const PtRequest *request, GError **error)
{
    return pt_run_require(pt_request_store(request), pt_request_project(request), pt_request_path(request, "run"),
                          error);
}

const char *pt_request_filter(const PtRequest *request, const char *name)
{
    const char *value = pt_request_query(request, name);
    return value && *value ? value : NULL;
}

const char *pt_request_sought(const PtRequest *request, GError **error)
{
    const char *text = pt_request_filter(request, "q");
    if (text && g_utf8_strlen(text, -1) <= LONGEST_SOUGHT)
        return text;
    pt_error_set(error, PT_ERROR_USAGE, "give the text to find as `q`, of at most %d characters", LONGEST_SOUGHT);
    return NULL;
}

int64_t pt_request_days(const PtRequest *request, GError **error)
{
    int64_t days = USUAL_DAYS;
    return pt_request_integer(request, "days", 1, MOST_DAYS, &days, error) ? days : 0;
}

int64_t pt_request_limit(const PtRequest *request, int64_t usual, int64_t most, GError **error)
{
    return pt_request_integer(request, "limit", 1, most, &usual, error) ? usual : 0;
}
