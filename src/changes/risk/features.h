/* What the risk models see of a change. Values are plain counts and shares; NAN is not known. */
#pragma once

#include "changes/mine/metrics.h"
#include "changes/risk/past.h"
#include "changes/risk/terms.h"

/* The matters that a reason can be about. */
typedef enum {
    PT_ABOUT_SIZE,
    PT_ABOUT_SPREAD,
    PT_ABOUT_KINDS,
    PT_ABOUT_REWRITE,
    PT_ABOUT_LOGIC,
    PT_ABOUT_LINES,
    PT_ABOUT_FILES,
    PT_ABOUT_ACTIVITY,
    PT_ABOUT_PARTNER,
    PT_ABOUT_FAMILIARITY,
    PT_ABOUT_PURPOSE,
    PT_ABOUT_COUNT
} PtRiskMatter;

/* Name, matter, and +1 or -1 where risk may only rise or fall with it. Stored models depend on the order. */
// clang-format off
#define PT_RISK_FEATURES(X) \
    X(LA, SIZE, 1) X(CODE_ADDED, SIZE, 1) X(SOURCE_ADDED, SIZE, 1) X(SOURCE_GROWTH, SIZE, 1) X(NEW_FILE_LINES, SIZE, 1) \
    X(OLD_FILE_LINES, SIZE, 1) X(LARGEST_ADDITION, SIZE, 1) X(FRESH_LINES, SIZE, 1) \
    X(NS, SPREAD, 0) X(ND, SPREAD, 0) X(NF, SPREAD, 0) X(ENTROPY, SPREAD, 0) X(SOURCE_FILES, SPREAD, 0) \
    X(HUNKS, SPREAD, 1) \
    X(SOURCE_SHARE, KINDS, 1) X(TEST_ADDED, KINDS, 0) X(DOCS_ADDED, KINDS, 0) X(BUILD_ADDED, KINDS, 0) \
    X(HEADER_SHARE, KINDS, 0) X(DECLARATION_SHARE, KINDS, 0) X(COMMENTS, KINDS, 0) \
    X(LD, REWRITE, 0) X(SOURCE_DELETED, REWRITE, 0) X(SOURCE_MODIFIED, REWRITE, 0) X(MOVED_SHARE, REWRITE, -1) \
    X(BRANCHES, LOGIC, 1) X(LOOPS, LOGIC, 1) X(EXITS, LOGIC, 1) X(MEMORY, LOGIC, 1) X(CONCURRENCY, LOGIC, 1) \
    X(ERRORS, LOGIC, 1) X(NEW_BRANCHES, LOGIC, 1) X(NESTING, LOGIC, 0) X(CALLS, LOGIC, 1) \
    X(ASSIGNMENTS, LOGIC, 1) X(INDEXES, LOGIC, 1) X(STRINGS, LOGIC, 0) \
    X(TOUCHED_COMMITS, LINES, 0) X(TOUCHED_BY_FIXES, LINES, 1) X(TOUCHED_AGE, LINES, 0) X(TOUCHED_NEWEST, LINES, 0) \
    X(FIX_SHARE, FILES, 1) X(DEFECT_SHARE, FILES, 1) X(PRONENESS, FILES, 1) X(WORST_PRONENESS, FILES, 1) \
    X(FIX_ACTIVITY, FILES, 1) \
    X(ACTIVITY, ACTIVITY, 0) X(IDLE_DAYS, ACTIVITY, 0) X(LT, ACTIVITY, 0) X(NDEV, ACTIVITY, 0) X(AGE, ACTIVITY, 0) \
    X(NUC, ACTIVITY, 0) \
    X(ABSENT_PARTNER, PARTNER, 1) \
    X(EXP, FAMILIARITY, 0) X(REXP, FAMILIARITY, 0) X(SEXP, FAMILIARITY, 0) X(AUTHOR_SHARE, FAMILIARITY, 0) \
    X(FIX, PURPOSE, 0) X(MESSAGE_LENGTH, PURPOSE, 0) X(SAYS_FEATURE, PURPOSE, 0) X(SAYS_TIDY, PURPOSE, 0) \
    X(SAYS_COSMETIC, PURPOSE, 0) X(SAYS_UPKEEP, PURPOSE, 0) X(SAYS_IMPROVE, PURPOSE, 0) X(REVERT, PURPOSE, 0)
// clang-format on

#define PT_RISK_FEATURE_NAME(name, matter, direction) PT_RISK_##name,
typedef enum {
    PT_RISK_FEATURES(PT_RISK_FEATURE_NAME) PT_RISK_FEATURE_COUNT
} PtRiskFeature;

extern const uint8_t pt_risk_feature_matters[PT_RISK_FEATURE_COUNT];
extern const int8_t pt_risk_feature_directions[PT_RISK_FEATURE_COUNT];

typedef struct {
    float values[PT_RISK_FEATURE_COUNT];
    PtChangeTerms terms;
    /* What reasons cite. */
    const PtFileChange *worst_file; /* the most prone to defects, or NULL */
    PtFilePast worst_past;
    PtAbsentPartner partner;
} PtRiskFeatures;

/* Describes `view` as known after the first `known` commits. Thread-safe. */
void pt_risk_features(PtRiskFeatures *features, const PtPast *past, uint32_t known, const PtCommitView *view,
                      const PtChangeMetrics *metrics);

/* Makes `values` those of a change that has no message yet. */
void pt_risk_forget_message(float *values);

/* Fills `largest` with at most `room` of the files that people wrote, the most changed first. Returns how many. */
size_t pt_largest_files(const PtCommitView *view, const PtFileChange **largest, size_t room);
