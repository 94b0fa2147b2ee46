/* What `--server` pulls and pushes. */
#include "app/team/address.h"
#include "app/team/bundle.h"
#include "app/team/pull.h"
#include "app/team/receive.h"
#include "app/verdict/claims.h"
#include "logs/runs/run_rows.h"
#include "server/live/announce.h"
#include "server/route.h"
#include "server/work/tasks.h"

enum {
    LARGEST_CLAIM = 512,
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
        pt_run_load(pt_request_store(request), pt_request_project(request), ids->pdata[i], &run, NULL);
        if (run)
            pt_live_announce_end(pt_request_server(request), run);
    }
}

static bool push(PtRequest *request, GError **error)
{
    PtStore *store = pt_request_store(request);
    const char *project = pt_request_project(request);
    PtReceipt receipt;
    bool stored =
        pt_receive(store, project, pt_request_is_for_branches(request), pt_request_body(request), &receipt, error);
    g_autoptr(GPtrArray) runs = receipt.runs;
    if (!stored || (receipt.changed_defects && !pt_work_add(store, project, PT_WORK_DEFECTS, "", NULL, 0, error)))
        return false;
    announce(request, runs);
    const PtMergeResult *merged = &receipt.merged;
    return pt_reply_json(request, 200,
                         json_pack("{sI sI sI sI sI}", "stored", (json_int_t)receipt.stored, "runs_added",
                                   (json_int_t)merged->runs.added, "runs_updated", (json_int_t)merged->runs.updated,
                                   "test_reports_added", (json_int_t)merged->builds.added, "left_out",
                                   (json_int_t)merged->runs.left_out + merged->builds.left_out));
}

static bool claim(PtRequest *request, GError **error)
{
    PtStore *store = pt_request_store(request);
    PtClaim wanted = {.project = pt_request_project(request)};
    int release = false;
    bool granted = false;
    g_autoptr(json_t) body = pt_request_json(request, error);
    if (!body)
        return false;
    if (json_unpack(body, "{ss ss si sb}", "run", &wanted.run_id, "channel", &wanted.channel, "state", &wanted.state,
                    "release", &release) != 0)
        return pt_fail(error, PT_ERROR_INPUT, "the body needs run, channel, state and release");
    return (!pt_request_is_for_branches(request) || pt_check_branch_run(store, wanted.project, wanted.run_id, error)) &&
           (release ? pt_claim_release(store, &wanted, error) : pt_claim_take(store, &wanted, &granted, error)) &&
           pt_reply_json(request, 200, json_pack("{sb}", "granted", granted));
}

static const PtRoute routes[] = {
    {"POST", "/api/v1/sync/pull", PT_ACCESS_READ, PT_LANE_SLOW, PT_MOST_PULL_REQUEST_BYTES, .handle = pull},
    {"POST", "/api/v1/sync/push", PT_ACCESS_RECORD, PT_LANE_SLOW, PT_MOST_BUNDLE_BYTES, .handle = push},
    {"POST", "/api/v1/sync/claim", PT_ACCESS_RECORD, PT_LANE_QUICK, LARGEST_CLAIM, .handle = claim},
    {0},
};

const PtApi pt_api_sync = {.routes = routes};
