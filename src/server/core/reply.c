#include "server/core/core.h"

static const char *const safety_headers[] = {
    "Content-Security-Policy",
    ("default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
     "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"),
    "X-Content-Type-Options",
    "nosniff",
    "Referrer-Policy",
    "same-origin", /* with "no-referrer" a browser would hide its own pages' Origin */
    "Cross-Origin-Resource-Policy",
    "same-origin",
};

void pt_reply_add_header(PtRequest *request, const char *name, const char *value)
{
    g_ptr_array_add(request->headers, g_strdup(name));
    g_ptr_array_add(request->headers, g_strdup(value));
}

static void add_headers(const PtRequest *request, const char *content_type)
{
    __auto_type add = request->server->mhd->MHD_add_response_header;
    struct MHD_Response *response = request->response;
    for (size_t i = 0; i < G_N_ELEMENTS(safety_headers); i += 2)
        add(response, safety_headers[i], safety_headers[i + 1]);
    for (guint i = 0; i < request->headers->len; i += 2)
        add(response, request->headers->pdata[i], request->headers->pdata[i + 1]);
    if (!g_ptr_array_find_with_equal_func(request->headers, "Cache-Control", g_str_equal, NULL))
        add(response, "Cache-Control", "no-store");
    if (content_type)
        add(response, "Content-Type", content_type);
    if (request->status == 401)
        add(response, "WWW-Authenticate", "Bearer");
    if (request->status == 429 || request->status == 503)
        add(response, "Retry-After", "1");
}

bool pt_reply_response(PtRequest *request, unsigned status, const char *content_type, struct MHD_Response *response)
{
    g_assert(!request->status);
    request->status = status;
    request->response = response;
    if (response)
        add_headers(request, content_type);
    if (request->deferred)
        pt_server_post(request->server, pt_request_resume, request);
    return true;
}

static void release_bytes(void *bytes)
{
    g_bytes_unref(bytes);
}

bool pt_reply_bytes(PtRequest *request, unsigned status, const char *content_type, GBytes *bytes)
{
    void *data = (void *)g_bytes_get_data(bytes, &request->reply_size);
    return pt_reply_response(request, status, content_type,
                             request->server->mhd->MHD_create_response_from_buffer_with_free_callback_cls(
                                 request->reply_size, data, release_bytes, bytes));
}

static int append_piece(const char *piece, size_t size, void *text)
{
    g_string_append_len(text, piece, (gssize)size);
    return 0;
}

bool pt_json_append(GString *text, json_t *value)
{
    int failed =
        json_dump_callback(value, append_piece, text, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(value);
    return !failed;
}

bool pt_reply_json(PtRequest *request, unsigned status, json_t *value)
{
    GString *text = g_string_sized_new(256);
    if (!pt_json_append(text, value)) {
        g_string_assign(text, "{\"error\":\"the server could not write its reply\"}");
        status = 500;
    }
    return pt_reply_bytes(request, status, "application/json", g_string_free_to_bytes(text));
}

bool pt_reply_refusal(PtRequest *request, unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return pt_reply_json(request, status, json_pack("{so}", "error", pt_json_text(message)));
}

bool pt_reply_error(PtRequest *request, const GError *error)
{
    static const unsigned statuses[] = {
        [PT_ERROR_USAGE] = 400, [PT_ERROR_INPUT] = 400, [PT_ERROR_DENIED] = 403,     [PT_ERROR_NOT_FOUND] = 404,
        [PT_ERROR_LIMIT] = 413, [PT_ERROR_BUSY] = 503,  [PT_ERROR_UNAVAILABLE] = 503};
    unsigned status = error && error->domain == PT_ERROR ? statuses[error->code] : 0;
    if (status && status != 503)
        return pt_reply_refusal(request, status, "%s", error->message);
    /* These messages name the store's file or host. */
    pt_server_warn_once(request->server, request->route->path, error ? error->message : "failed for no stated reason");
    return status ? pt_reply_refusal(request, status, "the server's store is busy or out of reach; try again")
                  : pt_reply_refusal(request, 500, "the server failed; its log says why");
}
