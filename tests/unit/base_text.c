#include "base/text.h"
#include "harness.h"

static void assert_safe(const char *text, size_t width, const char *expected)
{
    g_autofree char *safe = pt_text_safe(text, -1, width);
    g_assert_cmpstr(safe, ==, expected);
}

PT_TEST(escapes_and_controls_go)
{
    assert_safe("\x1b[2J\x1b]0;title\ared\x1b[0m\b", 0, "red");
    assert_safe("one\r\ntwo\tthree", 0, "one  two three");
    assert_safe("bad \xff\xc2\x9b byte \xe2\x82", 0, "bad � byte ��");
    g_autofree char *reordered = g_strdup_printf("a%s%sb",
                                                 "\xe2\x80"
                                                 "\xae",
                                                 "\xe2\x80"
                                                 "\xac");
    assert_safe(reordered, 0, "ab");
}

PT_TEST(ci_commands_are_disarmed)
{
    assert_safe("  ::error::x", 0, "  : :error::x");
    assert_safe("\x1b[0m:\a:stop-commands::x", 0, ": :stop-commands::x");
    assert_safe("a ##[error]b ##VSO[task.complete] ###teamcity[x]", 0,
                "a ## [error]b ## VSO[task.complete] ### teamcity[x]");
    assert_safe("section_start:1:x travis_fold:end:y", 0, "section_start :1:x travis_fold :end:y");
    assert_safe("::##[##[section_end:travis_time:[", 0, ": :## [## [section_end :travis_time :[");
    assert_safe("std::vector<int> ## heading", 0, "std::vector<int> ## heading");
}

PT_TEST(clipping_counts_columns)
{
    assert_safe("abcde", 5, "abcde");
    assert_safe("abcdef", 5, "abcd…");
    assert_safe("日本語です", 6, "日本…");
    assert_safe("ab", 1, "…");
    g_assert_cmpuint(pt_text_width("a日é", -1), ==, 4);
}
