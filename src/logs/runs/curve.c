/* The probability curve, stored step by step. */
#include "logs/runs/run_rows.h"

#include <math.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN && sizeof(PtVerdictPoint) == 16);

enum {
    MOST_POINTS = 2048
};

#define LEAST_CHANGE 0.005F

void pt_curve_extend(GArray *curve, PtVerdictPoint point)
{
    if (curve->len &&
        fabsf(point.probability - g_array_index(curve, PtVerdictPoint, curve->len - 1).probability) < LEAST_CHANGE)
        return;
    if (curve->len == MOST_POINTS) {
        for (guint i = 0; i < MOST_POINTS / 2; i++)
            g_array_index(curve, PtVerdictPoint, i) = g_array_index(curve, PtVerdictPoint, 2 * i);
        g_array_set_size(curve, MOST_POINTS / 2);
    }
    g_array_append_val(curve, point);
}

size_t pt_curve_thin(const PtVerdictPoint *points, size_t count, PtVerdictPoint *kept, size_t room)
{
    for (size_t i = 0; i < MIN(count, room); i++)
        kept[i] = points[count <= room ? i : i * (count - 1) / (room - 1)];
    return MIN(count, room);
}

GBytes *pt_curve_encode(const PtVerdictPoint *points, size_t count)
{
    PtVerdictPoint *kept = g_new(PtVerdictPoint, MIN(count, MOST_POINTS));
    return count ? g_bytes_new_take(kept, pt_curve_thin(points, count, kept, MOST_POINTS) * sizeof *kept) : NULL;
}

GArray *pt_run_load_curve(PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(GArray) curve = g_array_new(FALSE, FALSE, sizeof(PtVerdictPoint));
    g_autoptr(PtQuery) query = pt_store_query(
        store, "SELECT curve, lines, started_at FROM run_steps WHERE project = ?1 AND run_id = ?2 ORDER BY step",
        PT_VALUES(PT_RUN_KEY(run)));
    for (int64_t earlier_lines = 0; pt_query_next(query); earlier_lines += pt_query_int(query, 1)) {
        size_t size = 0;
        const char *bytes = pt_query_blob(query, 0, &size);
        for (size_t at = 0; at + sizeof(PtVerdictPoint) <= size; at += sizeof(PtVerdictPoint)) {
            PtVerdictPoint point;
            memcpy(&point, bytes + at, sizeof point);
            point.line += earlier_lines;
            point.seconds += (float)(pt_query_int(query, 2) - run->started_at) / G_USEC_PER_SEC;
            g_array_append_val(curve, point);
        }
    }
    return pt_query_check(query, error) ? g_steal_pointer(&curve) : NULL;
}
