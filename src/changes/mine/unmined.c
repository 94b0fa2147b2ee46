#include "changes/mine/builder.h"
#include "changes/mine/state.h"
#include "git/blobless.h"
#include "git/graph.h"
#include "git/objects.h"

enum {
    MAX_MESSAGES = 100
};

static void note_commit(const PtOid *names, size_t count G_GNUC_UNUSED, void *data)
{
    GArray *ids = data;
    if (ids->len < MAX_MESSAGES)
        g_array_append_vals(ids, names, 1);
}

static bool read_text(const PtRepo *repo, const PtChange *change, PtDraft *draft, GError **error)
{
    if (change->kind != PT_CHANGE_COMMITS) {
        draft->author = pt_repo_user(repo);
        draft->message = g_strdup("");
        draft->commit.authored_at = draft->commit.committed_at = g_get_real_time() / G_USEC_PER_SEC;
        return true;
    }
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(PtOid));
    if (!pt_repo_walk(repo, &change->tip, &change->base, note_commit, ids, error))
        return false;
    if (!ids->len)
        note_commit(&change->tip, 1, ids);
    g_autoptr(PtDrafts) texts = pt_drafts_new(ids->len, g_ptr_array_new());
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    if (!pt_drafts_read_texts(texts, repo, &g_array_index(ids, PtOid, 0), redactor, error))
        return false;
    GString *message = g_string_new(NULL);
    for (size_t i = texts->count; i--;)
        g_string_append(g_string_append(message, texts->drafts[i].message), i ? "\n" : "");
    draft->message = g_string_free(message, FALSE);
    draft->author = g_strdup(texts->drafts[0].author);
    draft->commit.id = change->tip;
    draft->commit.authored_at = texts->drafts[0].commit.authored_at;
    draft->commit.committed_at = texts->drafts[0].commit.committed_at;
    return true;
}

static GPtrArray *read_deltas(const PtRepo *repo, const PtChange *change, const PtMineOptions *options, GError **error)
{
    if (repo->partial) {
        g_autoptr(GPtrArray) plain =
            pt_change_deltas(repo, change, (PtDeltaOptions){.path = options->path, .no_renames = true}, error);
        if (!plain ||
            !pt_repo_fetch_contents(repo, (PtOid[]){change->base, change->tip}, 2, plain, options->notify, error))
            return NULL;
    }
    g_autoptr(GPtrArray) deltas = pt_change_deltas(repo, change, (PtDeltaOptions){.path = options->path}, error);
    return deltas && pt_deltas_drop_merged(repo, change, deltas, error) ? g_steal_pointer(&deltas) : NULL;
}

PtUnmined *pt_unmined_new(const PtRepo *repo, PtMined *mined, const PtChange *change, const PtMineOptions *options,
                          GError **error)
{
    GPtrArray *deltas = read_deltas(repo, change, options, error);
    if (!deltas)
        return NULL;
    g_autoptr(PtDrafts) drafts = pt_drafts_new(1, deltas);
    PtDraft *draft = drafts->drafts;
    if (!read_text(repo, change, draft, error) || !pt_drafts_read_files(drafts, repo, mined->state->attributes, error))
        return NULL;
    pt_draft_classify(draft, options->fixes);
    uint32_t known_names = mined->n_names;
    g_autoptr(PtBuilder) builder = pt_builder_new(mined, options->ranker);
    pt_builder_describe(builder, draft);
    if (draft->commit.identity >= known_names && !pt_mined_map_authors(mined, repo, draft->commit.identity, error))
        return NULL;

    PtUnmined *unmined = g_new0(PtUnmined, 1);
    unmined->commit = draft->commit;
    unmined->message = g_steal_pointer(&draft->message);
    unmined->changes = g_array_sized_new(FALSE, FALSE, sizeof(PtFileChange), 1);
    for (uint32_t i = 0; i < draft->commit.n_changes; i++)
        g_array_append_val(unmined->changes, draft->files[i].change);
    unmined->view =
        (PtCommitView){&unmined->commit, &g_array_index(unmined->changes, PtFileChange, 0), unmined->message};
    return unmined;
}

void pt_unmined_free(PtUnmined *unmined)
{
    if (!unmined)
        return;
    g_array_unref(unmined->changes);
    g_free(unmined->message);
    g_free(unmined);
}
