/* Takes the lines and the verdict of jobs that are still running. */
#include "logs/streamed/parcel.h"
#include "server/live/committer.h"

static bool take_parcel(PtRequest *request, GError **error)
{
    return pt_committer_take(pt_request_state(request), request, error);
}

static void *start(PtServer *server, GError **error)
{
    return pt_committer_start(server, error);
}

static void stop(void *committer)
{
    pt_committer_stop(committer);
}

static const PtRoute routes[] = {
    {"POST", "/api/v1/live", PT_ACCESS_RECORD, PT_LANE_NETWORK, PT_PARCEL_MAX_BYTES, .handle = take_parcel},
    {0},
};

const PtApi pt_api_live = {.routes = routes, .start = start, .stop = stop};
