#include "learn/tabular/inspection.h"

#include "base/compare.h"
#include "base/progress.h"
#include "learn/random.h"
#include "learn/sort.h"
#include "learn/tabular/summary.h"

enum {
    SHUFFLED_ROWS = 10000,
    SHUFFLES = 5,
    SHUFFLED_COLUMNS = 50, /* each costs a prediction from all columns */
    STRONGEST = 5,
    MOST_BARS = 20,
};

static void clear_importance(PtImportance *importance)
{
    g_free(importance->strongest);
}

void pt_inspection_free(PtInspection *inspection)
{
    if (!inspection)
        return;
    g_array_unref(inspection->importances);
    pt_drawing_free(inspection->drawing);
    g_free(inspection);
}

static char *name_strongest(const PtInput *input, const double *gains)
{
    g_autofree PtKeyed *order = g_new(PtKeyed, input->count + 1);
    size_t count = 0;
    for (uint32_t feature = input->first; feature < input->first + input->count; feature++)
        if (gains[feature] > 0 && pt_input_feature_name(input, feature))
            order[count++] = (PtKeyed){pt_float_key((float)-gains[feature]), feature};
    pt_sort_keyed(order, count);
    const char *names[STRONGEST + 1] = {0};
    for (size_t i = 0; i < MIN(count, STRONGEST); i++)
        names[i] = pt_input_feature_name(input, order[i].payload);
    return count ? g_strjoinv(", ", (char **)names) : NULL;
}

static double auc_of(const PtPipeline *pipeline, const PtDataset *data, const uint32_t *labels, unsigned threads)
{
    g_autofree float *outputs = pt_pipeline_predict_encoded(pipeline, data, threads);
    return pt_outputs_auc(outputs, labels, data->n_rows, pipeline->classes->names->len);
}

static bool shuffle_each(PtInspection *inspection, const PtExamples *examples, uint64_t seed, GError **error)
{
    const PtPipeline *pipeline = inspection->pipeline;
    if (!examples->labels)
        return pt_fail(error, PT_ERROR_INPUT, "%s needs the label \"%s\"; add that column", examples->table->name,
                       pipeline->label);
    size_t count = SHUFFLED_ROWS;
    unsigned threads = examples->rules.threads;
    g_autofree uint32_t *rows = pt_rows_sample(pt_examples_rows(examples), &count);
    g_autoptr(PtDataset) data =
        pt_encoder_apply(pipeline->encoder, examples->table, (PtRowList){rows, count}, threads, error);
    if (!data)
        return false;
    g_autofree uint32_t *labels = pt_examples_labels(examples, (PtRowList){rows, count});
    double whole = auc_of(pipeline, data, labels, threads);
    if (isnan(whole))
        return pt_fail(error, PT_ERROR_INPUT, "%s needs rows of two classes; add some of another",
                       examples->table->name);
    g_autofree uint32_t *donors = pt_range_new(count);
    unsigned columns = inspection->importances->len;
    if (pipeline->classifier->learner->importances)
        columns = MIN(columns, SHUFFLED_COLUMNS);
    g_autoptr(PtProgress) progress = pt_progress_new("Shuffling", (size_t)SHUFFLES * columns);
    for (unsigned i = 0; i < columns; i++) {
        PtImportance *importance = &g_array_index(inspection->importances, PtImportance, i);
        PtRandom random = pt_random(seed, i);
        double sum = 0, squares = 0;
        for (int round = 0; round < SHUFFLES; round++) {
            pt_random_shuffle(&random, donors, count, count);
            g_autoptr(PtDataset) shuffled = pt_encoder_splice(importance->input, data, data, donors);
            double loss = whole - auc_of(pipeline, shuffled, labels, threads);
            sum += loss;
            squares += loss * loss;
            pt_progress_add(progress, 1);
        }
        importance->loss = sum / SHUFFLES;
        importance->spread = sqrt(fmax(squares - sum * importance->loss, 0) / (SHUFFLES - 1));
    }
    return inspection->shuffled = true;
}

static int compare_importances(gconstpointer a, gconstpointer b)
{
    const PtImportance *first = a, *second = b;
    if (!isnan(first->loss) != !isnan(second->loss))
        return isnan(first->loss) ? 1 : -1;
    double difference = isnan(first->loss) ? second->gain - first->gain : second->loss - first->loss;
    return PT_COMPARE(difference, 0);
}

PtInspection *pt_inspection_new(const PtPipeline *pipeline, const PtExamples *examples, uint64_t seed, GError **error)
{
    g_autoptr(PtInspection) inspection = g_new0(PtInspection, 1);
    inspection->pipeline = pipeline;
    inspection->importances = g_array_new(FALSE, FALSE, sizeof(PtImportance));
    g_array_set_clear_func(inspection->importances, (GDestroyNotify)clear_importance);
    g_autofree double *gains = pt_classifier_importances(pipeline->classifier);
    for (unsigned i = 0; i < pipeline->encoder->inputs->len; i++) {
        const PtInput *input = pt_encoder_input(pipeline->encoder, i);
        PtImportance importance = {input, pipeline->classifier->learner->importances ? 0 : NAN, NAN, NAN,
                                   name_strongest(input, gains)};
        for (uint32_t feature = input->first; feature < input->first + input->count; feature++)
            importance.gain += gains[feature];
        g_array_append_val(inspection->importances, importance);
    }
    g_array_sort(inspection->importances, compare_importances);
    if (examples && !shuffle_each(inspection, examples, seed, error))
        return NULL;
    g_array_sort(inspection->importances, compare_importances);
    return g_steal_pointer(&inspection);
}

static void draw_importances(const PtInspection *inspection, PtPage *page)
{
    size_t count = MIN(inspection->importances->len, MOST_BARS);
    const char *labels[MOST_BARS];
    double gains[MOST_BARS], losses[MOST_BARS], lows[MOST_BARS], highs[MOST_BARS];
    for (size_t i = 0; i < count; i++) {
        const PtImportance *importance = &g_array_index(inspection->importances, PtImportance, i);
        labels[i] = importance->input->name;
        gains[i] = importance->gain;
        losses[i] = importance->loss;
        lows[i] = importance->loss - importance->spread;
        highs[i] = importance->loss + importance->spread;
    }
    if (inspection->pipeline->classifier->learner->importances)
        pt_page_bars(page, &(PtBarChart){"Gain", "Each column's share of what the model learnt.", PT_UNIT_SHARE, count,
                                         labels, gains, NULL, NULL, NULL});
    if (inspection->shuffled)
        pt_page_bars(page, &(PtBarChart){"Permutation", "The ROC AUC that is lost when the column is shuffled.",
                                         PT_UNIT_NUMBER, count, labels, losses, lows, highs, NULL});
}

void pt_inspection_write(const void *result, PtOutput *out, PtPage *page)
{
    const PtInspection *inspection = result;
    pt_pipeline_describe(inspection->pipeline, out);
    if (page)
        draw_importances(inspection, page);
    pt_output_table(out, "importances", PT_NAMES("column", "type", "gain", "permutation", "deviation", "strongest"));
    for (unsigned i = 0; i < inspection->importances->len; i++) {
        const PtImportance *importance = &g_array_index(inspection->importances, PtImportance, i);
        pt_output_text(out, importance->input->name);
        pt_output_text(out, pt_kind_name(importance->input->kind));
        pt_output_share(out, importance->gain);
        pt_output_number(out, importance->loss, 4);
        pt_output_number(out, importance->spread, 4);
        pt_output_text(out, importance->strongest);
    }
    if (!inspection->shuffled)
        pt_output_note(out, "Add a table of newer, labelled rows for permutation importances.");
    pt_drawing_write(inspection->drawing, out, page);
}
