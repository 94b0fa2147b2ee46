/* What the two databases share and where they differ, private to src/store. */
#pragma once

#include "store/batch.h"
#include "store/notify.h"

typedef enum {
    PT_TRANSACTION_NONE,
    PT_TRANSACTION_READ,
    PT_TRANSACTION_APPEND,
    PT_TRANSACTION_WRITE,
} PtTransactionKind;

typedef struct PtBackend PtBackend;

/* A backend's own structs begin with these three. */
struct PtStore {
    const PtBackend *backend;
    char *path;        /* holds no password */
    char *project;     /* to which it is confined */
    PtStorePool *pool; /* that lent it */
    bool as_found;     /* it is only examined, so it keeps its format */
    GRecMutex lock;
    int depth;              /* of nested transactions */
    PtTransactionKind kind; /* of the outermost */
    GPtrArray *messages;    /* channel, text, channel, …: to be sent with the commit */
};

struct PtQuery {
    PtStore *store;
    GError *error;
    bool ended;
};

struct PtSubscription {
    const PtBackend *backend;
    char *channel;
    PtSubscriber *subscriber;
    void *data;
    GThread *thread;
};

struct PtBackend {
    size_t store_size, query_size, subscription_size;
    const char *now;         /* an expression: microseconds since 1970 */
    const char *skip_locked; /* ends a SELECT that claims rows */

    bool (*open)(PtStore *store, const char *path, PtStoreMode mode, GError **error);
    void (*close)(PtStore *store); /* also after a failed open */
    bool (*size)(PtStore *store, int64_t *bytes, GError **error);
    bool (*shrink)(PtStore *store, GError **error);

    /* 0 for an empty database. Refuses another program's, and writes nothing. */
    bool (*read_format)(PtStore *store, int64_t *format, GError **error);
    bool (*apply_migration)(PtStore *store, const char *script, int64_t format, GError **error);

    /* The store's depth is that outside the transaction in `begin`, and that inside it in the other two. */
    bool (*begin)(PtStore *store, PtTransactionKind kind, GError **error);
    bool (*commit)(PtStore *store, GError **error); /* the outermost sends the store's messages */
    void (*roll_back)(PtStore *store);
    bool (*run_batch)(PtStore *store, PtBatched *statements, size_t count, GError **error); /* in a transaction */

    /* These two set the query's error if they fail. */
    void (*start)(PtQuery *query, const char *sql, const PtSqlValue *values);
    bool (*next)(PtQuery *query);
    void (*finish)(PtQuery *query);
    int (*type)(PtQuery *query, int column); /* as in PtSqlValue */
    int64_t (*integer)(PtQuery *query, int column);
    double (*real)(PtQuery *query, int column);
    const char *(*text)(PtQuery *query, int column); /* NULL for NULL */
    const void *(*blob)(PtQuery *query, int column, size_t *size);
    const char *(*column_name)(PtQuery *query, int column);

    bool (*subscribe)(PtSubscription *subscription, const char *path, GError **error); /* starts the thread */
    void (*unsubscribe)(PtSubscription *subscription);                                 /* also after a failure */
};

extern const PtBackend pt_pg_backend;

const PtBackend *pt_store_backend(const char *path);

/* For reading, with no migration. */
PtStore *pt_store_open_as_found(const char *path, GError **error);

/* The number of the program's last migration. */
int64_t pt_store_latest_format(void);

/* As the backend's, and refuses a format newer than the program's. */
bool pt_store_read_format(PtStore *store, int64_t *format, GError **error);

/* Applies the migrations that the store lacks, all or none. */
bool pt_store_migrate(PtStore *store, GError **error);

void pt_store_pool_give_back(PtStorePool *pool, PtStore *store);
