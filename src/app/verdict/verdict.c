#include "app/verdict/verdict.h"

#include "app/known_defects.h"
#include "app/run_link.h"
#include "app/team/address.h"
#include "app/team/team.h"
#include "app/verdict/blame.h"
#include "app/verdict/change.h"
#include "app/verdict/change_risk.h"
#include "app/verdict/recall.h"
#include "logs/cause/finder.h"
#include "logs/runs/neighbours.h"
#include "logs/runs/recurrence.h"

#include <math.h>

enum {
    RECENT_FAILURES = 10,
    RECALLED_TAIL = 500 /* lines in which a recalled verdict looks for the CI system's own report */
};

static PtNoticeState find_state(const PtRun *run)
{
    if (run->stopped) /* Portent cancelled it, so the warning is all there is */
        return PT_NOTICE_WARNING;
    switch (run->outcome) {
    case PT_OUTCOME_PASS:
        return PT_NOTICE_PASSED;
    case PT_OUTCOME_FAIL:
        return PT_NOTICE_FAILED;
    case PT_OUTCOME_CANCELLED:
        return PT_NOTICE_CANCELLED;
    default:
        return run->alert_at ? PT_NOTICE_WARNING : PT_NOTICE_RUNNING;
    }
}

static bool count_reruns(PtStore *store, PtVerdict *verdict, uint64_t signature, GError **error)
{
    g_autoptr(GPtrArray) alike =
        pt_runs_with_cause(store, verdict->run->project, signature, verdict->run, RECENT_FAILURES, NULL, error);
    for (guint i = 0; alike && i < alike->len; i++) {
        g_autoptr(PtRun) rerun = NULL;
        if (!pt_run_find_passing_rerun(store, alike->pdata[i], &rerun, error))
            return false;
        verdict->alike++;
        verdict->alike_passed += rerun != NULL;
    }
    return alike;
}

static bool compare_with_previous_try(PtStore *store, PtVerdict *verdict, GError **error)
{
    g_autoptr(PtRun) previous = NULL;
    if (!pt_run_find_previous_try(store, verdict->run, &previous, error))
        return false;
    verdict->failed_again = previous && previous->outcome == PT_OUTCOME_FAIL;
    if (!verdict->failed_again && !verdict->same_commit_pass)
        verdict->same_commit_pass = g_steal_pointer(&previous);
    return true;
}

static bool compare_with_main(PtStore *store, PtVerdict *verdict, GError **error)
{
    const PtCauses *causes = verdict->explanation->causes;
    if (!pt_run_find_previous_on_default(store, verdict->run, verdict->change.base, &verdict->main_run, error))
        return false;
    if (!causes->count || !verdict->main_run || verdict->main_run->outcome != PT_OUTCOME_FAIL)
        return true;
    g_autoptr(GArray) theirs = pt_run_load_causes(store, verdict->main_run, error);
    for (guint i = 0; theirs && i < theirs->len; i++)
        verdict->main_failed_alike |= g_array_index(theirs, PtRunCause, i).signature == causes->items->signature;
    return theirs;
}

static GPtrArray *find_failed_tests(PtStore *store, const PtRun *run, bool recalled, GError **error)
{
    /* With neither a name nor a commit, nothing ties stored results to this run. */
    if (!run->name && !run->commit)
        return g_ptr_array_new();
    /* At a desk a job is named after its command, which the import of its report does not know. */
    PtTestRunFilter filter = {run->project, run->name ? run->job : NULL, run->name, .commit = run->commit};
    if (!run->name) { /* one commit is tried there with many edits, so only time ties a report to its run */
        g_autoptr(PtRun) next = NULL;
        if (!pt_run_find_next_try(store, run, &next, error))
            return NULL;
        filter.since = run->started_at;
        filter.until = next ? next->started_at : 0;
    }
    pt_team_want(store, &(PtNeeds){PT_NEED_TEST_RESULTS,
                                   .runs = {.job = filter.job, .run = filter.run, .commit = filter.commit}});
    return recalled ? pt_test_failures_recall(store, filter, error) : pt_test_failures_find(store, &filter, error);
}

static PtExplanation *explain(PtStore *store, const PtVerdict *verdict, const PtVerdictOptions *options, GError **error)
{
    if (!options)
        return pt_explanation_recall(store, verdict->run, !verdict->unwatched, error);
    PtExplainRequest request = {options->cause_model, options->context, .stored.run = verdict->run->id, .failed = true,
                                .limit = verdict->unwatched ? 0 : PT_DEFAULT_CAUSES};
    return pt_explain(store, &request, error);
}

static bool study_failure(PtStore *store, PtVerdict *verdict, const PtVerdictOptions *options, GError **error)
{
    const PtRun *run = verdict->run;
    int64_t suspects = 0;
    pt_team_want(store,
                 &(PtNeeds){PT_NEED_PAST, .runs = {.job = run->job, .run = run->id}, .base = verdict->change.base});
    verdict->failed_tests = find_failed_tests(store, run, !options, error);
    if (!verdict->failed_tests || !pt_run_count_unpassed_steps(store, run, &suspects, error))
        return false;
    verdict->unwatched = !suspects && !verdict->failed_tests->len;
    verdict->explanation = explain(store, verdict, options, error);
    if (!verdict->explanation)
        return false;
    const PtCauses *causes = verdict->explanation->causes;
    verdict->same_commit_pass = g_steal_pointer(&verdict->explanation->rerun);
    verdict->known_defects = pt_known_defects_find(store, run->project, causes, error);
    return verdict->known_defects &&
           pt_infrastructure_find(store, run, causes, options ? 1 : run->lines - RECALLED_TAIL,
                                  &verdict->infrastructure, error) &&
           compare_with_previous_try(store, verdict, error) &&
           (!causes->count || count_reruns(store, verdict, causes->items->signature, error)) &&
           compare_with_main(store, verdict, error);
}

static void ask_checkout(PtStore *store, PtVerdict *verdict, const PtVerdictOptions *options)
{
    pt_verdict_change_find(&verdict->change, verdict->run, options);
    /* A warning must not wait for these, and no verdict fails for want of its record. */
    if (verdict->state == PT_NOTICE_FAILED)
        pt_verdict_change_record(store, verdict->run, &verdict->change, NULL);
    if (verdict->state != PT_NOTICE_WARNING)
        verdict->risk = pt_verdict_assess_risk(store, verdict, options);
}

/* Without `options` it is recalled. */
static PtVerdict *reach(PtStore *store, PtRun *run, const PtVerdictOptions *options, GError **error)
{
    g_autoptr(PtVerdict) verdict = g_new0(PtVerdict, 1);
    verdict->run = run;
    verdict->state = find_state(run);
    g_autoptr(GArray) curve = pt_run_load_curve(store, run, error);
    if (!curve)
        return NULL;
    verdict->probability = curve->len ? g_array_index(curve, PtVerdictPoint, curve->len - 1).probability : NAN;
    if (options)
        ask_checkout(store, verdict, options);
    else if (!pt_verdict_change_recall(store, run, &verdict->change, error))
        return NULL;

    if (verdict->state == PT_NOTICE_WARNING && !(verdict->alert_lines = pt_run_load_causes(store, run, error)))
        return NULL;
    if (verdict->state == PT_NOTICE_FAILED) {
        if (!study_failure(store, verdict, options, error))
            return NULL;
        pt_verdict_assign_blame(verdict);
    }
    return g_steal_pointer(&verdict);
}

PtVerdict *pt_verdict_new(PtStore *store, PtRun *run, const PtVerdictOptions *options, GError **error)
{
    PtVerdict *verdict = reach(store, run, options, error);
    g_autofree char *base = options->public_url ? g_strdup(options->public_url) : pt_address_recall(store);
    if (verdict)
        verdict->page = pt_run_link(base, verdict->run, 0);
    return verdict;
}

PtVerdict *pt_verdict_recall(PtStore *store, PtRun *run, GError **error)
{
    return reach(store, run, NULL, error);
}

void pt_verdict_free(PtVerdict *verdict)
{
    if (!verdict)
        return;
    pt_run_free(verdict->run);
    pt_run_free(verdict->same_commit_pass);
    pt_run_free(verdict->main_run);
    pt_explanation_free(verdict->explanation);
    pt_verdict_change_clear(&verdict->change);
    g_clear_pointer(&verdict->alert_lines, g_array_unref);
    g_clear_pointer(&verdict->failed_tests, g_ptr_array_unref);
    g_clear_pointer(&verdict->known_defects, g_ptr_array_unref);
    g_free(verdict->infrastructure.text);
    g_clear_pointer(&verdict->risk, pt_risk_free);
    g_free(verdict->reason);
    g_free(verdict->page);
    g_free(verdict);
}
