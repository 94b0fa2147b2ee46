#include "changes/risk/past.h"

#include "changes/origins/defects.h"
#include "changes/risk/stream.h"

#include <math.h>

enum {
    FILE_DEPTH = 60, /* changes of a file that are looked at */
    PARTNER_DEPTH = 16,
    MAX_FOCUSED_FILES = 12, /* a wider commit says little about any two of its files */
    MIN_TOGETHER = 3,
};

#define HALF_LIFE_DAYS 182.0

/* How much a change of this size is expected to go wrong, on any scale. */
static float exposure_of(const PtFileChange *change)
{
    return pt_file_kind_is_written(change->kind) ? sqrtf((float)MIN(change->code_added, 1000)) + 0.5F : 0;
}

double pt_past_clock_after(const PtPast *past, uint32_t known, int64_t date)
{
    /* The middle one of the last three dates. */
    int64_t last = known > 0 ? past->mined->commits[known - 1].committed_at : date;
    int64_t before = known > 1 ? past->mined->commits[known - 2].committed_at : last;
    return fmax(past->clock[known], (double)CLAMP(date, MIN(last, before), MAX(last, before)));
}

PtPast *pt_past_new(const PtMined *mined, double fix_threshold)
{
    size_t room = (size_t)mined->n_commits + 1;
    PtPast *past = g_new(PtPast, 1);
    *past = (PtPast){mined,
                     fix_threshold,
                     pt_first_fixes(mined, fix_threshold),
                     g_new0(double, room),
                     g_new0(float, room),
                     g_new0(float, room)};
    for (uint32_t i = 0; i < mined->n_commits; i++)
        if (past->first_fixes[i] != PT_NO_INDEX)
            past->blames[past->first_fixes[i] + 1]++;
    double exposure = 0;
    for (uint32_t i = 0; i < mined->n_commits; i++) {
        PtCommitView view = pt_mined_brief_view(mined, i);
        for (uint32_t j = 0; pt_commit_is_plain(view.commit) && j < MIN(view.commit->n_changes, MAX_FOCUSED_FILES); j++)
            exposure += exposure_of(&view.changes[j]);
        past->exposure[i + 1] = (float)exposure;
        past->blames[i + 1] += past->blames[i];
        past->clock[i + 1] = pt_past_clock_after(past, i, view.commit->committed_at);
    }
    return past;
}

void pt_past_free(PtPast *past)
{
    if (!past)
        return;
    g_free(past->first_fixes);
    g_free(past->clock);
    g_free(past->exposure);
    g_free(past->blames);
    g_free(past);
}

static bool touches(const PtCommitView *view, uint32_t file, uint32_t limit)
{
    for (uint32_t i = 0; i < MIN(view->commit->n_changes, limit); i++)
        if (view->changes[i].file == file)
            return true;
    return false;
}

PtFilePast pt_file_past(const PtPast *past, uint32_t known, const PtFileChange *change, uint32_t author)
{
    const PtMined *mined = past->mined;
    PtFilePast file = {.idle_days = NAN};
    float exposure = 0;
    uint32_t at = change->previous;
    for (unsigned depth = 0; at != PT_NO_INDEX && depth < FILE_DEPTH; depth++, at = mined->changes[at].previous) {
        const PtFileChange *earlier = &mined->changes[at];
        const PtCommit *commit = &mined->commits[earlier->commit];
        if (!pt_commit_is_plain(commit))
            continue;
        double days = (past->clock[known] - past->clock[earlier->commit + 1]) / PT_DAY_SECONDS;
        float weight = exp2f((float)(-days / HALF_LIFE_DAYS));
        bool is_fix = commit->fix_probability >= past->fix_threshold;
        if (file.changes++ == 0)
            file.idle_days = (float)days;
        file.fixes += is_fix;
        file.by_author += pt_mined_author(mined, commit) == author;
        file.activity += weight;
        file.fix_activity += is_fix ? weight : 0;
        exposure += exposure_of(earlier);
        uint32_t fix = past->first_fixes[earlier->commit];
        if (fix < known) {
            PtCommitView mending = pt_mined_brief_view(mined, fix);
            file.defects += touches(&mending, earlier->file, MAX_FOCUSED_FILES);
        }
    }
    float expected = exposure * past->blames[known] / (past->exposure[known] + 1);
    file.proneness = logf(((float)file.defects + 1) / (expected + 1));
    return file;
}

PtAbsentPartner pt_absent_partner(const PtPast *past, const PtCommitView *view, const PtFileChange *change)
{
    const PtMined *mined = past->mined;
    struct {
        const PtFileChange *latest;
        uint32_t count;
    } partners[PARTNER_DEPTH * MAX_FOCUSED_FILES];
    size_t n_partners = 0;
    PtAbsentPartner best = {.with_path = change->path};
    uint32_t at = change->previous;
    for (unsigned depth = 0; at != PT_NO_INDEX && depth < PARTNER_DEPTH; depth++, at = mined->changes[at].previous) {
        PtCommitView earlier = pt_mined_brief_view(mined, mined->changes[at].commit);
        if (!pt_commit_is_plain(earlier.commit) || earlier.commit->n_changes > MAX_FOCUSED_FILES)
            continue;
        best.of++;
        for (const PtFileChange *other = earlier.changes; other < earlier.changes + earlier.commit->n_changes;
             other++) {
            size_t i = 0;
            while (i < n_partners && partners[i].latest->file != other->file)
                i++;
            if (i == n_partners) {
                partners[n_partners].latest = other;
                partners[n_partners++].count = 0;
            }
            partners[i].count++;
        }
    }
    for (size_t i = 0; i < n_partners; i++) {
        const PtFileChange *other = partners[i].latest;
        if (partners[i].count >= MAX(MIN_TOGETHER, best.together + 1) && other->status != 'D' &&
            !touches(view, other->file, UINT32_MAX)) {
            best.together = partners[i].count;
            best.path = other->path;
        }
    }
    return best;
}
