#include "logs/runs/glance.h"

#include "logs/runs/run_rows.h"
#include "store/any_of.h"

#include <math.h>
#include <string.h>

static const char SELECT_GLANCES[] = "SELECT id, CASE WHEN " PT_RUN_IS_LIVE(
    "?50") " THEN 1 ELSE 0 END, c.text, c.line, "
           "(SELECT curve FROM run_steps s WHERE runs.outcome = 'unknown' AND s.project = ?1 AND s.run_id = runs.id "
           "AND length(curve) > 0 ORDER BY step DESC LIMIT 1) "
           "FROM runs LEFT JOIN run_causes c ON c.project = ?1 AND c.run_id = runs.id AND c.place = 1 "
           "WHERE runs.project = ?1 AND id" PT_ANY_OF;

static void read_glance(PtQuery *row, PtRunGlance *glance)
{
    *glance = (PtRunGlance){pt_query_int(row, 1), NAN, pt_query_copy_text(row, 2), pt_query_int(row, 3)};
    PtVerdictPoint last;
    size_t size = 0;
    const char *curve = pt_query_blob(row, 4, &size);
    if (glance->running && size >= sizeof last) {
        memcpy(&last, curve + (size / sizeof last - 1) * sizeof last, sizeof last);
        glance->probability = last.probability;
    }
}

static bool read_some(PtStore *store, PtRun *const *runs, size_t count, PtRunGlance *glances, GError **error)
{
    PtSqlValue values[PT_ANY_OF_COUNT + 3] = {PT_TEXT(runs[0]->project)};
    for (size_t i = 0; i < PT_ANY_OF_COUNT; i++)
        values[i + 1] = PT_TEXT(runs[MIN(i, count - 1)]->id);
    values[PT_ANY_OF_COUNT + 1] = PT_INT(g_get_real_time());
    for (size_t i = 0; i < count; i++)
        glances[i].probability = NAN;
    g_autoptr(PtQuery) query = pt_store_query(store, SELECT_GLANCES, values);
    while (pt_query_next(query)) {
        const char *id = pt_query_text(query, 0);
        for (size_t i = 0; i < count; i++)
            if (g_str_equal(runs[i]->id, id))
                read_glance(query, &glances[i]);
    }
    return pt_query_check(query, error);
}

static void clear_glance(void *glance)
{
    g_free(((PtRunGlance *)glance)->cause);
}

GArray *pt_runs_glance(PtStore *store, PtRun *const *runs, size_t count, GError **error)
{
    g_autoptr(GArray) glances = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(PtRunGlance)), (guint)count);
    g_array_set_clear_func(glances, clear_glance);
    for (size_t first = 0; first < count; first += PT_ANY_OF_COUNT)
        if (!read_some(store, runs + first, MIN(count - first, PT_ANY_OF_COUNT),
                       &g_array_index(glances, PtRunGlance, first), error))
            return NULL;
    return g_steal_pointer(&glances);
}
