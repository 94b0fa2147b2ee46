/* Reads a test runner's report, in any format of docs/test-reports.md. The content decides the format. */
#pragma once

#include "base/error.h"
#include "base/redact.h"
#include "suites/history/build.h"

#define PT_REPORT_MAX_TESTS 5000000

/* A test's retries count once; different tests that share a name count apart. */
typedef struct {
    int64_t tests, failed, flaky, skipped;
} PtTestCounts;

void pt_test_counts_add(PtTestCounts *counts, PtRan outcome, int times);

typedef struct {
    const char *format; /* such as "JUnit XML" */
    PtBuild *build;     /* its tests, and its start if the report tells that */
    PtTestCounts counts;
    char *digest;        /* of the report's text */
    GPtrArray *warnings; /* of char *: what was wrong with a report that could still be read */
} PtReport;

typedef struct {
    PtRedactor *redactor;
    const char *top; /* paths under this folder become relative to it; or NULL */
    bool drops_messages;
} PtReportOptions;

/* "-" is standard input. Text that is no report is PT_ERROR_NOT_FOUND. */
PtReport *pt_report_load(const char *path, const PtReportOptions *options, GError **error);
PtReport *pt_report_load_bytes(const char *name, GBytes *bytes, const PtReportOptions *options, GError **error);
void pt_report_free(PtReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtReport, pt_report_free)
