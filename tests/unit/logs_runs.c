#include "harness.h"
#include "logs/runs/history.h"
#include "logs/runs/mutes.h"
#include "logs/runs/recorder.h"
#include "logs/runs/stored_log.h"

#include <string.h>

/* A step whose log is `text`, and whose summary holds the one `signature`. It lasts a microsecond from `at`. */
typedef struct {
    const char *run, *branch, *pull_request, *commit, *text;
    int attempt;
    uint64_t signature;
    int64_t at, limit;
    PtStepResult result;
} Step;

#define PASSED .result.outcome = PT_OUTCOME_PASS
#define FAILED .result.outcome = PT_OUTCOME_FAIL

static PtStore *new_store(void)
{
    return pt_store_open(pt_test_store(), PT_STORE_CREATE, NULL);
}

static PtRunContext context_of(const Step *step)
{
    return (PtRunContext){.project = (char *)"p",
                          .job = (char *)"j",
                          .run = (char *)step->run,
                          .attempt = step->attempt,
                          .branch = (char *)step->branch,
                          .commit = (char *)step->commit,
                          .pull_request = (char *)step->pull_request};
}

static PtRecorder *begin(PtStore *store, const Step *step)
{
    PtRunContext context = context_of(step);
    g_autoptr(GError) error = NULL;
    PtRecorder *recorder = pt_recorder_new(
        store, &context, &(PtRecorderOptions){.started_at = step->at, .max_log_bytes = step->limit}, &error);
    g_assert_no_error(error);
    size_t size = step->text ? strlen(step->text) : 0;
    for (size_t at = 0; at < size; at += 1000)
        pt_recorder_write(recorder, step->text + at, MIN(1000, size - at));
    return recorder;
}

static void record(PtStore *store, Step step)
{
    g_autoptr(PtRecorder) recorder = begin(store, &step);
    g_autoptr(PtSummary) summary = pt_summary_new();
    pt_summary_add(summary, MAX(step.signature, 1), 0);
    step.result.summary = summary;
    step.result.ended_at = step.at ? step.at + 1 : 0;
    g_autoptr(GError) error = NULL;
    pt_recorder_finish(recorder, &step.result, &error);
    g_assert_no_error(error);
}

static PtRun *find(PtStore *store, const char *name)
{
    PtRun *run = pt_runs_find(store, &(PtRunFilter){.project = "p", .run = name}, NULL);
    g_assert_nonnull(run);
    return run;
}

static PtMemory *memory_of(PtStore *store, Step step)
{
    PtRunContext context = context_of(&step);
    PtMemory *memory = pt_history_load(store, &context, NULL, NULL);
    g_assert_nonnull(memory);
    return memory;
}

/* `outcomes` has a P or an F for each learned run, oldest first. */
static void assert_learned(PtStore *store, const char *branch, const char *outcomes)
{
    g_autoptr(PtMemory) memory = memory_of(store, (Step){.branch = branch});
    const PtUsual *usual = pt_memory_usual(memory);
    g_autoptr(GString) learned = g_string_new(NULL);
    for (uint32_t ago = usual->runs; ago-- > 0;)
        g_string_append_c(learned, usual->recent_fail >> ago & 1 ? 'F' : 'P');
    g_assert_cmpstr(learned->str, ==, outcomes);
}

static char *log_of(PtStore *store, const char *name)
{
    g_autoptr(PtRun) run = find(store, name);
    g_autoptr(GBytes) log = pt_run_load_log(store, run, NULL);
    return g_strndup(g_bytes_get_data(log, NULL), g_bytes_get_size(log));
}

static char *numbered_lines(int count)
{
    GString *text = g_string_new(NULL);
    for (int line = 1; line <= count; line++)
        g_string_append_printf(text, "%09d\n", line);
    return g_string_free(text, FALSE);
}

PT_TEST(steps_form_one_run_that_is_learned_once)
{
    g_autoptr(PtStore) store = new_store();
    record(store, (Step){.run = "1", .text = "one\ntwo", .signature = 11, PASSED});
    record(store, (Step){.run = "2", PASSED}); /* a run alongside has the first learned too soon */
    PtVerdictPoint point = {.line = 1, .probability = 0.5F};
    record(store, (Step){.run = "1",
                         .text = "three\n",
                         .signature = 12,
                         FAILED,
                         .result.alert_line = 1,
                         .result.alert_at = 5,
                         .result.curve = &point,
                         .result.curve_length = 1});
    record(store, (Step){.run = "1", .text = "four\n", .signature = 13, PASSED});

    g_autoptr(PtRun) run = find(store, "1");
    g_assert_cmpint(run->steps, ==, 3);
    g_assert_cmpint(run->lines, ==, 4);
    g_assert_cmpint(run->alert_line, ==, 3);
    g_assert_cmpint(run->outcome, ==, PT_OUTCOME_FAIL);
    g_autofree char *log = log_of(store, "1");
    g_assert_cmpstr(log, ==, "one\ntwo\nthree\nfour\n");
    g_autoptr(GArray) curve = pt_run_load_curve(store, run, NULL);
    g_assert_cmpuint(curve->len, ==, 1);
    g_assert_cmpint(g_array_index(curve, PtVerdictPoint, 0).line, ==, 3);

    assert_learned(store, NULL, "FP");
    g_autoptr(PtMemory) memory = memory_of(store, (Step){0});
    for (uint64_t signature = 11; signature <= 13; signature++)
        g_assert_cmpint(pt_memory_find(memory, signature)->since_pass, ==, PT_NEVER_SEEN);
}

PT_TEST(a_later_step_is_not_judged_by_its_own_run)
{
    g_autoptr(PtStore) store = new_store();
    record(store, (Step){.run = "1", .signature = 11, PASSED});
    g_autoptr(PtRecorder) recorder = begin(store, &(Step){.run = "1"});
    g_assert_nonnull(pt_summary_find(pt_recorder_earlier_summary(recorder), 11));
    assert_learned(store, NULL, "");
}

PT_TEST(only_a_known_outcome_teaches)
{
    g_autoptr(PtStore) store = new_store();
    record(store, (Step){.result.outcome = PT_OUTCOME_UNKNOWN});
    record(store, (Step){.result.outcome = PT_OUTCOME_CANCELLED});
    record(store, (Step){.run = "1", .result.outcome = PT_OUTCOME_CANCELLED});
    record(store, (Step){.run = "1", FAILED});
    record(store, (Step){.run = "2", PASSED});
    pt_recorder_free(begin(store, &(Step){.run = "2"}));
    assert_learned(store, NULL, "");
}

PT_TEST(after_a_stop_the_next_run_goes_to_its_end)
{
    g_autoptr(PtStore) store = new_store();
    record(store, (Step){.result.outcome = PT_OUTCOME_CANCELLED, .result.stopped = true});
    g_autoptr(PtMemory) after_stop = memory_of(store, (Step){0});
    g_assert_false(pt_memory_may_cancel(after_stop));
    record(store, (Step){PASSED});
    g_autoptr(PtMemory) after_pass = memory_of(store, (Step){0});
    g_assert_true(pt_memory_may_cancel(after_pass));
    assert_learned(store, NULL, "P");
}

PT_TEST(a_branch_reads_the_default_branch_and_never_writes_it)
{
    g_autoptr(PtStore) store = new_store();
    record(store, (Step){.branch = "main", PASSED});
    record(store, (Step){.branch = "topic", FAILED});
    record(store, (Step){.branch = "topic", FAILED});
    record(store, (Step){.branch = "main", .pull_request = "7", FAILED});
    assert_learned(store, "main", "P");
    assert_learned(store, "topic", "PFF");
    assert_learned(store, "other", "P");
}

PT_TEST(memory_is_rebuilt_after_a_correction_a_late_run_or_a_new_version)
{
    g_autoptr(PtStore) store = new_store();
    record(store, (Step){.run = "a", .at = 100, PASSED});
    record(store, (Step){.run = "c", .at = 300, PASSED});
    record(store, (Step){.run = "d", .at = 400, PASSED});
    record(store, (Step){.run = "b", .at = 200, FAILED});
    assert_learned(store, NULL, "PFPP");

    g_autoptr(PtRun) first = find(store, "a");
    g_assert_true(pt_run_set_outcome(store, first, PT_OUTCOME_FAIL, PT_OUTCOME_FROM_MARK, NULL));
    g_assert_true(pt_run_set_outcome(store, first, PT_OUTCOME_PASS, PT_OUTCOME_FROM_IMPORT, NULL));
    assert_learned(store, NULL, "FFPP");

    record(store, (Step){.run = "e", .at = 500, FAILED});
    g_assert_true(pt_store_execute(store, "UPDATE job_memories SET data = substr(data, 1, 1)", NULL, NULL));
    assert_learned(store, NULL, "FFPPF");

    g_autoptr(PtRun) third = find(store, "c");
    g_autoptr(PtMemory) before = pt_history_before(store, third, NULL);
    g_assert_cmpuint(pt_memory_usual(before)->runs, ==, 2);
}

static void *record_apart(void *path)
{
    g_autoptr(PtStore) store = pt_store_open(path, PT_STORE_CREATE, NULL);
    record(store, (Step){PASSED});
    return NULL;
}

PT_TEST(twenty_connections_at_once_each_teach_once)
{
    GThread *threads[20];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("watcher", record_apart, (char *)pt_test_store());
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    g_autoptr(PtStore) store = new_store();
    g_autoptr(PtMemory) memory = memory_of(store, (Step){0});
    g_assert_cmpuint(pt_memory_usual(memory)->runs, ==, G_N_ELEMENTS(threads));
}

PT_TEST(a_log_within_the_limit_is_whole)
{
    g_autoptr(PtStore) store = new_store();
    g_autofree char *text = numbered_lines(10000);
    record(store, (Step){.run = "1", .text = text, .limit = (int64_t)strlen(text)});
    g_autofree char *log = log_of(store, "1");
    g_assert_true(g_str_equal(log, text));
}

PT_TEST(a_long_log_keeps_its_head_its_tail_and_their_numbers)
{
    g_autoptr(PtStore) store = new_store();
    g_autofree char *text = numbered_lines(10000);
    record(store, (Step){.run = "1", .text = text, .limit = 8000});
    g_autofree char *log = log_of(store, "1");
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==, 10001);
    g_assert_cmpstr(lines[399], ==, "000000400");
    g_assert_cmpstr(lines[5000], ==, "");
    g_assert_cmpstr(lines[9600], ==, "000009601");
    g_assert_cmpstr(lines[9999], ==, "000010000");
}

PT_TEST(a_flushed_log_outlives_an_unfinished_step)
{
    g_autoptr(PtStore) store = new_store();
    PtRecorder *recorder = begin(store, &(Step){.run = "1", .text = "so far\n"});
    pt_recorder_flush(recorder);
    pt_recorder_free(recorder);
    g_autofree char *log = log_of(store, "1");
    g_assert_cmpstr(log, ==, "so far\n");
}

PT_TEST(finds_earlier_runs_with_a_cause_and_their_reruns)
{
    g_autoptr(PtStore) store = new_store();
    const PtRunCause causes[] = {{UINT64_MAX, 1, .text = "boom"}, {7, .line = 2}};
    Step failure = {FAILED, .result.causes = causes, .result.cause_count = 2};
    const char *names[] = {"1", "2", "3"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        failure.run = failure.commit = names[i];
        record(store, failure);
    }
    record(store, (Step){.run = "4", .commit = "1", PASSED});
    record(store, (Step){.commit = "2", PASSED}); /* from a work tree, which may have been edited */

    g_autoptr(PtRun) last = find(store, "3");
    int64_t total = 0;
    g_autoptr(GPtrArray) earlier = pt_runs_with_cause(store, "p", UINT64_MAX, last, 5, &total, NULL);
    g_assert_cmpint(total, ==, 2);
    g_autoptr(PtRun) rerun = NULL;
    g_assert_true(pt_run_find_passing_rerun(store, earlier->pdata[0], &rerun, NULL));
    g_assert_null(rerun);
    g_assert_true(pt_run_find_passing_rerun(store, earlier->pdata[1], &rerun, NULL));
    g_assert_cmpstr(rerun->name, ==, "4");
    g_autoptr(GPtrArray) second_choice = pt_runs_with_cause(store, "p", 7, NULL, 5, NULL, NULL);
    g_assert_cmpuint(second_choice->len, ==, 0);
}

PT_TEST(a_mute_is_plain_text_with_stars_and_any_numbers)
{
    g_autoptr(PtStore) store = new_store();
    g_assert_true(pt_mute_add(store, "p", &(PtMute){.pattern = (char *)"[ERROR] a|b (try 1) * gone"}, NULL));
    g_assert_true(pt_mute_add(store, "p", &(PtMute){.job = (char *)"other", .pattern = (char *)"x"}, NULL));
    g_auto(GStrv) patterns = pt_mutes_load_patterns(store, "p", "j", NULL);
    g_assert_cmpuint(g_strv_length(patterns), ==, 1);
    g_assert_true(g_regex_match_simple(patterns[0], "> [ERROR]  a|b (try 23) the cache is gone!", 0, 0));
    g_assert_false(g_regex_match_simple(patterns[0], "R a", 0, 0));
    g_assert_false(g_regex_match_simple(patterns[0], "[ERROR] a|b (try 23) the cache is here", 0, 0));
}
