#include "learn/ensemble.h"
#include "learn/tabular/trial.h"

enum {
    FEWEST_TO_CALIBRATE = 5, /* rows of a class */
    OUTLINE_ROWS = 20000,
};

static PtScaling scaling_for(const PtLearner *learner)
{
    if (learner == &pt_learner_blend || learner->free == pt_ensemble_destroy)
        return PT_SCALING_NONE;
    return learner == &pt_learner_multinomial_nb ? PT_SCALING_POSITIVE : PT_SCALING_STANDARD;
}

typedef struct {
    uint32_t *rows;
    size_t count;
    bool in_time_order;
} Training;

/* Drops incomplete rows if asked to. Without --time, the earliest date that every row has puts them in order. */
static bool settle_rows(Training *training, const PtEncoder *encoder, const PtExamples *examples, bool bare,
                        GError **error)
{
    size_t before = training->count;
    const double *times = NULL;
    double earliest = INFINITY;
    for (unsigned i = 0; i < encoder->inputs->len; i++) {
        const PtInput *input = pt_encoder_input(encoder, i);
        bool drops = examples->rules.missing == PT_MISSING_DROP;
        bool orders = input->kind == PT_KIND_DATE && !training->in_time_order && !bare;
        if (!drops && !orders)
            continue;
        g_auto(PtNumbers) numbers = {0};
        if (!pt_input_open(input, examples->table, (PtRowList){training->rows, training->count}, &numbers, error))
            return false;
        size_t kept = 0;
        for (size_t r = 0; r < training->count; r++)
            if (!drops || !isnan(pt_numbers_get(&numbers, training->rows[r])))
                training->rows[kept++] = training->rows[r];
        training->count = kept;
        if (orders && numbers.column->doubles && numbers.column->missing_count == 0 && input->typical < earliest) {
            times = numbers.column->doubles;
            earliest = input->typical;
        }
    }
    if (times) {
        pt_rows_sort_by_time(training->rows, training->count, times);
        training->in_time_order = true;
    }
    if (training->count < before)
        g_ptr_array_add(encoder->notes,
                        g_strdup_printf("left out %zu rows that have missing values", before - training->count));
    return training->count > 0 ||
           pt_fail(error, PT_ERROR_INPUT, "every row has a missing value; use another --missing than drop");
}

/* NULL where the rows are too few. */
static PtCalibration *calibrate_class(PtScored scored)
{
    size_t members = 0;
    for (size_t row = 0; row < scored.count; row++)
        members += scored.labels[row];
    if (MIN(members, scored.count - members) < FEWEST_TO_CALIBRATE)
        return NULL;
    PtCalibration *calibration = pt_calibration_fit(PT_CALIBRATION_PLATT_LOGIT, scored);
    pt_calibration_keep_rising(calibration, (double)members / (double)scored.count);
    return calibration;
}

static bool use_trial(PtPipeline *pipeline, const PtTrialOutputs *trial, const PtRecipe *recipe, GError **error)
{
    uint32_t n_classes = pipeline->classes->names->len;
    size_t n_rows = trial->labels->len;
    float *outputs = (float *)(void *)trial->outputs->data;
    const uint32_t *labels = (const uint32_t *)(void *)trial->labels->data;
    for (uint32_t label = n_classes == 2; label < n_classes; label++) {
        g_auto(PtScored) scored = pt_outputs_of_class(outputs, labels, n_rows, n_classes, label);
        g_ptr_array_add(pipeline->calibrations, calibrate_class(scored));
    }
    if (n_rows > 0) {
        pipeline->trial = (PtTrialScore){n_rows, pt_outputs_auc(outputs, labels, n_rows, n_classes), trial->newest};
        pt_pipeline_calibrate(pipeline, outputs, n_rows);
    }
    /* Calibration undoes a resampler's shift of the odds, so the threshold takes it over. */
    pipeline->balanced =
        recipe->resampler->moves_threshold || (recipe->resampler->changes_odds && pipeline->calibrations->pdata[0]);
    PtThresholdGoal goal = recipe->threshold.goal;
    if (goal == PT_THRESHOLD_LIKELIEST || recipe->bare) {
        pipeline->threshold = pipeline->balanced ? (float)pipeline->shares[1] : 0.5F;
        return true;
    }
    if (goal != PT_THRESHOLD_FIXED && n_rows == 0)
        return pt_fail(error, PT_ERROR_INPUT, "there are too few rows to find a threshold; give it as a probability");
    pipeline->threshold = pt_threshold_find(recipe->threshold, (PtScored){outputs, labels, NULL, n_rows});
    return isfinite(pipeline->threshold) ||
           pt_fail(error, PT_ERROR_INPUT, "no threshold meets --threshold on held-out rows; ask for less");
}

/* Of a text, the tree sees only the words that can be named. */
static PtClassifier *fit_outline(const PtEncoder *encoder, const PtDataset *data, unsigned threads)
{
    size_t count = encoder->sparse ? OUTLINE_ROWS / 4 : OUTLINE_ROWS;
    g_autofree uint32_t *rows = pt_rows_sample((PtRowList){NULL, data->n_rows}, &count);
    g_autoptr(PtDataset) sample =
        encoder->sparse ? pt_dataset_new_sparse(data->n_features) : pt_dataset_subset(data, rows, count);
    g_autofree float *values = g_new(float, data->n_features);
    for (size_t r = 0; encoder->sparse && r < count; r++) {
        PtRow row = pt_dataset_row(data, rows[r]);
        for (uint32_t i = 0; i < row.count; i++) {
            const PtInput *input = pt_encoder_input(encoder, pt_encoder_input_of(encoder, row.columns[i]));
            values[i] = input->vocabulary && !pt_input_feature_name(input, row.columns[i]) ? 0 : row.values[i];
        }
        pt_dataset_add(sample, (PtRow){values, row.columns, row.count}, data->labels[rows[r]], 1);
    }
    sample->n_classes = data->n_classes;
    g_autofree char *params = g_strdup_printf("shrinkage=0 depth=3 min_leaf=%zu", count / 100 + 2);
    return pt_classifier_fit(&pt_learner_tree, sample, &(PtFitOptions){.params = params, .threads = threads}, NULL);
}

static bool record_spreads(PtPipeline *pipeline, const PtTable *table, PtRowList rows, GError **error)
{
    for (unsigned i = 0; i < pipeline->encoder->inputs->len; i++) {
        PtSpread spread;
        if (!pt_spread_measure(&spread, pt_encoder_input(pipeline->encoder, i), table, rows, NULL, error))
            return false;
        g_array_append_val(pipeline->spreads, spread);
    }
    return true;
}

static PtClassifier *fit_classifier(PtPipeline *pipeline, const PtExamples *examples, const Training *training,
                                    const PtDataset *data, const PtRecipe *recipe, PtTrialOutputs *trial,
                                    GError **error)
{
    g_auto(PtSourceRows) source = {0};
    g_autofree double *times = recipe->transfer && examples->times ? g_new(double, training->count) : NULL;
    for (size_t r = 0; times && r < training->count; r++)
        times[r] = examples->times[training->rows[r]];
    if (recipe->transfer) {
        if (!pt_sources_encode(recipe->sources, pipeline->encoder, recipe->horizon, recipe->threads, &source, error))
            return NULL;
        pipeline->transfer = g_strdup(recipe->transfer->name);
        pipeline->n_source_rows = source.rows->n_rows;
    }
    return pt_fit_with_trial(&(PtTrialRows){data, training->in_time_order, times, &source}, recipe, trial, error);
}

static bool learn(PtPipeline *pipeline, const PtExamples *examples, const Training *training, const PtRecipe *recipe,
                  GError **error)
{
    PtRowList rows = {training->rows, training->count};
    g_autoptr(PtDataset) data = pt_encoder_apply(pipeline->encoder, examples->table, rows, recipe->threads, error);
    if (!data)
        return false;
    data->n_classes = pipeline->classes->names->len;
    pipeline->n_rows = rows.count;
    pipeline->shares = g_new(double, data->n_classes);
    for (size_t r = 0; r < rows.count; r++)
        data->labels[r] = examples->labels[rows.rows[r]];
    pt_dataset_class_weights(data, pipeline->shares);
    for (uint32_t label = 0; label < data->n_classes; label++) {
        pipeline->shares[label] /= (double)rows.count;
        if (pipeline->shares[label] == 1 && !recipe->bare)
            return pt_fail(error, PT_ERROR_INPUT,
                           "the rows that are left are all of one class; add rows of another, or keep more");
    }
    if (!recipe->bare && !record_spreads(pipeline, examples->table, rows, error))
        return false;
    for (int i = 0; recipe->spends_table && i < examples->table->column_count; i++)
        g_clear_pointer(&examples->table->columns[i].floats, g_free);
    g_auto(PtTrialOutputs) trial = {0};
    pipeline->classifier = fit_classifier(pipeline, examples, training, data, recipe, &trial, error);
    if (!pipeline->classifier || !use_trial(pipeline, &trial, recipe, error))
        return false;
    if (!recipe->bare)
        pipeline->outline = fit_outline(pipeline->encoder, data, recipe->threads);
    return true;
}

PtPipeline *pt_pipeline_fit(const PtExamples *examples, PtRowList rows, const PtRecipe *recipe, GError **error)
{
    PtRecipe full = *recipe;
    full.learner = full.learner ? full.learner : full.transfer ? full.transfer->learner : &pt_learner_blend;
    full.resampler = full.resampler ? full.resampler : &pt_resampler_none;
    if (rows.count == 0 || (full.threshold.goal && examples->classes->names->len > 2)) {
        pt_error_set(error, PT_ERROR_USAGE, "%s",
                     rows.count ? "--threshold needs a label with two classes; choose one with --positive"
                                : "there are no rows to learn from");
        return NULL;
    }
    g_autoptr(PtPipeline) pipeline = pt_pipeline_new();
    pipeline->label = g_strdup(examples->label->name);
    pipeline->classes = pt_classes_ref(examples->classes);
    pipeline->derive = examples->rules.derive ? g_strdupv((char **)examples->rules.derive) : g_new0(char *, 1);
    pipeline->params = g_strdup(full.params ? full.params : "");
    pipeline->resampler = g_strdup(full.resampler->name);
    pipeline->encoder = pt_encoder_fit(examples, rows, scaling_for(full.learner), error);

    g_autofree uint32_t *own_rows = g_memdup2(rows.rows, rows.count * sizeof *rows.rows);
    Training training = {own_rows, rows.count, examples->times != NULL};
    if (!pipeline->encoder || !settle_rows(&training, pipeline->encoder, examples, full.bare, error) ||
        !learn(pipeline, examples, &training, &full, error))
        return NULL;
    return g_steal_pointer(&pipeline);
}
