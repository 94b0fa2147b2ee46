#include "suites/reports/outcome.h"

#include <math.h>

bool pt_ran_parse(PtSlice word, PtRan *outcome)
{
    static const char *const words[][14] = {
        [PT_RAN_PASSED] = {"pass", "passed", "passing", "success", "successful", "succeeded", "ok", "fixed"},
        [PT_RAN_FAILED] = {"fail", "failed", "failing", "failure", "error", "errored", "broken", "regression",
                           "timeout", "timedout", "crashed", "notok"},
        [PT_RAN_FLAKY] = {"flaky", "flaked", "flake"},
        [PT_RAN_SKIPPED] = {"skip", "skipped", "pending", "ignored", "disabled", "todo", "notrun", "notexecuted",
                            "inconclusive", "suppressed", "cancelled", "canceled", "xfail", "xfailed"},
    };
    char plain[16];
    size_t size = 0;
    for (const char *at = word.at; at < word.end && size < sizeof plain - 1; at++)
        if (!pt_is_one_of(*at, " _-"))
            plain[size++] = (char)(*at | 0x20);
    plain[size] = '\0';
    for (size_t rank = 0; size && rank < G_N_ELEMENTS(words[0]); rank++)
        for (size_t kind = 0; kind < G_N_ELEMENTS(words); kind++)
            if (words[kind][rank] && words[kind][rank][0] == plain[0] && strcmp(words[kind][rank], plain) == 0) {
                *outcome = (PtRan)kind;
                return true;
            }
    return false;
}

void pt_build_test_combine(PtBuildTest *test, const PtBuildTest *later, bool retry)
{
    if (isnan(test->seconds) || test->outcome == PT_RAN_SKIPPED)
        test->seconds = later->seconds;
    else if (!isnan(later->seconds))
        test->seconds += retry ? (later->seconds - test->seconds) / (float)(test->attempts + 1) : later->seconds;
    test->attempts = retry ? MIN(test->attempts + later->attempts, UINT16_MAX) : MAX(test->attempts, later->attempts);
    bool recovered = retry && (later->outcome == PT_RAN_PASSED || later->outcome == PT_RAN_FLAKY);
    test->outcome = recovered ? PT_RAN_FLAKY : MAX(test->outcome, later->outcome);
    if (!test->message)
        test->message = later->message;
}
