#include "learn/compare/comparison.h"

#include "base/compare.h"
#include "base/parallel.h"
#include "base/progress.h"

enum {
    TRIALS_PER_CANDIDATE = 4
};

typedef struct {
    const PtComparison *comparison;
    PtProgress *progress;
    GPtrArray *entries;
    PtRecipe recipe; /* of the current trial; without a learner, the baseline */
    PtScores scores[PT_MAX_FOLDS];
    GError *errors[PT_MAX_FOLDS];
} Contest;

static void free_entry(void *data)
{
    PtEntry *entry = data;
    g_free(entry->params);
    g_free(entry);
}

static float *predict_commonest(const PtExamples *examples, PtRowList train, PtRowList test, uint32_t *choices)
{
    uint32_t n_classes = examples->classes->names->len, commonest = 0;
    g_autofree size_t *counts = g_new0(size_t, n_classes);
    for (size_t i = 0; i < train.count; i++) {
        uint32_t label = examples->labels[train.rows[i]];
        commonest = ++counts[label] > counts[commonest] ? label : commonest;
    }
    for (size_t i = 0; i < test.count; i++)
        choices[i] = commonest;
    return g_new0(float, test.count *pt_output_count(n_classes));
}

static float *predict_fitted(const PtExamples *examples, const PtRecipe *recipe, PtRowList train, PtRowList test,
                             uint32_t *choices, GError **error)
{
    PtRecipe in_time = *recipe;
    in_time.horizon = examples->times ? &examples->times[test.rows[0]] : NULL;
    g_autoptr(PtPipeline) model = pt_pipeline_fit(examples, train, &in_time, error);
    float *outputs = model ? pt_pipeline_predict(model, examples->table, test, recipe->threads, error) : NULL;
    for (size_t i = 0; outputs && i < test.count; i++)
        choices[i] = pt_pipeline_decide(model, outputs + i * pt_output_count(examples->classes->names->len));
    return outputs;
}

static void score_fold(size_t index, G_GNUC_UNUSED unsigned worker, void *data)
{
    Contest *contest = data;
    const PtExamples *examples = contest->comparison->examples;
    const PtFold *fold = &contest->comparison->folds->folds[index];
    PtRowList train = {fold->train, fold->n_train}, test = {fold->test, fold->n_test};
    g_autofree uint32_t *choices = g_new(uint32_t, test.count);
    g_autofree uint32_t *labels = pt_examples_labels(examples, test);
    g_autofree float *outputs = contest->recipe.learner ? predict_fitted(examples, &contest->recipe, train, test,
                                                                         choices, &contest->errors[index])
                                                        : predict_commonest(examples, train, test, choices);
    if (outputs)
        contest->scores[index] = pt_scores_measure(outputs, choices, labels, test.count, examples->classes->names->len);
    pt_progress_add(contest->progress, 1);
}

/* Lends the new entry for the contest's recipe. */
static const PtEntry *score_recipe(Contest *contest, GError **error)
{
    const PtComparison *comparison = contest->comparison;
    const PtRecipe *recipe = &contest->recipe;
    unsigned n_folds = comparison->folds->count;
    pt_parallel_for(comparison->threads, n_folds, score_fold, contest);

    PtEntry *entry = g_new(PtEntry, 1);
    *entry = (PtEntry){recipe->learner, recipe->resampler, g_strdup(recipe->params), recipe->transfer,
                       .trial = contest->entries->len};
    g_ptr_array_add(contest->entries, entry);
    bool sound = true;
    for (unsigned fold = 0; fold < n_folds; fold++) {
        if (sound && contest->errors[fold]) {
            g_propagate_error(error, g_steal_pointer(&contest->errors[fold]));
            sound = false;
        }
        g_clear_error(&contest->errors[fold]);
        entry->by_fold[fold] = contest->scores[fold].of[comparison->metric];
        for (PtScoreKind kind = 0; kind < PT_SCORE_COUNT; kind++)
            entry->means.of[kind] += contest->scores[fold].of[kind];
    }
    for (PtScoreKind kind = 0; kind < PT_SCORE_COUNT; kind++)
        entry->means.of[kind] /= n_folds;
    return sound ? entry : NULL;
}

static bool score_trial(PtTrial *trial, void *data, GError **error)
{
    Contest *contest = data;
    const PtComparison *comparison = contest->comparison;
    const PtModelCandidate *candidate = &g_array_index(comparison->candidates->pairs, PtModelCandidate, trial->space);
    g_autofree char *searched = pt_params_format(&trial->params);
    g_autofree char *params = g_strchug(g_strconcat(searched, candidate->member_params, NULL));
    contest->recipe = (PtRecipe){
        .learner = candidate->learner,
        .params = params,
        .resampler = candidate->resampler,
        .transfer = candidate->transfer,
        .sources = comparison->sources,
        .seed = comparison->seed,
        .threads = MAX(pt_thread_count(comparison->threads) / comparison->folds->count, 1),
    };
    const PtEntry *entry = score_recipe(contest, error);
    if (entry)
        trial->score = entry->means.of[comparison->metric];
    return entry != NULL;
}

static int best_first(const void *first, const void *second, void *data)
{
    PtScoreKind metric = ((const Contest *)data)->comparison->metric;
    double a = (*(PtEntry *const *)first)->means.of[metric], b = (*(PtEntry *const *)second)->means.of[metric];
    return PT_COMPARE(b, a);
}

static unsigned default_trials(const PtSearch *search)
{
    double listed = search->method == PT_SEARCH_GRID ? pt_search_listed_count(search) : 0;
    return listed > search->n_spaces ? (unsigned)fmin(listed, PT_MAX_TRIALS) : TRIALS_PER_CANDIDATE * search->n_spaces;
}

GPtrArray *pt_comparison_run(const PtComparison *comparison, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(free_entry);
    Contest contest = {.comparison = comparison, .entries = entries};
    const GPtrArray *spaces = comparison->candidates->spaces;
    PtSearch search = {(PtSpace *const *)spaces->pdata,
                       spaces->len,
                       comparison->method,
                       comparison->trials,
                       comparison->seed,
                       score_trial,
                       &contest};
    search.trials = search.trials ? search.trials : default_trials(&search);
    score_recipe(&contest, NULL);
    g_autoptr(PtProgress) progress = pt_progress_new("Comparing", (uint64_t)search.trials * comparison->folds->count);
    contest.progress = progress;
    g_autoptr(GArray) trials = pt_search_run(&search, error);
    if (!trials)
        return NULL;
    g_ptr_array_sort_with_data(entries, best_first, &contest);
    return g_steal_pointer(&entries);
}

const PtEntry *pt_comparison_winner(const GPtrArray *entries)
{
    const PtEntry *first = entries->pdata[0];
    return first->learner ? first : entries->pdata[1];
}
