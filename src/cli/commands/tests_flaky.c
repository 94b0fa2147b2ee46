#include "cli/command.h"
#include "suites/history/flaky.h"

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtStore) store = pt_store_open(pt_call_store_path(call), PT_STORE_READ, error);
    g_autoptr(GPtrArray) tests = store ? pt_flaky_tests_find(store, pt_call_context(call)->project, NULL, error) : NULL;
    if (!tests)
        return false;
    g_autoptr(PtOutput) out = pt_output_new(stdout, pt_call_format(call));
    pt_output_int(pt_output_field(out, "flaky"), tests->len);
    pt_output_table(out, "tests",
                    PT_NAMES("test", "passed_on_retry", "passed_on_same_commit", "lone_failures", "runs",
                             "latest_build", "message"));
    for (guint i = 0; i < tests->len; i++) {
        const PtFlakyTest *test = tests->pdata[i];
        pt_output_text(out, test->name);
        pt_output_int(out, test->retried);
        pt_output_int(out, test->same_commit);
        pt_output_int(out, test->lone_failures);
        pt_output_int(out, test->runs);
        pt_output_text(out, test->build);
        pt_output_text(out, test->message);
    }
    return pt_output_finish(out, error);
}

const PtCommand pt_command_tests_flaky = {
    .name = "tests flaky",
    .summary = "List flaky tests with the evidence",
    .description =
        "A test is listed if it failed and then passed on a retry, if it failed and passed on one commit, or "
        "if it keeps failing once between two passes on the default branch.",
    .topic = PT_TOPIC_TESTS,
    .takes = PT_TAKES_STORE | PT_TAKES_FORMAT,
    .run = run,
};
