/* How alike two reports are, as the features of the reranker. */
#pragma once

#include "defects/index.h"
#include "learn/learner.h"

typedef enum {
    PT_LIKE_WORDS, /* this and the next six are cosines of TF-IDF vectors */
    PT_LIKE_TITLES,
    PT_LIKE_TITLE_IN_TEXT,
    PT_LIKE_TEXT_IN_TITLE,
    PT_LIKE_PAIRS,
    PT_LIKE_ERRORS,
    PT_LIKE_GRAMS,
    PT_LIKE_COSINES,
    PT_LIKE_RAREST = PT_LIKE_COSINES,
    PT_LIKE_SHARED,
    PT_LIKE_CANDIDATE_SIZE,
    PT_LIKE_DAYS_APART,
    PT_LIKE_DAYS_SINCE_CLOSED,
    PT_LIKE_RESOLUTION,
    PT_LIKE_FIRST_FIELD,
    /* These depend on the other candidates: defects/matching.c fills them. */
    PT_LIKE_DUPLICATES = PT_LIKE_FIRST_FIELD + PT_DEFECT_FIELDS,
    PT_LIKE_BEHIND_BEST,
    PT_LIKE_WORDS_OF_BEST,
    PT_LIKE_GROUP_BEST,
    PT_LIKE_COUNT,
} PtLikeFeature;

/* A report made ready to be compared with many. */
typedef struct PtProbe PtProbe;

/* All three are borrowed. */
PtProbe *pt_probe_new(const PtDefectIndex *index, const PtDefect *defect, const PtTerms *terms);
void pt_probe_free(PtProbe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtProbe, pt_probe_free)

/* Fills the features below PT_LIKE_DUPLICATES, with what was known at `now`. */
void pt_probe_compare(const PtProbe *probe, const PtDefect *other, const PtTerms *terms, double now, float *features);

/* Likeness of text alone, from 0 to 1. */
float pt_likeness_of_text(const float *features);

/* Log-odds from text and age, before a project has taught anything. The reranker learns corrections to it. */
float pt_likeness_prior(const float *features);

/* The few shared words that weigh most, as the probe's report spells them. */
GStrv pt_probe_shared_words(const PtProbe *probe, const PtTerms *terms);
