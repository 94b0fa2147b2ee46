#include "app/dashboard/digest.h"

/* After this long without a refresh, no server is keeping it. */
#define PATIENCE (10 * PT_DIGEST_REFRESH)

static bool read_stamp(PtStore *store, const char *project, const PtDigest *digest, int64_t *stamp, bool *large,
                       GError **error)
{
    g_autoptr(PtQuery) query = pt_store_query(store, digest->stamp_query, PT_VALUES(PT_TEXT(project)));
    *large = pt_query_next(query) && pt_query_int(query, 1);
    *stamp = *large ? pt_query_int(query, 0) : 0;
    return pt_query_check(query, error);
}

/* Given the project, the name and the version, and then `bound`. */
static json_t *read_kept(PtStore *store, const char *project, const PtDigest *digest, const char *sql, int64_t bound,
                         GError **error)
{
    g_autoptr(PtQuery) kept = pt_store_query(
        store, sql, PT_VALUES(PT_TEXT(project), PT_TEXT(digest->name), PT_TEXT(PT_VERSION), PT_INT(bound)));
    json_t *document = pt_query_next(kept) ? json_loads(pt_query_text(kept, 0), 0, NULL) : NULL;
    return document ? document : pt_query_check(kept, error) ? json_null() : NULL;
}

#define KEPT "FROM digests WHERE project = ?1 AND name = ?2 AND program = ?3 "

json_t *pt_digest_load(PtStore *store, const char *project, const PtDigest *digest, GError **error)
{
    json_t *fresh = read_kept(store, project, digest, "SELECT document " KEPT "AND checked_at > ?4",
                              g_get_real_time() - PATIENCE, error);
    if (!json_is_null(fresh))
        return fresh;
    int64_t stamp = 0;
    bool large = false;
    if (!read_stamp(store, project, digest, &stamp, &large, error))
        return NULL;
    return large ? read_kept(store, project, digest, "SELECT document " KEPT "AND stamp = ?4", stamp, error) : fresh;
}

bool pt_digest_refresh(PtStore *store, const char *project, const PtDigest *digest, GError **error)
{
    int64_t stamp = 0, current = 0;
    bool large = false;
    if (!read_stamp(store, project, digest, &stamp, &large, error))
        return false;
    PtSqlValue row[] = {PT_TEXT(project),
                        PT_TEXT(digest->name),
                        PT_TEXT(PT_VERSION),
                        PT_INT(stamp),
                        PT_INT(g_get_real_time()),
                        PT_NULL,
                        {0}};
    if (!large)
        return true;
    if (!pt_store_select_int(store, "SELECT 1 " KEPT "AND stamp = ?4", row, &current, error))
        return false;
    if (current)
        return pt_store_execute(store, "UPDATE digests SET checked_at = ?5 WHERE project = ?1 AND name = ?2", row,
                                error);

    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(store, error);
    g_autoptr(json_t) document = snapshot ? digest->make(store, project, error) : NULL;
    g_clear_pointer(&snapshot, pt_transaction_free);
    g_autofree char *text = document ? json_dumps(document, JSON_COMPACT) : NULL;
    row[G_N_ELEMENTS(row) - 2] = PT_TEXT(text);
    return document && pt_store_execute(store,
                                        "INSERT INTO digests (project, name, program, stamp, checked_at, document) "
                                        "VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (project, name) DO UPDATE SET "
                                        "program = ?3, stamp = ?4, checked_at = ?5, document = ?6",
                                        row, error);
}
