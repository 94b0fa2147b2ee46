#include "suites/order/features.h"

#define NAME(id, name, weight) name,
#define WEIGHT(id, name, weight) weight,

const char *const pt_test_feature_names[] = {PT_TEST_FEATURES(NAME)};
const char *const pt_build_feature_names[] = {PT_BUILD_FEATURES(NAME)};
const PtWeights pt_test_start_weights = {{PT_TEST_FEATURES(WEIGHT)}};
const PtWeights pt_build_start_weights = {{PT_BUILD_FEATURES(WEIGHT)}};
const PtWeights pt_heuristic_weights = {{[PT_TEST_RECENCY] = 1, [PT_TEST_SPEED] = 1}};
