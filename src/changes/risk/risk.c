#include "changes/risk/risk.h"

#include "changes/risk/reasons.h"
#include "changes/risk/replay.h"
#include "git/graph.h"

enum {
    SCORED_FILES = 24,
    LISTED_FILES = 5,
    SIMILAR_SIZE_FACTOR = 2,
};

typedef struct {
    PtRiskOptions options;
    const PtPast *past;
    PtMeter *meter;
    const PtRiskStandard *standard;
} Judge;

static void clear_file(void *file)
{
    g_free(((PtRiskyFile *)file)->path);
}

void pt_risk_free(PtRisk *risk)
{
    if (!risk)
        return;
    g_ptr_array_unref(risk->reasons);
    g_ptr_array_unref(risk->advice);
    g_array_unref(risk->files);
    g_free(risk);
}

static float probability_of(const Judge *judge, const PtCommitView *view, PtRiskFeatures *features)
{
    uint32_t known = judge->past->mined->n_commits;
    PtChangeMetrics metrics = pt_meter_measure(judge->meter, known, view);
    pt_risk_features(features, judge->past, known, view, &metrics);
    return pt_own_probability(judge->standard->own, pt_row_dense(features->values, PT_RISK_FEATURE_COUNT),
                              &features->terms, pt_risk_model_margin(judge->options.model, features->values));
}

static int compare_files(const void *first, const void *second)
{
    float a = ((const PtRiskyFile *)first)->probability;
    float b = ((const PtRiskyFile *)second)->probability;
    return (a < b) - (a > b);
}

/* Scores each file as a change of its own. Tokens are counted per commit, so a file gets its share of them. */
static void rank_files(const Judge *judge, const PtCommitView *view, const PtRiskFeatures *whole, PtRisk *risk)
{
    const PtMined *mined = judge->past->mined;
    const PtFileChange *files[SCORED_FILES];
    size_t count = pt_largest_files(view, files, SCORED_FILES);
    for (size_t i = 0; i < count; i++) {
        PtCommit alone = *view->commit;
        alone.n_changes = 1;
        double share =
            files[i]->kind == PT_FILE_SOURCE ? pt_ratio(files[i]->code_added, whole->values[PT_RISK_SOURCE_ADDED]) : 0;
        for (unsigned kind = 0; kind < PT_TOKEN_COUNT; kind++)
            alone.tokens[kind] = (uint32_t)lround(share * alone.tokens[kind]);
        PtRiskFeatures features;
        float probability = probability_of(judge, &(PtCommitView){&alone, files[i], view->message}, &features);
        PtRiskyFile file = {g_strdup(pt_mined_name(mined, files[i]->path)), files[i]->added, files[i]->deleted,
                            risk->n_files == 1 ? risk->probability : fminf(probability, risk->probability),
                            features.worst_past};
        g_array_append_val(risk->files, file);
    }
    g_array_sort(risk->files, compare_files);
    g_array_set_size(risk->files, MIN(risk->files->len, LISTED_FILES));
}

static double size_of(const PtCommitView *view)
{
    double lines = 2;
    for (uint32_t i = 0; i < view->commit->n_changes; i++)
        if (pt_file_kind_is_written(view->changes[i].kind))
            lines += (double)view->changes[i].added + view->changes[i].deleted;
    return lines;
}

static void count_similar_fixes(const Judge *judge, const PtChangeStream *stream, const PtCommitView *view,
                                PtRisk *risk)
{
    double size = size_of(view);
    uint32_t settled = pt_stream_settled(stream, stream->count, judge->options.recipe.wait);
    for (uint32_t i = 0; i < settled; i++) {
        PtCommitView earlier = pt_mined_brief_view(judge->past->mined, stream->changes[i].source);
        if (earlier.commit->fix_probability < judge->options.fix_threshold ||
            fabs(log(size_of(&earlier) / size)) > log(SIMILAR_SIZE_FACTOR))
            continue;
        risk->similar_fixes++;
        risk->similar_fixes_gone_bad += stream->changes[i].blamed_from != PT_NEVER;
    }
}

static float percentile_of(float probability, const float *recent, uint32_t count)
{
    double lower = 0;
    for (uint32_t i = 0; i < count; i++)
        lower += recent[i] < probability ? 1 : recent[i] == probability ? 0.5 : 0;
    return count ? (float)(100 * lower / count) : NAN;
}

/* An online learner keeps no state between runs: it goes through the history again, and then meets this change. */
static void score_online(const Judge *judge, PtChangeStream *stream, const PtRiskFeatures *features, int64_t date,
                         PtRisk *risk)
{
    uint32_t last = stream->count;
    pt_history_stream_describe(stream, judge->past, judge->options.model, 0, last, judge->options.recipe.threads);
    memcpy(stream->features + (size_t)last * PT_RISK_FEATURE_COUNT, features->values, sizeof features->values);
    stream->terms[last] = features->terms;
    stream->changes[last] =
        (PtStreamChange){.time = pt_past_clock_after(judge->past, judge->past->mined->n_commits, date),
                         .blamed_from = PT_NEVER,
                         .prior = pt_risk_model_margin(judge->options.model, features->values)};
    stream->count++;
    g_autoptr(PtRiskReplay) replay = pt_risk_replay_new(stream, &judge->options.recipe);
    stream->count--;
    risk->probability = replay->risks[last];
    risk->own_share = 1;
    uint32_t recent = judge->standard->n_recent;
    risk->percentile = percentile_of(risk->probability, replay->risks + last - recent, recent);
}

static void judge_change(const Judge *judge, PtChangeStream *stream, const PtCommitView *view, PtRisk *risk)
{
    const PtRiskStandard *standard = judge->standard;
    PtRiskFeatures features;
    risk->probability = probability_of(judge, view, &features);
    risk->percentile = percentile_of(risk->probability, standard->recent_risks, standard->n_recent);
    risk->defect_rate = standard->own->defect_rate;
    risk->own_share = pt_own_share(standard->own);
    risk->n_settled = standard->own->n_settled;
    if (pt_risk_learner_is_online(judge->options.recipe.learner))
        score_online(judge, stream, &features, view->commit->committed_at, risk);
    risk->bugfix = features.values[PT_RISK_FIX] >= judge->options.fix_threshold;
    if (risk->bugfix)
        count_similar_fixes(judge, stream, view, risk);
    rank_files(judge, view, &features, risk);
    pt_risk_explain(risk, judge->past->mined, &features, judge->options.model, standard);
}

static PtRisk *risk_new(const PtChange *change, const PtCommitView *view)
{
    PtRisk *risk = g_new(PtRisk, 1);
    *risk = (PtRisk){.change = *change,
                     .n_files = view->commit->n_changes,
                     .percentile = NAN,
                     .defect_rate = NAN,
                     .reasons = g_ptr_array_new_with_free_func(g_free),
                     .advice = g_ptr_array_new_with_free_func(g_free),
                     .files = g_array_new(FALSE, FALSE, sizeof(PtRiskyFile))};
    g_array_set_clear_func(risk->files, clear_file);
    for (uint32_t i = 0; i < risk->n_files; i++) {
        risk->added += view->changes[i].added;
        risk->deleted += view->changes[i].deleted;
    }
    return risk;
}

static void count_commit(G_GNUC_UNUSED const PtOid *names, size_t count, void *data)
{
    const size_t merge_names = 3; /* its own and two parents' */
    *(size_t *)data += count < merge_names;
}

/* One fix among several commits makes their joined messages read as a bugfix, which the whole is not. */
static bool forget_mixed_messages(const PtRepo *repo, const PtChange *change, double fix_threshold, PtCommitView *view,
                                  GError **error)
{
    size_t n_commits = 0;
    if (change->kind != PT_CHANGE_COMMITS || view->commit->fix_probability < fix_threshold)
        return true;
    if (!pt_repo_walk(repo, &change->tip, &change->base, count_commit, &n_commits, error))
        return false;
    if (n_commits > 1)
        view->message = "";
    return true;
}

PtRisk *pt_risk_assess(const PtRepo *repo, const PtMineOptions *mining, const PtChangeRequest *request,
                       const PtRiskOptions *options, GError **error)
{
    g_autoptr(PtRiskModel) built_in = options ? NULL : pt_risk_model_load(NULL, error);
    PtRiskOptions defaults = {built_in,
                              {.wait = PT_RISK_WAIT_DAYS * PT_DAY_SECONDS, .seed = 1, .threads = mining->threads},
                              PT_FIX_THRESHOLD};
    Judge judge = {.options = options ? *options : defaults};
    judge.options.recipe = pt_risk_recipe_for(repo, judge.options.recipe);
    PtChange change;
    if (!judge.options.model || !pt_change_find(repo, request, &change, error))
        return NULL;
    PtMineOptions to_base = *mining;
    to_base.tip = change.base;
    g_autoptr(PtMined) mined = pt_mine(repo, &to_base, error);
    g_autoptr(PtUnmined) unmined = mined ? pt_unmined_new(repo, mined, &change, &to_base, error) : NULL;
    if (!unmined || !forget_mixed_messages(repo, &change, judge.options.fix_threshold, &unmined->view, error))
        return NULL;
    PtRisk *risk = risk_new(&change, &unmined->view);
    if (risk->n_files == 0)
        return risk;

    g_autoptr(PtPast) past = pt_past_new(mined, judge.options.fix_threshold);
    g_autoptr(PtChangeStream) stream = pt_history_stream_new(past);
    g_autoptr(PtRiskStandard) standard = pt_risk_standard_get(repo, &to_base, past, stream, &judge.options);
    g_autoptr(PtMeter) meter = pt_meter_new(mined, judge.options.fix_threshold, PT_METER_WRITTEN_FILES);
    judge.past = past;
    judge.meter = meter;
    judge.standard = standard;
    judge_change(&judge, stream, &unmined->view, risk);
    return risk;
}
