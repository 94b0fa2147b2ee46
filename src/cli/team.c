#include "cli/team.h"

#include "cli/call.h"
#include "cli/warn.h"

enum {
    HURRIED_SECONDS = 5
};

PtTeamOptions pt_call_team_options(PtCall *call, double seconds)
{
    const PtRunContext *context = pt_call_context(call);
    return (PtTeamOptions){
        .url = pt_call_server(call),
        .project = context->project,
        .mirror = pt_call_store_path(call),
        .seconds = seconds,
        /* Elsewhere the history may hold commits that nobody else has, or ever will. */
        .shares_commits = context->system && pt_context_on_default_branch(context),
        .warn = pt_cli_warn_text,
    };
}

bool pt_call_new_team(PtCall *call, double seconds, PtTeam **team, GError **error)
{
    *team = NULL;
    if (!pt_call_server(call))
        return true;
    PtTeamOptions options = pt_call_team_options(call, seconds);
    return (*team = pt_team_new(&options, error));
}

static double patience(const PtCall *call)
{
    return pt_call_command(call)->in_job_path ? HURRIED_SECONDS : 0;
}

static bool pull(PtCall *call, PtTeam *team, PtStoreMode mode, const PtNeeds *needs, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (pt_team_pull(team, needs ? needs : &(PtNeeds){0}, &failure))
        return true;
    if (!pt_call_command(call)->in_job_path && !(pt_error_may_pass(failure) && mode != PT_STORE_READ)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    pt_cli_warn("going on without the team's latest records: %s", failure->message);
    return true;
}

PtStore *pt_call_open_store(PtCall *call, PtStoreMode mode, const PtNeeds *needs, GError **error)
{
    PtTeam **team = pt_call_team(call);
    if (!*team && !pt_call_new_team(call, patience(call), team, error))
        return NULL;
    /* What waited goes first, since it keeps the same records from being pulled. A failure is told at the end. */
    if (*team)
        pt_team_push(*team, NULL, NULL);
    if (*team && !pull(call, *team, mode, needs, error))
        return NULL;
    return pt_store_open(pt_call_store_path(call), mode, error);
}

PtStore *pt_call_open_other_project(PtCall *call, const char *project, const PtNeeds *needs, GError **error)
{
    if (pt_call_server(call)) {
        PtTeamOptions options = pt_call_team_options(call, patience(call));
        options.project = project;
        g_autoptr(PtTeam) team = pt_team_new(&options, error);
        if (!team || !pull(call, team, PT_STORE_READ, needs, error))
            return NULL;
    }
    return pt_store_open(pt_call_store_path(call), PT_STORE_READ, error);
}

void pt_call_finish_team(PtCall *call)
{
    PtTeam *team = *pt_call_team(call);
    g_autoptr(GError) failure = NULL;
    int64_t unsent = 0;
    if (!team || (pt_team_push(team, NULL, &failure) && pt_team_shed(team, &failure)))
        return;
    pt_team_count_unsent(team, &unsent, NULL);
    pt_cli_warn("%s; unsent records wait in %s for the next command or `portent sync`: %" G_GINT64_FORMAT,
                failure->message, pt_call_store_path(call), unsent);
    if (failure->code == PT_ERROR_DENIED && !pt_call_command(call)->in_job_path && !pt_call_status(call))
        pt_call_set_status(call, 1);
}
