/* Who may ask what: the Host and Origin checks, rates and tokens. */
#include "server/core/core.h"

enum {
    MAX_FAILURES = 50, /* wrong tokens a second, from one address */
    MAX_PROJECT_BYTES = 500,
};

static bool take_public_url(PtServer *server, const char *url, GError **error)
{
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    int port = -1;
    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, &scheme, &host, &port, NULL) ||
        !g_strv_contains(PT_NAMES("http", "https"), scheme))
        return pt_fail(error, PT_ERROR_USAGE, "--public-url takes an address such as https://portent.example.com");
    bool usual = port == (g_str_equal(scheme, "https") ? 443 : 80);
    server->public_origin = g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, host, usual ? -1 : port, "", NULL, NULL);
    g_ptr_array_add(server->hosts, g_ascii_strdown(host, -1));
    return true;
}

static char *host_of(const char *authority)
{
    g_autofree char *url = g_strconcat("http://", authority, NULL);
    g_autofree char *host = NULL;
    bool plain = !strpbrk(authority, "/@?#%") && g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL);
    return plain ? g_ascii_strdown(host, -1) : NULL;
}

bool pt_guard_start(PtServer *server, GError **error)
{
    const PtServerOptions *options = server->options;
    if (options->public_url && !take_public_url(server, options->public_url, error))
        return false;
    for (const char *const *name = options->allowed_hosts; *name; name++) {
        char *host = host_of(*name);
        if (!host)
            return pt_fail(error, PT_ERROR_USAGE, "--allow-host takes a host's name, not \"%s\"", *name);
        g_ptr_array_add(server->hosts, host);
    }
    server->exposed |= options->public_url || *options->allowed_hosts;
    if (server->exposed)
        g_ptr_array_add(server->hosts, g_ascii_strdown(g_get_host_name(), -1));
    server->keyring = pt_keyring_new(server, error);
    if (server->keyring && server->exposed && !pt_keyring_was_filled(server->keyring))
        return pt_fail(error, PT_ERROR_DENIED,
                       "a server that other machines can reach needs tokens, and the store has none; make one with "
                       "portent token create");
    return server->keyring != NULL;
}

/* Another site's page can point its own name at this server, but cannot make a browser send ours, or an address. */
static bool knows_host(const PtServer *server, const char *authority)
{
    g_autofree char *host = authority ? host_of(authority) : NULL;
    return host && (pt_host_is_loopback(host) || (server->exposed && g_hostname_is_ip_address(host)) ||
                    g_ptr_array_find_with_equal_func(server->hosts, host, g_str_equal, NULL));
}

static bool is_own_origin(const PtServer *server, const char *origin, const char *authority)
{
    const char *rest = strstr(origin, "://");
    return (rest && g_ascii_strcasecmp(rest + 3, authority) == 0) ||
           (server->public_origin && g_ascii_strcasecmp(origin, server->public_origin) == 0);
}

bool pt_guard_check_site(PtRequest *request)
{
    const PtServer *server = request->server;
    const char *host = pt_request_header(request, "Host"), *origin = pt_request_header(request, "Origin");
    if (!knows_host(server, host))
        return pt_refuse(request, 403,
                         "the server does not go by the name in Host; start it with --public-url or "
                         "--allow-host");
    if (origin && !is_own_origin(server, origin, host))
        return pt_refuse(request, 403,
                         "pages of another Origin may not use this server; behind a proxy, start it with "
                         "--public-url");
    if (!pt_keyring_is_needed(server->keyring) &&
        (pt_request_header(request, "X-Forwarded-For") || pt_request_header(request, "Forwarded")))
        return pt_refuse(request, 403,
                         "behind a proxy the server needs tokens; make one, and start it with --public-url");
    return true;
}

/* Takes `sender`. */
static int64_t count(PtServer *server, char *sender)
{
    int64_t *total = g_hash_table_lookup(server->rates, sender);
    if (total)
        g_free(sender);
    else
        g_hash_table_insert(server->rates, sender, total = g_new0(int64_t, 1));
    return ++*total;
}

static bool guesses_too_often(PtRequest *request)
{
    return count(request->server, g_strconcat("failures of ", request->connection->address, NULL)) > MAX_FAILURES;
}

static const char *after_scheme(const char *header, const char *scheme)
{
    return header && g_ascii_strncasecmp(header, scheme, strlen(scheme)) == 0 ? header + strlen(scheme) : NULL;
}

static char *basic_password(const char *encoded)
{
    size_t size = 0;
    g_autofree char *pair = (char *)g_base64_decode(encoded, &size);
    const char *colon = memchr(pair, ':', size);
    return colon ? g_strndup(colon + 1, size - (size_t)(colon + 1 - pair)) : NULL;
}

/* Basic authentication comes last, since a proxy in front may use it for passwords of its own. */
static char *shown_secret(const PtRequest *request)
{
    const char *header = pt_request_header(request, "Authorization");
    const char *secret = after_scheme(header, "Bearer ");
    if (!secret)
        secret = pt_request_header(request, "X-Gitlab-Token");
    if (!secret)
        secret = request->server->mhd->MHD_lookup_connection_value(request->wire, MHD_COOKIE_KIND, PT_SESSION_COOKIE);
    const char *basic = secret ? NULL : after_scheme(header, "Basic ");
    return basic ? basic_password(basic) : g_strdup(secret);
}

/* The look-up is by hash, so its time tells nothing of any secret. */
static void identify(PtRequest *request)
{
    g_autofree char *secret = shown_secret(request);
    request->shows_secret = secret != NULL;
    g_autofree char *hash = secret ? pt_token_hash(secret) : NULL;
    PtToken *token = hash ? pt_keyring_find(request->server->keyring, hash) : NULL;
    request->token = token ? pt_token_ref(token) : NULL;
    request->connection->trusted |= token != NULL;
    request->open = !pt_keyring_is_needed(request->server->keyring);
}

bool pt_guard_check_rate(PtRequest *request)
{
    PtServer *server = request->server;
    identify(request);
    int64_t limit = server->options->max_rate;
    if (!limit ||
        count(server, g_strdup(request->token ? request->token->hash : request->connection->address)) <= limit)
        return true;
    return pt_refuse(request, 429, "more than %" PRId64 " requests a second; slow down", limit);
}

static bool check_project(PtRequest *request)
{
    const char *project = pt_request_project(request);
    PtAccess access = request->route->access;
    if (!project || !*project || strlen(project) > MAX_PROJECT_BYTES)
        return pt_refuse(request, 400, "name a project of at most %d bytes with ?project=", MAX_PROJECT_BYTES);
    if (pt_request_may(request, project, access))
        return true;
    const char *remedy = pt_request_may(request, project, PT_ACCESS_READ) ? "that takes one made with --write"
                                                                          : "name one of its projects with --project";
    return pt_refuse(request, 403, "the token \"%s\" may not %s the project \"%s\"; %s", request->token->name,
                     access == PT_ACCESS_READ ? "read" : "write to", project, remedy);
}

bool pt_guard_check_access(PtRequest *request)
{
    PtKeyring *keyring = request->server->keyring;
    PtAccess access = request->route->access;
    /* The one public body is a token to sign in with, which the store is asked about. */
    if (access == PT_ACCESS_PUBLIC)
        return !request->route->max_body || !guesses_too_often(request) ||
               pt_refuse(request, 429, "too many tries to sign in from this address");
    if (request->waited) {
        identify(request);
    } else if (!request->token && request->shows_secret) {
        if (!request->open && guesses_too_often(request))
            return pt_refuse(request, 429, "too many wrong tokens from this address");
        if (pt_keyring_is_fresh(keyring)) {
            pt_keyring_await(keyring, request); /* it may have been made a moment ago */
            return false;
        }
    }
    if (request->open || request->token)
        return access == PT_ACCESS_SIGNED_IN || check_project(request);
    if (!request->shows_secret)
        return pt_refuse(request, 401, "this server needs a token; set PORTENT_TOKEN, or sign in");
    if (!pt_keyring_is_fresh(keyring))
        return pt_refuse(request, 503, "the server cannot reach its store to check the token; try again");
    return pt_refuse(request, 401, "the token is unknown or revoked; portent token create makes another");
}
