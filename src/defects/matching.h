/* Finds a report's likely duplicates: the index retrieves, a model reranks, and each chain gives its original once. */
#pragma once

#include "defects/likeness.h"

/* From this likeness of text, a match is close. */
#define PT_CLOSE_LIKENESS 0.2F

/* What a catalog knows of one report at some moment. It lends all of it. */
typedef struct {
    const PtDefect *defect;
    const PtTerms *terms;
    const PtDefect *original; /* the end of its chain of duplicates; itself if it is no duplicate */
    uint32_t duplicates;      /* of that original */
} PtCatalogEntry;

/* The reports to search: a store's, or those that a replay has reached. */
typedef struct {
    PtDefectIndex *index;
    const PtClassifier *reranker; /* or NULL */
    bool (*look_up)(void *data, uint32_t number, PtCatalogEntry *entry, GError **error);
    bool (*prefetch)(void *data, const GArray *numbers, GError **error); /* or NULL; comes before their look-ups */
    void *data;
    double now;
    bool as_filed; /* search only the reports that were filed no later than the one in hand */
} PtCatalog;

typedef struct {
    PtCatalogEntry entry;
    float score;
    float features[PT_LIKE_COUNT];
} PtCandidate;

/* At most `wanted` PtCandidate values, best first, without the report of `defect`'s own id. */
GArray *pt_catalog_rank(const PtCatalog *catalog, const PtDefect *defect, const PtTerms *terms, uint32_t wanted,
                        GError **error);

/* Keeps the first candidate of each original, and `limit` in all. */
void pt_candidates_keep_distinct(GArray *candidates, uint32_t limit);

/* If none of the best few is close, Portent abstains. */
bool pt_candidates_hold_a_close_one(const GArray *candidates);

/* `examples` has a row of features for each candidate, labelled 1 if it was right. */
PtClassifier *pt_reranker_fit(const PtDataset *examples, unsigned threads, GError **error);
