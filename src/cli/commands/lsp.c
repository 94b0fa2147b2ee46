#include "cli/call.h"
#include "cli/risk_options.h"
#include "cli/team.h"
#include "editor/server.h"

#include <signal.h>
#include <unistd.h>

#define SERVER_SECONDS 10

/* The command line, read again in the workspace: an editor may start the server anywhere. */
typedef struct {
    PtCall *started, *call;
    PtTeam *team;
} Setting;

static PtRisk *assess(const PtRepo *repo, void *data, GError **error)
{
    PtCall *call = ((Setting *)data)->call;
    PtRiskOptions options;
    g_autoptr(PtRiskModel) model = pt_call_risk_recipe(call, &options.recipe, error)
                                       ? pt_risk_model_load(pt_call_list(call, "model"), error)
                                       : NULL;
    g_autoptr(PtMining) mining = model ? pt_call_mining_unstored_in(call, repo->top, error) : NULL;
    if (!mining || !(mining->options.store = pt_store_open(pt_call_store_path(call), PT_STORE_CREATE, error)))
        return NULL;
    mining->options.project = pt_call_context(call)->project;
    options.model = model;
    options.fix_threshold = mining->fix_threshold;
    return pt_risk_assess(repo, &mining->options, &(PtChangeRequest){.working = true}, &options, error);
}

static bool open_workspace(PtWorkspace *workspace, void *data, GError **error)
{
    Setting *setting = data;
    g_clear_pointer(&setting->team, pt_team_free);
    pt_call_free(setting->call);
    setting->call = pt_call_repeat_in(setting->started, workspace->real_root, error);
    if (!setting->call || !pt_call_new_team(setting->call, SERVER_SECONDS, &setting->team, error))
        return false;
    workspace->store_path = pt_call_store_path(setting->call);
    workspace->project = pt_call_context(setting->call)->project;
    workspace->team = setting->team;
    workspace->assess = assess;
    workspace->data = setting;
    return true;
}

static bool run(PtCall *call, GError **error)
{
    if (isatty(STDIN_FILENO))
        return pt_fail(error, PT_ERROR_USAGE, "an editor starts this command; docs/editor.md shows how to set one up");
    signal(SIGPIPE, SIG_IGN);
    Setting setting = {.started = call};
    PtEditorEnding ending = pt_editor_serve(stdin, stdout, open_workspace, &setting);
    if (!ending.settled) /* the store keeps whole through this, as through a kill */
        _exit(!ending.orderly);
    pt_team_free(setting.team);
    pt_call_free(setting.call);
    pt_call_set_status(call, !ending.orderly);
    return true;
}

static const PtOption options[] = {
    {.name = "stdio", .kind = PT_OPTION_FLAG, .help = "Changes nothing; some editors always add it"},
    PT_HISTORY_OPTIONS,
    PT_RISK_OPTIONS,
    {0},
};

const PtCommand pt_command_lsp = {
    .name = "lsp",
    .summary = "Show a change's risk and CI's failures in an editor",
    .description = "A language server on standard input and output. It shows the risk of the uncommitted change as a "
                   "code lens, and the current branch's alerts and causes at the source lines that the log names.",
    .topic = PT_TOPIC_TEAM,
    .takes = PT_TAKES_STORE | PT_TAKES_THREADS | PT_TAKES_MODEL | PT_TAKES_SEED,
    .options = options,
    .run = run,
};
