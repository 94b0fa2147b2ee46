/* What builds have taught about the features' weights, in a form that adds up across builds and projects. */
#pragma once

#include "suites/order/features.h"

#include <stdbool.h>
#include <stdint.h>

/* The loss so far is w'Cw/2 - pull'w, to second order. All zeros is no lesson. */
typedef struct {
    float curvature[PT_TEST_FEATURE_COUNT][PT_TEST_FEATURE_COUNT];
    float pull[PT_TEST_FEATURE_COUNT];
    float builds;
} PtLessons;

enum {
    PT_SAMPLE_FAILURES = 24,
    PT_SAMPLE_MOMENTS = 40,
    PT_SAMPLE_ROWS = PT_SAMPLE_FAILURES + PT_SAMPLE_MOMENTS
};

/* A failing build in small: some of its failures, and the tests that were running at evenly spaced moments. */
typedef struct {
    uint32_t count;
    float failure[PT_SAMPLE_ROWS], time[PT_SAMPLE_ROWS]; /* each row's share of the build's; both sum to 1 */
    float features[PT_SAMPLE_ROWS][PT_TEST_FEATURE_COUNT];
} PtBuildSample;

void pt_sample_score(const PtBuildSample *sample, const PtWeights *weights, float *scores);
/* The APFDc that the order of these scores would have reached. */
double pt_sample_apfdc(const PtBuildSample *sample, const float *scores);

/* Both fade the older lessons, and take the new one near the weights `around`. */
void pt_lessons_add_order(PtLessons *lessons, const PtBuildSample *sample, const PtWeights *around);
void pt_lessons_add_outcome(PtLessons *lessons, const float *build_features, bool failed, const PtWeights *around);

void pt_lessons_merge(PtLessons *lessons, const PtLessons *other, float scale);

/* The best weights for the first `count` features, where leaving `prior` costs `stiffness` per squared step. */
PtWeights pt_lessons_solve(const PtLessons *lessons, unsigned count, const PtWeights *prior, float stiffness);

/* How firmly a project holds on to the weights that it starts from. */
#define PT_ORDER_STIFFNESS 60.0F
#define PT_FORECAST_STIFFNESS 5.0F
