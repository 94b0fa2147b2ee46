/* Zuul. Logs and artifacts are on another server, which each site sets up in its own way. */
#include "providers/ci/service.h"

#include <string.h>

enum {
    PAGE = 100
};

/* A site with one tenant leaves "/t/TENANT" out. */
static bool recognise(PtCi *ci)
{
    g_autoptr(GPtrArray) parts = pt_ci_match(
        "^((?:(?!/job/).)*?)(?:/t/([^/]+))?(?:/builds$|/build/([0-9a-f]{32})|(?(2)/job/([^/]+)$|(?!)))", ci->path);
    if (!parts)
        return false;
    const char *prefix = parts->pdata[1], *tenant = parts->pdata[2];
    ci->root = g_strconcat(ci->origin, prefix ? prefix : "", tenant ? "/api/tenant/" : "/api", tenant, NULL);
    ci->run = g_strdup(parts->pdata[3]);
    ci->only_job = g_uri_unescape_string(parts->pdata[4], NULL);
    return true;
}

static bool connect_to_api(PtCi *ci, GError **error)
{
    PtCiAccess access = {.token_variables = PT_NAMES("PORTENT_ZUUL_TOKEN", "ZUUL_TOKEN"),
                         .home_variables = PT_NAMES("PORTENT_ZUUL_URL")};
    return pt_ci_connect(ci, &access, error);
}

/* Before Zuul 10 these members were the build's own. */
static const json_t *ref_of(const json_t *build)
{
    const json_t *ref = json_object_get(build, "ref");
    return json_is_object(ref) ? ref : build;
}

static PtCiRun *read_build(const PtCi *ci, json_t *facts)
{
    PtCiRun *run = pt_ci_run_new(ci, facts);
    const json_t *ref = ref_of(facts);
    const char *branch = pt_ci_text(ref, "branch"), *logs = pt_ci_text(facts, "log_url");
    g_autoptr(GPtrArray) pushed = pt_ci_match("^(?:refs/heads/)?(.+)", pt_ci_text(ref, "ref"));
    g_autoptr(GPtrArray) site = pt_ci_match("^(.*)/api(?:/tenant(/[^/]+))?$", ci->root);
    run->key = g_strdup(pt_ci_text(facts, "uuid"));
    run->context->pipeline = g_strdup(pt_ci_text(facts, "buildset.uuid"));
    run->context->job = g_strdup(pt_ci_text(facts, "job_name"));
    run->context->run = g_strdup(run->key);
    run->context->branch = g_strdup(branch || !pushed ? branch : pushed->pdata[1]);
    run->context->commit = g_strdup(pt_ci_text(ref, "newrev"));
    run->context->url = g_strconcat(site->pdata[1], site->pdata[2] ? "/t" : "", site->pdata[2] ? site->pdata[2] : "",
                                    "/build/", run->key, NULL);
    pt_ci_run_set_pull_request(run, pt_ci_id(ref, "change"));
    run->result = g_strdup(pt_ci_text(facts, "result"));
    run->started_at = pt_ci_time(facts, "start_time");
    run->ended_at = pt_ci_time(facts, "end_time");
    if (pt_ci_is_address(logs))
        run->log_url = g_strconcat(logs, g_str_has_suffix(logs, "/") ? "" : "/", "job-output.txt", NULL);
    return run;
}

static PtCiRun *find(PtCi *ci, GError **error)
{
    if (!ci->run) {
        pt_error_set(error, PT_ERROR_USAGE, "give the address of one build, under /build");
        return NULL;
    }
    g_autoptr(json_t) build = pt_ci_get(ci, error, "/build/%s", ci->run);
    return build ? read_build(ci, build) : NULL;
}

static void add_filter(GString *filters, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(filters, "&%s=", name);
    g_string_append_uri_escaped(filters, value, NULL, FALSE);
}

/* Those of the builds page, but not its result: a history needs passes and failures alike. */
static void add_page_filters(PtCi *ci, GString *filters)
{
    GUriParamsIter iterator;
    g_uri_params_iter_init(&iterator, ci->query ? ci->query : "", -1, "&", G_URI_PARAMS_WWW_FORM);
    for (char *name, *value; g_uri_params_iter_next(&iterator, &name, &value, NULL); g_free(name), g_free(value))
        if (g_strv_contains(PT_NAMES("job_name", "project", "branch", "pipeline", "change"), name))
            add_filter(filters, name, value);
}

static bool list(PtCi *ci, size_t limit, GPtrArray *entries, GError **error)
{
    g_autoptr(GString) filters = g_string_new(NULL);
    g_autoptr(PtCiRun) named = ci->run ? pt_ci_find(ci, error) : NULL;
    if (ci->run && !named)
        return false;
    if (named) {
        ci->only_job = g_strdup(named->context->job);
        add_filter(filters, "project", pt_ci_text(ref_of(named->facts), "project"));
    }
    add_filter(filters, "job_name", ci->only_job);
    add_page_filters(ci, filters);
    for (size_t skip = 0; skip < limit; skip += PAGE) {
        g_autoptr(json_t) builds = pt_ci_get(ci, error, "/builds?limit=%d&skip=%zu%s", PAGE, skip, filters->str);
        if (!builds)
            return false;
        for (size_t i = 0; i < json_array_size(builds); i++)
            if (g_strcmp0(pt_ci_text(json_array_get(builds, i), "result"), "SKIPPED") != 0)
                g_ptr_array_add(entries, read_build(ci, json_array_get(builds, i)));
        if (json_array_size(builds) != PAGE)
            break;
    }
    return true;
}

static bool add_reports(PtCi *ci, const PtCiRun *run, GPtrArray *reports, GError **error)
{
    const json_t *artifacts = json_object_get(run->facts, "artifacts");
    for (size_t i = 0; i < json_array_size(artifacts); i++) {
        const char *url = pt_ci_text(json_array_get(artifacts, i), "url");
        if (!pt_ci_is_address(url) ||
            !g_regex_match_simple("(unit|test)[^/]*\\.xml(\\.gz)?$", url, G_REGEX_CASELESS, 0))
            continue;
        GBytes *report = pt_ci_download(ci, url, error);
        if (!report)
            return false;
        g_ptr_array_add(reports, report);
    }
    return true;
}

const PtCiService pt_ci_zuul = {
    .name = "zuul",
    .default_limit = 1000,
    .recognise = recognise,
    .connect = connect_to_api,
    .list = list,
    .find = find,
    .reports = add_reports,
    .log_suffix = ".gz",
};
