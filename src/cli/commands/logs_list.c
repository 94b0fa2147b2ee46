#include "cli/command.h"
#include "cli/team.h"
#include "logs/runs/run.h"

#include <math.h>
#include <string.h>

enum {
    ROWS_FOR_PEOPLE = 30,
    SHORT_COMMIT = 10
};

static const PtOption options[] = {
    {.name = "branch", .kind = PT_OPTION_TEXT, .value_name = "NAME", .help = "Only runs of this branch"},
    {.name = "commit", .kind = PT_OPTION_TEXT, .value_name = "HASH", .help = "Only runs of this commit"},
    {.name = "outcome",
     .kind = PT_OPTION_TEXT,
     .value_name = "RESULT",
     .help = "Only runs that ended so",
     .choices = "pass|fail|cancelled|unknown"},
    {.name = "limit",
     .kind = PT_OPTION_INTEGER,
     .value_name = "N",
     .help = "At most this many, 0 for all; text shows 30 if not given",
     .letter = 'n'},
    {0},
};

static double seconds(int64_t microseconds)
{
    return microseconds ? (double)microseconds / G_USEC_PER_SEC : NAN;
}

static void write_run(PtOutput *out, const PtRun *run)
{
    bool brief = pt_output_format(out) == PT_FORMAT_TEXT;
    pt_output_text_len(out, run->id, brief ? PT_RUN_ID_SHORT : PT_RUN_ID_LENGTH);
    pt_output_text(out, run->job);
    pt_output_text(out, run->name);
    pt_output_text(out, pt_outcome_name(run->outcome));
    pt_output_date(out, floor(seconds(run->started_at)));
    pt_output_duration(out, seconds(run->ended_at) - seconds(run->started_at));
    pt_output_int(out, run->lines);
    if (run->alert_at)
        pt_output_int(out, run->alert_line);
    else
        pt_output_missing(out);
    pt_output_text(out, run->branch);
    if (brief && run->commit)
        pt_output_text_len(out, run->commit, strnlen(run->commit, SHORT_COMMIT));
    else
        pt_output_text(out, run->commit);
    if (brief)
        return;
    pt_output_int(out, run->attempt);
    pt_output_int(out, run->steps);
    pt_output_size(out, (uint64_t)run->bytes);
    pt_output_date(out, seconds(run->alert_at));
    pt_output_text(out, run->pull_request);
    pt_output_text(out, run->url);
}

#define BRIEF_COLUMNS "id", "job", "run", "outcome", "started_at", "duration", "lines", "alert_line", "branch", "commit"

static bool run(PtCall *call, GError **error)
{
    bool brief = pt_call_format(call) == PT_FORMAT_TEXT;
    int64_t limit = brief && !pt_call_given(call, "limit") ? ROWS_FOR_PEOPLE : pt_call_integer(call, "limit");
    PtRunFilter filter = {
        .project = pt_call_context(call)->project,
        .job = pt_call_named_job(call),
        .branch = pt_call_text(call, "branch"),
        .commit = pt_call_text(call, "commit"),
        .outcome = pt_call_text(call, "outcome"),
        .limit = limit ? limit + 1 : 0,
    };
    g_autoptr(PtStore) store = pt_call_open_store(call, PT_STORE_READ, &(PtNeeds){PT_NEED_RUNS, .runs = filter}, error);
    g_autoptr(GPtrArray) runs = store ? pt_runs_list(store, &filter, error) : NULL;
    if (!runs)
        return false;

    g_autoptr(PtOutput) out = pt_call_output(call);
    bool more = limit && runs->len > limit;
    if (!brief)
        pt_output_table(out, "runs",
                        PT_NAMES(BRIEF_COLUMNS, "attempt", "steps", "bytes", "alert_at", "pull_request", "url"));
    else if (runs->len)
        pt_output_table(out, "runs", PT_NAMES(BRIEF_COLUMNS));
    for (guint i = 0; i < runs->len - more; i++)
        write_run(out, runs->pdata[i]);
    if (more)
        pt_output_note(out, "There are older runs: --limit 0 lists all.");
    if (!runs->len)
        pt_output_note(out, "No such runs in %s. `portent watch` and `portent logs import` add runs.",
                       pt_store_path(store));
    return pt_output_finish(out, error);
}

const PtCommand pt_command_logs_list = {
    .name = "logs list",
    .summary = "List stored runs, newest first",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_STORE | PT_TAKES_JOB | PT_TAKES_FORMAT,
    .options = options,
    .run = run,
};
