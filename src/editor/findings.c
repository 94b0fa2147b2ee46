#include "editor/findings.h"

#include "app/run_link.h"
#include "app/team/address.h"
#include "base/compare.h"
#include "base/context.h"
#include "base/text.h"
#include "logs/runs/cause_marks.h"
#include "logs/runs/neighbours.h"
#include "logs/runs/recurrence.h"

enum {
    RECENT_RUNS = 300,
    MOST_JOBS = 50,
    JOB_WIDTH = 60,
    TEXT_WIDTH = 400
};

static void free_finding(void *data)
{
    PtFinding *finding = data;
    if (finding->leads)
        pt_run_free(finding->run);
    g_free(finding->text);
    g_free(finding->source_file);
    g_free(finding->url);
    g_free(finding->path);
    g_bytes_unref(finding->then);
    g_free(finding);
}

static PtFinding *finding_new(const char *server, PtRun *run, const PtRunCause *cause)
{
    PtFinding *finding = g_new(PtFinding, 1);
    *finding = (PtFinding){.run = run,
                           .log_line = cause->line,
                           .text = cause->text ? pt_text_safe(cause->text, -1, TEXT_WIDTH) : NULL,
                           .source_file = g_strdup(cause->source_file),
                           .source_line = cause->source_line,
                           .url = pt_run_link(server, run, cause->line)};
    return finding;
}

static const PtRunCause *cause_at(const GArray *causes, int64_t line)
{
    for (guint i = 0; i < causes->len; i++)
        if (g_array_index(causes, PtRunCause, i).line == line)
            return &g_array_index(causes, PtRunCause, i);
    return NULL;
}

/* Lines that were marked right come first, and those marked wrong are left out. Takes over `run`. */
static bool add_findings(PtStore *store, PtRun *run, GPtrArray *findings, GError **error)
{
    g_autoptr(GArray) causes = pt_run_load_causes(store, run, error);
    g_autoptr(GArray) marks = causes ? pt_cause_marks_list(store, run, error) : NULL;
    if (!marks) {
        pt_run_free(run);
        return false;
    }
    g_autofree char *server = pt_address_recall(store);
    guint first = findings->len;
    g_autoptr(GHashTable) marked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < marks->len; i++) {
        const PtCauseMark *mark = &g_array_index(marks, PtCauseMark, i);
        const PtRunCause *cause = cause_at(causes, mark->line), line = {.line = mark->line, .text = mark->text};
        g_hash_table_add(marked, (gpointer)cause);
        if (mark->vote == PT_VOTE_RIGHT)
            g_ptr_array_add(findings, finding_new(server, run, cause ? cause : &line));
    }
    for (guint i = 0; i < causes->len; i++)
        if (!g_hash_table_contains(marked, &g_array_index(causes, PtRunCause, i)))
            g_ptr_array_add(findings, finding_new(server, run, &g_array_index(causes, PtRunCause, i)));
    if (findings->len == first)
        g_ptr_array_add(findings, finding_new(server, run, &(PtRunCause){0}));
    ((PtFinding *)findings->pdata[first])->leads = true;
    return true;
}

/* A run that is under way without an alert, or that was cancelled, leaves the last word to an earlier one. */
static bool has_last_word(const PtRun *run)
{
    return run->stopped || run->outcome == PT_OUTCOME_PASS || run->outcome == PT_OUTCOME_FAIL ||
           (run->outcome == PT_OUTCOME_UNKNOWN && run->alert_at);
}

/* The branch's own runs and its pull requests', or with no branch the commit's. Returns how many filters that takes. */
static size_t select_runs(const PtWorkspace *workspace, const PtCheckout *checkout, PtRunFilter filters[2])
{
    filters[0] = filters[1] = (PtRunFilter){.project = workspace->project, .limit = RECENT_RUNS};
    if (!checkout->branch)
        return (filters[0].commit = checkout->commit) != NULL;
    filters[0].branch = filters[1].source_branch = checkout->branch;
    /* A request from a branch of that name is a fork's. */
    return pt_branch_is_default(checkout->branch, checkout->default_branch) ? 1 : 2;
}

bool pt_findings_pull(const PtWorkspace *workspace, const PtCheckout *checkout, GError **error)
{
    PtRunFilter filters[2];
    for (size_t i = 0, count = select_runs(workspace, checkout, filters); i < count; i++)
        if (!pt_team_pull(workspace->team, &(PtNeeds){.what = PT_NEED_RUNS, .runs = filters[i]}, error))
            return false;
    return true;
}

static int newest_first(const void *left, const void *right)
{
    const PtRun *a = *(const PtRun *const *)left, *b = *(const PtRun *const *)right;
    return PT_COMPARE(b->started_at, a->started_at);
}

/* For each job, the latest failure or alert that no later run has passed. */
static GPtrArray *find_standing_runs(const PtWorkspace *workspace, PtStore *store, const PtCheckout *checkout,
                                     GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)pt_run_free);
    PtRunFilter filters[2];
    for (size_t i = 0, count = select_runs(workspace, checkout, filters); i < count; i++) {
        GPtrArray *more = pt_runs_list(store, &filters[i], error);
        if (!more)
            return NULL;
        g_ptr_array_extend_and_steal(runs, more);
    }
    g_ptr_array_sort(runs, newest_first);
    g_autoptr(GHashTable) settled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < runs->len;) {
        const PtRun *run = runs->pdata[i];
        if (i < MOST_JOBS && has_last_word(run) && g_hash_table_add(settled, g_strdup(run->job)) &&
            run->outcome != PT_OUTCOME_PASS)
            i++;
        else
            g_ptr_array_remove_index(runs, i);
    }
    return g_steal_pointer(&runs);
}

GPtrArray *pt_findings_load(const PtWorkspace *workspace, const PtCheckout *checkout, GError **error)
{
    g_autoptr(PtStore) store = pt_store_open(workspace->store_path, PT_STORE_READ, error);
    g_autoptr(GPtrArray) runs = store ? find_standing_runs(workspace, store, checkout, error) : NULL;
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(free_finding);
    while (runs && runs->len)
        if (!add_findings(store, g_ptr_array_steal_index(runs, 0), findings, error))
            return NULL;
    return runs ? g_steal_pointer(&findings) : NULL;
}

bool pt_findings_equal(const GPtrArray *first, const GPtrArray *second)
{
    for (guint i = 0; i < MIN(first->len, second->len); i++) {
        const PtFinding *a = first->pdata[i], *b = second->pdata[i];
        if (!g_str_equal(a->run->id, b->run->id) || a->run->outcome != b->run->outcome ||
            a->run->stopped != b->run->stopped || a->log_line != b->log_line || g_strcmp0(a->url, b->url) != 0)
            return false;
    }
    return first->len == second->len;
}

char *pt_finding_headline(const PtFinding *finding)
{
    const PtRun *run = finding->run;
    g_autofree char *job = pt_text_safe(run->job, -1, JOB_WIDTH);
    const char *state = run->stopped                      ? "was stopped as likely to fail"
                        : run->outcome == PT_OUTCOME_FAIL ? "failed"
                                                          : "is likely to fail";
    return g_strconcat(job, " ", state, NULL);
}
