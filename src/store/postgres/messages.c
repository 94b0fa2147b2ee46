/* Messages through LISTEN and NOTIFY.
 *
 * A payload holds under 8,000 bytes, so a message goes in parts; those of one transaction arrive together and in order.
 * Each starts with its number, since equal payloads would be folded into one, and then '+' if more follow or '.'. */
#include "store/postgres/postgres.h"

#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    LONGEST_PART = 7900,
    RECONNECT_MS = 250,
};

static void send_parts(PtPg *pg, const char *channel, const char *message, unsigned *parts)
{
    g_autofree char *escaped = pt_pg_escape_text(message);
    const char *rest = escaped ? escaped : message;
    do {
        const char *end = rest + strnlen(rest, LONGEST_PART);
        if (*end)
            end = g_utf8_find_prev_char(rest, end);
        char *part = g_strdup_printf("%u%c%.*s", (*parts)++, *end ? '+' : '.', (int)(end - rest), rest);
        g_autoptr(GBytes) bytes = g_bytes_new_take(part, strlen(part));
        pt_pg_send(pg, "SELECT pg_notify(?1, convert_from(?2, 'UTF8'))", PT_VALUES(PT_TEXT(channel), PT_BYTES(bytes)),
                   NULL, NULL);
        rest = end;
    } while (*rest);
}

void pt_pg_send_messages(PtPg *pg)
{
    const GPtrArray *messages = pg->base.messages;
    unsigned parts = 0;
    for (guint i = 0; i < messages->len; i += 2)
        send_parts(pg, messages->pdata[i], messages->pdata[i + 1], &parts);
}

static bool listen_anew(PtPgSubscription *subscription, GError **error)
{
    PtPgLink *link = &subscription->link;
    const char *channel = subscription->base.channel;
    if (!pt_pg_link_connect(link, error))
        return false;
    char *quoted = link->pq->PQescapeIdentifier(link->connection, channel, strlen(channel));
    g_autofree char *sql = g_strconcat("LISTEN ", quoted, NULL);
    link->pq->PQfreemem(quoted);
    if (pt_pg_link_run(link, sql, error))
        return true;
    pt_pg_link_drop(link);
    return false;
}

static void hand_on(const PtPgSubscription *subscription, GString *message)
{
    const PtPgLink *link = &subscription->link;
    for (PGnotify *part; (part = link->pq->PQnotifies(link->connection)); link->pq->PQfreemem(part)) {
        const char *mark = part->extra + strspn(part->extra, "0123456789");
        if (*mark == '+' || *mark == '.')
            g_string_append(message, mark + 1);
        if (*mark == '.') {
            pt_pg_unescape_text(message->str, message->len);
            subscription->base.subscriber(message->str, subscription->base.data);
            g_string_truncate(message, 0);
        }
    }
}

static void *keep_listening(void *data)
{
    PtPgSubscription *subscription = data;
    PtPgLink *link = &subscription->link;
    g_autoptr(GString) message = g_string_new(NULL);
    for (;;) {
        if (link->connection)
            hand_on(subscription, message);
        struct pollfd waits[] = {{.fd = subscription->stop, .events = POLLIN},
                                 {.fd = link->pq->PQsocket(link->connection), .events = POLLIN}};
        poll(waits, G_N_ELEMENTS(waits), link->connection ? -1 : RECONNECT_MS);
        if (waits[0].revents)
            return NULL;
        if (link->connection && link->pq->PQconsumeInput(link->connection))
            continue;
        g_string_truncate(message, 0);
        if (listen_anew(subscription, NULL))
            subscription->base.subscriber(NULL, subscription->base.data);
    }
}

bool pt_pg_subscribe(PtSubscription *base, const char *url, GError **error)
{
    PtPgSubscription *subscription = (PtPgSubscription *)base;
    if (!pt_pg_link_init(&subscription->link, url, error) || !listen_anew(subscription, error))
        return false;
    subscription->stop = eventfd(0, EFD_CLOEXEC);
    if (subscription->stop < 0)
        return pt_fail_errno(error, "cannot listen to %s", subscription->link.name);
    base->thread = g_thread_new("subscription", keep_listening, subscription);
    return true;
}

void pt_pg_unsubscribe(PtSubscription *base)
{
    PtPgSubscription *subscription = (PtPgSubscription *)base;
    if (base->thread) {
        eventfd_write(subscription->stop, 1);
        g_thread_join(base->thread);
        close(subscription->stop);
    }
    pt_pg_link_clear(&subscription->link);
}
