#include "cli/options.h"

#include "base/suggest.h"

#include <string.h>

static const struct {
    PtSharedOptions group;
    PtOption option;
} shared[] = {
    {PT_TAKES_JOB, {.name = "job", .kind = PT_OPTION_TEXT, .value_name = "NAME", .help = "The job", .setting = true}},
    {PT_TAKES_JOB,
     {.name = "leg",
      .kind = PT_OPTION_TEXT,
      .value_name = "NAME",
      .help = "The matrix leg, where the CI system does not name it",
      .setting = true}},
    {PT_TAKES_RUN,
     {.name = "branch", .kind = PT_OPTION_TEXT, .value_name = "NAME", .help = "The run's branch", .setting = true}},
    {PT_TAKES_RUN,
     {.name = "default-branch",
      .kind = PT_OPTION_TEXT,
      .value_name = "NAME",
      .help = "The branch that others learn from",
      .setting = true}},
    {PT_TAKES_RUN,
     {.name = "commit", .kind = PT_OPTION_TEXT, .value_name = "HASH", .help = "The run's commit", .setting = true}},
    {PT_TAKES_RUN,
     {.name = "run",
      .kind = PT_OPTION_TEXT,
      .value_name = "ID",
      .help = "The run; steps with the same one belong together",
      .setting = true}},
    {PT_TAKES_RUN,
     {.name = "attempt",
      .kind = PT_OPTION_INTEGER,
      .value_name = "N",
      .help = "Which try of that run, from 1",
      .setting = true}},
    {PT_TAKES_RUN,
     {.name = "step", .kind = PT_OPTION_TEXT, .value_name = "NAME", .help = "The step of that run", .setting = true}},
    {PT_TAKES_NOTIFY,
     {.name = "notify",
      .kind = PT_OPTION_LIST,
      .value_name = "CHANNEL",
      .help = "Send the verdict to some of comment, gerrit, annotations, summary, slack, slack-author, mattermost, "
              "teams, webhook",
      .setting = true}},
    {PT_TAKES_NOTIFY,
     {.name = "author",
      .kind = PT_OPTION_TEXT,
      .value_name = "ADDRESS",
      .help = "The e-mail address for slack-author, if not the commit's",
      .setting = true}},
    {PT_TAKES_NOTIFY,
     {.name = "repost",
      .kind = PT_OPTION_FLAG,
      .help = "Replace the comment when a verdict changes, so that people are notified",
      .setting = true}},
    {PT_TAKES_MODEL,
     {.name = "model",
      .kind = PT_OPTION_LIST,
      .value_name = "FILE",
      .help = "Replace the built-in model of that file's kind",
      .setting = true}},
    {PT_TAKES_TABLE,
     {.name = "date-order",
      .kind = PT_OPTION_TEXT,
      .value_name = "ORDER",
      .help = "How to read dates such as 01/02/03",
      .setting = true,
      .choices = "dmy|mdy|ymd"}},
    {PT_TAKES_TABLE,
     {.name = "decimal-mark",
      .kind = PT_OPTION_TEXT,
      .value_name = "MARK",
      .help = "How to read numbers such as 1,234: a point (.) or a comma (,)",
      .setting = true}},
    {PT_TAKES_TABLE, {.name = "skip-bad-rows", .kind = PT_OPTION_FLAG, .help = "Warn of a malformed row and go on"}},
    {PT_TAKES_SEED,
     {.name = "seed",
      .kind = PT_OPTION_INTEGER,
      .value_name = "N",
      .help = "Seed for random choices",
      .fallback = "1",
      .setting = true}},
    {PT_TAKES_THREADS,
     {.name = "threads",
      .kind = PT_OPTION_INTEGER,
      .value_name = "N",
      .help = "Threads to use; one a core if not given",
      .setting = true}},
    {PT_TAKES_HTML,
     {.name = "html",
      .kind = PT_OPTION_FILE,
      .value_name = "FILE",
      .help = "Also write the result as one self-contained page"}},
    {PT_TAKES_FORMAT,
     {.name = "format",
      .kind = PT_OPTION_TEXT,
      .value_name = "FORMAT",
      .help = "Output format",
      .fallback = "text",
      .setting = true,
      .choices = "text|json|csv"}},
    {PT_TAKES_STORE,
     {.name = "store",
      .kind = PT_OPTION_FILE,
      .value_name = "PATH",
      .help = "The store; .portent/store.db in the repository if not given",
      .setting = true}},
    {PT_TAKES_STORE,
     {.name = "server",
      .kind = PT_OPTION_TEXT,
      .value_name = "URL",
      .help = "Work on the team's server, with the token in PORTENT_TOKEN",
      .setting = true}},
    {PT_TAKES_STORE,
     {.name = "project",
      .kind = PT_OPTION_TEXT,
      .value_name = "NAME",
      .help = "The project, where several share a store",
      .setting = true}},
};

static gboolean has_same_name(gconstpointer first, gconstpointer second)
{
    return g_str_equal(((const PtOption *)first)->name, ((const PtOption *)second)->name);
}

GPtrArray *pt_options_of(const PtCommand *command)
{
    GPtrArray *options = g_ptr_array_new();
    for (const PtOption *option = command->options; option && option->name; option++)
        g_ptr_array_add(options, (gpointer)option);
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (command->takes & shared[i].group &&
            !g_ptr_array_find_with_equal_func(options, &shared[i].option, has_same_name, NULL))
            g_ptr_array_add(options, (gpointer)&shared[i].option);
    return options;
}

char *pt_option_variable(const PtOption *option)
{
    g_autofree char *upper = g_ascii_strup(option->name, -1);
    return g_strconcat("PORTENT_", g_strdelimit(upper, "-", '_'), NULL);
}

static char *find_choice(const char *choices, const char *value)
{
    g_auto(GStrv) each = g_strsplit(choices, "|", -1);
    for (char **choice = each; *choice; choice++)
        if (g_ascii_strcasecmp(*choice, value) == 0)
            return g_strdup(*choice);
    return NULL;
}

static char *accept_flag(const char *value)
{
    g_autofree char *on = find_choice("true|yes|on|1", value);
    g_autofree char *off = find_choice("false|no|off|0", value);
    return on || off ? g_strdup(on ? "true" : "false") : NULL;
}

char *pt_choice_accept(const char *choices, const char *value, GError **error)
{
    char *accepted = find_choice(choices, value);
    if (!accepted) {
        g_autofree char *hint = pt_suggest_choice(value, choices);
        pt_error_set(error, PT_ERROR_USAGE, "expected %s, not \"%s\"%s", choices, value, hint);
    }
    return accepted;
}

char *pt_option_accept(const PtOption *option, const char *value, GError **error)
{
    if (option->choices)
        return pt_choice_accept(option->choices, value, error);
    const char *wanted = NULL;
    char *accepted = NULL;
    if (option->kind == PT_OPTION_FLAG) {
        wanted = "true or false";
        accepted = accept_flag(value);
    } else if (option->kind == PT_OPTION_INTEGER) {
        wanted = "a whole number from 0 to 2147483647";
        accepted = g_ascii_string_to_signed(value, 10, 0, G_MAXINT32, NULL, NULL) ? g_strdup(value) : NULL;
    } else {
        accepted = g_strdup(value);
    }
    if (!accepted)
        pt_error_set(error, PT_ERROR_USAGE, "expected %s, not \"%s\"", wanted, value);
    return accepted;
}

/* Whether a name in a usage line, such as "[LOG | URL]", holds one of `kinds`. */
static bool names_one_of(const char *usage, const char *const *kinds)
{
    g_auto(GStrv) names = g_strsplit_set(usage ? usage : "", " []|.", -1);
    for (char **name = names; *name; name++)
        if (g_strv_contains(kinds, *name))
            return true;
    return false;
}

const char *pt_usage_path_kind(const char *usage)
{
    if (names_one_of(usage,
                     PT_NAMES("FILE", "PATH", "LOG", "TABLE", "MODEL", "STORE", "REPORT", "EXPORT", "HISTORY", "csv")))
        return "files";
    return names_one_of(usage, PT_NAMES("FOLDER", "REPO", "REPOSITORY", "DATA")) ? "folders" : NULL;
}

bool pt_option_names_files(const PtOption *option)
{
    return option->kind == PT_OPTION_FILE || pt_usage_path_kind(option->value_name);
}
