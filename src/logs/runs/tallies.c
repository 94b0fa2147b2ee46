/* `run_tallies` holds what each ended run added to `job_tallies`, so that exactly that can be taken back. */
#include "logs/runs/tallies.h"

#include "base/compare.h"
#include "logs/runs/run_rows.h"
#include "store/copy.h"

#include <string.h>

#define COUNTS "passed, false_alarms, caught, missed, stopped, saved, savable"
#define BLOCK_DAYS 16

/* The three cells of job_tallies that the run ?1, ?2 counts in. The project's comes first, so that writers queue there
 * and cannot deadlock. */
#define CELL                                                                                                           \
    "project, level, CASE level WHEN 2 THEN day - day % " G_STRINGIFY(                                                 \
        BLOCK_DAYS) " ELSE day END, CASE level WHEN 0 THEN '' ELSE job END"
#define OF_RUN                                                                                                         \
    " FROM run_tallies, (SELECT 0 AS level UNION ALL SELECT 1 UNION ALL SELECT 2) AS levels "                          \
    "WHERE project = ?1 AND run_id = ?2"

/* Adds the run ?1, ?2 to its cells ?3 times. */
static const char apply[] =
    "INSERT INTO job_tallies (project, level, day, job, " COUNTS ") SELECT " CELL ", ?3 * passed, "
    "?3 * false_alarms, ?3 * caught, ?3 * missed, ?3 * stopped, ?3 * saved, ?3 * savable" OF_RUN " ORDER BY level "
    "ON CONFLICT (project, level, day, job) DO UPDATE SET passed = job_tallies.passed + excluded.passed, "
    "false_alarms = job_tallies.false_alarms + excluded.false_alarms, "
    "caught = job_tallies.caught + excluded.caught, missed = job_tallies.missed + excluded.missed, "
    "stopped = job_tallies.stopped + excluded.stopped, saved = job_tallies.saved + excluded.saved, "
    "savable = job_tallies.savable + excluded.savable";

bool pt_run_uncount(PtStore *store, const char *project, const char *id, GError **error)
{
    const PtSqlValue *key = PT_VALUES(PT_TEXT(project), PT_TEXT(id));
    int64_t counted = 0;
    if (!pt_store_select_int(store, "SELECT 1 FROM run_tallies WHERE project = ?1 AND run_id = ?2", key, &counted,
                             error))
        return false;
    return !counted ||
           (pt_store_execute(store, apply, PT_VALUES(key[0], key[1], PT_INT(-1)), error) &&
            pt_store_execute(store,
                             "DELETE FROM job_tallies WHERE (project, level, day, job) IN (SELECT " CELL OF_RUN
                             ") AND passed + caught + missed + stopped = 0",
                             key, error) &&
            pt_store_execute(store, "DELETE FROM run_tallies WHERE project = ?1 AND run_id = ?2", key, error));
}

/* Bounded, so that no sum of a store's odd dates can overflow. */
static int64_t time_after_alert(const PtRun *run)
{
    return run->alert_at > 0 && run->ended_at > run->alert_at ? MIN(run->ended_at - run->alert_at, 7 * G_TIME_SPAN_DAY)
                                                              : 0;
}

static int by_time_after_alert(const void *first, const void *second)
{
    int64_t a = time_after_alert(*(PtRun *const *)first), b = time_after_alert(*(PtRun *const *)second);
    return PT_COMPARE(a, b);
}

/* A stopped run would have gone on after its alert as long as the job's latest caught failures did, by their median. */
static bool estimate_saving(PtStore *store, const PtRun *run, int64_t *saved, GError **error)
{
    g_autoptr(GPtrArray) caught =
        pt_runs_select(store,
                       "WHERE project = ?1 AND job = ?2 AND started_at < ?3 AND outcome = 'fail' AND stopped = 0 "
                       "AND alert_at > 0 AND ended_at > alert_at ORDER BY started_at DESC LIMIT 9",
                       PT_VALUES(PT_TEXT(run->project), PT_TEXT(run->job), PT_INT(run->started_at)), error);
    if (!caught || !caught->len)
        return caught;
    g_ptr_array_sort(caught, by_time_after_alert);
    *saved = MAX(time_after_alert(caught->pdata[(caught->len - 1) / 2]) - time_after_alert(run), 0);
    return true;
}

static bool judge(PtStore *store, const PtRun *run, PtAlertTally *tally, GError **error)
{
    *tally = (PtAlertTally){0};
    if (run->outcome == PT_OUTCOME_PASS) {
        tally->passed = 1;
        tally->false_alarms = run->alert_at != 0;
    } else if (run->stopped) {
        tally->stopped = 1;
        return estimate_saving(store, run, &tally->saved, error);
    } else if (run->outcome == PT_OUTCOME_FAIL) {
        tally->savable = time_after_alert(run);
        tally->caught = tally->savable || (run->alert_at && run->alert_line < run->lines);
        tally->missed = !tally->caught;
    }
    return true;
}

bool pt_run_queue_count(PtBatch *batch, PtStore *store, const PtRun *run, GError **error)
{
    PtAlertTally tally = {0};
    if (!judge(store, run, &tally, error))
        return false;
    if (!pt_alert_tally_runs(&tally))
        return true;
    /* A run that is dated ahead counts today. */
    int64_t day = pt_day_of(MIN(run->started_at, g_get_real_time()));
    pt_batch_add(batch,
                 "INSERT INTO run_tallies (project, run_id, job, started_at, day, " COUNTS ", signature) "
                 "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, (SELECT signature FROM "
                 "run_causes WHERE project = ?1 AND run_id = ?2 AND place = 1 AND signature <> 0 AND ?13 = 1))",
                 PT_VALUES(PT_RUN_KEY(run), PT_TEXT(run->job), PT_INT(run->started_at), PT_INT(day),
                           PT_INT(tally.passed), PT_INT(tally.false_alarms), PT_INT(tally.caught), PT_INT(tally.missed),
                           PT_INT(tally.stopped), PT_INT(tally.saved), PT_INT(tally.savable),
                           PT_INT(run->outcome == PT_OUTCOME_FAIL)));
    pt_batch_add(batch, apply, PT_VALUES(PT_RUN_KEY(run), PT_INT(1)));
    return true;
}

bool pt_run_recount(PtStore *store, const char *project, const char *id, GError **error)
{
    g_autoptr(PtRun) run = NULL;
    g_autoptr(PtBatch) batch = pt_batch_new();
    return pt_run_uncount(store, project, id, error) && pt_run_load(store, project, id, &run, error) &&
           (!run || pt_run_queue_count(batch, store, run, error)) && pt_batch_flush(batch, store, error);
}

void pt_alert_tally_add(PtAlertTally *sum, const PtAlertTally *part)
{
    sum->passed += part->passed;
    sum->false_alarms += part->false_alarms;
    sum->caught += part->caught;
    sum->missed += part->missed;
    sum->stopped += part->stopped;
    sum->saved += part->saved;
    sum->savable += part->savable;
}

/* From the columns after the first. */
static PtAlertTally read_tally(PtQuery *row)
{
    return (PtAlertTally){pt_query_int(row, 1), pt_query_int(row, 2), pt_query_int(row, 3), pt_query_int(row, 4),
                          pt_query_int(row, 5), pt_query_int(row, 6), pt_query_int(row, 7)};
}

static void clear_job(void *job)
{
    g_free(((PtJobTally *)job)->job);
}

static int by_runs(const void *first, const void *second)
{
    const PtJobTally *a = first, *b = second;
    int64_t more = pt_alert_tally_runs(&b->tally) - pt_alert_tally_runs(&a->tally);
    return more ? PT_COMPARE(more, 0) : strcmp(a->job, b->job);
}

GArray *pt_tallies_by_job(PtStore *store, const char *project, const char *job, int64_t first_day, GError **error)
{
    int64_t first_block = (first_day + BLOCK_DAYS - 1) / BLOCK_DAYS * BLOCK_DAYS;
    g_autoptr(PtQuery) cells = pt_store_query(
        store,
        "SELECT job, " COUNTS " FROM job_tallies WHERE project = ?1 AND level = 1 AND day >= ?2 AND day < ?3 "
        "AND ?4 IN ('', job) UNION ALL "
        "SELECT job, " COUNTS " FROM job_tallies WHERE project = ?1 AND level = 2 AND day >= ?3 AND ?4 IN ('', job)",
        PT_VALUES(PT_TEXT(project), PT_INT(first_day), PT_INT(first_block), PT_TEXT(job ? job : "")));
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(PtJobTally));
    g_array_set_clear_func(jobs, clear_job);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    while (pt_query_next(cells)) {
        PtJobTally cell = {.tally = read_tally(cells)};
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, pt_query_text(cells, 0)));
        if (place) {
            pt_alert_tally_add(&g_array_index(jobs, PtJobTally, place - 1).tally, &cell.tally);
            continue;
        }
        cell.job = g_strdup(pt_query_text(cells, 0));
        g_array_append_val(jobs, cell);
        g_hash_table_insert(places, cell.job, GUINT_TO_POINTER(jobs->len));
    }
    g_array_sort(jobs, by_runs);
    return pt_query_check(cells, error) ? g_steal_pointer(&jobs) : NULL;
}

bool pt_tallies_by_day(PtStore *store, const char *project, const char *job, int64_t first_day, int64_t days,
                       PtAlertTally *tallies, GError **error)
{
    g_autoptr(PtQuery) cells = pt_store_query(
        store,
        "SELECT day, " COUNTS " FROM job_tallies WHERE project = ?1 AND level = ?2 AND day >= ?3 AND day < ?4 "
        "AND job = ?5",
        PT_VALUES(PT_TEXT(project), PT_INT(job != NULL), PT_INT(first_day), PT_INT(first_day + days),
                  PT_TEXT(job ? job : "")));
    memset(tallies, 0, (size_t)days * sizeof *tallies);
    while (pt_query_next(cells))
        tallies[CLAMP(pt_query_int(cells, 0) - first_day, 0, days - 1)] = read_tally(cells);
    return pt_query_check(cells, error);
}
