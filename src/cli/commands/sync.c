#include "cli/team.h"

static const PtOption options[] = {
    {.name = "discard", .kind = PT_OPTION_FLAG, .help = "Give up the records that the server refuses"},
    {0},
};

static bool run(PtCall *call, GError **error)
{
    if (!pt_call_server(call))
        return pt_fail(error, PT_ERROR_USAGE, "give --server URL, or set PORTENT_SERVER");
    PtTeamOptions how = pt_call_team_options(call, 0);
    how.sends_open_runs = true;
    g_autoptr(PtTeam) team = pt_team_new(&how, error);
    if (!team)
        return false;

    /* The pull proves the address and the token even where nothing waits. */
    int64_t sent = 0, unsent = 0;
    g_autoptr(GError) failure = NULL;
    if (!pt_team_push(team, &sent, &failure) || !pt_team_pull(team, &(PtNeeds){0}, &failure))
        pt_cli_warn("%s", failure->message);
    bool discarding = failure && pt_call_flag(call, "discard") && !pt_error_may_pass(failure);
    if (!pt_team_count_unsent(team, &unsent, error) || (discarding && !pt_team_discard(team, error)) ||
        !pt_team_shed(team, error))
        return false;
    pt_call_set_status(call, failure && !discarding);

    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_int(pt_output_field(out, "sent"), sent);
    pt_output_int(pt_output_field(out, "unsent"), discarding ? 0 : unsent);
    if (pt_call_flag(call, "discard"))
        pt_output_int(pt_output_field(out, "discarded"), discarding ? unsent : 0);
    return pt_output_finish(out, error);
}

const PtCommand pt_command_sync = {
    .name = "sync",
    .summary = "Send the records that could not reach the server before",
    .description = "Every command with --server sends them too. This one waits longer, tries again, and exits with\n"
                   "status 1 if any stay unsent.\n"
                   "\n"
                   "  portent sync --server https://portent.example.com",
    .topic = PT_TOPIC_TEAM,
    .takes = PT_TAKES_STORE | PT_TAKES_FORMAT,
    .options = options,
    .run = run,
};
