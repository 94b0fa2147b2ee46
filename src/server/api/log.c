#include "app/dashboard/log_view.h"
#include "base/file.h"
#include "logs/runs/log_text.h"
#include "server/reading.h"

#define LAST_LINE ((int64_t)1 << 53)

static json_t *load_lines(const PtRequest *request, GError **error)
{
    int64_t from = 1, count = 500;
    if (!pt_request_integer(request, "from", 1, LAST_LINE, &from, error) ||
        !pt_request_integer(request, "count", 1, 5000, &count, error))
        return NULL;
    g_autoptr(PtRun) run = pt_request_run(request, error);
    return run ? pt_log_view_lines(pt_request_store(request), run, from, count, error) : NULL;
}

static json_t *load_matches(const PtRequest *request, GError **error)
{
    const char *text = pt_request_sought(request, error);
    int64_t from = 1, limit = text ? pt_request_limit(request, 100, 1000, error) : 0;
    if (!limit || !pt_request_integer(request, "from", 1, LAST_LINE, &from, error))
        return NULL;
    g_autoptr(PtRun) run = pt_request_run(request, error);
    return run ? pt_log_view_search(pt_request_store(request), run, text, from, limit, error) : NULL;
}

/* Through a file that has no name, so that a slow reader of a huge log holds no memory. */
static GBytes *spool_log(PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(FILE) spool = pt_spool_open(error);
    g_autoptr(PtTransaction) snapshot = spool ? pt_store_begin_read(store, error) : NULL;
    bool written = snapshot && pt_run_write_log(store, run, &(PtLogTextOptions){.raw = true}, spool, error);
    return written ? pt_spool_map(spool, error) : NULL;
}

static bool download(PtRequest *request, GError **error)
{
    g_autoptr(PtRun) run = pt_request_run(request, error);
    GBytes *log = run ? spool_log(pt_request_store(request), run, error) : NULL;
    if (!log)
        return false;
    g_autofree char *name = g_strcanon(g_strndup(run->id, PT_RUN_ID_SHORT), "0123456789abcdef", '_');
    g_autofree char *disposition = g_strdup_printf("attachment; filename=\"%s.log\"", name);
    pt_reply_add_header(request, "Content-Disposition", disposition);
    return pt_reply_bytes(request, 200, "text/plain; charset=utf-8", log);
}

static const PtRoute routes[] = {
    {"GET", "/api/v1/runs/{run}/lines", PT_LOADED(load_lines)},
    {"GET", "/api/v1/runs/{run}/search", PT_LOADED(load_matches)},
    {"GET", "/api/v1/runs/{run}/log", .lane = PT_LANE_SLOW, .handle = download},
    {0},
};

const PtApi pt_api_log = {.routes = routes};
