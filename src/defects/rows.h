/* Reports as rows of the store. */
#pragma once

#include "defects/defect.h"
#include "store/store.h"

/* PtDefect pointers. `rest` is the query from WHERE on. */
GPtrArray *pt_defects_select(PtStore *store, const char *rest, const PtSqlValue *values, GError **error);

/* The same with an empty title and description. */
GPtrArray *pt_defects_select_textless(PtStore *store, const char *rest, const PtSqlValue *values, GError **error);

/* Sets `defect` to the report, or to NULL. */
bool pt_defect_look_up(PtStore *store, const char *project, const char *id, PtDefect **defect, GError **error);

/* The same where it must exist. */
PtDefect *pt_defect_require(PtStore *store, const char *project, const char *id, GError **error);

/* The `limit` newest open reports, then the `limit` newest fixed ones. */
GPtrArray *pt_defects_list_newest(PtStore *store, const char *project, int64_t limit, GError **error);

bool pt_defect_write(PtStore *store, const char *project, const PtDefect *defect, GError **error);

bool pt_defect_equal(const PtDefect *first, const PtDefect *second);
