/* Threads draft batches of commits, each with git processes of its own, and join them to the history in turn. */
#include "changes/mine/mine.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "changes/mine/builder.h"
#include "changes/mine/plan.h"
#include "changes/mine/segments.h"
#include "changes/mine/state.h"
#include "changes/origins/ranker.h"
#include "git/blobless.h"
#include "git/objects.h"

#include <xxhash.h>

enum {
    FORMAT = 2, /* raise it whenever the records or their meaning change: history is then mined again */
    MIN_BATCH = 32,
    MAX_BATCH = 512,
    SAVE_EVERY = 8192, /* commits, so that an interrupted run goes on from there */
};

typedef struct {
    const PtRepo *repo;
    const PtMineOptions *options;
    const PtMinePlan *plan;
    const PtSegmentPlace *place; /* NULL to store nothing */
    PtMined *mined;
    PtBuilder *builder;
    PtProgress *progress;
    size_t batch_size;
    uint32_t saved;
    gint next_batch, failed;
    GMutex lock;
    GCond turn_ended;
    size_t turn;
    GError *error;
} Job;

static PtDrafts *draft_batch(const Job *job, size_t first, size_t count, GError **error)
{
    const PtOid *ids = &g_array_index(job->plan->ids, PtOid, first);
    GPtrArray *deltas = pt_commit_deltas(job->repo, ids, count, (PtDeltaOptions){.path = job->options->path}, error);
    if (!deltas)
        return NULL;
    g_autoptr(PtDrafts) drafts = pt_drafts_new(count, deltas);
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    if (!pt_drafts_read_texts(drafts, job->repo, ids, redactor, error) ||
        !pt_drafts_read_files(drafts, job->repo, job->mined->state->attributes, error))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        PtCommit *commit = &drafts->drafts[i].commit;
        commit->flags = g_array_index(job->plan->steps, PtMinePlanStep, first + i).flags;
        if (job->options->path && !commit->n_changes)
            commit->flags |= PT_COMMIT_OUTSIDE;
        else
            pt_draft_classify(&drafts->drafts[i], job->options->fixes);
    }
    return g_steal_pointer(&drafts);
}

static void join_batch(Job *job, PtDrafts *drafts, size_t first, GError **error)
{
    for (size_t i = 0; i < drafts->count; i++) {
        const PtMinePlanStep *step = &g_array_index(job->plan->steps, PtMinePlanStep, first + i);
        pt_builder_add(job->builder, &drafts->drafts[i],
                       &g_array_index(job->plan->parents, uint32_t, step->first_parent), step->n_parents);
    }
    pt_progress_add(job->progress, drafts->count);
    bool due = first + drafts->count == job->plan->ids->len || job->mined->n_commits - job->saved >= SAVE_EVERY;
    if (job->place && due && pt_segments_save(job->place, job->mined, job->saved, error))
        job->saved = job->mined->n_commits;
}

/* Batches are taken in order, whatever the order of the tasks, so the one whose turn it is always has a thread. */
static void mine_batch(size_t task G_GNUC_UNUSED, unsigned worker G_GNUC_UNUSED, void *data)
{
    Job *job = data;
    size_t batch = (size_t)g_atomic_int_add(&job->next_batch, 1), first = batch * job->batch_size;
    g_autoptr(GError) error = NULL;
    g_autoptr(PtDrafts) drafts =
        g_atomic_int_get(&job->failed)
            ? NULL
            : draft_batch(job, first, MIN(job->batch_size, job->plan->ids->len - first), &error);

    g_mutex_lock(&job->lock);
    while (job->turn != batch)
        g_cond_wait(&job->turn_ended, &job->lock);
    if (drafts && !job->error)
        join_batch(job, drafts, first, &error);
    if (error && !job->error) {
        job->error = g_steal_pointer(&error);
        g_atomic_int_set(&job->failed, 1);
    }
    job->turn++;
    g_cond_broadcast(&job->turn_ended);
    g_mutex_unlock(&job->lock);
}

static bool fetch_contents(const PtRepo *repo, const PtMineOptions *options, const PtMinePlan *plan, GError **error)
{
    const PtOid *ids = &g_array_index(plan->ids, PtOid, 0);
    g_autoptr(GPtrArray) deltas =
        pt_commit_deltas(repo, ids, plan->ids->len, (PtDeltaOptions){.path = options->path, .no_renames = true}, error);
    if (!deltas)
        g_prefix_error(error, "this partial clone lacks trees; clone with --filter=blob:none or no filter: ");
    return deltas && pt_repo_fetch_contents(repo, ids, plan->ids->len, deltas, options->notify, error);
}

static bool follow_plan(Job *job, GError **error)
{
    size_t count = job->plan->ids->len;
    if (!count)
        return true;
    if (job->repo->partial && !fetch_contents(job->repo, job->options, job->plan, error))
        return false;
    unsigned threads = pt_thread_count(job->options->threads);
    g_autoptr(PtBuilder) builder = pt_builder_new(job->mined, job->options->ranker);
    g_autoptr(PtProgress) progress = pt_progress_new("Mining commits", count);
    job->builder = builder;
    job->progress = progress;
    job->batch_size = CLAMP(count / (4 * threads), MIN_BATCH, MAX_BATCH);
    job->saved = job->plan->kept;
    g_mutex_init(&job->lock);
    g_cond_init(&job->turn_ended);
    /* One more, as a thread spends time waiting for its turn. */
    pt_parallel_for(threads + (threads > 1), pt_block_count(count, job->batch_size), mine_batch, job);
    g_mutex_clear(&job->lock);
    g_cond_clear(&job->turn_ended);
    if (job->error)
        g_propagate_error(error, job->error);
    return !job->failed;
}

static uint64_t fingerprint(const PtRepo *repo, const PtMined *mined, const PtMineOptions *options)
{
    uint64_t parts[] = {FORMAT,
                        sizeof(PtCommit),
                        sizeof(PtFileChange),
                        pt_fix_model_digest(options->fixes),
                        pt_origin_ranker_digest(options->ranker),
                        pt_mined_attributes_digest(mined),
                        XXH3_64bits(repo->shallow->data, repo->shallow->len * sizeof(PtOid))};
    return XXH3_64bits(parts, sizeof parts);
}

char *pt_mine_scope(const PtRepo *repo, const PtMineOptions *options)
{
    /* A shallow clone must not replace the whole history in a store that it shares. */
    g_autofree char *path = g_uri_escape_string(options->path ? options->path : "", "/", FALSE);
    return g_strconcat(repo->shallow->len ? "shallow:/" : "/", path, NULL);
}

PtMined *pt_mine(const PtRepo *repo, const PtMineOptions *options, GError **error)
{
    g_autoptr(PtMined) mined = pt_mined_new();
    if (!(mined->state->attributes = pt_attributes_read(repo, error)))
        return NULL;
    if (pt_oid_is_none(&options->tip))
        return g_steal_pointer(&mined);
    g_autofree char *scope = pt_mine_scope(repo, options);
    PtSegmentPlace place = {options->store, options->project, scope, fingerprint(repo, mined, options)};
    g_autoptr(GString) mailmap = g_string_new(NULL), ignored = g_string_new(NULL);
    if (!pt_repo_read_conventions(repo, mailmap, ignored, error) ||
        (options->store && !pt_segments_load(&place, mined, error)))
        return NULL;
    mined->state->has_mailmap = mailmap->len > 0;

    g_autoptr(PtMinePlan) plan = pt_mine_plan_new(repo, mined, &options->tip, ignored->str, error);
    if (!plan)
        return NULL;
    uint32_t stored = pt_mined_find(mined, &options->tip);
    bool looks_back = stored != PT_NO_INDEX && stored + 1 < mined->n_commits;
    pt_mined_truncate(mined, plan->kept);
    Job job = {repo, options, plan, options->store && !looks_back ? &place : NULL, .mined = mined};
    return follow_plan(&job, error) && pt_mined_map_authors(mined, repo, PT_NO_INDEX, error) ? g_steal_pointer(&mined)
                                                                                             : NULL;
}
