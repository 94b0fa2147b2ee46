/* Connects to PostgreSQL, and words its failures without the password. */
#include "store/postgres/postgres.h"

#include <string.h>

static PT_DEFINE_OPTIONAL(open_pq, PtPq, PT_LIBRARY_PQ, PT_PQ_CALLS)

static const char *option(const PQconninfoOption *options, const char *keyword)
{
    for (; options->keyword; options++)
        if (g_str_equal(options->keyword, keyword) && options->val)
            return options->val;
    return "";
}

/* NULL if a password with a bare @ or / has run over into the parts that messages show. */
static char *public_name(const PQconninfoOption *options)
{
    const char *user = option(options, "user"), *host = option(options, "host"), *port = option(options, "port");
    const char *database = option(options, "dbname");
    if (strchr(host, '@') || strchr(database, '@') || port[strspn(port, "0123456789,")])
        return NULL;
    g_autofree char *escaped = g_uri_escape_string(host, ",:", TRUE);
    return g_strdup_printf("postgresql://%s%s%s%s%s/%s", user, *user ? "@" : "", escaped, *port ? ":" : "", port,
                           database);
}

bool pt_pg_link_init(PtPgLink *link, const char *url, GError **error)
{
    if (!(link->pq = open_pq(error)))
        return false;
    link->url = g_strdup(url);
    PQconninfoOption *options = link->pq->PQconninfoParse(url, NULL); /* its message would quote the URL */
    link->name = options ? public_name(options) : NULL;
    link->pq->PQconninfoFree(options);
    return link->name || pt_fail(error, PT_ERROR_USAGE,
                                 "the store's URL is malformed; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                                 "with any @, / or %% in the password as %%40, %%2F or %%25");
}

void pt_pg_link_drop(PtPgLink *link)
{
    if (link->connection)
        link->pq->PQfinish(g_steal_pointer(&link->connection));
}

void pt_pg_link_clear(PtPgLink *link)
{
    pt_pg_link_drop(link);
    g_free(link->url);
    g_free(link->name);
}

static void set_unreachable(const PtPgLink *link, const char *said, GError **error)
{
    if (!said || !*said)
        said = "the connection was lost";
    pt_error_set(error, PT_ERROR_UNAVAILABLE, "%s: cannot reach the database: %.*s", link->name,
                 (int)strcspn(said, "\n"), said);
}

void pt_pg_link_set_error(const PtPgLink *link, const PGresult *result, GError **error)
{
    const PtPq *pq = link->pq;
    const char *state = result ? pq->PQresultErrorField(result, PG_DIAG_SQLSTATE) : NULL;
    if (!state) {
        set_unreachable(link, link->connection ? pq->PQerrorMessage(link->connection) : NULL, error);
        return;
    }
    const char *said = pq->PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (g_str_has_prefix(state, "08") || g_str_has_prefix(state, "57P") || g_str_equal(state, "25P03"))
        set_unreachable(link, said, error);
    else if (g_str_has_prefix(state, "40") || g_str_equal(state, "55P03"))
        pt_error_set(error, PT_ERROR_BUSY, "%s: the store is locked by another program; try again later", link->name);
    else if (g_str_equal(state, "53100"))
        pt_error_set(error, PT_ERROR_SYSTEM, "%s: the disk is full; free some space, or run `portent prune`",
                     link->name);
    else if (g_str_equal(state, "54000"))
        pt_error_set(error, PT_ERROR_LIMIT, "%s: a name or value is too long for PostgreSQL: %s", link->name, said);
    else
        pt_error_set(error, PT_ERROR_SYSTEM, "%s: %s", link->name, said);
}

bool pt_pg_link_run(PtPgLink *link, const char *sql, GError **error)
{
    PGresult *result = link->pq->PQexec(link->connection, sql);
    ExecStatusType status = link->pq->PQresultStatus(result);
    bool ran = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
    if (!ran)
        pt_pg_link_set_error(link, result, error);
    link->pq->PQclear(result);
    return ran;
}

static void ignore_notice(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *notice)
{
}

bool pt_pg_link_connect(PtPgLink *link, GError **error)
{
    /* The URL overrules what comes before it. */
    const char *const keywords[] = {
        "fallback_application_name", "connect_timeout", "keepalives_idle", "keepalives_interval",
        "tcp_user_timeout",          "dbname",          "client_encoding", NULL};
    const char *const values[] = {"portent", "5", "10", "5", "30000", link->url, "UTF8", NULL};
    pt_pg_link_drop(link);
    link->connection = link->pq->PQconnectdbParams(keywords, values, 1);
    if (link->pq->PQstatus(link->connection) != CONNECTION_OK) {
        pt_pg_link_set_error(link, NULL, error);
        pt_pg_link_drop(link);
        return false;
    }
    link->pq->PQsetNoticeProcessor(link->connection, ignore_notice, NULL);
    return true;
}
