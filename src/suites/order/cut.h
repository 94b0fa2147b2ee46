/* Cuts a plan into a subset, its rest, and shards of either. A cut depends on the plan alone. */
#pragma once

#include "suites/order/plan.h"

#define PT_MAX_SHARDS 1000U

/* Limits that are not set are NAN. */
typedef struct {
    double seconds, time_share, confidence;
    bool rest;
    unsigned shard, shards; /* the first from 1; both 0 for none */
    bool by_name;           /* a test's id alone picks its shard, so shards of different plans fit together */
} PtCut;

/* Reads "10m" or "20%", "95%" and "2/4"; any may be NULL. */
bool pt_cut_parse(PtCut *cut, const char *budget, const char *confidence, const char *shard, GError **error);

/* Lends why the subset is the whole plan though a limit is set, or gives NULL. */
const char *pt_cut_obstacle(const PtCut *cut, const PtPlan *plan);

/* Returns indexes into the plan (uint32_t), in its order. */
GArray *pt_cut_apply(const PtCut *cut, const PtPlan *plan);
