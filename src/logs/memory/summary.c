#include "logs/memory/summary.h"

#include "logs/memory/blob.h"
#include "logs/memory/index.h"

struct PtSummary {
    PtRunShape shape;
    PtSummaryEntry *entries;
    size_t count, capacity;
    PtIndex index;
};

typedef struct {
    uint64_t lines, overflowed;
    double seconds, silence, peak;
} Head;

G_STATIC_ASSERT(sizeof(PtSummaryEntry) == 16);

static const PtBlobLayout layout = {
    "a run's summary", 0x4d555350, 1, sizeof(Head), sizeof(PtSummaryEntry), PT_SUMMARY_LIMIT,
};

static void reserve(PtSummary *summary, size_t capacity)
{
    summary->capacity = capacity;
    summary->entries = g_renew(PtSummaryEntry, summary->entries, capacity);
    pt_index_rebuild(&summary->index, summary->entries, sizeof(PtSummaryEntry), summary->count, capacity);
}

PtSummary *pt_summary_new(void)
{
    PtSummary *summary = g_new0(PtSummary, 1);
    reserve(summary, 2048);
    return summary;
}

void pt_summary_free(PtSummary *summary)
{
    if (!summary)
        return;
    g_free(summary->entries);
    g_free(summary->index.slots);
    g_free(summary);
}

static uint32_t *slot_of(const PtSummary *summary, uint64_t signature)
{
    return pt_index_slot(&summary->index, summary->entries, sizeof(PtSummaryEntry), signature);
}

/* Finds the signature's entry, or adds it with a count of 0 if there is room. */
static inline PtSummaryEntry *claim(PtSummary *summary, uint64_t signature, PtSeverity severity, uint64_t line)
{
    uint32_t *slot = slot_of(summary, signature);
    if (*slot)
        return &summary->entries[pt_index_position(slot)];
    if (summary->count >= (severity > PT_SEVERITY_MENTION ? PT_SUMMARY_LIMIT : PT_SUMMARY_PLAIN_LIMIT)) {
        summary->shape.overflowed = true;
        return NULL;
    }
    if (summary->count == summary->capacity) {
        reserve(summary, MIN(4 * summary->capacity, PT_SUMMARY_LIMIT));
        slot = slot_of(summary, signature);
    }
    pt_index_fill(slot, signature, summary->count);
    PtSummaryEntry *entry = &summary->entries[summary->count++];
    *entry = (PtSummaryEntry){.signature = signature, .first_line = (uint32_t)MIN(line, UINT32_MAX)};
    return entry;
}

void pt_summary_prefetch(const PtSummary *summary, uint64_t signature)
{
    __builtin_prefetch(&summary->index.slots[signature & summary->index.mask]);
}

PtSummaryEntry *pt_summary_add(PtSummary *summary, uint64_t signature, PtSeverity severity)
{
    PtSummaryEntry *entry = claim(summary, signature, severity, ++summary->shape.lines);
    if (!entry)
        return NULL;
    if (severity > entry->severity) {
        entry->severity = (uint8_t)severity;
        entry->count = 0;
    }
    entry->count += entry->count < UINT8_MAX;
    return entry;
}

const PtSummaryEntry *pt_summary_find(const PtSummary *summary, uint64_t signature)
{
    const uint32_t *slot = slot_of(summary, signature);
    return *slot ? &summary->entries[pt_index_position(slot)] : NULL;
}

const PtSummaryEntry *pt_summary_entries(const PtSummary *summary, size_t *count)
{
    *count = summary->count;
    return summary->entries;
}

const PtRunShape *pt_summary_shape(const PtSummary *summary)
{
    return &summary->shape;
}

PtRunShape *pt_summary_edit_shape(PtSummary *summary)
{
    return &summary->shape;
}

void pt_summary_append(PtSummary *summary, const PtSummary *step)
{
    PtRunShape *shape = &summary->shape;
    for (size_t i = 0; i < step->count; i++) {
        const PtSummaryEntry *from = &step->entries[i];
        PtSummaryEntry *to = claim(summary, from->signature, from->severity, shape->lines + from->first_line);
        if (!to)
            continue;
        to->silence = MAX(to->silence, from->silence);
        to->severity = MAX(to->severity, from->severity);
        to->count = (uint8_t)MIN(to->count + from->count, UINT8_MAX);
    }
    shape->lines += step->shape.lines;
    shape->seconds += step->shape.seconds;
    shape->silence = MAX(shape->silence, step->shape.silence);
    shape->peak = MAX(shape->peak, step->shape.peak);
    shape->overflowed |= step->shape.overflowed;
}

GBytes *pt_summary_encode(const PtSummary *summary)
{
    const PtRunShape *shape = &summary->shape;
    Head head = {shape->lines, shape->overflowed, shape->seconds, shape->silence, shape->peak};
    return pt_blob_encode(&layout, &head, summary->entries, summary->count);
}

PtSummary *pt_summary_decode(GBytes *blob, GError **error)
{
    Head head;
    size_t count = 0;
    PtSummaryEntry *entries = pt_blob_decode(&layout, blob, &head, &count, error);
    if (!entries)
        return NULL;

    PtSummary *summary = g_new0(PtSummary, 1);
    summary->shape = (PtRunShape){head.lines, head.seconds, head.silence, head.peak, head.overflowed != 0};
    summary->entries = entries;
    summary->count = count;
    reserve(summary, MAX(count, 16));
    return summary;
}
