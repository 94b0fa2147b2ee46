#include "server/core/core.h"

static bool stream_events(PtRequest *request, G_GNUC_UNUSED GError **error)
{
    return pt_hub_subscribe(request->server->hub, request);
}

static const PtRoute routes[] = {
    {"GET", "/api/v1/events", PT_ACCESS_READ, PT_LANE_NETWORK, .handle = stream_events},
    {0},
};

const PtApi pt_api_events = {.routes = routes};
