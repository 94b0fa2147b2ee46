#include "base/lock.h"
#include "editor/session_parts.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    END_PATIENCE_US = 500 * 1000,
    LENS_PATIENCE_US = 1000 * 1000,
    MESSAGE_INFO = 3
};

PtSession *pt_session_new(PtRpc *rpc, const PtWorkspace *workspace, PtEditorAbilities abilities, GError **error)
{
    char *scratch = g_dir_make_tmp("portent-XXXXXX", error);
    if (!scratch)
        return NULL;
    PtSession *session = g_new(PtSession, 1);
    *session = (PtSession){.rpc = rpc,
                           .workspace = workspace,
                           .abilities = abilities,
                           .scratch = scratch,
                           .checkout = pt_checkout_new(workspace->real_root),
                           .published = json_object(),
                           .documents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, pt_document_release),
                           .findings = g_ptr_array_new(),
                           .lens_requests = json_array()};
    g_mutex_init(&session->lock);
    pt_session_make_chores(session);
    return session;
}

void pt_session_start(PtSession *session)
{
    PT_HOLD(&session->lock);
    session->started = true;
    pt_chore_wake(session->chores[PT_CHORE_READ]);
    pt_chore_wake(session->chores[PT_CHORE_PULL]);
}

static void remove_scratch(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}

bool pt_session_end(PtSession *session)
{
    g_mutex_lock(&session->lock);
    session->ended = true;
    pt_session_answer_lens_requests(session);
    g_mutex_unlock(&session->lock);

    gint64 deadline = g_get_monotonic_time() + END_PATIENCE_US;
    bool settled = true;
    for (size_t i = 0; i < PT_CHORE_COUNT; i++)
        settled &= pt_chore_stop(session->chores[i], deadline);
    remove_scratch(session->scratch);
    if (!settled)
        return false;
    for (size_t i = 0; i < PT_CHORE_COUNT; i++)
        pt_chore_free(session->chores[i]);
    g_free(session->scratch);
    pt_checkout_free(session->checkout);
    json_decref(session->published);
    json_decref(session->lens_requests);
    g_hash_table_unref(session->documents);
    g_ptr_array_unref(session->findings);
    pt_score_clear(&session->score);
    g_mutex_clear(&session->lock);
    g_free(session);
    return true;
}

void pt_session_set_text(PtSession *session, const char *uri, const char *text, size_t length)
{
    g_autofree char *path = pt_workspace_resolve_uri(session->workspace, uri);
    PT_HOLD(&session->lock);
    session->reopened |= path && text && !g_hash_table_contains(session->documents, path);
    if (path && text)
        g_hash_table_insert(session->documents, g_steal_pointer(&path), pt_document_new(uri, text, length));
    else if (path)
        g_hash_table_remove(session->documents, path);
    pt_chore_wake(session->chores[PT_CHORE_SHOW]);
}

void pt_session_rescore(PtSession *session)
{
    PT_HOLD(&session->lock);
    session->scores_asked++;
    pt_chore_wake(session->chores[PT_CHORE_SCORE]);
}

static void add_lens(json_t *lenses, const char *title, const char *command)
{
    json_array_append_new(lenses, json_pack("{s:{s:{s:i, s:i}, s:{s:i, s:i}}, s:{s:o, s:s}}", "range", "start", "line",
                                            0, "character", 0, "end", "line", 0, "character", 0, "command", "title",
                                            pt_json_text(title), "command", command));
}

static json_t *make_lenses(const PtSession *session, const char *uri)
{
    json_t *lenses = json_array();
    g_autofree char *path = pt_workspace_resolve_uri(session->workspace, uri);
    if (path && session->score.title) {
        bool riskiest = g_strcmp0(path, session->score.riskiest) == 0;
        g_autofree char *title = g_strconcat(session->score.title, riskiest ? "; most of all in this file" : "", NULL);
        add_lens(lenses, title, PT_SHOW_RISK);
    }
    g_autofree char *runs = path ? pt_findings_title(session->findings) : NULL;
    if (runs)
        add_lens(lenses, runs, PT_SHOW_RUNS);
    return lenses;
}

void pt_session_answer_lens_requests(PtSession *session)
{
    for (size_t i = 0; i < json_array_size(session->lens_requests); i++) {
        json_t *request = json_array_get(session->lens_requests, i);
        pt_rpc_reply(session->rpc, json_array_get(request, 0),
                     make_lenses(session, json_string_value(json_array_get(request, 1))));
    }
    json_array_clear(session->lens_requests);
}

void pt_session_refresh_lenses(PtSession *session)
{
    if (session->abilities.refreshes_lenses && !session->ended)
        pt_rpc_request(session->rpc, "workspace/codeLens/refresh", NULL);
}

void pt_session_give_lenses(PtSession *session, json_t *id, const char *uri)
{
    PT_HOLD(&session->lock);
    if (!json_array_size(session->lens_requests))
        session->lenses_due = g_get_monotonic_time() + LENS_PATIENCE_US;
    json_array_append_new(session->lens_requests, json_pack("[O, s]", id, uri));
    /* An editor that cannot be told to ask again waits a little for the score. */
    if (session->abilities.refreshes_lenses || session->scores_made == session->scores_asked)
        pt_session_answer_lens_requests(session);
}

bool pt_session_show(PtSession *session, const char *command)
{
    bool risk = g_str_equal(command, PT_SHOW_RISK);
    if (!risk && !g_str_equal(command, PT_SHOW_RUNS))
        return false;
    g_mutex_lock(&session->lock);
    g_autofree char *report = risk ? g_strdup(session->score.report) : pt_findings_report(session->findings);
    g_mutex_unlock(&session->lock);

    g_autofree char *path = g_build_filename(session->scratch, risk ? "risk.txt" : "runs.txt", NULL);
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    if (report && uri && session->abilities.shows_documents &&
        g_file_set_contents_full(path, report, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL)) {
        pt_rpc_request(session->rpc, "window/showDocument", json_pack("{s:s, s:b}", "uri", uri, "takeFocus", true));
        return true;
    }
    const char *nothing = risk ? "There is no uncommitted change to score." : "No run stands against this branch.";
    pt_rpc_notify(session->rpc, "window/showMessage",
                  json_pack("{s:i, s:o}", "type", MESSAGE_INFO, "message", pt_json_text(report ? report : nothing)));
    return true;
}
