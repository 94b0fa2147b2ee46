#include "changes/mine/carry.h"

#include "changes/mine/state.h"

struct PtCarrier {
    const PtMined *mined;
    GPtrArray *versions; /* runs by change, or NULL */
    GArray *unknown;
    GQueue superseded;  /* changes, oldest first */
    GHashTable *queued; /* the same as a set */
    size_t held;
};

static GArray *runs_new(guint room)
{
    return g_array_sized_new(FALSE, FALSE, sizeof(PtOriginRun), room);
}

static void runs_free(void *runs)
{
    if (runs)
        g_array_unref(runs);
}

static inline void extend(GArray *runs, PtOriginRun run)
{
    PtOriginRun *last = runs->len ? &g_array_index(runs, PtOriginRun, runs->len - 1) : NULL;
    if (run.end <= (last ? last->end : 0))
        return;
    if (last && last->origin == run.origin && last->creator == run.creator)
        last->end = run.end;
    else
        g_array_append_val(runs, run);
}

PtCarrier *pt_carrier_new(const PtMined *mined)
{
    PtCarrier *carrier = g_new(PtCarrier, 1);
    *carrier = (PtCarrier){
        mined, g_ptr_array_new_with_free_func(runs_free), runs_new(1), G_QUEUE_INIT, g_hash_table_new(NULL, NULL), 0};
    extend(carrier->unknown, (PtOriginRun){UINT32_MAX, PT_NO_INDEX, PT_NO_INDEX});
    return carrier;
}

void pt_carrier_free(PtCarrier *carrier)
{
    g_ptr_array_unref(carrier->versions);
    g_array_unref(carrier->unknown);
    g_queue_clear(&carrier->superseded);
    g_hash_table_unref(carrier->queued);
    g_free(carrier);
}

const PtOriginRun *pt_origin_of_line(const GArray *runs, uint32_t line)
{
    guint low = 0, high = runs->len - 1;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(runs, PtOriginRun, middle).end > line)
            high = middle;
        else
            low = middle + 1;
    }
    return &g_array_index(runs, PtOriginRun, low);
}

/* Copies the old lines from `from` up to `to`, which become those from `at`. */
static void keep(GArray *runs, const GArray *old, uint32_t from, uint32_t to, uint32_t at)
{
    if (from >= to)
        return;
    const PtOriginRun *first = pt_origin_of_line(old, from), *last = pt_origin_of_line(old, to - 1);
    guint start = runs->len;
    g_array_append_vals(runs, first, (guint)(last - first + 1));
    for (PtOriginRun *run = &g_array_index(runs, PtOriginRun, start); first <= last; first++, run++)
        run->end = run->end == UINT32_MAX && to == UINT32_MAX ? to : MIN(run->end, to) - from + at;
}

static GArray *apply(const PtMined *mined, const PtBase *base, const GArray *old, uint32_t commit)
{
    bool ignored = mined->commits[commit].flags & PT_COMMIT_IGNORED;
    GArray *runs = runs_new(old->len + 2 * base->n_edits);
    uint32_t old_at = 0, new_at = 0;
    for (uint32_t i = 0; i < base->n_edits; i++) {
        PtEdit edit = PT_COLUMN(mined, EDITS, PtEdit)[base->first_edit + i];
        keep(runs, old, old_at, edit.old_at, new_at);
        old_at = edit.old_at + edit.old_count;
        new_at = edit.new_at + edit.new_count;
        bool rewrites = edit.old_count && (ignored || edit.new_count <= 2 * edit.old_count + 2);
        for (uint32_t line = 0; rewrites && line < edit.new_count; line++) {
            const PtOriginRun *was =
                pt_origin_of_line(old, edit.old_at + (uint32_t)((uint64_t)line * edit.old_count / edit.new_count));
            extend(runs, (PtOriginRun){edit.new_at + line + 1, ignored ? was->origin : commit, was->creator});
        }
        uint32_t writer = ignored ? PT_NO_INDEX : commit;
        extend(runs, (PtOriginRun){new_at, writer, writer});
    }
    keep(runs, old, old_at, UINT32_MAX, new_at);
    return runs;
}

/* A line that is new against the first parent of `merge` may come from the next. Takes over both. */
static GArray *overlay(GArray *first, GArray *next, uint32_t merge)
{
    GArray *runs = runs_new(first->len);
    for (guint i = 0, j = 0; i < first->len && j < next->len;) {
        PtOriginRun a = g_array_index(first, PtOriginRun, i), b = g_array_index(next, PtOriginRun, j);
        PtOriginRun run = a.origin == merge ? b : a;
        run.end = MIN(a.end, b.end);
        extend(runs, run);
        i += a.end == run.end;
        j += b.end == run.end;
    }
    g_array_unref(first);
    g_array_unref(next);
    return runs;
}

static size_t bytes_of(const GArray *runs)
{
    return 2 * (size_t)runs->len * sizeof(PtOriginRun) + 64; /* a GArray rounds its room up */
}

static void work_out(PtCarrier *carrier, uint32_t index)
{
    const PtFileChange *change = &carrier->mined->changes[index];
    GArray *runs = NULL;
    for (uint32_t i = 0; i < change->n_bases; i++) {
        const PtBase *base = &PT_COLUMN(carrier->mined, BASES, PtBase)[change->first_base + i];
        const GArray *old = base->source == PT_NO_INDEX ? carrier->unknown : carrier->versions->pdata[base->source];
        GArray *from_parent = apply(carrier->mined, base, old, change->commit);
        runs = runs ? overlay(runs, from_parent, change->commit) : from_parent;
        if (old != carrier->unknown && g_hash_table_add(carrier->queued, GUINT_TO_POINTER(base->source))) {
            g_queue_push_tail(&carrier->superseded, GUINT_TO_POINTER(base->source));
            carrier->held += bytes_of(old);
        }
    }
    if (!runs)
        extend(runs = runs_new(1), (PtOriginRun){UINT32_MAX, change->commit, change->commit});
    carrier->versions->pdata[index] = runs;
}

static void drop_oldest(PtCarrier *carrier)
{
    while (carrier->held > PT_CARRIER_BUDGET) {
        void *oldest = g_queue_pop_head(&carrier->superseded);
        g_hash_table_remove(carrier->queued, oldest);
        carrier->held -= bytes_of(carrier->versions->pdata[GPOINTER_TO_UINT(oldest)]);
        g_clear_pointer(&carrier->versions->pdata[GPOINTER_TO_UINT(oldest)], runs_free);
    }
}

const GArray *pt_carrier_origins(PtCarrier *carrier, uint32_t change)
{
    if (change == PT_NO_INDEX)
        return carrier->unknown;
    g_ptr_array_set_size(carrier->versions, (int)carrier->mined->n_changes);

    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(waiting, change);
    while (!carrier->versions->pdata[change]) {
        guint depth = waiting->len;
        uint32_t index = g_array_index(waiting, uint32_t, depth - 1);
        const PtFileChange *next = &carrier->mined->changes[index];
        for (uint32_t i = 0; i < next->n_bases && waiting->len == depth; i++) {
            uint32_t source = PT_COLUMN(carrier->mined, BASES, PtBase)[next->first_base + i].source;
            if (source != PT_NO_INDEX && !carrier->versions->pdata[source])
                g_array_append_val(waiting, source);
        }
        if (waiting->len > depth)
            continue;
        work_out(carrier, index);
        drop_oldest(carrier);
        g_array_set_size(waiting, depth - 1);
    }
    return carrier->versions->pdata[change];
}
