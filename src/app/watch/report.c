#include "app/watch/report.h"

#include "app/causes_json.h"
#include "base/text.h"
#include "base/units.h"
#include "logs/cause/render.h"

#include <inttypes.h>
#include <math.h>

enum {
    LINE_WIDTH = 160,
    HIGHEST_SHOWN_PERCENT = 99
};

static void render_alert(const PtAlert *alert, GString *out)
{
    int percent = MIN((int)lround(100 * alert->probability), HIGHEST_SHOWN_PERCENT);
    g_string_append_printf(out, "portent: this run %s fail (%d%%)", percent >= 50 ? "is likely to" : "may", percent);
    if (alert->kind == PT_EVIDENCE_SILENCE)
        g_string_append_printf(out, ": silent for %s, where %s is usual", pt_duration_format(alert->waited).text,
                               pt_duration_format(alert->usual).text);
    if (alert->kind == PT_EVIDENCE_OVERRUN)
        g_string_append_printf(out, ": running for %s, where %s is usual", pt_duration_format(alert->waited).text,
                               pt_duration_format(alert->usual).text);
    if (alert->kind != PT_EVIDENCE_OVERRUN && alert->seconds_left >= 1)
        g_string_append_printf(out, "; the job usually has %s left", pt_duration_format(alert->seconds_left).text);
    g_string_append_c(out, '\n');

    for (const PtAlertLine *line = alert->lines; line < alert->lines + alert->line_count; line++) {
        g_string_append_printf(out, "  line %" PRIu64 " | ", line->number);
        pt_text_append_safe(out, line->text, -1, LINE_WIDTH);
        if (line->reason)
            g_string_append_printf(out, "  (%s)", line->reason);
        g_string_append_c(out, '\n');
    }
}

static void render_end(const PtWatchEvent *event, GString *out)
{
    if (event->causes) {
        g_string_append(out, "portent: ");
        pt_causes_render(event->causes, false, out);
    }
    if (event->precedents)
        pt_precedents_render(event->precedents, out);
}

void pt_watch_event_render(const PtWatchEvent *event, GString *out)
{
    if (event->kind == PT_WATCH_ALERT) {
        render_alert(event->alert, out);
    } else if (event->kind == PT_WATCH_END) {
        render_end(event, out);
    } else if (event->kind == PT_WATCH_TROUBLE) {
        g_string_append(out, "portent: ");
        pt_text_append_safe(out, event->trouble, -1, 0);
        g_string_append_c(out, '\n');
    }
}

static void add_alert(json_t *object, const PtAlert *alert)
{
    static const char *const kinds[] = {
        [PT_EVIDENCE_LINE] = "line", [PT_EVIDENCE_SILENCE] = "silence", [PT_EVIDENCE_OVERRUN] = "overrun"};
    json_t *lines = json_array();
    for (const PtAlertLine *line = alert->lines; line < alert->lines + alert->line_count; line++)
        json_array_append_new(lines, json_pack("{sI so so}", "line", (json_int_t)line->number, "text",
                                               pt_json_text(line->text), "reason", pt_json_text(line->reason)));
    json_object_set_new(object, "evidence", json_string(kinds[alert->kind]));
    json_object_set_new(object, "lines", lines);
    json_object_set_new(object, "seconds_left", pt_json_number(alert->seconds_left));
    if (alert->kind != PT_EVIDENCE_LINE) {
        json_object_set_new(object, "waited", pt_json_number(alert->waited));
        json_object_set_new(object, "usual", pt_json_number(alert->usual));
    }
}

static void add_end(json_t *object, const PtWatchEvent *event)
{
    json_object_set_new(object, "outcome", json_string(pt_outcome_name(event->outcome)));
    json_object_set_new(object, "alert_line",
                        event->alert ? json_integer((json_int_t)event->alert->line) : json_null());
    json_object_set_new(object, "causes", event->causes ? pt_causes_to_json(event->causes) : json_array());
    json_object_set_new(object, "earlier", event->precedents ? pt_precedents_to_json(event->precedents) : json_array());
}

json_t *pt_watch_event_to_json(const PtWatchEvent *event)
{
    static const char *const names[] = {[PT_WATCH_START] = "start",
                                        [PT_WATCH_PROGRESS] = "progress",
                                        [PT_WATCH_ALERT] = "alert",
                                        [PT_WATCH_TROUBLE] = "warning",
                                        [PT_WATCH_END] = "end"};
    json_t *object = json_object();
    json_object_set_new(object, "event", json_string(names[event->kind]));
    json_object_set_new(object, "job", pt_json_text(event->context->job));
    json_object_set_new(object, "run", pt_json_text(event->run_id));
    json_object_set_new(object, "step", pt_json_text(event->context->step));
    json_object_set_new(object, "line", json_integer((json_int_t)event->line));
    json_object_set_new(object, "seconds", pt_json_number(event->seconds));
    json_object_set_new(object, "probability", pt_json_number(event->probability));
    json_object_set_new(object, "threshold", pt_json_number(event->threshold));
    if (event->kind == PT_WATCH_ALERT)
        add_alert(object, event->alert);
    if (event->kind == PT_WATCH_TROUBLE)
        json_object_set_new(object, "message", pt_json_text(event->trouble));
    if (event->kind == PT_WATCH_END)
        add_end(object, event);
    return object;
}
