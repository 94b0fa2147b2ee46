#include "logs/live/replay.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "logs/memory/branch_runs.h"
#include "logs/runs/clock.h"

#include <math.h>

typedef struct {
    GPtrArray *runs; /* PtReplayRun, borrowed */
    GError *error;
} Job;

typedef struct {
    const PtReplayOptions *options;
    GArray *jobs;
    PtProgress *progress;
} Replay;

typedef struct {
    PtReplayRun *run;
    PtJudge *judge;
    const PtMemory *memory;
    const GArray *clock; /* PtClockMark; NULL or empty where the log's own timestamps serve */
    guint next_mark;
    const PtReplayOptions *options;
} Reading;

static double clock_of(const PtJudge *judge)
{
    return pt_summary_shape(pt_judge_summary(judge))->seconds;
}

static void apply_rules(const Reading *reading, const PtLine *line)
{
    PtMoment *alerts = reading->run->alerts, now = {true, line->number, clock_of(reading->judge)};
    if (!alerts[PT_ALERTER_ANY_ERROR].raised)
        alerts[PT_ALERTER_ANY_ERROR] = now;
    const PtSeen *seen = pt_memory_find(reading->memory, line->signature);
    if (!seen || seen->since_pass == PT_NEVER_SEEN)
        alerts[PT_ALERTER_NEW_ERROR] = now;
}

static void advance_clock(Reading *reading, int64_t line)
{
    for (; reading->clock && reading->next_mark < reading->clock->len; reading->next_mark++) {
        PtClockMark mark = g_array_index(reading->clock, PtClockMark, reading->next_mark);
        if (mark.line > line)
            break;
        pt_judge_tick(reading->judge, mark.seconds);
    }
}

static void read_lines(const PtLine *lines, size_t count, void *context)
{
    Reading *reading = context;
    for (const PtLine *line = lines; line < lines + count; line++) {
        advance_clock(reading, (int64_t)line->number);
        pt_judge_line(reading->judge, line);
        if (reading->options->on_content && pt_judge_is_content(reading->judge, line))
            reading->options->on_content(reading->run, line, clock_of(reading->judge), reading->options->content_data);
        if ((line->words & PT_WORDS_GREP) && !(line->flags & PT_LINE_RUNNER) &&
            !reading->run->alerts[PT_ALERTER_NEW_ERROR].raised)
            apply_rules(reading, line);
    }
    reading->run->lines = lines[count - 1].number;
}

static void record(PtReplayRun *run, const PtJudge *judge, const PtMemory *memory)
{
    const PtAlert *alert = pt_judge_alert(judge);
    if (alert) {
        run->alerts[PT_ALERTER_PORTENT] = (PtMoment){true, alert->line, isnan(alert->seconds) ? 0 : alert->seconds};
        run->evidence = alert->kind;
        run->probability = alert->probability;
    }
    if (pt_memory_usual(memory)->recent_fail & 1)
        run->alerts[PT_ALERTER_STREAK] = (PtMoment){true, MIN(run->lines, 1), 0};
    run->peak = pt_summary_shape(pt_judge_summary(judge))->peak;
    run->seconds = clock_of(judge);
    if (run->seconds > 0)
        return;
    run->seconds = NAN;
    for (int alerter = 0; alerter < PT_ALERTER_COUNT; alerter++)
        run->alerts[alerter].seconds = NAN;
}

/* `branch` is NULL on the default branch. */
static bool replay_run(PtReplayRun *run, PtMemory *base, PtMemory *branch, PtBranchRuns *others,
                       const PtReplayOptions *options, GError **error)
{
    g_autoptr(GArray) clock = NULL;
    if (options->load_clock && !(clock = options->load_clock(run->log, options->scan_data, error)))
        return false;
    g_autoptr(PtMemory) combined = branch ? pt_branch_runs_combine(others, base, run->branch, branch) : NULL;
    PtJudgeOptions judging = {
        .model = options->model,
        .memory = combined ? combined : base,
        .false_alarms = options->false_alarms,
        .muted = run->muted,
        .stored = true,
        .ticked = clock && clock->len,
    };
    g_autoptr(PtJudge) judge = pt_judge_new(&judging, error);
    Reading reading = {run, judge, judging.memory, clock, 0, options};
    if (!judge || !options->scan(run->log, read_lines, &reading, options->scan_data, error))
        return false;

    advance_clock(&reading, G_MAXINT64);
    record(run, judge, judging.memory);
    if (pt_outcome_teaches(run->outcome))
        pt_memory_learn(branch ? branch : base, pt_judge_summary(judge),
                        run->outcome == PT_OUTCOME_FAIL ? PT_LESSON_FAILED : PT_LESSON_PASSED);
    if (branch && run->outcome == PT_OUTCOME_PASS && pt_branch_runs_needed(base))
        pt_branch_runs_add(others, run->branch, pt_judge_summary(judge));
    return true;
}

typedef struct {
    PtMemory *memory;
    guint runs_left; /* its memory is freed at 0, so that thousands of branches cost no more than the open ones */
} Branch;

static void free_branch(void *data)
{
    Branch *branch = data;
    pt_memory_free(branch->memory);
    g_free(branch);
}

static GHashTable *count_branches(const GPtrArray *runs)
{
    GHashTable *branches = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_branch);
    for (guint i = 0; i < runs->len; i++) {
        const PtReplayRun *run = runs->pdata[i];
        if (!run->branch)
            continue;
        if (!g_hash_table_contains(branches, run->branch))
            g_hash_table_insert(branches, (void *)run->branch, g_new0(Branch, 1));
        ((Branch *)g_hash_table_lookup(branches, run->branch))->runs_left++;
    }
    return branches;
}

static void replay_job(size_t index, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Replay *replay = data;
    Job *job = &g_array_index(replay->jobs, Job, index);
    g_autoptr(PtMemory) base = pt_memory_new();
    g_autoptr(PtBranchRuns) others = pt_branch_runs_new();
    g_autoptr(GHashTable) branches = count_branches(job->runs);
    guint unscored = (guint)(job->runs->len * replay->options->warm_up);

    for (guint i = 0; i < job->runs->len; i++) {
        PtReplayRun *run = job->runs->pdata[i];
        run->scored = i >= unscored && pt_outcome_teaches(run->outcome);
        Branch *branch = run->branch ? g_hash_table_lookup(branches, run->branch) : NULL;
        if (branch && !branch->memory)
            branch->memory = pt_memory_new();
        if (!replay_run(run, base, branch ? branch->memory : NULL, others, replay->options, &job->error))
            return;
        if (branch && --branch->runs_left == 0)
            g_hash_table_remove(branches, run->branch);
        pt_progress_add(replay->progress, 1);
    }
}

GPtrArray *pt_replay_group_by_job(GArray *runs)
{
    GPtrArray *jobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        PtReplayRun *run = &g_array_index(runs, PtReplayRun, i);
        GPtrArray *job = g_hash_table_lookup(by_name, run->job);
        if (!job) {
            job = g_ptr_array_new();
            g_hash_table_insert(by_name, (void *)run->job, job);
            g_ptr_array_add(jobs, job);
        }
        g_ptr_array_add(job, run);
    }
    return jobs;
}

static void clear_job(void *data)
{
    g_clear_error(&((Job *)data)->error);
}

bool pt_replay_logs(GArray *runs, const PtReplayOptions *options, GError **error)
{
    g_autoptr(GPtrArray) groups = pt_replay_group_by_job(runs);
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    g_array_set_clear_func(jobs, clear_job);
    for (guint i = 0; i < groups->len; i++)
        g_array_append_vals(jobs, &(Job){.runs = groups->pdata[i]}, 1);
    g_autoptr(PtProgress) progress = pt_progress_new("Replaying", runs->len);
    Replay replay = {options, jobs, progress};
    pt_parallel_for(options->threads, jobs->len, replay_job, &replay);

    for (guint i = 0; i < jobs->len; i++) {
        Job *job = &g_array_index(jobs, Job, i);
        if (job->error) {
            g_propagate_error(error, g_steal_pointer(&job->error));
            return false;
        }
    }
    return true;
}
