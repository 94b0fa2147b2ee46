#include "app/merge.h"

#include "app/projects.h"
#include "app/team/arrivals.h"
#include "cli/storage.h"
#include "cli/team.h"

#include <inttypes.h>

static const PtOption options[] = {
    {.name = "pull-request",
     .kind = PT_OPTION_TEXT,
     .value_name = "NUMBER",
     .help = "Its job wrote these stores: take only its own records"},
    {.name = "trust",
     .kind = PT_OPTION_FLAG,
     .help = "Take all, even from a store that a pull request's job wrote last"},
    {.name = "this-job", .kind = PT_OPTION_FLAG, .help = "Take only the records of the CI job that runs this command"},
    PT_RETENTION_OPTIONS,
    {0},
};

static bool warn_of_other_projects(PtStore *source, const char *project, GError **error)
{
    g_autoptr(GPtrArray) names = pt_project_names(source, error);
    if (names && names->len && !g_ptr_array_find_with_equal_func(names, project, g_str_equal, NULL))
        pt_cli_warn("%s holds nothing of the project \"%s\"; it has \"%s\"%s, and records keep their project",
                    pt_store_path(source), project, (const char *)names->pdata[0], names->len > 1 ? " and others" : "");
    return names;
}

static bool merge_file(PtCall *call, PtStore *store, const char *path, PtMergeOptions how, PtMergeResult *result,
                       GError **error)
{
    g_autoptr(PtStore) source = pt_store_open(path, PT_STORE_READ, error);
    g_autofree char *writer = NULL;
    /* Within a pull request's job, the receiving store is that request's too, unless it is the team's. */
    bool guarded =
        !how.pull_request && !how.moves && !pt_store_is_url(path) && !pt_call_flag(call, "trust") &&
        (!pt_call_context(call)->pull_request || pt_call_server(call) || pt_store_is_url(pt_call_store_path(call)));
    if (!source || (guarded && !pt_merge_find_writer(source, &writer, error)))
        return false;
    if (how.project && !warn_of_other_projects(source, how.project, error))
        return false;
    if (pt_call_server(call) && !pt_team_want_for_merge(store, source, how.project, error))
        return false;
    if (writer)
        how.pull_request = writer;

    path = pt_store_path(source);
    PtMergeResult before = *result;
    if (!pt_merge(store, source, &how, result, error)) {
        g_prefix_error(error, "merging %s: ", path);
        return false;
    }
    int64_t left_out = result->runs.left_out + result->builds.left_out - before.runs.left_out - before.builds.left_out;
    if (left_out && how.pull_request)
        pt_cli_warn("%s: written by the job of pull request %s, so %" PRId64 " other records were left out%s", path,
                    how.pull_request, left_out, writer ? "; --trust takes them" : "");
    else if (left_out)
        pt_cli_warn("%s: %" PRId64 " records are at odds with their stored job or branch, and were left out", path,
                    left_out);
    return true;
}

/* Into or out of PostgreSQL, only the bounds that are given apply, and a store moves whole if it is the first. */
static bool plan_move(PtCall *call, PtStore *store, PtMergeOptions *how, GError **error)
{
    bool shared = pt_store_is_url(pt_call_store_path(call));
    for (const char *const *path = pt_call_arguments(call); *path; path++)
        shared |= pt_store_is_url(*path);
    if (!shared || pt_call_server(call))
        return true;
    pt_call_keep_given_bounds(call, &how->retention);
    g_autoptr(GPtrArray) projects = pt_project_names(store, error);
    bool first = projects && projects->len == 0 && pt_call_argument_count(call) == 1;
    how->moves = !how->pull_request && !how->job && (first || pt_call_flag(call, "trust"));
    return projects;
}

static bool report(PtCall *call, const PtMergeResult *result, GError **error)
{
    if (result->runs.clashing)
        pt_cli_warn("%" PRId64 " runs were recorded twice under one name, and one record of each was kept; "
                    "give each parallel runner its own --leg",
                    result->runs.clashing);
    if (result->pruned.runs || result->pruned.builds)
        pt_cli_warn("%" PRId64 " runs and %" PRId64 " test builds were past the bounds, and were removed",
                    result->pruned.runs, result->pruned.builds);
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_int(pt_output_field(out, "runs_added"), result->runs.added);
    pt_output_int(pt_output_field(out, "runs_updated"), result->runs.updated);
    pt_output_int(pt_output_field(out, "test_reports_added"), result->builds.added);
    pt_output_int(pt_output_field(out, "already_stored"), result->runs.already_stored + result->builds.already_stored);
    pt_output_int(pt_output_field(out, "left_out"), result->runs.left_out + result->builds.left_out);
    return pt_output_finish(out, error);
}

static bool run(PtCall *call, GError **error)
{
    const PtRunContext *context = pt_call_context(call);
    PtMergeOptions how = {.project = pt_call_given(call, "project") || pt_call_server(call) ? context->project : NULL,
                          .job = pt_call_flag(call, "this-job") ? context->job : NULL,
                          .pull_request = pt_call_text(call, "pull-request")};
    if (pt_call_flag(call, "this-job") && !how.job)
        return pt_fail(error, PT_ERROR_USAGE, "--this-job: no CI system names a job here; give --job");
    if (how.pull_request && pt_call_flag(call, "trust"))
        return pt_fail(error, PT_ERROR_USAGE, "give either --pull-request or --trust");
    if (!pt_call_retention(call, &how.retention, error))
        return false;
    for (const char *const *path = pt_call_arguments(call); *path; path++)
        if (!pt_store_is_address(*path) && !g_file_test(*path, G_FILE_TEST_EXISTS))
            return pt_fail(error, PT_ERROR_NOT_FOUND, "%s: no such store; check the path", *path);

    g_autoptr(PtStore) store = pt_call_open_store(call, PT_STORE_CREATE, &(PtNeeds){0}, error);
    if (!store || !plan_move(call, store, &how, error))
        return false;
    PtMergeResult result = {0};
    for (const char *const *path = pt_call_arguments(call); *path; path++) {
        g_autoptr(GError) failure = NULL;
        if (merge_file(call, store, *path, how, &result, &failure))
            continue;
        pt_cli_warn("%s", failure->message);
        pt_call_set_status(call, 1);
    }
    return report(call, &result, error);
}

const PtCommand pt_command_merge = {
    .name = "merge",
    .arguments = "STORE...",
    .summary = "Add other stores, such as parallel runners', to this one",
    .description = "A run or a test report counts once, however many stores hold it. From a store that a pull\n"
                   "request's job wrote, only that request's records are taken.\n"
                   "\n"
                   "  portent merge runner-*/store.db\n"
                   "  portent merge --pull-request 812 artifact/store.db\n"
                   "  portent merge --store postgresql://db.example/portent team.db",
    .topic = PT_TOPIC_UPKEEP,
    .takes = PT_TAKES_STORE | PT_TAKES_JOB | PT_TAKES_FORMAT,
    .options = options,
    .min_arguments = 1,
    .max_arguments = PT_ANY_COUNT,
    .run = run,
};
