/* What a run's lines so far say against the job's memory, as the numbers that the live model reads.
 *
 * No feature names a word or a CI system, and none depends on which line follows which, so a model carries over
 * between systems and interleaved output reads the same. */
#pragma once

#include "logs/memory/memory.h"

/* Name, and +1 or -1 if the probability of failure may only rise or fall with it. */
#define PT_LIVE_FEATURES(X)                                                                                            \
    X(LINE_SEVERITY, 1)                                                                                                \
    X(LINE_RED, 1)                                                                                                     \
    X(LINE_PASSES, -1)                                                                                                 \
    X(LINE_FAILS, 1)                                                                                                   \
    X(LINE_FAIL_SHARE, 1)                                                                                              \
    X(LINE_SINCE_FAIL, -1)                                                                                             \
    X(LINE_SURPRISES, -1) /* how often passing runs hold a new line this severe */                                     \
    X(TOP_SEVERITY, 1)    /* among lines that never passed */                                                          \
    X(TOP_SURPRISES, -1)                                                                                               \
    X(SINCE_TOP, -1) /* usual lines since: the job went on */                                                          \
    X(COMPLAINTS, 1) /* lines that never passed, this severe or more */                                                \
    X(PROSE_ERRORS, 1)                                                                                                 \
    X(REPORTS, 1)                                                                                                      \
    X(VERDICTS, 1)                                                                                                     \
    X(ERROR_DENSITY, 1)                                                                                                \
    X(RARE_ERRORS, 1)                                                                                                  \
    X(UNSEEN_LINES, -1) /* much new output explains a few new errors */                                                \
    X(FAILING_LINES, 1) /* lines that only failed runs held */                                                         \
    X(FAILING_SEVERITY, 1)                                                                                             \
    X(FAILING_RUNS, 1)                                                                                                 \
    X(ERROR_FAIL_SHARE, 1)                                                                                             \
    X(RETRACED, 1) /* the share of the latest failure's own lines that came again */                                   \
    X(MISSING, 0)  /* the share of expected lines that were skipped */                                                 \
    X(POSITION, 0) /* against the usual length */                                                                      \
    X(JOB_PASSES, 1)                                                                                                   \
    X(JOB_FAIL_SHARE, 1)                                                                                               \
    X(JOB_STREAK, 1)                                                                                                   \
    X(JOB_NOVELTY, -1)                                                                                                 \
    X(JOB_ERRORS, -1) /* error lines in a passing run */                                                               \
    X(JOB_ERROR_SHARE, -1)

typedef enum {
#define X(name, direction) PT_LIVE_##name,
    PT_LIVE_FEATURES(X)
#undef X
    PT_LIVE_FEATURE_COUNT
} PtLiveFeature;

/* How a line stands to the memory. A line that the latest passing run held as often is always USUAL. */
typedef enum {
    PT_STANDING_USUAL,
    PT_STANDING_UNSEEN,   /* in no run */
    PT_STANDING_RARE,     /* in passing runs too, but seldom; or more in failing ones */
    PT_STANDING_REPEATED, /* an error, more times than passing runs hold it */
    PT_STANDING_FAILING,  /* only in failing runs */
    PT_STANDING_COUNT,
} PtStanding;

typedef struct {
    PtStanding standing;
    PtSeverity severity;
    const PtSeen *seen; /* or NULL */
    bool red;
} PtLineClue;

typedef struct PtEvidence PtEvidence;

/* Borrows `memory`. `earlier` (may be NULL) holds the run's earlier steps. */
PtEvidence *pt_evidence_new(const PtMemory *memory, const PtSummary *earlier);
void pt_evidence_free(PtEvidence *evidence);

/* Looks up a line that the run has now held `count` times, and changes nothing. */
PtLineClue pt_evidence_examine(const PtEvidence *evidence, const PtLine *line, PtSeverity severity, unsigned count);

/* Counts a clue at the step's `position`-th line. True if the evidence has changed enough to be judged again, which
 * happens a logarithmic number of times. */
bool pt_evidence_add(PtEvidence *evidence, const PtLineClue *clue, uint64_t position);

/* `clue` is the latest one added. */
void pt_evidence_features(PtEvidence *evidence, const PtLineClue *clue, float features[PT_LIVE_FEATURE_COUNT]);
