/* A session's threads. Each does its slow work alone, and takes the lock only to hand over the result. */
#include "base/lock.h"
#include "editor/session_parts.h"

enum {
    MESSAGE_WARNING = 2
};

#define READ_SECONDS 1.0
#define PULL_SECONDS 3.0
#define HURRY_SECONDS 0.5

static bool is_active(PtSession *session)
{
    PT_HOLD(&session->lock);
    return session->started && !session->ended;
}

/* Once, until the chore has worked again. NULL `error` says that it has. */
static void report_trouble(PtSession *session, PtChoreKind chore, const char *consequence, const GError *error)
{
    PT_HOLD(&session->lock);
    if (error && !session->troubled[chore] && !session->ended) {
        g_autofree char *message = g_strdup_printf("Portent %s: %s", consequence, error->message);
        pt_rpc_notify(session->rpc, "window/showMessage",
                      json_pack("{s:i, s:o}", "type", MESSAGE_WARNING, "message", pt_json_text(message)));
    }
    session->troubled[chore] = error;
}

static void score_change(void *data)
{
    PtSession *session = data;
    g_mutex_lock(&session->lock);
    unsigned asked = session->scores_asked;
    g_mutex_unlock(&session->lock);

    PtScore score;
    g_autoptr(GError) error = NULL;
    pt_score_change(session->workspace, session->scratch, &score, &error);
    report_trouble(session, PT_CHORE_SCORE, "cannot score the change", error);

    PT_HOLD(&session->lock);
    bool differs = g_strcmp0(score.title, session->score.title) || g_strcmp0(score.riskiest, session->score.riskiest);
    pt_score_clear(&session->score);
    session->score = score;
    session->scores_made = asked;
    if (asked == session->scores_asked)
        pt_session_answer_lens_requests(session);
    if (differs)
        pt_session_refresh_lenses(session);
}

static void pull_runs(void *data)
{
    PtSession *session = data;
    if (!session->workspace->team || !is_active(session))
        return;
    g_autoptr(PtCheckout) checkout = pt_checkout_new(session->workspace->real_root);
    g_autoptr(GError) error = NULL;
    pt_findings_pull(session->workspace, checkout, &error);
    report_trouble(session, PT_CHORE_PULL, "shows only the runs that it has already", error);
    pt_chore_wake(session->chores[PT_CHORE_READ]);
}

/* Returns whether HEAD has moved. */
static bool follow_checkout(PtSession *session)
{
    g_autoptr(PtCheckout) before = session->checkout;
    session->checkout = pt_checkout_new(session->workspace->real_root);
    if (!g_strcmp0(before->branch, session->checkout->branch) && !g_strcmp0(before->commit, session->checkout->commit))
        return false;
    pt_session_rescore(session);
    pt_chore_wake(session->chores[PT_CHORE_PULL]);
    return true;
}

static void read_runs(void *data)
{
    PtSession *session = data;
    if (!is_active(session))
        return;
    bool moved = follow_checkout(session);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) findings = pt_findings_load(session->workspace, session->checkout, &error);
    report_trouble(session, PT_CHORE_READ, "cannot read the runs", error);
    if (!findings && moved)
        findings = g_ptr_array_new();
    if (!findings || (!moved && pt_findings_equal(findings, session->findings)))
        return;
    pt_findings_locate(findings, session->findings, session->workspace);

    PT_HOLD(&session->lock);
    g_ptr_array_unref(session->findings);
    session->findings = g_steal_pointer(&findings);
    pt_session_refresh_lenses(session);
    pt_chore_wake(session->chores[PT_CHORE_SHOW]);
}

static void publish(PtSession *session, const char *uri, json_t *diagnostics)
{
    pt_rpc_notify(session->rpc, "textDocument/publishDiagnostics",
                  json_pack("{s:s, s:o}", "uri", uri, "diagnostics", diagnostics));
}

static void show_findings(void *data)
{
    PtSession *session = data;
    g_autoptr(GHashTable) documents = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, pt_document_release);
    g_mutex_lock(&session->lock);
    g_autoptr(GPtrArray) findings = g_ptr_array_ref(session->findings);
    for (guint i = 0; i < findings->len; i++) {
        char *path = ((PtFinding *)findings->pdata[i])->path;
        PtDocument *open = path ? g_hash_table_lookup(session->documents, path) : NULL;
        if (open)
            g_hash_table_insert(documents, path, g_atomic_rc_box_acquire(open));
    }
    g_mutex_unlock(&session->lock);
    g_autoptr(json_t) before = session->published;
    session->published = pt_diagnostics_new(findings, documents, session->workspace);

    PT_HOLD(&session->lock);
    if (session->ended)
        return;
    const char *uri = NULL;
    json_t *diagnostics = NULL;
    json_object_foreach(before, uri, diagnostics)
    {
        if (!json_object_get(session->published, uri))
            publish(session, uri, json_array());
    }
    /* An editor may forget a file's diagnostics when it closes it. */
    json_object_foreach(session->published, uri, diagnostics)
    {
        if (session->reopened || !json_equal(diagnostics, json_object_get(before, uri)))
            publish(session, uri, json_incref(diagnostics));
    }
    session->reopened = false;
}

static void stop_waiting(void *data)
{
    PtSession *session = data;
    PT_HOLD(&session->lock);
    if (g_get_monotonic_time() >= session->lenses_due)
        pt_session_answer_lens_requests(session);
}

void pt_session_make_chores(PtSession *session)
{
    session->chores[PT_CHORE_SCORE] = pt_chore_start(score_change, session, 0);
    session->chores[PT_CHORE_SHOW] = pt_chore_start(show_findings, session, 0);
    session->chores[PT_CHORE_READ] = pt_chore_start(read_runs, session, READ_SECONDS);
    session->chores[PT_CHORE_PULL] = pt_chore_start(pull_runs, session, session->workspace->team ? PULL_SECONDS : 0);
    session->chores[PT_CHORE_HURRY] =
        pt_chore_start(stop_waiting, session, session->abilities.refreshes_lenses ? 0 : HURRY_SECONDS);
}
