#include "logs/study/study.h"

#include "base/progress.h"

#define LEAST_OF_AN_OUTCOME 3

static void free_entrant(void *data)
{
    PtEntrant *entrant = data;
    g_free(entrant->name);
    pt_content_model_free(entrant->model);
    g_free((void *)entrant->search.forecasts);
    g_free(entrant);
}

static PtStudyRuns held_out(const PtStudy *study)
{
    return (PtStudyRuns){study->search.items, study->search.count + study->test.count};
}

/* Takes over `name`, and `forecasts` of the held-out runs. */
static PtEntrant *add_entrant(PtStudy *study, char *name, PtForecast *forecasts)
{
    PtEntrant *entrant = g_new0(PtEntrant, 1);
    entrant->name = name;
    entrant->search = (PtForecasts){study->search, &study->checkpoints, forecasts, 0.5F, 0.5F};
    entrant->test = (PtForecasts){study->test, &study->checkpoints, forecasts + study->search.count, 0.5F, 0.5F};
    g_ptr_array_add(study->entrants, entrant);
    return entrant;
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
        pt_error_set(error, PT_ERROR_INPUT, "too few runs: %zu passed or failed, and it takes %d", runs.count,
                     PT_STUDY_LEAST_RUNS);
        return NULL;
    }
    if (!pt_study_failures(runs)) {
        pt_error_set(error, PT_ERROR_INPUT, "none of the %zu runs failed, so there is nothing to learn", runs.count);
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
    add_entrant(study, g_strdup("built-in"),
                pt_forecasts_of_alerter(PT_ALERTER_PORTENT, held_out(study), &study->checkpoints));
    add_entrant(study, g_strdup("same as the last run"),
                pt_forecasts_of_alerter(PT_ALERTER_STREAK, held_out(study), &study->checkpoints));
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
    double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC, busy = 0, predictions = 0;
    pt_progress_add(searching->progress, 1);
    if (!model) {
        g_ptr_array_add(study->skipped, g_strdup_printf("trial %s: %s", name, failure->message));
        trial->score = NAN;
        return true;
    }

    PtStudyRuns later = held_out(study);
    PtEntrant *entrant =
        add_entrant(study, g_steal_pointer(&name),
                    pt_forecasts_of_model(model, later, &study->checkpoints, options->content.threads, &busy));
    for (size_t i = 0; i < later.count; i++)
        predictions += floor((double)later.items[i].lines->len / model->every);
    entrant->recipe = recipe;
    entrant->model = model;
    entrant->training_seconds = seconds;
    entrant->prediction_seconds = predictions > 0 ? busy / predictions : NAN;
    entrant->training_bytes = memory;
    entrant->model_bytes = saved_size(model);
    pt_forecasts_tune(&entrant->search, options->false_alarms);
    entrant->test.cut = entrant->search.cut;
    entrant->test.threshold = entrant->search.threshold;
    trial->score = pt_score_mean_mcc(&entrant->search);
    return true;
}

static int by_rank(const void *first, const void *second)
{
    const PtEntrant *a = *(PtEntrant *const *)first, *b = *(PtEntrant *const *)second;
    if (!a->model || !b->model)
        return !b->model - !a->model;
    double gap = pt_score_mean_mcc(&a->search) - pt_score_mean_mcc(&b->search);
    return (gap < 0) - (gap > 0);
}

bool pt_study_search(PtStudy *study, const PtStudyOptions *options, GError **error)
{
    bool timed = !isnan(study->checkpoints.at[PT_BY_SECONDS][0]);
    g_autoptr(PtRecipeSpaces) spaces = pt_recipe_spaces_new(&options->menu, timed, error);
    if (!spaces)
        return false;
    g_autoptr(PtProgress) progress = pt_progress_new("Trying models", options->trials);
    Searching searching = {study, options, spaces, progress, 0};
    PtSearch search = {spaces->spaces,        spaces->count, options->method, options->trials,
                       options->content.seed, run_trial,     &searching};
    g_autoptr(GArray) trials = pt_search_run(&search, error);
    if (!trials)
        return false;
    g_ptr_array_sort(study->entrants, by_rank);
    return study->entrants->len > PT_BASELINE_COUNT ||
           pt_fail(error, PT_ERROR_INPUT, "no model could be fitted: %s", (const char *)study->skipped->pdata[0]);
}
