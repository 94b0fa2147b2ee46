#include "base/embedded.h"
#include "store/connection.h"

#include <string.h>

#define MIGRATIONS "src/store/migrations/"

/* 0 for a file that is not a migration. */
static int64_t migration_number(const PtEmbeddedFile *file)
{
    return g_str_has_prefix(file->path, MIGRATIONS) ? g_ascii_strtoll(file->path + strlen(MIGRATIONS), NULL, 10) : 0;
}

int64_t pt_store_latest_format(void)
{
    int64_t latest = 0;
    for (const PtEmbeddedFile *file = pt_embedded_files(); file->path; file++)
        latest = MAX(latest, migration_number(file));
    return latest;
}

bool pt_store_read_format(PtStore *store, int64_t *format, GError **error)
{
    if (!store->backend->read_format(store, format, error))
        return false;
    if (*format > pt_store_latest_format())
        return pt_fail(error, PT_ERROR_NEWER,
                       "%s: the store has format %" G_GINT64_FORMAT ", newer than this program's %" G_GINT64_FORMAT
                       "; upgrade Portent",
                       store->path, *format, pt_store_latest_format());
    return true;
}

bool pt_store_migrate(PtStore *store, GError **error)
{
    if (store->as_found)
        return true;
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    int64_t format = 0; /* read under the lock: another process may just have done the work */
    if (!transaction || !pt_store_read_format(store, &format, error))
        return false;

    for (const PtEmbeddedFile *file = pt_embedded_files(); file->path; file++) {
        int64_t number = migration_number(file);
        if (number > format && !store->backend->apply_migration(store, file->start, number, error))
            return false;
    }
    return pt_transaction_commit(transaction, error);
}
