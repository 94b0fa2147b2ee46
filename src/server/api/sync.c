/* What `--server` pulls and pushes. */
#include "app/team/address.h"
#include "app/team/bundle.h"
#include "app/team/pull.h"
#include "app/team/receive.h"
#include "logs/runs/run_rows.h"
#include "server/live/announce.h"
#include "server/route.h"
#include "server/server.h"

enum {
    MOST_ANNOUNCED_RUNS = 16 /* an import of history is no news */
};

static bool pull(PtRequest *request, GError **error)
{
    GBytes *answer =
        pt_pull_answer(pt_request_store(request), pt_request_project(request), pt_request_body(request), error);
    const char *public_url = pt_server_options(pt_request_server(request))->public_url;
    if (public_url)
        pt_reply_add_header(request, PT_PUBLIC_URL_HEADER, public_url);
    return answer && pt_reply_bytes(request, 200, "application/octet-stream", answer);
}

static void announce(PtRequest *request, const GPtrArray *ids)
{
    for (guint i = 0; i < ids->len && ids->len <= MOST_ANNOUNCED_RUNS; i++) {
        g_autoptr(PtRun) run = NULL;
        pt_runs_select_one(pt_request_store(request), "WHERE project = ?1 AND id = ?2",
                           PT_VALUES(PT_TEXT(pt_request_project(request)), PT_TEXT(ids->pdata[i])), &run, NULL);
        if (run)
            pt_live_announce_end(pt_request_server(request), run);
    }
}

static bool push(PtRequest *request, GError **error)
{
    PtReceipt receipt;
    bool stored =
        pt_receive(pt_request_store(request), pt_request_project(request), pt_request_body(request), &receipt, error);
    g_autoptr(GPtrArray) runs = receipt.runs;
    if (!stored)
        return false;
    announce(request, runs);
    const PtMergeResult *merged = &receipt.merged;
    return pt_reply_json(request, 200,
                         json_pack("{sI sI sI sI sI}", "stored", (json_int_t)receipt.stored, "runs_added",
                                   (json_int_t)merged->runs.added, "runs_updated", (json_int_t)merged->runs.updated,
                                   "test_reports_added", (json_int_t)merged->builds.added, "left_out",
                                   (json_int_t)merged->runs.left_out + merged->builds.left_out));
}

static const PtRoute routes[] = {
    {"POST", "/api/v1/sync/pull", PT_ACCESS_READ, PT_LANE_SLOW, PT_MOST_PULL_REQUEST_BYTES, pull},
    {"POST", "/api/v1/sync/push", PT_ACCESS_WRITE, PT_LANE_SLOW, PT_MOST_BUNDLE_BYTES, push},
    {0},
};

const PtApi pt_api_sync = {.routes = routes};
