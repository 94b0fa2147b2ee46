/* The PostgreSQL backend, private to src/store. */
#pragma once

#include "base/optional.h"
#include "store/connection.h"

#include <libpq-fe.h>

/* clang-format off */
#define PT_PQ_CALLS(X)                                                                                                 \
    X(PQconninfoParse) X(PQconninfoFree) X(PQconnectdbParams) X(PQstatus) X(PQfinish) X(PQerrorMessage) X(PQsocket)    \
    X(PQsetNoticeProcessor) X(PQparameterStatus) X(PQexec) X(PQenterPipelineMode) X(PQexitPipelineMode)                \
    X(PQpipelineSync) X(PQsendPrepare) X(PQsendQueryPrepared) X(PQsetSingleRowMode) X(PQgetResult) X(PQresultStatus)   \
    X(PQresultErrorField) X(PQclear) X(PQcmdStatus) X(PQcmdTuples) X(PQnfields) X(PQfname) X(PQftype) X(PQgetvalue)    \
    X(PQgetlength) X(PQgetisnull) X(PQconsumeInput) X(PQnotifies) X(PQfreemem) X(PQescapeIdentifier)
/* clang-format on */
typedef PT_OPTIONAL_CALLS(PT_PQ_CALLS) PtPq;

/* A connection that can be made again. */
typedef struct {
    const PtPq *pq;
    char *url;
    char *name;         /* the URL without its password and options */
    PGconn *connection; /* NULL while there is none */
} PtPgLink;

bool pt_pg_link_init(PtPgLink *link, const char *url, GError **error);
bool pt_pg_link_connect(PtPgLink *link, GError **error);
void pt_pg_link_drop(PtPgLink *link);
void pt_pg_link_clear(PtPgLink *link);

/* Describes a failed `result`, or without one the loss of the connection. */
void pt_pg_link_set_error(const PtPgLink *link, const PGresult *result, GError **error);

/* Runs any number of statements that have no parameters, outside pipeline mode. */
bool pt_pg_link_run(PtPgLink *link, const char *sql, GError **error);

typedef struct {
    int type; /* as in PtSqlValue */
    int64_t integer;
    double real;
    const char *data; /* of text and bytes, followed by a NUL */
    size_t size;
} PtPgCell;

/* The cells of the result's first row and their data, in one allocation. */
PtPgCell *pt_pg_row_new(const PtPq *pq, const PGresult *result);

/* The type under which a value is sent, as libpq's arrays want it. `*owned` is to be freed after sending. */
Oid pt_pg_encode(const PtSqlValue *value, const char **data, int *size, char **owned);

/* PostgreSQL holds only valid UTF-8. These two carry any other bytes through it unchanged. */
char *pt_pg_escape_text(const char *text); /* NULL if it needs no change */
size_t pt_pg_unescape_text(char *text, size_t size);

/* What decides a statement's translation and its parameters' types: a letter for each value. */
char *pt_pg_signature(const PtSqlValue *values);
char *pt_pg_translate(const char *sql, const char *signature);
char *pt_pg_translate_migration(const char *script);

typedef struct {
    PtQuery base;
    GQueue rows; /* of PtPgCell arrays: received, and not yet read */
    PtPgCell *row;
    GPtrArray *names;
    GStringChunk *numbers; /* that were read as text */
} PtPgQuery;

/* Statements go out without waiting for each other's answers, in libpq's pipeline mode. */
typedef struct {
    PtStore base;
    PtPgLink link;
    PtStoreMode mode;
    bool connecting;
    GHashTable *prepared;      /* names, by signature and SQL */
    unsigned statements;       /* ever prepared */
    uint64_t sent, planned_at; /* counts of statements */
    GQueue awaited;            /* the answers to come, in order */
    bool awaiting;             /* the exchange is sent whole, and is being answered */
    bool guarded;              /* its failure is undone by a savepoint */
    GError *failure;           /* its first */
    PtPgQuery *reader;         /* to which it gives its rows and its failure */
} PtPg;

/* Adds a statement to the next exchange. `changes` and `reader` may be NULL. */
void pt_pg_send(PtPg *pg, const char *sql, const PtSqlValue *values, int64_t *changes, PtPgQuery *reader);

/* Ends the exchange and takes all its answers. It must have no reader. */
bool pt_pg_exchange(PtPg *pg, GError **error);

/* Ends an exchange that has a reader. Each pt_pg_receive then takes one row or answer, until `awaiting` is false. */
void pt_pg_end_exchange(PtPg *pg);
void pt_pg_receive(PtPg *pg);

/* Before any sending: takes what is left of the last exchange, and outside a transaction mends the connection. */
bool pt_pg_make_ready(PtPg *pg, GError **error);

bool pt_pg_open(PtStore *store, const char *url, PtStoreMode mode, GError **error);
void pt_pg_close(PtStore *store);
bool pt_pg_size(PtStore *store, int64_t *bytes, GError **error);
bool pt_pg_shrink(PtStore *store, GError **error);
bool pt_pg_read_format(PtStore *store, int64_t *format, GError **error);
bool pt_pg_apply_migration(PtStore *store, const char *script, int64_t format, GError **error);

typedef struct {
    PtSubscription base;
    PtPgLink link;
    int stop; /* an eventfd */
} PtPgSubscription;

void pt_pg_send_messages(PtPg *pg);
bool pt_pg_subscribe(PtSubscription *base, const char *url, GError **error);
void pt_pg_unsubscribe(PtSubscription *base);
