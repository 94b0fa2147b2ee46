#include "app/merge.h"
#include "harness.h"

PT_TEST(merge_knows_every_table)
{
    g_autoptr(PtStore) store = pt_store_open("/nonexistent/store.db", PT_STORE_READ, NULL);
    g_autoptr(PtQuery) tables = pt_store_query(store, "SELECT name FROM sqlite_schema WHERE type = 'table'", NULL);
    int count = 0;
    for (; pt_query_next(tables); count++)
        if (!pt_merge_knows_table(pt_query_text(tables, 0)))
            g_test_fail_printf("src/app/merge.c must merge the table %s or list it as a cache",
                               pt_query_text(tables, 0));
    g_assert_cmpint(count, >, 5);
    g_assert_false(pt_merge_knows_table("a_later_table"));
}
