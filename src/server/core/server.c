#include "server/core/core.h"

#include "api_list.h"
#include "base/file.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    /* It holds a request's headers. All of it is touched, so it is most of what a runner costs. */
    CONNECTION_BYTES = 16 * 1024,
    SPARE_CONNECTIONS = 64, /* accepted past the limit, to be told so */
    STORE_CONNECTIONS = 13, /* one for each thread of the lanes and the background work */
    WARNINGS_A_MINUTE = 100,
    DRAIN_SECONDS = 20,
};

#define DECLARE(name) extern const PtApi pt_api_##name;
#define ADDRESS(name) &pt_api_##name,
PT_APIS(DECLARE)

const PtApi *const *pt_apis(void)
{
    static const PtApi *const apis[] = {PT_APIS(ADDRESS) NULL};
    return apis;
}

static PT_DEFINE_OPTIONAL(open_mhd, PtMhd, PT_LIBRARY_MICROHTTPD, PT_MHD_CALLS)

typedef struct {
    void (*task)(void *data);
    void *data;
} Post;

const PtServerOptions *pt_server_options(const PtServer *server)
{
    return server->options;
}

const char *pt_server_url(const PtServer *server)
{
    return server->url;
}

PtStorePool *pt_server_pool(PtServer *server)
{
    return server->pool;
}

PtStore *pt_server_open_store(PtServer *server, GError **error)
{
    return pt_store_open(server->options->store, PT_STORE_CREATE, error);
}

void pt_server_warn(PtServer *server, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    server->options->warn(message);
}

void pt_server_warn_once(PtServer *server, const char *what, const char *why)
{
    g_mutex_lock(&server->lock);
    bool fresh = g_hash_table_size(server->warned) < WARNINGS_A_MINUTE &&
                 g_hash_table_add(server->warned, g_strconcat(what, why, NULL));
    g_mutex_unlock(&server->lock);
    if (fresh)
        pt_server_warn(server, "%s: %s", what, why);
}

void pt_server_post(PtServer *server, void (*task)(void *data), void *data)
{
    g_mutex_lock(&server->lock);
    bool first = server->posts->len == 0;
    g_array_append_val(server->posts, ((Post){task, data}));
    g_mutex_unlock(&server->lock);
    if (first)
        eventfd_write(server->wakeup, 1);
}

static void run_posts(PtServer *server)
{
    eventfd_t count = 0;
    eventfd_read(server->wakeup, &count);
    g_mutex_lock(&server->lock);
    size_t length = 0;
    g_autofree Post *posts = g_array_steal(server->posts, &length);
    g_mutex_unlock(&server->lock);
    for (size_t i = 0; i < length; i++)
        posts[i].task(posts[i].data);
}

static sigset_t ending_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

static bool take_signals(PtServer *server, GError **error)
{
    sigset_t signals = ending_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    server->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    server->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return (server->signals >= 0 && server->wakeup >= 0) || pt_fail_errno(error, "cannot wait for signals");
}

/* The router decodes each part of a path by itself, so that an encoded slash does not split one. */
static size_t keep_escapes(G_GNUC_UNUSED void *data, G_GNUC_UNUSED struct MHD_Connection *wire, char *text)
{
    return strlen(text);
}

static char *read_pem(const char *path, const char *kind, GError **error)
{
    GString *text = pt_file_read(path, kind, 1 << 20, error);
    return text ? g_string_free(text, FALSE) : NULL;
}

static bool read_tls_files(PtServer *server, GError **error)
{
    const PtServerOptions *options = server->options;
    if (!options->tls_certificate != !options->tls_key)
        return pt_fail(error, PT_ERROR_USAGE, "--tls-cert and --tls-key go together");
    return !options->tls_key || ((server->certificate = read_pem(options->tls_certificate, "certificate", error)) &&
                                 (server->key = read_pem(options->tls_key, "key", error)));
}

static bool start_daemon(PtServer *server, GError **error)
{
    int socket = pt_server_listen(server, error);
    if (socket < 0)
        return false;
    static char versions[] = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";
    struct MHD_OptionItem tls[] = {{server->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, server->key},
                                   {MHD_OPTION_HTTPS_MEM_CERT, 0, server->certificate},
                                   {MHD_OPTION_HTTPS_PRIORITIES, 0, versions},
                                   {MHD_OPTION_END, 0, NULL}};
    server->daemon = server->mhd->MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (server->key ? MHD_USE_TLS : 0), 0, NULL, NULL, pt_exchange_advance,
        server, MHD_OPTION_LISTEN_SOCKET, socket, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_CONNECTION_LIMIT, server->max_connections + SPARE_CONNECTIONS, MHD_OPTION_NOTIFY_CONNECTION,
        pt_connections_notice, server, MHD_OPTION_URI_LOG_CALLBACK, pt_connections_start_request, server,
        MHD_OPTION_NOTIFY_COMPLETED, pt_exchange_end, server, MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
        MHD_OPTION_ARRAY, tls, MHD_OPTION_END);
    if (!server->daemon && server->key)
        return pt_fail(error, PT_ERROR_INPUT,
                       "%s and %s are not a certificate and its unencrypted key, both as PEM; name such files",
                       server->options->tls_certificate, server->options->tls_key);
    return server->daemon || pt_fail_errno(error, "cannot start libmicrohttpd");
}

static bool open_pool(PtServer *server, GError **error)
{
    server->pool = pt_store_pool_open(server->options->store, STORE_CONNECTIONS, error);
    return server->pool != NULL;
}

static bool start_parts(PtServer *server, GError **error)
{
    server->hub = pt_hub_new(server);
    server->relay = pt_relay_new(server, error);
    if (!server->relay || !pt_lanes_start(server, error))
        return false;
    for (const PtApi *const *api = pt_apis(); *api; api++) {
        void *state = (*api)->start ? (*api)->start(server, error) : NULL;
        if ((*api)->start && !state)
            return false;
        g_ptr_array_add(server->states, state);
    }
    return true;
}

PtServer *pt_server_new(const PtServerOptions *options, GError **error)
{
    g_autoptr(PtServer) server = g_new0(PtServer, 1);
    *server = (PtServer){.options = options,
                         .mhd = open_mhd(error),
                         .states = g_ptr_array_new(),
                         .hosts = g_ptr_array_new_with_free_func(g_free),
                         .rates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         .warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .signals = -1,
                         .wakeup = -1,
                         .posts = g_array_new(FALSE, FALSE, sizeof(Post)),
                         .metrics = g_ptr_array_new_with_free_func(g_free)};
    g_mutex_init(&server->lock);
    bool started = server->mhd && take_signals(server, error) && pt_connections_raise_limit(server, error) &&
                   read_tls_files(server, error) && start_daemon(server, error) && open_pool(server, error) &&
                   pt_guard_start(server, error) && start_parts(server, error);
    return started ? g_steal_pointer(&server) : NULL;
}

/* Waits for something to do, until `limit` at most, and does it. Says whether a signal came. */
static bool turn(PtServer *server, int64_t limit)
{
    const PtMhd *mhd = server->mhd;
    MHD_UNSIGNED_LONG_LONG wait = (uint64_t)MAX(limit - g_get_monotonic_time() + 999, 0) / 1000, wanted = 0;
    if (mhd->MHD_get_timeout(server->daemon, &wanted) == MHD_YES)
        wait = MIN(wait, wanted);
    struct pollfd sources[] = {
        {.fd = server->signals, .events = POLLIN},
        {.fd = server->wakeup, .events = POLLIN},
        {.fd = mhd->MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, .events = POLLIN}};
    poll(sources, G_N_ELEMENTS(sources), (int)wait);
    if (sources[1].revents)
        run_posts(server);
    mhd->MHD_run(server->daemon);
    struct signalfd_siginfo received;
    return sources[0].revents && read(server->signals, &received, sizeof received) > 0;
}

static void serve_for_a_second(PtServer *server, bool *signalled)
{
    int64_t end = g_get_monotonic_time() + G_USEC_PER_SEC;
    while (g_get_monotonic_time() < end && !(server->draining ? server->requests == 0 : *signalled))
        *signalled |= turn(server, end);
    g_hash_table_remove_all(server->rates);
    pt_connections_cut_late(server);
    pt_hub_tick(server->hub);
    g_mutex_lock(&server->lock);
    if (++server->seconds % 60 == 0)
        g_hash_table_remove_all(server->warned);
    g_mutex_unlock(&server->lock);
}

static void stop_parts(PtServer *server)
{
    g_atomic_int_set(&server->closed, true);
    pt_lanes_stop(server);
    while (server->states->len > 0) {
        guint last = server->states->len - 1;
        void *state = g_ptr_array_steal_index(server->states, last);
        if (pt_apis()[last]->stop)
            pt_apis()[last]->stop(state);
    }
    g_clear_pointer(&server->relay, pt_relay_free);
    if (server->keyring)
        pt_keyring_stop(server->keyring);
    run_posts(server);
}

void pt_server_run(PtServer *server)
{
    bool signalled = false;
    while (!signalled)
        serve_for_a_second(server, &signalled);

    sigset_t signals = ending_signals();
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    server->draining = true;
    close(server->mhd->MHD_quiesce_daemon(server->daemon));
    pt_hub_end_readers(server->hub);
    for (int second = 0; second < DRAIN_SECONDS && server->requests > 0; second++)
        serve_for_a_second(server, &signalled);
    stop_parts(server);
    serve_for_a_second(server, &signalled);
}

void pt_server_free(PtServer *server)
{
    stop_parts(server);
    if (server->daemon)
        server->mhd->MHD_stop_daemon(server->daemon);
    g_free(server->hub);
    g_clear_pointer(&server->keyring, pt_keyring_free);
    g_clear_pointer(&server->pool, pt_store_pool_free);
    close(server->signals);
    close(server->wakeup);
    g_ptr_array_unref(server->states);
    g_ptr_array_unref(server->hosts);
    g_ptr_array_unref(server->metrics);
    g_hash_table_unref(server->rates);
    g_hash_table_unref(server->warned);
    g_array_unref(server->posts);
    g_mutex_clear(&server->lock);
    g_free(server->public_origin);
    g_free(server->url);
    g_free(server->certificate);
    g_free(server->key);
    g_free(server);
}
