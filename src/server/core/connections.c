/* How many connections there may be, and how long each may take. libmicrohttpd's own timeout restarts with every
 * byte, so a client that trickles would hold its connection for ever. */
#include "server/core/core.h"

#include <netdb.h>
#include <sys/resource.h>

enum {
    OTHER_FILES = 256, /* stores, followed jobs, and connections that are told that there is no room */
    GRACE_SECONDS = 10,
    SLOWEST_BYTES_A_SECOND = 16 * 1024,
};

bool pt_connections_raise_limit(PtServer *server, GError **error)
{
    rlim_t wanted = (rlim_t)CLAMP(server->options->max_connections, 1, G_MAXINT / 2);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return pt_fail_errno(error, "cannot read the limit of open files");
    files.rlim_cur = MAX(files.rlim_cur, MIN(files.rlim_max, wanted + (rlim_t)OTHER_FILES * 4));
    if (setrlimit(RLIMIT_NOFILE, &files) != 0)
        return pt_fail_errno(error, "cannot raise the limit of open files");
    server->max_connections = (unsigned)MIN(wanted, files.rlim_cur - MIN(OTHER_FILES, files.rlim_cur / 2));
    if (server->max_connections < wanted)
        pt_server_warn(server, "the limit of open files leaves room for %u connections; raise it with ulimit -n",
                       server->max_connections);
    return true;
}

PtConnection *pt_connection_of(const PtServer *server, struct MHD_Connection *wire)
{
    return server->mhd->MHD_get_connection_info(wire, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void pt_connection_allow(const PtServer *server, PtConnection *connection, int64_t start, size_t bytes)
{
    double seconds = MIN(GRACE_SECONDS, server->options->idle_seconds) + (double)bytes / SLOWEST_BYTES_A_SECOND;
    connection->deadline = start + (int64_t)(seconds * G_USEC_PER_SEC);
}

void pt_connection_rest(const PtServer *server, PtConnection *connection)
{
    connection->deadline = g_get_monotonic_time() + (int64_t)(server->options->idle_seconds * G_USEC_PER_SEC);
}

/* Those who have no token must not be able to fill the server. */
static void cut_oldest_stranger(PtServer *server)
{
    for (GList *link = server->connections.head; link; link = link->next) {
        PtConnection *connection = link->data;
        if (!connection->trusted && connection->deadline) {
            pt_connection_cut(server, connection);
            return;
        }
    }
}

void pt_connections_notice(void *data, struct MHD_Connection *wire, void **context,
                           enum MHD_ConnectionNotificationCode code)
{
    PtServer *server = data;
    PtConnection *connection = *context;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        if (connection->link.data)
            g_queue_unlink(&server->connections, &connection->link);
        g_clear_pointer(context, g_free);
        return;
    }
    if (server->connections.length >= server->max_connections && pt_keyring_is_needed(server->keyring))
        cut_oldest_stranger(server);
    *context = connection = g_new0(PtConnection, 1);
    connection->link.data = connection;
    connection->socket = server->mhd->MHD_get_connection_info(wire, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const struct sockaddr *peer =
        server->mhd->MHD_get_connection_info(wire, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    getnameinfo(peer, peer->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6),
                connection->address, sizeof connection->address, NULL, 0, NI_NUMERICHOST);
    pt_connection_allow(server, connection, g_get_monotonic_time(), 0);
    g_queue_push_tail_link(&server->connections, &connection->link);
}

void *pt_connections_start_request(void *server, G_GNUC_UNUSED const char *uri, struct MHD_Connection *wire)
{
    pt_connection_allow(server, pt_connection_of(server, wire), g_get_monotonic_time(), 0);
    return NULL;
}

void pt_connection_cut(PtServer *server, PtConnection *connection)
{
    shutdown(connection->socket, SHUT_RDWR);
    if (g_steal_pointer(&connection->link.data))
        g_queue_unlink(&server->connections, &connection->link);
}

void pt_connections_cut_late(PtServer *server)
{
    int64_t now = g_get_monotonic_time();
    for (GList *link = server->connections.head; link;) {
        PtConnection *connection = link->data;
        link = link->next;
        if (connection->deadline && connection->deadline < now)
            pt_connection_cut(server, connection);
    }
}
