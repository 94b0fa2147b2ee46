#include "base/suggest.h"
#include "cli/storage.h"
#include "cli/team.h"
#include "logs/runs/history.h"

/* The outcome may come before or after the run. */
static bool read_arguments(PtCall *call, PtOutcome *outcome, const char **name, GError **error)
{
    const char *const *arguments = pt_call_arguments(call);
    for (int i = 0; arguments[i]; i++) {
        if (*arguments[i] && pt_outcome_parse(arguments[i], outcome)) {
            *name = arguments[1 - i];
            return true;
        }
    }
    g_autofree char *hint = pt_suggest_choice(arguments[0], "pass|fail|cancelled|unknown");
    return pt_fail(error, PT_ERROR_USAGE, "the outcome must be pass, fail, cancelled or unknown, not \"%s\"%s",
                   arguments[0], hint);
}

static bool run(PtCall *call, GError **error)
{
    PtOutcome outcome = PT_OUTCOME_UNKNOWN;
    const char *name = NULL;
    if (!read_arguments(call, &outcome, &name, error))
        return false;
    g_autoptr(PtStore) store = pt_call_open_store(call, PT_STORE_UPDATE, NULL, error);
    if (!store)
        return false;
    g_autoptr(PtRun) found = pt_call_find_own_run(call, store, name, PT_NEED_RUNS, error);
    if (!found || !pt_run_set_outcome(store, found, outcome, PT_OUTCOME_FROM_MARK, error) ||
        !pt_history_learn(store, found->project, found->job, found->lineage, error))
        return false;
    if (pt_outcome_teaches(outcome) && (!found->complete || found->stopped))
        pt_cli_warn("this run was not recorded to its end, so it teaches nothing");

    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_text(pt_output_field(out, "id"), found->id);
    pt_output_text(pt_output_field(out, "job"), found->job);
    pt_output_text(pt_output_field(out, "outcome"), pt_outcome_name(outcome));
    pt_output_text(pt_output_field(out, "was"), pt_outcome_name(found->outcome));
    return pt_output_finish(out, error);
}

const PtCommand pt_command_logs_mark = {
    .name = "logs mark",
    .arguments = "OUTCOME [RUN]",
    .first_choices = "pass|fail|cancelled|unknown",
    .summary = "Give or correct the outcome of a stored run",
    .description = "OUTCOME is pass, fail, cancelled or unknown; the last two teach nothing. Without RUN it marks\n"
                   "the latest run or, within a CI job, that job's own.\n"
                   "\n"
                   "  portent logs mark fail --job nightly",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_STORE | PT_TAKES_JOB | PT_TAKES_RUN | PT_TAKES_FORMAT,
    .min_arguments = 1,
    .max_arguments = 2,
    .run = run,
};
