/* Opens a PostgreSQL store, mends its connection, and keeps its format. */
#include "base/lock.h"
#include "store/postgres/postgres.h"

#include <poll.h>

enum {
    MOST_PREPARED = 1000
};

#define OWN_TABLES                                                                                                     \
    " FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = current_schema()"                \
    " AND c.relkind IN ('r', 'p') AND c.oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')"

/* Keep-alives free the locks of a server whose machine has gone. Every statement is written for an index, and a plan
 * that reads a whole table, made while it was small, would be kept as it grows. */
#define SETTINGS                                                                                                       \
    "SET lock_timeout = '30s'; SET idle_in_transaction_session_timeout = '10min'; SET tcp_keepalives_idle = 10;"       \
    "SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4; SET jit = off; SET enable_seqscan = off;"          \
    "SET default_transaction_isolation = 'read committed'"

static bool run_script(PtPg *pg, const char *sql, GError **error)
{
    PT_HOLD_RECURSIVE(&pg->base.lock);
    if (!pt_pg_exchange(pg, error))
        return false;
    pg->link.pq->PQexitPipelineMode(pg->link.connection);
    bool ran = pt_pg_link_run(&pg->link, sql, error);
    pg->link.pq->PQenterPipelineMode(pg->link.connection);
    return ran;
}

static bool check_encoding(const PtPg *pg, GError **error)
{
    const char *encoding = pg->link.pq->PQparameterStatus(pg->link.connection, "server_encoding");
    return g_strcmp0(encoding, "UTF8") == 0 || g_strcmp0(encoding, "SQL_ASCII") == 0 ||
           pt_fail(error, PT_ERROR_USAGE, "%s: the database cannot hold all text; make one with `createdb -E UTF8`",
                   pg->link.name);
}

static bool set_up(PtPg *pg, GError **error)
{
    int64_t format = 0;
    if (!check_encoding(pg, error) || !pt_pg_link_run(&pg->link, SETTINGS, error))
        return false;
    pg->link.pq->PQenterPipelineMode(pg->link.connection);
    if (!pt_store_read_format(&pg->base, &format, error))
        return false;
    if (format == 0 && pg->mode != PT_STORE_CREATE)
        return pt_fail(error, PT_ERROR_NOT_FOUND, "%s: the database holds no store", pg->link.name);
    return (format == pt_store_latest_format() || pt_store_migrate(&pg->base, error)) &&
           (pg->mode != PT_STORE_READ || run_script(pg, "SET default_transaction_read_only = on", error));
}

static bool connect_anew(PtPg *pg, GError **error)
{
    g_hash_table_remove_all(pg->prepared);
    pg->connecting = true;
    bool connected = pt_pg_link_connect(&pg->link, error) && set_up(pg, error);
    pg->connecting = false;
    if (!connected)
        pt_pg_link_drop(&pg->link);
    return connected;
}

/* All that a server says unasked is that it is closing the connection. */
static bool is_closed(const PtPg *pg)
{
    return !pg->link.connection ||
           poll(&(struct pollfd){.fd = pg->link.pq->PQsocket(pg->link.connection), .events = POLLIN}, 1, 0) > 0;
}

bool pt_pg_make_ready(PtPg *pg, GError **error)
{
    while (pg->awaiting)
        pt_pg_receive(pg);
    if (pg->base.depth > 0 || pg->connecting)
        return true;
    if (is_closed(pg))
        return connect_anew(pg, error);
    if (g_hash_table_size(pg->prepared) < MOST_PREPARED)
        return true;
    g_hash_table_remove_all(pg->prepared);
    return run_script(pg, "DEALLOCATE ALL", error);
}

bool pt_pg_open(PtStore *store, const char *url, PtStoreMode mode, GError **error)
{
    PtPg *pg = (PtPg *)store;
    pg->mode = mode;
    pg->prepared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!pt_pg_link_init(&pg->link, url, error))
        return false;
    store->path = g_strdup(pg->link.name);
    return connect_anew(pg, error);
}

void pt_pg_close(PtStore *store)
{
    pt_pg_link_clear(&((PtPg *)store)->link);
    g_hash_table_unref(((PtPg *)store)->prepared);
}

bool pt_pg_read_format(PtStore *store, int64_t *format, GError **error)
{
    g_autoptr(PtQuery) tables =
        pt_store_query(store, "SELECT count(*), count(*) FILTER (WHERE c.relname = 'portent_format')" OWN_TABLES, NULL);
    *format = 0;
    if (!pt_query_next(tables) || pt_query_int(tables, 0) == 0)
        return pt_query_check(tables, error);
    if (pt_query_int(tables, 1) == 0)
        return pt_fail(error, PT_ERROR_CORRUPT, "%s: another program's database; name an empty one with --store",
                       store->path);
    return pt_store_select_int(store, "SELECT format FROM portent_format", NULL, format, error);
}

bool pt_pg_apply_migration(PtStore *store, const char *script, int64_t format, GError **error)
{
    g_autofree char *translated = pt_pg_translate_migration(script);
    g_autofree char *stamped =
        g_strdup_printf("%s\n; CREATE TABLE IF NOT EXISTS portent_format (format BIGINT NOT NULL);"
                        "DELETE FROM portent_format; INSERT INTO portent_format VALUES (%" G_GINT64_FORMAT ")",
                        translated, format);
    return pt_pg_make_ready((PtPg *)store, error) && run_script((PtPg *)store, stamped, error);
}

bool pt_pg_size(PtStore *store, int64_t *bytes, GError **error)
{
    return pt_store_select_int(store, "SELECT sum(pg_total_relation_size(c.oid))" OWN_TABLES, NULL, bytes, error);
}

/* Not VACUUM FULL, which would stop every server meanwhile. */
bool pt_pg_shrink(PtStore *store, GError **error)
{
    g_autoptr(PtQuery) tables =
        pt_store_query(store, "SELECT 'VACUUM (ANALYZE) ' || quote_ident(c.relname)" OWN_TABLES, NULL);
    while (pt_query_next(tables))
        if (!pt_pg_make_ready((PtPg *)store, error) || !run_script((PtPg *)store, pt_query_text(tables, 0), error))
            return false;
    return pt_query_check(tables, error);
}
