#include "learn/tabular/survey.h"

#include "base/pattern.h"
#include "learn/sort.h"
#include "learn/tabular/cells.h"

#include <string.h>

enum {
    FEWEST_ROWS_TO_JUDGE = 12,
    RANGES = 32,
    MISSING_KEY = 0,
};

#define NEARLY_ALL 0.99

/* The sampled rows, sorted by value. Each payload is a place in `rows`. */
typedef struct {
    const PtExamples *examples;
    const PtColumn *column;
    PtRowList rows;
    PtKeyed *sorted;
    size_t n_present, n_distinct;
} Sample;

const char *pt_kind_name(PtColumnKind kind)
{
    static const char *const names[] = {"number", "boolean", "date", "ordinal", "category", "text"};
    return names[kind];
}

const char *pt_flaw_text(PtColumnFlaw flaw)
{
    static const char *const texts[] = {"",
                                        "is empty",
                                        "is constant",
                                        "is an identifier",
                                        "leaks the label: its values give it away",
                                        "repeats the name of an earlier column"};
    return texts[flaw];
}

static double value_at(const PtColumn *column, size_t row)
{
    if (!column->codes)
        return pt_column_number(column, row);
    return column->codes[row] == PT_CODE_MISSING ? (double)NAN : column->codes[row];
}

static PtColumnFlaw find_sameness(const PtColumn *column, PtRowList rows)
{
    double first = value_at(column, rows.rows[0]);
    for (size_t i = 1; i < rows.count; i++) {
        double value = value_at(column, rows.rows[i]);
        if (isnan(first) ? !isnan(value) : value != first)
            return PT_FLAW_NONE;
    }
    return isnan(first) ? PT_FLAW_EMPTY : PT_FLAW_CONSTANT;
}

static size_t run_end(const Sample *sample, size_t start)
{
    size_t end = start;
    while (end < sample->rows.count && sample->sorted[end].key == sample->sorted[start].key)
        end++;
    return end;
}

static void sort_sample(Sample *sample)
{
    /* Large numbers close together, such as times, stay distinct as floats only when counted from one of them. */
    double origin = NAN;
    for (uint32_t i = 0; i < sample->rows.count; i++) {
        double value = value_at(sample->column, sample->rows.rows[i]);
        origin = isnan(origin) ? (fabs(value) < 0x1p24 ? 0 : value) : origin;
        sample->sorted[i] = (PtKeyed){isnan(value) ? MISSING_KEY : pt_float_key((float)(value - origin)), i};
        sample->n_present += !isnan(value);
    }
    pt_sort_keyed(sample->sorted, sample->rows.count);
    for (size_t start = 0; start < sample->rows.count; start = run_end(sample, start))
        sample->n_distinct += sample->sorted[start].key != MISSING_KEY;
}

/* Scripts that are written without spaces count a word for every three characters. */
static bool is_prose(const Sample *sample)
{
    double words = 0;
    for (size_t i = 0; i < sample->rows.count; i++) {
        g_autofree char *copy = NULL;
        const char *text = pt_plain_prose(pt_column_text(sample->column, sample->rows.rows[i]), &copy);
        words += text != NULL;
        for (size_t at = 0; text && text[at] && at < 200; at++)
            words += g_ascii_isspace(text[at]) + ((unsigned char)text[at] >= 0xe3) / 3.0;
    }
    words /= (double)MAX(sample->n_present, 1);
    return (words >= 2 && 2 * sample->n_distinct > sample->n_present) || (words >= 4 && sample->n_distinct > 8);
}

static PtColumnKind find_kind(const Sample *sample, const PtColumnRole *role)
{
    if (role->order || role->text || role->category)
        return role->order ? PT_KIND_ORDINAL : role->text ? PT_KIND_TEXT : PT_KIND_CATEGORY;
    switch (pt_column_main_type(sample->column)) {
    case PT_COLUMN_NUMBER:
        return PT_KIND_NUMBER;
    case PT_COLUMN_BOOLEAN:
        return PT_KIND_BOOLEAN;
    case PT_COLUMN_DATE:
        return PT_KIND_DATE;
    default:
        return is_prose(sample) ? PT_KIND_TEXT : PT_KIND_CATEGORY;
    }
}

static bool has_identifying_name(const char *name)
{
    g_autoptr(PtPattern) pattern = pt_pattern_builtin("(?i:(^|[^a-z])(id|key|sha|hash|hashcode|uuid|no|nr)$|^(index|"
                                                      "number|row|#)$|(tion|sue|bug|mit|ket)id$)|[a-z]I[dD]$");
    return pt_pattern_find(pattern, name, strlen(name));
}

/* Whole numbers identify rows if their name says so, or if they count the rows. */
static bool is_identifier(const Sample *sample, PtColumnKind kind)
{
    if (sample->n_present < FEWEST_ROWS_TO_JUDGE / 2 || sample->n_distinct < 0.9 * (double)sample->n_present ||
        2 * sample->n_present < sample->rows.count || (kind != PT_KIND_CATEGORY && kind != PT_KIND_NUMBER))
        return false;
    if (sample->column->codes)
        return kind == PT_KIND_CATEGORY || has_identifying_name(sample->column->name);
    size_t steps = 0;
    for (size_t i = 0; i < sample->rows.count; i++) {
        uint32_t row = sample->rows.rows[i];
        double value = value_at(sample->column, row);
        if (!isnan(value) && value != floor(value))
            return false;
        steps += row > 0 && fabs(value - value_at(sample->column, row - 1)) == 1;
    }
    return steps >= 0.8 * (double)sample->rows.count || g_str_has_prefix(sample->column->name, "column 1") ||
           has_identifying_name(sample->column->name);
}

static uint32_t label_at(const Sample *sample, size_t place)
{
    return sample->examples->labels[sample->rows.rows[sample->sorted[place].payload]];
}

/* Each run of `least` rows or more guesses the class that it holds most of, in shares. Returns the mean recall; with
 * `halved`, that of each half of the rows when the other half guesses. `shares` is what one row is of its class. */
static double mean_recall(const Sample *sample, const double *shares, size_t least, bool halved)
{
    uint32_t n_classes = sample->examples->classes->names->len, present = 0;
    g_autofree double *held = g_new0(double, 2 * n_classes);
    double recall = 0;
    for (size_t start = 0, end = 0; start < sample->rows.count; start = end) {
        do
            end = run_end(sample, end);
        while (end < sample->rows.count && end - start < least && run_end(sample, end) - end < least);
        uint32_t best[2] = {0};
        for (size_t i = start; i < end; i++) {
            uint32_t half = halved && i % 2, label = label_at(sample, i);
            held[2 * label + half] += shares[label];
            best[half] = held[2 * label + half] > held[2 * best[half] + half] ? label : best[half];
        }
        recall += halved ? held[2 * best[0] + 1] + held[2 * best[1]] : held[2 * best[0]];
        for (size_t i = start; i < end; i++)
            held[2 * label_at(sample, i)] = held[2 * label_at(sample, i) + 1] = 0;
    }
    for (uint32_t label = 0; label < n_classes; label++)
        present += shares[label] > 0;
    return present > 1 ? recall / present : (double)NAN;
}

/* Such as the days until a fix, which are 0 or missing exactly where there was no bug. */
static bool one_value_is_a_class(const Sample *sample, const double *shares)
{
    for (size_t start = 0, end; sample->examples->classes->names->len == 2 && start < sample->rows.count; start = end) {
        double held[2] = {0};
        end = run_end(sample, start);
        for (size_t i = start; i < end; i++)
            held[label_at(sample, i)] += shares[label_at(sample, i)];
        if (end - start >= FEWEST_ROWS_TO_JUDGE / 2 && fabs(held[0] - held[1]) >= 2 * NEARLY_ALL - 1)
            return true;
    }
    return false;
}

/* A measurement that merely parts the classes well is no copy. */
static bool copies_label(const Sample *sample, double *separation)
{
    uint32_t n_classes = sample->examples->classes->names->len;
    g_autofree double *shares = g_new0(double, n_classes);
    for (size_t i = 0; i < sample->rows.count; i++)
        shares[label_at(sample, i)]++;
    bool all_recur = n_classes > 2 || MIN(shares[0], shares[1]) >= 3;
    for (uint32_t label = 0; label < n_classes; label++)
        shares[label] = shares[label] > 0 ? 1 / shares[label] : 0;
    *separation = mean_recall(sample, shares, sample->column->codes ? 1 : sample->rows.count / RANGES, true);
    bool few_values = sample->n_distinct <= 3 * n_classes && sample->rows.count >= 4 * sample->n_distinct;
    return all_recur && ((few_values && mean_recall(sample, shares, 1, false) >= NEARLY_ALL) ||
                         one_value_is_a_class(sample, shares));
}

PtColumnSurvey pt_column_survey(const PtExamples *examples, int column, PtRowList rows)
{
    size_t count = PT_SURVEYED_ROWS;
    g_autofree uint32_t *sampled = pt_rows_sample(rows, &count);
    g_autofree PtKeyed *sorted = g_new(PtKeyed, count + 1);
    Sample sample = {examples, &examples->table->columns[column], {sampled, count}, sorted, 0, 0};
    const PtColumnRole *role = &examples->roles[column];
    sort_sample(&sample);
    PtColumnSurvey survey = {find_kind(&sample, role), find_sameness(sample.column, rows), NAN};
    if (role->repeated)
        survey.flaw = PT_FLAW_REPEATED_NAME;
    if (survey.flaw || sample.column == examples->label)
        return survey;
    if (examples->labels && count >= FEWEST_ROWS_TO_JUDGE && copies_label(&sample, &survey.separation))
        survey.flaw = PT_FLAW_LABEL_COPY;
    else if (is_identifier(&sample, survey.kind))
        survey.flaw = PT_FLAW_IDENTIFIER;
    return survey;
}
