/* The clock, the unfinished line and mutes, which a replay of plain logs does not reach. */
#include "harness.h"
#include "logs/line/scanner.h"
#include "logs/live/judge.h"

#include <string.h>

#define START "collected 9 items\n\ntests/test_cart.py ....\n"
#define END "tests/test_tax.py .....\n9 passed in 8s\n"

typedef struct {
    PtLiveModel *model;
    PtMemory *memory;
    PtJudge *judge;
    PtScanner *scanner;
} Job;

static void job_clear(Job *job)
{
    pt_scanner_free(job->scanner);
    pt_judge_free(job->judge);
    pt_memory_free(job->memory);
    pt_live_model_free(job->model);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static void judge_lines(const PtLine *lines, size_t count, void *judge)
{
    for (size_t i = 0; i < count; i++)
        pt_judge_line(judge, &lines[i]);
}

static void start_run(Job *job, PtJudgeOptions options)
{
    options.model = job->model;
    options.memory = job->memory;
    options.false_alarms = PT_DEFAULT_FALSE_ALARMS;
    pt_scanner_free(job->scanner);
    pt_judge_free(job->judge);
    job->judge = pt_judge_new(&options, NULL);
    job->scanner = pt_scanner_new(judge_lines, job->judge);
}

static const PtAlert *print_at(Job *job, double seconds, const char *text)
{
    pt_judge_tick(job->judge, seconds);
    pt_scanner_feed(job->scanner, text, strlen(text));
    PtLine line;
    if (*text && pt_scanner_peek(job->scanner, &line))
        pt_judge_unfinished(job->judge, &line);
    return pt_judge_alert(job->judge);
}

/* Five runs of 8 seconds have passed, and a sixth has begun. */
static Job young_job(PtJudgeOptions options)
{
    Job job = {.model = pt_live_model_load(NULL, NULL), .memory = pt_memory_new()};
    for (int run = 0; run < 5; run++) {
        start_run(&job, (PtJudgeOptions){0});
        print_at(&job, 1, START);
        g_assert_null(print_at(&job, 8, END));
        pt_memory_learn(job.memory, pt_judge_summary(job.judge), PT_LESSON_PASSED);
    }
    start_run(&job, options);
    return job;
}

PT_TEST(an_f_with_no_newline_alerts_once)
{
    g_auto(Job) job = young_job((PtJudgeOptions){0});
    g_assert_null(print_at(&job, 1, START "tests/test_tax.py .."));
    const PtAlert *alert = print_at(&job, 2, "F");
    g_assert_nonnull(alert);
    g_assert_cmpuint(alert->line, ==, 4);
    g_assert_cmpstr(alert->lines[0].text, ==, "tests/test_tax.py ..F");
    g_assert_cmpfloat(alert->seconds_left, ==, 6);
    g_assert_cmpfloat(alert->probability, >, alert->threshold);
    g_assert_cmpuint(print_at(&job, 3, "..\n1 failed\n")->line, ==, 4);
    g_assert_cmpuint(pt_summary_shape(pt_judge_summary(job.judge))->lines, ==, 5);
}

PT_TEST(a_muted_line_is_no_evidence)
{
    g_auto(Job) job = young_job((PtJudgeOptions){.muted = (const char *[]){"test_tax", NULL}});
    g_assert_null(print_at(&job, 1, START "tests/test_tax.py ..F"));
    g_assert_null(print_at(&job, 2, "\n"));
    g_assert_nonnull(print_at(&job, 3, "tests/test_ship.py F.\n"));
}

PT_TEST(a_bad_mute_is_refused)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(pt_judge_new(&(PtJudgeOptions){.muted = (const char *[]){"(", NULL}}, &error));
    g_assert_error(error, PT_ERROR, PT_ERROR_USAGE);
}

PT_TEST(a_hang_alerts_and_a_slow_run_does_not)
{
    g_auto(Job) job = young_job((PtJudgeOptions){0});
    print_at(&job, 1, START);
    g_assert_null(print_at(&job, 20, ""));
    const PtAlert *alert = print_at(&job, 120, "");
    g_assert_nonnull(alert);
    g_assert_cmpint(alert->kind, ==, PT_EVIDENCE_SILENCE);
    g_assert_cmpfloat(alert->usual, ==, 7);
    g_assert_cmpstr(alert->lines[0].text, ==, "tests/test_cart.py ....");
}

PT_TEST(a_run_that_talks_without_end_overruns)
{
    g_auto(Job) job = young_job((PtJudgeOptions){0});
    for (int second = 1; second < 150; second++)
        g_assert_true(!print_at(&job, second, START) || second > 24);
    g_assert_cmpint(pt_judge_alert(job.judge)->kind, ==, PT_EVIDENCE_OVERRUN);
}

PT_TEST(earlier_steps_count_toward_the_time_left)
{
    g_autoptr(PtSummary) earlier = pt_summary_new();
    pt_summary_edit_shape(earlier)->seconds = 5;
    g_auto(Job) job = young_job((PtJudgeOptions){.earlier = earlier});
    g_assert_cmpfloat(print_at(&job, 1, "tests/test_tax.py ..F..\n")->seconds_left, ==, 2);
}

PT_TEST(the_threshold_follows_the_budget_and_the_jobs_own_false_alarms)
{
    g_autoptr(PtMemory) memory = pt_memory_new();
    double usual = pt_live_threshold(memory, 0.01);
    g_assert_cmpfloat(pt_live_threshold(memory, 0.001), >, usual);
    g_assert_cmpfloat(pt_live_threshold(memory, 0.1), <, usual);
    g_assert_cmpfloat(pt_live_threshold(memory, 0), ==, 1);

    g_autoptr(PtSummary) run = pt_summary_new();
    for (int i = 0; i < 100; i++) {
        pt_summary_edit_shape(run)->peak = i % 10 ? 0 : 0.96875;
        pt_memory_learn(memory, run, PT_LESSON_PASSED);
    }
    g_assert_cmpfloat(pt_live_threshold(memory, 0.01), ==, 0.96875);
}
