#include "harness.h"
#include "logs/study/scores.h"

#include <string.h>

static size_t tokenize(PtTokenizer tokenizer, const char *text, uint32_t *tokens)
{
    uint32_t length = (uint32_t)strlen(text);
    return pt_tokenize(&tokenizer, &(PtLine){.raw = text, .raw_length = length, .text = text, .text_length = length},
                       tokens);
}

static bool same_tokens(PtTokenizer tokenizer, const char *first, const char *second)
{
    uint32_t a[64], b[64];
    size_t count = tokenize(tokenizer, first, a);
    return count == tokenize(tokenizer, second, b) && memcmp(a, b, count * sizeof *a) == 0;
}

PT_TEST(words_follow_the_treebank_rules)
{
    PtTokenizer words = {.kind = PT_TOKENS_WORD};
    uint32_t tokens[64];
    g_assert_true(same_tokens(words, "It's (not) done, don't--wait...", "It 's ( not ) done , do n't -- wait ..."));
    g_assert_cmpuint(tokenize(words, "src/a.c 1,000 ok.", tokens), ==, 4);
    g_assert_cmpuint(tokenize((PtTokenizer){.kind = PT_TOKENS_CHARACTER}, "é a\xe2", tokens), ==, 4);
}

PT_TEST(timestamps_are_kept_or_removed)
{
    const char *first = "at 2024-01-02T03:04:05.678Z go", *second = "at 2025/11/12 13:14:15 go";
    g_assert_true(same_tokens((PtTokenizer){.kind = PT_TOKENS_WORD}, first, second));
    g_assert_false(same_tokens((PtTokenizer){.kind = PT_TOKENS_WORD, .timestamps = true}, first, second));
}

PT_TEST(pieces_follow_the_pattern)
{
    const char *text = "We'll  run 12345 tésts: ->\n\n  ok\xff  ";
    g_autoptr(GString) pieces = g_string_new(NULL);
    for (size_t size = 0; *text; text += size) {
        size = pt_bpe_piece(text, strlen(text));
        g_string_append_printf(pieces, "%.*s|", (int)size, text);
    }
    g_assert_cmpstr(pieces->str, ==, "We|'ll| | run| |123|45| tésts|:| ->\n\n| | ok|\xff|  |");
}

PT_TEST(the_lowest_rank_merges_first)
{
    g_autoptr(PtBpe) bpe = pt_bpe_new_bytes();
    pt_bpe_add(bpe, "bc", 2, 256);
    pt_bpe_add(bpe, "ab", 2, 257);
    pt_bpe_add(bpe, "bcd", 3, 258);
    uint32_t ranks[8], expected[] = {'a', 258, ' ', 257};
    size_t count = pt_bpe_encode(bpe, "abcd ab", 7, ranks);
    g_assert_cmpmem(ranks, count * sizeof *ranks, expected, sizeof expected);
}

PT_TEST(trained_ranks_survive_saving_and_damage_is_refused)
{
    const char *text = "build ok\nbuild ok\nbuild failed\n";
    g_autoptr(PtBpe) bpe = pt_bpe_train(text, strlen(text), 1024);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    pt_bpe_save(bpe, bytes);
    PtReader in = pt_reader(bytes->data, bytes->len);
    g_autoptr(PtBpe) loaded = pt_bpe_load(&in);
    uint32_t ranks[8];
    g_assert_cmpuint(pt_bpe_encode(loaded, "build ok", 8, ranks), ==, 2);
    for (guint size = 0; size < bytes->len; size += 7) {
        in = pt_reader(bytes->data, size);
        g_assert_null(pt_bpe_load(&in));
    }
}

PT_TEST(warping_forgives_a_shift)
{
    const double early[] = {0, 1, 1, 1}, late[] = {0, 0, 0, 1}, flat[] = {0.25, 0.25};
    g_assert_cmpfloat(pt_warping_distance(early, 4, late, 4), ==, 0);
    g_assert_cmpfloat(pt_warping_distance(early, 4, flat, 2), ==, 2.5);
}
