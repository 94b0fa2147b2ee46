#include "changes/mine/builder.h"

#include "changes/mine/carry.h"
#include "changes/mine/state.h"
#include "changes/origins/candidates.h"
#include "changes/origins/named.h"
#include "changes/origins/ranker.h"

struct PtBuilder {
    PtMined *mined;
    PtOriginRanker *ranker;
    PtCarrier *carrier;
    PtCandidates *candidates;
    GArray *latest_at_path, *earlier_at_path, *latest_of_file; /* changes, each + 1 */
};

static uint32_t *slot(GArray *table, uint32_t index)
{
    if (index >= table->len)
        g_array_set_size(table, index + 1);
    return &g_array_index(table, uint32_t, index);
}

static void index_change(PtBuilder *builder, uint32_t index, const PtFileChange *change)
{
    *slot(builder->earlier_at_path, index) = *slot(builder->latest_at_path, change->path);
    *slot(builder->latest_at_path, change->path) = index + 1;
    *slot(builder->latest_of_file, change->file) = index + 1;
}

PtBuilder *pt_builder_new(PtMined *mined, PtOriginRanker *ranker)
{
    PtBuilder *builder = g_new(PtBuilder, 1);
    *builder = (PtBuilder){mined,
                           ranker,
                           pt_carrier_new(mined),
                           pt_candidates_new(mined),
                           g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                           g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                           g_array_new(FALSE, TRUE, sizeof(uint32_t))};
    g_array_set_size(builder->earlier_at_path, mined->n_changes);
    for (uint32_t i = 0; i < mined->n_changes; i++)
        index_change(builder, i, &mined->changes[i]);
    return builder;
}

void pt_builder_free(PtBuilder *builder)
{
    if (!builder)
        return;
    pt_carrier_free(builder->carrier);
    pt_candidates_free(builder->candidates);
    g_array_unref(builder->latest_at_path);
    g_array_unref(builder->earlier_at_path);
    g_array_unref(builder->latest_of_file);
    g_free(builder);
}

/* The search ends at the main line, whose commits reach all before them. */
static bool reaches(const PtMined *mined, uint32_t commit, uint32_t ancestor)
{
    if (commit <= ancestor || mined->commits[commit].flags & PT_COMMIT_MAINLINE)
        return commit >= ancestor;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(open, commit);
    for (guint next = 0; next < open->len; next++) {
        const PtCommit *child = &mined->commits[g_array_index(open, uint32_t, next)];
        for (uint32_t i = 0; i < child->n_parents; i++) {
            uint32_t parent = mined->parents[child->first_parent + i];
            if (parent == ancestor || (parent > ancestor && mined->commits[parent].flags & PT_COMMIT_MAINLINE))
                return true;
            if (parent > ancestor && g_hash_table_add(seen, GUINT_TO_POINTER(parent)))
                g_array_append_val(open, parent);
        }
    }
    return false;
}

/* The change that made `version` in the history of `parent`. The same content may have been made on another branch. */
static uint32_t find_source(PtBuilder *builder, const PtFileVersion *version, uint32_t parent)
{
    if (!version->mode || parent == PT_NO_INDEX)
        return PT_NO_INDEX;
    uint32_t index = *slot(builder->latest_at_path, pt_mined_intern(builder->mined, version->path));
    for (; index; index = *slot(builder->earlier_at_path, index - 1)) {
        const PtFileChange *change = &builder->mined->changes[index - 1];
        if (memcmp(&change->blob, &version->blob, sizeof change->blob) == 0 &&
            reaches(builder->mined, parent, change->commit))
            break;
    }
    return index - 1;
}

/* Returns the source in the first parent that has one. */
static uint32_t place_file(PtBuilder *builder, PtDraftFile *file, const uint32_t *parents, uint32_t n_parents,
                           bool record)
{
    PtMined *mined = builder->mined;
    GArray *bases = mined->state->columns[PT_COLUMN_BASES], *edits = mined->state->columns[PT_COLUMN_EDITS];
    PtFileChange *change = &file->change;
    change->commit = mined->n_commits;
    change->path = pt_mined_intern(mined, file->delta->after.path);
    change->old_path = pt_mined_intern(mined, file->delta->before[0].path);
    change->first_base = bases->len;
    uint32_t source = PT_NO_INDEX;
    for (uint32_t i = 0; i < MIN(file->delta->n_before, G_MAXUINT16); i++) {
        const GArray *own = file->edits->pdata[i];
        PtBase base = {find_source(builder, &file->delta->before[i], i < n_parents ? parents[i] : PT_NO_INDEX),
                       edits->len, own->len};
        source = source == PT_NO_INDEX ? base.source : source;
        if (!record || !file->delta->before[i].mode || !file->delta->after.mode ||
            !pt_file_kind_is_written(change->kind))
            continue;
        g_array_append_val(bases, base);
        g_array_append_vals(edits, own->data, own->len);
        change->n_bases++;
    }
    change->file = source == PT_NO_INDEX ? PT_NO_INDEX : mined->changes[source].file;
    change->previous = source == PT_NO_INDEX ? PT_NO_INDEX : *slot(builder->latest_of_file, change->file) - 1;
    return source;
}

static void place(PtBuilder *builder, PtDraft *draft, const uint32_t *parents, uint32_t n_parents, bool record)
{
    draft->commit.identity = pt_mined_intern(builder->mined, draft->author);
    pt_candidates_begin(builder->candidates, draft);
    for (uint32_t i = 0; i < draft->commit.n_changes; i++) {
        PtDraftFile *file = &draft->files[i];
        uint32_t source = place_file(builder, file, parents, n_parents, record);
        bool has_clues = file->clues && file->clues->len;
        pt_candidates_add_file(builder->candidates, file, source,
                               has_clues ? pt_carrier_origins(builder->carrier, source) : NULL);
    }
}

void pt_builder_describe(PtBuilder *builder, PtDraft *draft)
{
    uint32_t parent = builder->mined->n_commits - 1;
    place(builder, draft, &parent, 1, false);
}

void pt_builder_add(PtBuilder *builder, PtDraft *draft, const uint32_t *parents, uint32_t n_parents)
{
    PtMined *mined = builder->mined;
    GArray **columns = mined->state->columns, *links = columns[PT_COLUMN_LINKS];
    PtCommit *commit = &draft->commit;
    place(builder, draft, parents, n_parents, true);

    commit->first_link = links->len;
    if (pt_commit_is_plain(commit)) {
        pt_named_origins(mined, draft->message, links);
        pt_origin_ranker_choose(builder->ranker, builder->candidates, links, commit->first_link);
    }
    commit->n_links = links->len - commit->first_link;
    commit->first_change = mined->n_changes;
    for (uint32_t i = 0; i < commit->n_changes; i++) {
        PtFileChange *change = &draft->files[i].change;
        change->file = change->file == PT_NO_INDEX ? commit->first_change + i : change->file;
        g_array_append_vals(columns[PT_COLUMN_CHANGES], change, 1);
        index_change(builder, commit->first_change + i, change);
    }
    commit->first_parent = columns[PT_COLUMN_PARENTS]->len;
    commit->n_parents = n_parents;
    g_array_append_vals(columns[PT_COLUMN_PARENTS], parents, n_parents);
    commit->bases_end = columns[PT_COLUMN_BASES]->len;
    commit->edits_end = columns[PT_COLUMN_EDITS]->len;
    commit->names_end = mined->n_names;
    pt_mined_add_message(mined, commit->flags & PT_COMMIT_OUTSIDE ? g_strdup("") : g_steal_pointer(&draft->message));
    g_array_append_vals(columns[PT_COLUMN_COMMITS], commit, 1);
    pt_mined_sync(mined);
}
