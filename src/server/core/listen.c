#include "server/core/core.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <unistd.h>

enum {
    BACKLOG = 8192 /* a fleet connects at once after a restart; the kernel lowers it to its own limit */
};

bool pt_host_is_loopback(const char *host)
{
    struct in_addr four;
    struct in6_addr six;
    return g_ascii_strcasecmp(host, "localhost") == 0 ||
           (inet_pton(AF_INET, host, &four) == 1 && ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET) ||
           (inet_pton(AF_INET6, host, &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}

static int bind_first(const struct addrinfo *address)
{
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), on = 1;
    if (listener < 0 || (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                         bind(listener, address->ai_addr, address->ai_addrlen) == 0 && listen(listener, BACKLOG) == 0))
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

static void describe(PtServer *server, int listener)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(listener, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    server->url =
        g_strdup_printf(strchr(host, ':') ? "%s://[%s]:%s" : "%s://%s:%s", server->key ? "https" : "http", host, port);
    server->exposed = !pt_host_is_loopback(host);
}

int pt_server_listen(PtServer *server, GError **error)
{
    const char *where = server->options->listen;
    g_autofree char *url = g_strconcat("http://", where, NULL);
    g_autofree char *host = NULL;
    int port = -1;
    if (strchr(where, '/') || !g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, &port, NULL) || port < 0 ||
        !*host) {
        pt_error_set(error, PT_ERROR_USAGE, "--listen takes HOST:PORT, such as 0.0.0.0:7678 or [::1]:0, not \"%s\"",
                     where);
        return -1;
    }
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *addresses = NULL;
    int failure = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (failure) {
        pt_error_set(error, PT_ERROR_USAGE, "cannot listen on %s: %s", where, gai_strerror(failure));
        return -1;
    }
    int listener = bind_first(addresses);
    if (listener < 0)
        pt_error_set_errno(error, "cannot listen on %s (--listen names another address)", where);
    else
        describe(server, listener);
    freeaddrinfo(addresses);
    g_ptr_array_add(server->hosts, g_ascii_strdown(host, -1));
    return listener;
}
