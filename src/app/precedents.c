#include "app/precedents.h"

#include "app/team/team.h"
#include "base/text.h"
#include "base/units.h"
#include "logs/runs/recurrence.h"

enum {
    SHORT_COMMIT_LENGTH = 10,
    JOB_WIDTH = 60
};

PtPrecedents *pt_precedents_find(PtStore *store, const char *project, const PtRun *before, const PtCause *cause,
                                 GError **error)
{
    pt_team_want(store, &(PtNeeds){PT_NEED_CAUSE,
                                   .runs = {.job = before ? before->job : NULL, .run = before ? before->id : NULL},
                                   .signature = cause->signature});
    g_autoptr(PtPrecedents) found = g_new0(PtPrecedents, 1);
    found->runs =
        pt_runs_with_cause(store, project, cause->signature, before, PT_SHOWN_PRECEDENTS, &found->total, error);
    if (!found->runs)
        return NULL;
    for (guint i = 0; i < found->runs->len; i++)
        if (!pt_run_find_passing_rerun(store, found->runs->pdata[i], &found->reruns[i], error))
            return NULL;
    return g_steal_pointer(&found);
}

void pt_precedents_free(PtPrecedents *precedents)
{
    if (!precedents)
        return;
    g_clear_pointer(&precedents->runs, g_ptr_array_unref);
    for (size_t i = 0; i < PT_SHOWN_PRECEDENTS; i++)
        pt_run_free(precedents->reruns[i]);
    g_free(precedents);
}

static char *format_start(const PtRun *run, const char *format)
{
    g_autoptr(GDateTime) start =
        run->started_at ? g_date_time_new_from_unix_utc(run->started_at / G_USEC_PER_SEC) : NULL;
    return start ? g_date_time_format(start, format) : NULL;
}

void pt_precedents_render(const PtPrecedents *precedents, GString *out)
{
    if (precedents->total)
        g_string_append_printf(out, "%s earlier %s failed the same way:\n", pt_count_format(precedents->total).text,
                               precedents->total == 1 ? "run" : "runs");
    for (guint i = 0; i < precedents->runs->len; i++) {
        const PtRun *run = precedents->runs->pdata[i];
        g_autofree char *start = format_start(run, " on %F %R UTC");
        g_string_append_printf(out, "  %.*s of ", PT_RUN_ID_SHORT, run->id);
        pt_text_append_safe(out, run->job, -1, JOB_WIDTH);
        g_string_append(out, start ? start : "");
        if (run->commit) {
            g_autofree char *commit = g_strndup(run->commit, SHORT_COMMIT_LENGTH);
            g_string_append(out, ", commit ");
            pt_text_append_safe(out, commit, -1, 0);
        }
        g_string_append(out, precedents->reruns[i] ? "; a rerun of that commit passed\n" : "\n");
    }
}

json_t *pt_precedents_to_json(const PtPrecedents *precedents)
{
    json_t *runs = json_array();
    for (guint i = 0; i < precedents->runs->len; i++) {
        const PtRun *run = precedents->runs->pdata[i];
        g_autofree char *start = format_start(run, "%FT%TZ");
        json_array_append_new(runs, json_pack("{ss so so so sb}", "run", run->id, "job", pt_json_text(run->job),
                                              "started", pt_json_text(start), "commit", pt_json_text(run->commit),
                                              "rerun_passed", precedents->reruns[i] != NULL));
    }
    return runs;
}
