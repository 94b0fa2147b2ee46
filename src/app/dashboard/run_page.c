#include "app/dashboard/run_page.h"

#include "app/cause_marks.h"
#include "app/dashboard/run_list.h"
#include "app/verdict/verdict.h"
#include "changes/assessments.h"
#include "logs/runs/neighbours.h"
#include "logs/runs/run_rows.h"

#include <math.h>

static json_t *load_steps(PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(PtQuery) query = pt_store_query(store,
                                              "SELECT name, command, outcome, started_at, ended_at, lines "
                                              "FROM run_steps WHERE project = ?1 AND run_id = ?2 ORDER BY step",
                                              PT_VALUES(PT_RUN_KEY(run)));
    g_autoptr(json_t) steps = json_array();
    for (int64_t first_line = 1; pt_query_next(query); first_line += pt_query_int(query, 5)) {
        g_autofree char *name = pt_query_copy_text(query, 0), *command = pt_query_copy_text(query, 1);
        PtOutcome outcome = PT_OUTCOME_UNKNOWN;
        pt_outcome_parse(pt_query_text(query, 2), &outcome);
        json_array_append_new(
            steps, json_pack("{so so ss so so sI sI}", "name", pt_json_text(name), "command", pt_json_text(command),
                             "outcome", pt_outcome_name(outcome), "started_at", pt_json_time(pt_query_int(query, 3)),
                             "duration", pt_json_span(pt_query_int(query, 3), pt_query_int(query, 4)), "first_line",
                             (json_int_t)first_line, "lines", (json_int_t)pt_query_int(query, 5)));
    }
    return pt_query_check(query, error) ? g_steal_pointer(&steps) : NULL;
}

static json_t *load_curve(PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(GArray) curve = pt_run_load_curve(store, run, error);
    if (!curve)
        return NULL;
    json_t *lines = json_array(), *seconds = json_array(), *probabilities = json_array();
    for (guint i = 0; i < curve->len; i++) {
        const PtVerdictPoint *point = &g_array_index(curve, PtVerdictPoint, i);
        if (!isfinite(point->probability))
            continue;
        json_array_append_new(lines, json_integer(point->line));
        json_array_append_new(seconds, json_real(isfinite(point->seconds) ? point->seconds : 0));
        json_array_append_new(probabilities, json_real(point->probability));
    }
    return json_pack("{so so so}", "line", lines, "seconds", seconds, "probability", probabilities);
}

static void add_verdict(json_t *page, const PtVerdict *verdict)
{
    g_autoptr(json_t) document = pt_verdict_to_json(verdict);
    for (const char *const *name = PT_NAMES("causes", "warning_lines", "earlier_runs", "failed_tests", "known_defects");
         *name; name++)
        json_object_set(page, *name, json_object_get(document, *name));
    g_autofree char *headline = pt_verdict_headline(verdict);
    json_object_set_new(page, "verdict",
                        json_pack("{sO ss sO sO}", "state", json_object_get(document, "state"), "headline", headline,
                                  "reason", json_object_get(document, "reason"), "whose",
                                  json_object_get(document, "whose")));
    json_object_set(json_object_get(page, "run"), "probability", json_object_get(document, "probability"));

    const PtPrecedents *precedents = verdict->explanation ? verdict->explanation->precedents : NULL;
    json_object_set_new(page, "earlier_failures", json_integer(precedents ? precedents->total : 0));
    json_object_set_new(page, "passing_rerun",
                        pt_json_text(verdict->same_commit_pass ? verdict->same_commit_pass->id : NULL));
}

json_t *pt_run_page_load(PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(store, error);
    PtRun *current = snapshot ? pt_run_require(store, run->project, run->id, error) : NULL;
    g_autoptr(PtVerdict) verdict = current ? pt_verdict_recall(store, current, error) : NULL;
    g_autoptr(GArray) glance = verdict ? pt_runs_glance(store, &current, 1, error) : NULL;
    g_autoptr(json_t) page = json_pack("{so}", "project", pt_json_text(run->project));
    /* Setting a member to NULL fails. */
    if (!glance || json_object_set_new(page, "run", pt_run_describe(current, (const PtRunGlance *)glance->data)) ||
        json_object_set_new(page, "steps", load_steps(store, current, error)) ||
        json_object_set_new(page, "marks", pt_cause_marks_json(store, current, error)) ||
        json_object_set_new(page, "curve", load_curve(store, current, error)) ||
        json_object_set_new(page, "risk",
                            pt_assessment_load(store, run->project, PT_ASSESSED_RISK, run->commit, error)))
        return NULL;
    add_verdict(page, verdict);
    return g_steal_pointer(&page);
}
