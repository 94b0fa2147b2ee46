/* The dashboard's files, from inside the program. They hold no data, so anyone may have them. */
#include "base/embedded.h"
#include "server/route.h"

#include <inttypes.h>
#include <xxhash.h>

static const char *content_type(const char *path)
{
    static const char *const types[] = {".html", "text/html; charset=utf-8",       ".css", "text/css; charset=utf-8",
                                        ".js",   "text/javascript; charset=utf-8", ".svg", "image/svg+xml"};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i += 2)
        if (g_str_has_suffix(path, types[i]))
            return types[i + 1];
    return NULL;
}

static bool send_file(PtRequest *request, GError **error)
{
    const char *name = pt_request_path(request, "file");
    g_autofree char *path = g_strconcat("web/", *name ? name : "index.html", NULL);
    const PtEmbeddedFile *file = pt_embedded_find(path);
    if (!file || !content_type(path))
        return pt_fail(error, PT_ERROR_NOT_FOUND, "there is no such page; the dashboard is at /");
    g_autofree char *tag = g_strdup_printf("\"%016" PRIx64 "\"", XXH3_64bits(file->start, file->end - file->start));
    pt_reply_add_header(request, "ETag", tag);
    pt_reply_add_header(request, "Cache-Control", "no-cache");
    pt_reply_add_header(request, "Cross-Origin-Opener-Policy", "same-origin");
    const char *held = pt_request_header(request, "If-None-Match");
    return pt_reply_bytes(request, held && strstr(held, tag) ? 304 : 200, content_type(path), pt_embedded_bytes(path));
}

static const PtRoute routes[] = {
    {"GET", "/{file...}", PT_ACCESS_PUBLIC, PT_LANE_NETWORK, .handle = send_file},
    {0},
};

const PtApi pt_api_files = {.routes = routes};
