#include "logs/memory/branch_runs.h"

typedef struct {
    char *branch;
    PtSummary *summary;
} BranchRun;

struct PtBranchRuns {
    GQueue runs; /* BranchRun, oldest first */
};

static void free_passed(void *data)
{
    BranchRun *passed = data;
    g_free(passed->branch);
    pt_summary_free(passed->summary);
    g_free(passed);
}

PtBranchRuns *pt_branch_runs_new(void)
{
    return g_new0(PtBranchRuns, 1);
}

void pt_branch_runs_free(PtBranchRuns *others)
{
    if (!others)
        return;
    g_queue_clear_full(&others->runs, free_passed);
    g_free(others);
}

bool pt_branch_runs_needed(const PtMemory *base)
{
    return pt_memory_usual(base)->since_pass == PT_NEVER_SEEN;
}

void pt_branch_runs_add(PtBranchRuns *others, const char *branch, const PtSummary *run)
{
    BranchRun *added = g_new(BranchRun, 1);
    *added = (BranchRun){g_strdup(branch), pt_summary_new()};
    pt_summary_append(added->summary, run);
    g_queue_push_tail(&others->runs, added);
    if (others->runs.length > PT_BRANCH_RUNS)
        free_passed(g_queue_pop_head(&others->runs));
}

PtMemory *pt_branch_runs_combine(const PtBranchRuns *others, const PtMemory *base, const char *branch,
                                 const PtMemory *own)
{
    if (!pt_branch_runs_needed(base))
        return pt_memory_combine(base, own);
    g_autoptr(PtMemory) none = pt_memory_new();
    g_autoptr(PtMemory) lent = pt_memory_combine(base, none);
    for (const GList *link = others->runs.head; link; link = link->next) {
        const BranchRun *passed = link->data;
        if (!g_str_equal(passed->branch, branch))
            pt_memory_learn(lent, passed->summary, PT_LESSON_PASSED);
    }
    return pt_memory_combine(lent, own);
}
