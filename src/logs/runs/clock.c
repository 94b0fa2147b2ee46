#include "logs/runs/clock.h"

#include "logs/runs/run_rows.h"

#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN && sizeof(PtClockMark) == 16);

#define FINEST_SECONDS 0.1
#define FINEST_SHARE 0.004

void pt_clock_note(GArray *clock, PtClockMark mark)
{
    if (!clock->len || mark.seconds - g_array_index(clock, PtClockMark, clock->len - 1).seconds >=
                           MAX(FINEST_SECONDS, FINEST_SHARE * mark.seconds))
        g_array_append_val(clock, mark);
}

GArray *pt_run_load_clock(PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(GArray) clock = g_array_new(FALSE, FALSE, sizeof(PtClockMark));
    g_autoptr(PtQuery) query =
        pt_store_query(store, "SELECT clock, lines FROM run_steps WHERE project = ?1 AND run_id = ?2 ORDER BY step",
                       PT_VALUES(PT_RUN_KEY(run)));
    bool whole = true;
    for (PtClockMark start = {0}, mark = {0}; whole && pt_query_next(query);) {
        size_t size = 0;
        const char *bytes = pt_query_blob(query, 0, &size);
        whole = size >= sizeof mark;
        for (size_t at = 0; at + sizeof mark <= size; at += sizeof mark) {
            memcpy(&mark, bytes + at, sizeof mark);
            mark = (PtClockMark){start.line + mark.line, start.seconds + mark.seconds};
            g_array_append_val(clock, mark);
        }
        start = (PtClockMark){start.line + pt_query_int(query, 1), mark.seconds};
    }
    if (!whole)
        g_array_set_size(clock, 0);
    return pt_query_check(query, error) ? g_steal_pointer(&clock) : NULL;
}
