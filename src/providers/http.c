/* Redirects and retries are ours rather than libcurl's, which would carry a custom credential header to any host. */
#include "providers/http.h"

#include "base/dates.h"
#include "base/lock.h"
#include "providers/http_exchange.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MAX_REDIRECTS = 5,
    DEFAULT_TRIES = 5,
    DEFAULT_PATIENCE_SECONDS = 60,
};

#define FIRST_BACK_OFF_SECONDS 0.25

struct PtHttp {
    PtHttpOptions options; /* owns its strings */
    PtHttpPool *pool;
    GMutex lock;
    int64_t paused_until, next_turn;
    bool spares_quota;
    atomic_bool quota_is_low;
    _Atomic int64_t lost; /* microseconds */
};

static GUri *parse_address(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri) ||
        !g_strv_contains(PT_NAMES("http", "https"), g_uri_get_scheme(uri)))
        return NULL;
    return g_steal_pointer(&uri);
}

static bool same_origin(GUri *first, GUri *second)
{
    return g_str_equal(g_uri_get_scheme(first), g_uri_get_scheme(second)) &&
           g_ascii_strcasecmp(g_uri_get_host(first), g_uri_get_host(second)) == 0 &&
           g_uri_get_port(first) == g_uri_get_port(second);
}

bool pt_http_same_origin(const char *first, const char *second)
{
    g_autoptr(GUri) one = first ? parse_address(first) : NULL;
    g_autoptr(GUri) other = second ? parse_address(second) : NULL;
    return one && other && same_origin(one, other);
}

PtHttp *pt_http_new(const PtHttpOptions *options, GError **error)
{
    g_autoptr(GUri) home = parse_address(options->home);
    if (!home) {
        pt_error_set(error, PT_ERROR_USAGE, "the service's address must start with https:// or http://");
        return NULL;
    }
    if (options->credential && strpbrk(options->credential, "\r\n")) {
        pt_error_set(error, PT_ERROR_USAGE, "the token for %s holds a line break", g_uri_get_host(home));
        return NULL;
    }
    PtHttpPool *pool = pt_http_pool_new(error);
    if (!pool)
        return NULL;
    PtHttp *http = g_new0(PtHttp, 1);
    http->pool = pool;
    http->options = *options;
    http->options.home = g_strdup(options->home);
    http->options.credential = g_strdup(options->credential);
    http->options.tries = options->tries ? options->tries : DEFAULT_TRIES;
    http->options.patience = options->patience > 0 ? options->patience : DEFAULT_PATIENCE_SECONDS;
    g_mutex_init(&http->lock);
    return http;
}

void pt_http_free(PtHttp *http)
{
    if (!http)
        return;
    pt_http_pool_free(http->pool);
    g_free((char *)http->options.home);
    g_free((char *)http->options.credential);
    g_mutex_clear(&http->lock);
    g_free(http);
}

static bool is_rate_limit(const PtHttpReply *reply)
{
    return reply->status == 429 ||
           (reply->status == 403 &&
            (g_hash_table_contains(reply->headers, "retry-after") ||
             g_strcmp0(g_hash_table_lookup(reply->headers, "x-ratelimit-remaining"), "0") == 0 ||
             strstr(reply->body->str, "rate limit")));
}

/* The seconds that the service asks us to wait, or NAN. */
static double asked_wait(const PtHttpReply *reply)
{
    double now = (double)g_get_real_time() / G_USEC_PER_SEC;
    const char *after = g_hash_table_lookup(reply->headers, "retry-after");
    PtDateOrder order = PT_DATE_ORDER_UNKNOWN;
    double date = 0;
    if (after && pt_date_parse(after, strlen(after), &order, &date) == PT_DATE_VALID)
        return date - now;
    if (after)
        return g_ascii_strtod(after, NULL);
    if (!is_rate_limit(reply))
        return NAN;
    const char *reset = g_hash_table_lookup(reply->headers, "x-ratelimit-reset");
    reset = reset ? reset : g_hash_table_lookup(reply->headers, "ratelimit-reset");
    if (reset)
        return g_ascii_strtod(reset, NULL) + 1 - now;
    return reply->status == 403 ? DEFAULT_PATIENCE_SECONDS : NAN; /* GitHub's rule */
}

/* Makes every thread's next request wait `seconds`, and returns how long this one must. */
static int64_t pause_all(PtHttp *http, double seconds)
{
    PT_HOLD(&http->lock);
    int64_t now = g_get_monotonic_time();
    http->paused_until = MAX(http->paused_until, now + (int64_t)(seconds * G_USEC_PER_SEC));
    return http->paused_until - now;
}

void pt_http_spare_quota(PtHttp *http)
{
    http->spares_quota = true;
}

static void note_quota(PtHttp *http, const PtHttpReply *reply)
{
    const char *left = g_hash_table_lookup(reply->headers, "x-ratelimit-remaining");
    const char *limit = g_hash_table_lookup(reply->headers, "x-ratelimit-limit");
    if (http->spares_quota && left && limit && g_ascii_strtod(left, NULL) < g_ascii_strtod(limit, NULL) / 5)
        http->quota_is_low = true;
}

static void keep_pace(PtHttp *http)
{
    g_mutex_lock(&http->lock);
    int64_t now = g_get_monotonic_time(), turn = MAX(now, http->next_turn);
    http->next_turn = turn + (int64_t)(G_USEC_PER_SEC / http->options.per_second);
    g_mutex_unlock(&http->lock);
    g_usleep((gulong)(turn - now));
}

static bool has_lost_too_much(const PtHttp *http, double seconds_more)
{
    return http->options.most_lost > 0 && (double)http->lost / G_USEC_PER_SEC + seconds_more >= http->options.most_lost;
}

/* Waits and returns true if another try may help. */
static bool back_off(PtHttp *http, const PtHttpExchange *exchange, const PtHttpReply *reply, int tries)
{
    bool limited = reply && is_rate_limit(reply);
    bool passing_fault =
        reply ? reply->status == 408 || (reply->status >= 500 && reply->status != 501) : exchange->may_pass;
    bool may_have_acted = exchange->request->at_most_once && (reply || exchange->sent);
    if (tries >= http->options.tries || !(limited || (passing_fault && !may_have_acted)))
        return false;

    double wait = reply ? asked_wait(reply) : NAN;
    if (wait > http->options.patience)
        return false;
    if (!(wait > 0))
        wait = MIN(ldexp(FIRST_BACK_OFF_SECONDS, tries - 1) * g_random_double_range(1, 1.5), http->options.patience);
    if (has_lost_too_much(http, wait))
        return false;
    http->lost += (int64_t)(wait * G_USEC_PER_SEC);
    if (limited)
        pause_all(http, wait);
    else
        g_usleep((gulong)(wait * G_USEC_PER_SEC));
    return true;
}

static PtHttpReply *send_with_retries(PtHttp *http, PtHttpExchange *exchange, GError **error)
{
    for (int tries = 1;; tries++) {
        for (int64_t wait; (wait = pause_all(http, 0)) > 0;)
            g_usleep((gulong)wait);
        if (http->options.per_second > 0 && pt_http_same_origin(exchange->url, http->options.home))
            keep_pace(http);
        g_autoptr(GError) failure = NULL;
        int64_t start = g_get_monotonic_time();
        g_autoptr(PtHttpReply) reply = pt_http_exchange(http->pool, exchange, &failure);
        if (!reply || reply->status >= 500)
            http->lost += g_get_monotonic_time() - start;
        if (reply)
            note_quota(http, reply);
        if (!back_off(http, exchange, reply, tries)) {
            if (failure)
                g_propagate_error(error, g_steal_pointer(&failure));
            return g_steal_pointer(&reply);
        }
        if (exchange->request->restart)
            exchange->request->restart(exchange->request->data);
    }
}

/* Leaves out the user and the query, where signed addresses keep their keys. */
static char *describe(const PtHttp *http, const PtHttpRequest *request, GUri *uri)
{
    int port = g_uri_get_port(uri);
    g_autofree char *address = g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri),
                                          port == 80 || port == 443 ? -1 : port,
                                          http->options.path_is_secret ? "" : g_uri_get_path(uri), NULL, NULL);
    return g_strconcat(request->method ? request->method : "GET", " ", address, NULL);
}

/* Where to go next, or NULL to stop at this reply. */
static GUri *find_redirect(const PtHttpRequest *request, GUri *from, const PtHttpReply *reply)
{
    const char *location = g_hash_table_lookup(reply->headers, "location");
    if (reply->status / 100 != 3 || !location)
        return NULL;
    g_autofree char *base = g_uri_to_string_partial(from, G_URI_HIDE_USERINFO);
    g_autofree char *url = g_uri_resolve_relative(base, location, G_URI_FLAGS_ENCODED, NULL);
    g_autoptr(GUri) to = url ? parse_address(url) : NULL;
    if (!to || (request->method && (!same_origin(from, to) || reply->status == 302 || reply->status == 303)))
        return NULL;
    bool loses_encryption = g_str_equal(g_uri_get_scheme(from), "https") && g_str_equal(g_uri_get_scheme(to), "http");
    return loses_encryption ? NULL : g_steal_pointer(&to);
}

PtHttpReply *pt_http_send(PtHttp *http, const PtHttpRequest *request, GError **error)
{
    g_autoptr(GUri) home = parse_address(http->options.home);
    g_autoptr(GUri) uri = parse_address(request->url);
    if (!uri) {
        pt_error_set(error, PT_ERROR_INPUT, "%s led to something that is not a web address", g_uri_get_host(home));
        return NULL;
    }
    if (http->quota_is_low && same_origin(uri, home)) {
        pt_error_set(error, PT_ERROR_BUSY, "the rest of the rate limit at %s is left to others; try again in an hour",
                     g_uri_get_host(home));
        return NULL;
    }
    if (has_lost_too_much(http, 0)) {
        pt_error_set(error, PT_ERROR_BUSY, "%s keeps failing, or does not answer", g_uri_get_host(home));
        return NULL;
    }
    for (int redirects = 0;; redirects++) {
        if (http->options.stays_home && !same_origin(uri, home)) {
            pt_error_set(error, PT_ERROR_DENIED, "%s led to another host, which is not contacted",
                         g_uri_get_host(home));
            return NULL;
        }
        g_autofree char *url = g_uri_to_string(uri);
        g_autofree char *description = describe(http, request, uri);
        PtHttpExchange exchange = {
            .request = request,
            .url = url,
            .description = description,
            .credential = same_origin(uri, home) ? http->options.credential : NULL,
            .timeout = http->options.timeout,
        };
        g_autoptr(PtHttpReply) reply = send_with_retries(http, &exchange, error);
        GUri *next = reply && redirects < MAX_REDIRECTS ? find_redirect(request, uri, reply) : NULL;
        if (!next)
            return g_steal_pointer(&reply);
        g_uri_unref(uri);
        uri = next;
    }
}

void pt_http_reply_free(PtHttpReply *reply)
{
    if (!reply)
        return;
    g_hash_table_unref(reply->headers);
    g_string_free(reply->body, TRUE);
    g_free(reply->request);
    g_free(reply);
}

bool pt_http_reply_check(const PtHttpReply *reply, GError **error)
{
    long status = reply->status;
    if (status / 100 == 2)
        return true;
    if (is_rate_limit(reply))
        return pt_fail(error, PT_ERROR_BUSY, "%s: the rate limit is used up; try again later", reply->request);
    if (status == 401 || status == 403)
        return pt_fail(error, PT_ERROR_DENIED, "%s: refused (%ld); check the token and its rights", reply->request,
                       status);
    if (status == 404 || status == 410)
        return pt_fail(error, PT_ERROR_NOT_FOUND, "%s: not found (%ld); check the address and the token",
                       reply->request, status);
    if (status / 100 == 3)
        return pt_fail(error, PT_ERROR_UNAVAILABLE,
                       "%s: a redirect (%ld) that is not safe to follow; give the new address", reply->request, status);
    return pt_fail(error, PT_ERROR_UNAVAILABLE, "%s: the service answered %ld", reply->request, status);
}

json_t *pt_http_reply_json(const PtHttpReply *reply, GError **error)
{
    if (!pt_http_reply_check(reply, error))
        return NULL;
    json_t *json = json_loadb(reply->body->str, reply->body->len, JSON_ALLOW_NUL, NULL);
    if (!json)
        pt_error_set(error, PT_ERROR_UNAVAILABLE, "%s: the reply is not JSON; check the address", reply->request);
    return json;
}

char *pt_http_reply_next(const PtHttpReply *reply)
{
    const char *links = g_hash_table_lookup(reply->headers, "link");
    const char *relation = links ? strstr(links, "rel=\"next\"") : NULL;
    const char *open = relation ? memrchr(links, '<', (size_t)(relation - links)) : NULL;
    return open ? g_strndup(open + 1, strcspn(open + 1, ">")) : NULL;
}

bool pt_http_call(PtHttp *http, const PtHttpRequest *request, GError **error)
{
    g_autoptr(PtHttpReply) reply = pt_http_send(http, request, error);
    return reply && pt_http_reply_check(reply, error);
}

json_t *pt_http_json(PtHttp *http, const PtHttpRequest *request, GError **error)
{
    g_autoptr(PtHttpReply) reply = pt_http_send(http, request, error);
    return reply ? pt_http_reply_json(reply, error) : NULL;
}
