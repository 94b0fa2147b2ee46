#include "learn/tabular/predictions.h"

#include "base/progress.h"
#include "learn/random.h"
#include "learn/tabular/reasons.h"

enum {
    BATCH_ROWS = 8192
};

typedef struct {
    const PtPipeline *pipeline;
    const PtExamples *examples;
    GPtrArray *shown;
    unsigned reasons;
    PtOutput *out;
} Listing;

static void start_table(const Listing *listing)
{
    const PtClasses *classes = listing->pipeline->classes;
    const char *const *own = PT_NAMES("row", "prediction", "probability", "reasons");
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup("row"));
    for (unsigned i = 0; i < listing->shown->len; i++) {
        const char *name = ((const PtColumn *)listing->shown->pdata[i])->name;
        g_ptr_array_add(names, g_strconcat(g_strv_contains(own, name) ? "table_" : "", name, NULL));
    }
    g_ptr_array_add(names, g_strdup("prediction"));
    g_ptr_array_add(names, g_strdup("probability"));
    for (unsigned label = 0; classes->names->len > 2 && label < classes->names->len; label++)
        g_ptr_array_add(names, g_strconcat("probability_", pt_class_name(classes, label), NULL));
    g_ptr_array_add(names, listing->reasons ? g_strdup("reasons") : NULL);
    g_ptr_array_add(names, NULL);
    pt_output_table(listing->out, "predictions", (const char *const *)names->pdata);
}

static void write_batch(const Listing *listing, PtRowList rows, const PtDataset *data)
{
    const PtPipeline *pipeline = listing->pipeline;
    uint32_t n_classes = pipeline->classes->names->len;
    unsigned threads = listing->examples->rules.threads;
    g_autofree float *outputs = pt_pipeline_predict_encoded(pipeline, data, threads);
    g_autoptr(GPtrArray) reasons = listing->reasons ? pt_reasons_find(pipeline, listing->examples->table, rows, data,
                                                                      outputs, listing->reasons, threads)
                                                    : NULL;
    for (size_t r = 0; r < rows.count; r++) {
        const float *own = outputs + r * pt_output_count(n_classes);
        uint32_t decided = pt_pipeline_decide(pipeline, own);
        char buffer[PT_DATE_SIZE];
        pt_output_int(listing->out, (int64_t)rows.rows[r] + 1);
        for (unsigned i = 0; i < listing->shown->len; i++)
            pt_output_text(listing->out, pt_cell_spell(listing->shown->pdata[i], rows.rows[r], buffer));
        pt_output_text(listing->out, pt_class_name(pipeline->classes, decided));
        pt_output_number(listing->out, own[n_classes > 2 ? decided : 0], 3);
        for (uint32_t label = 0; n_classes > 2 && label < n_classes; label++)
            pt_output_number(listing->out, own[label], 3);
        if (reasons)
            pt_output_text(listing->out, reasons->pdata[r]);
    }
}

/* Writes each row's number, its cells in the `shown` columns, its class, probabilities and up to `reasons` reasons. */
static bool write_predictions(const PtPipeline *pipeline, const PtExamples *examples, const char *const *shown,
                              unsigned reasons, PtOutput *out, GError **error)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (; *shown; shown++) {
        const PtColumn *column = pt_table_require(examples->table, *shown, error);
        if (!column)
            return false;
        g_ptr_array_add(columns, (gpointer)column);
    }
    g_autoptr(PtDataset) data = pt_encoder_apply(pipeline->encoder, examples->table, pt_examples_rows(examples),
                                                 examples->rules.threads, error);
    if (!data)
        return false;
    Listing listing = {pipeline, examples, columns, reasons, out};
    start_table(&listing);
    g_autoptr(PtProgress) progress = pt_progress_new("Predicting", data->n_rows);
    g_autofree uint32_t *places = pt_range_new(data->n_rows);
    for (size_t start = 0; start < data->n_rows; start += BATCH_ROWS) {
        size_t count = MIN(BATCH_ROWS, data->n_rows - start);
        g_autoptr(PtDataset) batch = pt_dataset_subset(data, places + start, count);
        write_batch(&listing, (PtRowList){examples->rows + start, count}, batch);
        pt_progress_add(progress, count);
    }
    return true;
}

bool pt_predictions_of_table(const PtPipeline *pipeline, PtTableReader *reader, const PtTableRules *rules,
                             unsigned reasons, PtOutput *out, GError **error)
{
    PtTableRules own = *rules;
    const char *identifier = pipeline->encoder->identifier;
    const char *shown[] = {identifier && pt_table_reader_find(reader, identifier) >= 0 ? identifier : NULL, NULL};
    if (!own.keep || !*own.keep)
        own.keep = shown;
    g_autoptr(PtExamples) examples = pt_pipeline_read(pipeline, reader, &own, false, error);
    return examples && write_predictions(pipeline, examples, own.keep, reasons, out, error);
}
