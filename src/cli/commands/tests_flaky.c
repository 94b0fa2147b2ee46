#include "cli/command.h"
#include "cli/team.h"
#include "suites/history/flaky.h"

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtStore) store = pt_call_open_store(call, PT_STORE_READ, &(PtNeeds){.what = PT_NEED_FLAKY}, error);
    g_autoptr(GPtrArray) tests = store ? pt_flaky_tests_find(store, pt_call_context(call)->project, NULL, error) : NULL;
    if (!tests)
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_int(pt_output_field(out, "flaky"), tests->len);
    const char *const *columns = PT_NAMES("test", "passed_on_retry", "passed_on_same_commit", "lone_failures", "runs",
                                          "latest_build", "message");
    pt_output_table(out, "tests", columns);
    for (guint i = 0; i < tests->len; i++) {
        g_autoptr(json_t) test = pt_flaky_test_to_json(tests->pdata[i]);
        for (const char *const *column = columns; *column; column++) {
            json_t *value = json_object_get(test, *column);
            if (json_is_integer(value))
                pt_output_int(out, json_integer_value(value));
            else
                pt_output_text(out, json_string_value(value));
        }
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
