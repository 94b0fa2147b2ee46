#include "store/connection.h"

PtQuery *pt_store_query(PtStore *store, const char *sql, const PtSqlValue *values)
{
    g_rec_mutex_lock(&store->lock);
    PtQuery *query = g_malloc0(store->backend->query_size);
    query->store = store;
    store->backend->start(query, sql, values);
    query->ended = query->error != NULL;
    return query;
}

bool pt_query_next(PtQuery *query)
{
    query->ended = query->ended || !query->store->backend->next(query);
    return !query->ended;
}

bool pt_query_check(const PtQuery *query, GError **error)
{
    if (query->error)
        g_propagate_error(error, g_error_copy(query->error));
    return !query->error;
}

void pt_query_free(PtQuery *query)
{
    if (!query)
        return;
    query->store->backend->finish(query);
    g_rec_mutex_unlock(&query->store->lock);
    g_clear_error(&query->error);
    g_free(query);
}

GPtrArray *pt_query_texts(PtQuery *query, GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    while (pt_query_next(query))
        g_ptr_array_add(texts, g_strdup(pt_query_text(query, 0)));
    return pt_query_check(query, error) ? g_steal_pointer(&texts) : NULL;
}

int64_t pt_query_int(PtQuery *query, int column)
{
    return query->store->backend->integer(query, column);
}

double pt_query_real(PtQuery *query, int column)
{
    return query->store->backend->real(query, column);
}

const char *pt_query_text(PtQuery *query, int column)
{
    const char *text = query->store->backend->text(query, column);
    return text ? text : "";
}

char *pt_query_copy_text(PtQuery *query, int column)
{
    return g_strdup(query->store->backend->text(query, column));
}

const void *pt_query_blob(PtQuery *query, int column, size_t *size)
{
    return query->store->backend->blob(query, column, size);
}

GBytes *pt_query_copy_bytes(PtQuery *query, int column)
{
    if (query->store->backend->type(query, column) == PT_SQL_NULL)
        return NULL;
    size_t size = 0;
    const void *data = pt_query_blob(query, column, &size);
    return g_bytes_new(data, size);
}

PtSqlValue pt_query_value(PtQuery *query, int column)
{
    switch (query->store->backend->type(query, column)) {
    case PT_SQL_INT:
        return PT_INT(pt_query_int(query, column));
    case PT_SQL_REAL:
        return PT_REAL(pt_query_real(query, column));
    case PT_SQL_TEXT:
        return PT_TEXT(pt_query_text(query, column));
    case PT_SQL_BYTES:
        return PT_BYTES(pt_query_copy_bytes(query, column));
    default:
        return PT_NULL;
    }
}

const char *pt_query_column_name(PtQuery *query, int column)
{
    return query->store->backend->column_name(query, column);
}

bool pt_store_execute(PtStore *store, const char *sql, const PtSqlValue *values, GError **error)
{
    g_autoptr(PtQuery) query = pt_store_query(store, sql, values);
    while (pt_query_next(query))
        continue;
    return pt_query_check(query, error);
}

bool pt_store_select_int(PtStore *store, const char *sql, const PtSqlValue *values, int64_t *result, GError **error)
{
    g_autoptr(PtQuery) query = pt_store_query(store, sql, values);
    *result = pt_query_next(query) ? pt_query_int(query, 0) : 0;
    return pt_query_check(query, error);
}
