#include "server/live/announce.h"

#include "server/events.h"

enum {
    /* In bytes. Escaping makes a byte up to six, and an event must stay small. */
    LONGEST_NAME = 180,
    LONGEST_LINE = 400,
};

static json_t *shorten(const char *text, size_t longest)
{
    const char *end = NULL;
    if (!text)
        return json_null();
    g_utf8_validate_len(text, strnlen(text, longest), &end);
    return json_stringn(text, (size_t)(end - text));
}

static json_t *name_run(const char *project, const char *id, const char *job, const char *name, const char *branch)
{
    return json_pack("{s:s, s:s, s:o, s:o, s:o}", "project", project, "run", id, "job", shorten(job, LONGEST_NAME),
                     "name", shorten(name, LONGEST_NAME), "branch", shorten(branch, LONGEST_NAME));
}

static void announce(PtServer *server, const char *project, const char *name, json_t *run, json_t *details)
{
    json_object_update_new(run, details);
    pt_events_publish(server, project, name, run);
}

void pt_live_announce_start(PtServer *server, const PtRun *run)
{
    announce(server, run->project, "started", name_run(run->project, run->id, run->job, run->name, run->branch),
             json_pack("{s:o, s:i}", "commit", shorten(run->commit, LONGEST_NAME), "step", run->steps));
}

void pt_live_announce_alert(PtServer *server, const PtRun *run, int64_t line, double probability, const char *text)
{
    announce(server, run->project, "alert", name_run(run->project, run->id, run->job, run->name, run->branch),
             json_pack("{s:I, s:f, s:o}", "line", (json_int_t)line, "probability", probability, "text",
                       shorten(text, LONGEST_LINE)));
}

void pt_live_announce_arrival(PtServer *server, const PtArrival *arrival)
{
    const PtParcel *parcel = &arrival->parcel;
    const PtRunContext *context = parcel->opening;
    const PtRun *run = arrival->alerted;
    if (arrival->opened)
        announce(server, parcel->project, "started",
                 name_run(parcel->project, parcel->run_id, context->job, context->run, context->branch),
                 json_pack("{s:o, s:i}", "commit", shorten(context->commit, LONGEST_NAME), "step", parcel->step));
    if (!run)
        return;
    const char *text = parcel->alert_lines ? g_array_index(parcel->alert_lines, PtRunCause, 0).text : NULL;
    pt_live_announce_alert(server, run, parcel->earlier_lines + parcel->alert_line, parcel->probability, text);
}

void pt_live_announce_end(PtServer *server, const PtRun *run)
{
    announce(server, run->project, "ended", name_run(run->project, run->id, run->job, run->name, run->branch),
             json_pack("{s:s, s:I}", "outcome", pt_outcome_name(run->outcome), "lines", (json_int_t)run->lines));
}
