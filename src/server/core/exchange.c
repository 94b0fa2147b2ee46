/* The life of a request: admit it by its headers, read its body, run its handler, send the reply. */
#include "server/core/core.h"

#include "base/units.h"

enum {
    /* A refused body up to this size is read and dropped, so that the client sees the reply and keeps its connection.
     */
    SMALL_BODY = 256 * 1024,
    LARGE_BODIES = 128 * 1024 * 1024, /* held at once; one alone may be larger */
};

static bool reserve(PtRequest *request, uint64_t size)
{
    PtServer *server = request->server;
    size_t limit = request->route->max_body;
    if (size > limit)
        return limit ? pt_refuse(request, 413, "the body is larger than %s", pt_size_format(limit).text)
                     : pt_refuse(request, 413, "this request takes no body");
    if (size <= MAX(SMALL_BODY, request->reserved))
        return true;
    size_t others = server->large_bodies - request->reserved;
    if (others > 0 && others + size > LARGE_BODIES)
        return pt_refuse(request, 503, "the server is reading other large bodies; try again");
    server->large_bodies = others + size;
    request->reserved = size;
    return true;
}

static uint64_t stated_length(const PtRequest *request)
{
    const char *length = pt_request_header(request, "Content-Length");
    return length ? g_ascii_strtoull(length, NULL, 10) : 0;
}

static bool check_room(PtRequest *request)
{
    const PtServer *server = request->server;
    if (server->connections.length <= server->max_connections)
        return true;
    pt_reply_add_header(request, "Connection", "close");
    return pt_refuse(request, 503, "the server holds its limit of %u connections; try again", server->max_connections);
}

/* Two ways to find a body's end would let a proxy and this server see different requests. */
static bool check_framing(PtRequest *request)
{
    const char *coding = pt_request_header(request, "Transfer-Encoding");
    if (!coding || (g_ascii_strcasecmp(coding, "chunked") == 0 && !pt_request_header(request, "Content-Length")))
        return true;
    pt_reply_add_header(request, "Connection", "close");
    return pt_refuse(request, 400, "send a body with Content-Length or in chunks, and not both");
}

static void admit(PtRequest *request, const char *method, const char *path)
{
    bool passed = request->waited || (check_room(request) && check_framing(request) && pt_guard_check_rate(request) &&
                                      pt_router_find(request, method, path) && pt_guard_check_site(request));
    if (passed && pt_guard_check_access(request) && reserve(request, stated_length(request)))
        request->upload = g_byte_array_sized_new((guint)MIN(stated_length(request), SMALL_BODY));
    request->admitted = !request->suspended;
    if (request->admitted)
        pt_connection_allow(request->server, request->connection, request->started, 0);
}

static bool receive(PtRequest *request, const char *bytes, size_t size)
{
    request->received += size;
    pt_connection_allow(request->server, request->connection, request->started, request->received);
    if (!request->status && reserve(request, request->received))
        g_byte_array_append(request->upload, (const guint8 *)bytes, (guint)size);
    return !request->status || request->received - (request->upload ? request->upload->len : 0) <= SMALL_BODY;
}

static enum MHD_Result send_reply(PtRequest *request)
{
    PtServer *server = request->server;
    if (!request->response)
        return MHD_NO;
    int64_t now = g_get_monotonic_time();
    pt_metrics_count_reply(server, request->status, now - request->started);
    pt_connection_allow(server, request->connection, now, request->reply_size);
    if (server->draining)
        server->mhd->MHD_add_response_header(request->response, "Connection", "close");
    return server->mhd->MHD_queue_response(request->wire, request->status, request->response);
}

enum MHD_Result pt_exchange_advance(void *data, struct MHD_Connection *wire, const char *path, const char *method,
                                    G_GNUC_UNUSED const char *version, const char *upload, size_t *upload_size,
                                    void **context)
{
    PtServer *server = data;
    if (!*context) {
        *context = pt_request_new(server, wire);
        server->requests++;
    }
    PtRequest *request = *context;
    if (!request->admitted) {
        admit(request, method, path);
        bool leave_unread = request->status &&
                            (stated_length(request) > SMALL_BODY || pt_request_header(request, "Transfer-Encoding") ||
                             pt_request_header(request, "Expect"));
        return leave_unread ? send_reply(request) : MHD_YES;
    }
    if (*upload_size > 0) {
        size_t size = *upload_size;
        *upload_size = 0;
        return receive(request, upload, size) ? MHD_YES : MHD_NO;
    }
    if (!request->body && !request->status) {
        request->body = g_byte_array_free_to_bytes(g_steal_pointer(&request->upload));
        pt_lanes_submit(request);
    }
    return request->suspended ? MHD_YES : send_reply(request);
}

void pt_exchange_end(void *data, G_GNUC_UNUSED struct MHD_Connection *wire, void **context,
                     G_GNUC_UNUSED enum MHD_RequestTerminationCode code)
{
    PtServer *server = data;
    PtRequest *request = g_steal_pointer(context);
    if (!request)
        return;
    server->requests--;
    server->large_bodies -= request->reserved;
    pt_connection_rest(server, request->connection);
    if (request->response)
        server->mhd->MHD_destroy_response(g_steal_pointer(&request->response));
    pt_request_unref(request);
}
