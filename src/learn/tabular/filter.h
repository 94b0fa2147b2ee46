/* --where: COLUMN, then = != < <= > >= ~ or !~, then a value. `=` takes alternatives as "a|b", and nothing for a
 * missing value; `~` takes a regular expression. */
#pragma once

#include "base/table/table.h"

/* Returns the column that `test` names, owned by the caller, or NULL if it is malformed. */
char *pt_filter_column(const char *test, GError **error);

/* Takes the rows that fail `test` out of the list. */
bool pt_filter_rows(const PtTable *table, const char *test, PtDateOrder order, uint32_t *rows, size_t *n_rows,
                    GError **error);
