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

/* Takes `details`. */
static void announce(PtServer *server, const char *name, const PtRun *run, json_t *details)
{
    json_t *event = json_pack("{s:s, s:s, s:o, s:o, s:o}", "project", run->project, "run", run->id, "job",
                              shorten(run->job, LONGEST_NAME), "name", shorten(run->name, LONGEST_NAME), "branch",
                              shorten(run->branch, LONGEST_NAME));
    json_object_update_new(event, details);
    pt_events_publish(server, run->project, name, event);
}

static void announce_opening(PtServer *server, const PtParcel *parcel)
{
    const PtRunContext *context = parcel->opening;
    PtRun run = {.project = (char *)parcel->project,
                 .job = context->job,
                 .name = context->run,
                 .branch = context->branch,
                 .commit = context->commit,
                 .steps = parcel->step};
    g_strlcpy(run.id, parcel->run_id, sizeof run.id);
    pt_live_announce_start(server, &run);
}

void pt_live_announce_start(PtServer *server, const PtRun *run)
{
    announce(server, "started", run,
             json_pack("{s:o, s:i}", "commit", shorten(run->commit, LONGEST_NAME), "step", run->steps));
}

void pt_live_announce_alert(PtServer *server, const PtRun *run, int64_t line, double probability, const char *text)
{
    announce(server, "alert", run,
             json_pack("{s:I, s:f, s:o}", "line", (json_int_t)line, "probability", probability, "text",
                       shorten(text, LONGEST_LINE)));
}

void pt_live_announce_arrival(PtServer *server, const PtArrival *arrival)
{
    const PtParcel *parcel = &arrival->parcel;
    const PtRun *run = arrival->alerted;
    if (arrival->opened)
        announce_opening(server, parcel);
    if (!run)
        return;
    const char *text = parcel->alert_lines ? g_array_index(parcel->alert_lines, PtRunCause, 0).text : NULL;
    pt_live_announce_alert(server, run, parcel->earlier_lines + parcel->alert_line, parcel->probability, text);
}

void pt_live_announce_end(PtServer *server, const PtRun *run)
{
    announce(server, "ended", run,
             json_pack("{s:s, s:I}", "outcome", pt_outcome_name(run->outcome), "lines", (json_int_t)run->lines));
}
