/* A learner that can credit its features does so. For any other, a column's push is the probability that is lost when
 * it takes its typical value. */
#include "learn/tabular/reasons.h"

#include "base/parallel.h"

enum {
    BLOCK_ROWS = 128,
    LONGEST_VALUE = 40, /* characters */
};

typedef struct {
    const PtPipeline *pipeline;
    const PtColumn **columns; /* per input */
    PtRowList rows;
    const PtDataset *data;
    const float *outputs;
    float *pushes; /* rows x inputs */
    unsigned most;
    GPtrArray *reasons;
} Search;

static const float *outputs_of(const Search *search, const float *outputs, size_t row)
{
    return outputs + row * pt_output_count(search->pipeline->classifier->n_classes);
}

static void push_by_replacing(const Search *search, unsigned threads)
{
    const PtEncoder *encoder = search->pipeline->encoder;
    uint32_t n_classes = search->pipeline->classifier->n_classes;
    g_autoptr(PtDataset) typical = pt_encoder_typical_row(encoder);
    for (unsigned i = 0; i < encoder->inputs->len; i++) {
        g_autoptr(PtDataset) replaced = pt_encoder_splice(pt_encoder_input(encoder, i), search->data, typical, NULL);
        g_autofree float *outputs = pt_pipeline_predict_encoded(search->pipeline, replaced, threads);
        for (size_t r = 0; r < search->rows.count; r++) {
            const float *own = outputs_of(search, search->outputs, r);
            uint32_t label = pt_pipeline_decide(search->pipeline, own);
            search->pushes[r * encoder->inputs->len + i] =
                pt_outputs_probability(own, n_classes, label) -
                pt_outputs_probability(outputs_of(search, outputs, r), n_classes, label);
        }
    }
}

static bool append_best_word(GString *out, const PtInput *input, const char *text, const float *parts)
{
    g_autofree char *copy = NULL;
    text = pt_plain_prose(text, &copy);
    const char *best = NULL;
    size_t length, best_length = 0;
    float strongest = 0;
    for (uint32_t term; pt_vocabulary_next_word(input->vocabulary, &text, &length, &term); text += length) {
        if (term != PT_NO_TERM && parts[input->first + term] > strongest && length <= LONGEST_VALUE) {
            strongest = parts[input->first + term];
            best = text;
            best_length = length;
        }
    }
    if (best)
        g_string_append_printf(out, " has \"%.*s\"", (int)best_length, best);
    return best != NULL;
}

static void append_reason(GString *out, const PtInput *input, const PtColumn *column, size_t row, const float *parts)
{
    char buffer[PT_DATE_SIZE];
    const char *text = pt_cell_spell(column, row, buffer);
    g_string_append(g_string_append(out, out->len ? "; " : ""), input->name);
    if (!text) {
        g_string_append(out, " is missing");
    } else if (!input->vocabulary || !append_best_word(out, input, text, parts)) {
        const char *end = text;
        for (int count = 0; *end && count < LONGEST_VALUE; count++)
            end = g_utf8_next_char(end);
        g_string_append(g_string_append_len(g_string_append(out, " = "), text, end - text), *end ? "…" : "");
    }
}

static char *explain_row(const Search *search, size_t r, float *parts)
{
    const PtEncoder *encoder = search->pipeline->encoder;
    const PtClassifier *model = search->pipeline->classifier;
    float *pushes = search->pushes + r * encoder->inputs->len;
    if (model->learner->contributions) {
        uint32_t label = pt_pipeline_decide(search->pipeline, outputs_of(search, search->outputs, r));
        pt_classifier_contributions(model, pt_dataset_row(search->data, r), label, parts);
        for (unsigned i = 0; i < encoder->inputs->len; i++) {
            const PtInput *input = pt_encoder_input(encoder, i);
            float sum = 0;
            for (uint32_t feature = input->first; feature < input->first + input->count; feature++)
                sum += parts[feature];
            pushes[i] = sum;
        }
    }
    GString *out = g_string_new(NULL);
    float least = 0;
    for (unsigned count = 0; count < search->most; count++) {
        unsigned best = 0;
        for (unsigned i = 1; i < encoder->inputs->len; i++)
            best = pushes[i] > pushes[best] ? i : best;
        if (!(pushes[best] > least))
            break;
        least = count ? least : pushes[best] / 10;
        append_reason(out, pt_encoder_input(encoder, best), search->columns[best], search->rows.rows[r], parts);
        pushes[best] = 0;
    }
    return g_string_free(out, FALSE);
}

static void explain_block(size_t block, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Search *search = data;
    g_autofree float *parts = g_new0(float, search->data->n_features + 1);
    for (size_t r = block * BLOCK_ROWS; r < MIN((block + 1) * BLOCK_ROWS, search->rows.count); r++)
        search->reasons->pdata[r] = explain_row(search, r, parts);
}

GPtrArray *pt_reasons_find(const PtPipeline *pipeline, const PtTable *table, PtRowList rows, const PtDataset *data,
                           const float *outputs, unsigned most, unsigned threads)
{
    unsigned n_inputs = pipeline->encoder->inputs->len;
    g_autofree const PtColumn **columns = g_new(const PtColumn *, n_inputs);
    for (unsigned i = 0; i < n_inputs; i++)
        columns[i] = pt_table_find(table, pt_encoder_input(pipeline->encoder, i)->name);
    g_autofree float *pushes = g_new0(float, (rows.count * n_inputs) + 1);
    Search search = {pipeline, columns, rows, data, outputs, pushes, most, g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(search.reasons, (int)rows.count);
    if (!pipeline->classifier->learner->contributions)
        push_by_replacing(&search, threads);
    pt_parallel_for(threads, pt_block_count(rows.count, BLOCK_ROWS), explain_block, &search);
    return search.reasons;
}
