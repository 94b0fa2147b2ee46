#include "cli/manual.h"

#include "cli/help.h"
#include "cli/options.h"

#include <string.h>

/* Appends one line of text, so that roff shows each character as it is typed. */
static void add_text(GString *page, const char *text)
{
    static const char *const escapes[128] = {['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['`'] = "\\(ga",
                                             ['"'] = "\\(dq", ['~'] = "\\(ti", ['^'] = "\\(ha"};
    if (*text == '.')
        g_string_append(page, "\\&");
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character >= G_N_ELEMENTS(escapes))
            g_string_append_printf(page, "\\[u%04X]", character);
        else if (escapes[character])
            g_string_append(page, escapes[character]);
        else
            g_string_append_c(page, *text);
    }
    g_string_append_c(page, '\n');
}

static void add_entry(GString *page, const char *term, const char *text)
{
    g_string_append(page, ".TP\n.B\n");
    add_text(page, term);
    add_text(page, text);
}

/* As in --help, an empty line ends a paragraph, and indented lines are shown as they stand. */
static void add_description(GString *page, const char *description)
{
    g_auto(GStrv) lines = g_strsplit(description, "\n", -1);
    bool in_example = false, in_paragraph = false;
    for (char **line = lines; *line; line++) {
        bool indented = g_str_has_prefix(*line, "  ");
        if (in_example && !indented)
            g_string_append(page, ".EE\n");
        if (**line && (!in_paragraph || indented != in_example))
            g_string_append(page, indented ? ".PP\n.EX\n" : ".PP\n");
        if (**line)
            add_text(page, *line);
        in_example = indented;
        in_paragraph = **line;
    }
    g_string_append(page, in_example ? ".EE\n" : "");
}

static GString *start_page(const char *name, const char *summary, const char *usage)
{
    GString *page = g_string_new(NULL);
    g_autofree char *title = g_ascii_strup(name, -1);
    g_autofree char *line = g_strdup_printf("%s - %c%s", name, g_ascii_tolower(*summary), summary + 1);
    g_string_printf(page, ".TH %s 1 \"\" \"Portent " PT_VERSION "\" \"Portent Manual\"\n.nh\n.ad l\n.SH NAME\n", title);
    add_text(page, line);
    g_string_append(page, ".SH SYNOPSIS\n");
    add_text(page, usage);
    g_string_append(page, ".SH DESCRIPTION\n");
    return page;
}

static char *page_name(const PtCommand *command)
{
    return g_strdelimit(g_strconcat("portent-", command->name, NULL), " ", '-');
}

static GString *command_page(const PtCommand *command, const char *name)
{
    g_autofree char *usage = pt_help_usage(command);
    g_autofree char *sentence = g_strconcat(command->summary, ".", NULL);
    GString *page = start_page(name, command->summary, usage);
    add_text(page, sentence);
    add_description(page, command->description ? command->description : "");

    g_string_append(page, ".SH OPTIONS\n");
    g_autoptr(GPtrArray) options = pt_options_of(command);
    for (guint i = 0; i < options->len; i++) {
        g_autofree char *form = pt_help_option_form(options->pdata[i]);
        g_autofree char *text = pt_help_option_text(options->pdata[i]);
        add_entry(page, form, text);
    }
    add_entry(page, "-h, --help", "Show the command's options");
    g_string_append(page, ".SH SEE ALSO\n.BR portent (1),\nfor settings, files and exit statuses.\n");
    return page;
}

static GString *main_page(void)
{
    GString *page = start_page("portent", "Tell early that a change will fail, and why",
                               "portent COMMAND [OPTION]... [ARGUMENT]...");
    add_text(page, "Portent reads a CI job's log as it is written, warns when the run is likely to fail, and marks the "
                   "cause. It also scores commits for risk, orders tests, triages defect reports and trains models on "
                   "tables. It needs no account, network or training step.");
    add_description(page, "  portent watch -- make test\n  portent explain build.log\n  portent doctor");

    g_string_append(page, ".SH COMMANDS\nEach has a page of its own, such as\n.BR portent\\-logs\\-show (1).\n");
    for (PtTopic topic = 0; topic < PT_TOPIC_COUNT; topic++) {
        g_string_append_printf(page, ".SS %s\n", pt_help_topic(topic));
        g_autoptr(GPtrArray) commands = pt_help_commands(topic);
        for (guint i = 0; i < commands->len; i++) {
            const PtCommand *command = commands->pdata[i];
            add_entry(page, command->name, command->summary);
        }
    }

    g_string_append(page, ".SH ENVIRONMENT\n");
    add_text(page, "An option that is shown with a variable, such as [PORTENT_STORE], is a setting. A flag wins over "
                   "the variable, and the variable over portent.ini. Job, branch, commit and run come from the CI "
                   "system's own variables where it sets them.");
    add_entry(page, "PORTENT_TOKEN", "The token for the team's server.");
    g_string_append(page, ".SH FILES\nBoth are at the top of the repository.\n");
    add_entry(page, "portent.ini", "Settings: [portent] for every command, and a section such as [watch] for one.");
    add_entry(page, ".portent/store.db", "The store, unless --store names another.");
    g_string_append(page, ".SH EXIT STATUS\n");
    add_text(page, "0 when done, 1 on a failure, and 2 when the command line or a setting is wrong. "
                   "portent watch exits as its command does.");
    g_string_append(page, ".SH SEE ALSO\nThe whole manual is installed in share/doc/portent.\n");
    return page;
}

static bool save(const char *folder, const char *name, const GString *page, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.1", folder, name);
    return g_file_set_contents_full(path, page->str, (gssize)page->len, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

bool pt_manual_write(const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return pt_fail_errno(error, "cannot make the folder %s", folder);
    for (const PtCommand *const *command = pt_commands(); *command; command++) {
        g_autofree char *name = page_name(*command);
        g_autoptr(GString) page = command_page(*command, name);
        if (!save(folder, name, page, error))
            return false;
    }
    g_autoptr(GString) page = main_page();
    return save(folder, "portent", page, error);
}
