/* Reads a call's words, then the variables and portent.ini, and checks what they give. */
#include "base/same_file.h"
#include "base/suggest.h"
#include "cli/call_state.h"
#include "cli/options.h"
#include "cli/settings.h"
#include "store/store.h"

#include <string.h>

static char **list_of(char *owned)
{
    char **list = g_new0(char *, 2);
    list[0] = owned;
    return list;
}

/* The one option whose value has that name, as --listen HOST:PORT has for --port. */
static const char *find_option_taking(const PtCall *call, const char *word)
{
    const char *found = NULL;
    for (guint i = 0; i < call->value_count; i++) {
        const PtOption *option = call->values[i].option;
        if (!option->value_name || !pt_suggest_mentions(option->value_name, word))
            continue;
        if (found)
            return NULL;
        found = option->name;
    }
    return found;
}

static char *hint_at_option(const PtCall *call, const char *typed)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < call->value_count; i++)
        g_ptr_array_add(known, (gpointer)call->values[i].option->name);
    g_ptr_array_add(known, (gpointer) "help");
    const char *word = typed + strspn(typed, "-");
    const char *taking = pt_suggest(word, known) ? NULL : find_option_taking(call, word);
    return pt_suggest_hint(taking ? taking : word, known, "--");
}

/* GOption's own message suggests nothing. */
static void explain_unknown_option(const PtCall *call, char **words, GError **error)
{
    for (char **word = words; *word; word++) {
        if (**word != '-' || !g_str_has_suffix((*error)->message, *word))
            continue;
        g_autofree char *typed = g_strndup(*word, strcspn(*word, "="));
        g_autofree char *hint = hint_at_option(call, typed);
        g_clear_error(error);
        pt_error_set(error, PT_ERROR_USAGE, "%s has no option %s%s", call->command->name, typed, hint);
        return;
    }
}

static bool parse_words(PtCall *call, char **words, GError **error)
{
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, call->value_count + 3);
    for (guint i = 0; i < call->value_count; i++) {
        PtCallValue *value = &call->values[i];
        entries[i] = (GOptionEntry){.long_name = value->option->name, .short_name = value->option->letter};
        /* As file names, values stay the bytes that the user typed. */
        entries[i].arg = value->option->kind == PT_OPTION_FLAG ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY;
        entries[i].arg_data = value->option->kind == PT_OPTION_FLAG ? (gpointer)&value->flag_given : &value->given;
    }
    entries[call->value_count] = (GOptionEntry){.long_name = "help", .short_name = 'h', .arg_data = &call->wants_help};

    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_help_enabled(parser, FALSE);
    g_option_context_set_strict_posix(parser, call->command->wraps_a_job);
    g_option_context_add_main_entries(parser, entries, NULL);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "portent");
    char **rest = words;
    while (*rest && !g_str_equal(*rest, "--"))
        g_strv_builder_add(builder, *rest++);
    g_auto(GStrv) left = g_strv_builder_end(builder);
    if (!g_option_context_parse_strv(parser, &left, error)) {
        if (g_error_matches(*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
            explain_unknown_option(call, words, error);
        (*error)->domain = PT_ERROR;
        (*error)->code = PT_ERROR_USAGE;
        return false;
    }

    /* In `watch cargo test -- --nocapture` the dashes are the job's. */
    bool dashes_are_ours = *rest && !(call->command->wraps_a_job && left[1]);
    g_strv_builder_addv(builder, (const char **)left + 1);
    g_strv_builder_addv(builder, (const char **)rest + dashes_are_ours);
    call->arguments = g_strv_builder_end(builder);
    return true;
}

static bool check_value(PtCallValue *value, const char *source, GError **error)
{
    for (char **text = value->given; text && *text; text++) {
        char *accepted = pt_option_accept(value->option, *text, error);
        if (!accepted) {
            g_prefix_error(error, "%s: ", source);
            g_clear_pointer(&value->given, g_strfreev);
            return false;
        }
        g_free(*text);
        *text = accepted;
    }
    return true;
}

static void pass_over(const PtCall *call, const char *message)
{
    if (call->command->survives_bad_settings)
        g_ptr_array_add(call->bad_settings, g_strdup(message));
    else
        pt_cli_warn("%s", message);
}

static bool apply_setting(const PtCall *call, PtCallValue *value, const PtSettings *settings, GError **error)
{
    g_autofree char *variable = pt_option_variable(value->option);
    const char *from_variable = g_getenv(variable);
    if (from_variable && *from_variable) {
        value->given = list_of(g_strdup(from_variable));
        return check_value(value, variable, error);
    }
    char *from_file = settings ? pt_settings_lookup(settings, call->command, value->option) : NULL;
    if (!from_file)
        return true;
    if (g_strv_contains(PT_NAMES("server", "channels"), value->option->name)) {
        g_autofree char *reason = g_strdup_printf(
            "portent.ini: %s is ignored, since any change could send logs and tokens elsewhere with it; set %s",
            value->option->name, variable);
        pass_over(call, reason);
        g_free(from_file);
        return true;
    }
    if (g_str_equal(value->option->name, "store") && pt_store_is_address(from_file)) {
        g_free(from_file);
        return pt_fail(error, PT_ERROR_USAGE,
                       "portent.ini: store cannot be a URL here, since any change could send logs elsewhere with it; "
                       "set PORTENT_STORE");
    }
    value->given = list_of(from_file);
    g_autofree char *source = g_strconcat("portent.ini: ", value->option->name, NULL);
    return check_value(value, source, error);
}

/* A bad setting must not cost a wrapped job, so there it becomes a warning. */
static bool forgive(const PtCall *call, GError **error)
{
    if (!call->command->wraps_a_job && !call->command->survives_bad_settings)
        return false;
    g_autofree char *message = g_strconcat((*error)->message, call->command->wraps_a_job ? " (ignored)" : "", NULL);
    pass_over(call, message);
    g_clear_error(error);
    return true;
}

static bool resolve_server(PtCall *call, GError **error)
{
    const char *given = pt_call_find_value(call, "server") ? pt_call_text(call, "server") : NULL;
    /* A database's URL is the team's store itself. */
    const char *store = given ? pt_call_text(call, "store") : NULL;
    return !given || !*given || (store && pt_store_is_address(store)) ||
           (call->server = pt_client_address(given, error)) || forgive(call, error);
}

static bool resolve_values(PtCall *call, GError **error)
{
    g_autoptr(PtSettings) settings = pt_settings_load(call->top, error);
    if (!settings && !forgive(call, error))
        return false;
    for (PtCallValue *value = call->values; value < call->values + call->value_count; value++) {
        if (value->flag_given)
            value->given = list_of(g_strdup("true"));
        if (value->given) {
            g_autofree char *source = g_strconcat("--", value->option->name, NULL);
            if (!check_value(value, source, error))
                return false;
        } else if (value->option->setting && !apply_setting(call, value, settings, error) && !forgive(call, error)) {
            return false;
        }
    }
    return resolve_server(call, error);
}

static bool check_argument_count(const PtCall *call, GError **error)
{
    const PtCommand *command = call->command;
    int count = pt_call_argument_count(call);
    if (count < command->min_arguments)
        return pt_fail(error, PT_ERROR_USAGE, "%s needs %s", command->name, command->arguments);
    if (count <= command->max_arguments)
        return true;
    const char *extra = call->arguments[command->max_arguments];
    g_autofree char *hint = hint_at_option(call, extra);
    return pt_fail(error, PT_ERROR_USAGE, "%s does not expect \"%s\"%s", command->name, extra, hint);
}

static bool names_file(char **words, const char *path)
{
    for (; words && *words; words++)
        if (pt_is_same_file(*words, path))
            return true;
    return false;
}

/* `name` is that of an option for a file to write. Only the option `renewed`, if not NULL, may name the same file. */
static bool check_target(const PtCall *call, const char *name, const char *renewed, GError **error)
{
    const PtCallValue *target = pt_call_find_value(call, name);
    const char *path = target ? pt_call_text(call, name) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    bool is_input = names_file(call->arguments, path);
    for (const PtCallValue *value = call->values; value < call->values + call->value_count; value++)
        if (value != target && pt_option_names_files(value->option) && g_strcmp0(value->option->name, renewed) != 0)
            is_input |= names_file(value->given, path);
    return !is_input ||
           pt_fail(error, PT_ERROR_USAGE, "%s is an input, and would be lost; write to another file", path);
}

bool pt_call_read(PtCall *call, GError **error)
{
    if (!parse_words(call, call->words, error))
        return false;
    return call->wants_help ||
           (check_argument_count(call, error) && resolve_values(call, error) &&
            check_target(call, "html", NULL, error) && check_target(call, "output", "model", error) &&
            check_target(call, "save-plan", "plan", error));
}
