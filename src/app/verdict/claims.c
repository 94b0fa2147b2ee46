#include "app/verdict/claims.h"

#define LEASE (2 * G_TIME_SPAN_MINUTE)
#define KEY " WHERE project = ?1 AND run_id = ?2 AND channel = ?3"
#define CLAIM_VALUES(claim)                                                                                            \
    PT_TEXT((claim)->project), PT_TEXT((claim)->run_id), PT_TEXT((claim)->channel), PT_INT((claim)->state)

bool pt_claim_find_sent(PtStore *store, const PtClaim *claim, int64_t *state, GError **error)
{
    return pt_store_select_int(store,
                               "SELECT coalesce((SELECT state FROM deliveries" KEY " AND state = ?4), "
                               "(SELECT state FROM dispatches" KEY "), (SELECT state FROM deliveries" KEY "))",
                               PT_VALUES(CLAIM_VALUES(claim)), state, error);
}

bool pt_claim_take(PtStore *store, const PtClaim *claim, bool *granted, GError **error)
{
    int64_t now = g_get_real_time(), sent = 0, taken = 0;
    const PtSqlValue *values = PT_VALUES(CLAIM_VALUES(claim), PT_INT(now), PT_INT(now - LEASE));
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    bool settled =
        transaction &&
        pt_store_execute(store, "DELETE FROM delivery_claims WHERE project = ?1 AND claimed_at < ?6", values, error) &&
        pt_claim_find_sent(store, claim, &sent, error) &&
        (sent == claim->state ||
         pt_store_select_int(store,
                             "INSERT INTO delivery_claims (project, run_id, channel, state, claimed_at) "
                             "VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (project, run_id, channel) DO UPDATE "
                             "SET state = ?4, claimed_at = ?5 WHERE delivery_claims.state <> ?4 RETURNING 1",
                             values, &taken, error)) &&
        pt_transaction_commit(transaction, error);
    *granted = taken;
    return settled;
}

bool pt_claim_release(PtStore *store, const PtClaim *claim, GError **error)
{
    return pt_store_execute(store, "DELETE FROM delivery_claims" KEY " AND state = ?4", PT_VALUES(CLAIM_VALUES(claim)),
                            error);
}
