#include "store/store.h"
#include "harness.h"

#include <glib/gstdio.h>

static PtStore *open_store(const char *name, PtStoreMode mode)
{
    g_autoptr(GError) error = NULL;
    PtStore *store = pt_store_open(pt_test_path(name), mode, &error);
    g_assert_no_error(error);
    return store;
}

static bool add_row(PtStore *store, const char *pattern, GError **error)
{
    return pt_store_execute(store, "INSERT INTO mutes VALUES ('p', '', ?1, 0)", PT_VALUES(PT_TEXT(pattern)), error);
}

static int64_t count_rows(PtStore *store)
{
    int64_t count = -1;
    g_assert_true(pt_store_select_int(store, "SELECT count(*) FROM mutes", NULL, &count, NULL));
    return count;
}

PT_TEST(values_come_back_as_they_went_in)
{
    g_autoptr(PtStore) store = open_store("s.db", PT_STORE_CREATE);
    g_autoptr(GBytes) bytes = g_bytes_new("a\0b", 3);
    g_autoptr(PtQuery) query = pt_store_query(
        store, "SELECT ?1, ?2, ?3, ?4, ?5",
        PT_VALUES(PT_INT(G_MININT64), PT_REAL(0.25), PT_TEXT("'; DROP TABLE runs"), PT_BYTES(bytes), PT_NULL));
    g_assert_true(pt_query_next(query));
    g_assert_cmpint(pt_query_int(query, 0), ==, G_MININT64);
    g_assert_cmpfloat(pt_query_real(query, 1), ==, 0.25);
    g_assert_cmpstr(pt_query_text(query, 2), ==, "'; DROP TABLE runs");
    g_autoptr(GBytes) copy = pt_query_copy_bytes(query, 3);
    g_assert_true(g_bytes_equal(copy, bytes));
    g_assert_null(pt_query_copy_bytes(query, 4));
    g_assert_false(pt_query_next(query));
    g_assert_true(pt_query_check(query, NULL));
}

PT_TEST(only_committed_transactions_last)
{
    g_autoptr(PtStore) store = open_store("s.db", PT_STORE_CREATE);
    g_autoptr(PtTransaction) outer = pt_store_begin(store, NULL);
    g_assert_true(add_row(store, "kept", NULL));
    PtTransaction *inner = pt_store_begin(store, NULL);
    g_assert_true(add_row(store, "dropped", NULL));
    pt_transaction_free(inner);
    g_assert_true(pt_transaction_commit(outer, NULL));

    PtTransaction *abandoned = pt_store_begin(store, NULL);
    g_assert_true(add_row(store, "dropped too", NULL));
    pt_transaction_free(abandoned);
    g_assert_cmpint(count_rows(store), ==, 1);
}

PT_TEST(a_reader_creates_nothing_and_cannot_write)
{
    g_autoptr(PtStore) store = open_store("s.db", PT_STORE_READ);
    g_assert_cmpint(count_rows(store), ==, 0);
    g_assert_false(add_row(store, "x", NULL));
    g_assert_false(g_file_test(pt_test_path("s.db"), G_FILE_TEST_EXISTS));
}

PT_TEST(the_file_is_complete_while_another_connection_stays_open)
{
    g_autoptr(PtStore) staying = open_store("odd ?#% name.db", PT_STORE_CREATE);
    PtStore *leaving = open_store("odd ?#% name.db", PT_STORE_UPDATE);
    g_assert_true(add_row(leaving, "x", NULL));
    pt_store_free(leaving);

    g_autofree char *contents = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(pt_test_path("odd ?#% name.db"), &contents, &size, NULL));
    pt_test_write("copy.db", contents, (gssize)size);
    g_autoptr(PtStore) copy = open_store("copy.db", PT_STORE_READ);
    g_assert_cmpint(count_rows(copy), ==, 1);
    g_assert_cmpint(count_rows(staying), ==, 1);
}

PT_TEST(a_full_disk_is_one_error_and_loses_nothing)
{
    g_autoptr(PtStore) store = open_store("s.db", PT_STORE_CREATE);
    g_assert_true(add_row(store, "before", NULL));
    g_assert_true(pt_store_execute(store, "PRAGMA max_page_count = 1", NULL, NULL));
    g_autofree char *large = g_strnfill(1 << 20, 'x');
    g_autoptr(GError) error = NULL;
    PtTransaction *transaction = pt_store_begin(store, NULL);
    g_assert_false(add_row(store, large, &error));
    pt_transaction_free(transaction);

    g_assert_nonnull(g_strrstr(error->message, "the disk is full"));
    g_assert_true(add_row(store, "after", NULL));
    g_assert_cmpint(count_rows(store), ==, 2);
}
