#include "app/verdict/change_risk.h"

#include "app/team/team.h"
#include "changes/assessments.h"
#include "changes/origins/ranker.h"
#include "git/process.h"

enum {
    QUICKLY_MINED_COMMITS = 500
};

static bool is_mined(PtStore *store, const PtRepo *repo, const PtMineOptions *mining)
{
    g_autofree char *scope = pt_mine_scope(repo, mining);
    pt_team_want(store, &(PtNeeds){PT_NEED_COMMITS, .scope = scope});
    int64_t found = 0;
    pt_store_select_int(store, "SELECT 1 FROM change_segments WHERE project = ?1 AND scope = ?2 LIMIT 1",
                        PT_VALUES(PT_TEXT(mining->project), PT_TEXT(scope)), &found, NULL);
    return found;
}

static bool is_short(const PtRepo *repo, const char *commit)
{
    g_autofree char *skip = g_strdup_printf("--skip=%d", QUICKLY_MINED_COMMITS);
    g_auto(GStrv) beyond =
        pt_git_lines(repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("rev-list", "-1", skip, commit), NULL, NULL);
    return beyond && !(*beyond && **beyond);
}

PtRisk *pt_verdict_assess_risk(PtStore *store, const PtVerdict *verdict, const PtVerdictOptions *options)
{
    const char *base = verdict->change.base;
    g_autoptr(PtRepo) repo = base ? pt_repo_open(options->folder, NULL) : NULL;
    if (!repo || repo->partial)
        return NULL;
    PtMineOptions mining = {
        .project = verdict->run->project,
        .threads = 1,
        .fixes = pt_fix_model_load(options->models, NULL),
        .ranker = pt_origin_ranker_load(options->models, NULL),
    };
    g_autoptr(PtRiskModel) model = pt_risk_model_load(options->models, NULL);
    PtRiskOptions judging = {
        model, {.wait = PT_RISK_WAIT_DAYS * PT_DAY_SECONDS, .seed = 1, .threads = 1}, PT_FIX_THRESHOLD};
    g_autofree char *range = g_strconcat(base, "..", verdict->run->commit, NULL);
    PtChangeRequest request = {.revision = verdict->change.uncommitted ? NULL : range};

    PtRisk *risk = NULL;
    if (model && mining.fixes && mining.ranker) {
        mining.store = is_mined(store, repo, &mining) ? store : NULL;
        if (mining.store || is_short(repo, base))
            risk = pt_risk_assess(repo, &mining, &request, &judging, NULL);
    }
    g_clear_pointer(&mining.fixes, pt_fix_model_free);
    pt_origin_ranker_free(mining.ranker);
    if (risk) /* a verdict does not fail for want of its record */
        pt_assessment_record_risk(store, verdict->run->project, repo, risk, NULL);
    if (risk && !risk->n_files)
        g_clear_pointer(&risk, pt_risk_free);
    return risk;
}
