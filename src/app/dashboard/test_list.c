#include "app/dashboard/test_list.h"

#include "base/compare.h"
#include "suites/history/flaky.h"
#include "suites/history/history.h"

#include <string.h>

static int by_duration(gconstpointer first, gconstpointer second)
{
    const PtKnownTest *a = *(PtKnownTest *const *)first, *b = *(PtKnownTest *const *)second;
    float longer = b->past.record.seconds - a->past.record.seconds;
    return longer != 0 ? PT_COMPARE(longer, 0) : strcmp(a->name, b->name);
}

static json_t *describe_slowest(const PtSuiteMemory *memory, double *total)
{
    g_autoptr(GPtrArray) timed = g_ptr_array_new();
    for (uint32_t i = 0; i < memory->tests->len; i++) {
        PtKnownTest *test = pt_known_test(memory, i);
        if (test->past.record.seconds > 0) {
            *total += test->past.record.seconds;
            g_ptr_array_add(timed, test);
        }
    }
    g_ptr_array_sort(timed, by_duration);
    json_t *slow = json_array();
    for (guint i = 0; i < MIN(timed->len, PT_MOST_LISTED_TESTS); i++) {
        const PtKnownTest *test = timed->pdata[i];
        const PtTestRecord *record = &test->past.record;
        json_array_append_new(slow,
                              json_pack("{so sf sf sI sI}", "test", pt_json_text(test->name), "seconds",
                                        (double)record->seconds, "last_seconds", (double)record->last_seconds, "runs",
                                        (json_int_t)record->runs, "failures", (json_int_t)record->failures));
    }
    return slow;
}

static json_t *make(PtStore *store, const char *project, GError **error)
{
    g_autoptr(GPtrArray) tests = pt_flaky_tests_find(store, project, NULL, error);
    g_autoptr(PtSuiteMemory) memory = tests ? pt_suite_history_load(store, project, "", error) : NULL;
    if (!memory)
        return NULL;
    json_t *flaky = json_array();
    for (guint i = 0; i < MIN(tests->len, PT_MOST_LISTED_TESTS); i++)
        json_array_append_new(flaky, pt_flaky_test_to_json(tests->pdata[i]));
    double seconds = 0;
    json_t *slow = describe_slowest(memory, &seconds);
    return json_pack("{sI so sI so so}", "tests", (json_int_t)memory->tests->len, "seconds", pt_json_number(seconds),
                     "flaky_count", (json_int_t)tests->len, "flaky", flaky, "slow", slow);
}

/* Large is 100 reports, or 10,000 results. A merge brings reports of any age, so the stamp counts all of them. */
const PtDigest pt_digest_of_tests = {
    "tests",
    "SELECT count(*) + coalesce(max(stored_at), 0), CASE WHEN count(*) >= 100 OR sum(tests) >= 10000 THEN 1 ELSE 0 END "
    "FROM test_parts WHERE project = ?1",
    make,
};

json_t *pt_test_list_load(PtStore *store, const char *project, int64_t limit, GError **error)
{
    json_t *list = pt_digest_load(store, project, &pt_digest_of_tests, error);
    list = json_is_null(list) ? make(store, project, error) : list;
    for (const char *const *name = PT_NAMES("flaky", "slow"); *name; name++)
        for (json_t *tests = json_object_get(list, *name); json_array_size(tests) > (size_t)limit;)
            json_array_remove(tests, json_array_size(tests) - 1);
    return list;
}
