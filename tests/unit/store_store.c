#include "stores.h"

#include <glib/gstdio.h>

static PtStore *open_store(const char *name, PtStoreMode mode)
{
    g_autoptr(GError) error = NULL;
    PtStore *store = pt_store_open(pt_test_path(name), mode, &error);
    g_assert_no_error(error);
    return store;
}

PT_TEST(a_reader_creates_nothing_and_cannot_write)
{
    g_autoptr(PtStore) store = open_store("s.db", PT_STORE_READ);
    g_assert_cmpint(pt_test_count_rows(store), ==, 0);
    g_assert_false(pt_test_add_row(store, "x", NULL));
    g_assert_false(g_file_test(pt_test_path("s.db"), G_FILE_TEST_EXISTS));
}

PT_TEST(the_file_is_complete_while_another_connection_stays_open)
{
    g_autoptr(PtStore) staying = open_store("odd ?#% name.db", PT_STORE_CREATE);
    PtStore *leaving = open_store("odd ?#% name.db", PT_STORE_UPDATE);
    g_assert_true(pt_test_add_row(leaving, "x", NULL));
    pt_store_free(leaving);

    g_autofree char *contents = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(pt_test_path("odd ?#% name.db"), &contents, &size, NULL));
    pt_test_write("copy.db", contents, (gssize)size);
    g_autoptr(PtStore) copy = open_store("copy.db", PT_STORE_READ);
    g_assert_cmpint(pt_test_count_rows(copy), ==, 1);
    g_assert_cmpint(pt_test_count_rows(staying), ==, 1);
}

PT_TEST(a_full_disk_is_one_error_and_loses_nothing)
{
    g_autoptr(PtStore) store = open_store("s.db", PT_STORE_CREATE);
    g_assert_true(pt_test_add_row(store, "before", NULL));
    g_assert_true(pt_store_execute(store, "PRAGMA max_page_count = 1", NULL, NULL));
    g_autofree char *large = g_strnfill(1 << 20, 'x');
    g_autoptr(GError) error = NULL;
    PtTransaction *transaction = pt_store_begin(store, NULL);
    g_assert_false(pt_test_add_row(store, large, &error));
    pt_transaction_free(transaction);

    g_assert_nonnull(g_strrstr(error->message, "the disk is full"));
    g_assert_true(pt_test_add_row(store, "after", NULL));
    g_assert_cmpint(pt_test_count_rows(store), ==, 2);
}
