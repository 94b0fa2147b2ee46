#include "cli/completion.h"

#include "base/named.h"
#include "cli/help.h"
#include "cli/options.h"
#include "learn/resample.h"
#include "learn/transfer/transfer.h"

#include <string.h>

#define SOME_OF "ome of " /* in an option's help, before the names that it takes */

static void offer(FILE *out, const char *typed, const char *start, const char *word, const char *meaning)
{
    g_autofree char *whole = g_strconcat(start, word, NULL);
    if (g_str_has_prefix(whole, typed))
        fprintf(out, "%s%s%s\n", whole, meaning ? "\t" : "", meaning ? meaning : "");
}

static void offer_commands(FILE *out, const char *family, const char *typed)
{
    g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func(g_free);
    for (const PtCommand *const *each = pt_commands(); *each; each++) {
        const char *name = (*each)->name, *space = strchr(name, ' ');
        if (family ? pt_command_is_in(*each, family) : !space) {
            offer(out, typed, "", family ? space + 1 : name, (*each)->summary);
        } else if (!family) {
            char *first = g_strndup(name, (size_t)(space - name));
            if (!pt_command_find(PT_NAMES(first)) &&
                !g_ptr_array_find_with_equal_func(families, first, g_str_equal, NULL))
                offer(out, typed, "", first, pt_help_topic((*each)->topic));
            g_ptr_array_add(families, first);
        }
    }
}

/* `value` points into `typed`, after any "--name=". */
static void offer_values(FILE *out, const char *choices, const char *typed, const char *value)
{
    const char *comma = strrchr(value, ',');
    g_autofree char *start = g_strndup(typed, (size_t)((comma ? comma + 1 : value) - typed));
    g_auto(GStrv) each = g_strsplit(choices ? choices : "", "|", -1);
    for (char **choice = each; *choice; choice++)
        if (**choice)
            offer(out, typed, start, *choice, NULL);
}

static char *listed_choices(const PtOption *option)
{
    if (g_str_equal(option->name, "learner"))
        return pt_named_join((PtNamedList)pt_learners());
    if (g_str_equal(option->name, "resample"))
        return pt_named_join((PtNamedList)pt_resamplers());
    if (g_str_equal(option->name, "transfer"))
        return pt_named_join((PtNamedList)pt_transfers());
    const char *listed = strstr(option->help, SOME_OF);
    return g_strdup(listed ? listed + strlen(SOME_OF) : "");
}

static char *choices_of(const PtOption *option)
{
    if (option->choices)
        return g_strdup(option->choices);
    g_autofree char *listed = listed_choices(option);
    GString *names = g_string_new(listed);
    g_string_replace(names, ", ", "|", 0);
    return g_string_free(names, FALSE);
}

static void complete_value(FILE *out, const PtOption *option, const char *typed, const char *value)
{
    const char *path = pt_usage_path_kind(option->value_name);
    fprintf(out, "%s\n", path ? path : option->kind == PT_OPTION_FILE ? "files" : "words");
    g_autofree char *choices = choices_of(option);
    offer_values(out, choices, typed, value);
}

/* The option that `word` names, if it takes a value. */
static const PtOption *find_valued(const GPtrArray *options, const char *word)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    for (guint i = 0; i < options->len; i++) {
        const PtOption *option = options->pdata[i];
        bool is_long = g_str_has_prefix(name, "--") && g_str_equal(name + 2, option->name);
        bool is_short = strlen(name) == 2 && name[0] == '-' && name[1] == option->letter;
        if ((is_long || is_short) && option->kind != PT_OPTION_FLAG)
            return option;
    }
    return NULL;
}

static void complete_option(FILE *out, const GPtrArray *options, const char *typed)
{
    const PtOption *valued = find_valued(options, typed);
    const char *equals = strchr(typed, '=');
    if (valued && equals) {
        complete_value(out, valued, typed, equals + 1);
        return;
    }
    fputs("words\n", out);
    for (guint i = 0; i < options->len; i++) {
        const PtOption *option = options->pdata[i];
        offer(out, typed, "--", option->name, option->help);
    }
    offer(out, typed, "--", "help", "Show the command's options");
}

/* The command's own words start at `first`, and the one being typed is at `last`. */
static void complete_command(FILE *out, const PtCommand *command, const char *const *words, guint first, guint last)
{
    g_autoptr(GPtrArray) options = pt_options_of(command);
    bool options_ended = false;
    int arguments = 0;
    guint at = first;
    for (; at < last && !(command->wraps_a_job && (options_ended || words[at][0] != '-')); at++) {
        const PtOption *valued = options_ended || strchr(words[at], '=') ? NULL : find_valued(options, words[at]);
        if (valued && ++at == last) {
            complete_value(out, valued, words[last], words[last]);
            return;
        }
        arguments += !valued && (options_ended || words[at][0] != '-');
        options_ended |= g_str_equal(words[at], "--");
    }

    const char *typed = words[last], *path = pt_usage_path_kind(command->arguments);
    if (at == last && !options_ended && (*typed == '-' || arguments >= command->max_arguments) &&
        (*typed == '-' || !*typed)) {
        complete_option(out, options, typed);
    } else if (command->wraps_a_job) {
        fprintf(out, "command %u\n", at + 1);
    } else if (path) {
        fprintf(out, "%s\n", path);
    } else {
        fputs("words\n", out);
        if (last == first)
            offer_commands(out, command->name, typed);
        offer_values(out, arguments ? NULL : command->first_choices, typed, typed);
    }
}

void pt_completion_answer(FILE *out, const char *const *words)
{
    guint last = g_strv_length((char **)words) - 1;
    guint first = last > 0 && g_str_equal(words[0], "help");
    const PtCommand *command =
        last > first ? pt_command_find(PT_NAMES(words[first], last > first + 1 ? words[first + 1] : NULL)) : NULL;
    if (command && !first) {
        complete_command(out, command, words, strchr(command->name, ' ') ? 2 : 1, last);
        return;
    }
    fputs("words\n", out);
    if (last - first < 2)
        offer_commands(out, last > first ? words[first] : NULL, words[last]);
    if (last == 0)
        offer_values(out, *words[0] == '-' ? "--help|--version" : "help", words[0], words[0]);
}
