#include "app/ci/history.h"
#include "app/team/arrivals.h"
#include "cli/remote.h"
#include "cli/storage.h"
#include "cli/team.h"
#include "cli/warn.h"

static const PtOption options[] = {
    {.name = "passing", .kind = PT_OPTION_LIST, .value_name = "FOLDER", .help = "Logs of runs that passed"},
    {.name = "failing", .kind = PT_OPTION_LIST, .value_name = "FOLDER", .help = "Logs of runs that failed"},
    {.name = "default-branch",
     .kind = PT_OPTION_TEXT,
     .value_name = "NAME",
     .help = "The branch that others learn from",
     .setting = true},
    {.name = "limit",
     .kind = PT_OPTION_INTEGER,
     .value_name = "N",
     .help = "From a URL, the latest N runs: 1000, or 200 of GitHub's workflow runs; 0 for all"},
    PT_RECORDING_OPTIONS,
    {0},
};

static GPtrArray *load_entries(PtCall *call, GError **error)
{
    const char *manifest = pt_call_arguments(call)[0], *job = pt_call_named_job(call);
    const char *const *passing = pt_call_list(call, "passing"), *const *failing = pt_call_list(call, "failing");
    PtTableOptions table;
    if (!manifest == !(*passing || *failing))
        pt_error_set(error, PT_ERROR_USAGE, "give either a URL, a runs.csv, or folders with --passing and --failing");
    else if (manifest && g_file_test(manifest, G_FILE_TEST_IS_DIR))
        pt_error_set(error, PT_ERROR_USAGE, "%s is a folder; give it with --passing or --failing", manifest);
    else if (manifest)
        return pt_call_table_options(call, &table, error) ? pt_manifest_load(manifest, job, &table, error) : NULL;
    else if (!job)
        pt_error_set(error, PT_ERROR_USAGE, "name the job of these logs with --job, as you will for `portent watch`");
    else
        return pt_manifest_from_folders(passing, failing, job, error);
    return NULL;
}

static bool report(PtCall *call, const PtImportCounts *counts, const PtCiImportCounts *remote, GError **error)
{
    if (counts->pruned)
        pt_cli_warn("%" G_GINT64_FORMAT " old runs are past --keep-runs, --keep-days or --keep-size and were removed",
                    counts->pruned);
    pt_call_set_status(call, counts->unreadable > 0);
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_int(pt_output_field(out, "imported"), counts->imported);
    pt_output_int(pt_output_field(out, "passed"), counts->passed);
    pt_output_int(pt_output_field(out, "failed"), counts->failed);
    pt_output_int(pt_output_field(out, "already_stored"), counts->already_stored);
    pt_output_int(pt_output_field(out, "unreadable"), counts->unreadable);
    if (remote) {
        pt_output_int(pt_output_field(out, "not_yet"), remote->not_yet);
        pt_output_int(pt_output_field(out, "without_log"), remote->without_log);
        pt_output_int(pt_output_field(out, "test_reports"), remote->test_reports);
    }
    pt_output_int(pt_output_field(out, "jobs"), counts->jobs);
    pt_output_size(pt_output_field(out, "bytes"), (uint64_t)counts->bytes);
    return pt_output_finish(out, error);
}

static bool import_from_service(PtCall *call, PtImportOptions *import, GError **error)
{
    g_autoptr(PtCi) ci = pt_ci_open(pt_call_arguments(call)[0], error);
    PtNeeds needs = {.what = PT_NEED_SUMMARIES | PT_NEED_IMPORTS};
    g_autoptr(PtStore) store = ci ? pt_call_open_store(call, PT_STORE_CREATE, &needs, error) : NULL;
    if (!store)
        return false;
    import->threads =
        pt_call_integer(call, "threads") ? MIN(import->threads, PT_CI_MOST_REQUESTS_AT_ONCE) : PT_CI_REQUESTS_AT_ONCE;
    PtCiNaming naming = pt_call_ci_naming(call, true);
    int64_t limit = pt_call_given(call, "limit") ? pt_call_integer(call, "limit") : -1;
    PtCiImportCounts counts;
    if (pt_ci_import_history(store, ci, &naming, limit, import, &counts, error))
        return report(call, &counts.runs, &counts, error);
    if (counts.runs.imported)
        pt_cli_warn("%" G_GINT64_FORMAT " runs are stored; the same command goes on from there", counts.runs.imported);
    return false;
}

static bool run(PtCall *call, GError **error)
{
    PtRetention retention;
    PtImportOptions import = {
        .project = pt_call_context(call)->project,
        .default_branch = pt_call_context(call)->default_branch,
        .models = pt_call_list(call, "model"),
        .threads = pt_call_threads(call),
        .on_unreadable = pt_cli_warn_of,
    };
    if (!pt_call_recording(call, &import.recording, &retention, error))
        return false;
    if (pt_ci_is_address(pt_call_arguments(call)[0]) && !pt_call_given(call, "passing") &&
        !pt_call_given(call, "failing"))
        return import_from_service(call, &import, error);
    g_autoptr(GPtrArray) entries = load_entries(call, error);
    if (!entries)
        return false;
    if (!entries->len)
        return pt_fail(error, PT_ERROR_INPUT, "found no runs to import; check the table, folders or URL");

    g_autoptr(PtStore) store = pt_call_open_store(call, PT_STORE_CREATE, &(PtNeeds){0}, error);
    g_autoptr(GHashTable) jobs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++)
        g_hash_table_add(jobs, ((PtManifestEntry *)entries->pdata[i])->job);
    pt_team_want_jobs(store, jobs);
    PtImportCounts counts;
    return store && pt_import_runs(store, entries, &import, &counts, error) && report(call, &counts, NULL, error);
}

const PtCommand pt_command_logs_import = {
    .name = "logs import",
    .arguments = "[URL | RUNS.csv]",
    .summary = "Store and learn the logs of earlier runs",
    .description = "URL is a page of GitHub Actions, GitLab, Jenkins or Zuul, as copied from the browser.\n"
                   "RUNS.csv has the columns job, run, outcome, started_at and path. Logs may be .gz or .zst.\n"
                   "A run that is already stored counts once, so an interrupted import can be repeated.\n"
                   "\n"
                   "  portent logs import https://github.com/OWNER/REPO/actions\n"
                   "  portent logs import history/runs.csv\n"
                   "  portent logs import --job test --passing green/ --failing red/",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_STORE | PT_TAKES_JOB | PT_TAKES_MODEL | PT_TAKES_TABLE | PT_TAKES_THREADS | PT_TAKES_FORMAT,
    .options = options,
    .max_arguments = 1,
    .run = run,
};
