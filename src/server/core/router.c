/* Finds a request's route, and decodes its path and query. */
#include "base/unicode.h"
#include "server/core/core.h"

/* NULL for a broken escape, a NUL, or bytes that are not UTF-8. */
static char *decode(const char *start, const char *end)
{
    char *text = g_uri_unescape_segment(start, end, NULL);
    if (text && !g_utf8_validate(text, -1, NULL))
        g_clear_pointer(&text, g_free);
    return text;
}

/* Returns how many characters of `pattern` are literal, or -1 if `path` does not fit it. {name} stands for one part of
 * a path, and {name...} for all the rest. Adds their names and values to `pairs`, unless that is NULL. */
static int match(const char *pattern, const char *path, GPtrArray *pairs)
{
    int literal = 0;
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return -1;
            literal++;
            continue;
        }
        size_t name = strcspn(pattern + 1, ".}");
        bool rest = pattern[1 + name] == '.';
        size_t length = rest ? strlen(path) : strcspn(path, "/");
        if (!length && !rest)
            return -1;
        if (pairs) {
            g_ptr_array_add(pairs, g_strndup(pattern + 1, name));
            g_ptr_array_add(pairs, decode(path, path + length));
        }
        pattern = strchr(pattern, '}') + 1;
        path += length;
    }
    return *path ? -1 : literal;
}

static enum MHD_Result add_parameter(void *pairs, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *name,
                                     const char *value)
{
    char *key = decode(name, NULL), *text = decode(value ? value : "", NULL);
    if (g_strcmp0(key, "job") == 0) /* as its name is stored */
        pt_unicode_compose(&text);
    g_ptr_array_add(pairs, key);
    g_ptr_array_add(pairs, text);
    return MHD_YES;
}

static bool refuse_method(PtRequest *request, const char *method, const char *path, int literal)
{
    g_autoptr(GString) allowed = g_string_new(NULL);
    for (const PtApi *const *api = pt_apis(); *api; api++)
        for (const PtRoute *route = (*api)->routes; route && route->method; route++)
            if (match(route->path, path, NULL) == literal)
                g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    pt_reply_add_header(request, "Allow", allowed->str);
    return pt_refuse(request, 405, "this address takes %s, not %.20s", allowed->str, method);
}

bool pt_router_find(PtRequest *request, const char *method, const char *path)
{
    const PtServer *server = request->server;
    const char *wanted = g_str_equal(method, "HEAD") ? "GET" : method;
    /* The dashboard's files stand at "/{file...}", which an address of the API must not fall back on. */
    int best = g_str_has_prefix(path, "/api/") ? 2 : 1;
    bool known = false;
    for (guint i = 0; i < server->states->len; i++)
        for (const PtRoute *route = pt_apis()[i]->routes; route && route->method; route++) {
            int literal = match(route->path, path, NULL);
            if (literal < best)
                continue;
            if (literal > best)
                request->route = NULL;
            best = literal;
            known = true;
            if (g_str_equal(route->method, wanted)) {
                request->route = route;
                request->state = server->states->pdata[i];
            }
        }
    if (server->closed)
        return pt_refuse(request, 503, "the server is stopping; try again");
    if (!known)
        return pt_refuse(request, 404, "there is no such address; /api/v1/openapi.json lists them");
    if (!request->route)
        return refuse_method(request, method, path, best);

    match(request->route->path, path, request->path);
    server->mhd->MHD_get_connection_values(request->wire, MHD_GET_ARGUMENT_KIND, add_parameter, request->query);
    if (g_ptr_array_find(request->path, NULL, NULL) || g_ptr_array_find(request->query, NULL, NULL))
        return pt_refuse(request, 400, "the address must be percent-encoded UTF-8");
    return true;
}
