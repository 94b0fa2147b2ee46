#include "app/verdict/recall.h"

#include "app/dashboard/test_list.h"
#include "changes/assessments.h"
#include "logs/runs/log_lines.h"
#include "logs/runs/log_text.h"
#include "logs/runs/neighbours.h"
#include "logs/runs/recurrence.h"

#include <math.h>

enum {
    MOST_SPAN_LINES = 200,
    LONGEST_LINE = 4096,
    MOST_PATHS = 1000
};

static void keep_line(int64_t line, const char *text, size_t length, void *lines)
{
    GString *visible = g_string_new(NULL);
    pt_log_line_append_visible(visible, text, MIN(length, LONGEST_LINE), false);
    PtShownLine shown = {(uint64_t)line, g_string_free(visible, FALSE)};
    g_array_append_val((GArray *)lines, shown);
}

static bool read_span(PtStore *store, const PtRun *run, PtCause *cause, GError **error)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(PtShownLine));
    int64_t key = (int64_t)cause->line;
    bool read = pt_run_visit_lines(store, run, MAX((int64_t)cause->first_line, key - MOST_SPAN_LINES / 2),
                                   MIN((int64_t)cause->last_line, key + MOST_SPAN_LINES / 2), keep_line, lines, error);
    cause->line_count = lines->len;
    cause->lines = (PtShownLine *)g_array_free(lines, FALSE);
    return read;
}

static PtCauses *recall_causes(const PtRun *run, const GArray *stored)
{
    PtCauses *causes = g_new0(PtCauses, 1);
    *causes = (PtCauses){.items = g_new0(PtCause, stored->len), .lines = (uint64_t)run->lines};
    for (guint i = 0; i < stored->len; i++) {
        const PtRunCause *cause = &g_array_index(stored, PtRunCause, i);
        int64_t line = CLAMP(cause->line, 1, MAX(run->lines, 1));
        causes->items[causes->count++] = (PtCause){
            .line = (uint64_t)line,
            .first_line = (uint64_t)(cause->first_line > 0 ? MIN(cause->first_line, line) : line),
            .last_line = (uint64_t)MAX(cause->last_line, line),
            .text = g_strdup(cause->text),
            .source_file = g_strdup(cause->source_file),
            .source_line = cause->source_line,
            .signature = cause->signature,
            .confidence = cause->first_line ? cause->confidence : NAN,
            .reasons = g_strdupv(cause->reasons),
        };
    }
    return causes;
}

PtExplanation *pt_explanation_recall(PtStore *store, const PtRun *run, bool with_causes, GError **error)
{
    g_autoptr(PtExplanation) explanation = g_new0(PtExplanation, 1);
    g_autoptr(GArray) stored = pt_run_load_causes(store, run, error);
    if (!stored || !pt_run_find_passing_rerun(store, run, &explanation->rerun, error))
        return NULL;
    g_array_set_size(stored, with_causes ? stored->len : 0);
    PtCauses *causes = explanation->causes = recall_causes(run, stored);
    if (causes->count &&
        (!read_span(store, run, causes->items, error) ||
         !(explanation->precedents = pt_precedents_find(store, run->project, run, causes->items, error))))
        return NULL;
    return g_steal_pointer(&explanation);
}

GPtrArray *pt_test_failures_recall(PtStore *store, PtTestRunFilter filter, GError **error)
{
    filter.flakes_unmarked = true;
    g_autoptr(GPtrArray) failures = pt_test_failures_find(store, &filter, error);
    if (!failures || !failures->len)
        return g_steal_pointer(&failures);
    g_autoptr(json_t) digest = pt_digest_load(store, filter.project, &pt_digest_of_tests, error);
    filter.flakes_unmarked = false;
    if (!json_is_object(digest))
        return digest ? pt_test_failures_find(store, &filter, error) : NULL;

    const json_t *flaky = json_object_get(digest, "flaky");
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(flaky); i++) {
        const char *name = pt_json_string_at(json_array_get(flaky, i), "test");
        g_hash_table_add(names, (char *)(name ? name : ""));
    }
    for (guint i = 0; i < failures->len; i++) {
        PtTestFailure *failure = failures->pdata[i];
        failure->known_flaky = g_hash_table_contains(names, failure->name);
    }
    return g_steal_pointer(&failures);
}

bool pt_verdict_change_record(PtStore *store, const PtRun *run, const PtVerdictChange *change, GError **error)
{
    if (!change->changed || change->uncommitted || change->changed->len > MOST_PATHS)
        return true;
    json_t *document =
        json_pack("{so so}", "base", pt_json_text(change->base), "paths", pt_json_texts(change->changed));
    return pt_assessment_record(store, run->project, PT_ASSESSED_CHANGE, run->commit, 0, document, error);
}

bool pt_verdict_change_recall(PtStore *store, const PtRun *run, PtVerdictChange *change, GError **error)
{
    g_autoptr(json_t) document = pt_assessment_load(store, run->project, PT_ASSESSED_CHANGE, run->commit, error);
    const json_t *paths = json_object_get(document, "paths");
    change->base = g_strdup(pt_json_string_at(document, "base"));
    change->changed = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(paths); i++)
        if (json_is_string(json_array_get(paths, i)))
            g_ptr_array_add(change->changed, g_strdup(json_string_value(json_array_get(paths, i))));
    return document;
}
