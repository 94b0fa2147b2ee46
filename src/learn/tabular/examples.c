#include "learn/tabular/examples.h"

#include "base/compare.h"
#include "learn/random.h"
#include "learn/tabular/cells.h"
#include "learn/tabular/filter.h"
#include "learn/tabular/roles.h"

enum {
    MOST_SPELLINGS = 4096
};

void pt_examples_free(PtExamples *examples)
{
    if (!examples)
        return;
    pt_table_free(examples->table);
    pt_classes_unref(examples->classes);
    g_free(examples->roles);
    g_free(examples->labels);
    g_free(examples->times);
    g_free(examples->rows);
    g_free(examples);
}

static bool choose_rows(PtExamples *examples, GError **error)
{
    const PtTable *table = examples->table;
    examples->rows = pt_range_new(table->row_count);
    examples->n_rows = table->row_count;
    for (const char *const *test = examples->rules.where; test && *test; test++)
        if (!pt_filter_rows(table, *test, examples->rules.reading.date_order, examples->rows, &examples->n_rows, error))
            return false;
    return true;
}

/* Gives "Oslo" and "OSLO" one code, in columns that have few enough values to be categories. */
static void join_spellings(const PtExamples *examples)
{
    const PtTable *table = examples->table;
    for (int i = 0; i < table->column_count; i++) {
        const PtColumn *column = &table->columns[i];
        if (!column->codes || examples->roles[i].ignored || column->value_count > MOST_SPELLINGS)
            continue;
        g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autofree uint32_t *joined = g_new(uint32_t, column->value_count + 1);
        for (uint32_t code = 0; code < column->value_count; code++) {
            char *key = pt_value_key(column->values[code]);
            const uint32_t *first = g_hash_table_lookup(firsts, key);
            joined[code] = first ? *first : code;
            g_hash_table_insert(firsts, key, &joined[code]);
        }
        for (size_t row = 0; g_hash_table_size(firsts) < column->value_count && row < table->row_count; row++)
            if (column->codes[row] != PT_CODE_MISSING)
                column->codes[row] = joined[column->codes[row]];
    }
}

static bool read_labels(PtExamples *examples, PtClasses *classes, GError **error)
{
    examples->label = examples->rules.label ? pt_table_find(examples->table, examples->rules.label) : NULL;
    if (!examples->label || examples->n_rows == 0)
        return true;
    examples->classes =
        classes ? pt_classes_ref(classes)
                : pt_classes_find(examples->label, examples->rows, examples->n_rows, examples->rules.positives, error);
    if (!examples->classes)
        return false;
    examples->labels =
        pt_classes_read(examples->classes, examples->table, examples->label, examples->rows, examples->n_rows, error);
    if (!examples->labels)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < examples->n_rows; i++)
        if (examples->labels[examples->rows[i]] != PT_NO_LABEL)
            examples->rows[kept++] = examples->rows[i];
    if (kept == 0) {
        examples->label = NULL;
        g_clear_pointer(&examples->labels, g_free);
        return true;
    }
    examples->n_unlabelled = examples->n_rows - kept;
    examples->n_rows = kept;
    return true;
}

static int compare_times(gconstpointer a, gconstpointer b, gpointer times)
{
    double first = ((const double *)times)[*(const uint32_t *)a],
           second = ((const double *)times)[*(const uint32_t *)b];
    return PT_COMPARE(first, second);
}

void pt_rows_sort_by_time(uint32_t *rows, size_t count, const double *times)
{
    g_qsort_with_data(rows, (int)count, sizeof *rows, compare_times, (gpointer)times);
}

static bool order_rows(PtExamples *examples, GError **error)
{
    if (!examples->rules.time)
        return true;
    const PtTable *table = examples->table;
    const PtColumn *column = pt_table_find(table, examples->rules.time);
    bool dates = pt_column_main_type(column) != PT_COLUMN_NUMBER;
    g_auto(PtNumbers) numbers = {0};
    if (!pt_numbers_open(&numbers, table, column, dates, examples->rows, examples->n_rows, error))
        return false;
    examples->times = g_new0(double, table->row_count + 1);
    for (size_t i = 0; i < examples->n_rows; i++) {
        uint32_t row = examples->rows[i];
        examples->times[row] = pt_numbers_get(&numbers, row);
        if (isnan(examples->times[row]))
            return pt_fail(error, PT_ERROR_INPUT,
                           "%s:%" G_GINT64_FORMAT ": the row has no \"%s\"; fill it in, or add --where '%s!='",
                           table->name, pt_table_line(table, row), column->name, column->name);
    }
    pt_rows_sort_by_time(examples->rows, examples->n_rows, examples->times);
    return true;
}

PtExamples *pt_examples_read(PtTableReader *reader, const PtTableRules *rules, PtClasses *classes, GError **error)
{
    g_autoptr(PtExamples) examples = g_new0(PtExamples, 1);
    examples->rules = *rules;
    examples->table = pt_roles_load(reader, rules, classes != NULL, &examples->roles, error);
    if (!examples->table || !choose_rows(examples, error) || !read_labels(examples, classes, error) ||
        !order_rows(examples, error))
        return NULL;
    if (!classes)
        join_spellings(examples);
    return g_steal_pointer(&examples);
}

bool pt_examples_require_rows(const PtExamples *examples, GError **error)
{
    return examples->n_rows > 0 ||
           pt_fail(error, PT_ERROR_INPUT, "%s has no rows%s", examples->table->name,
                   examples->table->row_count ? " that pass --where; loosen it" : "; add some under its header");
}

PtExamples *pt_examples_load(const char *path, const PtTableRules *rules, GError **error)
{
    g_autoptr(PtTableReader) reader = pt_table_reader_open(path, &rules->reading, error);
    g_autoptr(PtExamples) examples = reader ? pt_examples_read(reader, rules, NULL, error) : NULL;
    return examples && pt_examples_require_rows(examples, error) ? g_steal_pointer(&examples) : NULL;
}

uint32_t *pt_examples_labels(const PtExamples *examples, PtRowList rows)
{
    uint32_t *labels = g_new(uint32_t, rows.count + 1);
    for (size_t i = 0; i < rows.count; i++)
        labels[i] = examples->labels[rows.rows[i]];
    return labels;
}

uint32_t *pt_rows_sample(PtRowList rows, size_t *count)
{
    *count = MIN(*count, rows.count);
    uint32_t *sample = g_new(uint32_t, *count + 1);
    /* A fixed stride could fall in step with a table that repeats itself. */
    PtRandom random = pt_random(0, 0);
    for (size_t i = 0; i < *count; i++) {
        size_t start = i * rows.count / *count, end = (i + 1) * rows.count / *count;
        size_t place = start + pt_random_below(&random, (uint32_t)(end - start));
        sample[i] = rows.rows ? rows.rows[place] : (uint32_t)place;
    }
    return sample;
}
