/* Queries and transactions that behave on PostgreSQL as they do on SQLite. */
#include "store/postgres/postgres.h"

#include <string.h>

#define STORE_LOCK "1349481076" /* "Port" */
#define PROJECT_LOCK "1349481077"

static void send_plain(PtPg *pg, const char *sql)
{
    pt_pg_send(pg, sql, NULL, NULL, NULL);
}

/* Each later statement sees what the lock's last holder committed. */
static void send_write_lock(PtPg *pg)
{
    if (!pg->base.project)
        send_plain(pg, "SELECT pg_advisory_xact_lock(" STORE_LOCK ", 0)");
    else
        pt_pg_send(pg,
                   "SELECT pg_advisory_xact_lock_shared(" STORE_LOCK ", 0), pg_advisory_xact_lock(" PROJECT_LOCK
                   ", hashtext(?1))",
                   PT_VALUES(PT_TEXT(pg->base.project)), NULL, NULL);
}

static bool writes(const char *sql)
{
    return strstr(sql, "INSERT ") || strstr(sql, "UPDATE ") || strstr(sql, "DELETE ");
}

static bool receive_row(PtPgQuery *query)
{
    PtPg *pg = (PtPg *)query->base.store;
    while (query->rows.length == 0 && pg->reader == query)
        pt_pg_receive(pg);
    return query->rows.length > 0;
}

/* Rows come one by one, so a big result takes no memory unless another statement runs before its end. */
static void start(PtQuery *base, const char *sql, const PtSqlValue *values)
{
    PtPgQuery *query = (PtPgQuery *)base;
    PtPg *pg = (PtPg *)base->store;
    query->names = g_ptr_array_new_with_free_func(g_free);
    if (!pt_pg_make_ready(pg, &base->error))
        return;
    bool writing = writes(sql);
    pg->guarded = pg->base.depth > (pg->base.kind == PT_TRANSACTION_APPEND ? 1 : 0);
    if (pg->guarded)
        send_plain(pg, "SAVEPOINT statement");
    else if (pg->base.depth == 0 && writing)
        send_write_lock(pg);
    pt_pg_send(pg, sql, values, NULL, query);
    if (pg->guarded)
        send_plain(pg, "RELEASE statement");
    pt_pg_end_exchange(pg);
    receive_row(query);
    while (writing && pg->awaiting) /* a row that it returns counts only if the write does */
        pt_pg_receive(pg);
}

static bool next(PtQuery *base)
{
    PtPgQuery *query = (PtPgQuery *)base;
    g_free(query->row);
    query->row = receive_row(query) ? g_queue_pop_head(&query->rows) : NULL;
    return query->row;
}

static void finish(PtQuery *base)
{
    PtPgQuery *query = (PtPgQuery *)base;
    while (next(base))
        continue;
    g_ptr_array_unref(query->names);
    g_clear_pointer(&query->numbers, g_string_chunk_free);
}

static const PtPgCell *cell_of(PtQuery *base, int column)
{
    static const PtPgCell none = {.type = PT_SQL_NULL};
    const PtPgQuery *query = (PtPgQuery *)base;
    return query->row && column < (int)query->names->len ? &query->row[column] : &none;
}

static int type(PtQuery *query, int column)
{
    return cell_of(query, column)->type;
}

static int64_t integer(PtQuery *query, int column)
{
    const PtPgCell *cell = cell_of(query, column);
    return cell->data ? g_ascii_strtoll(cell->data, NULL, 10) : cell->integer;
}

static double real(PtQuery *query, int column)
{
    const PtPgCell *cell = cell_of(query, column);
    return cell->data ? g_ascii_strtod(cell->data, NULL) : cell->real;
}

static const char *text(PtQuery *base, int column)
{
    PtPgQuery *query = (PtPgQuery *)base;
    const PtPgCell *cell = cell_of(base, column);
    if (cell->data || cell->type == PT_SQL_NULL)
        return cell->data;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (cell->type == PT_SQL_INT)
        g_snprintf(number, sizeof number, "%" G_GINT64_FORMAT, cell->integer);
    else
        g_ascii_formatd(number, sizeof number, "%.15g", cell->real);
    if (!query->numbers)
        query->numbers = g_string_chunk_new(256);
    return g_string_chunk_insert(query->numbers, number);
}

static const void *blob(PtQuery *query, int column, size_t *size)
{
    *size = cell_of(query, column)->size;
    return *size ? cell_of(query, column)->data : NULL;
}

static const char *column_name(PtQuery *base, int column)
{
    const GPtrArray *names = ((PtPgQuery *)base)->names;
    return column < (int)names->len ? names->pdata[column] : NULL;
}

static void send_for_savepoint(PtPg *pg, const char *verb, int depth)
{
    g_autofree char *sql = g_strdup_printf("%s depth_%d", verb, depth);
    send_plain(pg, sql);
}

/* `depth` is that inside the transaction. */
static void undo(PtPg *pg, int depth)
{
    if (depth == 1) {
        send_plain(pg, "ROLLBACK");
    } else {
        send_for_savepoint(pg, "ROLLBACK TO", depth);
        send_for_savepoint(pg, "RELEASE", depth);
    }
    pt_pg_exchange(pg, NULL);
}

/* Only the wait for a lock costs a round trip; the rest goes out with the next statement. */
static bool begin(PtStore *store, PtTransactionKind kind, GError **error)
{
    PtPg *pg = (PtPg *)store;
    if (!pt_pg_make_ready(pg, error))
        return false;
    if (store->depth > 0)
        send_for_savepoint(pg, "SAVEPOINT", store->depth + 1);
    else
        send_plain(pg, kind == PT_TRANSACTION_READ ? "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY" : "BEGIN");
    /* A plan made for an empty table takes any index, and would stay until the table is next analysed. */
    if (pg->sent > 2 * pg->planned_at + 100) {
        pg->planned_at = pg->sent;
        send_plain(pg, "DISCARD PLANS");
    }
    if (kind != PT_TRANSACTION_WRITE || store->kind == PT_TRANSACTION_WRITE)
        return true;
    send_write_lock(pg);
    if (pt_pg_exchange(pg, error))
        return true;
    undo(pg, store->depth + 1);
    return false;
}

static bool commit(PtStore *store, GError **error)
{
    PtPg *pg = (PtPg *)store;
    if (!pt_pg_make_ready(pg, error))
        return false;
    if (store->depth > 1) {
        send_for_savepoint(pg, "RELEASE", store->depth);
        return true;
    }
    pt_pg_send_messages(pg);
    send_plain(pg, "COMMIT");
    return pt_pg_exchange(pg, error);
}

static void roll_back(PtStore *store)
{
    PtPg *pg = (PtPg *)store;
    pt_pg_make_ready(pg, NULL);
    if (pg->awaited.length > 0) /* a failure among them would make the server skip the rollback */
        pt_pg_exchange(pg, NULL);
    undo(pg, store->depth);
}

static bool run_batch(PtStore *store, PtBatched *statements, size_t count, GError **error)
{
    PtPg *pg = (PtPg *)store;
    for (size_t i = 0; i < count; i++)
        pt_pg_send(pg, statements[i].sql, statements[i].values, &statements[i].changes, NULL);
    return pt_pg_exchange(pg, error);
}

const PtBackend pt_pg_backend = {
    .store_size = sizeof(PtPg),
    .query_size = sizeof(PtPgQuery),
    .subscription_size = sizeof(PtPgSubscription),
    .now = "CAST(extract(epoch FROM statement_timestamp()) * 1000000 AS BIGINT)",
    .skip_locked = "FOR UPDATE SKIP LOCKED",
    .open = pt_pg_open,
    .close = pt_pg_close,
    .size = pt_pg_size,
    .shrink = pt_pg_shrink,
    .read_format = pt_pg_read_format,
    .apply_migration = pt_pg_apply_migration,
    .subscribe = pt_pg_subscribe,
    .unsubscribe = pt_pg_unsubscribe,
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
