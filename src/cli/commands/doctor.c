#include "app/doctor.h"
#include "base/suggest.h"
#include "base/units.h"
#include "cli/call.h"
#include "cli/options.h"

#include <string.h>

#define PREFIX "PORTENT_"
#define MEND "correct or remove that setting"

/* Commands read these themselves, after the checks that all options get. */
static void check_unit(PtDoctor *doctor, const PtOption *option, const char *value)
{
    g_autoptr(GError) error = NULL;
    if (g_strcmp0(option->value_name, "SHARE") == 0)
        pt_share_parse(value, &(double){0}, &error);
    else if (g_strcmp0(option->value_name, "SIZE") == 0)
        pt_size_parse(value, &(uint64_t){0}, &error);
    else if (g_strcmp0(option->value_name, "TIME") == 0 || g_strcmp0(option->value_name, "DURATION") == 0)
        pt_duration_parse(value, &(double){0}, &error);
    if (error)
        pt_doctor_add(doctor, "settings", PT_FINDING_FAULT, MEND, "%s: %s", option->name, error->message);
}

static void add_bad_settings(PtDoctor *doctor, const PtCall *call)
{
    const GPtrArray *bad = pt_call_bad_settings(call);
    for (guint i = 0; i < bad->len; i++)
        pt_doctor_add(doctor, "settings", PT_FINDING_FAULT, MEND, "%s", (const char *)bad->pdata[i]);
}

/* Reads the settings as `command` would, and adds their variables, without the prefix, to `known`. */
static void check_settings_of(PtDoctor *doctor, const PtCommand *command, GPtrArray *known)
{
    PtCommand trial = {
        .name = command->name, .takes = command->takes, .options = command->options, .survives_bad_settings = true};
    g_autoptr(GError) error = NULL;
    g_autoptr(PtCall) call = pt_call_new(&trial, (char *[]){NULL}, &error);
    g_assert_no_error(error);
    add_bad_settings(doctor, call);

    g_autoptr(GPtrArray) options = pt_options_of(command);
    for (guint i = 0; i < options->len; i++) {
        const PtOption *option = options->pdata[i];
        if (pt_call_given(call, option->name))
            check_unit(doctor, option, pt_call_text(call, option->name));
        g_autofree char *variable = pt_option_variable(option);
        if (option->setting)
            g_ptr_array_add(known, g_strdup(variable + strlen(PREFIX)));
    }
}

/* Services have variables of their own, so only a near miss is remarked on. */
static void check_variable(PtDoctor *doctor, const char *variable, const GPtrArray *known)
{
    const char *meant = pt_suggest(variable + strlen(PREFIX), known);
    if (!meant || g_str_equal(meant, variable + strlen(PREFIX)))
        return;
    g_autofree char *advice = g_strdup_printf("did you mean " PREFIX "%s?", meant);
    pt_doctor_add(doctor, "settings", PT_FINDING_WARNING, advice, "%s sets nothing", variable);
}

static void check_settings(PtDoctor *doctor, const PtCall *call)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(known, g_strdup("TOKEN"));
    int faults = pt_doctor_count(doctor, PT_FINDING_FAULT);
    add_bad_settings(doctor, call);
    for (const PtCommand *const *command = pt_commands(); *command; command++)
        check_settings_of(doctor, *command, known);

    g_autofree char *file = g_build_filename(pt_call_top(call), "portent.ini", NULL);
    g_autoptr(GString) sources = g_string_new(g_file_test(file, G_FILE_TEST_EXISTS) ? file : "no portent.ini");
    g_auto(GStrv) variables = g_listenv();
    for (char **variable = variables; *variable; variable++) {
        if (g_str_has_prefix(*variable, PREFIX)) {
            g_string_append_printf(sources, ", %s", *variable);
            check_variable(doctor, *variable, known);
        }
    }
    if (faults == pt_doctor_count(doctor, PT_FINDING_FAULT))
        pt_doctor_add(doctor, "settings", PT_FINDING_OK, NULL, "%s", sources->str);
}

static bool run(PtCall *call, GError **error)
{
    const PtRunContext *context = pt_call_context(call);
    g_autoptr(PtDoctor) doctor = pt_doctor_new();
    check_settings(doctor, call);
    pt_doctor_check_store(doctor, pt_call_store_path(call));
    if (pt_call_server(call))
        pt_doctor_check_server(doctor, pt_call_server(call), context->project);
    pt_doctor_check_git(doctor);
    pt_doctor_check_libraries(doctor);
    pt_doctor_check_context(doctor, context);
    pt_call_set_status(call, pt_doctor_count(doctor, PT_FINDING_FAULT) > 0);
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_doctor_write(doctor, context, out);
    return pt_output_finish(out, error);
}

const PtCommand pt_command_doctor = {
    .name = "doctor",
    .summary = "Check the settings, store, server, git, libraries and CI variables",
    .description =
        "It changes nothing, prints no secret, and says what to do about each problem. The exit status is 1\n"
        "for a fault, and 0 if there are only warnings or absent optional parts.",
    .topic = PT_TOPIC_UPKEEP,
    .takes = PT_TAKES_STORE | PT_TAKES_JOB | PT_TAKES_RUN | PT_TAKES_FORMAT,
    .survives_bad_settings = true,
    .run = run,
};
