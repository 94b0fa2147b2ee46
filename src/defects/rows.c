#include "defects/rows.h"

#include <math.h>

#define LATER_COLUMNS                                                                                                  \
    "duplicate_of, url, product, component, version, severity, os, resolution, created, resolved, first_fixed, "       \
    "went_bad, comments_before_fix, changes_before_fix"
#define COLUMNS "id, title, description, " LATER_COLUMNS

enum {
    TEXTS = 10,
    NUMBERS = 6
};

/* The members in the order of COLUMNS; the resolution stands between the two. */
typedef struct {
    char **texts[TEXTS];
    double *numbers[NUMBERS];
} Members;

static Members members_of(const PtDefect *defect)
{
    PtDefect *d = (PtDefect *)defect;
    return (Members){
        {&d->id, &d->title, &d->description, &d->duplicate_of, &d->url, d->fields, d->fields + 1, d->fields + 2,
         d->fields + 3, d->fields + 4},
        {&d->created, &d->resolved, &d->first_fixed, &d->went_bad, &d->comments_before_fix, &d->changes_before_fix},
    };
}

static PtDefect *read_row(PtQuery *query)
{
    PtDefect *defect = g_new0(PtDefect, 1);
    Members members = members_of(defect);
    for (int i = 0; i < TEXTS; i++)
        *members.texts[i] = g_strdup(pt_query_text(query, i));
    defect->resolution = (PtResolution)CLAMP(pt_query_int(query, TEXTS), 0, PT_DEFECT_CLOSED);
    for (int i = 0; i < NUMBERS; i++) {
        double number = pt_query_real(query, TEXTS + 1 + i);
        *members.numbers[i] = number != 0 || *pt_query_text(query, TEXTS + 1 + i) ? number : NAN;
    }
    return defect;
}

static GPtrArray *select_rows(PtStore *store, const char *columns, const char *rest, const PtSqlValue *values,
                              GError **error)
{
    g_autofree char *sql = g_strconcat("SELECT ", columns, " FROM defects ", rest, NULL);
    g_autoptr(PtQuery) query = pt_store_query(store, sql, values);
    g_autoptr(GPtrArray) defects = g_ptr_array_new_with_free_func((GDestroyNotify)pt_defect_free);
    while (pt_query_next(query))
        g_ptr_array_add(defects, read_row(query));
    return pt_query_check(query, error) ? g_steal_pointer(&defects) : NULL;
}

GPtrArray *pt_defects_select(PtStore *store, const char *rest, const PtSqlValue *values, GError **error)
{
    return select_rows(store, COLUMNS, rest, values, error);
}

GPtrArray *pt_defects_select_textless(PtStore *store, const char *rest, const PtSqlValue *values, GError **error)
{
    return select_rows(store, "id, '', '', " LATER_COLUMNS, rest, values, error);
}

bool pt_defect_look_up(PtStore *store, const char *project, const char *id, PtDefect **defect, GError **error)
{
    g_autoptr(GPtrArray) found =
        pt_defects_select(store, "WHERE project = ?1 AND id = ?2", PT_VALUES(PT_TEXT(project), PT_TEXT(id)), error);
    *defect = found && found->len ? g_ptr_array_steal_index(found, 0) : NULL;
    return found;
}

PtDefect *pt_defect_require(PtStore *store, const char *project, const char *id, GError **error)
{
    PtDefect *defect = NULL;
    if (pt_defect_look_up(store, project, id + (*id == '#'), &defect, error) && !defect)
        pt_error_set(error, PT_ERROR_NOT_FOUND, "there is no report %s; add it with `portent defects import`", id);
    return defect;
}

GPtrArray *pt_defects_list_newest(PtStore *store, const char *project, int64_t limit, GError **error)
{
    static const char rest[] = "WHERE project = ?1 AND resolution = ?2 ORDER BY created DESC, id DESC LIMIT ?3";
    limit = limit ? limit : INT64_MAX;
    g_autoptr(GPtrArray) open =
        pt_defects_select(store, rest, PT_VALUES(PT_TEXT(project), PT_INT(PT_DEFECT_OPEN), PT_INT(limit)), error);
    GPtrArray *fixed =
        open
            ? pt_defects_select(store, rest, PT_VALUES(PT_TEXT(project), PT_INT(PT_DEFECT_FIXED), PT_INT(limit)), error)
            : NULL;
    if (!fixed)
        return NULL;
    g_ptr_array_extend_and_steal(open, fixed);
    return g_steal_pointer(&open);
}

bool pt_defect_write(PtStore *store, const char *project, const PtDefect *defect, GError **error)
{
    Members members = members_of(defect);
    PtSqlValue values[TEXTS + NUMBERS + 3] = {PT_TEXT(project)};
    for (int i = 0; i < TEXTS; i++)
        values[1 + i] = PT_TEXT(*members.texts[i]);
    values[1 + TEXTS] = PT_INT(defect->resolution);
    for (int i = 0; i < NUMBERS; i++)
        values[2 + TEXTS + i] = isnan(*members.numbers[i]) ? PT_NULL : PT_REAL(*members.numbers[i]);
    return pt_store_execute(store, "DELETE FROM defects WHERE project = ?1 AND id = ?2", values, error) &&
           pt_store_execute(
               store,
               "INSERT INTO defects (project, " COLUMNS
               ") VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18)",
               values, error);
}

bool pt_defect_equal(const PtDefect *first, const PtDefect *second)
{
    Members a = members_of(first), b = members_of(second);
    bool equal = first->resolution == second->resolution;
    for (int i = 0; i < TEXTS; i++)
        equal = equal && g_str_equal(*a.texts[i], *b.texts[i]);
    for (int i = 0; i < NUMBERS; i++)
        equal = equal && (*a.numbers[i] == *b.numbers[i] || (isnan(*a.numbers[i]) && isnan(*b.numbers[i])));
    return equal;
}
