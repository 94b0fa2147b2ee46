/* Queries and transactions on the SQLite connection. */
#include "store/sqlite/sqlite.h"

typedef struct {
    PtQuery base;
    sqlite3_stmt *statement;
} Query;

static sqlite3_stmt *statement_of(PtQuery *query)
{
    return ((Query *)query)->statement;
}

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

static void start(PtQuery *base, const char *sql, const PtSqlValue *values)
{
    Query *query = (Query *)base;
    PtSqlite *store = (PtSqlite *)base->store;
    int code = SQLITE_OK;
    if (!g_hash_table_steal_extended(store->idle_statements, sql, NULL, (void **)&query->statement))
        code = sqlite3_prepare_v2(store->db, sql, -1, &query->statement, NULL);
    int wanted = sqlite3_bind_parameter_count(query->statement);
    for (int i = 0; code == SQLITE_OK && i < wanted; i++) {
        g_assert(values && values[i].type != PT_SQL_END);
        code = bind_value(query->statement, i + 1, &values[i]);
    }
    if (code != SQLITE_OK)
        pt_sqlite_set_error(store, code, &base->error);
    else if (!sqlite3_stmt_readonly(query->statement))
        store->written = true;
}

static bool next(PtQuery *query)
{
    int code = sqlite3_step(statement_of(query));
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        pt_sqlite_set_error((PtSqlite *)query->store, code, &query->error);
    return code == SQLITE_ROW;
}

static void finish(PtQuery *query)
{
    sqlite3_stmt *statement = statement_of(query);
    if (!statement)
        return;
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    /* The key lives as long as its statement. */
    g_hash_table_replace(((PtSqlite *)query->store)->idle_statements, (char *)sqlite3_sql(statement), statement);
}

static int type(PtQuery *query, int column)
{
    static const int types[] = {[SQLITE_INTEGER] = PT_SQL_INT,
                                [SQLITE_FLOAT] = PT_SQL_REAL,
                                [SQLITE_TEXT] = PT_SQL_TEXT,
                                [SQLITE_BLOB] = PT_SQL_BYTES,
                                [SQLITE_NULL] = PT_SQL_NULL};
    return types[sqlite3_column_type(statement_of(query), column)];
}

static int64_t integer(PtQuery *query, int column)
{
    return sqlite3_column_int64(statement_of(query), column);
}

static double real(PtQuery *query, int column)
{
    return sqlite3_column_double(statement_of(query), column);
}

static const char *text(PtQuery *query, int column)
{
    return (const char *)sqlite3_column_text(statement_of(query), column);
}

static const void *blob(PtQuery *query, int column, size_t *size)
{
    const void *data = sqlite3_column_blob(statement_of(query), column);
    *size = (size_t)sqlite3_column_bytes(statement_of(query), column);
    return data;
}

static const char *column_name(PtQuery *query, int column)
{
    sqlite3_stmt *statement = statement_of(query);
    return column < sqlite3_column_count(statement) ? sqlite3_column_name(statement, column) : NULL;
}

static bool begin(PtStore *store, PtTransactionKind kind, GError **error)
{
    const char *outermost = kind == PT_TRANSACTION_READ ? "BEGIN" : "BEGIN IMMEDIATE";
    return pt_store_execute(store, store->depth > 0 ? "SAVEPOINT nested" : outermost, NULL, error);
}

static bool commit(PtStore *store, GError **error)
{
    if (store->depth == 1 && store->messages->len > 0)
        return pt_sqlite_commit_and_publish(store, error);
    return pt_store_execute(store, store->depth > 1 ? "RELEASE nested" : "COMMIT", NULL, error);
}

/* This fails only where SQLite has already rolled back, as it does on a full disk. */
static void roll_back(PtStore *store)
{
    pt_sqlite_run_script((PtSqlite *)store, store->depth > 1 ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK", NULL);
}

static bool run_batch(PtStore *store, PtBatched *statements, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        if (!pt_store_execute(store, statements[i].sql, statements[i].values, error))
            return false;
        statements[i].changes = sqlite3_changes(((PtSqlite *)store)->db);
    }
    return true;
}

const PtBackend pt_sqlite_backend = {
    .store_size = sizeof(PtSqlite),
    .query_size = sizeof(Query),
    .subscription_size = sizeof(PtSqliteSubscription),
    .now = "CAST((julianday('now') - 2440587.5) * 86400000000 AS BIGINT)",
    .skip_locked = "",
    .open = pt_sqlite_open,
    .close = pt_sqlite_close,
    .size = pt_sqlite_size,
    .shrink = pt_sqlite_shrink,
    .read_format = pt_sqlite_read_format,
    .apply_migration = pt_sqlite_apply_migration,
    .subscribe = pt_sqlite_subscribe,
    .unsubscribe = pt_sqlite_unsubscribe,
    .begin = begin,
    .commit = commit,
    .roll_back = roll_back,
    .run_batch = run_batch,
    .start = start,
    .next = next,
    .finish = finish,
    .type = type,
    .integer = integer,
    .real = real,
    .text = text,
    .blob = blob,
    .column_name = column_name,
};
