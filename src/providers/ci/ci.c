#include "base/compare.h"
#include "providers/ci/service.h"

#include <string.h>

/* The most telling addresses come first: a project may be called "job" or "actions". */
static const PtCiService *const services[] = {&pt_ci_gitlab, &pt_ci_github, &pt_ci_zuul, &pt_ci_jenkins};

bool pt_ci_is_address(const char *text)
{
    return text && g_regex_match_simple("^https?://", text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool split_address(PtCi *ci, const char *address, GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(address));
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_ENCODED, NULL);
    if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri))
        return pt_fail(error, PT_ERROR_USAGE, "that is not a web address; copy it from the browser");
    if (g_uri_get_userinfo(uri))
        return pt_fail(error, PT_ERROR_USAGE,
                       "take the user and password out of the address; tokens come from "
                       "variables such as PORTENT_JENKINS_TOKEN");
    ci->origin = g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri), g_uri_get_port(uri),
                            "", NULL, NULL);
    GString *path = g_string_new(g_uri_get_path(uri));
    g_string_replace(path, " ", "%20", 0);
    while (g_str_has_suffix(path->str, "/"))
        g_string_truncate(path, path->len - 1);
    ci->path = g_string_free(path, FALSE);
    ci->query = g_strdup(g_uri_get_query(uri));
    return true;
}

PtCi *pt_ci_open(const char *address, GError **error)
{
    g_autoptr(PtCi) ci = g_new0(PtCi, 1);
    if (!split_address(ci, address, error))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++) {
        ci->service = services[i];
        if (ci->service->recognise(ci))
            return ci->service->connect(ci, error) ? g_steal_pointer(&ci) : NULL;
    }
    pt_error_set(error, PT_ERROR_USAGE,
                 "cannot tell the CI service of %s%s; give a page under /actions (GitHub), /-/jobs (GitLab), /job/ "
                 "(Jenkins) or /builds (Zuul)",
                 ci->origin, ci->path);
    return NULL;
}

void pt_ci_free(PtCi *ci)
{
    if (!ci)
        return;
    char *strings[] = {ci->origin,  ci->path, ci->query,          ci->root,     ci->group,       ci->pipeline,
                       ci->attempt, ci->run,  ci->default_branch, ci->only_job, ci->token_advice};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    json_decref(ci->workflows);
    pt_http_free(ci->http);
    g_free(ci);
}

const char *pt_ci_root(const PtCi *ci)
{
    return ci->root;
}

const char *pt_ci_default_branch(const PtCi *ci)
{
    return ci->default_branch;
}

const char *pt_ci_only_job(const PtCi *ci)
{
    return ci->only_job;
}

static int compare_starts(const void *a, const void *b)
{
    const PtCiRun *first = *(PtCiRun *const *)a, *second = *(PtCiRun *const *)b;
    return PT_COMPARE(first->started_at, second->started_at);
}

static bool is_whole(const PtCiRun *run)
{
    return run->key && run->context->job && run->context->run;
}

/* Turns the services' order round. Pages shift while they are read, so an entry can come twice. */
static GPtrArray *put_in_order(GPtrArray *listed)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *runs = pt_ci_runs_new();
    for (guint i = listed->len; i-- > 0;) {
        PtCiRun *run = listed->pdata[i];
        if (is_whole(run) && !g_hash_table_contains(seen, run->key)) {
            g_hash_table_add(seen, run->key);
            g_ptr_array_add(runs, g_steal_pointer(&listed->pdata[i]));
        }
    }
    g_ptr_array_sort(runs, compare_starts);
    return runs;
}

GPtrArray *pt_ci_list(PtCi *ci, int64_t limit, GError **error)
{
    size_t most = limit < 0 ? (size_t)ci->service->default_limit : limit ? (size_t)MIN(limit, G_MAXINT) : G_MAXINT;
    g_autoptr(GPtrArray) listed = pt_ci_runs_new();
    pt_http_spare_quota(ci->http);
    if (!ci->service->list(ci, most, listed, error))
        return NULL;
    GPtrArray *entries = put_in_order(listed);
    if (entries->len > most)
        g_ptr_array_remove_range(entries, 0, entries->len - (guint)most);
    return entries;
}

GPtrArray *pt_ci_expand(PtCi *ci, const PtCiRun *entry, GError **error)
{
    if (!ci->service->expand) {
        GPtrArray *itself = g_ptr_array_new();
        g_ptr_array_add(itself, (gpointer)entry);
        return itself;
    }
    g_autoptr(GPtrArray) runs = pt_ci_runs_new();
    return ci->service->expand(ci, entry, runs, error) ? put_in_order(runs) : NULL;
}

PtCiRun *pt_ci_find(PtCi *ci, GError **error)
{
    g_autoptr(PtCiRun) run = ci->service->find(ci, error);
    if (!run || is_whole(run))
        return g_steal_pointer(&run);
    pt_error_set(error, PT_ERROR_UNAVAILABLE, "%s: the reply describes no run; check the address", ci->root);
    return NULL;
}

GBytes *pt_ci_log(PtCi *ci, const PtCiRun *run, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GBytes) log = run->log_url ? pt_ci_download(ci, run->log_url, &failure) : NULL;
    if (ci->service->log_suffix && g_error_matches(failure, PT_ERROR, PT_ERROR_NOT_FOUND)) {
        g_autofree char *url = g_strconcat(run->log_url, ci->service->log_suffix, NULL);
        g_clear_error(&failure);
        log = pt_ci_download(ci, url, &failure);
    }
    if (log && g_bytes_get_size(log)) /* GitLab gives an empty text for a log that is gone */
        return g_steal_pointer(&log);
    if (failure && !g_error_matches(failure, PT_ERROR, PT_ERROR_NOT_FOUND))
        g_propagate_error(error, g_steal_pointer(&failure));
    else
        pt_error_set(error, PT_ERROR_NOT_FOUND, "run %s of %s has no log%s", run->context->run, run->context->job,
                     pt_ci_log_may_come(run) ? " yet; try again when it has ended"
                                             : ": it has expired or never had one");
    return NULL;
}

GPtrArray *pt_ci_reports(PtCi *ci, const PtCiRun *run, GError **error)
{
    g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GError) failure = NULL;
    if (!ci->service->reports || ci->service->reports(ci, run, reports, &failure) ||
        g_error_matches(failure, PT_ERROR, PT_ERROR_NOT_FOUND))
        return g_steal_pointer(&reports);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}
