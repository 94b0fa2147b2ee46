/* The SQLite backend, private to src/store. */
#pragma once

#include "store/connection.h"

#include <sqlite3.h>

typedef struct {
    PtStore base;
    sqlite3 *db;
    bool written;
    GHashTable *idle_statements;                  /* by their SQL */
    int64_t wait_began, last_progress, log_stamp; /* of the current wait for a lock */
} PtSqlite;

typedef struct {
    PtSubscription base;
    char *file;
    GAsyncQueue *messages;
} PtSqliteSubscription;

extern const PtBackend pt_sqlite_backend;

/* Describes the connection's last failure, whose result was `code`. */
void pt_sqlite_set_error(PtSqlite *store, int code, GError **error);

/* Runs any number of statements that have no parameters. */
bool pt_sqlite_run_script(PtSqlite *store, const char *sql, GError **error);

bool pt_sqlite_open(PtStore *base, const char *path, PtStoreMode mode, GError **error);
void pt_sqlite_close(PtStore *base);
bool pt_sqlite_size(PtStore *store, int64_t *bytes, GError **error);
bool pt_sqlite_shrink(PtStore *store, GError **error);
bool pt_sqlite_read_format(PtStore *store, int64_t *format, GError **error);
bool pt_sqlite_apply_migration(PtStore *store, const char *script, int64_t format, GError **error);

bool pt_sqlite_commit_and_publish(PtStore *store, GError **error);
bool pt_sqlite_subscribe(PtSubscription *base, const char *path, GError **error);
void pt_sqlite_unsubscribe(PtSubscription *base);
