#include "logs/runs/merge.h"

#include "base/output.h"
#include "logs/runs/history.h"
#include "logs/runs/run_rows.h"
#include "store/any_of.h"

enum {
    TRANSACTION_RUNS = PT_ANY_OF_COUNT, /* so that running jobs get their turns */
};

/* Of two records of one run, the one that is greater in these columns, in order, says more. An import is the CI
 * system's whole log, and a failure must not hide behind a pass. */
#define PROGRESS                                                                                                       \
    "CASE WHEN outcome_source = 1 THEN complete ELSE 0 END, steps, complete, "                                         \
    "CASE WHEN outcome_source = 0 AND outcome = 'fail' THEN 1 ELSE 0 END, lines, started_at, ended_at"
#define RECORD PROGRESS ", outcome_source, outcome, project, id, job, lineage, pull_request"

enum {
    STARTED_AT = 5,
    ENDED_AT,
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
    PtRun *run; /* its names alone */
    bool of_pull_request;
} Record;

typedef struct {
    PtStore *to;
    const PtMergeScope *scope;
    PtMergeCounts *counts;
    PtCopier *runs;
    GPtrArray *parts;
    PtBatch *batch; /* a database on the network takes its time by the round trip */
} Merger;

static PtRun *read_names(PtQuery *row)
{
    PtRun *run = g_new0(PtRun, 1);
    g_strlcpy(run->id, pt_query_text(row, ID), sizeof run->id);
    run->project = g_strdup(pt_query_text(row, PROJECT));
    run->job = g_strdup(pt_query_text(row, JOB));
    run->lineage = g_strdup(pt_query_text(row, LINEAGE));
    return run;
}

static void clear_record(void *record)
{
    pt_run_free(((Record *)record)->run);
}

static GArray *new_records(void)
{
    GArray *records = g_array_new(FALSE, FALSE, sizeof(Record));
    g_array_set_clear_func(records, clear_record);
    return records;
}

static void add_record(GArray *records, PtQuery *row)
{
    Record record = {.source = (PtOutcomeSource)CLAMP(pt_query_int(row, OUTCOME_SOURCE), 0, PT_OUTCOME_FROM_MARK),
                     .run = read_names(row),
                     .of_pull_request = *pt_query_text(row, PULL_REQUEST)};
    for (int i = 0; i < OUTCOME_SOURCE; i++)
        record.progress[i] = pt_query_int(row, i);
    pt_outcome_parse(pt_query_text(row, OUTCOME), &record.outcome);
    g_array_append_val(records, record);
}

static bool says_more(const Record *record, const Record *other)
{
    for (int i = 0; i < OUTCOME_SOURCE; i++)
        if (record->progress[i] != other->progress[i])
            return record->progress[i] > other->progress[i];
    return false;
}

/* The run is not counted yet. */
static bool queue_run(const Merger *merger, const PtRun *run, GError **error)
{
    const PtSqlValue *key = PT_VALUES(PT_RUN_KEY(run), PT_TEXT(run->job), PT_TEXT(run->lineage));
    if (!pt_copier_queue(merger->runs, key, merger->batch, error))
        return false;
    /* That the other store had learned it says nothing of this one's memory. */
    pt_batch_add(merger->batch,
                 "UPDATE runs SET lesson = " PT_RUN_FRESH_LESSON
                 " WHERE project = ?1 AND id = ?2 AND lesson <> " PT_RUN_FRESH_LESSON,
                 key);
    for (guint i = 0; i < merger->parts->len; i++)
        if (!pt_copier_queue(merger->parts->pdata[i], key, merger->batch, error))
            return false;
    return true;
}

static bool replace_run(const Merger *merger, const PtRun *run, GError **error)
{
    return pt_run_review_lesson(merger->to, run, error) && pt_run_delete(merger->to, run->project, run->id, error) &&
           queue_run(merger, run, error) && pt_batch_flush(merger->batch, merger->to, error) &&
           pt_run_review_lesson(merger->to, run, error);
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

static bool may_take(const Merger *merger, const Record *record)
{
    return (*record->run->lineage || !record->of_pull_request) &&
           pt_merge_scope_admits(merger->scope, record->run->lineage, record->progress[STARTED_AT]);
}

static bool same_memory(const PtRun *run, const PtRun *other)
{
    return g_str_equal(run->project, other->project) && g_str_equal(run->job, other->job) &&
           g_str_equal(run->lineage, other->lineage);
}

/* `ours` is NULL for a run that is not stored. One that is then queued is added to `fresh`. */
static bool merge_run(const Merger *merger, const Record *theirs, const Record *ours, GPtrArray *fresh, GError **error)
{
    PtRun *run = theirs->run;
    bool fits = !ours || same_memory(ours->run, run);
    if (!fits || !may_take(merger, theirs)) {
        bool nothing_new = ours && fits && !says_more(theirs, ours) && theirs->source <= ours->source;
        *(nothing_new ? &merger->counts->already_stored : &merger->counts->left_out) += 1;
        return true;
    }
    if (ours)
        return update_run(merger, run, theirs, ours, error);
    merger->counts->added++;
    g_ptr_array_add(fresh, run);
    return queue_run(merger, run, error);
}

/* The parameters that name `runs`, which are of one project. */
static PtAnyOf any_of_runs(const GPtrArray *runs)
{
    PtAnyOf any = {{PT_TEXT(((const PtRun *)runs->pdata[0])->project)}};
    for (guint i = 0; i < PT_ANY_OF_COUNT; i++)
        any.values[i + 1] = PT_TEXT(((const PtRun *)runs->pdata[MIN(i, runs->len - 1)])->id);
    return any;
}

static GArray *find_stored(PtStore *store, const GArray *group, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (guint i = 0; i < group->len; i++)
        g_ptr_array_add(runs, g_array_index(group, Record, i).run);
    PtAnyOf any = any_of_runs(runs);
    g_autoptr(PtQuery) rows =
        pt_store_query(store, "SELECT " RECORD " FROM runs WHERE project = ?1 AND id" PT_ANY_OF, any.values);
    g_autoptr(GArray) stored = new_records();
    while (pt_query_next(rows))
        add_record(stored, rows);
    return pt_query_check(rows, error) ? g_steal_pointer(&stored) : NULL;
}

static const Record *find_record(const GArray *records, const char *id)
{
    for (guint i = 0; i < records->len; i++)
        if (g_str_equal(g_array_index(records, Record, i).run->id, id))
            return &g_array_index(records, Record, i);
    return NULL;
}

static bool count_runs(const Merger *merger, const GPtrArray *fresh, GError **error)
{
    PtAnyOf any = any_of_runs(fresh);
    g_autoptr(GPtrArray) runs = pt_runs_select(merger->to, "WHERE project = ?1 AND id" PT_ANY_OF, any.values, error);
    for (guint i = 0; runs && i < runs->len; i++)
        if (!pt_run_queue_count(merger->batch, merger->to, runs->pdata[i], error))
            return false;
    return runs && pt_batch_flush(merger->batch, merger->to, error);
}

static bool merge_group(const Merger *merger, const GArray *group, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(merger->to, error);
    g_autoptr(GArray) stored = transaction ? find_stored(merger->to, group, error) : NULL;
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    for (guint i = 0; stored && i < group->len; i++) {
        const Record *theirs = &g_array_index(group, Record, i);
        if (!merge_run(merger, theirs, find_record(stored, theirs->run->id), fresh, error))
            return false;
    }
    return stored && pt_batch_flush(merger->batch, merger->to, error) &&
           (!fresh->len || count_runs(merger, fresh, error)) && pt_transaction_commit(transaction, error);
}

static int64_t count_changes(const Merger *merger)
{
    return merger->counts->added + merger->counts->updated;
}

/* A job's branches go together, since most have too few runs to be worth a transaction. */
static bool same_section(const PtRun *run, const PtRun *other)
{
    return g_str_equal(run->project, other->project) && g_str_equal(run->job, other->job) &&
           !*run->lineage == !*other->lineage;
}

/* Takes the rows of one section, from the one that `rows` stands at. `more` says whether it then stands at another. */
static bool merge_section(const Merger *merger, PtQuery *rows, bool *more, GError **error)
{
    g_autoptr(PtRun) first = read_names(rows);
    int64_t changes_before = count_changes(merger);
    for (bool same = true; same;) {
        g_autoptr(GArray) group = new_records();
        while (same && group->len < TRANSACTION_RUNS) {
            add_record(group, rows);
            g_autoptr(PtRun) next = (*more = pt_query_next(rows)) ? read_names(rows) : NULL;
            same = next && same_section(next, first);
        }
        if (!merge_group(merger, group, error))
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
    g_autoptr(PtBatch) batch = pt_batch_new();
    Merger merger = {to, scope, counts, runs, copiers, batch};
    for (bool more = pt_query_next(rows); more;)
        if (!merge_section(&merger, rows, &more, error))
            return false;
    return pt_query_check(rows, error);
}
