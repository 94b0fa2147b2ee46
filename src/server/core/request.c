#include "base/slice.h"
#include "base/unicode.h"
#include "server/core/core.h"

enum {
    MAX_JSON_VALUES = 500000 /* each costs jansson far more memory than its text */
};

PtRequest *pt_request_new(PtServer *server, struct MHD_Connection *wire)
{
    PtRequest *request = g_atomic_rc_box_new0(PtRequest);
    *request = (PtRequest){.server = server,
                           .wire = wire,
                           .connection = pt_connection_of(server, wire),
                           .started = g_get_monotonic_time(),
                           .path = g_ptr_array_new_with_free_func(g_free),
                           .query = g_ptr_array_new_with_free_func(g_free),
                           .headers = g_ptr_array_new_with_free_func(g_free)};
    return request;
}

PtRequest *pt_request_ref(PtRequest *request)
{
    return g_atomic_rc_box_acquire(request);
}

static void clear_request(void *data)
{
    PtRequest *request = data;
    g_ptr_array_unref(request->path);
    g_ptr_array_unref(request->query);
    g_ptr_array_unref(request->headers);
    g_clear_pointer(&request->token, pt_token_unref);
    g_clear_pointer(&request->upload, g_byte_array_unref);
    g_clear_pointer(&request->body, g_bytes_unref);
}

void pt_request_unref(PtRequest *request)
{
    g_atomic_rc_box_release_full(request, clear_request);
}

void pt_request_suspend(PtRequest *request)
{
    request->suspended = true;
    request->connection->deadline = 0;
    request->server->mhd->MHD_suspend_connection(request->wire);
}

void pt_request_resume(void *data)
{
    PtRequest *request = data;
    request->suspended = false;
    request->server->mhd->MHD_resume_connection(request->wire);
}

void pt_request_defer(PtRequest *request)
{
    request->promised = true;
    if (request->deferred)
        return;
    request->deferred = true;
    pt_request_suspend(request);
}

PtServer *pt_request_server(const PtRequest *request)
{
    return request->server;
}

void *pt_request_state(const PtRequest *request)
{
    return request->state;
}

static const char *look_up(const GPtrArray *pairs, const char *name)
{
    for (guint i = 0; i < pairs->len; i += 2)
        if (g_str_equal(pairs->pdata[i], name))
            return pairs->pdata[i + 1];
    return NULL;
}

const char *pt_request_project(const PtRequest *request)
{
    return look_up(request->query, "project");
}

const char *pt_request_path(const PtRequest *request, const char *name)
{
    return look_up(request->path, name);
}

const char *pt_request_query(const PtRequest *request, const char *name)
{
    return look_up(request->query, name);
}

const char *pt_request_header(const PtRequest *request, const char *name)
{
    const char *value = request->server->mhd->MHD_lookup_connection_value(request->wire, MHD_HEADER_KIND, name);
    /* A header that is not text must not pass for an absent one. */
    return !value || g_utf8_validate(value, -1, NULL) ? value : "\uFFFD";
}

const char *pt_request_token_name(const PtRequest *request)
{
    return request->token ? request->token->name : NULL;
}

GBytes *pt_request_body(const PtRequest *request)
{
    return request->body;
}

PtStore *pt_request_store(const PtRequest *request)
{
    return request->store;
}

bool pt_request_may(const PtRequest *request, const char *project, PtAccess access)
{
    bool writes = access == PT_ACCESS_WRITE || (access == PT_ACCESS_RECORD && !pt_request_is_for_branches(request));
    return request->open || (request->token && pt_token_allows(request->token, project, writes));
}

bool pt_request_is_for_branches(const PtRequest *request)
{
    return request->token && request->token->right == PT_RIGHT_BRANCHES;
}

bool pt_request_integer(const PtRequest *request, const char *name, int64_t min, int64_t max, int64_t *value,
                        GError **error)
{
    const char *text = pt_request_query(request, name);
    return !text || g_ascii_string_to_signed(text, 10, min, max, value, NULL) ||
           pt_fail(error, PT_ERROR_USAGE, "%s must be a whole number from %" PRId64 " to %" PRId64, name, min, max);
}

json_t *pt_request_json(const PtRequest *request, GError **error)
{
    size_t size = 0, separators = 0;
    const char *text = g_bytes_get_data(request->body, &size);
    for (size_t i = 0; i < size; i++)
        separators += text[i] == ',' || text[i] == '[' || text[i] == '{';
    if (separators > MAX_JSON_VALUES) {
        pt_error_set(error, PT_ERROR_LIMIT, "the body holds more than %d commas and brackets; send it in parts",
                     MAX_JSON_VALUES);
        return NULL;
    }
    PtSlice body = size ? (PtSlice){text, text + size} : pt_slice_of_text("");
    pt_slice_take(&body, PT_BYTE_ORDER_MARK); /* of a file that Windows saved */
    json_error_t fault;
    g_autoptr(json_t) value = json_loadb(body.at, pt_slice_length(body), 0, &fault);
    if (json_is_object(value))
        return g_steal_pointer(&value);
    if (value)
        pt_error_set(error, PT_ERROR_INPUT, "the body must be a JSON object");
    else if (json_error_code(&fault) == json_error_stack_overflow)
        pt_error_set(error, PT_ERROR_INPUT, "the body may nest at most %d levels", JSON_PARSER_MAX_DEPTH);
    else
        pt_error_set(error, PT_ERROR_INPUT, "the body is not JSON: see line %d, column %d", fault.line, fault.column);
    return NULL;
}
