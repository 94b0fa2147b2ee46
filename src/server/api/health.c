#include "server/core/core.h"

static bool tell_health(PtRequest *request, G_GNUC_UNUSED GError **error)
{
    if (request->server->draining)
        return pt_reply_refusal(request, 503, "the server is stopping");
    if (!pt_keyring_is_fresh(request->server->keyring))
        return pt_reply_refusal(request, 503, "the server cannot reach its store");
    return pt_reply_json(request, 200, json_pack("{ss}", "status", "ok"));
}

static bool tell_metrics(PtRequest *request, G_GNUC_UNUSED GError **error)
{
    return pt_reply_bytes(request, 200, "text/plain; version=0.0.4; charset=utf-8", pt_metrics_render(request->server));
}

static const PtRoute routes[] = {
    {"GET", "/healthz", PT_ACCESS_PUBLIC, PT_LANE_NETWORK, .handle = tell_health},
    {"GET", "/metrics", PT_ACCESS_SIGNED_IN, PT_LANE_NETWORK, .handle = tell_metrics},
    {0},
};

const PtApi pt_api_health = {.routes = routes};
