/* Picks the model that suits a project, by replaying its recent failing builds, and ranks tests with it. */
#pragma once

#include "learn/learner.h"
#include "suites/order/model.h"
#include "suites/order/slate.h"

typedef enum {
    PT_METHOD_HEURISTIC,
    PT_METHOD_BUILT_IN,
    PT_METHOD_LOCAL,       /* learned from this project alone */
    PT_METHOD_TRANSFERRED, /* the built-in model, adapted to the helpful sources and to this project */
    PT_METHOD_COUNT
} PtOrderMethod;

const char *pt_order_method_name(PtOrderMethod method);

/* Another history to learn from. */
typedef struct {
    char *name;
    PtLessons lessons;
    PtDataset *rows; /* of its latest failing builds */
    double gain;     /* in APFDc over the replayed builds; NAN until there are enough */
    bool kept;
} PtOrderSource;

/* Read its fields freely. */
typedef struct {
    PtSuiteModel model;
    GPtrArray *sources; /* of PtOrderSource, the most helpful first */
    PtOrderMethod method;
    bool forced;
    unsigned replayed;              /* failing builds */
    double scores[PT_METHOD_COUNT]; /* APFDc over those, or NAN */
    PtWeights weights;
    PtClassifier *trees; /* TransBoost's, from the kept sources; NULL unless they helped in the replay */
    uint32_t fitted_at;  /* 1 + the failing builds that `weights` follow */
} PtRanker;

/* `method` is a method's name, or anything else to pick one. It serves one memory, which may go on learning. */
PtRanker *pt_ranker_new(const PtSuiteModel *model, const char *method);
void pt_ranker_free(PtRanker *ranker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRanker, pt_ranker_free)

void pt_ranker_add_source(PtRanker *ranker, const char *name, const PtSuiteMemory *source);

/* Fills each row's share of the failures to expect, which sum to 1. */
void pt_ranker_shares(PtRanker *ranker, const PtSuiteMemory *memory, const PtSlate *slate, float *shares);

/* The probability that any test of the slate fails. */
float pt_ranker_forecast(const PtRanker *ranker, const PtSuiteMemory *memory, const PtSlate *slate);

/* How many tests fail in a failing build of `count`. */
float pt_expected_failures(const PtSuiteMemory *memory, size_t count);

/* Fills `order` with indexes by falling priority, and then by `ties`, so that the input's order does not count. */
void pt_order_by_priority(const float *priorities, const uint32_t *ties, size_t count, uint32_t *order);
