#include "editor/server.h"

#include "editor/session.h"

#include <stdlib.h>

enum {
    SYNC_WHOLE_TEXT = 1
};

typedef struct {
    PtRpc rpc;
    PtWorkspaceOpener open;
    void *data;
    PtWorkspace workspace;
    PtSession *session; /* from `initialize` to `shutdown` */
    PtEditorEnding ending;
} Server;

static bool find_root(json_t *params, PtWorkspace *workspace, GError **error)
{
    const char *uri = pt_json_string_at(json_array_get(pt_json_at(params, "workspaceFolders"), 0), "uri");
    uri = uri ? uri : pt_json_string_at(params, "rootUri");
    g_free(workspace->root);
    g_free(workspace->real_root);
    workspace->root = uri ? g_filename_from_uri(uri, NULL, NULL) : g_get_current_dir();
    workspace->real_root = workspace->root ? realpath(workspace->root, NULL) : NULL;
    return workspace->real_root ||
           pt_fail(error, PT_ERROR_NOT_FOUND, "the workspace %s is no folder on this machine", uri ? uri : ".");
}

static void initialize(Server *server, json_t *id, json_t *params)
{
    json_t *can = pt_json_at(params, "capabilities");
    PtEditorAbilities abilities = {json_is_true(pt_json_at(can, "workspace.codeLens.refreshSupport")),
                                   json_is_true(pt_json_at(can, "window.showDocument.support"))};
    g_autoptr(GError) error = NULL;
    if (!find_root(params, &server->workspace, &error) || !server->open(&server->workspace, server->data, &error) ||
        !(server->session = pt_session_new(&server->rpc, &server->workspace, abilities, &error))) {
        pt_rpc_refuse(&server->rpc, id, PT_RPC_REQUEST_FAILED, error->message);
        return;
    }
    json_t *capabilities =
        json_pack("{s:s, s:{s:b, s:i, s:b}, s:{s:b}, s:{s:[s, s]}}", "positionEncoding", "utf-16", "textDocumentSync",
                  "openClose", true, "change", SYNC_WHOLE_TEXT, "save", true, "codeLensProvider", "resolveProvider",
                  false, "executeCommandProvider", "commands", PT_SHOW_RISK, PT_SHOW_RUNS);
    pt_rpc_reply(&server->rpc, id,
                 json_pack("{s:o, s:{s:s, s:s}}", "capabilities", capabilities, "serverInfo", "name", "portent",
                           "version", PT_VERSION));
}

static void end_session(Server *server)
{
    if (server->session)
        server->ending.settled = pt_session_end(g_steal_pointer(&server->session));
}

static void answer(Server *server, json_t *id, const char *method, json_t *params)
{
    PtRpc *rpc = &server->rpc;
    const char *uri = pt_json_string_at(params, "textDocument.uri"), *command = pt_json_string_at(params, "command");
    if (server->ending.orderly) {
        pt_rpc_refuse(rpc, id, PT_RPC_INVALID_REQUEST, "the server has been shut down");
    } else if (g_str_equal(method, "initialize")) {
        if (server->session)
            pt_rpc_refuse(rpc, id, PT_RPC_INVALID_REQUEST, "the server is initialized already");
        else
            initialize(server, id, params);
    } else if (!server->session) {
        pt_rpc_refuse(rpc, id, PT_RPC_NOT_INITIALIZED, "initialize must come first");
    } else if (g_str_equal(method, "shutdown")) {
        end_session(server);
        server->ending.orderly = true;
        pt_rpc_reply(rpc, id, NULL);
    } else if (g_str_equal(method, "textDocument/codeLens")) {
        if (uri)
            pt_session_give_lenses(server->session, id, uri);
        else
            pt_rpc_refuse(rpc, id, PT_RPC_INVALID_PARAMS, "textDocument.uri is missing");
    } else if (g_str_equal(method, "workspace/executeCommand")) {
        if (command && pt_session_show(server->session, command))
            pt_rpc_reply(rpc, id, NULL);
        else
            pt_rpc_refuse(rpc, id, PT_RPC_INVALID_PARAMS, "the commands are " PT_SHOW_RISK " and " PT_SHOW_RUNS);
    } else {
        pt_rpc_refuse(rpc, id, PT_RPC_METHOD_NOT_FOUND, "the server has no such method");
    }
}

static void set_text(PtSession *session, const char *uri, const json_t *text)
{
    pt_session_set_text(session, uri, json_string_value(text), json_string_length(text));
}

static void take_note(PtSession *session, const char *method, json_t *params)
{
    const char *uri = pt_json_string_at(params, "textDocument.uri");
    json_t *changes = pt_json_at(params, "contentChanges");
    json_t *last_change = json_array_get(changes, json_array_size(changes) - 1);
    if (g_str_equal(method, "initialized")) {
        pt_session_start(session);
    } else if (g_str_equal(method, "textDocument/didOpen")) {
        set_text(session, uri, pt_json_at(params, "textDocument.text"));
        pt_session_rescore(session);
    } else if (g_str_equal(method, "textDocument/didChange") && last_change && !pt_json_at(last_change, "range")) {
        set_text(session, uri, pt_json_at(last_change, "text"));
    } else if (g_str_equal(method, "textDocument/didSave")) {
        pt_session_rescore(session);
    } else if (g_str_equal(method, "textDocument/didClose")) {
        set_text(session, uri, NULL);
    }
}

PtEditorEnding pt_editor_serve(FILE *input, FILE *output, PtWorkspaceOpener open, void *data)
{
    Server *server = g_new(Server, 1);
    *server = (Server){.rpc = {.input = input, .output = output}, .open = open, .data = data, .ending.settled = true};
    for (;;) {
        g_autoptr(json_t) message = pt_rpc_read(&server->rpc);
        const char *method = pt_json_string_at(message, "method");
        if (!message || g_str_equal(method, "exit"))
            break;
        if (pt_json_at(message, "id"))
            answer(server, pt_json_at(message, "id"), method, pt_json_at(message, "params"));
        else if (server->session)
            take_note(server->session, method, pt_json_at(message, "params"));
    }
    end_session(server);
    PtEditorEnding ending = server->ending;
    if (ending.settled) {
        g_free(server->workspace.root);
        g_free(server->workspace.real_root);
        g_free(server);
    }
    return ending; // NOLINT(clang-analyzer-unix.Malloc): a thread that is left still uses it
}
