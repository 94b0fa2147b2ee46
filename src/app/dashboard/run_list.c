#include "app/dashboard/run_list.h"

#include "app/projects.h"
#include "logs/runs/run_rows.h"

#include <math.h>
#include <string.h>

json_t *pt_projects_describe(PtStore *store, GError **error)
{
    g_autoptr(json_t) projects = json_array();
    g_autoptr(GPtrArray) names = pt_project_names(store, error);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        int64_t latest = 0;
        if (!pt_store_select_int(store, "SELECT max(started_at) FROM runs WHERE project = ?1", PT_VALUES(PT_TEXT(name)),
                                 &latest, error))
            return NULL;
        json_array_append_new(projects,
                              json_pack("{so so}", "name", pt_json_text(name), "last_run_at", pt_json_time(latest)));
    }
    return names ? g_steal_pointer(&projects) : NULL;
}

json_t *pt_json_span(int64_t start, int64_t end)
{
    return start && end && end >= start ? json_real(round(((double)end - (double)start) / 1000) / 1000) : json_null();
}

static json_t *describe_alert(const PtRun *run)
{
    return run->alert_at
               ? json_pack("{sI so so}", "line", (json_int_t)run->alert_line, "at", pt_json_time(run->alert_at),
                           "seconds", pt_json_span(run->started_at, run->alert_at))
               : json_null();
}

json_t *pt_run_describe(const PtRun *run, const PtRunGlance *glance)
{
    bool running = glance->running;
    bool has_cause = run->outcome == PT_OUTCOME_FAIL || run->alert_at;
    bool linkable = run->url && (g_str_has_prefix(run->url, "https://") || g_str_has_prefix(run->url, "http://"));
    return json_pack(
        "{so so so si so so so so ss sb sb so so sI sI so so so}", "id", pt_json_text(run->id), "job",
        pt_json_text(run->job), "run", pt_json_text(run->name), "attempt", run->attempt, "branch",
        pt_json_text(run->branch), "commit", pt_json_text(run->commit), "pull_request", pt_json_text(run->pull_request),
        "url", pt_json_text(linkable ? run->url : NULL), "outcome", pt_outcome_name(run->outcome), "running", running,
        "stopped", run->stopped, "started_at", pt_json_time(run->started_at), "duration",
        pt_json_span(run->started_at, running ? g_get_real_time() : run->ended_at), "lines", (json_int_t)run->lines,
        "bytes", (json_int_t)run->bytes, "probability", pt_json_number(glance->probability), "alert",
        describe_alert(run), "cause", pt_json_text(has_cause ? glance->cause : NULL));
}

json_t *pt_run_list_load(PtStore *store, const PtRunFilter *filter, const char *before, GError **error)
{
    PtRunFilter page = *filter;
    page.limit++;
    if (before) {
        char *id = NULL;
        page.before_time = g_ascii_strtoll(before, &id, 10);
        page.before_id = id + 1;
        if (id == before || *id != '_') {
            pt_error_set(error, PT_ERROR_USAGE, "`before` must be the `next` of an earlier page");
            return NULL;
        }
    }
    g_autoptr(GPtrArray) runs = pt_runs_list(store, &page, error);
    g_autoptr(GArray) glances =
        runs ? pt_runs_glance(store, (PtRun **)runs->pdata, MIN(runs->len, filter->limit), error) : NULL;
    if (!glances)
        return NULL;
    g_autoptr(json_t) items = json_array();
    for (guint i = 0; i < glances->len; i++)
        json_array_append_new(items, pt_run_describe(runs->pdata[i], &g_array_index(glances, PtRunGlance, i)));
    const PtRun *last = runs->len > filter->limit ? runs->pdata[filter->limit - 1] : NULL;
    g_autofree char *next = last ? g_strdup_printf("%" G_GINT64_FORMAT "_%s", last->started_at, last->id) : NULL;
    return json_pack("{sO so}", "runs", items, "next", pt_json_text(next));
}
