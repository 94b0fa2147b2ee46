/* The SQLite connection, private to src/store. */
#pragma once

#include "store/store.h"

#include <sqlite3.h>

struct PtStore {
    sqlite3 *db;
    char *path;
    bool written;
    GRecMutex lock;
    GHashTable *idle_statements;                  /* by their SQL */
    int depth;                                    /* of nested transactions */
    int64_t wait_began, last_progress, log_stamp; /* of the current wait for a lock */
};

/* Describes the connection's last failure, whose result was `code`. */
void pt_store_set_error(PtStore *store, int code, GError **error);

/* Runs any number of statements that have no parameters. */
bool pt_store_run_script(PtStore *store, const char *sql, GError **error);

/* The number of the program's last migration. */
int64_t pt_store_latest_format(void);

/* Applies the migrations that the store lacks, all or none. */
bool pt_store_migrate(PtStore *store, GError **error);

#define PT_STORE_APPLICATION_ID 0x506f7274 /* "Port" */
