#include "base/redact.h"
#include "cli/storage.h"
#include "server/tokens.h"

static const PtOption options[] = {
    PT_SERVER_STORE_OPTION,
    {.name = "project",
     .kind = PT_OPTION_LIST,
     .value_name = "NAME",
     .help = "A project that it opens; this repository's if not given",
     .setting = true},
    {.name = "all-projects", .kind = PT_OPTION_FLAG, .help = "Open every project, later ones too"},
    {.name = "write", .kind = PT_OPTION_FLAG, .help = "Let it also add runs and marks, as runners must"},
    {.name = "branches",
     .kind = PT_OPTION_FLAG,
     .help = "Let it add only runs and test results of branches and pull requests"},
    {0},
};

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_autofree char *name = pt_redact(redactor, pt_call_arguments(call)[0], -1);
    if (!g_str_equal(name, pt_call_arguments(call)[0]))
        return pt_fail(error, PT_ERROR_USAGE, "the name holds a secret, and would be stored; choose another");
    const char *const *projects = pt_call_list(call, "project");
    if (g_strv_contains(projects, PT_ALL_PROJECTS) || g_strv_contains(projects, ""))
        return pt_fail(error, PT_ERROR_USAGE, "--project takes one project's name; --all-projects opens all");
    bool all = pt_call_flag(call, "all-projects"), writes = pt_call_flag(call, "write");
    PtRight right = writes ? PT_RIGHT_WRITE : PT_RIGHT_READ;
    if (pt_call_flag(call, "branches"))
        right = PT_RIGHT_BRANCHES;
    if (all && *projects)
        return pt_fail(error, PT_ERROR_USAGE, "give --all-projects or a project (see also PORTENT_PROJECT), not both");
    const char *const one[] = {all ? PT_ALL_PROJECTS : pt_call_context(call)->project, NULL};
    if (!*projects)
        projects = one;
    g_autoptr(PtStore) store = pt_store_open(pt_call_store_path(call), PT_STORE_CREATE, error);
    g_autofree char *secret = store ? pt_token_create(store, name, projects, right, error) : NULL;
    if (!secret)
        return false;
    g_autofree char *scope = all ? g_strdup("every project") : g_strjoinv(", ", (char **)projects);
    pt_cli_warn("\"%s\" may %s %s. The token is shown only now.", name,
                PT_NAMES("read", "read and write", "read and add branches' runs to")[right], scope);
    if (pt_call_format(call) == PT_FORMAT_TEXT)
        return puts(secret) >= 0 || pt_fail_errno(error, "cannot write the token");
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_text(pt_output_field(out, "name"), name);
    pt_output_text(pt_output_field(out, "token"), secret);
    return pt_output_finish(out, error);
}

const PtCommand pt_command_token_create = {
    .name = "token create",
    .arguments = "NAME",
    .summary = "Make a token for the server, and print it",
    .description = "The store keeps only its hash. From the first token on, the server always needs one.\n\n"
                   "  portent token create runners --project acme/shop --write",
    .topic = PT_TOPIC_TEAM,
    .takes = PT_TAKES_FORMAT,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
