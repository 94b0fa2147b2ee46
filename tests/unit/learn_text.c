#include "harness.h"
#include "learn/random.h"
#include "learn/text_features.h"

enum {
    CAPACITY = 256
};

static const PtTextFeatures everything = {24, 3, 3, 4, .punctuation = true, .word_parts = true};

static size_t count_of(PtTextFeatures spec, const char *text)
{
    uint32_t columns[CAPACITY];
    return pt_text_features(&spec, text, strlen(text), columns, CAPACITY);
}

static bool alike(const char *first, const char *second)
{
    uint32_t a[CAPACITY] = {0}, b[CAPACITY] = {0};
    pt_text_features(&everything, first, strlen(first), a, CAPACITY);
    pt_text_features(&everything, second, strlen(second), b, CAPACITY);
    return memcmp(a, b, sizeof a) == 0;
}

PT_TEST(variable_parts_are_masked)
{
    g_assert_true(alike("Took 12s", "took  7.25s"));
    g_assert_true(alike("worker3 sent 1,024", "worker17 sent 8"));
    g_assert_true(alike("at 3f2a9c1 and 0xff", "at 00c0ffee12 and 0x10"));
    g_assert_true(alike("see (https://example.org/a?b=1).", "see (ftp://example.com)."));
    g_assert_false(alike("build passed", "passed build"));
    g_assert_false(alike("error:", "error."));
    g_assert_false(alike("defaced", "effaced"));
}

PT_TEST(each_kind_of_ngram_is_counted)
{
    g_assert_cmpuint(count_of((PtTextFeatures){.bits = 8, .word_ngrams = 1}, "a, b c"), ==, 3);
    g_assert_cmpuint(count_of((PtTextFeatures){.bits = 8, .word_ngrams = 3, .punctuation = true}, "a, b c"), ==,
                     4 + 3 + 2);
    g_assert_cmpuint(count_of((PtTextFeatures){.bits = 8, .char_min = 3, .char_max = 4}, "fail"), ==, 4 + 3);
    g_assert_cmpuint(count_of(everything, " \t"), ==, 0);
}

PT_TEST(parts_of_a_word_match_the_plain_words)
{
    PtTextFeatures spec = {.bits = 24, .word_ngrams = 1, .word_parts = true};
    uint32_t joined[8], plain[8];
    g_assert_cmpuint(pt_text_features(&spec, "_readIOError_now", 16, joined, 8), ==, 5);
    g_assert_cmpuint(pt_text_features(&spec, "read io error now", 17, plain, 8), ==, 4);
    g_assert_cmpmem(joined + 1, 4 * sizeof *joined, plain, 4 * sizeof *plain);
}

/* Stored models depend on these numbers. */
PT_TEST(hashes_never_change)
{
    uint32_t columns[CAPACITY], digest = 0;
    const char *text = "FAILED test_io.py:12 - KeyError at 0x1f, https://example.org é";
    size_t count = pt_text_features(&everything, text, strlen(text), columns, CAPACITY);
    for (size_t i = 0; i < count; i++)
        digest = digest * 31 + columns[i];
    g_assert_cmpuint(digest, ==, 2078099357);
}

PT_TEST(any_bytes_stay_in_bounds)
{
    static const char alphabet[] = "aZ_09x.,:/ \xff";
    PtRandom random = pt_random(1, 0);
    PtTextFeatures spec = {5, 3, 1, 8, .punctuation = true, .word_parts = true};
    for (int round = 0; round < 3000; round++) {
        uint32_t length = 1 + pt_random_below(&random, 90), capacity = 1 + pt_random_below(&random, 600);
        uint32_t letters = 1 + pt_random_below(&random, sizeof alphabet);
        g_autofree char *text = g_malloc(length);
        g_autofree uint32_t *columns = g_new(uint32_t, capacity);
        for (uint32_t i = 0; i < length; i++)
            text[i] = alphabet[pt_random_below(&random, letters)];
        for (size_t i = pt_text_features(&spec, text, length, columns, capacity); i > 0; i--)
            g_assert_cmpuint(columns[i - 1], <, 32);
    }
}
