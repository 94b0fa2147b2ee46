#include "logs/import/job.h"

#include "base/lock.h"
#include "logs/memory/branch_runs.h"
#include "logs/runs/cause_marks.h"
#include "logs/runs/history.h"
#include "logs/runs/mutes.h"

typedef struct {
    PtMemory *memory; /* from its first use to its last */
    size_t last_turn;
} Lineage;

struct PtImportJob {
    PtStore *store;
    const char *project, *name;
    GStrv mutes;
    PtCauseLessons *lessons;
    GHashTable *lineages;
    PtBranchRuns *others; /* among the runs of this import */
    PtMemory *combined;
    size_t turns, turn;
    GMutex lock; /* guards `turn`, whose holder owns the rest */
    GCond turn_ended;
};

static void free_lineage(void *data)
{
    Lineage *lineage = data;
    pt_memory_free(lineage->memory);
    g_free(lineage);
}

static Lineage *find_lineage(PtImportJob *job, const char *name)
{
    if (!g_hash_table_contains(job->lineages, name))
        g_hash_table_insert(job->lineages, g_strdup(name), g_new0(Lineage, 1));
    return g_hash_table_lookup(job->lineages, name);
}

PtImportJob *pt_import_job_new(PtStore *store, const char *project, const char *name, GError **error)
{
    g_autoptr(PtCauseLessons) lessons = pt_cause_lessons_load(store, project, NULL, error);
    GStrv mutes = lessons ? pt_mutes_load_patterns(store, project, name, error) : NULL;
    if (!mutes)
        return NULL;
    PtImportJob *job = g_new(PtImportJob, 1);
    *job = (PtImportJob){
        .store = store, .project = project, .name = name, .mutes = mutes, .lessons = g_steal_pointer(&lessons)};
    job->lineages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_lineage);
    job->others = pt_branch_runs_new();
    g_mutex_init(&job->lock);
    g_cond_init(&job->turn_ended);
    return job;
}

void pt_import_job_free(PtImportJob *job)
{
    g_strfreev(job->mutes);
    pt_cause_lessons_free(job->lessons);
    g_hash_table_unref(job->lineages);
    pt_branch_runs_free(job->others);
    g_cond_clear(&job->turn_ended);
    g_mutex_clear(&job->lock);
    g_free(job);
}

size_t pt_import_job_expect(PtImportJob *job, const char *lineage)
{
    find_lineage(job, lineage)->last_turn = job->turns;
    find_lineage(job, "")->last_turn = job->turns; /* every branch reads it */
    return job->turns++;
}

void pt_import_job_await(PtImportJob *job, size_t turn)
{
    PT_HOLD(&job->lock);
    while (job->turn != turn)
        g_cond_wait(&job->turn_ended, &job->lock);
}

static const PtMemory *lineage_memory(PtImportJob *job, const PtRun *run, const char *name, GError **error)
{
    Lineage *lineage = find_lineage(job, name);
    if (!lineage->memory)
        lineage->memory = pt_history_lineage_before(job->store, run, name, error);
    return lineage->memory;
}

const PtMemory *pt_import_job_memory(PtImportJob *job, const PtRun *run, GError **error)
{
    const PtMemory *base = lineage_memory(job, run, "", error);
    if (!base || !*run->lineage)
        return base;
    const PtMemory *branch = lineage_memory(job, run, run->lineage, error);
    job->combined = branch ? pt_branch_runs_combine(job->others, base, run->lineage, branch) : NULL;
    return job->combined;
}

const char *const *pt_import_job_mutes(const PtImportJob *job)
{
    return (const char *const *)job->mutes;
}

const PtCauseLessons *pt_import_job_lessons(const PtImportJob *job)
{
    return job->lessons;
}

static void release_if_done(PtImportJob *job, const char *name)
{
    Lineage *lineage = find_lineage(job, name);
    if (lineage->last_turn == job->turn)
        g_clear_pointer(&lineage->memory, pt_memory_free);
}

void pt_import_job_end_turn(PtImportJob *job, const char *lineage, const PtSummary *summary, PtOutcome outcome)
{
    PtMemory *memory = find_lineage(job, lineage)->memory;
    if (memory && summary && pt_outcome_teaches(outcome))
        pt_memory_learn(memory, summary, outcome == PT_OUTCOME_PASS ? PT_LESSON_PASSED : PT_LESSON_FAILED);
    if (*lineage && summary && outcome == PT_OUTCOME_PASS)
        pt_branch_runs_add(job->others, lineage, summary);
    g_clear_pointer(&job->combined, pt_memory_free);
    release_if_done(job, lineage);
    release_if_done(job, "");

    PT_HOLD(&job->lock);
    job->turn++;
    g_cond_broadcast(&job->turn_ended);
}

/* A branch's memory is left to its next run: most imported branches are long merged. */
bool pt_import_job_save(PtImportJob *job, GError **error)
{
    return pt_history_learn(job->store, job->project, job->name, "", error);
}
