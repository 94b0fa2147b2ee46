/* Stands in for core/ and api/ in a build without libmicrohttpd's headers. */
#include "base/optional.h"
#include "library_list.h"
#include "server/server.h"

#if !PT_WITH_MICROHTTPD
PtServer *pt_server_new(G_GNUC_UNUSED const PtServerOptions *options, GError **error)
{
    pt_library_refuse(PT_LIBRARY_MICROHTTPD, error);
    return NULL;
}

void pt_server_free(G_GNUC_UNUSED PtServer *server)
{
}

const char *pt_server_url(G_GNUC_UNUSED const PtServer *server)
{
    g_assert_not_reached();
}

void pt_server_run(G_GNUC_UNUSED PtServer *server)
{
    g_assert_not_reached();
}
#endif
