/* What is known of each test before a build. Every feature is the logarithm of a factor, so a linear score is a
 * product of powers: the test's priority, its chance of failing per second. */
#pragma once

/* Each has a name and the weight that learning starts from. A change here needs a new PT_SUITE_MEMORY_VERSION and a
 * retrained model. */
#define PT_TEST_FEATURES(X)                                                                                            \
    X(RECENCY, "recency", 0.5F)                                                                                        \
    X(SPEED, "speed", 0.4F)                                                                                            \
    X(NEVER_FAILED, "never_failed", 0)                                                                                 \
    X(NEW, "new", 1.5F)                                                                                                \
    X(FEW_RUNS, "few_runs", 0)                                                                                         \
    X(CLEAN_RUNS, "clean_runs", 0)                                                                                     \
    X(FAILING, "failing", 0)                                                                                           \
    X(STREAK, "streak", 0.06F)                                                                                         \
    X(RATE, "failure_rate", 0.06F)                                                                                     \
    X(RECENT_RATE, "recent_rate", 0.06F)                                                                               \
    X(LATEST_RATE, "latest_rate", 0)                                                                                   \
    X(FLIPS, "flips", 0)                                                                                               \
    X(RETRIES, "retries", 0.2F)                                                                                        \
    X(BUILDS_SINCE, "builds_since_failure", 0)                                                                         \
    X(IDLE, "idle", 0)                                                                                                 \
    X(FAILING_IDLE, "failing_idle", 0)                                                                                 \
    X(CROWD, "last_failure_crowd", 0)                                                                                  \
    X(SHARE, "share_of_failures", 0.06F)                                                                               \
    X(SLOWED, "slowed", 0)                                                                                             \
    X(SLOW_FAILURE, "slow_failure", 0)                                                                                 \
    X(UNSTEADY, "unsteady_duration", 0)                                                                                \
    X(TOGETHER, "fails_together", 0)                                                                                   \
    X(FOLLOWS, "fails_after", 0.06F)                                                                                   \
    X(ODDS_RECENCY, "local_recency", 0.06F)                                                                            \
    X(ODDS_PATTERN, "local_pattern", 0.06F)                                                                            \
    X(ODDS_DURATION, "local_duration", 0.06F)                                                                          \
    X(SURPRISE, "surprise", 0.06F)                                                                                     \
    X(EXCESS, "excess", 0.06F)                                                                                         \
    X(FRESH, "fresh_excess", 0.06F)                                                                                    \
    X(FUNCTION_SURPRISE, "function_surprise", 0.03F)                                                                   \
    X(FILE_SURPRISE, "file_surprise", 0.03F)                                                                           \
    X(FOLDER_SURPRISE, "folder_surprise", 0.06F)                                                                       \
    X(FUNCTION_EXCESS, "function_excess", 0.03F)                                                                       \
    X(FILE_EXCESS, "file_excess", 0.03F)                                                                               \
    X(FOLDER_EXCESS, "folder_excess", 0.03F)                                                                           \
    X(FUNCTION_FRESH, "function_fresh", 0.03F)                                                                         \
    X(FILE_FRESH, "file_fresh", 0.03F)                                                                                 \
    X(FOLDER_FRESH, "folder_fresh", 0.03F)                                                                             \
    X(OWN_CHANGED, "own_file_changed", 0.5F)                                                                           \
    X(SUBJECT_CHANGED, "subject_changed", 0.5F)                                                                        \
    X(FOLDER_CHANGED, "folder_changed", 0.3F)                                                                          \
    X(LIKENESS, "name_likeness", 0.3F)                                                                                 \
    X(LINKED, "failed_with_changed_files", 0.5F)                                                                       \
    X(LATELY_CHANGED, "lately_changed", 0.3F)

/* The same for a whole build, whose linear score is the log-odds that any test fails. */
#define PT_BUILD_FEATURES(X)                                                                                           \
    X(BIAS, "bias", 0)                                                                                                 \
    X(RATE, "failure_rate", 0.5F)                                                                                      \
    X(RECENT_RATE, "recent_rate", 0.4F)                                                                                \
    X(LAST_FAILED, "last_build_failed", 0)                                                                             \
    X(FAILING, "failing_tests", 0.3F)                                                                                  \
    X(RISK, "summed_test_risk", 0.2F)                                                                                  \
    X(NEW, "new_tests", 0.1F)                                                                                          \
    X(SIZE, "relative_suite_size", 0.1F)                                                                               \
    X(CHANGE_SIZE, "relative_change_size", 0.2F)                                                                       \
    X(CHANGED_TESTS, "changed_tests", 0.1F)                                                                            \
    X(LINKED, "failed_with_changed_files", 0.3F)

#define PT_TEST_FEATURE_ID(id, name, weight) PT_TEST_##id,
#define PT_BUILD_FEATURE_ID(id, name, weight) PT_BUILD_##id,

typedef enum {
    PT_TEST_FEATURES(PT_TEST_FEATURE_ID) PT_TEST_FEATURE_COUNT
} PtTestFeature;

typedef enum {
    PT_BUILD_FEATURES(PT_BUILD_FEATURE_ID) PT_BUILD_FEATURE_COUNT
} PtBuildFeature;

/* A build's weights are the first PT_BUILD_FEATURE_COUNT. */
typedef struct {
    float of[PT_TEST_FEATURE_COUNT];
} PtWeights;

extern const char *const pt_test_feature_names[PT_TEST_FEATURE_COUNT];
extern const char *const pt_build_feature_names[PT_BUILD_FEATURE_COUNT];
extern const PtWeights pt_test_start_weights, pt_build_start_weights;
/* One over the runs since a test's last failure, per second. */
extern const PtWeights pt_heuristic_weights;

static inline float pt_weights_score(const PtWeights *weights, const float *features, unsigned count)
{
    /* Four sums, because the compiler may not reorder one. */
    float sums[4] = {0};
    unsigned i = 0;
    for (; i + 4 <= count; i += 4)
        for (unsigned lane = 0; lane < 4; lane++)
            sums[lane] += weights->of[i + lane] * features[i + lane];
    for (; i < count; i++)
        sums[0] += weights->of[i] * features[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}
