#include "changes/origins/candidates.h"

#include "changes/mine/carry.h"
#include "changes/origins/clues.h"
#include "changes/origins/words.h"

#include <math.h>

#define DAY 86400.0F

enum {
    SIGN_LINES = PT_CLUE_KIND_COUNT, /* deleted, each weighing 1 */
    SIGN_CREATED,                    /* first wrote a touched line that another rewrote */
    SIGN_RECENT,                     /* is among the last to change the file */
    SIGN_COUNT,
    RECENT_CHANGES = 3,
    SKETCHED_BYTES = 1000,
};

/* How much each sign's share counts toward the shortlist. */
static const float PRIORS[SIGN_COUNT] = {3, 2, 1.5F, 1.5F, 1, 0.5F, 1, 2, 1, 0.3F};

typedef struct {
    uint32_t commit;
    const PtDraftFile *touched_in; /* the last file in which it wrote a touched line */
    float signs[SIGN_COUNT], touched_files, prior;
} Candidate;

typedef struct {
    bool made;
    PtWordSketch subject, message;
} Sketches;

struct PtCandidates {
    const PtMined *mined;
    const PtDraft *draft;
    GArray *list;
    GArray *places;   /* by commit: in `list`, + 1 */
    GArray *sketches; /* by commit */
    float totals[SIGN_COUNT];
    bool has_source;
};

PtCandidates *pt_candidates_new(const PtMined *mined)
{
    PtCandidates *all = g_new(PtCandidates, 1);
    *all = (PtCandidates){mined, .list = g_array_new(FALSE, TRUE, sizeof(Candidate)),
                          .places = g_array_new(FALSE, TRUE, sizeof(guint)),
                          .sketches = g_array_new(FALSE, TRUE, sizeof(Sketches))};
    return all;
}

void pt_candidates_free(PtCandidates *candidates)
{
    g_array_unref(candidates->list);
    g_array_unref(candidates->places);
    g_array_unref(candidates->sketches);
    g_free(candidates);
}

void pt_candidates_begin(PtCandidates *candidates, const PtDraft *draft)
{
    for (guint i = 0; i < candidates->list->len; i++)
        g_array_index(candidates->places, guint, g_array_index(candidates->list, Candidate, i).commit) = 0;
    g_array_set_size(candidates->list, 0);
    g_array_set_size(candidates->places, candidates->mined->n_commits);
    memset(candidates->totals, 0, sizeof candidates->totals);
    candidates->draft = draft;
    candidates->has_source = false;
    for (uint32_t i = 0; i < draft->commit.n_changes; i++)
        candidates->has_source |=
            draft->files[i].change.kind == PT_FILE_SOURCE && draft->files[i].clues && draft->files[i].clues->len;
}

static Candidate *credit(PtCandidates *all, uint32_t commit, int sign, float weight)
{
    all->totals[sign] += weight;
    if (commit == PT_NO_INDEX || all->mined->commits[commit].flags & PT_COMMIT_IGNORED)
        return NULL;
    guint *place = &g_array_index(all->places, guint, commit);
    if (!*place)
        *place = g_array_set_size(all->list, all->list->len + 1)->len;
    Candidate *candidate = &g_array_index(all->list, Candidate, *place - 1);
    candidate->commit = commit;
    candidate->signs[sign] += weight;
    return candidate;
}

static void note_touched(const PtCandidates *all, PtDraftFile *file, Candidate *writer)
{
    PtFileChange *change = &file->change;
    const PtCommit *origin = &all->mined->commits[writer->commit];
    float age = (float)MAX(all->draft->commit.committed_at - origin->committed_at, 0) / DAY;
    change->touched++;
    change->touched_by_fixes += origin->fix_probability;
    change->touched_age += age;
    change->touched_newest = fminf(change->touched_newest, age);
    change->touched_commits += writer->touched_in != file;
    writer->touched_files += writer->touched_in != file;
    writer->touched_in = file;
}

void pt_candidates_add_file(PtCandidates *candidates, PtDraftFile *file, uint32_t source, const GArray *runs)
{
    PtFileChange *change = &file->change;
    change->touched_newest = NAN;
    /* The tests and docs that come with a fix are seldom where the defect was. */
    float weight = candidates->has_source && change->kind != PT_FILE_SOURCE ? 0.1F : 1;
    for (guint i = 0; runs && i < file->clues->len; i++) {
        const PtClue *clue = &g_array_index(file->clues, PtClue, i);
        const PtOriginRun *run = pt_origin_of_line(runs, clue->line);
        Candidate *writer = credit(candidates, run->origin, (int)clue->kind, weight * clue->weight);
        if (clue->kind > PT_CLUE_ADJACENT)
            continue;
        if (writer)
            note_touched(candidates, file, writer);
        if (clue->kind == PT_CLUE_DELETED)
            credit(candidates, run->origin, SIGN_LINES, weight);
        credit(candidates, run->creator, SIGN_CREATED, weight * clue->weight);
    }
    change->touched_age = change->touched ? change->touched_age / (float)change->touched : NAN;
    for (int rank = 1; runs && source != PT_NO_INDEX && rank <= RECENT_CHANGES;
         source = candidates->mined->changes[source].previous) {
        uint32_t commit = candidates->mined->changes[source].commit;
        if (pt_commit_is_plain(&candidates->mined->commits[commit]))
            credit(candidates, commit, SIGN_RECENT, weight / (float)(1 << rank++));
    }
}

static const Sketches *sketches_of(PtCandidates *all, uint32_t commit)
{
    Sketches *sketches = &g_array_index(all->sketches, Sketches, commit);
    if (!sketches->made) {
        const char *message = pt_mined_view(all->mined, commit).message;
        pt_sketch_add(&sketches->subject, (PtSlice){message, strchrnul(message, '\n')});
        pt_sketch_add(&sketches->message, (PtSlice){message, message + strnlen(message, SKETCHED_BYTES)});
        sketches->made = true;
    }
    return sketches;
}

/* Adds each candidate's likeness to `words`, and its lead over the best other. A word that few share counts more, and
 * so does one that comes early. */
static void add_likeness(PtCandidates *all, PtCandidateRow *rows, size_t count, const GArray *words, bool subject,
                         size_t column)
{
    const PtWordSketch *sketches[PT_MAX_CANDIDATES];
    float likeness[PT_MAX_CANDIDATES] = {0};
    for (size_t i = 0; i < count; i++)
        sketches[i] = subject ? &sketches_of(all, rows[i].commit)->subject : &sketches_of(all, rows[i].commit)->message;
    for (guint w = 0; w < words->len; w++) {
        uint32_t word = g_array_index(words, uint32_t, w), sharing = 0;
        for (size_t i = 0; i < count; i++)
            sharing += pt_sketch_has(sketches[i], word);
        for (size_t i = 0; sharing && i < count; i++)
            likeness[i] += pt_sketch_has(sketches[i], word) ? 12 / (float)(sharing * (w + 12)) : 0;
    }
    for (size_t i = 0; i < count; i++) {
        float rival = 0;
        for (size_t j = 0; j < count; j++)
            rival = j == i ? rival : fmaxf(rival, likeness[j]);
        rows[i].features[column] = likeness[i];
        rows[i].features[column + 1] = likeness[i] - rival;
    }
}

static float *describe_commit(const PtCandidates *all, uint32_t index, float *out)
{
    PtCommitView view = pt_mined_brief_view(all->mined, index);
    const PtCommit *fix = &all->draft->commit;
    float added = 0, deleted = 0, shared = 0;
    for (uint32_t i = 0; i < MIN(view.commit->n_changes, 256); i++) {
        added += (float)view.changes[i].added;
        deleted += (float)view.changes[i].deleted;
        for (uint32_t j = 0; j < MIN(fix->n_changes, 8); j++)
            shared += all->draft->files[j].change.file == view.changes[i].file;
    }
    *out++ = (float)(fix->committed_at - view.commit->committed_at) / DAY;
    *out++ = (float)(all->mined->n_commits - index);
    *out++ = view.commit->identity == fix->identity;
    *out++ = (float)view.commit->n_changes;
    *out++ = added;
    *out++ = (deleted + 1) / (added + 1);
    *out++ = (float)view.commit->tokens[PT_TOKEN_MOVED_LINES] / (float)(view.commit->tokens[PT_TOKEN_CODE_LINES] + 1);
    *out++ = shared / (float)MIN(fix->n_changes, 8);
    *out++ = view.commit->fix_probability;
    return out;
}

static float *describe_standing(const PtCandidates *all, const Candidate *list, size_t count, size_t index, float *out)
{
    const Candidate *candidate = &list[index];
    float newer = 0, newer_touched = 0, newest_rival = 0, writers = 0, priors = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_newer = list[i].commit > candidate->commit;
        newer += is_newer;
        newer_touched += is_newer && list[i].touched_in;
        newest_rival = is_newer ? fmaxf(newest_rival, list[i].prior) : newest_rival;
        writers += list[i].touched_in != NULL;
        priors += list[i].prior;
    }
    for (int sign = 0; sign < SIGN_COUNT; sign++) {
        *out++ = all->totals[sign] > 0 ? candidate->signs[sign] / all->totals[sign] : -1;
        *out++ = candidate->signs[sign];
    }
    float facts[] = {candidate->prior,
                     candidate->prior / priors,
                     candidate->prior - (count > 1 ? list[!index].prior : 0),
                     (float)index,
                     newer,
                     newer_touched,
                     newest_rival,
                     writers,
                     candidate->touched_files,
                     (float)all->list->len,
                     all->totals[SIGN_LINES]};
    memcpy(out, facts, sizeof facts);
    return out + G_N_ELEMENTS(facts);
}

static int by_prior(gconstpointer a, gconstpointer b)
{
    const Candidate *left = a, *right = b;
    return (left->prior < right->prior) - (left->prior > right->prior);
}

size_t pt_candidates_describe(PtCandidates *candidates, PtCandidateRow rows[PT_MAX_CANDIDATES])
{
    Candidate *list = (Candidate *)(void *)candidates->list->data;
    for (guint i = 0; i < candidates->list->len; i++)
        for (int sign = 0; sign < SIGN_COUNT; sign++)
            list[i].prior += PRIORS[sign] * list[i].signs[sign] / (candidates->totals[sign] + 0.2F);
    g_array_sort(candidates->list, by_prior);
    g_array_set_size(candidates->sketches, candidates->mined->n_commits);

    size_t count = MIN(candidates->list->len, PT_MAX_CANDIDATES), column = PT_CANDIDATE_FEATURES - 8;
    for (size_t i = 0; i < count; i++) {
        rows[i].commit = list[i].commit;
        const float *end = describe_commit(candidates, list[i].commit,
                                           describe_standing(candidates, list, count, i, rows[i].features));
        g_assert(end == rows[i].features + column);
    }
    for (int i = 0; i < 4; i++, column += 2)
        add_likeness(candidates, rows, count, i < 2 ? candidates->draft->message_words : candidates->draft->code_words,
                     i % 2, column);
    return count;
}
