#include "editor/score.h"

#include "base/checkout.h"
#include "changes/risk/report.h"
#include "git/index.h"

#include <math.h>

static char *write_title(const PtRisk *risk)
{
    GString *title = g_string_new(NULL);
    g_string_printf(title, "Risk of a defect in the uncommitted change: %.0f%%", CLAMP(100 * risk->probability, 1, 99));
    if (risk->percentile >= 1)
        g_string_append_printf(title, ", above %.0f%% of recent commits", floorf(risk->percentile));
    return g_string_free(title, FALSE);
}

typedef struct {
    const PtRisk *risk;
    const PtRepo *repo;
} Scored;

static bool write_report(PtOutput *out, const void *data, G_GNUC_UNUSED GError **error)
{
    const Scored *scored = data;
    pt_risk_write(scored->risk, scored->repo, out);
    return true;
}

bool pt_score_change(const PtWorkspace *workspace, const char *scratch, PtScore *score, GError **error)
{
    *score = (PtScore){0};
    if (!pt_is_in_checkout(workspace->real_root))
        return true;
    g_autoptr(PtRepo) repo = pt_repo_open(workspace->real_root, error);
    PtChange change;
    if (!repo || !pt_repo_spare_index(repo, scratch, error) ||
        !pt_change_find(repo, &(PtChangeRequest){.working = true}, &change, error))
        return false;
    /* Only reading a repository must not mine it, or leave a store in it. */
    g_autoptr(GPtrArray) changed = pt_change_paths(repo, &change, error);
    if (!changed || !changed->len)
        return changed;
    g_autoptr(PtRisk) risk = workspace->assess(repo, workspace->data, error);
    if (!risk || !risk->n_files)
        return risk;
    g_autoptr(GBytes) report = pt_output_capture(PT_FORMAT_TEXT, write_report, &(Scored){risk, repo}, error);
    if (!report)
        return false;
    score->report = g_strdup(g_bytes_get_data(report, NULL));
    score->title = write_title(risk);
    if (risk->n_files > 1 && risk->files->len) {
        g_autofree char *path = g_build_filename(repo->top, g_array_index(risk->files, PtRiskyFile, 0).path, NULL);
        score->riskiest = pt_workspace_resolve(workspace, path);
    }
    return true;
}

void pt_score_clear(PtScore *score)
{
    g_free(score->title);
    g_free(score->report);
    g_free(score->riskiest);
    *score = (PtScore){0};
}
