#include "app/cause_marks.h"

#include "logs/runs/cause_marks.h"

json_t *pt_cause_marks_json(PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(GArray) marks = pt_cause_marks_list(store, run, error);
    json_t *items = marks ? json_array() : NULL;
    for (guint i = 0; marks && i < marks->len; i++) {
        const PtCauseMark *mark = &g_array_index(marks, PtCauseMark, i);
        json_array_append_new(items, json_pack("{s:I, s:s, s:o, s:o}", "line", (json_int_t)mark->line, "mark",
                                               pt_vote_name(mark->vote), "text", pt_json_text(mark->text), "marked_at",
                                               pt_json_time(mark->marked_at)));
    }
    return items;
}
