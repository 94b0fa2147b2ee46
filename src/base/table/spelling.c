#include "base/table/spelling.h"

#include "base/numbers.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

typedef struct {
    int in_use;    /* by the values read so far */
    int proven;    /* by the first value that allows only one */
    bool is_other; /* some value is not of this kind */
} Evidence;

typedef struct {
    Evidence *columns;
    int stated;
    PtTableCursor ahead;
    bool surveyed; /* to the end */
} Survey;

struct PtSpelling {
    const PtTableLayout *layout;
    Survey surveys[PT_SPELLING_KINDS];
};

typedef enum {
    READ_INVALID,
    READ_VALID,
    READ_AMBIGUOUS
} Read;

static Read parse(PtSpellingKind kind, PtCell cell, int *convention, double *value)
{
    if (kind == PT_SPELLING_NUMBER) {
        char mark = (char)*convention;
        PtNumberResult result = pt_number_parse(cell.text, cell.length, &mark, value);
        *convention = (unsigned char)mark;
        return result == PT_NUMBER_VALID ? READ_VALID : result == PT_NUMBER_AMBIGUOUS ? READ_AMBIGUOUS : READ_INVALID;
    }
    PtDateOrder order = (PtDateOrder)*convention;
    PtDateResult result = pt_date_parse(cell.text, cell.length, &order, value);
    *convention = (int)order;
    return result == PT_DATE_VALID ? READ_VALID : result == PT_DATE_AMBIGUOUS ? READ_AMBIGUOUS : READ_INVALID;
}

PtSpelling *pt_spelling_new(const PtTableLayout *layout, const PtTableOptions *options)
{
    PtSpelling *spelling = g_new0(PtSpelling, 1);
    spelling->layout = layout;
    spelling->surveys[PT_SPELLING_NUMBER].stated = (unsigned char)options->decimal_mark;
    spelling->surveys[PT_SPELLING_DATE].stated = (int)options->date_order;
    for (Survey *survey = spelling->surveys; survey < spelling->surveys + PT_SPELLING_KINDS; survey++) {
        survey->columns = g_new0(Evidence, layout->names->len);
        for (guint i = 0; i < layout->names->len; i++)
            survey->columns[i].in_use = survey->stated;
    }
    return spelling;
}

void pt_spelling_free(PtSpelling *spelling)
{
    if (!spelling)
        return;
    for (Survey *survey = spelling->surveys; survey < spelling->surveys + PT_SPELLING_KINDS; survey++) {
        g_free(survey->columns);
        pt_table_cursor_clear(&survey->ahead);
    }
    g_free(spelling);
}

bool pt_spelling_fits(PtSpellingKind kind, PtCell cell)
{
    double value;
    return parse(kind, cell, &(int){0}, &value) != READ_INVALID;
}

static void survey_row(const PtTableLayout *layout, PtSpellingKind kind, Survey *survey)
{
    if (!survey->ahead.buffer)
        pt_table_cursor_init(&survey->ahead, layout);
    PtRowStatus status = layout->read_row(&survey->ahead, NULL);
    survey->surveyed = status == PT_ROW_END || status == PT_ROW_FAILED;
    for (guint i = 0; status == PT_ROW_READ && i < layout->names->len; i++) {
        Evidence *evidence = &survey->columns[i];
        PtCell cell = survey->ahead.cells[i];
        double value;
        if (parse(kind, cell, &evidence->proven, &value) == READ_INVALID && !evidence->is_other)
            evidence->is_other = !pt_value_is_missing(cell.text, cell.length);
    }
}

static int shared_by_other_columns(const PtTableLayout *layout, const Survey *survey)
{
    int shared = 0;
    for (guint i = 0; i < layout->names->len; i++) {
        const Evidence *evidence = &survey->columns[i];
        if (!evidence->proven || evidence->is_other)
            continue;
        if (shared && shared != evidence->proven)
            return 0;
        shared = evidence->proven;
    }
    return shared;
}

static int find_convention(PtSpelling *spelling, PtSpellingKind kind, int column)
{
    Survey *survey = &spelling->surveys[kind];
    while (!survey->columns[column].proven && !survey->surveyed)
        survey_row(spelling->layout, kind, survey);
    int proven = survey->columns[column].proven;
    return proven ? proven : shared_by_other_columns(spelling->layout, survey);
}

static int settle(PtSpelling *spelling, PtSpellingKind kind, int column, PtCell cell)
{
    int convention = find_convention(spelling, kind, column);
    if (kind == PT_SPELLING_DATE) /* nobody writes month.day.year */
        return convention ? convention : cell.text[strspn(cell.text, "0123456789")] == '.' ? PT_DATE_ORDER_DMY : 0;
    if (!strchr(cell.text, '.') || spelling->surveys[kind].columns[column].proven)
        return convention;
    /* 1.234 is a fraction, except in the files that countries with a decimal comma write. */
    char separator = spelling->layout->separator;
    return separator == ';' || (convention && separator && separator != ',') ? convention : '.';
}

bool pt_spelling_refuse(const PtSpelling *spelling, int column, PtCell cell, const char *problem, GError **error)
{
    g_autofree char *value = pt_text_safe(cell.text, (gssize)cell.length, 60);
    g_autofree char *name = pt_text_safe(spelling->layout->names->pdata[column], -1, 60);
    return pt_fail(error, PT_ERROR_INPUT, "\"%s\" in column \"%s\" %s", value, name, problem);
}

static const char *problem_with(const PtSpelling *spelling, PtSpellingKind kind, PtCell cell, Read read)
{
    bool number = kind == PT_SPELLING_NUMBER;
    if (read == READ_AMBIGUOUS)
        return number ? "may hold a decimal mark or a thousands separator; say which is the decimal mark with "
                        "--decimal-mark . or --decimal-mark ,"
                      : "may have its day or its month first; say which with --date-order dmy or --date-order mdy";
    if (!pt_spelling_fits(kind, cell))
        return number ? "is not a number; mend it, or leave it empty"
                      : "is not a date; write it like 2024-01-31 or 2024-01-31T09:30:00Z";
    if (spelling->surveys[kind].stated)
        return number ? "does not fit --decimal-mark" : "does not fit --date-order";
    return number ? "has another decimal mark than the rest of the column; write them all one way"
                  : "has day and month in another order than the rest of the column; write them all one way";
}

bool pt_spelling_read(PtSpelling *spelling, PtSpellingKind kind, int column, PtCell cell, double *value, GError **error)
{
    int *convention = &spelling->surveys[kind].columns[column].in_use;
    Read read = parse(kind, cell, convention, value);
    if (read == READ_AMBIGUOUS && (*convention = settle(spelling, kind, column, cell)))
        read = parse(kind, cell, convention, value);
    if (read == READ_VALID)
        return true;
    *value = NAN;
    return pt_value_is_missing(cell.text, cell.length) ||
           pt_spelling_refuse(spelling, column, cell, problem_with(spelling, kind, cell, read), error);
}
