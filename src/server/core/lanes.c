/* Runs handlers, each in its route's lane. */
#include "server/core/core.h"

static const struct {
    int threads;
    guint queue;
} shapes[PT_LANE_NETWORK] = {[PT_LANE_QUICK] = {4, 8192}, [PT_LANE_SLOW] = {2, 8192}};

static void handle(PtRequest *request)
{
    g_autoptr(GError) error = NULL;
    const PtRoute *route = request->route;
    if (g_atomic_int_get(&request->server->closed)) {
        pt_reply_refusal(request, 503, "the server is stopping; try again");
        return;
    }
    bool has_project = route->access != PT_ACCESS_SIGNED_IN && route->access != PT_ACCESS_PUBLIC;
    g_autoptr(PtStore) store =
        route->lane == PT_LANE_NETWORK
            ? NULL
            : pt_store_pool_take(request->server->pool, has_project ? pt_request_project(request) : NULL, &error);
    request->store = store;
    if (error || !route->handle(request, &error))
        pt_reply_error(request, error);
    else if (!request->promised) /* else another thread may be replying */
        g_assert(request->status);
}

static void work(void *request, G_GNUC_UNUSED void *unused)
{
    handle(request);
    pt_request_unref(request);
}

bool pt_lanes_start(PtServer *server, GError **error)
{
    for (PtLane lane = 0; lane < PT_LANE_NETWORK; lane++) {
        server->lanes[lane] = g_thread_pool_new(work, NULL, shapes[lane].threads, TRUE, error);
        if (!server->lanes[lane])
            return false;
    }
    return true;
}

void pt_lanes_submit(PtRequest *request)
{
    PtServer *server = request->server;
    PtLane lane = request->route->lane;
    if (lane == PT_LANE_NETWORK || !server->lanes[lane]) {
        handle(request);
    } else if (g_thread_pool_unprocessed(server->lanes[lane]) >= shapes[lane].queue) {
        pt_reply_refusal(request, 503, "the server has too many requests in hand; try again");
    } else {
        request->deferred = true;
        pt_request_suspend(request);
        g_thread_pool_push(server->lanes[lane], pt_request_ref(request), NULL);
    }
}

void pt_lanes_stop(PtServer *server)
{
    for (PtLane lane = 0; lane < PT_LANE_NETWORK; lane++)
        if (server->lanes[lane])
            g_thread_pool_free(g_steal_pointer(&server->lanes[lane]), FALSE, TRUE);
}
