#include "base/redact.h"
#include "cli/command.h"
#include "cli/team.h"
#include "logs/runs/mutes.h"

static const PtOption options[] = {
    {.name = "regex", .kind = PT_OPTION_FLAG, .help = "The pattern is a regular expression (PCRE2)"},
    {.name = "remove", .kind = PT_OPTION_FLAG, .help = "Take this pattern back"},
    {0},
};

static bool list_mutes(PtCall *call, PtStore *store, GError **error)
{
    g_autoptr(GPtrArray) mutes = pt_mutes_list(store, pt_call_context(call)->project, pt_call_named_job(call), error);
    if (!mutes)
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    if (mutes->len || pt_call_format(call) != PT_FORMAT_TEXT)
        pt_output_table(out, "mutes", PT_NAMES("pattern", "regex", "job"));
    else
        pt_output_note(out, "Nothing is muted.");
    for (guint i = 0; i < mutes->len; i++) {
        const PtMute *mute = mutes->pdata[i];
        pt_output_text(out, mute->pattern);
        pt_output_bool(out, mute->regex);
        pt_output_text(out, mute->job);
    }
    return pt_output_finish(out, error);
}

static bool run(PtCall *call, GError **error)
{
    const char *given = pt_call_arguments(call)[0];
    bool removing = pt_call_flag(call, "remove");
    if (removing && !given)
        return pt_fail(error, PT_ERROR_USAGE, "--remove needs the pattern; `portent logs mute` lists them");
    PtStoreMode mode = !given ? PT_STORE_READ : removing ? PT_STORE_UPDATE : PT_STORE_CREATE;
    g_autoptr(PtStore) store = pt_call_open_store(call, mode, NULL, error);
    if (!store)
        return false;

    if (given) {
        /* A pasted line may hold a secret, and it is matched against redacted lines. */
        g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
        g_autofree char *pattern = pt_redact(redactor, given, -1);
        g_autofree char *job = g_strdup(pt_call_named_job(call));
        PtMute mute = {job, pattern, pt_call_flag(call, "regex")};
        if (!(removing ? pt_mute_remove : pt_mute_add)(store, pt_call_context(call)->project, &mute, error))
            return false;
    }
    return list_mutes(call, store, error);
}

const PtCommand pt_command_logs_mute = {
    .name = "logs mute",
    .arguments = "[PATTERN]",
    .summary = "Silence a line for good, or list what is silenced",
    .description = "A line that holds the pattern raises no warning and is never a cause, in every job or in --job.\n"
                   "In a pattern, * stands for any text and a number for any number.\n"
                   "\n"
                   "  portent logs mute 'ERROR: cache * not found, retry 1'\n"
                   "  portent logs mute --remove 'ERROR: cache * not found, retry 1'",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_STORE | PT_TAKES_JOB | PT_TAKES_FORMAT,
    .options = options,
    .max_arguments = 1,
    .run = run,
};
