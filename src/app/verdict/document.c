/* The verdict as JSON. docs/verdict.md lists the members. */
#include "app/causes_json.h"
#include "app/known_defects.h"
#include "app/verdict/blame.h"
#include "base/dates.h"
#include "logs/runs/recurrence.h"

static json_t *describe_run(const PtRun *run)
{
    char started_at[PT_DATE_SIZE];
    return json_pack("{s:s, s:o, s:o, s:o, s:i, s:o, s:o, s:o, s:o, s:s}", "id", run->id, "project",
                     pt_json_text(run->project), "job", pt_json_text(run->job), "run", pt_json_text(run->name),
                     "attempt", run->attempt, "branch", pt_json_text(run->branch), "commit", pt_json_text(run->commit),
                     "pull_request", pt_json_text(run->pull_request), "url", pt_json_text(run->url), "started_at",
                     pt_date_format((double)run->started_at / G_USEC_PER_SEC, started_at));
}

static json_t *describe_alert_lines(const GArray *lines)
{
    json_t *items = json_array();
    for (guint i = 0; lines && i < lines->len; i++) {
        const PtRunCause *line = &g_array_index(lines, PtRunCause, i);
        json_array_append_new(
            items, json_pack("{s:I, s:o}", "line", (json_int_t)line->line, "text", pt_json_text(line->text)));
    }
    return items;
}

static json_t *describe_tests(const GPtrArray *tests)
{
    json_t *items = json_array();
    for (guint i = 0; tests && i < tests->len; i++) {
        const PtTestFailure *test = tests->pdata[i];
        json_array_append_new(items, json_pack("{s:o, s:o, s:b, s:b}", "name", pt_json_text(test->name), "message",
                                               pt_json_text(test->message), "known_flaky", test->known_flaky,
                                               "fails_on_main", test->fails_on_default_branch));
    }
    return items;
}

static json_t *describe_risk(const PtRisk *risk)
{
    if (!risk)
        return json_null();
    return json_pack("{s:o, s:o, s:o}", "probability", pt_json_number(risk->probability), "percentile",
                     pt_json_number(risk->percentile), "reasons", pt_json_texts(risk->reasons));
}

json_t *pt_verdict_to_json(const PtVerdict *verdict)
{
    const PtExplanation *explanation = verdict->explanation;
    json_t *document = describe_run(verdict->run);
    json_object_set_new(document, "page", pt_json_text(verdict->page));
    json_object_set_new(document, "state", json_string(pt_notice_state_name(verdict->state)));
    json_object_set_new(document, "probability", pt_json_number(verdict->probability));
    json_object_set_new(document, "warned", json_boolean(verdict->run->alert_at));
    json_object_set_new(document, "whose", pt_json_text(explanation ? pt_blame_name(verdict->blame) : NULL));
    json_object_set_new(document, "reason", pt_json_text(verdict->reason));
    json_object_set_new(document, "warning_lines", describe_alert_lines(verdict->alert_lines));
    json_object_set_new(document, "causes", explanation ? pt_causes_to_json(explanation->causes) : json_array());
    json_object_set_new(document, "failed_tests", describe_tests(verdict->failed_tests));
    json_object_set_new(document, "known_defects", pt_matches_to_json(verdict->known_defects));
    json_object_set_new(document, "risk", describe_risk(verdict->risk));
    json_object_set_new(document, "earlier_runs",
                        explanation && explanation->precedents ? pt_precedents_to_json(explanation->precedents)
                                                               : json_array());
    return document;
}
