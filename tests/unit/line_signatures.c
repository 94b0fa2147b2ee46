#include "harness.h"
#include "line_support.h"

static PtLine scan_one(const char *text)
{
    g_autoptr(GArray) lines = pt_test_scan(text);
    PtLine line = LINE(lines, 0);
    line.text = NULL;
    return line;
}

static void assert_pairs(const char *const (*pairs)[2], size_t count, bool same)
{
    for (size_t i = 0; i < count; i++)
        if ((scan_one(pairs[i][0]).signature == scan_one(pairs[i][1]).signature) != same)
            g_test_fail_printf("\"%s\" and \"%s\" should %s", pairs[i][0], pairs[i][1], same ? "agree" : "differ");
}

PT_TEST(variable_parts_do_not_count)
{
    static const char *const pairs[][2] = {
        {"built in 3.2s", "built in 1m 14s"},
        {"took 1 second", "took 2 minutes 5 seconds"},
        {"HEAD is now at 4f9a21c", "HEAD is now at deadfee"},
        {"✓ saves the order (52ms)", "✓ saves the order"},
        {"Date: Mon Jan  5 10:00:00 2026", "Date: Thu Feb 12 09:30:00 2026"},
        {"fetched 900 kB", "fetched 1.2 MiB"},
        {"cc -o /tmp/ccXyZqRs.o main.c", "cc -o /tmp/ccLmNoPq.o main.c"},
        {"sh /var/tmp/rpm-tmp.qWerty", "sh /var/tmp/rpm-tmp.A1b2C3"},
        {"[==>    ] ━━━ linking", "[======>] ━━━━━━━ linking"},
        {"3 failed", "12 failed"},
        {"login with ***", "login with [MASKED]"},
        {"caf\xe9 open", "caf\xEF\xBF\xBD open"},
    };
    assert_pairs(pairs, G_N_ELEMENTS(pairs), true);
}

PT_TEST(outcomes_count)
{
    static const char *const pairs[][2] = {
        {"12 passed, 0 failed", "9 passed, 3 failed"},
        {"Tests run: 5, Failures: 0, Errors: 0", "Tests run: 5, Failures: 0, Errors: 1"},
        {"ok=4 failed=0", "ok=3 failed=1"},
        {"finished with exit code 0", "finished with exit code 137"},
        {"✓ saves the order", "✗ saves the order"},
        {"ok 4 parses", "not ok 4 parses"},
        {"tests/test_a.py ....  [ 40%]", "tests/test_a.py ..F.  [ 40%]"},
        {"сборка готова", "сборка упала"},
        {"\n", "^~~~"},
    };
    assert_pairs(pairs, G_N_ELEMENTS(pairs), false);
}

/* Stored memories hold signatures. */
PT_TEST(signatures_are_a_stable_format)
{
    g_assert_cmphex(scan_one("main.c:3:1: error: expected ';' before '}' token").signature, ==, 0x3376cca5dc10886b);
}

PT_TEST(a_line_claims_only_what_it_states)
{
    static const struct {
        const char *text;
        uint16_t words;
        uint16_t claims;
    } cases[] = {
        {"a.c:1: error: no such file", PT_WORD_ERROR | PT_WORD_NOT_FOUND, PT_WORD_ERROR | PT_WORD_NOT_FOUND},
        {"java.io.IOException: closed", PT_WORD_EXCEPTION, PT_WORD_EXCEPTION},
        {"test_save...FAILED", PT_WORD_FAIL, PT_WORD_FAIL},
        {"2/9 Test #2: parse ....***Failed    0.01 sec", PT_WORD_FAIL, PT_WORD_FAIL},
        {"parse FAILED 0 ms", PT_WORD_FAIL, PT_WORD_FAIL},
        {"npm ERR! code 1", PT_WORD_ERROR, PT_WORD_ERROR},
        {"Segmentation fault", PT_WORD_CRASH, PT_WORD_CRASH},
        {"upgrade to 2.0 failed", PT_WORD_FAIL, PT_WORD_FAIL},
        {"1 error(s), 0 warning(s)", PT_WORD_ERROR | PT_WORD_WARNING, PT_WORD_ERROR},
        {"100% tests passed, 0 tests failed out of 8", PT_WORD_FAIL, 0},
        {"cc -Werror -c src/error.c --fail-fast", PT_WORD_ERROR | PT_WORD_FAIL, 0},
        {"test_timeout passed with no errors", PT_WORD_TIMEOUT | PT_WORD_ERROR, 0},
        {"E   assert 1 == 2", PT_WORD_ASSERT, PT_WORD_ASSERT},
        {"written in plan F.", 0, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        PtLine line = scan_one(cases[i].text);
        if (line.words != cases[i].words || line.claims != cases[i].claims)
            g_test_fail_printf("\"%s\": words %#x, claims %#x", cases[i].text, line.words, line.claims);
    }
}
