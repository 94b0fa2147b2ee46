#include "app/dashboard/figures.h"

#include "app/dashboard/run_list.h"
#include "base/dates.h"
#include "logs/runs/aliases.h"
#include "logs/runs/recurrence.h"
#include "logs/runs/tallies.h"

#include <math.h>

static int64_t first_of(int64_t days)
{
    return pt_day_of(g_get_real_time()) - days + 1;
}

static json_t *describe_day(int64_t day)
{
    char text[PT_DATE_SIZE];
    pt_date_format((double)day * 86400, text);
    return json_stringn(text, strcspn(text, "T"));
}

static double minutes(int64_t microseconds)
{
    return round(100 * (double)microseconds / G_TIME_SPAN_MINUTE) / 100;
}

static json_t *describe_tally(const PtAlertTally *tally)
{
    return json_pack("{sI sI sI sI sI sI sI sf sf}", "runs", (json_int_t)pt_alert_tally_runs(tally), "passed",
                     (json_int_t)tally->passed, "failed", (json_int_t)tally->caught + tally->missed, "caught",
                     (json_int_t)tally->caught, "missed", (json_int_t)tally->missed, "false_alarms",
                     (json_int_t)tally->false_alarms, "stopped", (json_int_t)tally->stopped, "minutes_saved",
                     minutes(tally->saved), "minutes_savable", minutes(tally->savable));
}

json_t *pt_job_figures_load(PtStore *store, const char *project, const char *job, int64_t days, GError **error)
{
    g_autofree char *name = NULL;
    if (job && !(name = pt_alias_resolve(store, project, job, error)))
        return NULL;
    int64_t first_day = first_of(days);
    g_autofree PtAlertTally *by_day = g_new(PtAlertTally, days);
    g_autoptr(GArray) by_job = pt_tallies_by_job(store, project, name, first_day, error);
    if (!by_job || !pt_tallies_by_day(store, project, name, first_day, days, by_day, error))
        return NULL;

    PtAlertTally total = {0};
    json_t *jobs = json_array(), *trend = json_array();
    for (guint i = 0; i < by_job->len; i++) {
        const PtJobTally *one = &g_array_index(by_job, PtJobTally, i);
        pt_alert_tally_add(&total, &one->tally);
        json_array_append_new(
            jobs, json_pack("{so so}", "job", pt_json_text(one->job), "tally", describe_tally(&one->tally)));
    }
    for (int64_t i = 0; i < days; i++)
        json_array_append_new(
            trend, json_pack("{so so}", "day", describe_day(first_day + i), "tally", describe_tally(&by_day[i])));
    return json_pack("{sI so so so}", "days", (json_int_t)days, "total", describe_tally(&total), "jobs", jobs, "trend",
                     trend);
}

static json_t *describe_recurrence(const PtRecurrence *found, const PtRun *latest, const PtRunGlance *glance)
{
    return json_pack("{so so sI so sI so}", "signature", json_sprintf("%016" G_GINT64_MODIFIER "x", found->signature),
                     "text", pt_json_text(glance->cause), "runs", (json_int_t)found->runs, "first_day",
                     describe_day(pt_day_of(found->first_started_at)), "line", (json_int_t)glance->cause_line, "latest",
                     pt_run_describe(latest, glance));
}

json_t *pt_recurring_failures_load(PtStore *store, const char *project, int64_t days, int64_t limit, GError **error)
{
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(store, error); /* so that each has its latest run */
    g_autoptr(GArray) found =
        snapshot ? pt_recurrences_find(store, project, first_of(days) * G_TIME_SPAN_DAY, limit, error) : NULL;
    g_autoptr(GPtrArray) latest = g_ptr_array_new_with_free_func((GDestroyNotify)pt_run_free);
    for (guint i = 0; found && i < found->len; i++) {
        uint64_t signature = g_array_index(found, PtRecurrence, i).signature;
        GPtrArray *one = pt_runs_with_cause(store, project, signature, NULL, 1, NULL, error);
        if (!one)
            return NULL;
        g_ptr_array_extend_and_steal(latest, one);
    }
    g_autoptr(GArray) glances = found ? pt_runs_glance(store, (PtRun **)latest->pdata, latest->len, error) : NULL;
    if (!glances)
        return NULL;
    json_t *failures = json_array();
    for (guint i = 0; i < latest->len; i++)
        json_array_append_new(failures, describe_recurrence(&g_array_index(found, PtRecurrence, i), latest->pdata[i],
                                                            &g_array_index(glances, PtRunGlance, i)));
    return json_pack("{sI so}", "days", (json_int_t)days, "failures", failures);
}
