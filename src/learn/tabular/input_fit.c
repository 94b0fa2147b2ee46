/* Fits one input to the training rows: its categories or vocabulary, its typical value and its scale. */
#include "learn/sort.h"
#include "learn/tabular/input.h"

#define LONG_TAIL 2.0 /* skewness */

static bool list_ordinal(PtInput *input, const char *order, GError **error)
{
    g_auto(GStrv) names = g_strsplit(order, ",", -1);
    if (g_strv_length(names) > PT_MAX_CATEGORIES)
        return pt_fail(error, PT_ERROR_LIMIT, "--ordinal takes at most %u values; number them instead",
                       PT_MAX_CATEGORIES);
    for (char **name = names; *name; name++) {
        uint64_t hash = pt_category_hash(g_strstrip(*name));
        g_ptr_array_add(input->names, g_strdup(*name));
        g_array_append_val(input->hashes, hash);
    }
    return true;
}

/* Spellings that differ only in letter case are one category. One that a single row has teaches nothing. */
static void list_categories(PtInput *input, const PtColumn *column, PtRowList rows)
{
    g_autofree PtKeyed *counts = g_new0(PtKeyed, column->value_count + 1);
    g_autofree uint64_t *hashes = g_new(uint64_t, column->value_count + 1);
    g_autoptr(GHashTable) first_codes = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < rows.count; i++)
        counts[MIN(column->codes[rows.rows[i]], column->value_count)].key++;
    for (uint32_t code = 0; code < column->value_count; code++) {
        counts[code].payload = code;
        if (counts[code].key == 0)
            continue;
        hashes[code] = pt_category_hash(column->values[code]);
        PtKeyed *first = g_hash_table_lookup(first_codes, &hashes[code]);
        if (first) {
            first->key += counts[code].key;
            counts[code].key = 0;
        } else {
            g_hash_table_insert(first_codes, &hashes[code], &counts[code]);
        }
    }
    pt_sort_keyed(counts, column->value_count);
    for (uint32_t i = column->value_count; i-- > 0 && counts[i].key >= 2 && input->names->len < PT_MAX_CATEGORIES;) {
        g_ptr_array_add(input->names, g_strdup(column->values[counts[i].payload]));
        g_array_append_val(input->hashes, hashes[counts[i].payload]);
    }
}

static double find_median(const PtNumbers *numbers, PtRowList rows)
{
    size_t n_sampled = PT_SURVEYED_ROWS, count = 0;
    g_autofree uint32_t *sample = pt_rows_sample(rows, &n_sampled);
    g_autofree PtKeyed *values = g_new(PtKeyed, n_sampled + 1);
    for (size_t i = 0; i < n_sampled; i++) {
        double value = pt_numbers_get(numbers, sample[i]);
        if (!isnan(value))
            values[count++] = (PtKeyed){pt_float_key((float)value), sample[i]};
    }
    pt_sort_keyed(values, count);
    return count ? pt_numbers_get(numbers, values[count / 2].payload) : 0;
}

typedef struct {
    double mean, deviation, skewness, least;
} Moments;

static Moments find_moments(const PtInput *input, const PtNumbers *numbers, PtRowList rows)
{
    double sums[4] = {0}, middle = pt_input_scaled(input, input->typical), least = middle;
    for (size_t i = 0; i < rows.count; i++) {
        double value = pt_input_scaled(input, pt_numbers_get(numbers, rows.rows[i])), power = 1;
        for (int k = 0; k < 4 && !isnan(value); k++) {
            sums[k] += power;
            power *= value - middle;
        }
        least = fmin(least, value);
    }
    double n = MAX(sums[0], 1), shift = sums[1] / n, variance = MAX(sums[2] / n - shift * shift, 0);
    double third = sums[3] / n - 3 * shift * variance - shift * shift * shift;
    return (Moments){middle + shift, sqrt(variance), variance > 0 ? third / pow(variance, 1.5) : 0, least};
}

static void fit_scale(PtInput *input, const PtNumbers *numbers, PtRowList rows, PtScaling scaling)
{
    Moments moments = find_moments(input, numbers, rows);
    input->logarithmic = input->kind == PT_KIND_NUMBER && fabs(moments.skewness) > LONG_TAIL;
    if (input->logarithmic)
        moments = find_moments(input, numbers, rows);
    input->center = scaling == PT_SCALING_POSITIVE ? moments.least : moments.mean;
    input->scale = moments.deviation > 1e-30 ? 1 / moments.deviation : 1;
}

static void plan_gaps(PtInput *input, const PtNumbers *numbers, PtRowList rows, PtMissing missing, PtScaling scaling)
{
    bool has_gaps = false, category = input->kind == PT_KIND_CATEGORY;
    for (size_t i = 0; i < rows.count && !has_gaps && (numbers->column->missing_count || numbers->by_code); i++)
        has_gaps = isnan(pt_numbers_get(numbers, rows.rows[i]));
    if (missing == PT_MISSING_NATIVE && (category || scaling != PT_SCALING_NONE))
        missing = PT_MISSING_MARK;
    input->marks = has_gaps && missing == PT_MISSING_MARK;
    /* A learner that never met a gap has learnt nothing of them. */
    input->fills = !has_gaps || (missing != PT_MISSING_NATIVE && !(category && input->marks));
}

PtInput *pt_input_fit(const PtExamples *examples, int column, PtColumnKind kind, PtRowList rows, PtScaling scaling,
                      GError **error)
{
    const PtColumn *source = &examples->table->columns[column];
    g_autoptr(PtInput) input = pt_input_new(source->name, kind);
    if (kind == PT_KIND_ORDINAL && !list_ordinal(input, examples->roles[column].order, error))
        return NULL;
    if (kind == PT_KIND_CATEGORY)
        list_categories(input, source, rows);
    if (kind == PT_KIND_TEXT)
        input->vocabulary = pt_vocabulary_fit(source, rows);
    g_auto(PtNumbers) numbers = {0};
    if (!pt_input_open(input, examples->table, rows, &numbers, error))
        return NULL;
    if (kind != PT_KIND_CATEGORY)
        input->typical = find_median(&numbers, rows);
    if (kind == PT_KIND_DATE)
        input->origin = input->typical;
    if (kind != PT_KIND_TEXT)
        plan_gaps(input, &numbers, rows, examples->rules.missing, scaling);
    if (scaling != PT_SCALING_NONE && kind < PT_KIND_CATEGORY)
        fit_scale(input, &numbers, rows, scaling);
    input->count = pt_input_count_features(input);
    return g_steal_pointer(&input);
}
