#include "app/explain.h"

#include "app/team/team.h"
#include "base/redact.h"
#include "base/text.h"
#include "logs/cause/finder.h"
#include "logs/cause/passing.h"
#include "logs/cause/render.h"
#include "logs/line/source.h"
#include "logs/runs/cause_marks.h"
#include "logs/runs/history.h"
#include "logs/runs/mutes.h"
#include "logs/runs/recurrence.h"
#include "logs/runs/stored_log.h"

enum {
    JOB_WIDTH = 80
};

static void scan_redacted(const char *bytes, size_t size, void *scanner)
{
    pt_scanner_feed(scanner, bytes, size);
}

static bool read_redacted(const char *path, GBytes *log, PtLineSink sink, void *context, GError **error)
{
    g_autoptr(PtSource) source = log ? pt_source_open_bytes(path, log, "log") : pt_log_open(path, error);
    if (!source)
        return false;
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_autoptr(PtScanner) scanner = pt_scanner_new(sink, context);
    size_t size = 0;
    do {
        const char *bytes = NULL;
        if (!pt_source_read(source, &bytes, &size, error))
            return false;
        pt_redactor_feed(redactor, bytes, size, scan_redacted, scanner);
    } while (size);
    pt_redactor_finish(redactor, scan_redacted, scanner);
    pt_scanner_finish(scanner);
    return true;
}

/* The logs that the user names stand in place of the job's memory. */
static PtMemory *recall(PtStore *store, const PtExplainRequest *request, const PtRun *run, GError **error)
{
    bool named = request->against && *request->against;
    if (!named && run)
        return pt_history_before(store, run, error);
    if (!named && store && request->context->job)
        return pt_history_load(store, request->context, NULL, error);
    g_autoptr(PtMemory) memory = pt_memory_new();
    for (const char *const *path = request->against; path && *path; path++) {
        g_autoptr(PtSummary) summary = pt_summary_new();
        if (!read_redacted(*path, NULL, pt_passing_summarise, summary, error))
            return NULL;
        pt_memory_learn(memory, summary, PT_LESSON_PASSED);
    }
    return g_steal_pointer(&memory);
}

typedef struct {
    PtCauseFinder *finder;
    const PtExplainRequest *request;
} Readers;

static void feed_readers(const PtLine *lines, size_t count, void *data)
{
    const Readers *readers = data;
    pt_cause_finder_feed(lines, count, readers->finder);
    if (readers->request->also)
        readers->request->also(lines, count, readers->request->also_context);
}

static PtCauses *find_causes(PtStore *store, const PtExplainRequest *request, PtExplanation *explanation,
                             GError **error)
{
    const PtRun *run = explanation->run;
    const char *job = run ? run->job : request->context->job;
    g_auto(GStrv) muted = NULL;
    if (store && !(muted = pt_mutes_load_patterns(store, request->context->project, job ? job : "", error)))
        return NULL;
    g_autoptr(PtCauseLessons) lessons = NULL;
    if (store && !(lessons = pt_cause_lessons_load(store, request->context->project, run ? run->id : NULL, error)))
        return NULL;
    g_autoptr(PtMemory) memory = recall(store, request, run, error);
    PtCauseOptions options = {.model = request->model,
                              .memory = memory,
                              .muted = (const char *const *)muted,
                              .failed = request->failed || (run && run->outcome == PT_OUTCOME_FAIL)};
    g_autoptr(PtCauseFinder) finder = memory ? pt_cause_finder_new(&options, error) : NULL;
    Readers readers = {finder, request};
    if (!finder || !(run ? pt_run_scan_log(store, run, feed_readers, &readers, &explanation->abridged, error)
                         : read_redacted(request->path, request->log, feed_readers, &readers, error)))
        return NULL;
    bool passed = run && run->outcome == PT_OUTCOME_PASS && !request->failed;
    return pt_cause_finder_finish(finder, lessons, passed ? 0 : request->limit);
}

static PtNeeds needs_of_stored(const PtRunFilter *stored)
{
    PtNeeds needs = pt_needs_of_run(stored, PT_NEED_LOGS | PT_NEED_PAST);
    needs.runs.outcome = stored->run ? NULL : pt_outcome_name(PT_OUTCOME_FAIL);
    return needs;
}

PtExplanation *pt_explain(PtStore *store, const PtExplainRequest *request, GError **error)
{
    g_autoptr(PtExplanation) explanation = g_new0(PtExplanation, 1);
    const char *project = request->context->project;
    PtNeeds needs = request->path ? (PtNeeds){PT_NEED_MEMORY, .runs.job = request->context->job,
                                              .lineage = pt_context_lineage(request->context)}
                                  : needs_of_stored(&request->stored);
    pt_team_want(store, &needs);
    if (!request->path) {
        PtRunFilter filter = needs.runs;
        filter.project = project;
        explanation->run = pt_runs_find(store, &filter, error);
        if (!explanation->run)
            return NULL;
        if (explanation->run->outcome == PT_OUTCOME_FAIL &&
            !pt_run_find_passing_rerun(store, explanation->run, &explanation->rerun, error))
            return NULL;
    }
    explanation->causes = find_causes(store, request, explanation, error);
    if (!explanation->causes)
        return NULL;
    if (store && explanation->causes->count) {
        explanation->precedents =
            pt_precedents_find(store, project, explanation->run, explanation->causes->items, error);
        if (!explanation->precedents)
            return NULL;
    }
    return g_steal_pointer(&explanation);
}

void pt_explanation_free(PtExplanation *explanation)
{
    if (!explanation)
        return;
    pt_causes_free(explanation->causes);
    pt_precedents_free(explanation->precedents);
    pt_run_free(explanation->run);
    pt_run_free(explanation->rerun);
    g_free(explanation);
}

void pt_explanation_render(const PtExplanation *explanation, bool whole, GString *out)
{
    static const char *const ENDINGS[] = {[PT_OUTCOME_UNKNOWN] = "has no known outcome",
                                          [PT_OUTCOME_PASS] = "passed",
                                          [PT_OUTCOME_FAIL] = "failed",
                                          [PT_OUTCOME_CANCELLED] = "was cancelled"};
    const PtRun *run = explanation->run;
    if (run) {
        g_string_append_printf(out, "Run %.*s of ", PT_RUN_ID_SHORT, run->id);
        pt_text_append_safe(out, run->job, -1, JOB_WIDTH);
        g_string_append_printf(out, " %s.\n", ENDINGS[run->outcome]);
    }
    pt_causes_render(explanation->causes, whole, out);
    if (explanation->causes->withheld)
        g_string_append(out,
                        "The log shows no sign that the job failed. If it did, --failed gives the best guesses.\n");
    if (explanation->abridged)
        g_string_append(out, "The log was too long to store whole, so only its head and tail were read.\n");
    if (explanation->rerun)
        g_string_append_printf(out, "A rerun of the same commit passed (run %.*s), so this failure may be flaky.\n",
                               PT_RUN_ID_SHORT, explanation->rerun->id);
    if (explanation->precedents)
        pt_precedents_render(explanation->precedents, out);
}
