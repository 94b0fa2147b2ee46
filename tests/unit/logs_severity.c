#include "harness.h"
#include "logs/line/scanner.h"
#include "logs/memory/severity.h"

#include <string.h>

static void keep_severity(const PtLine *lines, size_t count, void *severity)
{
    *(PtSeverity *)severity = pt_line_severity(&lines[count - 1]);
}

static void expect(PtSeverity least, PtSeverity most, const char *const *texts)
{
    for (; *texts; texts++) {
        PtSeverity severity = PT_SEVERITY_COUNT;
        pt_scan_bytes(*texts, strlen(*texts), keep_severity, &severity);
        if (severity < least || severity > most)
            g_test_fail_printf("\"%s\" has severity %d", *texts, severity);
    }
}

PT_TEST(tools_verdicts_rank_highest)
{
    expect(PT_SEVERITY_VERDICT, PT_SEVERITY_VERDICT,
           (const char *[]){
               "tests/test_cart.py ..F", "tests/test_cart.py::test_total FAILED   [ 40%]",
               "2/9 Test #2: parse ...........***Failed    0.01 sec", "3/9 Test #3: io ...***Timeout 5 sec",
               "FAILED: src/cart.o", "src/cart.c:12:5: error: unknown type name 'money'",
               "src/cart.c:1:10: fatal error: money.h: No such file or directory", "--- FAIL: TestTotal (0.00s)",
               "not ok 4 - total", "make[2]: *** [all] Error 2", "make: *** No rule to make target 'all'.  Stop.",
               "Tests run: 9, Failures: 1, Errors: 0", "12 passed, 1 failed", NULL});
}

PT_TEST(a_number_after_a_noun_is_no_count)
{
    expect(PT_SEVERITY_PROSE, PT_SEVERITY_PROSE,
           (const char *[]){"CPU 1 failed to start", "download attempt 2 failed", NULL});
    expect(PT_SEVERITY_VERDICT, PT_SEVERITY_VERDICT,
           (const char *[]){"=== 2 failed ===", "Tests: 2 failed, 9 total", "9 passed and 2 failed", NULL});
}

PT_TEST(error_reports_rank_next)
{
    expect(PT_SEVERITY_REPORT, PT_SEVERITY_REPORT,
           (const char *[]){"error: linking failed", "[ERROR] no space left", "ValueError: bad total",
                            "java.io.IOException: closed", "npm ERR! code 1", "error[E0308]: mismatched types",
                            "Traceback (most recent call last):", "Segmentation fault (core dumped)",
                            "E: Unable to locate package", "  ✕ adds up", NULL});
}

PT_TEST(names_successes_and_scripts_are_only_mentions)
{
    expect(PT_SEVERITY_NONE, PT_SEVERITY_MENTION,
           (const char *[]){"cc -Werror -c src/error.c", "test_errors.py::test_fail PASSED", "12 passed, 0 failed",
                            "100% tests passed, 0 tests failed out of 9", "Tests run: 9, Failures: 0, Errors: 0",
                            "ok 3 - reports an error", "  ✓ throws an Error: when empty", "tests/test_cart.py ....",
                            "  echo \"ERROR: no token\"", "checking for error.h... yes",
                            "4/9 Test #4: error ...   Passed  0.01 sec", NULL});
}

PT_TEST(errors_called_harmless_are_complaints)
{
    expect(PT_SEVERITY_COMPLAINT, PT_SEVERITY_COMPLAINT,
           (const char *[]){"warning: failed to read the cache", "download failed, retrying",
                            "make: [clean] Error 1 (ignored)", "cache entry not found", NULL});
}
