/* Carries events to this server's hub directly, and to the other servers' through the store.
 * A message is the sender's id on one line, then a line "PROJECT NAME DATA" for each event, the project escaped. */
#include "server/core/core.h"

#include "server/work/tasks.h"
#include "store/notify.h"

#define CHANNEL "events"

enum {
    MAX_WAITING = 10000, /* while the store is slow */
    MESSAGE_BYTES = 256 * 1024,
};

struct PtRelay {
    PtServer *server;
    char *id;
    PtStore *store;
    PtSubscription *subscription;
    GThread *sender;
    GAsyncQueue *lines; /* an empty one stops the sender */
};

typedef struct {
    PtHub *hub;
    char *project;
    GBytes *frame;
} Delivery;

static void deliver(void *data)
{
    g_autofree Delivery *delivery = data;
    pt_hub_deliver(delivery->hub, delivery->project, delivery->frame);
    g_free(delivery->project);
    g_bytes_unref(delivery->frame);
}

static void post_event(PtServer *server, const char *project, const char *name, const char *data)
{
    char *frame = g_strconcat("event: ", name, "\ndata: ", data, "\n\n", NULL);
    Delivery *delivery = g_new(Delivery, 1);
    *delivery = (Delivery){server->hub, g_strdup(project), g_bytes_new_take(frame, strlen(frame))};
    pt_server_post(server, deliver, delivery);
}

void pt_events_publish(PtServer *server, const char *project, const char *name, json_t *data)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!pt_json_append(text, data) || text->len > PT_EVENT_MAX_BYTES) {
        pt_server_warn_once(server, "an event could not be sent", name);
        return;
    }
    post_event(server, project, name, text->str);
    pt_metric_add(pt_metric(server, "portent_events_total", "Events that this server published."), 1);
    if (g_async_queue_length(server->relay->lines) >= MAX_WAITING)
        return;
    g_autofree char *escaped = g_uri_escape_string(project, NULL, FALSE);
    g_async_queue_push(server->relay->lines, g_strjoin(" ", escaped, name, text->str, NULL));
}

typedef void EventVisitor(const PtRelay *relay, const char *project, const char *name, const char *data);

static void for_each_event(const PtRelay *relay, const char *message, EventVisitor *visit)
{
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, " ", 3);
        g_autofree char *project = g_strv_length(parts) == 3 ? g_uri_unescape_string(parts[0], NULL) : NULL;
        if (project)
            visit(relay, project, parts[1], parts[2]);
    }
}

static void show_event(const PtRelay *relay, const char *project, const char *name, const char *data)
{
    post_event(relay->server, project, name, data);
}

/* What fails here, the next sweep makes up for. */
static void queue_verdict(const PtRelay *relay, const char *project, const char *name, const char *data)
{
    pt_dispatch_follow_event(relay->server, relay->store, project, name, data, NULL);
}

static void *send_lines(void *data)
{
    PtRelay *relay = data;
    for (bool stopped = false; !stopped;) {
        g_autoptr(GString) message = g_string_new(relay->id);
        for (char *line = g_async_queue_pop(relay->lines); line;
             line = message->len < MESSAGE_BYTES ? g_async_queue_try_pop(relay->lines) : NULL) {
            stopped |= !*line;
            if (*line)
                g_string_append(g_string_append_c(message, '\n'), line);
            g_free(line);
        }
        g_autoptr(GError) error = NULL;
        /* A file has one server, and publishing would take its write lock from the runners. */
        bool shared = pt_store_is_url(relay->server->options->store);
        if (shared && message->len > strlen(relay->id) &&
            !pt_store_publish(relay->store, CHANNEL, message->str, &error))
            pt_server_warn_once(relay->server, "cannot pass events on to other servers", error->message);
        if (relay->server->options->channels)
            for_each_event(relay, message->str, queue_verdict);
    }
    return NULL;
}

static void receive(const char *message, void *data)
{
    PtRelay *relay = data;
    if (!message) {
        /* Some were missed. A reader that has to connect again loads afresh. */
        pt_server_post(relay->server, pt_hub_end_readers, relay->server->hub);
        return;
    }
    if (g_str_has_prefix(message, relay->id))
        return;
    for_each_event(relay, message, show_event);
}

PtRelay *pt_relay_new(PtServer *server, GError **error)
{
    PtRelay *relay = g_new(PtRelay, 1);
    *relay = (PtRelay){.server = server,
                       .id = g_uuid_string_random(),
                       .store = pt_server_open_store(server, error),
                       .lines = g_async_queue_new_full(g_free)};
    relay->subscription = relay->store ? pt_store_pool_subscribe(server->pool, CHANNEL, receive, relay, error) : NULL;
    if (!relay->subscription) {
        pt_relay_free(relay);
        return NULL;
    }
    relay->sender = g_thread_new("relay", send_lines, relay);
    return relay;
}

void pt_relay_free(PtRelay *relay)
{
    if (relay->sender) {
        g_async_queue_push(relay->lines, g_strdup(""));
        g_thread_join(relay->sender);
    }
    g_clear_pointer(&relay->subscription, pt_subscription_free);
    g_clear_pointer(&relay->store, pt_store_free);
    g_async_queue_unref(relay->lines);
    g_free(relay->id);
    g_free(relay);
}
