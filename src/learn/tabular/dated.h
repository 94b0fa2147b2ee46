/* Dates that were saved as numbers: a spreadsheet's day counts, 20240131, or the time since 1970. */
#pragma once

#include "base/table/table.h"

bool pt_name_suggests_date(const char *name);

/* Takes a column that was loaded in double precision. Its numbers become dates if `surely`, or if all of them would
 * fall between 1990 and 2100. Otherwise they are rounded as those of any other column. */
void pt_column_settle_dates(PtColumn *column, size_t n_rows, bool surely);
