/* Stands in for postgres/ in a build without libpq's headers. */
#include "base/optional.h"
#include "library_list.h"
#include "store/connection.h"

#if !PT_WITH_PQ
static bool refuse(G_GNUC_UNUSED PtStore *store, G_GNUC_UNUSED const char *url, G_GNUC_UNUSED PtStoreMode mode,
                   GError **error)
{
    pt_library_refuse(PT_LIBRARY_PQ, error);
    return false;
}

static void close_nothing(G_GNUC_UNUSED PtStore *store)
{
}

const PtBackend pt_pg_backend = {.store_size = sizeof(PtStore), .open = refuse, .close = close_nothing};
#endif
