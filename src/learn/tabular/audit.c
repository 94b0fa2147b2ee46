#include "learn/tabular/audit.h"

#include "base/compare.h"
#include "base/progress.h"
#include "base/redact.h"
#include "base/units.h"
#include "learn/sort.h"

#include <math.h>

enum {
    MOST_CORRELATED = 100,
    ROWS_PER_FEATURE = 10, /* of the rarest class (Peduzzi et al., 1996) */
};

#define FENCE 3.0 /* quartile ranges: Tukey's "far out" */
#define REDUNDANT 0.95
#define SUSPECT 0.95
#define RARE_CLASS 0.1

static void clear_column(PtColumnAudit *column)
{
    g_array_unref(column->commonest);
    g_string_free(column->findings, TRUE);
}

static void clear_finding(PtAuditFinding *finding)
{
    g_free(finding->detail);
}

void pt_audit_free(PtAudit *audit)
{
    if (!audit)
        return;
    g_array_unref(audit->columns);
    g_array_unref(audit->findings);
    g_ptr_array_unref(audit->correlated);
    g_free(audit->class_counts);
    g_free(audit->correlations);
    g_free(audit);
}

/* Takes over `detail`. */
static void add_finding(PtAudit *audit, PtColumnAudit *about, const char *kind, char *detail)
{
    PtAuditFinding finding = {about ? about->column->name : NULL, kind, detail};
    g_array_append_val(audit->findings, finding);
    if (about)
        g_string_append_printf(about->findings, "%s%s", about->findings->len ? ", " : "", kind);
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer column)
{
    double first = pt_column_number(column, ((const PtKeyed *)a)->payload);
    double second = pt_column_number(column, ((const PtKeyed *)b)->payload);
    return PT_COMPARE(first, second);
}

/* Returns the rows that have a number, as payloads, by rising value. */
static PtKeyed *sort_numbers(const PtColumn *column, PtRowList rows, size_t *count)
{
    PtKeyed *sorted = g_new(PtKeyed, rows.count + 1);
    *count = 0;
    for (size_t i = 0; i < rows.count; i++)
        if (!isnan(pt_column_number(column, rows.rows[i])))
            sorted[(*count)++] = (PtKeyed){pt_float_key((float)pt_column_number(column, rows.rows[i])), rows.rows[i]};
    pt_sort_keyed(sorted, *count);
    for (size_t start = 0, end = 0; column->doubles && start < *count; start = end) {
        while (end < *count && sorted[end].key == sorted[start].key)
            end++;
        g_qsort_with_data(sorted + start, (int)(end - start), sizeof *sorted, compare_rows, (gpointer)column);
    }
    return sorted;
}

static void measure_numbers(PtColumnAudit *audit, PtRowList rows)
{
    const PtColumn *column = audit->column;
    size_t count;
    g_autofree PtKeyed *sorted = sort_numbers(column, rows, &count);
    audit->missing = rows.count - count;
    if (count == 0)
        return;
    double low = pt_column_number(column, sorted[count / 4].payload), last = NAN;
    double high = pt_column_number(column, sorted[3 * count / 4].payload), reach = FENCE * (high - low);
    audit->mean = 0;
    for (size_t i = 0; i < count; i++) {
        double value = column->floats ? pt_key_float(sorted[i].key) : column->doubles[sorted[i].payload];
        audit->distinct += value != last;
        audit->outliers += reach > 0 && (value < low - reach || value > high + reach);
        audit->mean += value / (double)count;
        last = value;
    }
    audit->min = pt_column_number(column, sorted[0].payload);
    audit->max = last;
    audit->median = pt_column_number(column, sorted[(count - 1) / 2].payload) / 2 +
                    pt_column_number(column, sorted[count / 2].payload) / 2;
}

static void count_texts(PtColumnAudit *audit, PtRowList rows)
{
    const PtColumn *column = audit->column;
    g_autofree uint32_t *counts = g_new0(uint32_t, column->value_count + 1);
    for (size_t i = 0; i < rows.count; i++)
        counts[MIN(column->codes[rows.rows[i]], column->value_count)]++;
    for (uint32_t code = 0; code < column->value_count; code++)
        if (counts[code])
            g_array_append_vals(audit->commonest, &(PtKeyed){counts[code], code}, 1);
    audit->missing = counts[column->value_count];
    audit->distinct = audit->commonest->len;
    pt_sort_keyed((PtKeyed *)(void *)audit->commonest->data, audit->distinct);
}

static void judge_column(PtAudit *audit, PtColumnAudit *about)
{
    static const char *const kinds[] = {"", "empty", "constant", "identifier", "leak", "repeated"};
    const PtColumn *column = about->column;
    PtColumnSurvey survey = about->survey;
    if (survey.flaw)
        add_finding(audit, about, kinds[survey.flaw],
                    g_strdup_printf("%s; training leaves it out", pt_flaw_text(survey.flaw)));
    else if (survey.separation >= SUSPECT)
        add_finding(audit, about, "possible leak",
                    g_strdup_printf("alone gets %s of each class right; was it known at the time?",
                                    pt_share_format(survey.separation).text));
    if (survey.flaw != PT_FLAW_EMPTY && 2 * about->missing > audit->examples->n_rows)
        add_finding(audit, about, "mostly missing", g_strdup_printf("is missing in %zu rows", about->missing));
    if (column->odd_value && survey.kind < PT_KIND_ORDINAL) {
        g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
        g_autofree char *odd = pt_redact(redactor, column->odd_value, -1);
        add_finding(audit, about, "odd value",
                    g_strdup_printf("holds %ss, but \"%s\" on line %" G_GINT64_FORMAT, pt_kind_name(survey.kind), odd,
                                    pt_table_line(audit->examples->table, column->odd_row)));
    }
}

/* Writes each sampled row's rank, centred and scaled to unit length; a missing value takes the middle. */
static void rank_rows(const PtColumn *column, PtRowList sample, const uint32_t *places, float *ranks)
{
    size_t count;
    g_autofree PtKeyed *sorted = sort_numbers(column, sample, &count);
    double squares = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_rows(&sorted[start], &sorted[end], (gpointer)column) == 0)
            end++;
        double rank = (double)(start + end) - (double)count;
        squares += rank * rank * (double)(end - start);
        for (size_t i = start; i < end; i++)
            ranks[places[sorted[i].payload]] = (float)rank;
    }
    for (size_t i = 0; squares > 0 && i < sample.count; i++)
        ranks[i] /= (float)sqrt(squares);
}

static void correlate(PtAudit *audit, PtRowList sample)
{
    size_t count = audit->correlated->len;
    g_autofree uint32_t *places = g_new(uint32_t, audit->examples->table->row_count);
    for (uint32_t i = 0; i < sample.count; i++)
        places[sample.rows[i]] = i;
    g_autofree float *ranks = g_new0(float, (count * sample.count) + 1);
    audit->correlations = g_new0(double, (count * count) + 1);
    for (size_t i = 0; i < count; i++) {
        PtColumnAudit *about = audit->correlated->pdata[i];
        rank_rows(about->column, sample, places, ranks + i * sample.count);
        bool reported = false;
        for (size_t j = 0; j <= i; j++) {
            double sum = 0;
            for (size_t r = 0; r < sample.count; r++)
                sum += ranks[i * sample.count + r] * ranks[j * sample.count + r];
            audit->correlations[i * count + j] = audit->correlations[j * count + i] = sum;
            const PtColumnAudit *other = audit->correlated->pdata[j];
            if (j == i || fabs(sum) < REDUNDANT || reported || other->survey.flaw || about->survey.flaw)
                continue;
            add_finding(audit, about, "redundant",
                        g_strdup_printf("moves with \"%s\" (rank correlation %.2f)", other->column->name, sum));
            reported = true;
        }
    }
}

/* Codes are given in order of first appearance, so two texts that always go together have equal ones. */
static void find_twin_texts(PtAudit *audit)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (unsigned i = 0; i < audit->columns->len; i++) {
        PtColumnAudit *about = &g_array_index(audit->columns, PtColumnAudit, i);
        if (about->survey.kind != PT_KIND_CATEGORY || about->survey.flaw || about->column == audit->examples->label)
            continue;
        g_autoptr(GBytes) codes =
            g_bytes_new_static(about->column->codes, audit->examples->table->row_count * sizeof(uint32_t));
        const char *twin = g_hash_table_lookup(seen, codes);
        if (twin)
            add_finding(audit, about, "redundant", g_strdup_printf("says the same as \"%s\"", twin));
        else
            g_hash_table_insert(seen, g_steal_pointer(&codes), about->column->name);
    }
}

static void judge_classes(PtAudit *audit)
{
    const PtExamples *examples = audit->examples;
    uint32_t n_classes = examples->classes->names->len, rarest = 0;
    audit->class_counts = g_new0(double, n_classes);
    for (size_t i = 0; i < examples->n_rows; i++)
        audit->class_counts[examples->labels[examples->rows[i]]]++;
    for (uint32_t label = 1; label < n_classes; label++)
        rarest = audit->class_counts[label] < audit->class_counts[rarest] ? label : rarest;
    size_t features = 0;
    for (unsigned i = 0; i < audit->columns->len; i++) {
        const PtColumnAudit *about = &g_array_index(audit->columns, PtColumnAudit, i);
        if (!about->survey.flaw && about->column != examples->label)
            features += about->survey.kind == PT_KIND_CATEGORY ? MAX(about->distinct, 2) - 1 : 1;
    }
    const char *name = pt_class_name(examples->classes, rarest);
    double count = audit->class_counts[rarest], share = count / (double)examples->n_rows;
    if (share < RARE_CLASS * 2 / n_classes)
        add_finding(audit, NULL, "imbalance",
                    g_strdup_printf("class \"%s\" has %s of the rows; judge by recall and PR AUC, not accuracy", name,
                                    pt_share_format(share).text));
    if (count < (double)(ROWS_PER_FEATURE * features))
        add_finding(audit, NULL, "too few rows",
                    g_strdup_printf("class \"%s\" has %.0f rows for %zu features; %d for each is a safe number", name,
                                    count, features, ROWS_PER_FEATURE));
}

PtAudit *pt_audit_new(const PtExamples *examples)
{
    const PtTable *table = examples->table;
    PtAudit *audit = g_new0(PtAudit, 1);
    audit->examples = examples;
    audit->columns = g_array_sized_new(FALSE, FALSE, sizeof(PtColumnAudit), (unsigned)table->column_count);
    audit->findings = g_array_new(FALSE, FALSE, sizeof(PtAuditFinding));
    audit->correlated = g_ptr_array_new();
    g_array_set_clear_func(audit->columns, (GDestroyNotify)clear_column);
    g_array_set_clear_func(audit->findings, (GDestroyNotify)clear_finding);
    PtRowList rows = pt_examples_rows(examples);
    g_autoptr(PtProgress) progress = pt_progress_new("Auditing", (uint64_t)table->column_count);
    for (int i = 0; i < table->column_count; i++) {
        pt_progress_add(progress, 1);
        if (examples->roles[i].ignored && &table->columns[i] != examples->label)
            continue;
        PtColumnAudit about = {&table->columns[i],
                               pt_column_survey(examples, i, rows),
                               0,
                               0,
                               0,
                               NAN,
                               NAN,
                               NAN,
                               NAN,
                               g_array_new(FALSE, FALSE, sizeof(PtKeyed)),
                               g_string_new(NULL)};
        (about.column->codes ? count_texts : measure_numbers)(&about, rows);
        judge_column(audit, &about);
        g_array_append_val(audit->columns, about);
    }
    for (unsigned i = 0; i < audit->columns->len && audit->correlated->len < MOST_CORRELATED; i++) {
        PtColumnAudit *about = &g_array_index(audit->columns, PtColumnAudit, i);
        if (!about->column->codes && about->distinct > 1 && about->survey.flaw != PT_FLAW_IDENTIFIER)
            g_ptr_array_add(audit->correlated, about);
    }
    size_t n_sampled = PT_SURVEYED_ROWS;
    g_autofree uint32_t *sample = pt_rows_sample(rows, &n_sampled);
    correlate(audit, (PtRowList){sample, n_sampled});
    find_twin_texts(audit);
    if (examples->labels)
        judge_classes(audit);
    return audit;
}
