#include "base/lock.h"
#include "store/connection.h"

struct PtTransaction {
    PtStore *store;
    guint earlier_messages;
    bool committed;
};

static PtTransaction *begin(PtStore *store, PtTransactionKind kind, GError **error)
{
    g_rec_mutex_lock(&store->lock);
    if (!store->backend->begin(store, kind, error)) {
        g_rec_mutex_unlock(&store->lock);
        return NULL;
    }
    if (store->depth++ == 0)
        store->kind = kind;
    PtTransaction *transaction = g_new(PtTransaction, 1);
    *transaction = (PtTransaction){.store = store, .earlier_messages = store->messages->len};
    return transaction;
}

PtTransaction *pt_store_begin(PtStore *store, GError **error)
{
    return begin(store, PT_TRANSACTION_WRITE, error);
}

PtTransaction *pt_store_begin_append(PtStore *store, GError **error)
{
    return begin(store, PT_TRANSACTION_APPEND, error);
}

PtTransaction *pt_store_begin_read(PtStore *store, GError **error)
{
    return begin(store, PT_TRANSACTION_READ, error);
}

static void leave(PtStore *store)
{
    if (--store->depth == 0) {
        store->kind = PT_TRANSACTION_NONE;
        g_ptr_array_set_size(store->messages, 0);
    }
    g_rec_mutex_unlock(&store->lock);
}

bool pt_transaction_commit(PtTransaction *transaction, GError **error)
{
    if (!transaction->store->backend->commit(transaction->store, error))
        return false;
    transaction->committed = true;
    leave(transaction->store);
    return true;
}

void pt_transaction_free(PtTransaction *transaction)
{
    if (transaction && !transaction->committed) {
        transaction->store->backend->roll_back(transaction->store);
        g_ptr_array_set_size(transaction->store->messages, (int)transaction->earlier_messages);
        leave(transaction->store);
    }
    g_free(transaction);
}

bool pt_store_publish(PtStore *store, const char *channel, const char *message, GError **error)
{
    PT_HOLD_RECURSIVE(&store->lock);
    g_autoptr(PtTransaction) own = NULL;
    if (store->depth == 0 && !(own = pt_store_begin_append(store, error)))
        return false;
    g_ptr_array_add(store->messages, g_strdup(channel));
    g_ptr_array_add(store->messages, g_strdup(message));
    return !own || pt_transaction_commit(own, error);
}

bool pt_batch_run(PtBatch *batch, PtStore *store, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin_append(store, error);
    return transaction &&
           store->backend->run_batch(store, (PtBatched *)(void *)batch->statements->data, batch->statements->len,
                                     error) &&
           pt_transaction_commit(transaction, error);
}
