#include "base/redact.h"
#include "base/unicode.h"
#include "cli/command.h"
#include "cli/team.h"
#include "logs/runs/aliases.h"

static const PtOption options[] = {
    {.name = "remove", .kind = PT_OPTION_FLAG, .help = "Take the alias NAME back; runs that were moved stay"},
    {0},
};

static bool list_aliases(PtCall *call, PtStore *store, GError **error)
{
    g_auto(GStrv) names = pt_aliases_list(store, pt_call_context(call)->project, error);
    if (!names)
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    if (*names || pt_call_format(call) != PT_FORMAT_TEXT)
        pt_output_table(out, "aliases", PT_NAMES("name", "job"));
    else
        pt_output_note(out, "No job has another name.");
    for (char **name = names; *name; name++)
        pt_output_text(out, *name);
    return pt_output_finish(out, error);
}

static bool add_alias(PtCall *call, PtStore *store, GError **error)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_autofree char *alias = pt_redact(redactor, pt_call_arguments(call)[0], -1);
    g_autofree char *job = pt_redact(redactor, pt_call_arguments(call)[1], -1);
    pt_unicode_compose(&alias);
    pt_unicode_compose(&job);
    int64_t moved = 0;
    if (!pt_alias_add(store, pt_call_context(call)->project, alias, job, &moved, error))
        return false;
    pt_cli_warn("runs moved from \"%s\": %" G_GINT64_FORMAT, alias, moved);
    return true;
}

static bool run(PtCall *call, GError **error)
{
    int count = pt_call_argument_count(call);
    bool removing = pt_call_flag(call, "remove");
    if (removing != (count == 1))
        return pt_fail(error, PT_ERROR_USAGE, "give NAME and JOB, or --remove NAME");
    PtStoreMode mode = !count ? PT_STORE_READ : removing ? PT_STORE_UPDATE : PT_STORE_CREATE;
    g_autofree char *name = g_strdup(pt_call_arguments(call)[0]);
    pt_unicode_compose(&name);
    PtNeeds moved = {PT_NEED_LEGS, .runs.job = name};
    g_autoptr(PtStore) store = pt_call_open_store(call, mode, count == 2 ? &moved : NULL, error);
    if (!store)
        return false;
    if (removing && !pt_alias_remove(store, pt_call_context(call)->project, name, error))
        return false;
    return (count < 2 || add_alias(call, store, error)) && list_aliases(call, store, error);
}

const PtCommand pt_command_logs_alias = {
    .name = "logs alias",
    .arguments = "[NAME JOB]",
    .summary = "Make two names one job with one memory, or list such names",
    .description =
        "The runs of NAME, stored and to come, become runs of JOB, leg by leg. A run that both have counts\n"
        "once. Use it after a job is renamed, or where the CI system shows another name than `watch` gives.\n"
        "\n"
        "  portent logs alias 'CI/Unit tests' CI/test",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_STORE | PT_TAKES_FORMAT,
    .options = options,
    .max_arguments = 2,
    .run = run,
};
