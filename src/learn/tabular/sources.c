#include "learn/tabular/sources.h"

#include "base/same_file.h"
#include "learn/class_rows.h"

/* Loads the columns that the target may learn from, text as text. One that the source lacks is missed only if the
 * encoder wants it. */
static PtExamples *read_source(PtTableReader *reader, const PtExamples *target, GError **error)
{
    const PtTable *table = target->table;
    int n_stored = table->column_count - (target->rules.derive ? (int)g_strv_length((char **)target->rules.derive) : 0);
    g_autoptr(GPtrArray) features = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_autoptr(GPtrArray) dates = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (int i = 0; i < table->column_count; i++) {
        const PtColumn *column = &table->columns[i];
        if (target->roles[i].ignored || (i < n_stored && pt_table_reader_find(reader, column->name) < 0))
            continue;
        g_ptr_array_add(features, column->name);
        if (column->type == PT_COLUMN_TEXT)
            g_ptr_array_add(texts, column->name);
        if (column->type == PT_COLUMN_DATE)
            g_ptr_array_add(dates, column->name);
    }
    PtTableRules rules = {.label = target->rules.label,
                          .time = target->rules.time,
                          .where = target->rules.where,
                          .derive = target->rules.derive,
                          .features = (const char *const *)features->pdata,
                          .categories = (const char *const *)texts->pdata,
                          .dates = (const char *const *)dates->pdata,
                          .reading = target->rules.reading,
                          .threads = target->rules.threads};
    PtExamples *source = pt_examples_read(reader, &rules, target->classes, error);
    if (source)
        source->rules.features = source->rules.categories = source->rules.dates = NULL;
    return source;
}

static bool add_source(GPtrArray *sources, const char *path, const PtExamples *target, GError **error)
{
    if (pt_is_same_file(path, target->table->name))
        return pt_fail(error, PT_ERROR_USAGE, "%s is the table itself; a source must hold other rows", path);
    for (unsigned i = 0; i < sources->len; i++)
        if (pt_is_same_file(path, ((const PtExamples *)sources->pdata[i])->table->name))
            return true;
    g_autoptr(PtTableReader) reader = pt_table_reader_open(path, &target->rules.reading, error);
    PtExamples *source = reader ? read_source(reader, target, error) : NULL;
    if (!source)
        return false;
    g_ptr_array_add(sources, source);
    return pt_examples_require_rows(source, error) &&
           (source->labels || pt_fail(error, PT_ERROR_INPUT, "%s has no \"%s\" to learn from; leave this --source out",
                                      path, target->label->name));
}

GPtrArray *pt_sources_load(const char *const *paths, const PtExamples *target, GError **error)
{
    if (g_strv_length((char **)paths) > PT_MAX_SOURCES) {
        pt_error_set(error, PT_ERROR_LIMIT, "there are more than %u sources; join some into one table", PT_MAX_SOURCES);
        return NULL;
    }
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)pt_examples_free);
    for (; *paths; paths++)
        if (!add_source(sources, *paths, target, error))
            return NULL;
    return g_steal_pointer(&sources);
}

bool pt_sources_encode(const GPtrArray *sources, const PtEncoder *encoder, const double *horizon, unsigned threads,
                       PtSourceRows *encoded, GError **error)
{
    encoded->rows = (encoder->sparse ? pt_dataset_new_sparse : pt_dataset_new_dense)(encoder->n_features);
    encoded->times = g_array_new(FALSE, FALSE, sizeof(double));
    for (unsigned i = 0; i < sources->len; i++) {
        const PtExamples *source = sources->pdata[i];
        PtRowList rows = pt_examples_rows(source);
        while (horizon && rows.count > 0 && source->times[rows.rows[rows.count - 1]] >= *horizon)
            rows.count--;
        g_autoptr(PtDataset) data = pt_encoder_apply(encoder, source->table, rows, threads, error);
        if (!data)
            return false;
        data->n_classes = source->classes->names->len;
        for (size_t r = 0; r < rows.count; r++) {
            data->labels[r] = source->labels[rows.rows[r]];
            if (source->times)
                g_array_append_val(encoded->times, source->times[rows.rows[r]]);
        }
        pt_dataset_append(encoded->rows, data);
    }
    return true;
}

void pt_source_rows_clear(PtSourceRows *encoded)
{
    g_clear_pointer(&encoded->rows, pt_dataset_free);
    g_clear_pointer(&encoded->times, g_array_unref);
}

PtDataset *pt_source_rows_before(const PtSourceRows *encoded, const double *horizon)
{
    g_autofree bool *kept = g_new(bool, encoded->rows->n_rows + 1);
    for (size_t row = 0; row < encoded->rows->n_rows; row++)
        kept[row] = !horizon || g_array_index(encoded->times, double, row) < *horizon;
    return pt_dataset_keep(encoded->rows, kept);
}
