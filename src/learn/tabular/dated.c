#include "learn/tabular/dated.h"

#include "base/dates.h"
#include "base/pattern.h"

#include <math.h>
#include <string.h>

#define YEAR_1990 631152000.0
#define YEAR_2100 4102444800.0

/* "time" alone is not here: it as often names a duration. */
bool pt_name_suggests_date(const char *name)
{
    g_autoptr(PtPattern) pattern = pt_pattern_builtin(
        "(?i:(^|[^a-z])(date(time)?|datum|fecha|day|when|due|created|opened|closed|resolved|updated|modified|started|"
        "finished|submitted|reported|committed|merged)($|[^a-z])|timestamp|date$|[ _-](at|on)$)|[a-z](At|On|Date)$");
    return pt_pattern_find(pattern, name, strlen(name));
}

static bool all_are_dates(const double *numbers, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        double seconds = pt_date_from_number(numbers[row]);
        if (seconds < YEAR_1990 || seconds >= YEAR_2100)
            return false;
    }
    return true;
}

void pt_column_settle_dates(PtColumn *column, size_t n_rows, bool surely)
{
    if (column->type != PT_COLUMN_NUMBER || !column->doubles)
        return;
    if (surely || (column->missing_count < n_rows && all_are_dates(column->doubles, n_rows)))
        column->type = PT_COLUMN_DATE;
    for (double *number = column->doubles; number < column->doubles + n_rows; number++)
        *number = column->type == PT_COLUMN_DATE ? pt_date_from_number(*number) : pt_single_precision(*number);
}
