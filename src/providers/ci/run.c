/* Runs, and reading the records that they come from. */
#include "base/dates.h"
#include "providers/ci/service.h"

#include <string.h>

/* A runner may still be uploading the log of a job that has ended. */
#define UPLOAD_MICROSECONDS (15 * G_TIME_SPAN_MINUTE)

const char *pt_ci_text(const json_t *json, const char *path)
{
    const char *text = pt_json_string_at(json, path);
    return text && *text ? text : NULL;
}

char *pt_ci_id(const json_t *json, const char *path)
{
    const json_t *id = pt_json_at(json, path);
    return json_is_integer(id) ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(id))
                               : g_strdup(pt_ci_text(json, path));
}

int64_t pt_ci_time(const json_t *json, const char *path)
{
    const char *text = pt_ci_text(json, path);
    double seconds = 0;
    return text && pt_date_parse_iso(text, strlen(text), &seconds) ? (int64_t)(seconds * G_USEC_PER_SEC) : 0;
}

GPtrArray *pt_ci_match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!text || !g_regex_match(regex, text, 0, &match))
        return NULL;
    GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i <= g_regex_get_capture_count(regex); i++) {
        g_autofree char *group = g_match_info_fetch(match, i);
        g_ptr_array_add(groups, group && *group ? g_steal_pointer(&group) : NULL);
    }
    return groups;
}

PtCiRun *pt_ci_run_new(const PtCi *ci, json_t *facts)
{
    PtCiRun *run = g_new0(PtCiRun, 1);
    run->context = g_new0(PtRunContext, 1);
    run->context->system = g_strdup(ci->service->name);
    run->context->attempt = 1;
    run->facts = json_incref(facts);
    return run;
}

void pt_ci_run_free(PtCiRun *run)
{
    if (!run)
        return;
    pt_context_free(run->context);
    g_free(run->key);
    g_free(run->result);
    g_free(run->log_url);
    json_decref(run->facts);
    g_free(run);
}

static void free_run(void *run)
{
    pt_ci_run_free(run);
}

GPtrArray *pt_ci_runs_new(void)
{
    return g_ptr_array_new_with_free_func(free_run);
}

void pt_ci_run_set_pull_request(PtCiRun *run, char *number)
{
    if (!number)
        return;
    g_free(run->context->pull_request);
    g_free(run->context->branch);
    run->context->pull_request = number;
    run->context->branch = pt_pull_request_branch(number);
}

bool pt_ci_log_may_come(const PtCiRun *run)
{
    return !run->result || (run->log_url && g_get_real_time() - run->ended_at < UPLOAD_MICROSECONDS);
}
