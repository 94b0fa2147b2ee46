/* GitLab CI. An entry is a job; a retry has an id of its own. */
#include "providers/ci/junit.h"
#include "providers/ci/service.h"
#include "providers/secret.h"

#include <string.h>

#define PUBLIC_API "https://gitlab.com/api/v4"
#define API_VARIABLES PT_NAMES("PORTENT_GITLAB_API_URL", "CI_API_V4_URL")

enum {
    JOBS_READ_PER_MATCH = 20 /* the API cannot filter by a job's name */
};

static bool recognise(PtCi *ci)
{
    /* The configured API tells of a server that lives below a path. */
    const char *api = pt_service_setting(API_VARIABLES);
    bool configured = pt_http_same_origin(ci->origin, api);
    g_autoptr(GPtrArray) home = configured ? pt_ci_match("^[^/]+//[^/]+(/.*)/api/v4/?$", api) : NULL;
    const char *prefix = home && g_str_has_prefix(ci->path, home->pdata[1]) ? home->pdata[1] : "";
    g_autoptr(GPtrArray) parts =
        pt_ci_match("^/(.+?/.+?)(?:\\.git)?(?:$|(/-/)(?:jobs/(\\d+)|pipelines/(\\d+))?)", ci->path + strlen(prefix));
    if (!parts || !(parts->pdata[2] || configured || pt_http_same_origin(ci->origin, PUBLIC_API)))
        return false;
    g_autofree char *project = g_uri_escape_string(parts->pdata[1], NULL, FALSE);
    ci->root = g_strconcat(ci->origin, prefix, "/api/v4/projects/", project, NULL);
    ci->run = g_strdup(parts->pdata[3]);
    ci->pipeline = g_strdup(parts->pdata[4]);
    return true;
}

static bool connect_to_api(PtCi *ci, GError **error)
{
    PtCiAccess access = {.token_variables = PT_NAMES("PORTENT_GITLAB_TOKEN", "GITLAB_TOKEN"),
                         .home_variables = API_VARIABLES,
                         .default_home = PUBLIC_API,
                         .per_second = 30}; /* 2,000 a minute are allowed */
    g_autoptr(json_t) project = pt_ci_connect(ci, &access, error) ? pt_ci_get(ci, error, "%s", "") : NULL;
    ci->default_branch = g_strdup(pt_ci_text(project, "default_branch"));
    return project;
}

static bool has_status(const json_t *job, const char *const *statuses)
{
    const char *status = pt_ci_text(job, "status");
    return status && g_strv_contains(statuses, status);
}

static PtCiRun *read_job(const PtCi *ci, json_t *facts)
{
    PtCiRun *run = pt_ci_run_new(ci, facts);
    run->key = pt_ci_id(facts, "id");
    run->context->pipeline = pt_ci_id(facts, "pipeline.id");
    run->context->job = g_strdup(pt_ci_text(facts, "name"));
    run->context->run = g_strdup(run->key);
    run->context->branch = g_strdup(pt_ci_text(facts, "ref"));
    run->context->commit = g_strdup(pt_ci_text(facts, "commit.id"));
    run->context->url = g_strdup(pt_ci_text(facts, "web_url"));
    /* A request's job may carry its source branch as `ref`; its pipeline has the request's. */
    for (const char *const *member = PT_NAMES("ref", "pipeline.ref"); *member; member++) {
        g_autoptr(GPtrArray) request = pt_ci_match("^refs/merge-requests/(\\d+)/", pt_ci_text(facts, *member));
        pt_ci_run_set_pull_request(run, request ? g_strdup(request->pdata[1]) : NULL);
    }
    if (run->context->pull_request)
        run->context->source_branch = g_strdup(pt_ci_text(facts, "ref"));
    if (has_status(facts, PT_NAMES("success", "failed", "canceled", "skipped")))
        run->result = g_strdup(pt_ci_text(facts, "status"));
    int64_t started_at = pt_ci_time(facts, "started_at");
    run->started_at = started_at ? started_at : pt_ci_time(facts, "created_at");
    run->ended_at = pt_ci_time(facts, "finished_at");
    if (started_at && !pt_ci_text(facts, "erased_at"))
        run->log_url = g_strconcat(ci->root, "/jobs/", run->key, "/trace", NULL);
    return run;
}

static PtCiRun *find_failed_job(PtCi *ci, GError **error)
{
    g_autoptr(json_t) jobs = pt_ci_get(ci, error, "/pipelines/%s/jobs?scope%%5B%%5D=failed&per_page=100", ci->pipeline);
    json_t *chosen = NULL; /* the earliest, and if possible one that was not allowed to fail */
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        json_t *job = json_array_get(jobs, i);
        if (!chosen || !json_is_true(json_object_get(job, "allow_failure")))
            chosen = job;
    }
    if (jobs && !chosen)
        pt_error_set(error, PT_ERROR_NOT_FOUND, "no job of pipeline %s has failed; give the address of one job",
                     ci->pipeline);
    return chosen ? read_job(ci, chosen) : NULL;
}

static PtCiRun *find(PtCi *ci, GError **error)
{
    if (ci->pipeline)
        return find_failed_job(ci, error);
    if (!ci->run) {
        pt_error_set(error, PT_ERROR_USAGE, "give the address of one job, under /-/jobs");
        return NULL;
    }
    g_autoptr(json_t) job = pt_ci_get(ci, error, "/jobs/%s", ci->run);
    return job ? read_job(ci, job) : NULL;
}

static bool list(PtCi *ci, size_t limit, GPtrArray *entries, GError **error)
{
    g_autoptr(PtCiRun) named = ci->run ? pt_ci_find(ci, error) : NULL;
    if (ci->run && !named)
        return false;
    ci->only_job = named ? g_strdup(named->context->job) : NULL;
    g_autoptr(json_t) jobs = pt_ci_get_pages(ci, "/jobs", NULL, named ? limit * JOBS_READ_PER_MATCH : limit, error);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        json_t *job = json_array_get(jobs, i);
        if (!has_status(job, PT_NAMES("skipped", "manual")) &&
            (!named || g_strcmp0(pt_ci_text(job, "name"), ci->only_job) == 0))
            g_ptr_array_add(entries, read_job(ci, job));
    }
    return jobs;
}

static bool has_report(const json_t *job)
{
    const json_t *artifacts = json_object_get(job, "artifacts");
    for (size_t i = 0; i < json_array_size(artifacts); i++)
        if (g_strcmp0(pt_ci_text(json_array_get(artifacts, i), "file_type"), "junit") == 0)
            return true;
    return false;
}

/* A suite joins the last tries of parallel jobs, and counts for the first of them. */
static const char *find_suite(const json_t *summary, const json_t *job)
{
    const json_t *suites = json_object_get(summary, "test_suites");
    for (size_t i = 0; i < json_array_size(suites); i++) {
        const json_t *suite = json_array_get(suites, i);
        if (json_equal(json_array_get(json_object_get(suite, "build_ids"), 0), json_object_get(job, "id")))
            return pt_ci_text(suite, "name");
    }
    return NULL;
}

static bool add_reports(PtCi *ci, const PtCiRun *run, GPtrArray *reports, GError **error)
{
    if (!run->context->pipeline || !has_report(run->facts))
        return true;
    g_autoptr(json_t) summary = pt_ci_get(ci, error, "/pipelines/%s/test_report_summary", run->context->pipeline);
    const char *name = find_suite(summary, run->facts);
    if (!name)
        return summary;
    g_autoptr(json_t) report = pt_ci_get(ci, error, "/pipelines/%s/test_report", run->context->pipeline);
    const json_t *suites = json_object_get(report, "test_suites");
    for (size_t i = 0; i < json_array_size(suites); i++)
        if (g_strcmp0(pt_ci_text(json_array_get(suites, i), "name"), name) == 0)
            pt_junit_add_report(reports, json_object_get(json_array_get(suites, i), "test_cases"),
                                &(PtCaseMembers){"classname", "execution_time", "system_output"});
    return report;
}

/* A server that knows no offsets sends the whole log with the same status, so ask for one byte first. */
static bool probe_offsets(PtCi *ci, const PtCiRun *run, PtCiCursor *cursor, GError **error)
{
    g_autofree char *url = g_strconcat(run->log_url, "?byte_offset=1&byte_limit=1", NULL);
    g_autoptr(GBytes) probe = pt_ci_download(ci, url, error);
    cursor->reads_whole = probe && (cursor->offset < 2 || g_bytes_get_size(probe) != 1);
    cursor->trusts_offsets = probe && !cursor->reads_whole;
    return cursor->trusts_offsets;
}

static GBytes *read_on(PtCi *ci, const PtCiRun *run, PtCiCursor *cursor, GError **error)
{
    if (cursor->offset && !cursor->trusts_offsets && !probe_offsets(ci, run, cursor, error))
        return NULL;
    g_autofree char *url = g_strdup_printf("%s?byte_offset=%" G_GINT64_FORMAT, run->log_url, cursor->offset);
    GBytes *text = pt_ci_download(ci, cursor->offset ? url : run->log_url, error);
    cursor->offset += text ? (int64_t)g_bytes_get_size(text) : 0;
    return text;
}

const PtCiService pt_ci_gitlab = {
    .name = "gitlab",
    .default_limit = 1000,
    .lag = 65, /* a runner uploads once a minute unless a browser shows the log */
    .recognise = recognise,
    .connect = connect_to_api,
    .list = list,
    .find = find,
    .reports = add_reports,
    .read_on = read_on,
};
