/* JSON-RPC as the Language Server Protocol frames it. */
#pragma once

#include "base/output.h"

enum {
    PT_RPC_MOST_BYTES = 32 << 20
};

typedef enum {
    PT_RPC_PARSE_ERROR = -32700,
    PT_RPC_INVALID_REQUEST = -32600,
    PT_RPC_METHOD_NOT_FOUND = -32601,
    PT_RPC_INVALID_PARAMS = -32602,
    PT_RPC_NOT_INITIALIZED = -32002,
    PT_RPC_REQUEST_FAILED = -32803,
} PtRpcError;

/* One thread reads, and any may send. */
typedef struct {
    FILE *input, *output;
    gint requests_sent;
} PtRpc;

/* The next request or notification, or NULL at the end of the input. What is neither is refused and passed over. */
json_t *pt_rpc_read(PtRpc *rpc);

/* These take over `result` and `params`. NULL `params` are left out. */
void pt_rpc_reply(PtRpc *rpc, json_t *id, json_t *result);
void pt_rpc_refuse(PtRpc *rpc, json_t *id, PtRpcError code, const char *message);
void pt_rpc_notify(PtRpc *rpc, const char *method, json_t *params);
/* The client's answer is not looked at. */
void pt_rpc_request(PtRpc *rpc, const char *method, json_t *params);
