#include "harness.h"
#include "suites/order/ranker.h"

/* Of three tests, the first fails in every build. Leaves the slate filled for the next. */
static PtSuiteMemory *steady_project(PtSlate *slate)
{
    PtSuiteMemory *memory = pt_suite_memory_new();
    g_autoptr(PtBuild) build = pt_build_new();
    pt_build_add_test(build, (PtBuildTest){.name = "broken", .seconds = 1, .outcome = PT_RAN_FAILED});
    pt_build_add_test(build, (PtBuildTest){.name = "sound", .seconds = 1, .outcome = PT_RAN_PASSED});
    pt_build_add_test(build, (PtBuildTest){.name = "solid", .seconds = 1, .outcome = PT_RAN_PASSED});
    for (int i = 0; i < 16; i++) {
        pt_slate_fill(slate, memory, build);
        pt_slate_learn(slate, memory, build);
    }
    pt_slate_fill(slate, memory, build);
    return memory;
}

PT_TEST(a_harmful_source_is_dropped)
{
    g_autoptr(PtSlate) slate = pt_slate_new();
    g_autoptr(PtSuiteMemory) memory = steady_project(slate);
    g_autoptr(PtSuiteMemory) contrary = pt_suite_memory_new();
    contrary->past.order.builds = 10;
    contrary->past.order.pull[PT_TEST_RECENCY] = -1000;
    g_autoptr(PtRanker) ranker = pt_ranker_new(&(PtSuiteModel){.order = pt_test_start_weights}, "auto");
    pt_ranker_add_source(ranker, "contrary", contrary);

    float shares[3];
    pt_ranker_shares(ranker, memory, slate, shares);
    const PtOrderSource *source = ranker->sources->pdata[0];
    g_assert_false(source->kept);
    g_assert_cmpfloat(source->gain, <, -0.5);
    g_assert_cmpfloat(shares[0], >, 0.9F);
}

PT_TEST(a_model_that_loses_the_replay_is_not_used)
{
    g_autoptr(PtSlate) slate = pt_slate_new();
    g_autoptr(PtSuiteMemory) memory = steady_project(slate);
    g_autoptr(PtRanker) ranker = pt_ranker_new(&(PtSuiteModel){.order = {{[PT_TEST_RECENCY] = -5}}}, "auto");

    float shares[3];
    pt_ranker_shares(ranker, memory, slate, shares);
    g_assert_cmpint(ranker->method, ==, PT_METHOD_HEURISTIC);
    g_assert_cmpfloat(shares[0], >, 0.9F);
}
