#include "harness.h"
#include "line_support.h"

#include <string.h>

static void ignore_lines(const PtLine *lines G_GNUC_UNUSED, size_t count G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
}

PT_TEST(lines_end_at_lf_only)
{
    g_autoptr(GArray) lines = pt_test_scan("\xEF\xBB\xBFone\r\n\n 10%\r 90%\r\r\nbad \xff byte\nlast");
    const char *texts[] = {"one", "", " 90%", "bad \xff byte", "last"};
    const uint16_t flags[] = {0, PT_LINE_BLANK, PT_LINE_OVERWRITTEN, 0, PT_LINE_UNFINISHED};
    const uint64_t offsets[] = {0, 8, 9, 21, 32};
    g_assert_cmpuint(lines->len, ==, G_N_ELEMENTS(texts));
    for (guint i = 0; i < lines->len; i++) {
        g_assert_cmpuint(LINE(lines, i).number, ==, i + 1);
        g_assert_cmpuint(LINE(lines, i).offset, ==, offsets[i]);
        g_assert_cmpstr(LINE(lines, i).text, ==, texts[i]);
        g_assert_cmphex(LINE(lines, i).flags, ==, flags[i]);
    }
}

PT_TEST(escapes_leave_only_their_colours)
{
    static const struct {
        const char *raw;
        uint16_t flags;
    } cases[] = {
        {"\x1b[1;31mte\x1b[0mxt\x1b[K\n", PT_LINE_RED | PT_LINE_BOLD},
        {"\x1b[38;5;9mtext\n", PT_LINE_RED},
        {"\x1b[38;2;31;33;1mtext\n", 0},
        {"\x1b[93mtext\x1b(B\x1b[?25h\n", PT_LINE_YELLOW},
        {"\x1b]8;;https://example.org\x1b\\text\x1b]8;;\a\n", 0},
        {"\x1b[8mha:////4Kq8AAAA==\x1b[0mtext\n", 0},
        {"\x1b[31mold\x1b[2K\x1b[1Gtext\n", PT_LINE_OVERWRITTEN},
        {"text\x1b[\n", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GArray) lines = pt_test_scan(cases[i].raw);
        g_assert_cmpstr(LINE(lines, 0).text, ==, "text");
        g_assert_cmphex(LINE(lines, 0).flags, ==, cases[i].flags);
    }
}

PT_TEST(a_long_line_shows_the_head_of_its_last_overwrite)
{
    g_autofree char *filler = g_strnfill(300000, 'x');
    g_autoptr(GString) log = g_string_new(NULL);
    g_string_append_printf(log, "head %s\n2024-05-01T10:00:00Z %s\r", filler, filler);
    for (int i = 0; i < 20000; i++)
        g_string_append_printf(log, "%d%%\r", i);
    g_string_append(log, "done\r\nnext\n");
    g_autoptr(GArray) lines = pt_test_scan(log->str);
    g_assert_cmpuint(LINE(lines, 0).text_length, ==, PT_LINE_MAX_BYTES);
    g_assert_true(g_str_has_prefix(LINE(lines, 0).text, "head x"));
    g_assert_true(LINE(lines, 0).flags & PT_LINE_CLIPPED);
    g_assert_cmpstr(LINE(lines, 1).text, ==, "done");
    g_assert_cmpint(LINE(lines, 1).time_us, ==, 1714557600 * G_TIME_SPAN_SECOND);
    g_assert_cmpuint(LINE(lines, 2).offset, ==, log->len - strlen("next\n"));
}

PT_TEST(peek_shows_an_unfinished_failure)
{
    g_autoptr(PtScanner) scanner = pt_scanner_new(ignore_lines, NULL);
    PtLine line;
    g_assert_false(pt_scanner_peek(scanner, &line));
    const char *start = "collected 9 items\ntests/test_a.py ..";
    pt_scanner_feed(scanner, start, strlen(start));
    g_assert_true(pt_scanner_peek(scanner, &line));
    g_assert_cmphex(line.flags, ==, PT_LINE_UNFINISHED);
    pt_scanner_feed(scanner, "F", 1);
    g_assert_true(pt_scanner_peek(scanner, &line));
    g_assert_cmpuint(line.number, ==, 2);
    g_assert_cmphex(line.flags, ==, PT_LINE_UNFINISHED | PT_LINE_FAILED_MARK);
}

static GString *random_log(GRand *random)
{
    static const char *const parts[] = {
        "\n",
        "\n",
        "\n",
        "\r\n",
        "\r",
        " ",
        " ",
        ".",
        "F",
        "s",
        "ms",
        "Jan",
        "0",
        "17",
        "word",
        "deadbeef",
        "error",
        " failed",
        "exit code ",
        "/tmp/",
        "\x1b",
        "\x1b[31m",
        "\x1b[",
        "\x1b]0;",
        "\x1b[8mha:",
        "\x1b_bk;t=12\a",
        "\xff",
        "✓",
        "━",
        "\xE2",
        "2024-05-01T10:00:00.1234567Z ",
        "2024-05-01 10:00:00.123456 | ",
        "&1|10:00:00.000 ",
        "[10:00:00]",
        "#4 1.5 ",
        "##[group]Run ",
        "##[endgroup]",
        "::error::",
        "with:",
        "section_start:1:get_sources\r",
        "travis_time:end:1",
        "[Pipeline] { (Branch: a)",
        "[a] ",
        "TASK [",
        "+ ",
        "--- ",
        "[ 50%]",
    };
    GString *log = g_string_new(NULL);
    for (int i = 0; i < 12000; i++) {
        const char *part = parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))];
        int repeats = g_rand_int_range(random, 0, 2000) || strchr(part, '\n') ? 1 : g_rand_int_range(random, 1, 12000);
        while (repeats--)
            g_string_append(log, part);
        if (g_rand_int_range(random, 0, 50) == 0)
            g_string_append_c(log, (char)g_rand_int(random));
    }
    return log;
}

static void assert_same_lines(GArray *expected, GArray *actual)
{
    g_assert_cmpuint(actual->len, ==, expected->len);
    for (guint i = 0; i < expected->len; i++) {
        const PtLine *a = &LINE(expected, i);
        const PtLine *b = &LINE(actual, i);
        g_assert_cmpmem(a->text, a->text_length, b->text, b->text_length);
        const uint64_t left[] = {a->number, a->offset, a->signature, a->time_us,
                                 a->lane,   a->flags,  a->words,     a->claims};
        const uint64_t right[] = {b->number, b->offset, b->signature, b->time_us,
                                  b->lane,   b->flags,  b->words,     b->claims};
        for (size_t field = 0; field < G_N_ELEMENTS(left); field++)
            g_assert_cmphex(left[field], ==, right[field]);
    }
}

PT_TEST(any_split_and_any_instruction_set_give_the_same_lines)
{
    const char *instruction_sets[] = {"portable", "neon", "avx2", "avx512"};
    const size_t blocks[] = {7, 100, 5000, 100000};
    for (guint32 seed = 0; seed < 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) log = random_log(random);
        g_autoptr(GArray) whole = pt_test_scan_blocks(log->str, log->len, SIZE_MAX, NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(instruction_sets); i++) {
            g_setenv("PORTENT_SIMD", instruction_sets[i], TRUE);
            g_autoptr(GArray) split = pt_test_scan_blocks(log->str, log->len, blocks[(i + seed) % 4], random);
            assert_same_lines(whole, split);
        }
    }
}
