#include "harness.h"
#include "suites/history/builds.h"
#include "suites/history/failures.h"

static void add(PtStore *store, const char *id, const char *lineage, const PtRan *outcomes)
{
    static const char *const names[] = {"inherited", "flaky", "fresh"};
    g_autoptr(PtBuild) build = pt_build_new();
    build->id = build->run = id;
    build->lineage = lineage;
    build->job = "unit";
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        pt_build_add_test(build, (PtBuildTest){.name = names[i], .seconds = 1, .outcome = outcomes[i]});
    g_assert_true(pt_builds_add(store, "p", build, NULL, NULL, NULL));
}

PT_TEST(a_runs_failures_say_which_are_not_its_own)
{
    g_autoptr(PtStore) store = pt_store_open("/nonexistent/store.db", PT_STORE_UPDATE, NULL);
    add(store, "1", "", (PtRan[]){PT_RAN_PASSED, PT_RAN_FLAKY, PT_RAN_FAILED});
    add(store, "2", "", (PtRan[]){PT_RAN_FAILED, PT_RAN_PASSED, PT_RAN_PASSED});
    add(store, "3", "topic", (PtRan[]){PT_RAN_FAILED, PT_RAN_FAILED, PT_RAN_FAILED});

    g_autoptr(GPtrArray) failures = pt_test_failures_find(store, &(PtTestRunFilter){"p", "unit", .run = "3"}, NULL);
    g_assert_cmpuint(failures->len, ==, 3);
    for (guint i = 0; i < failures->len; i++) {
        const PtTestFailure *failure = failures->pdata[i];
        g_assert_cmpint(failure->fails_on_default_branch, ==, g_str_equal(failure->name, "inherited"));
        g_assert_cmpint(failure->known_flaky, ==, g_str_equal(failure->name, "flaky"));
    }
    g_autoptr(GPtrArray) none = pt_test_failures_find(store, &(PtTestRunFilter){"p", "unit", .run = "4"}, NULL);
    g_assert_cmpuint(none->len, ==, 0);
}
