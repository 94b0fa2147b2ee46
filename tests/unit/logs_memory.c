#include "harness.h"
#include "logs/memory/memory.h"

#include <string.h>

static uint64_t signature(uint64_t number)
{
    return (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

static PtSummary *summary_of(uint64_t first, uint64_t count)
{
    PtSummary *summary = pt_summary_new();
    for (uint64_t i = 0; i < count; i++)
        pt_summary_add(summary, signature(first + i), PT_SEVERITY_NONE);
    return summary;
}

static void learn(PtMemory *memory, uint64_t first, uint64_t count, PtLesson lesson)
{
    g_autoptr(PtSummary) run = summary_of(first, count);
    pt_memory_learn(memory, run, lesson);
}

PT_TEST(a_full_summary_keeps_room_for_errors)
{
    g_autoptr(PtSummary) summary = summary_of(0, 100000);
    size_t count = 0;
    pt_summary_entries(summary, &count);
    g_assert_cmpuint(count, ==, PT_SUMMARY_PLAIN_LIMIT);
    g_assert_true(pt_summary_shape(summary)->overflowed);
    g_assert_cmpuint(pt_summary_add(summary, 7, PT_SEVERITY_REPORT)->first_line, ==, 100001);
}

PT_TEST(steps_join_into_one_run_through_their_blobs)
{
    g_autoptr(PtSummary) first = summary_of(0, 10);
    g_autoptr(PtSummary) second = summary_of(5, 100);
    pt_summary_edit_shape(first)->seconds = 2;
    pt_summary_edit_shape(second)->seconds = 3;
    g_autoptr(GBytes) blob = pt_summary_encode(first);
    g_autoptr(PtSummary) run = pt_summary_decode(blob, NULL);
    pt_summary_append(run, second);

    g_assert_cmpuint(pt_summary_shape(run)->lines, ==, 110);
    g_assert_cmpfloat(pt_summary_shape(run)->seconds, ==, 5);
    g_assert_cmpuint(pt_summary_find(run, signature(5))->count, ==, 2);
    g_assert_cmpuint(pt_summary_find(run, signature(10))->first_line, ==, 16);
}

PT_TEST(counts_and_recency_survive_the_blob)
{
    g_autoptr(PtMemory) learned = pt_memory_new();
    learn(learned, 0, 10, PT_LESSON_PASSED);
    learn(learned, 5, 10, PT_LESSON_FAILED);
    g_autoptr(GBytes) blob = pt_memory_encode(learned);
    g_autoptr(PtMemory) memory = pt_memory_decode(blob, NULL);

    const PtSeen *both = pt_memory_find(memory, signature(7));
    g_assert_cmpuint(both->since_pass, ==, 1);
    g_assert_cmpuint(both->since_fail, ==, 0);
    g_assert_cmpuint(both->recent, ==, 3);
    g_assert_cmpfloat_with_epsilon(both->passes, 0.985, 1e-6);
    g_assert_cmpuint(pt_memory_find(memory, signature(12))->since_pass, ==, PT_NEVER_SEEN);
    g_assert_null(pt_memory_find(memory, signature(15)));
    g_assert_cmpfloat(pt_memory_usual(memory)->lines, ==, 10);
}

static void expect_refusal(const guint8 *bytes, size_t size, int code)
{
    g_autoptr(GBytes) blob = g_bytes_new(bytes, size);
    g_autoptr(GError) error = NULL;
    g_assert_null(pt_memory_decode(blob, &error));
    g_assert_error(error, PT_ERROR, code);
}

PT_TEST(damaged_and_newer_blobs_are_refused)
{
    g_autoptr(PtMemory) memory = pt_memory_new();
    learn(memory, 0, 10, PT_LESSON_PASSED);
    size_t size = 0;
    g_autofree guint8 *bytes = g_bytes_unref_to_data(pt_memory_encode(memory), &size);
    for (size_t cut = 0; cut < size; cut += 16)
        expect_refusal(bytes, cut, PT_ERROR_CORRUPT);
    bytes[size - 1] ^= 1;
    expect_refusal(bytes, size, PT_ERROR_CORRUPT);
    bytes[4]++;
    expect_refusal(bytes, size, PT_ERROR_NEWER);
}

PT_TEST(the_cap_keeps_the_latest_run_and_the_lines_that_return)
{
    g_autoptr(PtMemory) memory = pt_memory_new();
    for (uint64_t run = 1; run <= 8; run++) {
        learn(memory, 0, 100, PT_LESSON_PASSED);
        learn(memory, run * 100000, 20000, PT_LESSON_PASSED);
    }
    size_t count = 0;
    pt_memory_entries(memory, &count);
    g_assert_cmpuint(count, <=, PT_MEMORY_LIMIT);
    g_assert_cmpfloat(pt_memory_find(memory, signature(50))->passes, >, 7);
    g_assert_nonnull(pt_memory_find(memory, signature(819999)));
    g_assert_null(pt_memory_find(memory, signature(100000)));
}

PT_TEST(lines_that_stop_coming_are_forgotten)
{
    g_autoptr(PtMemory) memory = pt_memory_new();
    learn(memory, 100, 1, PT_LESSON_FAILED);
    for (int run = 0; run < 500; run++)
        learn(memory, 0, 3, PT_LESSON_PASSED);
    g_assert_null(pt_memory_find(memory, signature(100)));
    g_assert_cmpfloat(pt_memory_usual(memory)->fails, ==, 0);
}

PT_TEST(a_branch_reads_as_the_latest_runs_of_the_job)
{
    g_autoptr(PtMemory) base = pt_memory_new();
    g_autoptr(PtMemory) branch = pt_memory_new();
    g_autoptr(PtMemory) whole = pt_memory_new();
    learn(base, 0, 10, PT_LESSON_PASSED);
    learn(whole, 0, 10, PT_LESSON_PASSED);
    learn(branch, 5, 10, PT_LESSON_FAILED);
    learn(whole, 5, 10, PT_LESSON_FAILED);

    g_autoptr(PtMemory) combined = pt_memory_combine(base, branch);
    for (uint64_t i = 0; i < 15; i++)
        g_assert_cmpmem(pt_memory_find(combined, signature(i)), sizeof(PtSeen), pt_memory_find(whole, signature(i)),
                        sizeof(PtSeen));
    g_assert_cmpuint(pt_memory_usual(combined)->recent_fail, ==, 1);
    g_assert_null(pt_memory_find(base, signature(12)));
}

PT_TEST(the_run_after_a_cancel_goes_to_its_end)
{
    g_autoptr(PtMemory) memory = pt_memory_new();
    g_assert_true(pt_memory_may_cancel(memory));
    learn(memory, 0, 10, PT_LESSON_CUT_SHORT);
    g_assert_false(pt_memory_may_cancel(memory));
    g_assert_null(pt_memory_find(memory, signature(0)));
    learn(memory, 0, 10, PT_LESSON_FAILED);
    g_assert_true(pt_memory_may_cancel(memory));
}
