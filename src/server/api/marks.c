#include "app/cause_marks.h"
#include "logs/runs/cause_marks.h"
#include "server/reading.h"

enum {
    MOST_BODY_BYTES = 1024
};

static bool set_mark(PtRequest *request, PtVote vote, GError **error)
{
    int64_t line = 0;
    if (!g_ascii_string_to_signed(pt_request_path(request, "line"), 10, 1, G_MAXINT64, &line, NULL))
        return pt_fail(error, PT_ERROR_USAGE, "the line must be a number from 1");
    PtStore *store = pt_request_store(request);
    g_autoptr(PtRun) run = pt_request_run(request, error);
    json_t *marks =
        run && pt_cause_mark_set(store, run, line, vote, error) ? pt_cause_marks_json(store, run, error) : NULL;
    return marks && pt_reply_json(request, 200, json_pack("{s:o}", "marks", marks));
}

static bool put_mark(PtRequest *request, GError **error)
{
    json_auto_t *body = pt_request_json(request, error);
    if (!body)
        return false;
    const char *word = pt_json_string_at(body, "mark");
    bool right = g_strcmp0(word, pt_vote_name(PT_VOTE_RIGHT)) == 0;
    if (!right && g_strcmp0(word, pt_vote_name(PT_VOTE_WRONG)) != 0)
        return pt_fail(error, PT_ERROR_USAGE, "\"mark\" must be \"right\" or \"wrong\"; DELETE withdraws a mark");
    return set_mark(request, right ? PT_VOTE_RIGHT : PT_VOTE_WRONG, error);
}

static bool withdraw_mark(PtRequest *request, GError **error)
{
    return set_mark(request, PT_VOTE_WITHDRAWN, error);
}

#define MARK "/api/v1/runs/{run}/marks/{line}"

static const PtRoute routes[] = {
    {"PUT", MARK, PT_ACCESS_WRITE, PT_LANE_SLOW, MOST_BODY_BYTES, .handle = put_mark},
    {"DELETE", MARK, PT_ACCESS_WRITE, PT_LANE_SLOW, 0, .handle = withdraw_mark},
    {0},
};

const PtApi pt_api_marks = {.routes = routes};
