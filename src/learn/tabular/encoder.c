#include "learn/tabular/encoder.h"

#include "base/parallel.h"

enum {
    BLOCK_ROWS = 512,
    MOST_DENSE_FLAGS = 64
};

static PtEncoder *encoder_new(void)
{
    PtEncoder *encoder = g_new0(PtEncoder, 1);
    encoder->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)pt_input_free);
    encoder->notes = g_ptr_array_new_with_free_func(g_free);
    return encoder;
}

void pt_encoder_free(PtEncoder *encoder)
{
    if (!encoder)
        return;
    g_ptr_array_unref(encoder->inputs);
    g_ptr_array_unref(encoder->notes);
    g_free(encoder->identifier);
    g_free(encoder);
}

/* Gives each input its features. Returns false past the limit. */
static bool lay_out(PtEncoder *encoder)
{
    for (unsigned i = 0; i < encoder->inputs->len && encoder->n_features < PT_MAX_FEATURES / 2; i++) {
        PtInput *input = encoder->inputs->pdata[i];
        input->first = encoder->n_features;
        encoder->n_features += input->count;
        encoder->sparse |= input->vocabulary != NULL;
    }
    encoder->sparse |= encoder->n_features > 4 * encoder->inputs->len + MOST_DENSE_FLAGS;
    return encoder->n_features < PT_MAX_FEATURES / 2;
}

static bool fit_column(PtEncoder *encoder, const PtExamples *examples, int index, PtRowList rows, PtScaling scaling,
                       GError **error)
{
    const PtColumn *column = &examples->table->columns[index];
    PtColumnSurvey survey = pt_column_survey(examples, index, rows);
    bool arguable = survey.flaw == PT_FLAW_IDENTIFIER || survey.flaw == PT_FLAW_LABEL_COPY;
    if (survey.flaw && !(arguable && examples->roles[index].kept)) {
        g_ptr_array_add(encoder->notes,
                        g_strdup_printf("left out \"%s\", which %s%s", column->name, pt_flaw_text(survey.flaw),
                                        arguable ? " (--keep uses it)" : ""));
        if (survey.flaw == PT_FLAW_IDENTIFIER && !encoder->identifier)
            encoder->identifier = g_strdup(column->name);
        return true;
    }
    g_autoptr(GError) failure = NULL;
    g_autoptr(PtInput) input = pt_input_fit(examples, index, survey.kind, rows, scaling, &failure);
    if (!input)
        return pt_fail(error, (PtErrorCode)failure->code, "%s%s", failure->message,
                       column->odd_value ? ", or name the column in --category or --ignore" : "");
    if (input->count == 0) {
        g_ptr_array_add(encoder->notes, g_strdup_printf("left out \"%s\", in which nothing recurs", column->name));
        return true;
    }
    g_ptr_array_add(encoder->inputs, g_steal_pointer(&input));
    return true;
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return g_ascii_strcasecmp((*(PtInput *const *)a)->name, (*(PtInput *const *)b)->name);
}

PtEncoder *pt_encoder_fit(const PtExamples *examples, PtRowList rows, PtScaling scaling, GError **error)
{
    g_autoptr(PtEncoder) encoder = encoder_new();
    for (int i = 0; i < examples->table->column_count; i++)
        if (&examples->table->columns[i] != examples->label && !examples->roles[i].ignored &&
            !fit_column(encoder, examples, i, rows, scaling, error))
            return NULL;
    /* So that moving a column does not change the model. */
    g_ptr_array_sort(encoder->inputs, compare_names);
    if (!lay_out(encoder)) {
        pt_error_set(error, PT_ERROR_LIMIT, "the columns make more than %u features; leave some out with --ignore",
                     PT_MAX_FEATURES / 2);
        return NULL;
    }
    if (encoder->inputs->len > 0)
        return g_steal_pointer(&encoder);
    pt_error_set(error, PT_ERROR_INPUT, "%s has no column to learn from%s%s", examples->table->name,
                 encoder->notes->len ? ": " : "", encoder->notes->len ? (char *)encoder->notes->pdata[0] : "");
    return NULL;
}

unsigned pt_encoder_input_of(const PtEncoder *encoder, uint32_t feature)
{
    unsigned low = 0;
    for (unsigned span = encoder->inputs->len; span > 1; span -= span / 2)
        low += pt_encoder_input(encoder, low + span / 2)->first <= feature ? span / 2 : 0;
    return low;
}

typedef struct {
    const PtEncoder *encoder;
    const PtNumbers *numbers; /* per input; NULL for typical values */
    PtRowList rows;
    float *matrix;
} Encoding;

static void encode_dense_block(size_t block, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Encoding *job = data;
    size_t end = MIN((block + 1) * BLOCK_ROWS, job->rows.count), width = job->encoder->n_features;
    for (unsigned i = 0; i < job->encoder->inputs->len; i++) {
        const PtInput *input = pt_encoder_input(job->encoder, i);
        const float *as_is = input->kind <= PT_KIND_BOOLEAN && input->center == 0 && input->scale == 1 &&
                                     !input->logarithmic && !job->numbers[i].column->missing_count
                                 ? job->numbers[i].column->floats
                                 : NULL;
        for (size_t r = block * BLOCK_ROWS; as_is && r < end; r++)
            job->matrix[r * width + input->first] = as_is[job->rows.rows[r]];
        for (size_t r = block * BLOCK_ROWS; !as_is && r < end; r++) {
            uint32_t columns[4];
            float values[4];
            uint32_t count =
                pt_input_write(input, pt_numbers_get(&job->numbers[i], job->rows.rows[r]), NULL, columns, values);
            for (uint32_t k = 0; k < count; k++)
                job->matrix[r * width + columns[k]] = values[k];
        }
    }
}

static PtDataset *dataset_new(bool sparse, uint32_t n_features)
{
    return sparse ? pt_dataset_new_sparse(n_features) : pt_dataset_new_dense(n_features);
}

static PtDataset *encode_by_row(const Encoding *job)
{
    const PtEncoder *encoder = job->encoder;
    PtDataset *data = dataset_new(encoder->sparse, encoder->n_features);
    size_t room = 1;
    for (unsigned i = 0; i < encoder->inputs->len; i++)
        room += pt_input_room(pt_encoder_input(encoder, i));
    g_autofree uint32_t *columns = g_new(uint32_t, room);
    g_autofree float *values = g_new(float, room);
    for (size_t r = 0; r < job->rows.count; r++) {
        uint32_t count = 0, kept = 0;
        for (unsigned i = 0; i < encoder->inputs->len; i++) {
            const PtInput *input = pt_encoder_input(encoder, i);
            const PtNumbers *numbers = job->numbers ? &job->numbers[i] : NULL;
            count +=
                pt_input_write(input, numbers ? pt_numbers_get(numbers, job->rows.rows[r]) : input->typical,
                               numbers && input->vocabulary ? pt_column_text(numbers->column, job->rows.rows[r]) : NULL,
                               columns + count, values + count);
        }
        for (uint32_t k = 0; k < count; k++) {
            columns[kept] = columns[k];
            values[kept] = values[k];
            kept += values[k] != 0;
        }
        pt_dataset_add(data, (PtRow){values, columns, kept}, 0, 1);
    }
    return data;
}

PtDataset *pt_encoder_apply(const PtEncoder *encoder, const PtTable *table, PtRowList rows, unsigned threads,
                            GError **error)
{
    g_autoptr(GArray) numbers = g_array_new(FALSE, TRUE, sizeof(PtNumbers));
    g_array_set_clear_func(numbers, (GDestroyNotify)pt_numbers_clear);
    g_array_set_size(numbers, encoder->inputs->len);
    for (unsigned i = 0; i < encoder->inputs->len; i++)
        if (!pt_input_open(pt_encoder_input(encoder, i), table, rows, &g_array_index(numbers, PtNumbers, i), error))
            return NULL;
    Encoding job = {encoder, &g_array_index(numbers, PtNumbers, 0), rows, NULL};
    if (encoder->sparse || rows.count == 0)
        return encode_by_row(&job);
    job.matrix = g_new0(float, (rows.count * encoder->n_features) + 1);
    pt_parallel_for(threads, pt_block_count(rows.count, BLOCK_ROWS), encode_dense_block, &job);
    return pt_dataset_new_take(job.matrix, rows.count, encoder->n_features);
}

PtDataset *pt_encoder_typical_row(const PtEncoder *encoder)
{
    return encode_by_row(&(Encoding){.encoder = encoder, .rows.count = 1});
}

static uint32_t copy_range(PtRow row, uint32_t first, uint32_t end, uint32_t *columns, float *values, uint32_t count)
{
    for (uint32_t i = 0; i < row.count; i++) {
        if (pt_row_column(row, i) >= first && pt_row_column(row, i) < end) {
            columns[count] = pt_row_column(row, i);
            values[count++] = row.values[i];
        }
    }
    return count;
}

PtDataset *pt_encoder_splice(const PtInput *input, const PtDataset *data, const PtDataset *donor,
                             const uint32_t *donor_rows)
{
    PtDataset *spliced = dataset_new(pt_dataset_is_sparse(data), data->n_features);
    g_autofree uint32_t *columns = g_new(uint32_t, data->n_features + 1);
    g_autofree float *values = g_new(float, data->n_features + 1);
    uint32_t end = input->first + input->count;
    for (size_t r = 0; r < data->n_rows; r++) {
        uint32_t count = copy_range(pt_dataset_row(data, r), 0, input->first, columns, values, 0);
        count = copy_range(pt_dataset_row(donor, donor_rows ? donor_rows[r] : 0), input->first, end, columns, values,
                           count);
        count = copy_range(pt_dataset_row(data, r), end, data->n_features, columns, values, count);
        pt_dataset_add(spliced, (PtRow){values, columns, count}, 0, 1);
    }
    return spliced;
}

void pt_encoder_save(const PtEncoder *encoder, GByteArray *out)
{
    pt_put_string(out, encoder->identifier ? encoder->identifier : "");
    pt_put_varint(out, encoder->inputs->len);
    for (unsigned i = 0; i < encoder->inputs->len; i++)
        pt_input_save(pt_encoder_input(encoder, i), out);
}

PtEncoder *pt_encoder_load(PtReader *in)
{
    PtEncoder *encoder = encoder_new();
    g_autofree char *identifier = pt_get_string(in);
    encoder->identifier = *identifier ? g_steal_pointer(&identifier) : NULL;
    for (size_t left = pt_get_count(in, 32); left > 0 && !in->failed; left--)
        g_ptr_array_add(encoder->inputs, pt_input_load(in));
    if (!lay_out(encoder) || encoder->n_features == 0)
        pt_reader_fail(in);
    return encoder;
}
