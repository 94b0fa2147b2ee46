#include "app/team/address.h"

#include "app/team/client.h"

char *pt_address_recall(PtStore *store)
{
    g_autoptr(PtQuery) query = pt_store_query(store, "SELECT coalesce(stated, reached) FROM mirror_address", NULL);
    return pt_query_next(query) ? pt_query_copy_text(query, 0) : NULL;
}

bool pt_address_install(PtStore *mirror, const char *url, GError **error)
{
    g_autofree char *known = pt_address_recall(mirror);
    return known || (pt_store_execute(
                         mirror, "CREATE TABLE IF NOT EXISTS mirror_address (reached TEXT PRIMARY KEY, stated TEXT)",
                         NULL, error) &&
                     pt_store_execute(mirror, "INSERT INTO mirror_address (reached) VALUES (?1) ON CONFLICT DO NOTHING",
                                      PT_VALUES(PT_TEXT(url)), error));
}

bool pt_address_note(PtStore *mirror, const char *stated, GError **error)
{
    g_autofree char *url = stated ? pt_client_address(stated, NULL) : NULL;
    const PtSqlValue *values = PT_VALUES(PT_TEXT(url));
    int64_t differs = 0; /* reading takes no lock */
    return pt_store_select_int(mirror, "SELECT 1 FROM mirror_address WHERE stated IS NOT ?1", values, &differs,
                               error) &&
           (!differs || pt_store_execute(mirror, "UPDATE mirror_address SET stated = ?1", values, error));
}
