/* What one run leaves for its job's memory: its distinct line signatures, where each first came, and how long the
 * job was silent after it. The judge (logs/live/judge.h) builds one as it reads.
 *
 * It is bounded: past PT_SUMMARY_PLAIN_LIMIT signatures only lines with an error word are added, and past
 * PT_SUMMARY_LIMIT none. */
#pragma once

#include "base/error.h"
#include "logs/memory/severity.h"

#include <stdint.h>

#define PT_SUMMARY_PLAIN_LIMIT 24576
#define PT_SUMMARY_LIMIT 32768

typedef struct {
    uint64_t signature;
    uint32_t first_line; /* from 1 */
    uint16_t silence;    /* the longest wait after this line, in seconds */
    uint8_t severity;    /* the highest PtSeverity among its lines */
    uint8_t count;       /* saturates */
} PtSummaryEntry;

typedef struct {
    uint64_t lines;
    double seconds;  /* the run's duration; 0 if unknown */
    double silence;  /* its longest wait between two lines */
    double peak;     /* the highest probability of failure that the judge gave; 0 if it saw no evidence */
    bool overflowed; /* some signatures were left out */
} PtRunShape;

typedef struct PtSummary PtSummary;

PtSummary *pt_summary_new(void);
void pt_summary_free(PtSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtSummary, pt_summary_free)

/* Starts to fetch what pt_summary_add will need for this signature. */
void pt_summary_prefetch(const PtSummary *summary, uint64_t signature);

/* Counts a line and returns its entry, valid until the next call, or NULL if there is no room for it. The entry's
 * `count` is 1 if the signature is new to the run, or more severe than it was ("0 failed", then "2 failed"). */
PtSummaryEntry *pt_summary_add(PtSummary *summary, uint64_t signature, PtSeverity severity);

/* The signature's entry, or NULL. */
const PtSummaryEntry *pt_summary_find(const PtSummary *summary, uint64_t signature);

/* The entries in order of first appearance. */
const PtSummaryEntry *pt_summary_entries(const PtSummary *summary, size_t *count);

const PtRunShape *pt_summary_shape(const PtSummary *summary);
PtRunShape *pt_summary_edit_shape(PtSummary *summary);

/* Appends the run's next step. */
void pt_summary_append(PtSummary *summary, const PtSummary *step);

/* A versioned blob of 16 bytes a signature. */
GBytes *pt_summary_encode(const PtSummary *summary);
PtSummary *pt_summary_decode(GBytes *blob, GError **error);
