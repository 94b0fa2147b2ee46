#include "app/projects.h"

/* Steps from one project to the next in each table's index, and so reads no more rows than there are projects. */
#define NEXT_IN(table) "SELECT (SELECT project FROM " table " WHERE project > ?1 ORDER BY project LIMIT 1) AS name"

GPtrArray *pt_project_names(PtStore *store, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = "";; name = names->pdata[names->len - 1]) {
        g_autoptr(PtQuery) next = pt_store_query(
            store,
            "SELECT min(name) FROM (" NEXT_IN("runs") " UNION ALL " NEXT_IN("test_builds") " UNION ALL " NEXT_IN(
                "defects") " UNION ALL " NEXT_IN("assessments") ") AS firsts",
            PT_VALUES(PT_TEXT(name)));
        char *found = pt_query_next(next) ? pt_query_copy_text(next, 0) : NULL;
        if (!found)
            return pt_query_check(next, error) ? g_steal_pointer(&names) : NULL;
        g_ptr_array_add(names, found);
    }
}
