#include "logs/runs/aliases.h"
#include "logs/runs/no_match.h"
#include "logs/runs/run_rows.h"
#include "logs/runs/tallies.h"

#include <string.h>

void pt_run_free(PtRun *run)
{
    if (!run)
        return;
    g_free(run->project);
    g_free(run->job);
    g_free(run->name);
    g_free(run->branch);
    g_free(run->commit);
    g_free(run->pull_request);
    g_free(run->url);
    g_free(run->source_branch);
    g_free(run->lineage);
    g_free(run);
}

static void free_run(void *run)
{
    pt_run_free(run);
}

void pt_run_make_id(const char *project, const char *job, const char *name, int attempt, char id[PT_RUN_ID_LENGTH + 1])
{
    g_autofree char *random = name ? NULL : g_uuid_string_random();
    g_autofree char *key = g_strdup_printf("%zu:%s%zu:%s%d:%s", strlen(project), project, strlen(job), job,
                                           MAX(attempt, 1), name ? name : random);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    g_strlcpy(id, digest, PT_RUN_ID_LENGTH + 1);
}

static const char run_columns[] =
    "id, project, job, lineage, name, branch, commit_sha, pull_request, url, source_branch, outcome, "
    "attempt, stopped, complete, steps, started_at, ended_at, lines, bytes, alert_line, "
    "alert_at";

static PtRun *read_run(PtQuery *query)
{
    PtRun *run = g_new0(PtRun, 1);
    char **required[] = {&run->project, &run->job, &run->lineage};
    char **optional[] = {&run->name, &run->branch, &run->commit, &run->pull_request, &run->url, &run->source_branch};
    int64_t *numbers[] = {&run->started_at, &run->ended_at, &run->lines, &run->bytes, &run->alert_line, &run->alert_at};
    int column = 0;
    g_strlcpy(run->id, pt_query_text(query, column++), sizeof run->id);
    for (size_t i = 0; i < G_N_ELEMENTS(required); i++)
        *required[i] = g_strdup(pt_query_text(query, column++));
    for (size_t i = 0; i < G_N_ELEMENTS(optional); i++)
        *optional[i] = pt_query_copy_text(query, column++);
    pt_outcome_parse(pt_query_text(query, column++), &run->outcome);
    run->attempt = (int)pt_query_int(query, column++);
    run->stopped = pt_query_int(query, column++);
    run->complete = pt_query_int(query, column++);
    run->steps = (int)pt_query_int(query, column++);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = pt_query_int(query, column++);
    return run;
}

GPtrArray *pt_runs_select(PtStore *store, const char *rest, const PtSqlValue *values, GError **error)
{
    g_autofree char *sql = g_strdup_printf("SELECT %s FROM runs %s", run_columns, rest);
    g_autoptr(PtQuery) query = pt_store_query(store, sql, values);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(free_run);
    while (pt_query_next(query))
        g_ptr_array_add(runs, read_run(query));
    return pt_query_check(query, error) ? g_steal_pointer(&runs) : NULL;
}

bool pt_runs_select_one(PtStore *store, const char *rest, const PtSqlValue *values, PtRun **run, GError **error)
{
    g_autoptr(GPtrArray) runs = pt_runs_select(store, rest, values, error);
    *run = runs && runs->len ? g_ptr_array_steal_index(runs, 0) : NULL;
    return runs != NULL;
}

bool pt_run_load(PtStore *store, const char *project, const char *id, PtRun **run, GError **error)
{
    return pt_runs_select_one(store, "WHERE project = ?1 AND id = ?2", PT_VALUES(PT_TEXT(project), PT_TEXT(id)), run,
                              error);
}

bool pt_is_run_id(const char *text)
{
    return strlen(text) == PT_RUN_ID_LENGTH && strspn(text, "0123456789abcdef") == PT_RUN_ID_LENGTH;
}

bool pt_run_look_up(PtStore *store, const char *project, const char *job, const char *name, int attempt, PtRun **run,
                    GError **error)
{
    char id[PT_RUN_ID_LENGTH + 1];
    g_autofree char *resolved = pt_alias_resolve(store, project, job, error);
    if (!resolved)
        return false;
    pt_run_make_id(project, resolved, name, attempt, id);
    return pt_run_load(store, project, id, run, error);
}

#define NAME_OR_ID                                                                                                     \
    "id IN (SELECT id FROM runs WHERE project = ?1 AND name = ?6 UNION SELECT id FROM runs WHERE project = ?1 AND id " \
    ">= ?6 AND id < ?6 || 'g')"

GPtrArray *pt_runs_list(PtStore *store, const PtRunFilter *filter, GError **error)
{
    g_autofree char *job = NULL;
    if (filter->project && filter->job && !(job = pt_alias_resolve(store, filter->project, filter->job, error)))
        return NULL;
    bool may_be_id = filter->run && strlen(filter->run) >= PT_RUN_ID_SHORTEST;
    /* Most runs pass, so the index of outcomes would be the worst to choose. */
    bool among_passes = (filter->job || filter->branch) && g_strcmp0(filter->outcome, "pass") == 0;
    /* Only the conditions in use are written, so that indexes apply. Each stands beside its parameter. */
    const struct {
        bool used;
        PtSqlValue value;
        const char *condition;
    } conditions[] = {
        {filter->project, PT_TEXT(filter->project), "project = ?1"},
        {filter->job, PT_TEXT(job ? job : filter->job), may_be_id ? "job || '' = ?2" : "job = ?2"},
        {filter->branch, PT_TEXT(filter->branch), "branch = ?3"},
        {filter->outcome, PT_TEXT(filter->outcome), among_passes ? "outcome || '' = ?4" : "outcome = ?4"},
        {filter->commit, PT_TEXT(filter->commit), "commit_sha >= ?5 AND commit_sha < ?5 || '~'"},
        {filter->run, PT_TEXT(filter->run), may_be_id ? NAME_OR_ID : "name = ?6"},
        {filter->attempt, PT_INT(filter->attempt), "attempt = ?7"},
        /* No run lasts a week, so lost ones need not be looked at for ever. */
        {filter->running, PT_INT(g_get_real_time()), "started_at > ?8 - 604800000000 AND " PT_RUN_IS_LIVE("?8")},
        {filter->before_id, PT_INT(filter->before_time), "started_at <= ?9"},
        {filter->before_id, PT_TEXT(filter->before_id), "(started_at < ?9 OR id < ?10)"},
        {filter->source_branch, PT_TEXT(filter->source_branch), "source_branch = ?11"},
    };
    PtSqlValue values[G_N_ELEMENTS(conditions) + 2] = {0};
    values[G_N_ELEMENTS(conditions)] = PT_INT(filter->limit > 0 ? filter->limit : G_MAXINT64);
    g_autoptr(GString) rest = g_string_new("WHERE 1 = 1");
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        values[i] = conditions[i].value;
        if (conditions[i].used)
            g_string_append_printf(rest, " AND %s", conditions[i].condition);
    }
    /* Few runs have one name or commit, so an index of order or job must not be chosen over theirs. */
    g_string_append_printf(rest, " ORDER BY started_at%s DESC, id DESC LIMIT ?12",
                           filter->run || filter->commit ? " + 0" : "");
    return pt_runs_select(store, rest->str, values, error);
}

PtRun *pt_runs_find(PtStore *store, const PtRunFilter *filter, GError **error)
{
    PtRunFilter newest = *filter;
    newest.limit = filter->run ? 0 : 1;
    g_autoptr(GPtrArray) runs = pt_runs_list(store, &newest, error);
    if (!runs)
        return NULL;
    if (runs->len == 0) {
        pt_runs_explain_none(store, filter, error);
        return NULL;
    }
    const PtRun *first = runs->pdata[0];
    for (guint i = 1; i < runs->len; i++) {
        const PtRun *other = runs->pdata[i];
        if (strcmp(first->job, other->job) != 0 || g_strcmp0(first->name, other->name) != 0) {
            pt_error_set(error, PT_ERROR_USAGE,
                         "\"%s\" fits both run %.12s of job \"%s\" and run %.12s of job \"%s\"; give an id or --job",
                         filter->run, first->id, first->job, other->id, other->job);
            return NULL;
        }
    }
    return g_ptr_array_steal_index(runs, 0);
}

PtRun *pt_run_require(PtStore *store, const char *project, const char *id, GError **error)
{
    g_autoptr(GPtrArray) runs = pt_runs_select(store, "WHERE project = ?1 AND id >= ?2 AND id < ?2 || 'g' LIMIT 2",
                                               PT_VALUES(PT_TEXT(project), PT_TEXT(id)), error);
    if (runs && runs->len == 1 && strlen(id) >= PT_RUN_ID_SHORTEST)
        return g_ptr_array_steal_index(runs, 0);
    if (runs && runs->len)
        pt_error_set(error, PT_ERROR_NOT_FOUND, "\"%s\" is too short to tell a run; give its whole id", id);
    else if (runs)
        pt_error_set(error, PT_ERROR_NOT_FOUND, "this project has no run \"%s\"; it may have been pruned", id);
    return NULL;
}

bool pt_run_load_summary(PtStore *store, const char *project, const char *id, PtSummary **summary, GError **error)
{
    g_autoptr(PtQuery) query =
        pt_store_query(store, "SELECT data FROM run_summaries WHERE project = ?1 AND run_id = ?2",
                       PT_VALUES(PT_TEXT(project), PT_TEXT(id)));
    g_autoptr(GBytes) blob = pt_query_next(query) ? pt_query_copy_bytes(query, 0) : NULL;
    *summary = blob ? pt_summary_decode(blob, NULL) : NULL;
    return pt_query_check(query, error);
}

bool pt_run_review_lesson(PtStore *store, const PtRun *run, GError **error)
{
    return pt_store_execute(store,
                            "DELETE FROM job_memories WHERE (project, job, lineage) IN (SELECT project, job, lineage "
                            "FROM runs WHERE project = ?1 AND id = ?2 AND lesson = 'learned')",
                            PT_VALUES(PT_RUN_KEY(run)), error) &&
           pt_store_execute(store, "UPDATE runs SET lesson = " PT_RUN_FRESH_LESSON " WHERE project = ?1 AND id = ?2",
                            PT_VALUES(PT_RUN_KEY(run)), error) &&
           pt_run_recount(store, run->project, run->id, error);
}

bool pt_run_is_provisional(PtStore *store, const char *project, const char *id, bool *provisional, GError **error)
{
    int64_t found = 0;
    bool read =
        pt_store_select_int(store, "SELECT provisional FROM run_steps WHERE project = ?1 AND run_id = ?2 AND step = 1",
                            PT_VALUES(PT_TEXT(project), PT_TEXT(id)), &found, error);
    *provisional = found;
    return read;
}

bool pt_run_check_provisional(PtStore *store, const PtRun *run, GError **error)
{
    bool provisional = false;
    return pt_run_is_provisional(store, run->project, run->id, &provisional, error) &&
           (provisional || pt_fail(error, PT_ERROR_BUSY, "the job records this run itself"));
}

bool pt_run_delete(PtStore *store, const char *project, const char *id, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    return transaction && pt_run_uncount(store, project, id, error) &&
           pt_store_execute(store, "DELETE FROM runs WHERE project = ?1 AND id = ?2",
                            PT_VALUES(PT_TEXT(project), PT_TEXT(id)), error) &&
           pt_transaction_commit(transaction, error);
}

bool pt_run_set_outcome(PtStore *store, const PtRun *run, PtOutcome outcome, PtOutcomeSource source, GError **error)
{
    const PtSqlValue *values = PT_VALUES(PT_RUN_KEY(run), PT_INT(source), PT_TEXT(pt_outcome_name(outcome)));
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    int64_t changes = 0;
    return transaction &&
           pt_store_select_int(store,
                               "SELECT count(*) FROM runs "
                               "WHERE project = ?1 AND id = ?2 AND outcome_source <= ?3 AND outcome <> ?4",
                               values, &changes, error) &&
           pt_store_execute(store,
                            "UPDATE runs SET outcome_source = ?3, outcome = ?4 "
                            "WHERE project = ?1 AND id = ?2 AND outcome_source <= ?3",
                            values, error) &&
           (!changes || pt_run_review_lesson(store, run, error)) && pt_transaction_commit(transaction, error);
}
