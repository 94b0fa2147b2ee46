/* Messages and the work queue, on both databases. */
#include "store/notify.h"
#include "store/work.h"
#include "stores.h"

#define HOUR G_TIME_SPAN_HOUR

static void collect(const char *message, void *queue)
{
    g_async_queue_push(queue, g_strdup(message ? message : "(gap)"));
}

static void assert_next(GAsyncQueue *queue, const char *expected)
{
    g_autofree char *message = g_async_queue_timeout_pop(queue, G_TIME_SPAN_MINUTE);
    g_assert_cmpstr(message, ==, expected);
}

PT_TEST(messages_of_any_size_arrive_in_order_once_committed)
{
    g_autoptr(GAsyncQueue) queue = g_async_queue_new_full(g_free);
    g_autoptr(PtStorePool) pool = pt_store_pool_open(pt_test_store(), 1, NULL);
    G_GNUC_UNUSED g_autoptr(PtSubscription) subscription = pt_store_pool_subscribe(pool, "News", collect, queue, NULL);
    g_autoptr(PtStore) store = pt_store_pool_take(pool, "p", NULL);
    g_autoptr(GString) large = g_string_new(NULL);
    while (large->len < 30000)
        g_string_append(large, "€\xFF");

    g_autoptr(PtTransaction) outer = pt_store_begin(store, NULL);
    const char *const sent[] = {"same", "same", large->str, ""};
    for (size_t i = 0; i < G_N_ELEMENTS(sent); i++)
        g_assert_true(pt_store_publish(store, "News", sent[i], NULL));
    PtTransaction *inner = pt_store_begin(store, NULL);
    g_assert_true(pt_store_publish(store, "News", "undone", NULL));
    pt_transaction_free(inner);
    g_assert_true(pt_store_publish(store, "other", "elsewhere", NULL));
    g_assert_null(g_async_queue_try_pop(queue));
    g_assert_true(pt_transaction_commit(outer, NULL));
    g_assert_true(pt_store_publish(store, "News", "alone", NULL));

    for (size_t i = 0; i < G_N_ELEMENTS(sent); i++)
        assert_next(queue, sent[i]);
    assert_next(queue, "alone");
    if (!pt_store_is_url(pt_test_store()))
        return;

    g_autoptr(PtStore) breaker = pt_test_open_store();
    g_autoptr(GError) error = NULL;
    PtTransaction *cut = pt_store_begin(store, NULL);
    g_assert_true(pt_test_add_row(store, "lost", NULL));
    g_assert_true(pt_store_execute(breaker,
                                   "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
                                   " WHERE datname = current_database() AND pid <> pg_backend_pid()",
                                   NULL, NULL));
    g_assert_false(pt_test_add_row(store, "lost too", &error));
    g_assert_error(error, PT_ERROR, PT_ERROR_UNAVAILABLE);
    g_assert_false(pt_test_add_row(store, "not on a new connection", NULL));
    g_assert_false(pt_transaction_commit(cut, NULL));
    pt_transaction_free(cut);
    assert_next(queue, "(gap)");
    g_assert_true(pt_store_publish(store, "News", "again", NULL));
    assert_next(queue, "again");
    g_assert_cmpint(pt_test_count_rows(store), ==, 0);
}

static PtWork *claim(PtStore *store, int64_t lease)
{
    PtWork *work = NULL;
    g_autoptr(GError) error = NULL;
    pt_work_claim(store, "kind", lease, &work, &error);
    g_assert_no_error(error);
    return work;
}

PT_TEST(work_added_while_it_is_done_is_done_once_more)
{
    g_autoptr(PtStore) store = pt_test_open_store();
    g_assert_true(pt_work_add(store, "p", "kind", "a", "late", HOUR, NULL));
    g_assert_true(pt_work_ensure(store, "p", "kind", "a", "ignored", 0, NULL));
    g_assert_null(claim(store, HOUR));
    g_assert_true(pt_work_add(store, "p", "kind", "a", "now", 0, NULL));
    g_autoptr(PtWork) first = claim(store, HOUR);
    g_assert_cmpstr(first->detail, ==, "now");

    g_assert_true(pt_work_add(store, "p", "kind", "a", NULL, 0, NULL));
    g_assert_null(claim(store, HOUR));
    g_assert_true(pt_work_finish(store, first, NULL));
    g_autoptr(PtWork) second = claim(store, HOUR);
    g_assert_cmpint(second->attempts, ==, 1);
    g_assert_true(pt_work_finish(store, second, NULL));
    g_assert_null(claim(store, HOUR));
}

PT_TEST(an_expired_lease_passes_on_and_failures_back_off)
{
    g_autoptr(PtStore) store = pt_test_open_store();
    g_assert_true(pt_work_add(store, "p", "kind", "a", NULL, 0, NULL));
    g_autoptr(PtWork) dead = claim(store, 0);
    g_autoptr(PtWork) heir = claim(store, HOUR);
    g_assert_cmpint(heir->attempts, ==, 2);
    bool held = true;
    g_assert_true(pt_work_renew(store, dead, 0, &held, NULL) && !held);
    g_assert_true(pt_work_finish(store, dead, NULL));
    g_assert_true(pt_work_renew(store, heir, HOUR, &held, NULL) && held);

    heir->attempts = 10;
    g_assert_true(pt_work_retry(store, heir, NULL));
    int64_t due = 0;
    g_assert_true(pt_store_select_int(store, "SELECT due_at FROM work", NULL, &due, NULL));
    g_assert_cmpint(ABS(due - g_get_real_time() - 512 * G_TIME_SPAN_SECOND), <, G_TIME_SPAN_MINUTE);
}

static void *work_off(void *done)
{
    g_autoptr(PtStore) store = pt_test_open_store();
    for (PtWork *work; (work = claim(store, HOUR)); pt_work_free(work)) {
        g_atomic_int_inc((int *)done + g_ascii_strtoll(work->key, NULL, 10));
        g_assert_true(pt_work_finish(store, work, NULL));
    }
    return NULL;
}

PT_TEST(each_piece_goes_to_one_worker)
{
    g_autoptr(PtStore) store = pt_test_open_store();
    int done[60] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(done); i++) {
        g_autofree char *key = g_strdup_printf("%zu", i);
        g_assert_true(pt_work_add(store, "p", "kind", key, NULL, 0, NULL));
    }
    GThread *other = g_thread_new("worker", work_off, done);
    work_off(done);
    g_thread_join(other);
    for (size_t i = 0; i < G_N_ELEMENTS(done); i++)
        g_assert_cmpint(done[i], ==, 1);
}
