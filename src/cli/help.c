#include "cli/help.h"

#include "cli/options.h"

#include <string.h>

enum {
    PAGE_WIDTH = 100,
    TERM_WIDTH = 26
};

static const char *const topics[] = {
    [PT_TOPIC_LOGS] = "CI logs",           [PT_TOPIC_CHANGES] = "Changes", [PT_TOPIC_TESTS] = "Tests",
    [PT_TOPIC_DEFECTS] = "Defect reports", [PT_TOPIC_MODELS] = "Models",   [PT_TOPIC_TEAM] = "For the team",
    [PT_TOPIC_UPKEEP] = "Upkeep",
};

static void print_entry(FILE *out, const char *term, const char *text)
{
    int column = fprintf(out, "  %s", term);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        if (column + 1 + (int)strlen(*word) > PAGE_WIDTH || (word == words && column > TERM_WIDTH)) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s %s", MAX(0, TERM_WIDTH - column), "", *word);
    }
    fputc('\n', out);
}

bool pt_command_is_in(const PtCommand *command, const char *family)
{
    return g_str_has_prefix(command->name, family) && command->name[strlen(family)] == ' ';
}

const char *pt_help_topic(PtTopic topic)
{
    return topics[topic];
}

GPtrArray *pt_help_commands(PtTopic topic)
{
    GPtrArray *commands = g_ptr_array_new();
    /* One-word commands are the main ones, so they come first. */
    for (int two_words = 0; two_words < 2; two_words++)
        for (const PtCommand *const *command = pt_commands(); *command; command++)
            if ((*command)->topic == topic && (strchr((*command)->name, ' ') != NULL) == two_words)
                g_ptr_array_add(commands, (gpointer)*command);
    return commands;
}

static void list_topic(FILE *out, PtTopic topic, const char *family)
{
    const char *heading = topics[topic];
    g_autoptr(GPtrArray) commands = pt_help_commands(topic);
    for (guint i = 0; i < commands->len; i++) {
        const PtCommand *command = commands->pdata[i];
        if (family && !pt_command_is_in(command, family))
            continue;
        if (heading)
            fprintf(out, "\n%s\n", (const char *)g_steal_pointer(&heading));
        print_entry(out, command->name, command->summary);
    }
}

void pt_help_list(FILE *out, const char *family)
{
    if (!family)
        fputs("Portent tells you early that a change will fail, and why.\n"
              "Start with: portent watch -- make test\n\n",
              out);
    fprintf(out, "Usage: portent %s%sCOMMAND [OPTION]...\n", family ? family : "", family ? " " : "");
    for (PtTopic topic = 0; topic < PT_TOPIC_COUNT; topic++)
        list_topic(out, topic, family);
    fputs("\nAdd --help to a command to see its options.\n", out);
}

char *pt_help_option_form(const PtOption *option)
{
    GString *form = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(form, "-%c, ", option->letter);
    g_string_append_printf(form, "--%s", option->name);
    if (option->value_name)
        g_string_append_printf(form, " %s", option->value_name);
    return g_string_free(form, FALSE);
}

char *pt_help_option_text(const PtOption *option)
{
    GString *text = g_string_new(NULL);
    if (option->choices) {
        g_string_printf(text, ": %s", option->choices);
        g_string_replace(text, "|", ", ", 0);
    }
    g_string_prepend(text, option->help);
    if (option->kind == PT_OPTION_LIST)
        g_string_append(text, " (repeatable)");
    if (option->fallback)
        g_string_append_printf(text, " (default %s)", option->fallback);
    if (option->setting) {
        g_autofree char *variable = pt_option_variable(option);
        g_string_append_printf(text, " [%s]", variable);
    }
    return g_string_free(text, FALSE);
}

char *pt_help_usage(const PtCommand *command)
{
    return g_strjoin(" ", "portent", command->name, "[OPTION]...", command->arguments, NULL);
}

void pt_help_command(FILE *out, const PtCommand *command)
{
    g_autofree char *usage = pt_help_usage(command);
    fprintf(out, "%s.\n\nUsage: %s\n", command->summary, usage);
    if (command->description)
        fprintf(out, "\n%s%s", command->description, g_str_has_suffix(command->description, "\n") ? "" : "\n");

    g_autoptr(GPtrArray) options = pt_options_of(command);
    if (options->len)
        fputs("\nOptions\n", out);
    for (guint i = 0; i < options->len; i++) {
        g_autofree char *form = pt_help_option_form(options->pdata[i]);
        g_autofree char *text = pt_help_option_text(options->pdata[i]);
        print_entry(out, form, text);
    }
}
