#include "cli/call.h"

#include "base/checkout.h"
#include "base/same_file.h"
#include "base/suggest.h"
#include "cli/options.h"
#include "cli/settings.h"
#include "cli/warn.h"
#include "store/store.h"

#include <string.h>
#include <unistd.h>

enum {
    MAX_THREADS = 256
};

typedef struct {
    const PtOption *option;
    char **given; /* or NULL */
    gboolean flag_given;
} Value;

struct PtCall {
    const PtCommand *command;
    Value *values;
    guint value_count;
    char **words, **arguments;
    char *folder, *top, *store, *server;
    PtRunContext *context;
    PtTeam *team;
    GPtrArray *bad_settings;
    gboolean wants_help;
    int status;
};

static Value *find_value(const PtCall *call, const char *name)
{
    for (guint i = 0; i < call->value_count; i++)
        if (g_str_equal(call->values[i].option->name, name))
            return &call->values[i];
    return NULL;
}

static const Value *value_of(const PtCall *call, const char *name)
{
    const Value *value = find_value(call, name);
    if (!value)
        g_error("%s does not declare --%s", call->command->name, name);
    return value;
}

static char **list_of(char *owned)
{
    char **list = g_new0(char *, 2);
    list[0] = owned;
    return list;
}

static char *hint_at_option(const PtCall *call, const char *typed)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < call->value_count; i++)
        g_ptr_array_add(known, (gpointer)call->values[i].option->name);
    g_ptr_array_add(known, (gpointer) "help");
    return pt_suggest_hint(typed + strspn(typed, "-"), known, "--");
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
        Value *value = &call->values[i];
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

static bool check_value(Value *value, const char *source, GError **error)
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

static bool apply_setting(const PtCall *call, Value *value, const PtSettings *settings, GError **error)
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
    const char *given = find_value(call, "server") ? pt_call_text(call, "server") : NULL;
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
    for (Value *value = call->values; value < call->values + call->value_count; value++) {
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

static bool check_page_is_no_input(const PtCall *call, GError **error)
{
    const Value *html = find_value(call, "html");
    const char *page = html ? pt_call_text(call, "html") : NULL;
    if (!page || !g_file_test(page, G_FILE_TEST_IS_REGULAR))
        return true;
    bool is_input = names_file(call->arguments, page);
    for (const Value *value = call->values; value < call->values + call->value_count; value++)
        is_input |= value != html && names_file(value->given, page);
    return !is_input ||
           pt_fail(error, PT_ERROR_USAGE, "%s is an input, and would be lost; write to another file", page);
}

PtCall *pt_call_new(const PtCommand *command, char **words, GError **error)
{
    g_autoptr(GPtrArray) options = pt_options_of(command);
    g_autoptr(PtCall) call = g_new0(PtCall, 1);
    call->command = command;
    call->words = g_strdupv(words);
    call->bad_settings = g_ptr_array_new_with_free_func(g_free);
    call->value_count = options->len;
    call->values = g_new0(Value, options->len);
    for (guint i = 0; i < options->len; i++)
        call->values[i].option = options->pdata[i];
    call->folder = g_get_current_dir();
    call->top = pt_checkout_find_top(call->folder);

    if (!parse_words(call, words, error))
        return NULL;
    if (!call->wants_help &&
        !(check_argument_count(call, error) && resolve_values(call, error) && check_page_is_no_input(call, error)))
        return NULL;
    return g_steal_pointer(&call);
}

PtCall *pt_call_repeat_in(const PtCall *call, const char *folder, GError **error)
{
    if (chdir(folder) == 0)
        return pt_call_new(call->command, call->words, error);
    pt_error_set_errno(error, "cannot enter %s", folder);
    return NULL;
}

void pt_call_free(PtCall *call)
{
    if (!call)
        return;
    for (guint i = 0; i < call->value_count; i++)
        g_strfreev(call->values[i].given);
    g_free(call->values);
    g_strfreev(call->words);
    g_ptr_array_unref(call->bad_settings);
    g_strfreev(call->arguments);
    g_free(call->folder);
    g_free(call->top);
    g_free(call->store);
    g_free(call->server);
    pt_context_free(call->context);
    pt_team_free(call->team);
    g_free(call);
}

const PtCommand *pt_call_command(const PtCall *call)
{
    return call->command;
}

PtTeam **pt_call_team(PtCall *call)
{
    return &call->team;
}

const GPtrArray *pt_call_bad_settings(const PtCall *call)
{
    return call->bad_settings;
}

bool pt_call_wants_help(const PtCall *call)
{
    return call->wants_help;
}

const char *const *pt_call_arguments(const PtCall *call)
{
    return (const char *const *)call->arguments;
}

int pt_call_argument_count(const PtCall *call)
{
    return (int)g_strv_length(call->arguments);
}

bool pt_call_given(const PtCall *call, const char *name)
{
    return value_of(call, name)->given != NULL;
}

const char *pt_call_text(const PtCall *call, const char *name)
{
    const Value *value = value_of(call, name);
    return value->given ? value->given[g_strv_length(value->given) - 1] : value->option->fallback;
}

bool pt_call_flag(const PtCall *call, const char *name)
{
    return g_strcmp0(pt_call_text(call, name), "true") == 0;
}

const char *const *pt_call_list(const PtCall *call, const char *name)
{
    static const char *const empty[] = {NULL};
    const Value *value = value_of(call, name);
    return value->given ? (const char *const *)value->given : empty;
}

gint64 pt_call_integer(const PtCall *call, const char *name)
{
    const char *text = pt_call_text(call, name);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

PtFormat pt_call_format(const PtCall *call)
{
    const char *name = pt_call_text(call, "format");
    if (g_strcmp0(name, "json") == 0)
        return PT_FORMAT_JSON;
    return g_strcmp0(name, "csv") == 0 ? PT_FORMAT_CSV : PT_FORMAT_TEXT;
}

bool pt_call_table_options(const PtCall *call, PtTableOptions *options, GError **error)
{
    *options = (PtTableOptions){.on_bad_row = pt_call_flag(call, "skip-bad-rows") ? pt_cli_warn_of : NULL};
    return pt_table_options_parse(options, pt_call_text(call, "date-order"), pt_call_text(call, "decimal-mark"), error);
}

int pt_call_threads(const PtCall *call)
{
    gint64 threads = pt_call_integer(call, "threads");
    return (int)MIN(threads ? threads : (gint64)g_get_num_processors(), MAX_THREADS);
}

const char *pt_call_server(const PtCall *call)
{
    return call->server;
}

const char *pt_call_store_path(PtCall *call)
{
    if (call->store)
        return call->store;
    const char *given = pt_call_text(call, "store");
    g_autofree char *own =
        given && *given ? g_strdup(given) : g_build_filename(call->top, ".portent", "store.db", NULL);
    if (!call->server)
        return call->store = g_steal_pointer(&own);
    /* A file to each server, so that what was stored for none, or for another, is never sent to this one. */
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, call->server, -1);
    return call->store = g_strdup_printf("%s.%.12s.mirror", own, digest);
}

/* The option's value, or NULL if it is empty or the command lacks the option. */
static const char *text_if_declared(const PtCall *call, const char *name)
{
    const char *text = find_value(call, name) ? pt_call_text(call, name) : NULL;
    return text && *text ? text : NULL;
}

static void override(const PtCall *call, const char *name, char **field)
{
    const char *text = text_if_declared(call, name);
    if (text) {
        g_free(*field);
        *field = g_strdup(text);
    }
}

const PtRunContext *pt_call_context(PtCall *call)
{
    if (call->context)
        return call->context;
    g_auto(GStrv) environment = g_get_environ();
    PtRunContext *context = call->context = pt_context_new(environment, call->folder);
    override(call, "project", &context->project);
    override(call, "job", &context->job);
    override(call, "branch", &context->branch);
    override(call, "default-branch", &context->default_branch);
    override(call, "commit", &context->commit);
    override(call, "run", &context->run);
    if (text_if_declared(call, "run"))
        g_clear_pointer(&context->pipeline, g_free);
    override(call, "step", &context->step);
    if (text_if_declared(call, "attempt"))
        context->attempt = (int)MAX(1, pt_call_integer(call, "attempt"));
    if (context->job && text_if_declared(call, "leg")) {
        g_autofree char *job = context->job;
        context->job = pt_job_name(NULL, job, pt_call_text(call, "leg"));
    }
    g_autoptr(PtRedactor) redactor = pt_redactor_new((const char *const *)environment);
    pt_context_redact(context, redactor);
    return context;
}

void pt_call_set_status(PtCall *call, int status)
{
    call->status = status;
}

int pt_call_status(const PtCall *call)
{
    return call->status;
}

const char *pt_call_named_job(PtCall *call)
{
    return text_if_declared(call, "job") ? pt_call_context(call)->job : NULL;
}
