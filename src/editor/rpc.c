#include "editor/rpc.h"

#include <string.h>

enum {
    HEADER_BYTES = 1024,
    SKIPPED_BYTES = 16384
};

static void send_message(PtRpc *rpc, json_t *message)
{
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    char *text = json_dumps(message, JSON_COMPACT);
    flockfile(rpc->output);
    fprintf(rpc->output, "Content-Length: %zu\r\n\r\n%s", strlen(text), text);
    fflush(rpc->output);
    funlockfile(rpc->output);
    free(text);
    json_decref(message);
}

void pt_rpc_reply(PtRpc *rpc, json_t *id, json_t *result)
{
    send_message(rpc, json_pack("{s:O, s:o?}", "id", id, "result", result));
}

void pt_rpc_refuse(PtRpc *rpc, json_t *id, PtRpcError code, const char *message)
{
    send_message(rpc,
                 json_pack("{s:O?, s:{s:i, s:o}}", "id", id, "error", "code", code, "message", pt_json_text(message)));
}

void pt_rpc_notify(PtRpc *rpc, const char *method, json_t *params)
{
    send_message(rpc, json_pack("{s:s, s:o*}", "method", method, "params", params));
}

void pt_rpc_request(PtRpc *rpc, const char *method, json_t *params)
{
    int id = g_atomic_int_add(&rpc->requests_sent, 1) + 1;
    send_message(rpc, json_pack("{s:i, s:s, s:o*}", "id", id, "method", method, "params", params));
}

/* `length` is -1 if the headers give none. The name may stand anywhere in a line: after a message of the wrong length,
 * the next one's header follows what was left of it. */
static bool read_headers(FILE *input, gint64 *length)
{
    static const char name[] = "Content-Length:";
    *length = -1;
    bool any = false;
    for (char line[HEADER_BYTES]; fgets(line, sizeof line, input);) {
        if (*g_strstrip(line))
            any = true;
        else if (any)
            return true;
        char *found = strcasestr(line, name);
        if (found && !g_ascii_string_to_signed(g_strchug(found + strlen(name)), 10, 0, G_MAXINT64, length, NULL))
            *length = -1;
    }
    return false;
}

static void skip(FILE *input, size_t size)
{
    char skipped[SKIPPED_BYTES];
    for (size_t got = 1; size && got; size -= got)
        got = fread(skipped, 1, MIN(size, sizeof skipped), input);
}

static json_t *parse(PtRpc *rpc, const char *body, size_t size)
{
    json_error_t fault;
    g_autoptr(json_t) message = json_loadb(body, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    json_t *id = json_object_get(message, "id");
    bool has_good_id = json_is_string(id) || json_is_integer(id);
    if (!message)
        pt_rpc_refuse(rpc, NULL, PT_RPC_PARSE_ERROR, fault.text);
    else if (json_is_string(json_object_get(message, "method")) && (!id || has_good_id))
        return g_steal_pointer(&message);
    else if (!json_object_get(message, "result") && !json_object_get(message, "error"))
        pt_rpc_refuse(rpc, has_good_id ? id : NULL, PT_RPC_INVALID_REQUEST,
                      "a message must be an object with a method, and an id must be a whole number or text");
    return NULL;
}

json_t *pt_rpc_read(PtRpc *rpc)
{
    json_t *message = NULL;
    for (gint64 length = 0; !message && read_headers(rpc->input, &length);) {
        if (length < 0) {
            pt_rpc_refuse(rpc, NULL, PT_RPC_PARSE_ERROR, "a message must start with a Content-Length header");
        } else if (length > PT_RPC_MOST_BYTES) {
            pt_rpc_refuse(rpc, NULL, PT_RPC_INVALID_REQUEST, "a message may have at most 32 MB");
            skip(rpc->input, (size_t)length);
        } else {
            g_autofree char *body = g_malloc((size_t)length + 1);
            if (fread(body, 1, (size_t)length, rpc->input) == (size_t)length)
                message = parse(rpc, body, (size_t)length);
        }
    }
    return message;
}
