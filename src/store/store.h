/* The store: one connection, its queries and its transactions.
 *
 * Callers write one SQL text that SQLite and PostgreSQL both accept, with parameters spelled ?1, ?2, …
 * Every table is keyed by project, keys are natural or globally unique, and nothing relies on a rowid.
 * Threads may share a connection: an open query or transaction holds it for its own thread.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct PtStore PtStore;
typedef struct PtQuery PtQuery;
typedef struct PtTransaction PtTransaction;

typedef enum {
    PT_STORE_CREATE, /* makes the store and its folder if they are missing */
    PT_STORE_UPDATE, /* may write, but creates nothing: a missing store is an empty one in memory */
    PT_STORE_READ,   /* the same, and refuses writes */
} PtStoreMode;

/* Opens the store at `path`, a file or a postgresql:// URL. A folder named .portent that this makes gets its own
 * .gitignore. A file that is not a store, or one of a newer format, is refused and left as it is. */
PtStore *pt_store_open(const char *path, PtStoreMode mode, GError **error);

/* Leaves one complete file behind. */
void pt_store_free(PtStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtStore, pt_store_free)

/* Without any password. */
const char *pt_store_path(const PtStore *store);

/* Whether `path` is a postgresql:// URL. */
bool pt_store_is_url(const char *path);

/* The same, or a mistyped one. Either may hold a password, so show only pt_store_path. */
bool pt_store_is_address(const char *path);

/* Promises that the connection writes only `project`'s rows from now on (NULL: any), so that its write lock need not
 * hold up other projects. Not inside a transaction. */
void pt_store_confine(PtStore *store, const char *project);

/* The size of the database, in bytes. */
bool pt_store_size(PtStore *store, int64_t *bytes, GError **error);

/* Does now what some later commit would else wait for: SQLite moves its log into the file. It holds up no writer. */
void pt_store_settle(PtStore *store);

/* Gives the space of deleted rows back to the file system. */
bool pt_store_shrink(PtStore *store, GError **error);

/* A parameter. Text and bytes are borrowed until the query ends; a NULL pointer is SQL's NULL. */
typedef struct {
    enum {
        PT_SQL_END,
        PT_SQL_NULL,
        PT_SQL_INT,
        PT_SQL_REAL,
        PT_SQL_TEXT,
        PT_SQL_BYTES
    } type;
    union {
        int64_t integer;
        double real;
        const char *text;
        GBytes *bytes;
    };
} PtSqlValue;

#define PT_NULL ((PtSqlValue){.type = PT_SQL_NULL})
#define PT_INT(value) ((PtSqlValue){.type = PT_SQL_INT, .integer = (int64_t)(value)})
#define PT_REAL(value) ((PtSqlValue){.type = PT_SQL_REAL, .real = (value)})
#define PT_TEXT(value) ((PtSqlValue){.type = PT_SQL_TEXT, .text = (value)})
#define PT_BYTES(value) ((PtSqlValue){.type = PT_SQL_BYTES, .bytes = (value)})
#define PT_VALUES(...) ((const PtSqlValue[]){__VA_ARGS__, {.type = PT_SQL_END}})

/* Runs one statement that returns no rows. `values` is PT_VALUES(…) or NULL. */
bool pt_store_execute(PtStore *store, const char *sql, const PtSqlValue *values, GError **error);

/* The first column of the first row; 0 if there is no row or it is NULL. */
bool pt_store_select_int(PtStore *store, const char *sql, const PtSqlValue *values, int64_t *result, GError **error);

/* Never NULL: any failure ends the rows, and pt_query_check reports it.
 *
 *     g_autoptr(PtQuery) query = pt_store_query(store, "SELECT … WHERE job = ?1", PT_VALUES(PT_TEXT(job)));
 *     while (pt_query_next(query))
 *         use(pt_query_text(query, 0));
 *     return pt_query_check(query, error);
 */
PtQuery *pt_store_query(PtStore *store, const char *sql, const PtSqlValue *values);
bool pt_query_next(PtQuery *query);
bool pt_query_check(const PtQuery *query, GError **error);
void pt_query_free(PtQuery *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtQuery, pt_query_free)

/* The first column of every row that is left, so that other statements can run while they are gone through. */
GPtrArray *pt_query_texts(PtQuery *query, GError **error);

/* Columns count from 0. Text and blobs are lent until the next row; NULL reads as 0, "" or no blob:
 * a damaged file can hold one in any column. */
int64_t pt_query_int(PtQuery *query, int column);
double pt_query_real(PtQuery *query, int column);
const char *pt_query_text(PtQuery *query, int column);
char *pt_query_copy_text(PtQuery *query, int column); /* owned, and NULL for NULL */
const void *pt_query_blob(PtQuery *query, int column, size_t *size);
GBytes *pt_query_copy_bytes(PtQuery *query, int column);
PtSqlValue pt_query_value(PtQuery *query, int column);        /* of any type; the caller owns its `bytes` */
const char *pt_query_column_name(PtQuery *query, int column); /* NULL past the last; needs no row */

/* Takes the write lock, or fails with PT_ERROR_BUSY after a bounded wait. Transactions nest.
 * Freeing one that was not committed rolls it back. */
PtTransaction *pt_store_begin(PtStore *store, GError **error);

/* A transaction that excludes no other writer, for writes that are right in any order: inserts that can be repeated,
 * and updates that decide in their own WHERE. A failed statement may spoil all of it, so end it then.
 * A pt_store_begin inside it takes the write lock from there on. */
PtTransaction *pt_store_begin_append(PtStore *store, GError **error);

/* Makes several queries see one state of the store. It blocks no writer, and must not write. */
PtTransaction *pt_store_begin_read(PtStore *store, GError **error);
bool pt_transaction_commit(PtTransaction *transaction, GError **error);
void pt_transaction_free(PtTransaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtTransaction, pt_transaction_free)

/* Statements that return no rows, sent together in one round trip. */
typedef struct PtBatch PtBatch;

PtBatch *pt_batch_new(void);
void pt_batch_free(PtBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtBatch, pt_batch_free)

/* Keeps its own copy of the values, and borrows `sql`. Returns the statement's number, from 0. */
size_t pt_batch_add(PtBatch *batch, const char *sql, const PtSqlValue *values);

/* Runs all, in order, or none: in the open transaction, else in one like pt_store_begin_append's. May be repeated. */
bool pt_batch_run(PtBatch *batch, PtStore *store, GError **error);

/* Runs the batch as pt_batch_run does, and empties it. */
bool pt_batch_flush(PtBatch *batch, PtStore *store, GError **error);

/* How many rows a statement inserted, updated or deleted in the last run. */
int64_t pt_batch_changes(const PtBatch *batch, size_t statement);
