#include "base/suggest.h"
#include "cli/call.h"
#include "cli/help.h"
#include "cli/team.h"

#include <signal.h>
#include <string.h>

enum {
    STATUS_FAILED = 1,
    STATUS_USAGE = 2
};

static bool asks_for_help(const char *word)
{
    return g_str_equal(word, "--help") || g_str_equal(word, "-h") || g_str_equal(word, "help");
}

static bool is_family(const char *word)
{
    for (const PtCommand *const *command = pt_commands(); *command; command++)
        if (pt_command_is_in(*command, word))
            return true;
    return false;
}

/* The commands whose second word is `word`, for one who left out or misplaced the first. */
static char *hint_at_second_word(const char *word)
{
    GString *hint = g_string_new(NULL);
    for (const PtCommand *const *command = pt_commands(); *command; command++) {
        const char *space = strchr((*command)->name, ' ');
        if (space && g_ascii_strcasecmp(space + 1, word) == 0)
            g_string_append_printf(hint, "%s \"%s\"", hint->len ? " or" : "; did you mean", (*command)->name);
    }
    return g_string_free(g_string_append(hint, hint->len ? "?" : ""), FALSE);
}

/* The one command whose summary has `word`, for one who typed what they want and not its name. */
static const char *find_command_about(const char *word)
{
    const char *found = NULL;
    for (const PtCommand *const *command = pt_commands(); *command; command++) {
        if (!pt_suggest_mentions((*command)->summary, word))
            continue;
        if (found)
            return NULL;
        found = (*command)->name;
    }
    return found;
}

static int refuse_command(char **words)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const PtCommand *const *command = pt_commands(); *command; command++) {
        g_ptr_array_add(names, g_strndup((*command)->name, strcspn((*command)->name, " ")));
        g_ptr_array_add(names, g_strdup((*command)->name));
    }
    g_ptr_array_add(names, g_strdup("help"));
    g_ptr_array_add(names, g_strdup("--help"));
    g_ptr_array_add(names, g_strdup("--version"));

    bool in_family = is_family(words[0]);
    g_autofree char *pair = g_strjoin(" ", words[0], words[1], NULL);
    const char *near_pair = pt_suggest(pair, names);
    const char *typed = in_family || (near_pair && strchr(near_pair, ' ')) ? pair : words[0];
    g_autofree char *misplaced = hint_at_second_word(words[in_family]);
    const char *about = pt_suggest(typed, names) ? NULL : find_command_about(typed);
    g_autofree char *slip = pt_suggest_hint(about ? about : typed, names, "");
    const char *hint = *misplaced && !(*slip && typed == pair && words[1]) ? misplaced : slip;
    if (*hint)
        pt_cli_warn("there is no command \"%s\"%s", typed, hint);
    else if (words[0][0] == '-')
        pt_cli_warn("%s: options come after the command; see portent --help", words[0]);
    else
        pt_cli_warn("there is no command \"%s\"; see portent %s%s--help", typed, in_family ? words[0] : "",
                    in_family ? " " : "");
    return STATUS_USAGE;
}

static int report(const PtCommand *command, const GError *error)
{
    pt_cli_warn("%s", error ? error->message : "failed for no stated reason");
    if (!g_error_matches(error, PT_ERROR, PT_ERROR_USAGE))
        return STATUS_FAILED;
    fprintf(stderr, "See portent %s --help.\n", command->name);
    return STATUS_USAGE;
}

/* `risk repaly` runs `risk` with an argument, which then fails. */
static void hint_at_subcommand(const PtCommand *command, const char *argument)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const PtCommand *const *each = pt_commands(); *each; each++)
        if (pt_command_is_in(*each, command->name))
            g_ptr_array_add(names, strchr((*each)->name, ' ') + 1);
    const char *meant = argument ? pt_suggest(argument, names) : NULL;
    if (meant)
        pt_cli_warn("did you mean \"%s %s\"?", command->name, meant);
}

static volatile sig_atomic_t pipe_broke;

static void note_broken_pipe(int signal_number)
{
    pipe_broke = signal_number;
}

static bool reader_left(void)
{
    return pipe_broke && ferror(stdout);
}

static int finish_help(void)
{
    g_autoptr(GError) error = NULL;
    if ((fflush(stdout) == 0 && !ferror(stdout)) || pt_fail_errno(&error, "cannot write the help"))
        return 0;
    if (!reader_left())
        pt_cli_warn("%s", error->message);
    return STATUS_FAILED;
}

static int run(const PtCommand *command, char **words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtCall) call = pt_call_new(command, words, &error);
    if (!call)
        return report(command, error);
    if (pt_call_wants_help(call)) {
        pt_help_command(stdout, command);
        return finish_help();
    }
    bool done = command->run(call, &error);
    if (done && !command->wraps_a_job && (fflush(stdout) != 0 || ferror(stdout)))
        done = pt_fail_errno(&error, "cannot write the result");
    if (!done && !reader_left()) {
        pt_call_set_status(call, report(command, error));
        hint_at_subcommand(command, words[0]);
    }
    pt_call_finish_team(call);
    return pt_call_status(call);
}

/* A reader that leaves early, as `head` does, ends the program as it ends any, but only once the store is one whole
 * file and the records are sent. Unlike ignoring the signal, a handler is not passed on to other programs. */
static int run_to_the_end(const PtCommand *command, char **words)
{
    if (!command->wraps_a_job)
        sigaction(SIGPIPE, &(struct sigaction){.sa_handler = note_broken_pipe, .sa_flags = SA_RESTART}, NULL);
    int status = run(command, words);
    if (reader_left()) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
    return status;
}

int main(int argc, char **argv)
{
    char **words = argv + MIN(argc, 1);
    bool help = *words && asks_for_help(*words);
    words += help;
    if (!*words) {
        pt_help_list(help ? stdout : stderr, NULL);
        return help ? finish_help() : STATUS_USAGE;
    }
    if (g_str_equal(*words, "--version"))
        *words += strlen("--");

    const PtCommand *command = pt_command_find((const char *const *)words);
    if (command && help) {
        pt_help_command(stdout, command);
        return finish_help();
    }
    if (command)
        return run_to_the_end(command, words + (strchr(command->name, ' ') ? 2 : 1));
    if (!is_family(words[0]) || (words[1] && !asks_for_help(words[1])))
        return refuse_command(words);
    help = help || words[1];
    pt_help_list(help ? stdout : stderr, words[0]);
    return help ? finish_help() : STATUS_USAGE;
}
