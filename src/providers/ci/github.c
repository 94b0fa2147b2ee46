/* GitHub Actions. An entry is a workflow run, and stands for the jobs of all its attempts.
 * Listings take no filter, because a filtered one stops at 1,000 runs. */
#include "providers/ci/service.h"
#include "providers/secret.h"

#include <string.h>

#define PUBLIC_API "https://api.github.com"
#define API_VARIABLES PT_NAMES("PORTENT_GITHUB_API_URL", "GITHUB_API_URL")

static char *find_api(const PtCi *ci)
{
    const char *api = pt_service_setting(API_VARIABLES);
    if (pt_http_same_origin(ci->origin, "https://github.com") ||
        pt_http_same_origin(ci->origin, "https://www.github.com"))
        return g_strdup(PUBLIC_API);
    if (api && (pt_http_same_origin(ci->origin, api) || pt_http_same_origin(ci->origin, g_getenv("GITHUB_SERVER_URL"))))
        return g_strndup(api, strlen(api) - g_str_has_suffix(api, "/"));
    if (g_str_has_prefix(ci->origin, "https://") && g_str_has_suffix(ci->origin, ".ghe.com"))
        return g_strconcat("https://api.", ci->origin + strlen("https://"), NULL);
    return NULL;
}

static bool recognise(PtCi *ci)
{
    g_autoptr(GPtrArray) parts =
        pt_ci_match("^/([^/]+/[^/]+?)(?:\\.git)?(?:$|(/actions)(?:$|/workflows/([^/]+)|/runs/(\\d+)"
                    "(?:/attempts/(\\d+))?(?:/jobs?/(\\d+))?))",
                    ci->path);
    g_autofree char *api = find_api(ci);
    if (!parts || !(api || parts->pdata[2]))
        return false;
    ci->root = g_strconcat(api ? api : ci->origin, api ? "" : "/api/v3", "/repos/", parts->pdata[1], NULL);
    ci->group = g_strdup(parts->pdata[3]);
    ci->pipeline = g_strdup(parts->pdata[4]);
    ci->attempt = g_strdup(parts->pdata[5]);
    ci->run = g_strdup(parts->pdata[6]);
    return true;
}

static bool connect_to_api(PtCi *ci, GError **error)
{
    PtCiAccess access = {.token_variables = PT_NAMES("PORTENT_GITHUB_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"),
                         .home_variables = API_VARIABLES,
                         .default_home = PUBLIC_API,
                         .per_second = 14}; /* 900 a minute are allowed */
    g_autoptr(json_t) repository = pt_ci_connect(ci, &access, error) ? pt_ci_get(ci, error, "%s", "") : NULL;
    g_autoptr(json_t) workflows =
        repository ? pt_ci_get_pages(ci, "/actions/workflows", "workflows", G_MAXINT, error) : NULL;
    ci->default_branch = g_strdup(pt_ci_text(repository, "default_branch"));
    ci->workflows = json_object();
    for (size_t i = 0; i < json_array_size(workflows); i++) {
        g_autofree char *id = pt_ci_id(json_array_get(workflows, i), "id");
        json_object_set(ci->workflows, id, json_array_get(workflows, i));
    }
    return workflows;
}

/* A run's own name is whatever `run-name` made it. */
static const char *workflow_name(const PtCi *ci, const json_t *workflow_run)
{
    g_autofree char *id = pt_ci_id(workflow_run, "workflow_id");
    const char *name = pt_ci_text(json_object_get(ci->workflows, id), "name");
    return name ? name : pt_ci_text(workflow_run, "name");
}

static void read_state(PtCiRun *run)
{
    const char *conclusion = pt_ci_text(run->facts, "conclusion");
    if (g_strcmp0(pt_ci_text(run->facts, "status"), "completed") == 0)
        run->result = g_strdup(conclusion ? conclusion : "unknown");
    run->context->attempt = (int)CLAMP(json_integer_value(json_object_get(run->facts, "run_attempt")), 1, G_MAXINT);
    run->context->url = g_strdup(pt_ci_text(run->facts, "html_url"));
}

static bool is_for_pull_request(const json_t *workflow_run)
{
    const char *event = pt_ci_text(workflow_run, "event");
    return event && g_str_has_prefix(event, "pull_request");
}

/* A run lists every open request from its branch, also those into other repositories, and none from a fork. */
static void read_branch(PtCiRun *entry)
{
    const json_t *facts = entry->facts, *repository = pt_json_at(facts, "repository.id");
    const char *branch = pt_ci_text(facts, "head_branch"), *owner = pt_ci_text(facts, "head_repository.owner.login");
    bool ours = !is_for_pull_request(facts) && !pt_github_event_is_indirect(pt_ci_text(facts, "event")) &&
                json_equal(repository, pt_json_at(facts, "head_repository.id"));
    entry->context->branch =
        ours && branch ? g_strdup(branch) : g_strconcat(owner ? owner : "", ":", branch, NULL); /* no ref has a colon */
    const json_t *requests = is_for_pull_request(facts) ? json_object_get(facts, "pull_requests") : NULL;
    for (size_t i = 0; i < json_array_size(requests) && !entry->context->pull_request; i++)
        if (json_equal(repository, pt_json_at(json_array_get(requests, i), "base.repo.id")))
            pt_ci_run_set_pull_request(entry, pt_ci_id(json_array_get(requests, i), "number"));
}

static PtCiRun *read_entry(const PtCi *ci, json_t *facts)
{
    PtCiRun *entry = pt_ci_run_new(ci, facts);
    read_state(entry);
    read_branch(entry);
    entry->context->job = g_strdup(workflow_name(ci, facts));
    entry->context->run = pt_ci_id(facts, "id");
    entry->context->commit = g_strdup(pt_ci_text(facts, "head_sha"));
    entry->key = entry->context->run ? g_strdup_printf("%s/%d", entry->context->run, entry->context->attempt) : NULL;
    entry->started_at = pt_ci_time(facts, "created_at");
    return entry;
}

/* The latest request from the run's branch that was open by then. A token may lack the right to ask. */
static char *look_up_pull_request(PtCi *ci, const PtCiRun *entry)
{
    if (entry->context->pull_request || !is_for_pull_request(entry->facts) || *entry->context->branch == ':')
        return g_strdup(entry->context->pull_request);
    g_autofree char *head = g_uri_escape_string(entry->context->branch, NULL, FALSE);
    g_autoptr(json_t) requests = pt_ci_get(ci, NULL, "/pulls?state=all&per_page=100&head=%s", head);
    for (size_t i = 0; i < json_array_size(requests); i++)
        if (pt_ci_time(json_array_get(requests, i), "created_at") <= entry->started_at)
            return pt_ci_id(json_array_get(requests, i), "number");
    return NULL;
}

/* A job that ran out of time is "cancelled" too, and only an annotation tells. A token may lack the right to ask. */
static bool timed_out(PtCi *ci, const PtCiRun *run)
{
    if (g_strcmp0(run->result, "cancelled") != 0 || run->ended_at - run->started_at < G_TIME_SPAN_MINUTE)
        return false;
    g_autoptr(json_t) notes = pt_ci_get(ci, NULL, "/check-runs/%s/annotations?per_page=100", run->key);
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *message = pt_ci_text(json_array_get(notes, i), "message");
        if (message && strstr(message, "exceeded the maximum execution time"))
            return true;
    }
    return false;
}

static PtCiRun *read_job(PtCi *ci, const PtCiRun *entry, json_t *facts, const char *pull_request)
{
    PtCiRun *run = pt_ci_run_new(ci, facts);
    const char *name = pt_ci_text(facts, "name"); /* holds the matrix leg */
    read_state(run);
    run->context->job = name ? pt_job_name(entry->context->job, name, NULL) : NULL;
    run->context->run = g_strdup(entry->context->run);
    run->context->branch = g_strdup(entry->context->branch);
    run->context->commit = g_strdup(entry->context->commit);
    pt_ci_run_set_pull_request(run, g_strdup(pull_request));
    if (is_for_pull_request(entry->facts))
        run->context->source_branch = g_strdup(pt_ci_text(entry->facts, "head_branch"));
    run->key = pt_ci_id(facts, "id");
    run->started_at = pt_ci_time(facts, "started_at");
    run->ended_at = pt_ci_time(facts, "completed_at");
    run->log_url = g_strconcat(ci->root, "/actions/jobs/", run->key, "/logs", NULL);
    if (run->key && timed_out(ci, run)) {
        g_free(run->result);
        run->result = g_strdup("timed_out");
    }
    return run;
}

/* "Re-run failed jobs" lists the others again under the new attempt, with their old times. */
static bool is_copy(const json_t *jobs, const json_t *job)
{
    json_int_t attempt = json_integer_value(json_object_get(job, "run_attempt"));
    for (size_t i = 0; attempt > 1 && i < json_array_size(jobs); i++) {
        const json_t *other = json_array_get(jobs, i);
        if (json_integer_value(json_object_get(other, "run_attempt")) < attempt &&
            json_equal(json_object_get(other, "name"), json_object_get(job, "name")) &&
            json_equal(json_object_get(other, "started_at"), json_object_get(job, "started_at")))
            return true;
    }
    return false;
}

static bool expand(PtCi *ci, const PtCiRun *entry, GPtrArray *runs, GError **error)
{
    g_autofree char *path = g_strdup_printf("/actions/runs/%s/jobs?filter=all", entry->context->run);
    g_autoptr(json_t) jobs = pt_ci_get_pages(ci, path, "jobs", G_MAXINT, error);
    g_autofree char *pull_request = jobs ? look_up_pull_request(ci, entry) : NULL;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        g_autoptr(PtCiRun) run = read_job(ci, entry, json_array_get(jobs, i), pull_request);
        if (g_strcmp0(run->result, "skipped") != 0 && !is_copy(jobs, run->facts) &&
            (!ci->only_job || g_strcmp0(ci->only_job, run->context->job) == 0))
            g_ptr_array_add(runs, g_steal_pointer(&run));
    }
    return jobs;
}

static PtCiRun *get_entry(PtCi *ci, GError **error)
{
    g_autoptr(json_t) facts = pt_ci_get(ci, error, "/actions/runs/%s", ci->pipeline);
    return facts ? read_entry(ci, facts) : NULL;
}

static PtCiRun *find_failed_job(PtCi *ci, const PtCiRun *entry, GError **error)
{
    g_autoptr(GPtrArray) runs = pt_ci_runs_new();
    if (!expand(ci, entry, runs, error))
        return NULL;
    gint64 attempt = ci->attempt ? g_ascii_strtoll(ci->attempt, NULL, 10) : entry->context->attempt;
    for (guint i = 0; i < runs->len; i++) {
        const PtCiRun *run = runs->pdata[i];
        if (run->context->attempt == attempt && run->result &&
            g_strv_contains(PT_NAMES("failure", "timed_out"), run->result))
            return g_ptr_array_steal_index(runs, i);
    }
    pt_error_set(error, PT_ERROR_NOT_FOUND, "no job of run %s has failed; give the address of one job", ci->pipeline);
    return NULL;
}

static PtCiRun *find(PtCi *ci, GError **error)
{
    if (!ci->pipeline) {
        pt_error_set(error, PT_ERROR_USAGE, "give the address of one run or job, under /actions/runs");
        return NULL;
    }
    g_autoptr(PtCiRun) entry = get_entry(ci, error);
    if (entry && !ci->run)
        return find_failed_job(ci, entry, error);
    g_autoptr(json_t) job = entry ? pt_ci_get(ci, error, "/actions/jobs/%s", ci->run) : NULL;
    g_autofree char *pull_request = job ? look_up_pull_request(ci, entry) : NULL;
    return job ? read_job(ci, entry, job, pull_request) : NULL;
}

/* A run's page stands for its workflow's history, and a job's page for that job's. */
static bool narrow(PtCi *ci, GError **error)
{
    g_autoptr(PtCiRun) entry = get_entry(ci, error);
    g_autoptr(PtCiRun) job = entry && ci->run ? find(ci, error) : NULL;
    if (!entry || (ci->run && !job))
        return false;
    ci->group = pt_ci_id(entry->facts, "workflow_id");
    ci->only_job = job ? g_strdup(job->context->job) : NULL;
    return true;
}

static bool list(PtCi *ci, size_t limit, GPtrArray *entries, GError **error)
{
    if (ci->pipeline && !narrow(ci, error))
        return false;
    g_autofree char *path =
        ci->group ? g_strconcat("/actions/workflows/", ci->group, "/runs", NULL) : g_strdup("/actions/runs");
    g_autoptr(json_t) listed = pt_ci_get_pages(ci, path, "workflow_runs", limit, error);
    for (size_t i = 0; i < json_array_size(listed); i++)
        g_ptr_array_add(entries, read_entry(ci, json_array_get(listed, i)));
    return listed;
}

const PtCiService pt_ci_github = {
    .name = "github",
    .default_limit = 200, /* each has many jobs, and a job's own token gets 1,000 requests an hour */
    .recognise = recognise,
    .connect = connect_to_api,
    .list = list,
    .find = find,
    .expand = expand,
};
