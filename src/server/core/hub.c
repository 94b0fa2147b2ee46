/* The readers of server-sent events on this server. An event's text is made once, and its readers share it. */
#include "server/core/core.h"

#include <poll.h>

enum {
    MAX_READERS = 1000,
    MAX_LAG_BYTES = 1024 * 1024,
    HEARTBEAT_SECONDS = 15,    /* proxies end a quiet connection */
    SOCKET_BYTES = 128 * 1024, /* left alone, the kernel would hold megabytes for a reader that has stalled */
    BLOCK_BYTES = 4096,
};

struct PtHub {
    PtServer *server;
    GQueue readers;
};

typedef struct {
    GList link;
    PtHub *hub;
    PtRequest *request;
    GQueue pending; /* of GBytes */
    size_t sent;    /* of the first of them */
    size_t lag;
    bool ended;
} Reader;

static void wake(Reader *reader)
{
    if (!reader->request->suspended)
        return;
    pt_request_resume(reader->request);
    pt_connection_allow(reader->hub->server, reader->request->connection, g_get_monotonic_time(), MAX_LAG_BYTES);
}

static void end(Reader *reader)
{
    reader->ended = true;
    wake(reader);
}

static void offer(Reader *reader, GBytes *frame)
{
    if (reader->ended)
        return;
    reader->lag += g_bytes_get_size(frame);
    g_queue_push_tail(&reader->pending, g_bytes_ref(frame));
    wake(reader);
    if (reader->lag <= MAX_LAG_BYTES)
        return;
    reader->ended = true;
    pt_connection_cut(reader->hub->server, reader->request->connection);
    pt_metric_add(pt_metric(reader->hub->server, "portent_event_readers_dropped_total",
                            "Readers of events that fell too far behind."),
                  1);
}

static void offer_text(Reader *reader, const char *literal)
{
    g_autoptr(GBytes) frame = g_bytes_new_static(literal, strlen(literal));
    offer(reader, frame);
}

static ssize_t fill(void *data, G_GNUC_UNUSED uint64_t position, char *buffer, size_t room)
{
    Reader *reader = data;
    size_t filled = 0;
    while (filled < room && reader->pending.head) {
        size_t size = 0;
        const char *frame = g_bytes_get_data(reader->pending.head->data, &size);
        size_t part = MIN(size - reader->sent, room - filled);
        memcpy(buffer + filled, frame + reader->sent, part);
        filled += part;
        reader->sent += part;
        if (reader->sent == size) {
            g_bytes_unref(g_queue_pop_head(&reader->pending));
            reader->sent = 0;
        }
    }
    reader->lag -= filled;
    if (filled)
        reader->request->connection->deadline = 0; /* it is moving, so only its lag counts */
    else if (reader->ended)
        return MHD_CONTENT_READER_END_OF_STREAM;
    else
        pt_request_suspend(reader->request);
    return (ssize_t)filled;
}

static void free_reader(void *data)
{
    Reader *reader = data;
    g_queue_unlink(&reader->hub->readers, &reader->link);
    g_queue_clear_full(&reader->pending, (GDestroyNotify)g_bytes_unref);
    pt_request_unref(reader->request);
    g_free(reader);
}

bool pt_hub_subscribe(PtHub *hub, PtRequest *request)
{
    if (hub->readers.length >= MAX_READERS || hub->server->draining)
        return pt_reply_refusal(request, 503, "the server takes no more readers of events; try again");
    Reader *reader = g_new0(Reader, 1);
    *reader = (Reader){.link.data = reader, .hub = hub, .request = pt_request_ref(request)};
    g_queue_push_tail_link(&hub->readers, &reader->link);
    setsockopt(request->connection->socket, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BYTES}, sizeof(int));
    offer_text(reader, "retry: 1000\n\n");
    pt_reply_add_header(request, "X-Accel-Buffering", "no"); /* for nginx */
    pt_reply_add_header(request, "Connection", "close");
    return pt_reply_response(
        request, 200, "text/event-stream",
        hub->server->mhd->MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, fill, reader, free_reader));
}

void pt_hub_deliver(PtHub *hub, const char *project, GBytes *frame)
{
    for (GList *link = hub->readers.head; link; link = link->next) {
        Reader *reader = link->data;
        if (g_str_equal(pt_request_project(reader->request), project))
            offer(reader, frame);
    }
}

static bool may_stay(const Reader *reader)
{
    const PtKeyring *keyring = reader->hub->server->keyring;
    const PtToken *token = reader->request->token;
    if (token ? !pt_keyring_find(keyring, token->hash) : pt_keyring_is_needed(keyring))
        return false;
    /* libmicrohttpd does not watch a suspended connection. */
    struct pollfd socket = {.fd = reader->request->connection->socket, .events = POLLRDHUP};
    return poll(&socket, 1, 0) == 0;
}

void pt_hub_tick(PtHub *hub)
{
    for (GList *link = hub->readers.head; link; link = link->next)
        if (!may_stay(link->data))
            end(link->data);
        else if (hub->server->seconds % HEARTBEAT_SECONDS == HEARTBEAT_SECONDS - 1)
            offer_text(link->data, ":\n\n");
}

void pt_hub_end_readers(void *data)
{
    PtHub *hub = data;
    for (GList *link = hub->readers.head; link; link = link->next)
        end(link->data);
}

unsigned pt_hub_readers(const PtHub *hub)
{
    return hub->readers.length;
}

PtHub *pt_hub_new(PtServer *server)
{
    PtHub *hub = g_new0(PtHub, 1);
    hub->server = server;
    return hub;
}
