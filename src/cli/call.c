#include "base/checkout.h"
#include "base/parallel.h"
#include "base/units.h"
#include "cli/call_state.h"
#include "cli/options.h"
#include "cli/warn.h"

#include <unistd.h>

PtCallValue *pt_call_find_value(const PtCall *call, const char *name)
{
    for (guint i = 0; i < call->value_count; i++)
        if (g_str_equal(call->values[i].option->name, name))
            return &call->values[i];
    return NULL;
}

static const PtCallValue *value_of(const PtCall *call, const char *name)
{
    const PtCallValue *value = pt_call_find_value(call, name);
    if (!value)
        g_error("%s does not declare --%s", call->command->name, name);
    return value;
}

PtCall *pt_call_new(const PtCommand *command, char **words, GError **error)
{
    g_autoptr(GPtrArray) options = pt_options_of(command);
    g_autoptr(PtCall) call = g_new0(PtCall, 1);
    call->command = command;
    call->words = g_strdupv(words);
    call->bad_settings = g_ptr_array_new_with_free_func(g_free);
    call->value_count = options->len;
    call->values = g_new0(PtCallValue, options->len);
    for (guint i = 0; i < options->len; i++)
        call->values[i].option = options->pdata[i];
    call->folder = g_get_current_dir();
    call->top = pt_checkout_find_top(call->folder);

    return pt_call_read(call, error) ? g_steal_pointer(&call) : NULL;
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
    const PtCallValue *value = value_of(call, name);
    return value->given ? value->given[g_strv_length(value->given) - 1] : value->option->fallback;
}

bool pt_call_flag(const PtCall *call, const char *name)
{
    return g_strcmp0(pt_call_text(call, name), "true") == 0;
}

const char *const *pt_call_list(const PtCall *call, const char *name)
{
    static const char *const empty[] = {NULL};
    const PtCallValue *value = value_of(call, name);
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

unsigned pt_call_threads(const PtCall *call)
{
    return pt_thread_count((unsigned)pt_call_integer(call, "threads"));
}

uint64_t pt_call_seed(const PtCall *call)
{
    return (uint64_t)pt_call_integer(call, "seed");
}

static bool blame_option(const char *name, GError **error)
{
    g_prefix_error(error, "--%s: ", name);
    return false;
}

bool pt_call_share(const PtCall *call, const char *name, double *share, GError **error)
{
    const char *text = pt_call_text(call, name);
    return !text || pt_share_parse(text, share, error) || blame_option(name, error);
}

bool pt_call_duration(const PtCall *call, const char *name, double *seconds, GError **error)
{
    const char *text = pt_call_text(call, name);
    return !text || pt_duration_parse(text, seconds, error) || blame_option(name, error);
}

bool pt_call_size(const PtCall *call, const char *name, int64_t *size, GError **error)
{
    const char *text = pt_call_text(call, name);
    if (!text)
        return true;
    uint64_t bytes = 0;
    if (!pt_size_parse(text, &bytes, error))
        return blame_option(name, error);
    *size = (int64_t)MIN(bytes, G_MAXINT64);
    return true;
}

const char *pt_call_model_target(const PtCall *call, GError **error)
{
    const char *path = pt_call_text(call, "output");
    if (!path)
        pt_error_set(error, PT_ERROR_USAGE, "name the model file to write with -o FILE");
    return path;
}

PtOutput *pt_call_output(const PtCall *call)
{
    return pt_output_new(stdout, pt_call_format(call));
}

const char *pt_call_folder(const PtCall *call)
{
    return call->folder;
}

const char *pt_call_top(const PtCall *call)
{
    return call->top;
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

void pt_call_set_status(PtCall *call, int status)
{
    call->status = status;
}

int pt_call_status(const PtCall *call)
{
    return call->status;
}
