#include "app/ci/test_results.h"

#include "suites/history/builds.h"
#include "suites/reports/report.h"

static bool store_report(PtStore *store, const PtCiRun *run, const PtReport *report, int64_t *added, GError **error)
{
    g_autoptr(PtBuild) build = pt_build_new_in_context(run->context);
    build->started_at = run->started_at;
    g_array_append_vals(build->tests, report->build->tests->data, report->build->tests->len);
    bool is_new = false;
    bool stored = pt_builds_add(store, run->context->project, build, report->digest, &is_new, error);
    *added += is_new;
    return stored;
}

bool pt_remote_tests_store(PtStore *store, PtCi *ci, const PtCiRun *run, int64_t *added, GError **error)
{
    g_autoptr(GPtrArray) texts = pt_ci_reports(ci, run, error);
    if (!texts || !texts->len)
        return texts;
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    for (guint i = 0; i < texts->len; i++) {
        /* An artifact that only looks like a report is no fault. */
        g_autoptr(PtReport) report =
            pt_report_load_bytes(run->context->job, texts->pdata[i], &(PtReportOptions){.redactor = redactor}, NULL);
        if (report && !store_report(store, run, report, added, error))
            return false;
    }
    return true;
}
