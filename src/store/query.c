/* Queries and transactions on the SQLite connection. */
#include "store/connection.h"

struct PtQuery {
    PtStore *store;
    sqlite3_stmt *statement;
    GError *error;
    bool ended;
};

struct PtTransaction {
    PtStore *store;
    bool nested;
    bool committed;
};

static int bind_value(sqlite3_stmt *statement, int position, const PtSqlValue *value)
{
    switch (value->type) {
    case PT_SQL_INT:
        return sqlite3_bind_int64(statement, position, value->integer);
    case PT_SQL_REAL:
        return sqlite3_bind_double(statement, position, value->real);
    case PT_SQL_TEXT:
        return sqlite3_bind_text(statement, position, value->text, -1, SQLITE_STATIC);
    case PT_SQL_BYTES:
        if (value->bytes) {
            size_t size = 0;
            const void *data = g_bytes_get_data(value->bytes, &size);
            return sqlite3_bind_blob64(statement, position, size ? data : "", size, SQLITE_STATIC);
        }
        break;
    default:
        break;
    }
    return sqlite3_bind_null(statement, position);
}

PtQuery *pt_store_query(PtStore *store, const char *sql, const PtSqlValue *values)
{
    g_rec_mutex_lock(&store->lock);
    PtQuery *query = g_new0(PtQuery, 1);
    query->store = store;

    int code = SQLITE_OK;
    if (!g_hash_table_steal_extended(store->idle_statements, sql, NULL, (void **)&query->statement))
        code = sqlite3_prepare_v2(store->db, sql, -1, &query->statement, NULL);
    int wanted = sqlite3_bind_parameter_count(query->statement);
    for (int i = 0; code == SQLITE_OK && i < wanted; i++) {
        g_assert(values && values[i].type != PT_SQL_END);
        code = bind_value(query->statement, i + 1, &values[i]);
    }
    if (code != SQLITE_OK) {
        pt_store_set_error(store, code, &query->error);
        query->ended = true;
    } else if (!sqlite3_stmt_readonly(query->statement)) {
        store->written = true;
    }
    return query;
}

bool pt_query_next(PtQuery *query)
{
    if (query->ended)
        return false;
    int code = sqlite3_step(query->statement);
    query->ended = code != SQLITE_ROW;
    if (query->ended && code != SQLITE_DONE)
        pt_store_set_error(query->store, code, &query->error);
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
    if (query->statement) {
        sqlite3_reset(query->statement);
        sqlite3_clear_bindings(query->statement);
        /* The key lives as long as its statement. */
        g_hash_table_replace(query->store->idle_statements, (char *)sqlite3_sql(query->statement), query->statement);
    }
    g_rec_mutex_unlock(&query->store->lock);
    g_clear_error(&query->error);
    g_free(query);
}

int64_t pt_query_int(PtQuery *query, int column)
{
    return sqlite3_column_int64(query->statement, column);
}

double pt_query_real(PtQuery *query, int column)
{
    return sqlite3_column_double(query->statement, column);
}

const char *pt_query_text(PtQuery *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query->statement, column);
    return text ? text : "";
}

char *pt_query_copy_text(PtQuery *query, int column)
{
    return g_strdup((const char *)sqlite3_column_text(query->statement, column));
}

const void *pt_query_blob(PtQuery *query, int column, size_t *size)
{
    const void *data = sqlite3_column_blob(query->statement, column);
    *size = (size_t)sqlite3_column_bytes(query->statement, column);
    return data;
}

GBytes *pt_query_copy_bytes(PtQuery *query, int column)
{
    if (sqlite3_column_type(query->statement, column) == SQLITE_NULL)
        return NULL;
    size_t size = 0;
    const void *data = pt_query_blob(query, column, &size);
    return g_bytes_new(data, size);
}

PtSqlValue pt_query_value(PtQuery *query, int column)
{
    switch (sqlite3_column_type(query->statement, column)) {
    case SQLITE_INTEGER:
        return PT_INT(pt_query_int(query, column));
    case SQLITE_FLOAT:
        return PT_REAL(pt_query_real(query, column));
    case SQLITE_TEXT:
        return PT_TEXT(pt_query_text(query, column));
    case SQLITE_BLOB:
        return PT_BYTES(pt_query_copy_bytes(query, column));
    default:
        return PT_NULL;
    }
}

const char *pt_query_column_name(PtQuery *query, int column)
{
    return column < sqlite3_column_count(query->statement) ? sqlite3_column_name(query->statement, column) : NULL;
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

static PtTransaction *begin(PtStore *store, const char *outermost, GError **error)
{
    g_rec_mutex_lock(&store->lock);
    bool nested = store->depth > 0;
    if (!pt_store_execute(store, nested ? "SAVEPOINT nested" : outermost, NULL, error)) {
        g_rec_mutex_unlock(&store->lock);
        return NULL;
    }
    store->depth++;
    PtTransaction *transaction = g_new(PtTransaction, 1);
    *transaction = (PtTransaction){.store = store, .nested = nested};
    return transaction;
}

PtTransaction *pt_store_begin(PtStore *store, GError **error)
{
    return begin(store, "BEGIN IMMEDIATE", error);
}

PtTransaction *pt_store_begin_read(PtStore *store, GError **error)
{
    return begin(store, "BEGIN", error);
}

static void leave(PtStore *store)
{
    store->depth--;
    g_rec_mutex_unlock(&store->lock);
}

bool pt_transaction_commit(PtTransaction *transaction, GError **error)
{
    if (!pt_store_execute(transaction->store, transaction->nested ? "RELEASE nested" : "COMMIT", NULL, error))
        return false;
    transaction->committed = true;
    leave(transaction->store);
    return true;
}

void pt_transaction_free(PtTransaction *transaction)
{
    if (transaction && !transaction->committed) {
        /* This fails only where SQLite has already rolled back, as it does on a full disk. */
        pt_store_run_script(transaction->store, transaction->nested ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK",
                            NULL);
        leave(transaction->store);
    }
    g_free(transaction);
}
