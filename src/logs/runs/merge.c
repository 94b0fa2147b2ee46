#include "logs/runs/merge.h"

#include "base/output.h"
#include "logs/runs/history.h"
#include "logs/runs/run_rows.h"

enum {
    TRANSACTION_RUNS = 64, /* so that running jobs get their turns */
};

/* Of two records of one run, the one that is greater in these columns, in order, says more. An import is the CI
 * system's whole log, and a failure must not hide behind a pass. */
#define PROGRESS                                                                                                       \
    "CASE WHEN outcome_source = 1 THEN complete ELSE 0 END, steps, complete, "                                         \
    "CASE WHEN outcome_source = 0 AND outcome = 'fail' THEN 1 ELSE 0 END, lines, started_at"
#define RECORD PROGRESS ", outcome_source, outcome, project, id, job, lineage, pull_request"

enum {
    STARTED_AT = 5,
    OUTCOME_SOURCE,
    OUTCOME,
    PROJECT,
    ID,
    JOB,
    LINEAGE,
    PULL_REQUEST,
};

typedef struct {
    int64_t progress[OUTCOME_SOURCE];
    PtOutcomeSource source;
    PtOutcome outcome;
} Record;

typedef struct {
    PtStore *to;
    const PtMergeScope *scope;
    PtMergeCounts *counts;
    PtCopier *runs;
    GPtrArray *parts;
} Merger;

static Record read_record(PtQuery *row)
{
    Record record = {.source = (PtOutcomeSource)CLAMP(pt_query_int(row, OUTCOME_SOURCE), 0, PT_OUTCOME_FROM_MARK)};
    for (int i = 0; i < OUTCOME_SOURCE; i++)
        record.progress[i] = pt_query_int(row, i);
    pt_outcome_parse(pt_query_text(row, OUTCOME), &record.outcome);
    return record;
}

static bool says_more(const Record *record, const Record *other)
{
    for (int i = 0; i < OUTCOME_SOURCE; i++)
        if (record->progress[i] != other->progress[i])
            return record->progress[i] > other->progress[i];
    return false;
}

static bool copy_run(const Merger *merger, const PtRun *run, GError **error)
{
    const PtSqlValue *key = PT_VALUES(PT_RUN_KEY(run), PT_TEXT(run->job), PT_TEXT(run->lineage));
    if (!pt_copier_copy(merger->runs, key, error))
        return false;
    for (guint i = 0; i < merger->parts->len; i++)
        if (!pt_copier_copy(merger->parts->pdata[i], key, error))
            return false;
    /* That the other store had learned it says nothing of this one's memory. */
    return pt_store_execute(merger->to, "UPDATE runs SET lesson = 'none' WHERE project = ?1 AND id = ?2", key, error) &&
           pt_run_review_lesson(merger->to, run, error);
}

static bool replace_run(const Merger *merger, const PtRun *run, GError **error)
{
    return pt_run_review_lesson(merger->to, run, error) && pt_run_delete(merger->to, run->project, run->id, error) &&
           copy_run(merger, run, error);
}

static bool update_run(const Merger *merger, const PtRun *run, const Record *theirs, const Record *ours, GError **error)
{
    bool fuller = says_more(theirs, ours), surer = theirs->source > ours->source;
    bool both_watched = theirs->source != PT_OUTCOME_FROM_IMPORT && ours->source != PT_OUTCOME_FROM_IMPORT;
    merger->counts->clashing += both_watched && theirs->progress[STARTED_AT] != ours->progress[STARTED_AT];
    *(fuller || surer ? &merger->counts->updated : &merger->counts->already_stored) += 1;
    if (fuller && !replace_run(merger, run, error))
        return false;
    const Record *judge = surer ? theirs : ours;
    return !(fuller || surer) || judge->source == PT_OUTCOME_FROM_STEPS ||
           pt_run_set_outcome(merger->to, run, judge->outcome, judge->source, error);
}

static bool may_take(const Merger *merger, PtQuery *row, const PtRun *run)
{
    return (*run->lineage || !*pt_query_text(row, PULL_REQUEST)) &&
           pt_merge_scope_admits(merger->scope, run->lineage, pt_query_int(row, STARTED_AT));
}

static bool merge_run(const Merger *merger, PtQuery *row, const PtRun *run, GError **error)
{
    g_autoptr(PtQuery) stored = pt_store_query(merger->to, "SELECT " RECORD " FROM runs WHERE project = ?1 AND id = ?2",
                                               PT_VALUES(PT_RUN_KEY(run)));
    bool known = pt_query_next(stored);
    if (!pt_query_check(stored, error))
        return false;
    Record theirs = read_record(row), ours = known ? read_record(stored) : theirs;
    bool fits = !known || (g_str_equal(pt_query_text(stored, LINEAGE), run->lineage) &&
                           g_str_equal(pt_query_text(stored, JOB), run->job));
    g_clear_pointer(&stored, pt_query_free);

    if (!fits || !may_take(merger, row, run)) {
        bool nothing_new = known && fits && !says_more(&theirs, &ours) && theirs.source <= ours.source;
        *(nothing_new ? &merger->counts->already_stored : &merger->counts->left_out) += 1;
        return true;
    }
    merger->counts->added += !known;
    return known ? update_run(merger, run, &theirs, &ours, error) : copy_run(merger, run, error);
}

static bool same_memory(const PtRun *run, const PtRun *other)
{
    return g_str_equal(run->project, other->project) && g_str_equal(run->job, other->job) &&
           g_str_equal(run->lineage, other->lineage);
}

static PtRun *read_names(PtQuery *row)
{
    PtRun *run = g_new0(PtRun, 1);
    g_strlcpy(run->id, pt_query_text(row, ID), sizeof run->id);
    run->project = g_strdup(pt_query_text(row, PROJECT));
    run->job = g_strdup(pt_query_text(row, JOB));
    run->lineage = g_strdup(pt_query_text(row, LINEAGE));
    return run;
}

static int64_t count_changes(const Merger *merger)
{
    return merger->counts->added + merger->counts->updated;
}

/* Takes the rows of one memory, from the one that `rows` stands at. `more` says whether it then stands at another. */
static bool merge_memory(const Merger *merger, PtQuery *rows, bool *more, GError **error)
{
    g_autoptr(PtRun) first = read_names(rows);
    int64_t changes_before = count_changes(merger);
    for (bool same = true; same;) {
        g_autoptr(PtTransaction) transaction = pt_store_begin(merger->to, error);
        if (!transaction)
            return false;
        for (int count = 0; count < TRANSACTION_RUNS && same; count++) {
            g_autoptr(PtRun) run = read_names(rows);
            if (!(same = same_memory(run, first)))
                break;
            if (!merge_run(merger, rows, run, error))
                return false;
            same = *more = pt_query_next(rows);
        }
        if (!pt_transaction_commit(transaction, error))
            return false;
    }
    /* A branch's memory is built when a run needs it. */
    return *first->lineage || count_changes(merger) == changes_before ||
           pt_history_learn(merger->to, first->project, first->job, first->lineage, error);
}

static void free_copier(void *copier)
{
    pt_copier_free(copier);
}

bool pt_runs_merge(PtStore *to, PtStore *from, const char *const *parts, const PtMergeScope *scope,
                   PtMergeCounts *counts, GError **error)
{
    g_autoptr(PtCopier) runs = pt_copier_new(to, from, "runs", PT_NAMES("project", "id", "job", "lineage"), error);
    g_autoptr(GPtrArray) copiers = g_ptr_array_new_with_free_func(free_copier);
    if (!runs)
        return false;
    for (; *parts; parts++) {
        PtCopier *copier = pt_copier_new(to, from, *parts, PT_NAMES("project", "run_id"), error);
        if (!copier)
            return false;
        g_ptr_array_add(copiers, copier);
    }

    g_autoptr(PtQuery) rows = pt_store_query(
        from,
        "SELECT " RECORD " FROM (SELECT *, row_number() OVER (PARTITION BY project, job, lineage "
        "ORDER BY started_at DESC, id DESC) AS age FROM runs WHERE project = coalesce(?1, project) "
        "AND job = coalesce(?2, job)) AS aged WHERE age <= ?3 ORDER BY project, job, lineage, started_at",
        PT_MERGE_SCOPE_VALUES(scope));
    Merger merger = {to, scope, counts, runs, copiers};
    for (bool more = pt_query_next(rows); more;)
        if (!merge_memory(&merger, rows, &more, error))
            return false;
    return pt_query_check(rows, error);
}
