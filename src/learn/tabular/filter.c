#include "learn/tabular/filter.h"

#include "base/numbers.h"
#include "base/pattern.h"
#include "learn/tabular/cells.h"
#include "learn/tabular/classes.h"

#include <string.h>

#define SECONDS_PER_DAY 86400.0

enum {
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4,
    MATCHES = 8,
};

typedef struct {
    const char *sign;
    unsigned accepts;
    bool negated;
} Operator;

typedef struct {
    const PtTable *table;
    const PtColumn *column;
    PtDateOrder order;
    const uint32_t *rows;
    size_t n_rows;
    bool *hits; /* per listed row */
} Search;

static const Operator *find_operator(const char *test, const char **at, GError **error)
{
    static const Operator operators[] = {
        {"==", EQUAL, false},         {"!=", EQUAL, true},   {"<>", EQUAL, true}, {"<=", BELOW | EQUAL, false},
        {">=", ABOVE | EQUAL, false}, {"!~", MATCHES, true}, {"=", EQUAL, false}, {"<", BELOW, false},
        {">", ABOVE, false},          {"~", MATCHES, false},
    };
    for (*at = test + (*test != '\0'); **at; ++*at)
        for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
            if (g_str_has_prefix(*at, operators[i].sign))
                return &operators[i];
    pt_error_set(error, PT_ERROR_USAGE,
                 "--where '%s': write a column, one of = != < <= > >= ~ !~ and a value, all within quotes", test);
    return NULL;
}

char *pt_filter_column(const char *test, GError **error)
{
    const char *at;
    return find_operator(test, &at, error) ? g_strstrip(g_strndup(test, (size_t)(at - test))) : NULL;
}

static bool find_matches(const Search *search, const char *expression, GError **error)
{
    g_autoptr(PtPattern) pattern = pt_pattern_new(expression, error);
    for (size_t i = 0; pattern && i < search->n_rows; i++) {
        char buffer[PT_DATE_SIZE];
        const char *text = pt_cell_spell(search->column, search->rows[i], buffer);
        search->hits[i] = text && pt_pattern_find(pattern, text, strlen(text));
    }
    return pattern != NULL;
}

/* In a column of nothing but truth values, "1" also finds "True". */
static void find_text(const Search *search, const char *wanted)
{
    const PtColumn *column = search->column;
    bool wanted_truth, truth = false, boolean = pt_boolean_parse(wanted, strlen(wanted), &wanted_truth);
    for (uint32_t code = 0; boolean && code < column->value_count; code++)
        boolean = pt_boolean_parse(column->values[code], strlen(column->values[code]), &truth);
    g_autofree char *wanted_key = pt_value_key(wanted);
    g_autofree bool *equal = g_new(bool, column->value_count + 1);
    for (uint32_t code = 0; code < column->value_count; code++) {
        g_autofree char *key = pt_value_key(column->values[code]);
        equal[code] = boolean ? pt_boolean_parse(key, strlen(key), &truth) && truth == wanted_truth
                              : g_str_equal(key, wanted_key);
    }
    equal[column->value_count] = !*wanted;
    for (size_t i = 0; i < search->n_rows; i++)
        search->hits[i] |= equal[MIN(column->codes[search->rows[i]], column->value_count)];
}

/* The values that count as equal to `text`. A date without a time stands for its whole day. */
static bool read_range(const Search *search, const char *text, bool *dates, double range[2], GError **error)
{
    size_t length = strlen(text);
    PtDateOrder order = search->order;
    PtDateResult date = pt_date_parse(text, length, &order, &range[0]);
    bool truth;
    *dates = date != PT_DATE_INVALID || search->column->type == PT_COLUMN_DATE;
    if (date == PT_DATE_VALID) {
        range[1] = strchr(text, ':') ? range[0] : range[0] + SECONDS_PER_DAY - 1e-3;
        return true;
    }
    double number;
    if (*dates && pt_value_number(text, &number) && pt_date_from_number(number) >= 1e8) {
        /* 45322 and 20240131 are days; a time since 1970 is larger. */
        range[0] = pt_date_from_number(number);
        range[1] = number < 1e8 && number == floor(number) ? range[0] + SECONDS_PER_DAY - 1e-3 : range[0];
        return true;
    }
    if (*dates)
        return pt_fail(error, PT_ERROR_USAGE, "--where: write the date \"%s\" as 2024-01-31", text);
    char mark = 0;
    if (pt_boolean_parse(text, length, &truth))
        range[0] = truth;
    else if (!pt_number_parse_plain(text, length, '.', &range[0]) &&
             pt_number_parse(text, length, &mark, &range[0]) != PT_NUMBER_VALID)
        return pt_fail(error, PT_ERROR_USAGE, "--where: \"%s\" is not a number such as 1234.5, to compare with \"%s\"",
                       text, search->column->name);
    /* The table holds small numbers in single precision. */
    if (!search->column->codes)
        range[0] = pt_single_precision(range[0]);
    range[1] = range[0];
    return true;
}

static bool find_numbers(const Search *search, unsigned accepts, const char *text, GError **error)
{
    bool dates = search->column->type == PT_COLUMN_DATE, missing = !*text && accepts == EQUAL;
    double range[2] = {NAN, NAN};
    g_auto(PtNumbers) numbers = {0};
    if ((!missing && !read_range(search, text, &dates, range, error)) ||
        !pt_numbers_open(&numbers, search->table, search->column, dates, search->rows, search->n_rows, error))
        return false;
    for (size_t i = 0; i < search->n_rows; i++) {
        double value = pt_numbers_get(&numbers, search->rows[i]);
        unsigned side = value < range[0] ? BELOW : value > range[1] ? ABOVE : EQUAL;
        search->hits[i] |= isnan(value) ? missing : !missing && (side & accepts);
    }
    return true;
}

static bool find_hits(const Search *search, unsigned accepts, const char *value, GError **error)
{
    if (accepts == MATCHES)
        return find_matches(search, value, error);
    if (accepts != EQUAL)
        return find_numbers(search, accepts, value, error);
    g_auto(GStrv) choices = *value ? g_strsplit(value, "|", -1) : g_strdupv((char *[]){(char *)value, NULL});
    for (char **choice = choices; *choice; choice++) {
        if (search->column->codes)
            find_text(search, g_strstrip(*choice));
        else if (!find_numbers(search, EQUAL, g_strstrip(*choice), error))
            return false;
    }
    return true;
}

bool pt_filter_rows(const PtTable *table, const char *test, PtDateOrder order, uint32_t *rows, size_t *n_rows,
                    GError **error)
{
    g_autofree char *name = pt_filter_column(test, error);
    const PtColumn *column = name ? pt_table_require(table, name, error) : NULL;
    if (!column)
        return false;
    const char *at;
    const Operator *how = find_operator(test, &at, NULL);
    g_autofree char *value = g_strstrip(g_strdup(at + strlen(how->sign)));
    g_autofree bool *hits = g_new0(bool, *n_rows + 1);
    if (!find_hits(&(Search){table, column, order, rows, *n_rows, hits}, how->accepts, value, error))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < *n_rows; i++)
        if (hits[i] != how->negated)
            rows[kept++] = rows[i];
    *n_rows = kept;
    return true;
}
