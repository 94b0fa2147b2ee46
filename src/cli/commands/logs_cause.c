#include "base/suggest.h"
#include "cli/storage.h"
#include "cli/team.h"
#include "logs/runs/cause_marks.h"

static bool read_mark(const char *const *arguments, PtCauseMark *mark, GError **error)
{
    if (!arguments[2] || !g_ascii_string_to_signed(arguments[1], 10, 1, G_MAXINT64, &mark->line, NULL))
        return pt_fail(error, PT_ERROR_USAGE, "after the run, give a line's number and then right, wrong or withdraw");
    for (mark->vote = PT_VOTE_WRONG; mark->vote <= PT_VOTE_RIGHT; mark->vote++)
        if (!g_ascii_strcasecmp(arguments[2], mark->vote ? pt_vote_name(mark->vote) : "withdraw"))
            return true;
    g_autofree char *hint = pt_suggest_choice(arguments[2], "right|wrong|withdraw");
    return pt_fail(error, PT_ERROR_USAGE, "the mark must be right, wrong or withdraw, not \"%s\"%s", arguments[2],
                   hint);
}

static bool run(PtCall *call, GError **error)
{
    const char *const *arguments = pt_call_arguments(call);
    PtCauseMark given = {0};
    if (arguments[1] && !read_mark(arguments, &given, error))
        return false;
    g_autoptr(PtStore) store = pt_call_open_store(call, PT_STORE_UPDATE, NULL, error);
    g_autoptr(PtRun) found = store ? pt_call_find_run(call, store, arguments[0], PT_NEED_LOGS, error) : NULL;
    if (!found || (given.line && !pt_cause_mark_set(store, found, given.line, given.vote, error)))
        return false;
    g_autoptr(GArray) marks = pt_cause_marks_list(store, found, error);
    if (!marks)
        return false;

    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_table(out, "marks", PT_NAMES("line", "mark", "text"));
    for (guint i = 0; i < marks->len; i++) {
        const PtCauseMark *mark = &g_array_index(marks, PtCauseMark, i);
        pt_output_int(out, mark->line);
        pt_output_text(out, pt_vote_name(mark->vote));
        pt_output_text(out, mark->text);
    }
    return pt_output_finish(out, error);
}

const PtCommand pt_command_logs_cause = {
    .name = "logs cause",
    .arguments = "RUN [LINE right|wrong|withdraw]",
    .summary = "Mark a line of a stored run as the right or a wrong cause",
    .description = "Later rankings of causes in the project learn from it. Any line of the log may be marked.\n"
                   "It prints the run's marks.\n"
                   "\n"
                   "  portent logs cause 3f2a91c07be4 812 right",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_STORE | PT_TAKES_JOB | PT_TAKES_FORMAT,
    .min_arguments = 1,
    .max_arguments = 3,
    .run = run,
};
