#include "app/doctor.h"

#include "app/team/client.h"
#include "base/checkout.h"
#include "base/optional.h"
#include "base/units.h"
#include "git/process.h"
#include "providers/secret.h"
#include "store/health.h"

#include <string.h>

enum {
    SERVER_SECONDS = 5
};

typedef struct {
    const char *check;
    PtFindingLevel level;
    char *text, *advice;
} Finding;

struct PtDoctor {
    GArray *findings;
    PtRedactor *redactor;
};

static void clear_finding(void *data)
{
    Finding *finding = data;
    g_free(finding->text);
    g_free(finding->advice);
}

PtDoctor *pt_doctor_new(void)
{
    PtDoctor *doctor = g_new0(PtDoctor, 1);
    doctor->findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    g_array_set_clear_func(doctor->findings, clear_finding);
    doctor->redactor = pt_redactor_new_from_environment();
    return doctor;
}

void pt_doctor_free(PtDoctor *doctor)
{
    if (!doctor)
        return;
    g_array_unref(doctor->findings);
    pt_redactor_free(doctor->redactor);
    g_free(doctor);
}

void pt_doctor_add(PtDoctor *doctor, const char *check, PtFindingLevel level, const char *advice, const char *format,
                   ...)
{
    va_list arguments;
    va_start(arguments, format);
    Finding finding = {check, level, g_strdup_vprintf(format, arguments), g_strdup(advice)};
    va_end(arguments);
    pt_redact_owned(doctor->redactor, &finding.text);
    pt_redact_owned(doctor->redactor, &finding.advice);
    for (guint i = 0; i < doctor->findings->len; i++) {
        if (g_str_equal(g_array_index(doctor->findings, Finding, i).text, finding.text)) {
            clear_finding(&finding);
            return;
        }
    }
    g_array_append_val(doctor->findings, finding);
}

void pt_doctor_check_store(PtDoctor *doctor, const char *path)
{
    g_auto(PtStoreHealth) health = {0};
    g_autoptr(GError) error = NULL;
    if (!pt_store_examine(path, &health, &error)) {
        pt_doctor_add(doctor, "store", PT_FINDING_FAULT, "mend that, or name another store with PORTENT_STORE", "%s",
                      error->message);
        return;
    }
    if (health.format)
        pt_doctor_add(doctor, "store", PT_FINDING_OK, NULL, "%s: format %" G_GINT64_FORMAT "%s, %s%s%s", health.path,
                      health.format, health.format < health.latest_format ? " (the next command upgrades it)" : "",
                      pt_size_format((uint64_t)health.bytes).text, health.verified ? ", intact" : "",
                      health.writable ? ", writable" : "");
    else if (health.writable)
        pt_doctor_add(doctor, "store", PT_FINDING_OK, NULL, "%s: none yet; the first run makes it", health.path);
    if (!health.writable)
        pt_doctor_add(doctor, "store", PT_FINDING_FAULT,
                      "give this user the right to write there, or name another store with PORTENT_STORE",
                      "%s cannot be written, so no run is recorded", health.path);
}

static void check_repository(PtDoctor *doctor)
{
    g_autofree char *folder = g_get_current_dir();
    g_autoptr(GError) error = NULL;
    g_autoptr(PtRepo) repo = pt_repo_open(NULL, &error);
    if (!repo && !pt_is_in_checkout(folder))
        pt_doctor_add(doctor, "repository", PT_FINDING_ABSENT, "run `risk` and `commits` in one, or give them --repo",
                      "this folder is in no git repository");
    else if (!repo)
        pt_doctor_add(doctor, "repository", PT_FINDING_WARNING, "mend that before you use `risk` or `commits`", "%s",
                      error->message);
    else if (repo->shallow->len)
        pt_doctor_add(doctor, "repository", PT_FINDING_WARNING, PT_DEEPEN_ADVICE,
                      "the clone is shallow, so `risk` and `commits` see only part of the history");
    else
        pt_doctor_add(doctor, "repository", PT_FINDING_OK, NULL, "%s, with its whole history",
                      repo->top ? repo->top : repo->git_folder);
}

void pt_doctor_check_git(PtDoctor *doctor)
{
    g_auto(GStrv) environment = g_get_environ();
    char folder[] = ".";
    PtRepo nowhere = {.git_folder = folder, .user_environment = environment};
    g_auto(GStrv) lines = pt_git_lines(&nowhere, PT_GIT_AS_USER, PT_GIT_ARGUMENTS("version"), NULL, NULL);
    if (!lines || !lines[0]) {
        pt_doctor_add(doctor, "git", PT_FINDING_WARNING, "install the package git",
                      "git does not run; `risk`, `commits` and a verdict's view of the change need it");
        return;
    }
    if (strverscmp(lines[0], "git version 2.31") < 0) {
        pt_doctor_add(doctor, "git", PT_FINDING_WARNING, "install git 2.31 or later",
                      "%s is too old for `risk` and `commits`", lines[0]);
        return;
    }
    pt_doctor_add(doctor, "git", PT_FINDING_OK, NULL, "%s", lines[0]);
    check_repository(doctor);
}

void pt_doctor_check_libraries(PtDoctor *doctor)
{
    for (PtLibraryId id = 0; id < PT_LIBRARY_COUNT; id++) {
        const PtLibrary *library = pt_library(id);
        bool found = library->built_with && pt_library_open(id, PT_NAMES(NULL), NULL, &(int){0}, NULL);
        g_autofree char *advice = NULL;
        if (!library->built_with)
            advice = g_strdup_printf("if you need that, install %s, and build Portent anew", library->headers);
        else if (!found)
            advice = g_strdup_printf("if you need that, install the package %s", library->package);
        pt_doctor_add(doctor, library->package, found ? PT_FINDING_OK : PT_FINDING_ABSENT, advice, "%s, for %s",
                      library->file, library->purpose);
    }
}

static void check_access(PtDoctor *doctor, const json_t *session, const char *project)
{
    bool reads = false, writes = false;
    size_t index;
    json_t *grant;
    json_array_foreach(json_object_get(session, "grants"), index, grant)
    {
        const char *granted = pt_json_string_at(grant, "project");
        bool covers = g_strcmp0(granted, "*") == 0 || g_strcmp0(granted, project) == 0;
        reads |= covers;
        writes |= covers && json_is_true(json_object_get(grant, "write"));
    }
    g_autofree char *token = NULL;
    pt_secret_find(PT_NAMES("PORTENT_TOKEN"), &token, NULL);
    g_autofree char *advice = g_strdup_printf(
        "on the server run `portent token create NAME --project %s --write`, and put the result in PORTENT_TOKEN",
        project);
    if (writes)
        pt_doctor_add(doctor, "access", PT_FINDING_OK, NULL, "may read and write the project %s", project);
    else if (reads)
        pt_doctor_add(doctor, "access", PT_FINDING_WARNING, advice,
                      "may only read the project %s, so runs are not sent", project);
    else if (json_is_true(json_object_get(session, "signed_in")))
        pt_doctor_add(doctor, "access", PT_FINDING_FAULT, advice, "PORTENT_TOKEN does not cover the project %s",
                      project);
    else
        pt_doctor_add(doctor, "access", PT_FINDING_FAULT, advice, "PORTENT_TOKEN is %s",
                      token ? "unknown or revoked" : "not set, and the server needs it");
}

void pt_doctor_check_server(PtDoctor *doctor, const char *url, const char *project)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtClient) client = pt_client_new(url, project, SERVER_SECONDS, &error);
    g_autoptr(PtHttpReply) reply = client ? pt_client_send(client, &(PtHttpRequest){.url = "session"}, &error) : NULL;
    g_autoptr(json_t) session = reply ? pt_http_reply_json(reply, NULL) : NULL;
    if (!json_is_array(json_object_get(session, "grants"))) {
        pt_doctor_add(doctor, "server", PT_FINDING_FAULT,
                      client ? "check PORTENT_SERVER and PORTENT_TOKEN, and that `portent serve` runs there"
                             : "mend that, or unset PORTENT_SERVER",
                      "%s", error ? error->message : "what answers at that address is not Portent");
        return;
    }
    pt_doctor_add(doctor, "server", PT_FINDING_OK, NULL, "%s answers", url);
    check_access(doctor, session, project);
}

static GPtrArray *find_ci_variables(void)
{
    g_auto(GStrv) environment = g_get_environ();
    return pt_context_variables(environment);
}

void pt_doctor_check_context(PtDoctor *doctor, const PtRunContext *context)
{
    if (!context->system && g_getenv("CI") && !(context->job && context->run))
        pt_doctor_add(doctor, "ci", PT_FINDING_WARNING, "set PORTENT_JOB, PORTENT_RUN and PORTENT_BRANCH",
                      "CI is set, but by no system that Portent knows");
    else if (!context->system)
        pt_doctor_add(doctor, "ci", PT_FINDING_OK, NULL, "no CI system's variables are set");
    else if (!context->job || !context->run)
        pt_doctor_add(doctor, "ci", PT_FINDING_WARNING,
                      "pass the CI system's variables into the container, or set PORTENT_JOB and PORTENT_RUN",
                      "%s names no %s here", context->system, context->job ? "run" : "job");
    else
        pt_doctor_add(doctor, "ci", PT_FINDING_OK, NULL, "%s names the job and the run", context->system);
}

int pt_doctor_count(const PtDoctor *doctor, PtFindingLevel level)
{
    int count = 0;
    for (guint i = 0; i < doctor->findings->len; i++)
        count += g_array_index(doctor->findings, Finding, i).level == level;
    return count;
}

static void write_findings(const PtDoctor *doctor, PtOutput *out)
{
    static const char *const levels[] = {"ok", "absent", "warning", "fault"};
    bool for_people = pt_output_format(out) == PT_FORMAT_TEXT;
    if (!for_people)
        pt_output_table(out, "checks", PT_NAMES("check", "status", "finding", "advice"));
    for (guint i = 0; i < doctor->findings->len; i++) {
        const Finding *finding = &g_array_index(doctor->findings, Finding, i);
        if (for_people) {
            pt_output_note(out, "%-8s %-16s %s", levels[finding->level], finding->check, finding->text);
            if (finding->advice)
                pt_output_note(out, "%25s -> %s", "", finding->advice);
            continue;
        }
        pt_output_text(out, finding->check);
        pt_output_text(out, levels[finding->level]);
        pt_output_text(out, finding->text);
        pt_output_text(out, finding->advice);
    }
}

void pt_doctor_write(const PtDoctor *doctor, const PtRunContext *context, PtOutput *out)
{
    PtFormat format = pt_output_format(out);
    write_findings(doctor, out);
    const char *facts[][2] = {
        {"version", PT_VERSION},     {"ci_system", context->system}, {"project", context->project},
        {"job", context->job},       {"branch", context->branch},    {"default_branch", context->default_branch},
        {"commit", context->commit}, {"run", context->run},          {"pull_request", context->pull_request},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        if (facts[i][1] || format != PT_FORMAT_TEXT)
            pt_output_text(pt_output_field(out, facts[i][0]), facts[i][1]);
    g_autoptr(GPtrArray) variables = find_ci_variables();
    if (variables->len || format != PT_FORMAT_TEXT)
        pt_output_json(pt_output_field(out, "ci_variables"), pt_json_texts(variables));
    pt_output_int(pt_output_field(out, "faults"), pt_doctor_count(doctor, PT_FINDING_FAULT));
    pt_output_int(pt_output_field(out, "warnings"), pt_doctor_count(doctor, PT_FINDING_WARNING));
}
