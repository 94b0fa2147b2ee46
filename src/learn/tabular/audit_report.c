#include "base/redact.h"
#include "base/text.h"
#include "learn/sort.h"
#include "learn/tabular/audit.h"

#include <math.h>

enum {
    MOST_BARS = 10,
    MOST_PLOTS = 60,
    LONGEST_VALUE = 24,
};

static PtKeyed common_value(const PtColumnAudit *about, size_t rank)
{
    return g_array_index(about->commonest, PtKeyed, about->commonest->len - 1 - rank);
}

/* A page is kept and passed around, and any cell may hold a secret. Owned by the caller. */
static char *common_text(const PtColumnAudit *about, size_t rank, PtRedactor *redactor)
{
    g_autofree char *text = pt_redact(redactor, about->column->values[common_value(about, rank).payload], -1);
    return pt_text_safe(text, -1, LONGEST_VALUE);
}

static void write_value(PtOutput *out, const PtColumnAudit *about, double value)
{
    if (about->column->type == PT_COLUMN_DATE)
        pt_output_date(out, round(value));
    else
        pt_output_number(out, value, value == floor(value) || fabs(value) >= 1000 ? 0 : fabs(value) < 1 ? 3 : 1);
}

static void write_columns(const PtAudit *audit, PtOutput *out)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    pt_output_table(out, "columns",
                    PT_NAMES("column", "type", "missing", "distinct", "min", "median", "mean", "max", "outliers",
                             "commonest", "findings"));
    for (unsigned i = 0; i < audit->columns->len; i++) {
        const PtColumnAudit *about = &g_array_index(audit->columns, PtColumnAudit, i);
        pt_output_text(out, about->column->name);
        pt_output_text(out, about->column == audit->examples->label ? "label" : pt_kind_name(about->survey.kind));
        pt_output_int(out, (int64_t)about->missing);
        pt_output_int(out, (int64_t)about->distinct);
        const double values[] = {about->min, about->median, about->mean, about->max};
        for (size_t v = 0; v < G_N_ELEMENTS(values); v++)
            write_value(out, about, values[v]);
        pt_output_number(out, about->column->codes ? (double)NAN : (double)about->outliers, 0);
        g_autofree char *commonest = about->commonest->len && common_value(about, 0).key > 1 && !about->survey.flaw
                                         ? common_text(about, 0, redactor)
                                         : NULL;
        pt_output_text(out, commonest);
        pt_output_text(out, about->findings->str);
    }
}

static void write_findings(const PtAudit *audit, PtOutput *out)
{
    pt_output_table(out, "findings", PT_NAMES("finding", "column", "detail"));
    for (unsigned i = 0; i < audit->findings->len; i++) {
        const PtAuditFinding *finding = &g_array_index(audit->findings, PtAuditFinding, i);
        pt_output_text(out, finding->kind);
        pt_output_text(out, finding->column);
        pt_output_text(out, finding->detail);
    }
}

static void write_classes(const PtAudit *audit, PtOutput *out)
{
    const PtClasses *classes = audit->examples->classes;
    pt_output_table(out, "classes", PT_NAMES("class", "rows", "share"));
    for (unsigned label = 0; label < classes->names->len; label++) {
        pt_output_text(out, pt_class_name(classes, label));
        pt_output_int(out, (int64_t)audit->class_counts[label]);
        pt_output_share(out, audit->class_counts[label] / (double)audit->examples->n_rows);
    }
}

static void draw_correlations(const PtAudit *audit, PtPage *page)
{
    size_t count = audit->correlated->len;
    g_autofree const char **names = g_new(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = ((const PtColumnAudit *)audit->correlated->pdata[i])->column->name;
    pt_page_heading(page, "Correlations");
    pt_page_heat_map(page, &(PtHeatMap){"Rank correlation", "Near 1 or -1, one column adds little to the other.", count,
                                        count, names, names, audit->correlations, 1});
}

static void draw_texts(const PtColumnAudit *about, PtPage *page)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_auto(GStrv) labels = g_new0(char *, MOST_BARS + 1);
    double counts[MOST_BARS];
    size_t count = MIN(about->commonest->len, MOST_BARS);
    for (size_t rank = 0; rank < count; rank++) {
        labels[rank] = common_text(about, rank, redactor);
        counts[rank] = common_value(about, rank).key;
    }
    pt_page_bars(page, &(PtBarChart){.title = about->column->name,
                                     .caption = about->distinct > count ? "Rows with the commonest values" : "Rows",
                                     .count = count,
                                     .labels = (const char *const *)labels,
                                     .values = counts});
}

/* A long tail would squeeze all other rows into one bar, so such a column is drawn by its number of digits. */
static void draw_numbers(const PtColumnAudit *about, PtRowList sample, PtPage *page)
{
    bool long_tail = about->outliers > 0 && about->min >= 0 && about->max > 50 * (about->median + 1);
    g_autofree double *values = g_new(double, sample.count);
    for (size_t i = 0; i < sample.count; i++) {
        values[i] = pt_column_number(about->column, sample.rows[i]);
        values[i] = long_tail ? log10(1 + values[i]) : values[i];
    }
    PtAxis axis = {.label = long_tail ? "log₁₀(1 + value)" : NULL,
                   .unit = about->column->type == PT_COLUMN_DATE ? PT_UNIT_DATE : PT_UNIT_NUMBER};
    pt_page_histogram(page, &(PtHistogramChart){about->column->name, NULL, axis, "rows", values, sample.count});
}

void pt_audit_write(const void *result, PtOutput *out, PtPage *page)
{
    const PtAudit *audit = result;
    pt_output_int(pt_output_field(out, "rows"), (int64_t)audit->examples->n_rows);
    pt_output_int(pt_output_field(out, "column_count"), audit->columns->len);
    if (page)
        write_findings(audit, out);
    write_columns(audit, out);
    if (audit->class_counts)
        write_classes(audit, out);
    if (!page)
        write_findings(audit, out);
    if (!audit->class_counts)
        pt_output_note(out, "Name the label with --label to check class balance and leaks.");
    if (!page)
        return;
    if (audit->correlated->len > 1)
        draw_correlations(audit, page);
    pt_page_heading(page, "Distributions");
    for (unsigned i = 0; i < MIN(audit->columns->len, MOST_PLOTS); i++) {
        const PtColumnAudit *about = &g_array_index(audit->columns, PtColumnAudit, i);
        if (about->distinct < 2 || about->survey.flaw == PT_FLAW_IDENTIFIER || about->survey.kind == PT_KIND_TEXT)
            continue;
        if (about->column->codes)
            draw_texts(about, page);
        else
            draw_numbers(about, pt_examples_rows(audit->examples), page);
    }
}
