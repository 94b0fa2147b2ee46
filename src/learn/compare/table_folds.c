#include "learn/compare/table_folds.h"

#include <math.h>

static char *group_key(const PtColumn *column, size_t row)
{
    if (column->type != PT_COLUMN_TEXT)
        return isnan(pt_column_number(column, row)) ? g_strdup("")
                                                    : g_strdup_printf("%a", pt_column_number(column, row));
    const char *text = pt_column_text(column, row);
    return text ? pt_value_key(text) : g_strdup("");
}

/* Rows without a value may belong together, so they form one group. */
static uint32_t *read_groups(const PtExamples *examples, const PtColumn *column, unsigned *n_groups)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    uint32_t *groups = g_new(uint32_t, examples->n_rows + 1);
    for (size_t i = 0; i < examples->n_rows; i++) {
        char *key = group_key(column, examples->rows[i]);
        const uint32_t *earlier = g_hash_table_lookup(known, key);
        groups[i] = earlier ? *earlier : g_hash_table_size(known);
        g_hash_table_insert(known, key, &groups[i]);
    }
    *n_groups = g_hash_table_size(known);
    return groups;
}

static PtFolds *cut(const PtExamples *examples, const char *group, unsigned *count, uint64_t seed, GError **error)
{
    bool chosen = *count > 0;
    *count = chosen ? *count : PT_DEFAULT_FOLDS;
    if (examples->times) {
        g_autofree double *times = g_new(double, examples->n_rows + 1);
        for (size_t i = 0; i < examples->n_rows; i++)
            times[i] = examples->times[examples->rows[i]];
        return pt_folds_in_time(times, examples->n_rows, *count, error);
    }
    g_autofree uint32_t *labels = pt_examples_labels(examples, pt_examples_rows(examples));
    if (!group)
        return pt_folds_stratified(labels, examples->n_rows, examples->classes->names->len, *count, seed, error);
    const PtColumn *column = pt_table_require(examples->table, group, error);
    if (!column)
        return NULL;
    unsigned n_groups;
    g_autofree uint32_t *groups = read_groups(examples, column, &n_groups);
    *count = chosen ? *count : CLAMP(n_groups, 2, *count);
    return pt_folds_by_group(labels, groups, examples->n_rows, examples->classes->names->len, *count, seed, error);
}

/* Returns whether they hold more than one class. */
static bool to_table_rows(const PtExamples *examples, uint32_t *rows, size_t count)
{
    bool mixed = false;
    for (size_t i = 0; i < count; i++) {
        rows[i] = examples->rows[rows[i]];
        mixed = mixed || examples->labels[rows[i]] != examples->labels[rows[0]];
    }
    return mixed;
}

PtFolds *pt_table_folds(const PtExamples *examples, const char *group, unsigned *count, uint64_t seed, GError **error)
{
    g_autoptr(PtFolds) folds = cut(examples, group, count, seed, error);
    if (!folds) {
        g_prefix_error(error, "%s: ", examples->table->name);
        return NULL;
    }
    unsigned kept = 0;
    for (unsigned i = 0; i < folds->count; i++) {
        PtFold fold = folds->folds[i];
        if (to_table_rows(examples, fold.train, fold.n_train) && to_table_rows(examples, fold.test, fold.n_test)) {
            folds->folds[kept++] = fold;
        } else {
            g_free(fold.train);
            g_free(fold.test);
        }
    }
    folds->count = kept;
    if (kept > 0)
        return g_steal_pointer(&folds);
    pt_error_set(error, PT_ERROR_INPUT,
                 "%s: no fold has two classes both to train and to test on; add rows of the rarer class, or split "
                 "another way",
                 examples->table->name);
    return NULL;
}
