#include "store/copy.h"

#include "store/batch.h"

enum {
    MOST_QUEUED_BYTES = 1 << 20
};

bool pt_merge_scope_admits(const PtMergeScope *scope, const char *lineage, int64_t started_at)
{
    /* A record dated ahead would outlast those of the default branch when old ones are pruned. */
    return !scope->lineage ||
           (g_str_equal(lineage, scope->lineage) && started_at < g_get_real_time() + G_TIME_SPAN_DAY);
}

struct PtCopier {
    PtStore *to, *from;
    GString *select, *insert; /* both name the keys first */
    int keys, columns;
};

static void add_column(PtCopier *copier, GString *names, GString *parameters, const char *name)
{
    const char *comma = copier->columns++ ? ", " : "";
    g_string_append_printf(names, "%s%s", comma, name);
    g_string_append_printf(parameters, "%s?%d", comma, copier->columns);
}

PtCopier *pt_copier_new(PtStore *to, PtStore *from, const char *table, const char *const *keys, GError **error)
{
    /* Names come from the receiving store: the other one's are text from outside. */
    g_autofree char *probe = g_strdup_printf("SELECT * FROM %s LIMIT 0", table);
    g_autoptr(PtQuery) layout = pt_store_query(to, probe, NULL);
    if (!pt_query_check(layout, error))
        return NULL;

    PtCopier *copier = g_new(PtCopier, 1);
    *copier = (PtCopier){.to = to, .from = from, .select = g_string_new(NULL), .insert = g_string_new(NULL)};
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) parameters = g_string_new(NULL);
    for (; keys[copier->keys]; copier->keys++)
        add_column(copier, names, parameters, keys[copier->keys]);
    const char *name;
    for (int i = 0; (name = pt_query_column_name(layout, i)); i++)
        if (!g_strv_contains(keys, name))
            add_column(copier, names, parameters, name);

    g_string_printf(copier->select, "SELECT %s FROM %s", names->str, table);
    for (int i = 0; i < copier->keys; i++)
        g_string_append_printf(copier->select, " %s %s = ?%d", i ? "AND" : "WHERE", keys[i], i + 1);
    g_string_printf(copier->insert, "INSERT INTO %s (%s) VALUES (%s) ON CONFLICT DO NOTHING", table, names->str,
                    parameters->str);
    return copier;
}

void pt_copier_free(PtCopier *copier)
{
    if (!copier)
        return;
    g_string_free(copier->select, TRUE);
    g_string_free(copier->insert, TRUE);
    g_free(copier);
}

bool pt_copier_queue(const PtCopier *copier, const PtSqlValue *values, PtBatch *batch, GError **error)
{
    g_autoptr(PtQuery) rows = pt_store_query(copier->from, copier->select->str, values);
    g_autofree PtSqlValue *row = g_new0(PtSqlValue, copier->columns + 1);
    while (pt_query_next(rows)) {
        for (int i = 0; i < copier->columns; i++)
            row[i] = i < copier->keys ? values[i] : pt_query_value(rows, i);
        pt_batch_add(batch, copier->insert->str, row);
        for (int i = copier->keys; i < copier->columns; i++)
            if (row[i].type == PT_SQL_BYTES)
                g_bytes_unref(row[i].bytes);
        if (batch->bytes > MOST_QUEUED_BYTES && !pt_batch_flush(batch, copier->to, error))
            return false;
    }
    return pt_query_check(rows, error);
}

bool pt_copier_copy(const PtCopier *copier, const PtSqlValue *values, GError **error)
{
    g_autoptr(PtBatch) batch = pt_batch_new();
    return pt_copier_queue(copier, values, batch, error) && pt_batch_flush(batch, copier->to, error);
}
