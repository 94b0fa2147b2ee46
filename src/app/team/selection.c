#include "app/team/selection.h"

#include "defects/rows.h"
#include "defects/tracker.h"
#include "logs/runs/aliases.h"
#include "logs/runs/history.h"
#include "logs/runs/neighbours.h"
#include "logs/runs/recurrence.h"
#include "suites/history/failures.h"
#include "suites/history/flaky.h"
#include "suites/history/history.h"

#include <math.h>

enum {
    MOST_PRECEDENTS = 1000,
    PRECEDENTS_WITH_RERUNS = 10,
};

typedef struct {
    PtStore *store;
    const char *project;
    const PtNeeds *needs;
    GTree *units;
} Selection;

static void add(const Selection *selection, PtUnitKind kind, const char *first, const char *second)
{
    pt_units_add(selection->units, pt_unit_new(kind, first, second));
    if (kind >= PT_UNIT_SUMMARY && kind <= PT_UNIT_DELIVERIES)
        pt_units_add(selection->units, pt_unit_new(PT_UNIT_RUN, first, NULL));
}

static void add_each(const Selection *selection, PtUnitKind kind, const GPtrArray *keys)
{
    for (guint i = 0; i < keys->len; i++)
        add(selection, kind, keys->pdata[i], NULL);
}

/* ?1 is the project, and the first column a unit's key. */
static bool add_found(const Selection *selection, PtUnitKind kind, const char *sql, PtSqlValue second, PtSqlValue third,
                      GError **error)
{
    g_autoptr(PtQuery) query =
        pt_store_query(selection->store, sql, PT_VALUES(PT_TEXT(selection->project), second, third));
    while (pt_query_next(query))
        add(selection, kind, pt_query_text(query, 0), NULL);
    return pt_query_check(query, error);
}

static void add_log(const Selection *selection, const PtRun *run)
{
    add(selection, PT_UNIT_LOG, run->id, NULL);
    add(selection, PT_UNIT_DELIVERIES, run->id, NULL);
}

static void add_memories(const Selection *selection, const PtRun *run)
{
    add(selection, PT_UNIT_MEMORY, run->job, "");
    add(selection, PT_UNIT_MEMORY, run->job, run->lineage);
}

static bool add_history(const Selection *selection, const PtRun *run, bool reopened, GError **error)
{
    g_autoptr(GPtrArray) ids = pt_history_list_sources(selection->store, run, reopened, error);
    if (ids)
        add_each(selection, PT_UNIT_SUMMARY, ids);
    add_memories(selection, run);
    return ids;
}

static bool add_neighbours(const Selection *selection, const PtRun *run, GError **error)
{
    g_autoptr(PtRun) main_run = NULL;
    if (!pt_run_find_previous_on_default(selection->store, run, selection->needs->base, &main_run, error))
        return false;
    if (main_run)
        add(selection, PT_UNIT_RUN, main_run->id, NULL);
    return add_found(selection, PT_UNIT_RUN, "SELECT id FROM runs WHERE project = ?1 AND job = ?2 AND name = ?3",
                     PT_TEXT(run->job), PT_TEXT(run->name), error) &&
           add_found(selection, PT_UNIT_RUN,
                     "SELECT id FROM runs WHERE project = ?1 AND job = ?2 AND commit_sha = ?3 AND name IS NOT NULL",
                     PT_TEXT(run->job), PT_TEXT(run->commit), error);
}

static GPtrArray *list_runs(const Selection *selection, GError **error)
{
    PtRunFilter filter = selection->needs->runs;
    filter.project = selection->project;
    return pt_runs_list(selection->store, &filter, error);
}

static bool add_runs(const Selection *selection, GError **error)
{
    PtNeed what = selection->needs->what;
    g_autoptr(GPtrArray) runs = list_runs(selection, error);
    for (guint i = 0; runs && i < runs->len; i++) {
        const PtRun *run = runs->pdata[i];
        add(selection, PT_UNIT_RUN, run->id, NULL);
        if (what & PT_NEED_LOGS && (i == 0 || !(what & PT_NEED_ONE)))
            add_log(selection, run);
        if (what & PT_NEED_SUMMARIES) {
            add(selection, PT_UNIT_SUMMARY, run->id, NULL);
            add_memories(selection, run);
        }
        if (what & PT_NEED_PAST && i == 0 &&
            !(add_history(selection, run, false, error) && add_neighbours(selection, run, error)))
            return false;
    }
    return runs;
}

/* pt_runs_count_legs finds the same number in one run of each job of the widest recent pipeline. */
static bool add_widest_pipeline(const Selection *selection, GError **error)
{
    return add_found(
        selection, PT_UNIT_RUN,
        "WITH recent AS (SELECT id, job, coalesce(commit_sha, name) AS pipeline FROM runs "
        "WHERE project = ?1 ORDER BY started_at DESC LIMIT 1000) "
        "SELECT max(id) FROM recent WHERE pipeline = (SELECT pipeline FROM recent "
        "WHERE pipeline IS NOT NULL GROUP BY pipeline ORDER BY count(DISTINCT job) DESC, pipeline LIMIT 1) "
        "GROUP BY job",
        PT_NULL, PT_NULL, error);
}

static bool add_memory(const Selection *selection, GError **error)
{
    const PtNeeds *needs = selection->needs;
    g_autofree char *job = pt_alias_resolve(selection->store, selection->project, needs->runs.job, error);
    if (!job)
        return false;
    PtRun next = {.project = (char *)selection->project,
                  .job = job,
                  .lineage = (char *)(needs->lineage ? needs->lineage : ""),
                  .started_at = G_MAXINT64};
    int64_t lesson = 0; /* 1 if the run is stored, 2 if the memory has learned it */
    if (needs->runs.run)
        pt_run_make_id(next.project, job, needs->runs.run, needs->runs.attempt, next.id);
    if (!pt_store_select_int(
            selection->store,
            "SELECT CASE WHEN lesson = 'learned' THEN 2 ELSE 1 END FROM runs WHERE project = ?1 AND id = ?2",
            PT_VALUES(PT_TEXT(next.project), PT_TEXT(next.id)), &lesson, error))
        return false;
    if (lesson) {
        add_log(selection, &next);
        add(selection, PT_UNIT_SUMMARY, next.id, NULL);
        add(selection, PT_UNIT_READING, next.id, NULL);
    }
    add(selection, PT_UNIT_MODEL, job, NULL);
    return add_history(selection, &next, lesson == 2, error) && add_widest_pipeline(selection, error);
}

static bool add_precedents(const Selection *selection, GError **error)
{
    g_autoptr(GPtrArray) named = selection->needs->runs.run ? list_runs(selection, error) : g_ptr_array_new();
    g_autoptr(GPtrArray) alike =
        named ? pt_runs_with_cause(selection->store, selection->project, selection->needs->signature,
                                   named->len ? named->pdata[0] : NULL, MOST_PRECEDENTS, NULL, error)
              : NULL;
    for (guint i = 0; alike && i < alike->len; i++) {
        const PtRun *run = alike->pdata[i];
        g_autoptr(PtRun) rerun = NULL;
        if (i < PRECEDENTS_WITH_RERUNS && !pt_run_find_passing_rerun(selection->store, run, &rerun, error))
            return false;
        add(selection, PT_UNIT_RUN, run->id, NULL);
        if (rerun)
            add(selection, PT_UNIT_RUN, rerun->id, NULL);
    }
    return alike;
}

static bool add_test_memory(const Selection *selection, const char *lineage, GError **error)
{
    g_autoptr(GPtrArray) builds = pt_suite_history_list_sources(selection->store, selection->project, lineage, error);
    if (builds)
        add_each(selection, PT_UNIT_BUILD, builds);
    add(selection, PT_UNIT_TEST_MEMORY, NULL, NULL);
    /* What changed is counted from the latest build of another commit. */
    return builds && add_found(selection, PT_UNIT_BUILD,
                               "SELECT id FROM test_builds WHERE project = ?1 AND lineage = ?2 AND commit_sha <> ?3 "
                               "ORDER BY started_at DESC, stored_at DESC LIMIT 1",
                               PT_TEXT(lineage),
                               PT_TEXT(selection->needs->runs.commit ? selection->needs->runs.commit : ""), error);
}

static bool add_flaky_evidence(const Selection *selection, GError **error)
{
    g_autoptr(GPtrArray) troubled = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) whole = g_ptr_array_new_with_free_func(g_free);
    if (!pt_flaky_tests_list_sources(selection->store, selection->project, troubled, whole, error))
        return false;
    add_each(selection, PT_UNIT_TROUBLES, troubled);
    add_each(selection, PT_UNIT_BUILD, whole);
    return add_test_memory(selection, "", error);
}

static bool add_test_results(const Selection *selection, GError **error)
{
    const PtRunFilter *run = &selection->needs->runs;
    bool troubled = false;
    g_autoptr(GPtrArray) builds = pt_test_failures_list_sources(
        selection->store, &(PtTestRunFilter){selection->project, run->job, run->run, .commit = run->commit}, &troubled,
        error);
    if (builds)
        add_each(selection, PT_UNIT_BUILD, builds);
    return builds && (!troubled || add_flaky_evidence(selection, error));
}

static bool add_search(const Selection *selection, const PtDefect *report, GError **error)
{
    g_autoptr(PtTracker) tracker = pt_tracker_open(selection->store, selection->project, error);
    g_autoptr(GPtrArray) matches = tracker ? pt_tracker_find_similar(tracker, report, 1, error) : NULL;
    g_autoptr(GPtrArray) ids = matches ? pt_tracker_list_sources(tracker, error) : NULL;
    if (!ids)
        return false;
    add_each(selection, PT_UNIT_REPORT, ids);
    g_autofree PtTerms *terms = pt_terms_new(report);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    pt_defect_index_list_places(pt_tracker_catalog(tracker)->index, terms, places);
    for (guint i = 0; i < places->len; i++) {
        g_autofree char *place = g_strdup_printf("%u", g_array_index(places, uint32_t, i));
        add(selection, PT_UNIT_POSTINGS, place, NULL);
    }
    return true;
}

static bool add_similar(const Selection *selection, GError **error)
{
    const PtNeeds *needs = selection->needs;
    const char *title = needs->report.title, *text = needs->report.text;
    g_autoptr(PtDefect) report = NULL;
    add(selection, PT_UNIT_INDEX, NULL, NULL);
    if (needs->report.id) {
        add(selection, PT_UNIT_REPORT, needs->report.id, NULL);
        if (!pt_defect_look_up(selection->store, selection->project, needs->report.id, &report, error))
            return false;
    } else if ((title || text) && isfinite(needs->report.created)) {
        report = pt_defect_new("", title ? title : "", text ? text : "");
        report->created = needs->report.created;
    }
    return !report || add_search(selection, report, error);
}

GTree *pt_units_select(PtStore *store, const char *project, const PtNeeds *needs, GError **error)
{
    g_autoptr(GTree) units = pt_units_new();
    const Selection *selection = &(Selection){store, project, needs, units};
    PtNeed what = needs->what;
    add(selection, PT_UNIT_MUTES, NULL, NULL);
    add(selection, PT_UNIT_ALIASES, NULL, NULL);
    if (what & (PT_NEED_MEMORY | PT_NEED_LOGS | PT_NEED_SUMMARIES | PT_NEED_PAST))
        add(selection, PT_UNIT_CAUSE_MARKS, NULL, NULL);
    if (what & PT_NEED_DEFECTS)
        add(selection, PT_UNIT_TRACKER, NULL, NULL);
    if (what & PT_NEED_IMPORTS)
        add(selection, PT_UNIT_IMPORTS, NULL, NULL);
    if (what & PT_NEED_COMMITS)
        add(selection, PT_UNIT_COMMITS, needs->scope, NULL);
    if (what & (PT_NEED_SUMMARIES | PT_NEED_MODELS) &&
        !add_found(selection, PT_UNIT_MODEL, "SELECT job FROM job_models WHERE project = ?1", PT_NULL, PT_NULL, error))
        return NULL;

    bool selected =
        (!(what & (PT_NEED_RUNS | PT_NEED_LOGS | PT_NEED_SUMMARIES | PT_NEED_PAST)) || add_runs(selection, error)) &&
        (!(what & PT_NEED_MEMORY) || !needs->runs.job || add_memory(selection, error)) &&
        (!(what & PT_NEED_LEGS) ||
         add_found(selection, PT_UNIT_RUN, "SELECT id FROM runs WHERE project = ?1 AND " PT_IS_JOB_OR_LEG("?2"),
                   PT_TEXT(needs->runs.job), PT_NULL, error)) &&
        (!(what & PT_NEED_SIMILAR) || add_similar(selection, error)) &&
        (!(what & PT_NEED_CAUSE) || add_precedents(selection, error)) &&
        (!(what & PT_NEED_TESTS) || add_test_memory(selection, needs->lineage ? needs->lineage : "", error)) &&
        (!(what & PT_NEED_TEST_RESULTS) || add_test_results(selection, error)) &&
        (!(what & PT_NEED_FLAKY) || add_flaky_evidence(selection, error));
    return selected ? g_steal_pointer(&units) : NULL;
}
