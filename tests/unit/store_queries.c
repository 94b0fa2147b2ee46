/* What both databases promise. */
#include "store/pool.h"
#include "stores.h"

#include <math.h>

PT_TEST(values_come_back_as_they_went_in)
{
    g_autoptr(PtStore) store = pt_test_open_store();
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
    g_autoptr(PtStore) store = pt_test_open_store();
    g_autoptr(PtTransaction) outer = pt_store_begin(store, NULL);
    g_assert_true(pt_test_add_row(store, "kept", NULL));
    PtTransaction *inner = pt_store_begin(store, NULL);
    g_assert_true(pt_test_add_row(store, "dropped", NULL));
    pt_transaction_free(inner);
    g_assert_true(pt_transaction_commit(outer, NULL));

    PtTransaction *abandoned = pt_store_begin(store, NULL);
    g_assert_true(pt_test_add_row(store, "dropped too", NULL));
    pt_transaction_free(abandoned);
    g_assert_cmpint(pt_test_count_rows(store), ==, 1);
}

PT_TEST(text_keeps_its_bytes_and_sorts_by_them)
{
    static const char *const texts[] = {"B", "_", "a", "caf\xE9 \xC3", "é", "\xF4\x8F\xBB\xA9", "\xFF"};
    g_autoptr(PtStore) store = pt_test_open_store();
    for (size_t i = G_N_ELEMENTS(texts); i-- > 0;)
        g_assert_true(pt_test_add_row(store, texts[i], NULL));
    g_autoptr(PtQuery) query =
        pt_store_query(store, "SELECT pattern FROM mutes WHERE job <> '?1' ORDER BY pattern", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_assert_true(pt_query_next(query));
        g_assert_cmpstr(pt_query_text(query, 0), ==, texts[i]);
    }
}

PT_TEST(sums_are_exact_and_numbers_read_as_any_type)
{
    g_autoptr(PtStore) store = pt_test_open_store();
    g_assert_true(pt_store_execute(store, "INSERT INTO mutes VALUES ('p', '', 'a', ?1), ('p', '', 'b', -1)",
                                   PT_VALUES(PT_INT(-9007199254740992)), NULL));
    g_autoptr(PtQuery) query = pt_store_query(store,
                                              "SELECT sum(regex), sum(CASE WHEN regex = -1 THEN regex * -100000000 "
                                              "END), avg(length(pattern) + 0.25), count(*) > 1, ?1 FROM mutes",
                                              PT_VALUES(PT_REAL(NAN)));
    g_assert_true(pt_query_next(query));
    g_assert_cmpint(pt_query_int(query, 0), ==, -9007199254740993);
    g_assert_cmpstr(pt_query_text(query, 1), ==, "100000000");
    g_assert_cmpfloat(pt_query_real(query, 2), ==, 1.25);
    g_assert_cmpint(pt_query_int(query, 3), ==, 1);
    g_assert_cmpint(pt_query_value(query, 4).type, ==, PT_SQL_NULL);
}

PT_TEST(a_failed_statement_spoils_nothing_else)
{
    g_autoptr(PtStore) store = pt_test_open_store();
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, NULL);
    g_assert_true(pt_test_add_row(store, "a", NULL));
    g_assert_false(pt_test_add_row(store, "a", NULL));
    for (int i = 0; i < 2; i++)
        g_assert_false(pt_store_execute(store, "SELECT * FROM nothing_here", NULL, NULL));
    g_assert_true(pt_test_add_row(store, "b", NULL));
    g_assert_true(pt_transaction_commit(transaction, NULL));
    g_assert_cmpint(pt_test_count_rows(store), ==, 2);
}

PT_TEST(a_batch_runs_whole_or_not_at_all_and_queries_nest)
{
    static const char insert[] = "INSERT INTO mutes VALUES ('p', '', ?1, 0) ON CONFLICT DO NOTHING";
    g_autoptr(PtStore) store = pt_test_open_store();
    g_autoptr(PtBatch) batch = pt_batch_new();
    for (int i = 0; i <= 300; i++) {
        g_autofree char *name = g_strdup_printf("%01000d", i % 300);
        pt_batch_add(batch, insert, PT_VALUES(PT_TEXT(name)));
    }
    g_assert_true(pt_batch_run(batch, store, NULL));
    g_assert_cmpint(pt_batch_changes(batch, 299), ==, 1);
    g_assert_cmpint(pt_batch_changes(batch, 300), ==, 0);

    pt_batch_add(batch, "DELETE FROM mutes", NULL);
    pt_batch_add(batch, insert, PT_VALUES(PT_NULL));
    pt_batch_add(batch, "SELECT 1", NULL);
    g_assert_false(pt_batch_run(batch, store, NULL));
    g_assert_true(pt_store_execute(store, "SELECT 1", NULL, NULL));

    g_autoptr(PtQuery) outer = pt_store_query(store, "SELECT pattern FROM mutes ORDER BY 1", NULL);
    int rows = 0;
    for (; pt_query_next(outer); rows++) {
        g_assert_cmpint(pt_test_count_rows(store), ==, 300);
        g_assert_cmpint(pt_query_int(outer, 0), ==, rows);
    }
    g_assert_cmpint(rows, ==, 300);
}

PT_TEST(a_snapshot_ignores_later_writes)
{
    g_autoptr(PtStore) reader = pt_test_open_store();
    g_autoptr(PtStore) writer = pt_test_open_store();
    G_GNUC_UNUSED g_autoptr(PtTransaction) snapshot = pt_store_begin_read(reader, NULL);
    g_assert_cmpint(pt_test_count_rows(reader), ==, 0);
    g_assert_true(pt_test_add_row(writer, "a", NULL));
    g_assert_cmpint(pt_test_count_rows(reader), ==, 0);
}

static void *count_up(void *pool)
{
    for (int i = 0; i < 15; i++) {
        g_autoptr(PtStore) store = pt_store_pool_take(pool, i % 3 ? "p" : NULL, NULL);
        g_autoptr(PtTransaction) transaction = i % 5 ? pt_store_begin(store, NULL) : NULL;
        int64_t count = 0;
        if (!transaction) {
            g_assert_true(pt_store_execute(store, "UPDATE mutes SET regex = regex + 1", NULL, NULL));
            continue;
        }
        g_assert_true(pt_store_select_int(store, "SELECT regex FROM mutes", NULL, &count, NULL));
        g_assert_true(pt_store_execute(store, "UPDATE mutes SET regex = ?1", PT_VALUES(PT_INT(count + 1)), NULL));
        g_assert_true(pt_transaction_commit(transaction, NULL));
    }
    return NULL;
}

PT_TEST(the_write_lock_loses_no_update)
{
    g_autoptr(PtStorePool) pool = pt_store_pool_open(pt_test_store(), 3, NULL);
    g_autoptr(PtStore) store = pt_test_open_store();
    g_assert_true(pt_test_add_row(store, "counter", NULL));
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("counter", count_up, pool);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    int64_t count = 0;
    g_assert_true(pt_store_select_int(store, "SELECT regex FROM mutes", NULL, &count, NULL));
    g_assert_cmpint(count, ==, 60);
}

/* SQLite has one writer, so there each ends before the next begins. */
PT_TEST(a_projects_lock_holds_up_neither_other_projects_nor_appends)
{
    g_autoptr(PtStorePool) pool = pt_store_pool_open(pt_test_store(), 3, NULL);
    g_autoptr(PtStore) first = pt_store_pool_take(pool, "other", NULL);
    g_autoptr(PtStore) second = pt_store_pool_take(pool, "p", NULL);
    g_autoptr(PtStore) appender = pt_store_pool_take(pool, "other", NULL);
    G_GNUC_UNUSED g_autoptr(PtTransaction) held = pt_store_is_url(pt_test_store()) ? pt_store_begin(first, NULL) : NULL;
    g_assert_true(pt_test_add_row(second, "a", NULL));
    g_autoptr(PtTransaction) append = pt_store_begin_append(appender, NULL);
    g_assert_true(pt_test_add_row(appender, "b", NULL));
    g_assert_true(pt_transaction_commit(append, NULL));
    g_assert_cmpint(pt_test_count_rows(first), ==, 2);
}

PT_TEST(an_inner_transaction_undoes_megabytes_of_changes)
{
    g_autoptr(PtStore) store = pt_test_open_store();
    g_autoptr(PtTransaction) outer = pt_store_begin(store, NULL);
    for (int i = 0; i < 4000; i++) {
        g_autofree char *name = g_strdup_printf("%01000d", i);
        g_assert_true(
            pt_store_execute(store, "INSERT INTO mutes VALUES ('p', '', ?1, 0)", PT_VALUES(PT_TEXT(name)), NULL));
    }
    PtTransaction *inner = pt_store_begin(store, NULL);
    g_assert_true(pt_store_execute(store, "DELETE FROM mutes WHERE project = 'p'", NULL, NULL));
    g_assert_cmpint(pt_test_count_rows(store), ==, 0);
    pt_transaction_free(inner);
    g_assert_true(pt_transaction_commit(outer, NULL));
    g_assert_cmpint(pt_test_count_rows(store), ==, 4000);
}
