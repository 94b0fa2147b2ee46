/* The figures by which a comparison judges one fold. With many classes, each is a mean over the classes. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum {
    PT_SCORE_AUC,
    PT_SCORE_PR_AUC,
    PT_SCORE_MCC,
    PT_SCORE_F1,
    PT_SCORE_GMEAN,
    PT_SCORE_ACCURACY,
    PT_SCORE_COUNT
} PtScoreKind;

typedef struct {
    double of[PT_SCORE_COUNT];
} PtScores;

/* The name in options and output, such as "pr_auc", and the one in sentences, such as "PR AUC". */
const char *pt_score_name(PtScoreKind kind);
const char *pt_score_title(PtScoreKind kind);
/* `name` must be one of them. */
PtScoreKind pt_score_find(const char *name);

/* `outputs` has pt_output_count() probabilities per row, and `choices` the class decided on. */
PtScores pt_scores_measure(const float *outputs, const uint32_t *choices, const uint32_t *labels, size_t n_rows,
                           uint32_t n_classes);
