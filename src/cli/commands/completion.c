#include "cli/completion.h"
#include "base/embedded.h"
#include "cli/call.h"
#include "cli/options.h"

static const PtOption options[] = {
    {.name = "next", .kind = PT_OPTION_FLAG, .help = "For those scripts: say what fits the last of the words after --"},
    {0},
};

static bool run(PtCall *call, GError **error)
{
    const char *const *words = pt_call_arguments(call);
    if (pt_call_flag(call, "next")) {
        pt_completion_answer(stdout, words);
        return true;
    }
    g_autofree char *shell = pt_choice_accept(pt_call_command(call)->first_choices, words[0], error);
    if (!shell)
        return false;
    if (words[1])
        return pt_fail(error, PT_ERROR_USAGE, "completion does not expect \"%s\"", words[1]);
    g_autofree char *path = g_str_equal(shell, "zsh") ? g_strdup("packaging/completion/_portent")
                                                      : g_strconcat("packaging/completion/portent.", shell, NULL);
    fputs(pt_embedded_find(path)->start, stdout);
    return true;
}

const PtCommand pt_command_completion = {
    .name = "completion",
    .arguments = "bash|zsh|fish",
    .first_choices = "bash|zsh|fish",
    .summary = "Print the script that completes Portent's commands in a shell",
    .description =
        "The Debian package and `meson install` set this up. Otherwise add one line to the shell's start-up file:\n"
        "\n"
        "  source <(portent completion bash)\n"
        "  source <(portent completion zsh)\n"
        "  portent completion fish | source",
    .topic = PT_TOPIC_UPKEEP,
    .options = options,
    .min_arguments = 1,
    .max_arguments = PT_ANY_COUNT,
    .survives_bad_settings = true,
    .run = run,
};
