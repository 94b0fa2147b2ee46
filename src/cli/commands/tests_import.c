#include "cli/planning.h"
#include "cli/storage.h"
#include "cli/team.h"
#include "cli/warn.h"
#include "suites/reports/import.h"

static const PtOption options[] = {
    PT_CHANGED_FILE_OPTIONS,
    {.name = "changes", .kind = PT_OPTION_FILE, .value_name = "FILE", .help = "A history's table of build and file"},
    {.name = "separate", .kind = PT_OPTION_FLAG, .help = "Each file or folder is an earlier build of its own"},
    {.name = "keep-messages",
     .kind = PT_OPTION_FLAG,
     .setting = true,
     .help = "Store failure messages on GitHub Actions and Jenkins too"},
    PT_RETENTION_OPTIONS,
    {0},
};

static GPtrArray *find_changes(PtStore *store, void *data)
{
    g_autoptr(GError) error = NULL;
    GPtrArray *paths = pt_call_changed_files(data, store, &error);
    if (!paths)
        pt_cli_warn("no changed files are recorded: %s", error->message);
    return paths;
}

static bool report(PtCall *call, const PtTestImportCounts *counts, GError **error)
{
    if (!counts->files)
        return pt_fail(error, PT_ERROR_INPUT, "%s",
                       counts->unreadable
                           ? "nothing was imported; mend what the lines above name"
                           : "found no test report to import; check that the tests ran and wrote one there");
    if (!counts->results.tests)
        pt_cli_warn("the reports hold no tests; did any run?");
    pt_call_set_status(call, counts->unreadable > 0);
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_int(pt_output_field(out, "tests"), counts->results.tests);
    pt_output_int(pt_output_field(out, "failed"), counts->results.failed);
    pt_output_int(pt_output_field(out, "flaky"), counts->results.flaky);
    pt_output_int(pt_output_field(out, "skipped"), counts->results.skipped);
    pt_output_int(pt_output_field(out, "files"), counts->files);
    pt_output_int(pt_output_field(out, "already_stored"), counts->already_stored);
    pt_output_int(pt_output_field(out, "unreadable"), counts->unreadable);
    pt_output_int(pt_output_field(out, "builds"), counts->builds);
    pt_output_int(pt_output_field(out, "changed_files"), counts->changed_files);
    return pt_output_finish(out, error);
}

/* There the step that ran the tests may have had secrets that this one lacks, and so cannot redact. */
static bool steps_keep_secrets(const PtRunContext *context)
{
    return context->system && g_strv_contains(PT_NAMES("github", "jenkins"), context->system);
}

static bool run(PtCall *call, GError **error)
{
    PtTableOptions table;
    PtRetention kept;
    if (!pt_call_table_options(call, &table, error) || !pt_call_retention(call, &kept, error))
        return false;
    PtTestImportOptions import = {
        .context = pt_call_context(call),
        .top = pt_call_top(call),
        .separate = pt_call_flag(call, "separate"),
        .drops_messages = steps_keep_secrets(pt_call_context(call)) && !pt_call_flag(call, "keep-messages"),
        .find_changes = find_changes,
        .changes_table = pt_call_text(call, "changes"),
        .table = &table,
        .retention = {kept.runs_per_job, kept.days, kept.bytes},
        .threads = pt_call_threads(call),
        .warn = pt_cli_warn_of,
        .data = call,
    };
    PtNeeds needs = pt_call_needs_of_tests(call);
    g_autoptr(PtStore) store = pt_call_open_store(call, PT_STORE_CREATE, &needs, error);
    PtTestImportCounts counts;
    return store && pt_import_tests(store, pt_call_arguments(call), &import, &counts, error) &&
           report(call, &counts, error);
}

const PtCommand pt_command_tests_import = {
    .name = "tests import",
    .arguments = "REPORT...",
    .summary = "Store test reports, with the commit and its changed files",
    .description = "Reads JUnit XML, TRX, NUnit, xUnit, TAP, go test -json, CTRF, the JSON of Jest, Mocha, RSpec and\n"
                   "Dart, and history tables. A REPORT is a file, a folder or - for standard input.\n"
                   "The reports of one command, and of one CI run, are one build. A file counts once.\n"
                   "\n"
                   "  portent tests import target/surefire-reports\n"
                   "  portent tests import --separate archive/build-*\n"
                   "  portent tests import history.csv --changes changes.csv",
    .topic = PT_TOPIC_TESTS,
    .takes = PT_TAKES_STORE | PT_TAKES_JOB | PT_TAKES_RUN | PT_TAKES_TABLE | PT_TAKES_THREADS | PT_TAKES_FORMAT,
    .options = options,
    .min_arguments = 1,
    .max_arguments = PT_ANY_COUNT,
    .in_job_path = true,
    .run = run,
};
