#include "store/work.h"

#include "store/connection.h"

enum {
    LONGEST_BACK_OFF_S = 3600
};

#define HELD " WHERE project = ?1 AND kind = ?2 AND name = ?3 AND claim = ?4"
#define HELD_VALUES(work, number)                                                                                      \
    PT_VALUES(PT_TEXT((work)->project), PT_TEXT((work)->kind), PT_TEXT((work)->key), PT_TEXT((work)->claim),           \
              PT_INT(number))
#define INSERT "INSERT INTO work (project, kind, name, detail, due_at) VALUES (?1, ?2, ?3, ?4, {now} + ?5) "
#define EARLIER(a, b) "CASE WHEN " a " < " b " THEN " a " ELSE " b " END"

void pt_work_free(PtWork *work)
{
    if (!work)
        return;
    g_free(work->project);
    g_free(work->kind);
    g_free(work->key);
    g_free(work->detail);
    g_free(work->claim);
    g_free(work);
}

static PtQuery *query_in_dialect(PtStore *store, const char *sql, const PtSqlValue *values)
{
    g_autoptr(GString) text = g_string_new(sql);
    g_string_replace(text, "{now}", store->backend->now, 0);
    g_string_replace(text, "{skip locked}", store->backend->skip_locked, 0);
    return pt_store_query(store, text->str, values);
}

/* `any` is whether it returned a row. */
static bool run(PtStore *store, const char *sql, const PtSqlValue *values, bool *any, GError **error)
{
    g_autoptr(PtQuery) query = query_in_dialect(store, sql, values);
    while (pt_query_next(query))
        if (any)
            *any = true;
    return pt_query_check(query, error);
}

static bool change(PtStore *store, const char *sql, const PtSqlValue *values, bool *any, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin_append(store, error);
    return transaction && run(store, sql, values, any, error) && pt_transaction_commit(transaction, error);
}

bool pt_work_add(PtStore *store, const char *project, const char *kind, const char *key, const char *detail,
                 int64_t delay, GError **error)
{
    static const char sql[] =
        INSERT "ON CONFLICT (project, kind, name) DO UPDATE SET detail = excluded.detail,"
               " due_at = CASE WHEN work.claim IS NULL AND excluded.due_at < work.due_at THEN excluded.due_at"
               " ELSE work.due_at END,"
               " again_at = CASE WHEN work.claim IS NOT NULL THEN " EARLIER("work.again_at", "excluded.due_at") " END";
    return change(store, sql, PT_VALUES(PT_TEXT(project), PT_TEXT(kind), PT_TEXT(key), PT_TEXT(detail), PT_INT(delay)),
                  NULL, error) &&
           (delay > 0 || pt_store_publish(store, PT_WORK_CHANNEL, kind, error));
}

bool pt_work_ensure(PtStore *store, const char *project, const char *kind, const char *key, const char *detail,
                    int64_t delay, GError **error)
{
    bool added = false;
    return change(store, INSERT "ON CONFLICT DO NOTHING RETURNING 1",
                  PT_VALUES(PT_TEXT(project), PT_TEXT(kind), PT_TEXT(key), PT_TEXT(detail), PT_INT(delay)), &added,
                  error) &&
           (!added || delay > 0 || pt_store_publish(store, PT_WORK_CHANNEL, kind, error));
}

static bool take(PtStore *store, const char *kind, int64_t lease, PtWork **work, GError **error)
{
    g_autofree char *claim = g_uuid_string_random();
    g_autoptr(PtQuery) query = query_in_dialect(
        store,
        "UPDATE work SET claim = ?2, due_at = {now} + ?3, again_at = NULL, attempts = attempts + 1"
        " WHERE kind = ?1 AND (project, name) = (SELECT project, name FROM work WHERE kind = ?1 AND due_at <= {now}"
        " ORDER BY due_at LIMIT 1 {skip locked}) RETURNING project, name, detail, attempts",
        PT_VALUES(PT_TEXT(kind), PT_TEXT(claim), PT_INT(lease)));
    if (pt_query_next(query)) {
        *work = g_new(PtWork, 1);
        **work = (PtWork){.project = pt_query_copy_text(query, 0),
                          .kind = g_strdup(kind),
                          .key = pt_query_copy_text(query, 1),
                          .detail = pt_query_copy_text(query, 2),
                          .attempts = pt_query_int(query, 3),
                          .claim = g_strdup(claim)};
        pt_query_next(query);
    }
    return pt_query_check(query, error);
}

bool pt_work_claim(PtStore *store, const char *kind, int64_t lease, PtWork **work, GError **error)
{
    *work = NULL;
    bool due = false; /* asked first, so that an idle server takes no lock */
    if (!run(store, "SELECT 1 FROM work WHERE kind = ?1 AND due_at <= {now} LIMIT 1", PT_VALUES(PT_TEXT(kind)), &due,
             error))
        return false;
    if (!due)
        return true;
    g_autoptr(PtTransaction) transaction = pt_store_begin_append(store, error);
    g_autoptr(PtWork) taken = NULL;
    if (!transaction || !take(store, kind, lease, &taken, error) || !pt_transaction_commit(transaction, error))
        return false;
    *work = g_steal_pointer(&taken);
    return true;
}

bool pt_work_count_held(PtStore *store, const char *kind, int64_t *count, GError **error)
{
    g_autoptr(PtQuery) query =
        query_in_dialect(store, "SELECT count(*) FROM work WHERE kind = ?1 AND due_at > {now} AND claim IS NOT NULL",
                         PT_VALUES(PT_TEXT(kind)));
    *count = pt_query_next(query) ? pt_query_int(query, 0) : 0;
    return pt_query_check(query, error);
}

bool pt_work_renew(PtStore *store, const PtWork *work, int64_t lease, bool *held, GError **error)
{
    *held = false;
    return change(store, "UPDATE work SET due_at = {now} + ?5" HELD " RETURNING 1", HELD_VALUES(work, lease), held,
                  error);
}

bool pt_work_finish(PtStore *store, const PtWork *work, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin_append(store, error);
    return transaction &&
           run(store, "DELETE FROM work" HELD " AND again_at IS NULL", HELD_VALUES(work, 0), NULL, error) &&
           run(store, "UPDATE work SET claim = NULL, attempts = 0, due_at = again_at, again_at = NULL" HELD,
               HELD_VALUES(work, 0), NULL, error) &&
           pt_transaction_commit(transaction, error);
}

bool pt_work_repeat(PtStore *store, const PtWork *work, int64_t delay, GError **error)
{
    static const char sql[] =
        "UPDATE work SET claim = NULL, attempts = 0, again_at = NULL, due_at = " EARLIER("again_at", "{now} + ?5") HELD;
    return change(store, sql, HELD_VALUES(work, delay), NULL, error);
}

bool pt_work_retry(PtStore *store, const PtWork *work, GError **error)
{
    int64_t seconds = MIN((int64_t)1 << CLAMP(work->attempts - 1, 0, 20), LONGEST_BACK_OFF_S);
    return change(store, "UPDATE work SET claim = NULL, again_at = NULL, due_at = {now} + ?5" HELD,
                  HELD_VALUES(work, seconds * G_USEC_PER_SEC), NULL, error);
}
