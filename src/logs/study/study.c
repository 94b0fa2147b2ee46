#include "logs/study/study.h"

#include "base/compare.h"
#include "base/progress.h"

#define LEAST_OF_AN_OUTCOME 3

static void free_entrant(void *data)
{
    PtEntrant *entrant = data;
    g_free(entrant->name);
    pt_content_model_free(entrant->model);
    g_free((void *)entrant->search.forecasts);
    g_free((void *)entrant->test.forecasts);
    g_free(entrant);
}

/* Takes over `name`. The entrant will own its forecasts too. */
static PtEntrant *add_entrant(PtStudy *study, char *name)
{
    PtEntrant *entrant = g_new0(PtEntrant, 1);
    entrant->name = name;
    entrant->search = (PtForecasts){study->search, &study->checkpoints, NULL, 0.5F, 0.5F};
    entrant->test = (PtForecasts){study->test, &study->checkpoints, NULL, 0.5F, 0.5F};
    g_ptr_array_add(study->entrants, entrant);
    return entrant;
}

static void add_baseline(PtStudy *study, const char *name, PtAlerter alerter)
{
    PtEntrant *entrant = add_entrant(study, g_strdup(name));
    entrant->search.forecasts = pt_forecasts_of_alerter(alerter, study->search, &study->checkpoints);
    entrant->test.forecasts = pt_forecasts_of_alerter(alerter, study->test, &study->checkpoints);
}

static bool check_outcomes(PtStudyRuns part, const char *place, size_t least, GError **error)
{
    size_t failures = pt_study_failures(part), passes = part.count - failures;
    return MIN(failures, passes) >= least ||
           pt_fail(error, PT_ERROR_INPUT, "of the %s %zu runs, %zu failed and %zu passed; it takes %zu of each", place,
                   part.count, failures, passes, least);
}

PtStudy *pt_study_new(PtStudyRuns runs, GError **error)
{
    if (runs.count < PT_STUDY_LEAST_RUNS) {
        pt_error_set(error, PT_ERROR_INPUT,
                     "too few runs: %zu passed or failed, and it takes %d; add more with `portent logs import`",
                     runs.count, PT_STUDY_LEAST_RUNS);
        return NULL;
    }
    if (!pt_study_failures(runs)) {
        pt_error_set(error, PT_ERROR_INPUT,
                     "none of the %zu runs failed, so there is nothing to learn; try again once some have", runs.count);
        return NULL;
    }
    size_t half = runs.count / 2, seen = runs.count * 7 / 10;
    PtStudyRuns fit = {runs.items, half}, search = {runs.items + half, seen - half};
    PtStudyRuns test = {runs.items + seen, runs.count - seen};
    if (!check_outcomes(fit, "first", LEAST_OF_AN_OUTCOME, error) || !check_outcomes(search, "middle", 1, error) ||
        !check_outcomes(test, "last", 1, error))
        return NULL;

    PtStudy *study = g_new(PtStudy, 1);
    *study = (PtStudy){runs,
                       fit,
                       search,
                       test,
                       pt_checkpoints_of(fit),
                       g_ptr_array_new_with_free_func(free_entrant),
                       g_ptr_array_new_with_free_func(g_free)};
    add_baseline(study, "built-in", PT_ALERTER_PORTENT);
    add_baseline(study, "same as the last run", PT_ALERTER_STREAK);
    return study;
}

void pt_study_free(PtStudy *study)
{
    if (!study)
        return;
    g_ptr_array_unref(study->entrants);
    g_ptr_array_unref(study->skipped);
    g_free(study);
}

typedef struct {
    PtStudy *study;
    const PtStudyOptions *options;
    const PtRecipeSpaces *spaces;
    PtProgress *progress;
    unsigned trials;
} Searching;

static size_t saved_size(const PtContentModel *model)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    pt_content_model_save(model, bytes);
    return bytes->len;
}

void pt_study_test(const PtStudy *study, PtEntrant *trial, unsigned threads)
{
    if (trial->test.forecasts)
        return;
    double busy = 0, predictions = 0;
    trial->test.forecasts = pt_forecasts_of_model(trial->model, study->test, &study->checkpoints, threads, &busy);
    for (size_t i = 0; i < study->test.count; i++)
        predictions += floor((double)study->test.items[i].lines->len / trial->model->every);
    trial->prediction_seconds = pt_ratio_or_nan(busy, predictions);
}

static bool run_trial(PtTrial *trial, void *data, GError **error G_GNUC_UNUSED)
{
    Searching *searching = data;
    PtStudy *study = searching->study;
    const PtStudyOptions *options = searching->options;
    PtRecipe recipe = pt_recipe_of(searching->spaces, trial);
    g_autofree char *description = pt_recipe_name(&recipe);
    g_autofree char *name = g_strdup_printf("%u: %s", ++searching->trials, description);
    g_autoptr(GError) failure = NULL;
    size_t memory = 0;
    int64_t start = g_get_monotonic_time();
    PtContentModel *model = pt_content_model_fit(&recipe, study->fit, &options->content, &memory, &failure);
    double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC, busy = 0;
    pt_progress_add(searching->progress, 1);
    if (!model) {
        g_ptr_array_add(study->skipped, g_strdup_printf("trial %s: %s", name, failure->message));
        trial->score = NAN;
        return true;
    }

    PtEntrant *entrant = add_entrant(study, g_steal_pointer(&name));
    entrant->search.forecasts =
        pt_forecasts_of_model(model, study->search, &study->checkpoints, options->content.threads, &busy);
    entrant->recipe = recipe;
    entrant->model = model;
    entrant->training_seconds = seconds;
    entrant->training_bytes = memory;
    entrant->model_bytes = saved_size(model);
    pt_forecasts_tune(&entrant->search, options->false_alarms);
    entrant->test.cut = entrant->search.cut;
    entrant->test.threshold = entrant->search.threshold;
    if (!options->defer_tests)
        pt_study_test(study, entrant, options->content.threads);
    trial->score = pt_score_mean_mcc(&entrant->search);
    return true;
}

static int by_rank(const void *first, const void *second)
{
    const PtEntrant *a = *(PtEntrant *const *)first, *b = *(PtEntrant *const *)second;
    if (!a->model || !b->model)
        return !b->model - !a->model;
    double gap = pt_score_mean_mcc(&a->search) - pt_score_mean_mcc(&b->search);
    return PT_COMPARE(0, gap);
}

bool pt_study_search(PtStudy *study, const PtStudyOptions *options, GError **error)
{
    bool timed = !isnan(study->checkpoints.at[PT_BY_SECONDS][0]);
    g_autoptr(PtRecipeSpaces) spaces = pt_recipe_spaces_new(&options->menu, timed, error);
    if (!spaces)
        return false;
    Searching searching = {study, options, spaces, NULL, 0};
    PtSearch search = {spaces->spaces,        spaces->count, options->method, options->trials,
                       options->content.seed, run_trial,     &searching};
    double listed = options->method == PT_SEARCH_GRID ? pt_search_listed_count(&search) : 0;
    unsigned expected = listed > spaces->count ? (unsigned)fmin(listed, options->trials) : options->trials;
    g_autoptr(PtProgress) progress = pt_progress_new("Trying models", expected);
    searching.progress = progress;
    g_autoptr(GArray) trials = pt_search_run(&search, error);
    if (!trials)
        return false;
    g_ptr_array_sort(study->entrants, by_rank);
    return study->entrants->len > PT_BASELINE_COUNT ||
           pt_fail(error, PT_ERROR_INPUT, "no model could be fitted: %s", (const char *)study->skipped->pdata[0]);
}
