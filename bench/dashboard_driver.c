/* dashboard_driver STORE RUNS: fills the project "shop" for bench/dashboard, through the code that stores real records.
 *
 * A year of runs of 200 jobs, the first of which has 30% of them. Two in five are on main, and the others on 5,000
 * branches. One in four fails, and a fifth of those with one cause. To every 100 runs there are
 * one that still runs, one build of tests, 30 assessed commits and 1,000 lines in each of two big logs. */
#include "changes/assessments.h"
#include "logs/runs/recorder.h"
#include "suites/history/builds.h"
#include "suites/history/history.h"

#include <math.h>
#include <stdlib.h>

#define PROJECT "shop"
#define FAULT "java.lang.NullPointerException: the project fails to build after the upgrade in Checkout.java:41"

enum {
    JOBS = 200,
    TESTS = 5000,
    TRANSACTION = 100,
};

static PtStore *store;
static GRand *dice;
static GError *error;
static int runs, builds, big_log_lines;

static void check(bool done)
{
    if (!done) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static bool chance(double share)
{
    return g_rand_double(dice) < share;
}

static char *name_commit(int number)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)&number, sizeof number);
}

static void write_lines(PtRecorder *recorder, int count, int lines_per_flush)
{
    for (int line = 1; line <= count; line++) {
        char text[160];
        int length = g_snprintf(text, sizeof text, "%s[%d/%d]%s compiling src/module%d/file%08x.c for the tests\n",
                                line % 10 ? "" : "\x1b[32m", line, count, line % 10 ? "" : "\x1b[0m",
                                g_rand_int_range(dice, 0, 300), g_rand_int(dice));
        pt_recorder_write(recorder, text, (size_t)length);
        if (lines_per_flush && line % lines_per_flush == 0)
            pt_recorder_flush(recorder);
    }
}

static void record(PtRunContext *context, int64_t started_at, PtOutcome outcome, int lines, int lines_per_flush)
{
    context->project = (char *)PROJECT;
    context->default_branch = (char *)"main";
    g_autoptr(PtRecorder) recorder =
        pt_recorder_new(store, context, &(PtRecorderOptions){.started_at = started_at, .imported = true}, &error);
    check(recorder);
    write_lines(recorder, lines, lines_per_flush);
    PtVerdictPoint curve[2048];
    size_t points = MIN((size_t)lines, G_N_ELEMENTS(curve));
    for (size_t i = 0; i < points; i++)
        curve[i] = (PtVerdictPoint){lines * (int64_t)i / (int64_t)points, (float)i, (float)g_rand_double(dice)};
    bool failed = outcome == PT_OUTCOME_FAIL, alerted = chance(failed ? 0.6 : 0.02);
    uint64_t signature = chance(0.2) || lines == big_log_lines ? 1 : 2 + (uint64_t)pow(50000, g_rand_double(dice));
    PtRunCause cause = {signature * 0x9e3779b97f4a7c15, lines - 5, FAULT, lines - 7, .last_line = lines - 2};
    PtStepResult result = {.outcome = outcome,
                           .stopped = outcome == PT_OUTCOME_CANCELLED && alerted,
                           .ended_at = outcome ? started_at + 10 * G_TIME_SPAN_MINUTE : 0,
                           .alert_line = alerted ? lines / 2 : 0,
                           .alert_at = alerted ? started_at + 4 * G_TIME_SPAN_MINUTE : 0,
                           .curve = curve,
                           .curve_length = points,
                           .causes = &cause,
                           .cause_count = failed};
    check(pt_recorder_finish(recorder, &result, &error));
}

static void add_run(int number)
{
    g_autofree char *job = g_strdup_printf("job-%d", chance(0.3) ? 0 : g_rand_int_range(dice, 1, JOBS));
    g_autofree char *branch = chance(0.4) ? g_strdup("main") : g_strdup_printf("topic-%d", number / 20);
    g_autofree char *name = g_strdup_printf("%d", number), *commit = name_commit(number / 4);
    bool running = number >= runs - runs / 100;
    int64_t age = running ? G_TIME_SPAN_SECOND * (runs - number) : 365 * G_TIME_SPAN_DAY / runs * (runs - number);
    PtOutcome outcome = chance(0.25) ? PT_OUTCOME_FAIL : chance(0.03) ? PT_OUTCOME_CANCELLED : PT_OUTCOME_PASS;
    record(&(PtRunContext){.job = job, .branch = branch, .run = name, .commit = commit}, g_get_real_time() - age,
           running ? PT_OUTCOME_UNKNOWN : outcome, 30, 0);
}

/* The last one belongs to the run with the big log. */
static void add_build(int number)
{
    g_autoptr(PtBuild) build = pt_build_new();
    g_autofree char *id = g_strdup_printf("build-%d", number), *commit = name_commit(number / 2);
    bool last = number == builds - 1;
    build->id = build->run = last ? "big" : id;
    build->commit = commit;
    build->lineage = "";
    build->job = "job-0";
    for (int i = 0; i < TESTS; i++) {
        g_autofree char *name = g_strdup_printf("shop.module%d.CheckoutTest.handles_case_%d", i / 50, i);
        PtRan outcome = chance(i % 50 ? 0.0001 : 0.01) || (last && i < 3) ? PT_RAN_FAILED : PT_RAN_PASSED;
        pt_build_add_test(build, (PtBuildTest){.name = name, .seconds = (float)(i % 977) / 100, .outcome = outcome});
    }
    check(pt_builds_add(store, PROJECT, build, NULL, NULL, &error));
}

static void add_change(int number)
{
    g_autofree char *commit = name_commit(number);
    double risk = g_rand_double(dice);
    json_t *document = json_pack("{ss sn ss so sf sn si si si s[sss] s[{ss sf}]}", "commit", commit, "base", "subject",
                                 "Round the basket's total once", "assessed_at", pt_json_time(g_get_real_time()),
                                 "probability", risk, "percentile", "files", 3, "added", 80, "deleted", 5, "reasons",
                                 FAULT, FAULT, FAULT, "riskiest_files", "file", "src/basket.c", "risk", risk);
    check(pt_assessment_record(store, PROJECT, PT_ASSESSED_RISK, commit, risk, document, &error));
}

static void add_many(void (*add)(int number), int count)
{
    for (int first = 0; first < count; first += TRANSACTION) {
        g_autoptr(PtTransaction) transaction = pt_store_begin(store, &error);
        check(transaction);
        for (int number = first; number < MIN(count, first + TRANSACTION); number++)
            add(number);
        check(pt_transaction_commit(transaction, &error));
    }
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    runs = (int)g_ascii_strtoll(arguments[2], NULL, 10);
    builds = runs / 100;
    big_log_lines = runs * 10;
    dice = g_rand_new_with_seed(1);
    check((store = pt_store_open(arguments[1], PT_STORE_CREATE, &error)));
    add_many(add_run, runs);
    /* One was stored whole; the other is still coming, 100 lines to a chunk. */
    record(&(PtRunContext){.job = (char *)"job-0", .run = (char *)"big", .branch = (char *)"big"},
           g_get_real_time() - G_TIME_SPAN_HOUR, PT_OUTCOME_FAIL, big_log_lines, 0);
    record(&(PtRunContext){.job = (char *)"job-1", .run = (char *)"streamed", .branch = (char *)"streamed"},
           g_get_real_time() - G_TIME_SPAN_HOUR, PT_OUTCOME_UNKNOWN, big_log_lines, 100);
    add_many(add_build, builds);
    check(pt_suite_history_learn(store, PROJECT, "", &error));
    add_many(add_change, runs / 100 * 30);
    pt_store_free(store);
    return 0;
}
