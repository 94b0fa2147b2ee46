/* A job's memory: for each line signature, how often and how lately passing and failing runs held it, and what the
 * job's runs usually look like. It is capped and ages, and is a cache: learning the same summaries in the same order
 * rebuilds it. Reading is thread-safe. */
#pragma once

#include "logs/memory/summary.h"

#define PT_MEMORY_LIMIT 49152 /* signatures */
#define PT_MEMORY_RUNS 256    /* runs whose shapes are kept; a rebuild gains little from older ones */
#define PT_NEVER_SEEN UINT16_MAX

typedef enum {
    PT_LESSON_PASSED,
    PT_LESSON_FAILED,
    PT_LESSON_CUT_SHORT, /* `watch --cancel` stopped it: its lines teach nothing, and the next run goes to its end */
} PtLesson;

/* What is known of one signature. */
typedef struct {
    uint64_t signature;
    float passes, fails; /* runs that held it; older runs weigh less */
    uint32_t recent;     /* bit i: the run i runs before the latest held it */
    uint32_t first_line; /* where it first came in the latest run that held it, a passing one if any did */
    uint16_t since_pass; /* runs since the latest passing run that held it (0: the latest run), or PT_NEVER_SEEN */
    uint16_t since_fail;
    uint16_t silence; /* the longest wait after it in passing runs, in seconds; fades */
    uint8_t severity; /* the highest in passing runs; if none held it, in failing ones */
    uint8_t count;    /* the most times that a recent passing run held it; saturates */
} PtSeen;

typedef struct {
    uint32_t runs;        /* ever learned */
    float passes, fails;  /* weighed as in PtSeen */
    uint32_t recent_fail; /* bit i: the run i runs before the latest failed */
    uint32_t since_pass;  /* runs since the latest passing one, or PT_NEVER_SEEN */
    /* Of recent passing runs; 0 where unknown. */
    uint32_t timed;        /* how many had a clock */
    double lines, seconds; /* medians */
    double most_lines, most_seconds, longest_silence;
    double novelty; /* the median share of a run's signatures that no passing run had held */
    /* By severity: the share that held a line this severe which no passing run had held; NAN before the first. */
    double surprises[PT_SEVERITY_COUNT];
    double errors;             /* the median number of distinct error lines */
    bool passes_with_verdicts; /* one of the latest held a verdict such as "FAILED" */
    bool overflowed; /* they had more signatures than a summary holds, so an unknown plain line may not be new */
} PtUsual;

typedef struct PtMemory PtMemory;

PtMemory *pt_memory_new(void);
void pt_memory_free(PtMemory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtMemory, pt_memory_free)

/* Learns a finished run, as the job's latest. */
void pt_memory_learn(PtMemory *memory, const PtSummary *run, PtLesson lesson);

/* What a run on a branch is judged by: the default branch's memory with the branch's own runs as the latest. Only
 * for reading: learn into `branch`, and save that. */
PtMemory *pt_memory_combine(const PtMemory *base, const PtMemory *branch);

/* NULL if no remembered run held the signature. Allocates nothing; valid until the memory next learns. */
const PtSeen *pt_memory_find(const PtMemory *memory, uint64_t signature);
const PtSeen *pt_memory_entries(const PtMemory *memory, size_t *count);

const PtUsual *pt_memory_usual(const PtMemory *memory);

/* False if the latest run was cut short, so that a wrong memory cannot lock the job out. */
bool pt_memory_may_cancel(const PtMemory *memory);

/* Writes the peak probabilities of the remembered passing runs, latest first, and returns their number. */
size_t pt_memory_passing_peaks(const PtMemory *memory, float peaks[PT_MEMORY_RUNS]);

/* A versioned blob of at most 1.6 MB. Decoding fails with PT_ERROR_CORRUPT or PT_ERROR_NEWER. */
GBytes *pt_memory_encode(const PtMemory *memory);
PtMemory *pt_memory_decode(GBytes *blob, GError **error);
