#include "suites/history/retention.h"

#define SPENT_BUILDS                                                                                                   \
    "FROM (SELECT id, stored_at, "                                                                                     \
    "row_number() OVER (PARTITION BY lineage ORDER BY started_at DESC, stored_at DESC) AS place, "                     \
    "sum((SELECT sum(stored_bytes) FROM test_parts p WHERE p.project = ?1 AND p.build_id = b.id)) "                    \
    "OVER (ORDER BY started_at DESC, stored_at DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS newer_bytes " \
    "FROM test_builds b WHERE project = ?1) ranked WHERE place > ?2 OR stored_at < ?3 OR newer_bytes >= ?4"

bool pt_builds_prune(PtStore *store, const char *project, const PtBuildRetention *retention, bool dry_run,
                     int64_t *removed, GError **error)
{
    int64_t now = g_get_real_time();
    int64_t oldest =
        retention->days && retention->days < now / G_TIME_SPAN_DAY ? now - retention->days * G_TIME_SPAN_DAY : 0;
    const PtSqlValue *bounds = PT_VALUES(PT_TEXT(project), PT_INT(retention->builds ? retention->builds : G_MAXINT64),
                                         PT_INT(oldest), PT_INT(retention->bytes ? retention->bytes : G_MAXINT64));
    if (!pt_store_select_int(store, "SELECT count(*) " SPENT_BUILDS, bounds, removed, error))
        return false;
    if (dry_run || *removed == 0)
        return true;
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    return transaction &&
           pt_store_execute(store, "DELETE FROM test_builds WHERE project = ?1 AND id IN (SELECT id " SPENT_BUILDS ")",
                            bounds, error) &&
           pt_store_execute(store,
                            "DELETE FROM test_memories WHERE project = ?1 AND NOT EXISTS "
                            "(SELECT 1 FROM test_builds WHERE project = ?1 AND lineage = '')",
                            PT_VALUES(PT_TEXT(project)), error) &&
           pt_transaction_commit(transaction, error);
}
