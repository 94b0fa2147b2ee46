#include "server/openapi.h"

#include "base/embedded.h"
#include "server/server.h"

json_t *pt_openapi_operation(json_t *document, const char *method, const char *path)
{
    g_autofree char *key = g_ascii_strdown(method, -1);
    return json_object_get(json_object_get(json_object_get(document, "paths"), path), key);
}

static void complete(json_t *operation, const PtRoute *route)
{
    const char *right = route->access == PT_ACCESS_WRITE || route->access == PT_ACCESS_RECORD ? "write" : "read";
    if (!json_object_get(operation, "security"))
        json_object_set_new(operation, "security",
                            route->access == PT_ACCESS_PUBLIC
                                ? json_array()
                                : json_pack("[{s[s]} {s[s]}]", "token", right, "cookie", right));
    if (route->max_body)
        json_object_set_new(operation, "x-max-body-bytes", json_integer((json_int_t)route->max_body));
    g_autoptr(json_t) errors = json_pack("{s{ss}}", "default", "$ref", "#/components/responses/Error");
    json_object_update_missing(json_object_get(operation, "responses"), errors);
}

json_t *pt_openapi_new(GError **error)
{
    g_autoptr(json_t) document = json_pack("{ss s{ss}}", "openapi", "3.1.0", "info", "version", PT_VERSION);
    for (const PtEmbeddedFile *file = pt_embedded_files(); file->path; file++) {
        if (!g_str_has_prefix(file->path, "src/server/api/") || !g_str_has_suffix(file->path, ".json"))
            continue;
        json_error_t fault;
        g_autoptr(json_t) fragment = json_loads(file->start, JSON_REJECT_DUPLICATES, &fault);
        if (!fragment) {
            pt_error_set(error, PT_ERROR_CORRUPT, "%s:%d: %s", file->path, fault.line, fault.text);
            return NULL;
        }
        json_object_update_recursive(document, fragment);
    }
    for (const PtApi *const *api = pt_apis(); *api; api++)
        for (const PtRoute *route = (*api)->routes; route && route->method; route++)
            complete(pt_openapi_operation(document, route->method, route->path), route);
    return g_steal_pointer(&document);
}

static bool send_document(PtRequest *request, GError **error)
{
    json_t *document = pt_openapi_new(error);
    return document && pt_reply_json(request, 200, document);
}

static const PtRoute routes[] = {
    {"GET", "/api/v1/openapi.json", PT_ACCESS_PUBLIC, .handle = send_document},
    {0},
};

const PtApi pt_api_openapi = {.routes = routes};
