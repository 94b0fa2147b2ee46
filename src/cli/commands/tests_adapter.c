#include "base/suggest.h"
#include "cli/command.h"
#include "suites/runners/runners.h"

#define ADAPTERS "pytest|jest|rspec"

static bool run(PtCall *call, GError **error)
{
    const char *name = pt_call_arguments(call)[0], *source = pt_runner_adapter(pt_runner_find(name));
    g_autofree char *hint = pt_suggest_choice(name, ADAPTERS);
    if (!source)
        return pt_fail(error, PT_ERROR_USAGE, "there is no adapter for \"%s\"; only pytest, jest and rspec need one%s",
                       name, hint);
    return (fputs(source, stdout) >= 0 && fflush(stdout) == 0) || pt_fail_errno(error, "cannot write the adapter");
}

const PtCommand pt_command_tests_adapter = {
    .name = "tests adapter",
    .arguments = ADAPTERS,
    .first_choices = ADAPTERS,
    .summary = "Print the plugin that makes a runner keep Portent's order",
    .description = "The plugin reads the file that PORTENT_TEST_LIST names.\n"
                   "\n"
                   "  portent tests adapter pytest > portent_order.py\n"
                   "  PORTENT_TEST_LIST=order.txt python -m pytest -p portent_order",
    .topic = PT_TOPIC_TESTS,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
