/* A search for the best settings, budgeted in trials. It knows nothing of what the settings mean: a space is a list of
 * PtParamSpec, and a callback scores each trial. The trials depend only on the seed and the scores. */
#pragma once

#include "learn/params.h"

#include <stdint.h>

#define PT_MAX_TRIALS 10000U

typedef enum {
    PT_SEARCH_GRID,   /* every combination of the listed values or, with none listed, an even grid */
    PT_SEARCH_RANDOM, /* the defaults, then settings drawn at random */
    PT_SEARCH_FRUGAL, /* the cheapest settings, the defaults, then steps from the best; weak spaces are dropped */
} PtSearchMethod;

/* Reads "grid", "random" or "frugal". */
bool pt_search_method_parse(const char *name, PtSearchMethod *method, GError **error);

/* One family of candidates, such as a learner. A setting takes its listed values, else its spec's search range. */
typedef struct {
    PtParams defaults;
    GArray *listed[PT_MAX_PARAMS]; /* of double, or NULL */
} PtSpace;

/* `text`, which may be NULL, fixes settings ("trees=100") or lists their values ("leaves=7|15|31"). */
PtSpace *pt_space_new(const PtParamSpec *specs, const char *text, GError **error);
void pt_space_free(PtSpace *space);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtSpace, pt_space_free)

typedef struct {
    unsigned space; /* its index */
    PtParams params;
    double score; /* higher is better; NaN ranks last */
} PtTrial;

typedef struct {
    PtSpace *const *spaces;
    unsigned n_spaces;
    PtSearchMethod method;
    unsigned trials; /* the most; at least one per space */
    uint64_t seed;
    /* Sets trial->score. Trials come one at a time, and none twice. False ends the search with the error. */
    bool (*score)(PtTrial *trial, void *data, GError **error);
    void *data;
} PtSearch;

/* The number of combinations of listed values, summed over the spaces: the least budget for a grid. */
double pt_search_listed_count(const PtSearch *search);

/* Returns the PtTrial of each call to `score`, in order, owned by the caller. */
GArray *pt_search_run(const PtSearch *search, GError **error);
