/* The rows come from the judge itself, so training sees what `watch` sees. A job's logs are used by what it has:
 *
 * - a long history is walked once whole, and once with the memory often emptied, which stands for young jobs;
 * - a passing and a failing log are each judged with no memory, against the other, and after failures;
 * - failures alone are judged with no memory. */
#include "logs/live/examples.h"

#include "base/parallel.h"
#include "logs/line/source.h"
#include "logs/live/judge.h"
#include "logs/runs/manifest.h"

#include <math.h>

#define HISTORY_RUNS 10

/* Of a run, against 1 for one that is judged by its job's whole history. */
#define YOUNG_WEIGHT 0.5F
#define RESTART_WEIGHT 0.05F /* restarts show the same few jobs again and again, while a first run may be of any */
#define RETRY_WEIGHT 0.2F
#define FIX_WEIGHT 0.3F
/* Sets of pairs and of failures were picked by outcome; these give failures about their usual share. */
#define PAIRED_FAILURE_WEIGHT 0.2F
#define LONE_FAILURE_WEIGHT 0.06F

typedef struct {
    GPtrArray *runs; /* PtManifestEntry that passed or failed, borrowed */
    PtDataset *rows;
    GError *error;
} Job;

typedef struct {
    Job *job;
    PtJudge *judge;
    bool failed;
    float weight;
    uint64_t last_line; /* later states are left out */
    bool fixed;         /* the run is taken to pass, and states from its first new error on are left out */
    unsigned states;
} Episode;

/* An alert is decided by a run's first clues, so later states weigh less. The weight depends only on what came
 * before, which keeps the probabilities calibrated. */
static void observe(const float *features, uint64_t line, void *data)
{
    Episode *episode = data;
    float weight = episode->weight / (1 + (float)episode->states++ / 16) / (1 + features[PT_LIVE_REPORTS] / 2);
    if (episode->fixed && features[PT_LIVE_COMPLAINTS] > 0)
        return;
    if (line <= episode->last_line && weight > episode->weight / 16)
        pt_dataset_add(episode->job->rows, pt_row_dense(features, PT_LIVE_FEATURE_COUNT), episode->failed, weight);
}

static void read_lines(const PtLine *lines, size_t count, void *context)
{
    for (const Episode *episode = context; episode->judge; episode++)
        for (size_t i = 0; i < count; i++)
            pt_judge_line(episode->judge, &lines[i]);
}

static void begin(Episode *episode, Job *job, const PtManifestEntry *run, const PtMemory *memory, float weight)
{
    *episode = (Episode){job, NULL, run->outcome == PT_OUTCOME_FAIL, weight, UINT64_MAX, false, 0};
    PtJudgeOptions options = {.memory = memory, .stored = true, .observe = observe, .observe_data = episode};
    episode->judge = pt_judge_new(&options, NULL);
}

/* Feeds the run's log to episodes that end with one that has no judge. */
static void play(Job *job, const PtManifestEntry *run, Episode *episodes)
{
    if (!job->error)
        pt_log_scan(run->path, read_lines, episodes, &job->error);
}

static void walk_history(Job *job)
{
    static const guint young_lives[] = {4, 8, 3, 16, 6, 30};
    PtMemory *memories[] = {pt_memory_new(), pt_memory_new()};
    for (guint i = 0, lives = 0; i < job->runs->len; i++) {
        if (pt_memory_usual(memories[1])->runs == young_lives[lives % G_N_ELEMENTS(young_lives)]) {
            pt_memory_free(memories[1]);
            memories[1] = pt_memory_new();
            lives++;
        }
        const PtManifestEntry *run = job->runs->pdata[i];
        Episode episodes[3] = {0};
        begin(&episodes[0], job, run, memories[0], 1);
        begin(&episodes[1], job, run, memories[1],
              pt_memory_usual(memories[1])->passes > 0 ? YOUNG_WEIGHT : RESTART_WEIGHT);
        play(job, run, episodes);
        for (int age = 0; age < 2; age++) {
            pt_memory_learn(memories[age], pt_judge_summary(episodes[age].judge),
                            episodes[age].failed ? PT_LESSON_FAILED : PT_LESSON_PASSED);
            pt_judge_free(episodes[age].judge);
        }
    }
    pt_memory_free(memories[0]);
    pt_memory_free(memories[1]);
}

static PtJudge *judge_alone(Job *job, const PtManifestEntry *run, const PtMemory *memory, float weight,
                            uint64_t last_line)
{
    Episode episodes[2] = {0};
    begin(episodes, job, run, memory, weight);
    episodes->last_line = last_line;
    play(job, run, episodes);
    return episodes->judge;
}

/* The failing run as it might have looked while passing: without the errors that the passing one lacks. */
static PtSummary *without_failure(const PtSummary *failing, const PtSummary *passing)
{
    PtSummary *twin = pt_summary_new();
    size_t count = 0;
    const PtSummaryEntry *lines = pt_summary_entries(failing, &count);
    for (const PtSummaryEntry *line = lines; line < lines + count; line++) {
        const PtSummaryEntry *passed = pt_summary_find(passing, line->signature);
        if (!passed && line->severity >= PT_SEVERITY_COMPLAINT)
            continue;
        PtSummaryEntry *copy = pt_summary_add(twin, line->signature, PT_SEVERITY_VERDICT);
        if (copy) {
            *copy = *line;
            copy->severity = passed ? MIN(line->severity, passed->severity) : line->severity;
        }
    }
    *pt_summary_edit_shape(twin) = *pt_summary_shape(failing);
    return twin;
}

static void judge_after(Job *job, const PtManifestEntry *run, const PtSummary *passed, guint times, float weight,
                        uint64_t last_line)
{
    g_autoptr(PtMemory) memory = pt_memory_new();
    for (guint i = 0; i < times; i++)
        pt_memory_learn(memory, passed, PT_LESSON_PASSED);
    pt_judge_free(judge_alone(job, run, memory, weight, last_line));
}

/* After a failure, the next run repeats its harmless new lines, whether it fails again or holds the fix. */
static void judge_retry(Job *job, const PtManifestEntry *fail, const PtSummary *passed, const PtSummary *failed,
                        guint passes, guint failures)
{
    g_autoptr(PtMemory) memory = pt_memory_new();
    for (guint i = 0; i < passes + failures; i++)
        pt_memory_learn(memory, i < passes ? passed : failed, i < passes ? PT_LESSON_PASSED : PT_LESSON_FAILED);
    Episode episodes[3] = {0};
    begin(&episodes[0], job, fail, memory, RETRY_WEIGHT);
    begin(&episodes[1], job, fail, memory, FIX_WEIGHT);
    episodes[1].failed = false;
    episodes[1].fixed = true;
    play(job, fail, episodes);
    pt_judge_free(episodes[0].judge);
    pt_judge_free(episodes[1].judge);
}

static void walk_pair(Job *job, const PtManifestEntry *pass, const PtManifestEntry *fail, guint variant)
{
    guint steady_runs = 1 + variant % 7;
    g_autoptr(PtJudge) passing = judge_alone(job, pass, NULL, YOUNG_WEIGHT, UINT64_MAX);
    g_autoptr(PtJudge) failing = judge_alone(job, fail, NULL, YOUNG_WEIGHT * PAIRED_FAILURE_WEIGHT, UINT64_MAX);
    const PtSummary *passed = pt_judge_summary(passing), *failed = pt_judge_summary(failing);
    judge_after(job, fail, passed, steady_runs, PAIRED_FAILURE_WEIGHT, UINT64_MAX);

    judge_retry(job, fail, passed, failed, steady_runs, 1 + variant % 3);

    g_autoptr(PtMemory) never_passed = pt_memory_new();
    for (guint i = 0; i <= variant % 3; i++)
        pt_memory_learn(never_passed, failed, PT_LESSON_FAILED);
    pt_judge_free(judge_alone(job, pass, never_passed, RETRY_WEIGHT, UINT64_MAX));
    pt_judge_free(judge_alone(job, fail, never_passed, RETRY_WEIGHT / 2, UINT64_MAX));

    /* Past the failing log's end, every line of the passing one would be new. */
    g_autoptr(PtSummary) twin = without_failure(failed, passed);
    judge_after(job, pass, twin, steady_runs, 1, pt_summary_shape(failed)->lines);
}

static const PtManifestEntry *first_with(const Job *job, PtOutcome outcome)
{
    for (guint i = 0; i < job->runs->len; i++)
        if (((const PtManifestEntry *)job->runs->pdata[i])->outcome == outcome)
            return job->runs->pdata[i];
    return NULL;
}

static void walk_job(size_t index, unsigned worker G_GNUC_UNUSED, void *jobs)
{
    Job *job = ((GPtrArray *)jobs)->pdata[index];
    const PtManifestEntry *pass = first_with(job, PT_OUTCOME_PASS), *fail = first_with(job, PT_OUTCOME_FAIL);
    if (pass && (!fail || job->runs->len >= HISTORY_RUNS))
        walk_history(job);
    else if (pass)
        walk_pair(job, pass, fail, (guint)index);
    else
        for (guint i = 0; i < job->runs->len; i++)
            pt_judge_free(judge_alone(job, job->runs->pdata[i], NULL, LONE_FAILURE_WEIGHT, UINT64_MAX));
}

static void free_job(void *data)
{
    Job *job = data;
    g_ptr_array_unref(job->runs);
    pt_dataset_free(job->rows);
    g_clear_error(&job->error);
    g_free(job);
}

static GPtrArray *group_by_job(const GPtrArray *runs)
{
    GPtrArray *jobs = g_ptr_array_new_with_free_func(free_job);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        PtManifestEntry *run = runs->pdata[i];
        if (!pt_outcome_teaches(run->outcome))
            continue;
        Job *job = g_hash_table_lookup(by_name, run->job);
        if (!job) {
            job = g_new(Job, 1);
            *job = (Job){g_ptr_array_new(), pt_dataset_new_dense(PT_LIVE_FEATURE_COUNT), NULL};
            g_hash_table_insert(by_name, run->job, job);
            g_ptr_array_add(jobs, job);
        }
        g_ptr_array_add(job->runs, run);
    }
    return jobs;
}

bool pt_live_examples_add(PtDataset *examples, const char *manifest, unsigned threads, GError **error)
{
    g_autoptr(GPtrArray) runs = pt_manifest_load(manifest, NULL, NULL, error);
    if (!runs)
        return false;
    g_autoptr(GPtrArray) jobs = group_by_job(runs);
    pt_parallel_for(threads, jobs->len, walk_job, jobs);

    /* Many runs of one system teach less than as many of several. */
    float scale = 32 / sqrtf((float)MAX(runs->len, 1024));
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = jobs->pdata[i];
        if (job->error) {
            g_propagate_error(error, g_steal_pointer(&job->error));
            return false;
        }
        for (size_t row = 0; row < job->rows->n_rows; row++)
            pt_dataset_add(examples, pt_dataset_row(job->rows, row), job->rows->labels[row],
                           scale * job->rows->weights[row]);
    }
    return true;
}
