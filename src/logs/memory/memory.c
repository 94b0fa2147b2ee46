/* A dense array of PtSeen under a hash index. Learning a run ages every entry by one run, then merges the run in. */
#include "logs/memory/memory.h"

#include "logs/memory/blob.h"
#include "logs/memory/index.h"
#include "logs/memory/past.h"

#include <math.h>
#include <string.h>

/* A signature that no run has held for this many runs is forgotten. */
#define LIFETIME 400
#define SWEEP_EVERY 64

struct PtMemory {
    PtPastRuns past;
    PtUsual usual;
    PtSeen *entries;
    size_t count, capacity;
    PtIndex index;
};

G_STATIC_ASSERT(sizeof(PtSeen) == 32);

static const PtBlobLayout layout = {"a job's memory",   0x4d454d50,     1,
                                    sizeof(PtPastRuns), sizeof(PtSeen), PT_MEMORY_LIMIT};

static void reserve(PtMemory *memory, size_t capacity)
{
    memory->capacity = MAX(capacity, 1);
    memory->entries = g_renew(PtSeen, memory->entries, memory->capacity);
    pt_index_rebuild(&memory->index, memory->entries, sizeof(PtSeen), memory->count, memory->capacity);
}

PtMemory *pt_memory_new(void)
{
    PtMemory *memory = g_new0(PtMemory, 1);
    memory->usual = pt_past_usual(&memory->past);
    reserve(memory, 0);
    return memory;
}

void pt_memory_free(PtMemory *memory)
{
    if (!memory)
        return;
    g_free(memory->entries);
    g_free(memory->index.slots);
    g_free(memory);
}

/* The caller has reserved room. */
static PtSeen *claim(PtMemory *memory, uint64_t signature)
{
    uint32_t *slot = pt_index_slot(&memory->index, memory->entries, sizeof(PtSeen), signature);
    if (!*slot) {
        pt_index_fill(slot, signature, memory->count);
        memory->entries[memory->count++] =
            (PtSeen){.signature = signature, .since_pass = PT_NEVER_SEEN, .since_fail = PT_NEVER_SEEN};
    }
    return &memory->entries[pt_index_position(slot)];
}

static uint16_t later(uint16_t since, uint32_t runs)
{
    return since == PT_NEVER_SEEN ? PT_NEVER_SEEN : (uint16_t)MIN(since + runs, PT_NEVER_SEEN - 1);
}

static void age(PtMemory *memory, uint32_t runs)
{
    float decay = powf(PT_MEMORY_DECAY, (float)runs);
    for (size_t i = 0; i < memory->count; i++) {
        PtSeen *seen = &memory->entries[i];
        seen->passes *= decay;
        seen->fails *= decay;
        seen->recent = runs < 32 ? seen->recent << runs : 0;
        seen->since_pass = later(seen->since_pass, runs);
        seen->since_fail = later(seen->since_fail, runs);
    }
}

/* Runs since it was last held, discounted for the lines that verdicts turn on and for those that keep coming back. */
static size_t staleness(const PtSeen *seen)
{
    size_t since = MIN(seen->since_pass, seen->since_fail);
    if (since >= LIFETIME)
        return LIFETIME;
    return since / (seen->severity > PT_SEVERITY_MENTION ? 8 : seen->passes + seen->fails > 1 ? 3 : 1) + (since > 0);
}

/* Drops expired entries and then, past `limit`, the stalest. */
static void forget(PtMemory *memory, size_t limit)
{
    size_t histogram[LIFETIME + 1] = {0}, cut = 0, room = limit, kept = 0;
    for (size_t i = 0; i < memory->count; i++)
        histogram[staleness(&memory->entries[i])]++;
    for (; cut < LIFETIME && histogram[cut] <= room; cut++)
        room -= histogram[cut];

    for (size_t i = 0; i < memory->count; i++) {
        size_t stale = staleness(&memory->entries[i]);
        bool last_fit = stale == cut && cut < LIFETIME && room > 0;
        room -= last_fit;
        if (stale < cut || last_fit)
            memory->entries[kept++] = memory->entries[i];
    }
    if (kept < memory->count) {
        memory->count = kept;
        reserve(memory, memory->capacity);
    }
}

static void learn_passing_line(PtSeen *seen, const PtSummaryEntry *line)
{
    seen->severity = seen->since_pass == PT_NEVER_SEEN ? line->severity : MAX(seen->severity, line->severity);
    seen->passes += 1;
    seen->since_pass = 0;
    seen->first_line = line->first_line;
    seen->silence = (uint16_t)MAX(line->silence, seen->silence - seen->silence / 32);
    seen->count = (uint8_t)MAX(line->count, seen->count - seen->count / 16);
}

static void learn_failing_line(PtSeen *seen, const PtSummaryEntry *line)
{
    seen->fails += 1;
    seen->since_fail = 0;
    if (seen->since_pass == PT_NEVER_SEEN) {
        seen->severity = MAX(seen->severity, line->severity);
        seen->first_line = line->first_line;
    }
}

static PtPastRun learn_lines(PtMemory *memory, const PtSummary *run, bool failed)
{
    const PtRunShape *shape = pt_summary_shape(run);
    PtPastRun past = {
        .lines = (float)shape->lines,
        .seconds = (float)shape->seconds,
        .silence = (float)shape->silence,
        .peak = (float)shape->peak,
        .failed = failed,
        .overflowed = shape->overflowed,
        .compared = memory->usual.since_pass != PT_NEVER_SEEN,
    };
    size_t count = 0, novel = 0;
    const PtSummaryEntry *lines = pt_summary_entries(run, &count);
    if (memory->count + count > memory->capacity)
        reserve(memory, MIN(memory->count + 2 * count, PT_MEMORY_LIMIT + PT_SUMMARY_LIMIT));

    for (const PtSummaryEntry *line = lines; line < lines + count; line++) {
        PtSeen *seen = claim(memory, line->signature);
        if (seen->since_pass == PT_NEVER_SEEN || line->severity > seen->severity) {
            novel++;
            past.surprise = MAX(past.surprise, line->severity);
        }
        past.errors += line->severity >= PT_SEVERITY_PROSE;
        past.verdicts += line->severity == PT_SEVERITY_VERDICT;
        seen->recent |= 1;
        if (failed)
            learn_failing_line(seen, line);
        else
            learn_passing_line(seen, line);
    }
    past.novelty = count ? (float)novel / (float)count : 0;
    return past;
}

void pt_memory_learn(PtMemory *memory, const PtSummary *run, PtLesson lesson)
{
    if (lesson == PT_LESSON_CUT_SHORT) {
        memory->past.cut_short = true;
        return;
    }
    age(memory, 1);
    PtPastRun past = learn_lines(memory, run, lesson == PT_LESSON_FAILED);
    pt_past_push(&memory->past, &past);
    memory->usual = pt_past_usual(&memory->past);
    if (memory->count > PT_MEMORY_LIMIT)
        forget(memory, PT_MEMORY_LIMIT - PT_MEMORY_LIMIT / 8); /* leaves room, so that this stays rare */
    else if (memory->past.runs % SWEEP_EVERY == 0)
        forget(memory, PT_MEMORY_LIMIT);
}

static void merge_later(PtSeen *seen, const PtSeen *newer)
{
    bool passed = seen->since_pass != PT_NEVER_SEEN, newer_passed = newer->since_pass != PT_NEVER_SEEN;
    if (newer_passed || !passed) {
        seen->first_line = newer->first_line;
        seen->severity = passed == newer_passed ? MAX(seen->severity, newer->severity) : newer->severity;
    }
    seen->passes += newer->passes;
    seen->fails += newer->fails;
    seen->recent |= newer->recent;
    seen->since_pass = MIN(seen->since_pass, newer->since_pass);
    seen->since_fail = MIN(seen->since_fail, newer->since_fail);
    seen->silence = MAX(seen->silence, newer->silence);
    seen->count = MAX(seen->count, newer->count);
}

PtMemory *pt_memory_combine(const PtMemory *base, const PtMemory *branch)
{
    PtMemory *memory = g_new0(PtMemory, 1);
    memory->past = base->past;
    memory->count = base->count;
    memory->entries = g_memdup2(base->entries, base->count * sizeof(PtSeen));
    reserve(memory, base->count + branch->count);

    size_t runs = pt_past_count(&branch->past);
    age(memory, (uint32_t)runs);
    for (size_t i = 0; i < branch->count; i++)
        merge_later(claim(memory, branch->entries[i].signature), &branch->entries[i]);
    while (runs--)
        pt_past_push(&memory->past, &branch->past.latest[runs]);
    memory->past.cut_short = branch->past.cut_short;
    memory->usual = pt_past_usual(&memory->past);
    return memory;
}

const PtSeen *pt_memory_find(const PtMemory *memory, uint64_t signature)
{
    const uint32_t *slot = pt_index_slot(&memory->index, memory->entries, sizeof(PtSeen), signature);
    return *slot ? &memory->entries[pt_index_position(slot)] : NULL;
}

const PtSeen *pt_memory_entries(const PtMemory *memory, size_t *count)
{
    *count = memory->count;
    return memory->entries;
}

const PtUsual *pt_memory_usual(const PtMemory *memory)
{
    return &memory->usual;
}

bool pt_memory_may_cancel(const PtMemory *memory)
{
    return !memory->past.cut_short;
}

size_t pt_memory_passing_peaks(const PtMemory *memory, float peaks[PT_MEMORY_RUNS])
{
    size_t count = 0;
    for (size_t i = 0; i < pt_past_count(&memory->past); i++)
        if (!memory->past.latest[i].failed)
            peaks[count++] = memory->past.latest[i].peak;
    return count;
}

GBytes *pt_memory_encode(const PtMemory *memory)
{
    if (memory->count <= PT_MEMORY_LIMIT)
        return pt_blob_encode(&layout, &memory->past, memory->entries, memory->count);

    /* Only a combined memory is past the limit. */
    g_autoptr(PtMemory) none = pt_memory_new();
    g_autoptr(PtMemory) trimmed = pt_memory_combine(memory, none);
    forget(trimmed, PT_MEMORY_LIMIT);
    return pt_blob_encode(&layout, &memory->past, trimmed->entries, trimmed->count);
}

PtMemory *pt_memory_decode(GBytes *blob, GError **error)
{
    g_autoptr(PtMemory) memory = g_new0(PtMemory, 1);
    memory->entries = pt_blob_decode(&layout, blob, &memory->past, &memory->count, error);
    if (!memory->entries)
        return NULL;
    memory->usual = pt_past_usual(&memory->past);
    reserve(memory, memory->count);
    return g_steal_pointer(&memory);
}
