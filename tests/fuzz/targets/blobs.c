/* Blobs of the store, which also come from other machines. An input is what lies behind the checksum. */
#include "../desk.h"

#include "logs/cause/finder.h"
#include "logs/line/scanner.h"
#include "logs/live/replay_input.h"
#include "logs/runs/clock.h"
#include "suites/history/part_blob.h"

#include <xxhash.h>

enum {
    CHECKSUM_AT = 8,
    BODY_AT = 16
};

static GBytes *seal(GBytes *input)
{
    size_t size = 0;
    char *bytes = g_bytes_unref_to_data(g_bytes_ref(input), &size);
    if (size >= BODY_AT)
        memcpy(bytes + CHECKSUM_AT, &(uint64_t){XXH3_64bits(bytes + BODY_AT, size - BODY_AT)}, sizeof(uint64_t));
    return g_bytes_new_take(bytes, size);
}

static void use_memory(PtMemory *memory, const PtSummary *earlier)
{
    static PtLiveModel *live_model;
    static PtCauseModel *cause_model;
    if (!live_model) {
        live_model = pt_live_model_load(NULL, NULL);
        cause_model = pt_cause_model_load(NULL, NULL);
    }
    g_autoptr(PtMemory) other = pt_sample_memory();
    pt_memory_free(pt_memory_combine(memory, other));
    pt_memory_free(pt_memory_combine(other, memory));
    g_autoptr(PtJudge) judge = pt_sample_judge(true, (PtJudgeOptions){live_model, memory, .earlier = earlier});
    g_autoptr(PtCauseFinder) finder = pt_cause_finder_new(&(PtCauseOptions){cause_model, memory, .failed = true}, NULL);
    pt_scan_bytes(pt_sample_log(true), strlen(pt_sample_log(true)), pt_cause_finder_feed, finder);
    pt_causes_free(pt_cause_finder_finish(finder, NULL, PT_DEFAULT_CAUSES));
    pt_memory_learn(memory, pt_judge_summary(judge), PT_LESSON_PASSED);

    g_autoptr(GBytes) saved = pt_memory_encode(memory);
    g_autoptr(PtMemory) again = pt_memory_decode(saved, NULL);
    g_assert_nonnull(again);
    g_autoptr(GBytes) saved_again = pt_memory_encode(again);
    g_assert_true(g_bytes_equal(saved, saved_again));
}

static void fuzz_memory(GBytes *input)
{
    g_autoptr(GBytes) blob = seal(input);
    g_autoptr(GError) error = NULL;
    g_autoptr(PtMemory) memory = pt_memory_decode(blob, &error);
    pt_fuzz_check_refusal(memory, error);
    if (memory)
        use_memory(memory, NULL);
}

static void fuzz_summary(GBytes *input)
{
    g_autoptr(GBytes) blob = seal(input);
    g_autoptr(GError) error = NULL;
    g_autoptr(PtSummary) summary = pt_summary_decode(blob, &error);
    pt_fuzz_check_refusal(summary, error);
    if (!summary)
        return;
    g_autoptr(PtSummary) twice = pt_summary_new();
    pt_summary_append(twice, summary);
    pt_summary_append(twice, summary);
    g_autoptr(PtMemory) memory = pt_sample_memory();
    pt_memory_learn(memory, summary, PT_LESSON_PASSED);
    pt_memory_learn(memory, twice, PT_LESSON_FAILED);
    use_memory(memory, summary);
}

static void sow_memory(GPtrArray *seeds)
{
    g_autoptr(PtMemory) memory = pt_sample_memory();
    g_ptr_array_add(seeds, pt_memory_encode(memory));
}

static void sow_summary(GPtrArray *seeds)
{
    g_autoptr(PtJudge) judge = pt_sample_judge(true, (PtJudgeOptions){0});
    g_ptr_array_add(seeds, pt_summary_encode(pt_judge_summary(judge)));
}

/* When a step's lines came, which a replay plays again. */
static void fuzz_clock(GBytes *input)
{
    static PtLiveModel *model;
    if (!model)
        model = pt_live_model_load(NULL, NULL);
    g_autoptr(PtTransaction) undo = NULL;
    PtStore *store = pt_desk_open(&undo);
    g_assert_true(pt_store_execute(store, "UPDATE run_steps SET clock = ?1", PT_VALUES(PT_BYTES(input)), NULL));
    PtReplayOptions options = {model, .false_alarms = PT_DEFAULT_FALSE_ALARMS};
    g_autoptr(PtReplayInput) past = pt_replay_input_from_store(store, PT_SAMPLE_PROJECT, NULL, &options, NULL);
    g_assert_true(past && pt_replay_logs(past->runs, &options, NULL));
}

static void sow_clock(GPtrArray *seeds)
{
    const PtClockMark sound[] = {{1, 0}, {3, 0.5}, {9, 700}}, wild[] = {{1, NAN}, {2, -1}, {G_MAXINT64, INFINITY}};
    g_ptr_array_add(seeds, g_bytes_new(sound, sizeof sound));
    g_ptr_array_add(seeds, g_bytes_new(wild, sizeof wild));
}

static PtSuiteMemory *learn_builds(void)
{
    PtSuiteMemory *memory = pt_suite_memory_new();
    for (unsigned number = 0; number < 3; number++) {
        g_autoptr(PtBuild) build = pt_sample_build(number);
        pt_sample_order_tests(memory, NULL, build);
    }
    return memory;
}

static void fuzz_test_memory(GBytes *input)
{
    g_autoptr(GBytes) blob = pt_fuzz_pack(input);
    g_autoptr(PtSuiteMemory) memory = pt_suite_memory_decode(g_bytes_get_data(blob, NULL), g_bytes_get_size(blob));
    g_autoptr(PtBuild) build = pt_sample_build(1);
    if (memory)
        pt_sample_order_tests(memory, NULL, build);
}

static void fuzz_test_results(GBytes *input)
{
    g_autoptr(GBytes) blob = pt_fuzz_pack(input);
    g_autoptr(PtBuild) build = pt_build_new();
    if (!pt_part_decode(g_bytes_get_data(blob, NULL), g_bytes_get_size(blob), build))
        return;
    g_autoptr(PtSuiteMemory) memory = pt_suite_memory_new();
    pt_sample_order_tests(memory, NULL, build);
    pt_sample_order_tests(memory, NULL, build);
}

static void sow_test_memory(GPtrArray *seeds)
{
    g_autoptr(PtSuiteMemory) memory = learn_builds();
    g_ptr_array_add(seeds, pt_fuzz_unpack(pt_suite_memory_encode(memory)));

    /* Logarithms are taken of these. */
    PtTestRecord *record = &pt_known_test(memory, 0)->past.record;
    record->share = record->recent_rate = record->latest_rate = record->unsteadiness = record->seconds = -0.1F;
    memory->past.odds[0][0] = memory->past.rate = (PtTally){-1.1F, 10};
    pt_suite_memory_links(memory, "src/cart.py", true)->blame[0] = 1e34F; /* and this becomes a whole number */
    g_ptr_array_add(seeds, pt_fuzz_unpack(pt_suite_memory_encode(memory)));
}

static void sow_test_results(GPtrArray *seeds)
{
    g_autoptr(PtBuild) build = pt_sample_build(0);
    g_ptr_array_add(seeds, pt_fuzz_unpack(pt_part_encode(build, false)));
}

PT_FUZZ(memory, fuzz_memory, sow_memory, PT_FUZZ_FLOATS, 1000)
PT_FUZZ(summary, fuzz_summary, sow_summary, PT_FUZZ_FLOATS, 1000)
PT_FUZZ(clock, fuzz_clock, sow_clock, PT_FUZZ_FLOATS, 100)
PT_FUZZ(test_memory, fuzz_test_memory, sow_test_memory, PT_FUZZ_FLOATS, 1000)
PT_FUZZ(test_results, fuzz_test_results, sow_test_results, PT_FUZZ_FLOATS, 1000)
