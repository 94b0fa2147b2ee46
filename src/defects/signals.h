/* What the triage models see of a report: only what was known when it was filed or, for a fix, when it was fixed. */
#pragma once

#include "defects/matching.h"

typedef enum {
    PT_ASK_DUPLICATE,
    PT_ASK_INVALID,
    PT_ASK_BAD_FIX,
    PT_QUESTION_COUNT
} PtQuestion;

enum {
    PT_SIGNAL_COLUMNS = 1 << 19, /* the upper half is for TF-IDF weights */
    PT_RECENT_REPORTS = 1500,
    PT_TREND_FIELDS = 2
};

/* "duplicate", "invalid" or "bad_fix". */
const char *pt_question_name(PtQuestion question);

/* When the question arises for this report; NAN if it never does. */
double pt_question_asked_at(PtQuestion question, const PtDefect *defect);

/* The answer as it was known at `now`: 1, 0, or -1 for not yet. */
int pt_question_answer(PtQuestion question, const PtDefect *defect, double now);

/* The most similar earlier reports. */
typedef struct {
    float best_prior, best_likeness;
    float shares[PT_QUESTION_COUNT]; /* of them with the answer yes */
    /* How much more often than usual the answer was yes of late, for its product and its component: log ratios. */
    float trends[PT_QUESTION_COUNT][PT_TREND_FIELDS];
} PtNeighbourhood;

/* Fills `trends` from the at most PT_RECENT_REPORTS reports that were filed just before `defect`. */
void pt_neighbourhood_add_trends(PtNeighbourhood *near, const PtDefect *defect, PtDefect *const *recent, size_t count);

bool pt_neighbourhood_find(const PtCatalog *catalog, const PtDefect *defect, const PtTerms *terms,
                           PtNeighbourhood *found, GError **error);

typedef struct {
    const PtDefect *defect;
    const PtTerms *terms;
    PtNeighbourhood near;
} PtCase;

typedef struct {
    GArray *columns, *values;
    uint32_t words;   /* the first so many signals are words */
    uint32_t tf_idf;  /* the last so many are their TF-IDF weights: none, or one for each */
    GPtrArray *names; /* each signal but the TF-IDF weights, in plain words; NULL unless asked for */
} PtSignals;

PtSignals *pt_signals_new(PtQuestion question, const PtCase *report, bool named);
void pt_signals_free(PtSignals *signals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtSignals, pt_signals_free)

/* Its columns are in no order. */
static inline PtRow pt_signals_row(const PtSignals *signals)
{
    return (PtRow){(const float *)signals->values->data, (const uint32_t *)signals->columns->data,
                   signals->values->len};
}
