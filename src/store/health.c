#include "store/health.h"

#include "store/connection.h"

#include <unistd.h>

/* The write-ahead log needs the folder too, and missing folders are made. */
static bool can_write_file(const char *path)
{
    char *place = g_canonicalize_filename(path, NULL);
    bool writable = access(place, F_OK) != 0 || access(place, W_OK) == 0;
    do {
        g_autofree char *inner = place;
        place = g_path_get_dirname(inner);
    } while (access(place, F_OK) != 0);
    writable = writable && access(place, W_OK | X_OK) == 0;
    g_free(place);
    return writable;
}

static bool examine_file(PtStore *store, PtStoreHealth *health, GError **error)
{
    health->writable = can_write_file(store->path);
    g_autoptr(PtQuery) check = pt_store_query(store, "PRAGMA integrity_check(1)", NULL);
    health->verified = pt_query_next(check) && g_str_equal(pt_query_text(check, 0), "ok");
    return pt_query_check(check, error) &&
           (health->verified ||
            pt_fail(error, PT_ERROR_CORRUPT, "%s: the store is damaged; restore it, or move it away to start anew",
                    store->path));
}

static bool examine_database(PtStore *store, PtStoreHealth *health, GError **error)
{
    int64_t writable = 1; /* an empty database stands as one in memory, which cannot be asked */
    bool known = !health->format ||
                 pt_store_select_int(store, "SELECT NOT pg_is_in_recovery() AND has_table_privilege('runs', 'INSERT')",
                                     NULL, &writable, error);
    health->writable = writable;
    return known;
}

bool pt_store_examine(const char *path, PtStoreHealth *health, GError **error)
{
    *health = (PtStoreHealth){.latest_format = pt_store_latest_format()};
    g_autoptr(PtStore) store = pt_store_open_as_found(path, error);
    if (!store)
        return false;
    health->path = g_strdup(store->path);
    return pt_store_read_format(store, &health->format, error) && pt_store_size(store, &health->bytes, error) &&
           (pt_store_is_url(path) ? examine_database : examine_file)(store, health, error);
}

void pt_store_health_clear(PtStoreHealth *health)
{
    g_free(health->path);
}
