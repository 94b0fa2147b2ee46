#include "suites/result.h"

#include <math.h>
#include <string.h>

PtBuild *pt_build_new(void)
{
    PtBuild *build = g_new0(PtBuild, 1);
    build->started_at = NAN;
    build->results = g_array_new(FALSE, FALSE, sizeof(PtTestResult));
    build->changed_files = g_ptr_array_new();
    build->strings = g_string_chunk_new(16384);
    return build;
}

void pt_build_free(PtBuild *build)
{
    if (!build)
        return;
    g_array_unref(build->results);
    g_ptr_array_unref(build->changed_files);
    g_string_chunk_free(build->strings);
    g_free(build);
}

const char *pt_build_keep(PtBuild *build, const char *text)
{
    return text ? g_string_chunk_insert(build->strings, text) : NULL;
}

const char *pt_test_outcome_name(PtTestOutcome outcome)
{
    static const char *const names[] = {"pass", "fail", "flaky", "skip"};
    return names[outcome];
}

bool pt_test_outcome_parse(const char *text, size_t length, PtTestOutcome *outcome)
{
    static const char *const words[][20] = {
        [PT_TEST_PASSED] = {"pass", "passed", "passing", "success", "successful", "succeeded", "ok", "fixed", "green"},
        [PT_TEST_FAILED] = {"fail", "failed", "failing", "failure", "error", "errored", "broken", "regression",
                            "timeout", "timedout", "crashed", "notok", "red"},
        [PT_TEST_FLAKY] = {"flaky", "flaked", "flake"},
        [PT_TEST_SKIPPED] = {"skip", "skipped", "pending", "ignored", "disabled", "todo", "notrun", "notexecuted",
                             "inconclusive", "untested", "cancelled", "canceled", "xfail", "xfailed"},
    };
    char word[16];
    size_t size = 0;
    for (size_t i = 0; i < length && size < sizeof word - 1; i++)
        if (text[i] != ' ' && text[i] != '_' && text[i] != '-')
            word[size++] = g_ascii_tolower(text[i]);
    word[size] = '\0';
    for (size_t rank = 0; rank < G_N_ELEMENTS(words[0]); rank++)
        for (size_t kind = 0; kind < G_N_ELEMENTS(words); kind++)
            if (words[kind][rank] && words[kind][rank][0] == word[0] && strcmp(words[kind][rank], word) == 0) {
                *outcome = (PtTestOutcome)kind;
                return true;
            }
    return false;
}
