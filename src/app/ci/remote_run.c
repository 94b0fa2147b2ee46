#include "app/ci/remote_run.h"

#include "app/team/team.h"
#include "logs/runs/aliases.h"

static const char *find_default_branch(const PtCiNaming *naming, const PtCi *ci)
{
    if (naming->default_branch)
        return naming->default_branch;
    return pt_ci_default_branch(ci) ? pt_ci_default_branch(ci) : naming->checkout_branch;
}

static void replace(char **field, char *value)
{
    g_free(*field);
    *field = value;
}

bool pt_remote_run_name(PtCiRun *run, const PtCi *ci, const PtCiNaming *naming, PtRedactor *redactor, PtStore *store,
                        GError **error)
{
    PtRunContext *context = run->context;
    replace(&context->project, g_strdup(naming->project));
    replace(&context->default_branch, g_strdup(find_default_branch(naming, ci)));
    if (naming->job)
        replace(&context->job, g_strdup(naming->job));
    pt_context_redact(context, redactor);
    char *job = store ? pt_alias_resolve(store, context->project, context->job, error) : g_strdup(context->job);
    if (job)
        replace(&context->job, job);
    return job;
}

PtOutcome pt_remote_run_outcome(const PtCiRun *run)
{
    PtOutcome outcome = PT_OUTCOME_UNKNOWN;
    if (run->result)
        pt_outcome_parse(run->result, &outcome);
    return outcome;
}

PtRemoteRun *pt_remote_run_open(const char *address, bool live, const PtCiNaming *naming, PtStore *store,
                                GError **error)
{
    g_autoptr(PtRemoteRun) remote = g_new0(PtRemoteRun, 1);
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    if (!(remote->ci = pt_ci_open(address, error)) || (live && !pt_ci_check_live(remote->ci, error)) ||
        !(remote->run = pt_ci_find(remote->ci, error)) ||
        !pt_remote_run_name(remote->run, remote->ci, naming, redactor, store, error))
        return NULL;
    const PtRunContext *context = remote->run->context;
    pt_team_want(store,
                 &(PtNeeds){PT_NEED_RUNS, .runs = {.job = context->job, .run = context->run, .limit = !context->run}});
    if (store &&
        !pt_run_look_up(store, context->project, context->job, context->run, context->attempt, &remote->stored, error))
        return NULL;
    if (remote->stored && !remote->stored->complete)
        g_clear_pointer(&remote->stored, pt_run_free);
    return g_steal_pointer(&remote);
}

void pt_remote_run_free(PtRemoteRun *remote)
{
    if (!remote)
        return;
    pt_ci_run_free(remote->run);
    pt_ci_free(remote->ci);
    pt_run_free(remote->stored);
    g_free(remote);
}
