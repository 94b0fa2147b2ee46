#include "cli/storage.h"
#include "cli/team.h"
#include "logs/runs/log_text.h"

static const PtOption options[] = {
    {.name = "run", .kind = PT_OPTION_TEXT, .value_name = "RUN", .help = "The same as the argument"},
    {.name = "number", .kind = PT_OPTION_FLAG, .help = "Number the lines", .letter = 'n'},
    {.name = "raw", .kind = PT_OPTION_FLAG, .help = "The stored bytes, with their colours and CI commands"},
    {0},
};

static bool run(PtCall *call, GError **error)
{
    PtLogTextOptions text = {.raw = pt_call_flag(call, "raw"), .numbered = pt_call_flag(call, "number")};
    if (text.raw && text.numbered)
        return pt_fail(error, PT_ERROR_USAGE, "give --raw or --number, not both");
    const char *name = pt_call_argument_count(call) ? pt_call_arguments(call)[0] : pt_call_text(call, "run");
    g_autoptr(PtStore) store = pt_call_open_store(call, PT_STORE_READ, NULL, error);
    g_autoptr(PtRun) found = store ? pt_call_find_run(call, store, name, PT_NEED_LOGS, error) : NULL;
    return found && pt_run_write_log(store, found, &text, stdout, error);
}

const PtCommand pt_command_logs_show = {
    .name = "logs show",
    .arguments = "[RUN]",
    .summary = "Print a stored log",
    .description = "Prints the redacted log of the latest run, line for line. RUN picks another: an id from\n"
                   "`portent logs list`, or the CI system's name for the run.",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_STORE | PT_TAKES_JOB,
    .options = options,
    .max_arguments = 1,
    .run = run,
};
