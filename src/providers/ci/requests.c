/* Requests to a CI service. An address can come from anyone, so it never decides where a token goes. */
#include "base/file.h"
#include "providers/ci/service.h"
#include "providers/secret.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool pt_ci_connect(PtCi *ci, const PtCiAccess *access, GError **error)
{
    const char *home = pt_service_setting(access->home_variables);
    g_autofree char *token = NULL;
    if (!pt_http_same_origin(ci->root, home ? home : access->default_home))
        ci->token_advice = g_strdup_printf("no token was sent: %s goes only to the host that %s names",
                                           *access->token_variables, *access->home_variables);
    else if (!pt_secret_find(access->token_variables, &token, error))
        return false;
    else if (!token)
        ci->token_advice = g_strdup_printf("no token was sent: set %s", *access->token_variables);

    g_autofree char *credential =
        token && access->user ? pt_secret_basic_header(access->user, token) : pt_secret_bearer_header(token);
    PtHttpOptions options = {
        .home = ci->root, .credential = credential, .stays_home = pt_service_setting(PT_NAMES(PT_CI_ONE_HOST)) != NULL};
    if (pt_http_same_origin(ci->root, access->default_home))
        options.per_second = access->per_second;
    ci->http = pt_http_new(&options, error);
    return ci->http;
}

PtHttpReply *pt_ci_request(PtCi *ci, const PtHttpRequest *request, GError **error)
{
    g_autoptr(PtHttpReply) reply = pt_http_send(ci->http, request, error);
    g_autoptr(GError) failure = NULL;
    if (!reply || pt_http_reply_check(reply, &failure))
        return g_steal_pointer(&reply);
    bool at_home = pt_http_same_origin(request->url, ci->root);
    if (!at_home && failure->code == PT_ERROR_DENIED)
        failure->code = PT_ERROR_NOT_FOUND; /* object stores answer so for what they have deleted */
    if (at_home && ci->token_advice && failure->code != PT_ERROR_UNAVAILABLE)
        pt_error_set(error, (PtErrorCode)failure->code, "%s (%s)", failure->message, ci->token_advice);
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

json_t *pt_ci_get(PtCi *ci, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *path = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *url = g_strconcat(ci->root, path, NULL);
    g_autoptr(PtHttpReply) reply = pt_ci_request(ci, &(PtHttpRequest){.url = url}, error);
    return reply ? pt_http_reply_json(reply, error) : NULL;
}

/* GitLab behind a proxy can link to a host that it does not have, so its page number comes first. */
static char *next_page(const char *first_url, const PtHttpReply *reply)
{
    const char *number = g_hash_table_lookup(reply->headers, "x-next-page");
    if (number && g_ascii_isdigit(*number))
        return g_strdup_printf("%s&page=%" G_GINT64_FORMAT, first_url, g_ascii_strtoll(number, NULL, 10));
    return pt_http_reply_next(reply);
}

json_t *pt_ci_get_pages(PtCi *ci, const char *path, const char *member, size_t limit, GError **error)
{
    g_autofree char *first = g_strconcat(ci->root, path, strchr(path, '?') ? "&" : "?", "per_page=100", NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) items = json_array();
    for (char *url = g_strdup(first); url && g_hash_table_add(seen, url) && json_array_size(items) < limit;) {
        g_autoptr(PtHttpReply) reply = pt_ci_request(ci, &(PtHttpRequest){.url = url}, error);
        g_autoptr(json_t) page = reply ? pt_http_reply_json(reply, error) : NULL;
        if (!page)
            return NULL;
        json_t *found = member ? json_object_get(page, member) : page;
        if (json_array_extend(items, found) != 0) {
            pt_error_set(error, PT_ERROR_UNAVAILABLE, "%s: the reply is not a list; check the address", reply->request);
            return NULL;
        }
        url = json_array_size(found) ? next_page(first, reply) : NULL;
    }
    return g_steal_pointer(&items);
}

typedef struct {
    FILE *file;
    int fault;
} Download;

static void take_bytes(const char *bytes, size_t size, void *data)
{
    Download *download = data;
    if (fwrite(bytes, 1, size, download->file) != size)
        download->fault = errno;
}

static void start_again(void *data)
{
    Download *download = data;
    if (fseek(download->file, 0, SEEK_SET) != 0 || ftruncate(fileno(download->file), 0) != 0)
        download->fault = errno;
}

GBytes *pt_ci_download(PtCi *ci, const char *url, GError **error)
{
    g_autoptr(FILE) spool = pt_spool_open(error); /* nameless, since its text is not yet redacted */
    if (!spool)
        return NULL;
    Download download = {.file = spool};
    PtHttpRequest request = {.url = url, .sink = take_bytes, .restart = start_again, .data = &download};
    g_autoptr(PtHttpReply) reply = pt_ci_request(ci, &request, error);
    errno = download.fault;
    if (reply && download.fault)
        pt_error_set_errno(error, "cannot hold a download in %s", g_get_tmp_dir());
    return reply && !download.fault ? pt_spool_map(spool, error) : NULL;
}
