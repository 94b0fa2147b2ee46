/* Opens and closes the SQLite file.
 *
 * The write-ahead log with synchronous=NORMAL makes a commit cost no fsync, and keeps the file sound through a kill
 * or a power cut. Closing folds the log into the file. */
#include "base/file.h"
#include "base/lock.h"
#include "base/text.h"
#include "store/sqlite/sqlite.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    STUCK_LOCK_US = 3 * G_USEC_PER_SEC,    /* give up on a lock whose holder writes nothing */
    LONGEST_WAIT_US = 60 * G_USEC_PER_SEC, /* and on a queue of writers that moves */
    CLOSE_TURN_US = G_USEC_PER_SEC,
    SMALLEST_DATABASE = 512,
    APPLICATION_ID = 0x506f7274, /* "Port" */
};

static int64_t log_stamp(const PtSqlite *store)
{
    GStatBuf status;
    const char *log = sqlite3_filename_wal(sqlite3_db_filename(store->db, "main"));
    if (!log || g_stat(log, &status) != 0)
        return 0;
    return pt_file_time(&status);
}

static int wait_for_lock(void *data, int earlier_calls)
{
    PtSqlite *store = data;
    int64_t now = g_get_monotonic_time();
    int64_t stamp = log_stamp(store);
    if (earlier_calls == 0)
        store->wait_began = now;
    if (earlier_calls == 0 || stamp != store->log_stamp)
        store->last_progress = now;
    store->log_stamp = stamp;
    if (now - store->last_progress > STUCK_LOCK_US || now - store->wait_began > LONGEST_WAIT_US)
        return 0;
    g_usleep((gulong)MIN(200 * (earlier_calls + 1), 10000));
    return 1;
}

void pt_sqlite_set_error(PtSqlite *store, int code, GError **error)
{
    const char *path = store->base.path;
    int cause = sqlite3_system_errno(store->db);
    switch (code & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
        pt_error_set(error, PT_ERROR_BUSY, "%s: the store is locked by another program; try again later", path);
        break;
    case SQLITE_NOTADB:
        pt_error_set(error, PT_ERROR_CORRUPT, "%s: not a Portent store; name another file with --store", path);
        break;
    case SQLITE_CORRUPT:
        pt_error_set(error, PT_ERROR_CORRUPT, "%s: the store is damaged; restore it, or move it away to start anew",
                     path);
        break;
    case SQLITE_FULL:
        pt_error_set(error, PT_ERROR_SYSTEM, "%s: the disk is full; free some space, or run `portent prune`", path);
        break;
    case SQLITE_READONLY:
        pt_error_set(error, PT_ERROR_SYSTEM,
                     "%s: the store or its folder is read-only; check the permissions, or name another with --store",
                     path);
        break;
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        pt_error_set(error, PT_ERROR_SYSTEM, "%s: cannot use the store: %s%s", path,
                     cause ? g_strerror(cause) : sqlite3_errstr(code),
                     *pt_errno_remedy(cause) ? pt_errno_remedy(cause) : "; check the path and the disk");
        break;
    default:
        pt_error_set(error, PT_ERROR_SYSTEM, "%s: %s", path, sqlite3_errmsg(store->db));
    }
}

bool pt_sqlite_run_script(PtSqlite *store, const char *sql, GError **error)
{
    PT_HOLD_RECURSIVE(&store->base.lock);
    int code = sqlite3_exec(store->db, sql, NULL, NULL, NULL);
    if (code != SQLITE_OK)
        pt_sqlite_set_error(store, code, error);
    return code == SQLITE_OK;
}

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

static void disconnect(PtSqlite *store)
{
    g_hash_table_remove_all(store->idle_statements);
    sqlite3_close(store->db);
    store->db = NULL;
}

static bool connect_to(PtSqlite *store, const char *uri, int flags, GError **error)
{
    disconnect(store);
    int code = sqlite3_open_v2(uri, &store->db, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK) {
        pt_sqlite_set_error(store, code, error);
        return false;
    }
    sqlite3_busy_handler(store->db, wait_for_lock, store);
    return true;
}

static bool make_folder(const char *folder, GError **error)
{
    if (g_file_test(folder, G_FILE_TEST_IS_DIR))
        return true;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return pt_fail_errno(error, "cannot make the store's folder %s", folder);
    if (!g_str_has_suffix(folder, "/.portent"))
        return true;
    g_autofree char *ignore = g_build_filename(folder, ".gitignore", NULL);
    return g_file_set_contents_full(ignore, "*\n", -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static bool connect_to_file(PtSqlite *store, PtStoreMode mode, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(store->base.path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    if (mode == PT_STORE_CREATE && !make_folder(folder, error))
        return false;

    /* SQLite would report why its second, read-only try failed. */
    if (mode == PT_STORE_CREATE && !g_file_test(path, G_FILE_TEST_EXISTS) && g_access(folder, W_OK) != 0)
        return pt_fail_errno(error, "%s: cannot use the store", store->base.path);

    /* Even a reader connects for writing, since only a writer may remove the log as it closes. Where it could not,
     * the file is read as it stands, which needs no log. */
    bool frozen = mode == PT_STORE_READ && (g_access(path, W_OK) != 0 || g_access(folder, W_OK) != 0) &&
                  !g_file_test(log, G_FILE_TEST_EXISTS);
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    g_autofree char *uri = g_strconcat("file://", escaped, frozen ? "?immutable=1" : "", NULL);
    return connect_to(store, uri, SQLITE_OPEN_READWRITE | (mode == PT_STORE_CREATE ? SQLITE_OPEN_CREATE : 0), error);
}

bool pt_sqlite_read_format(PtStore *store, int64_t *format, GError **error)
{
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(store, error);
    int64_t application = 0, schema_changes = 0;
    if (!snapshot || !pt_store_select_int(store, "PRAGMA application_id", NULL, &application, error) ||
        !pt_store_select_int(store, "PRAGMA user_version", NULL, format, error) ||
        !pt_store_select_int(store, "PRAGMA schema_version", NULL, &schema_changes, error))
        return false;
    if (application != APPLICATION_ID && (application || *format || schema_changes))
        return pt_fail(error, PT_ERROR_CORRUPT, "%s: another program's database; name another file with --store",
                       store->path);
    return true;
}

bool pt_sqlite_apply_migration(PtStore *store, const char *script, int64_t format, GError **error)
{
    g_autofree char *stamp =
        g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %" G_GINT64_FORMAT, APPLICATION_ID, format);
    return pt_sqlite_run_script((PtSqlite *)store, script, error) &&
           pt_sqlite_run_script((PtSqlite *)store, stamp, error);
}

/* SQLite does not wait for the lock that a change of journal mode needs, so processes that race here try again. */
static bool prepare_new_file(PtSqlite *store, GError **error)
{
    int64_t deadline = g_get_monotonic_time() + STUCK_LOCK_US;
    int code;
    while ((code = sqlite3_exec(store->db, "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL", NULL, NULL,
                                NULL)) == SQLITE_BUSY &&
           g_get_monotonic_time() < deadline)
        g_usleep((gulong)g_random_int_range(500, 5000));
    if (code != SQLITE_OK)
        pt_sqlite_set_error(store, code, error);
    return code == SQLITE_OK;
}

static bool open_database(PtSqlite *store, PtStoreMode mode, GError **error)
{
    GStatBuf status;
    bool exists = g_stat(store->base.path, &status) == 0;
    if (!exists && errno != ENOENT)
        return pt_fail_errno(error, "%s: cannot use the store", store->base.path);
    if (exists && S_ISDIR(status.st_mode))
        return pt_fail(error, PT_ERROR_CORRUPT, "%s: a folder, not a Portent store; name the file in it",
                       store->base.path);
    /* SQLite would take a device, or a file of one byte, for an empty database and write over it. */
    if (exists && (!S_ISREG(status.st_mode) || (status.st_size > 0 && status.st_size < SMALLEST_DATABASE)))
        return pt_fail(error, PT_ERROR_CORRUPT, "%s: not a Portent store; name another file with --store",
                       store->base.path);

    int64_t format = 0;
    if ((exists || mode == PT_STORE_CREATE) &&
        (!connect_to_file(store, mode, error) || !pt_store_read_format(&store->base, &format, error)))
        return false;
    if (format == 0 && mode != PT_STORE_CREATE && !connect_to(store, ":memory:", SQLITE_OPEN_READWRITE, error))
        return false;

    return pt_sqlite_run_script(store,
                                "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST;"
                                "PRAGMA wal_autocheckpoint = 4096; PRAGMA journal_size_limit = 33554432",
                                error) &&
           (format > 0 || prepare_new_file(store, error)) &&
           (format == pt_store_latest_format() || pt_store_migrate(&store->base, error)) &&
           (mode != PT_STORE_READ || pt_sqlite_run_script(store, "PRAGMA query_only = ON", error));
}

bool pt_sqlite_open(PtStore *base, const char *path, PtStoreMode mode, GError **error)
{
    PtSqlite *store = (PtSqlite *)base;
    base->path = g_strdup(path);
    store->idle_statements = g_hash_table_new_full(pt_text_hash, g_str_equal, NULL, finalize_statement);
    return open_database(store, mode, error);
}

/* The last connection to close removes the log. Two that close at once would each leave that to the other, so they
 * take turns by a lock on the folder. Returns its descriptor, or -1. */
static int take_closing_turn(const PtSqlite *store)
{
    const char *path = store->db ? sqlite3_db_filename(store->db, "main") : NULL;
    if (!path || !*path)
        return -1;
    g_autofree char *name = g_path_get_dirname(path);
    int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int64_t deadline = g_get_monotonic_time() + CLOSE_TURN_US;
    while (folder >= 0 && flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           g_get_monotonic_time() < deadline)
        g_usleep(1000);
    return folder;
}

void pt_sqlite_close(PtStore *base)
{
    PtSqlite *store = (PtSqlite *)base;
    int turn = take_closing_turn(store);
    if (store->db && store->written) /* so that the file is complete even while others keep the log open */
        sqlite3_wal_checkpoint_v2(store->db, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    disconnect(store);
    if (turn >= 0)
        close(turn);
    g_hash_table_unref(store->idle_statements);
}

bool pt_sqlite_size(PtStore *store, int64_t *bytes, GError **error)
{
    int64_t pages = 0, page_size = 0;
    bool known = pt_store_select_int(store, "PRAGMA page_count", NULL, &pages, error) &&
                 pt_store_select_int(store, "PRAGMA page_size", NULL, &page_size, error);
    *bytes = pages * page_size;
    return known;
}

/* In steps, so that other writers get turns and a nearly full disk suffices. */
bool pt_sqlite_shrink(PtStore *store, GError **error)
{
    int64_t free_pages = 0;
    if (!pt_store_select_int(store, "PRAGMA freelist_count", NULL, &free_pages, error))
        return false;
    for (; free_pages > 0; free_pages -= 1024) {
        g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
        if (!transaction || !pt_sqlite_run_script((PtSqlite *)store, "PRAGMA incremental_vacuum(1024)", error) ||
            !pt_transaction_commit(transaction, error))
            return false;
    }
    return true;
}
