/* Stands in for http_exchange.c in a build without libcurl's headers. */
#include "base/optional.h"
#include "library_list.h"
#include "providers/http_exchange.h"

#if !PT_WITH_CURL
PtHttpPool *pt_http_pool_new(GError **error)
{
    pt_library_refuse(PT_LIBRARY_CURL, error);
    return NULL;
}

void pt_http_pool_free(G_GNUC_UNUSED PtHttpPool *pool)
{
}

PtHttpReply *pt_http_exchange(G_GNUC_UNUSED PtHttpPool *pool, G_GNUC_UNUSED PtHttpExchange *exchange, GError **error)
{
    pt_library_refuse(PT_LIBRARY_CURL, error);
    return NULL;
}
#endif
