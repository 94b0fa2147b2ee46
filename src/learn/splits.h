/* Ways to cut rows into folds, each of which trains on some rows and tests on others. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define PT_MAX_FOLDS 100U

/* Rows are listed in ascending order; in time order, oldest first. */
typedef struct {
    uint32_t *train, *test;
    size_t n_train, n_test;
} PtFold;

typedef struct {
    PtFold *folds;
    unsigned count;
} PtFolds;

/* Each fold tests the same share of every class. Labels are below `n_classes`. */
PtFolds *pt_folds_stratified(const uint32_t *labels, size_t n_rows, uint32_t n_classes, unsigned count, uint64_t seed,
                             GError **error);

/* Rows of one group, which is any number, are tested together; classes are spread as evenly as the groups allow. */
PtFolds *pt_folds_by_group(const uint32_t *labels, const uint32_t *groups, size_t n_rows, uint32_t n_classes,
                           unsigned count, uint64_t seed, GError **error);

/* Cuts the later half of the rows into `count` periods. Each is tested after training on all that came before it.
 * Rows of equal time stay together, so there may be fewer periods. NULL `times` stands for the rows' own order. */
PtFolds *pt_folds_in_time(const double *times, size_t n_rows, unsigned count, GError **error);

void pt_folds_free(PtFolds *folds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtFolds, pt_folds_free)

/* The mean of test rows over training rows, for pt_paired_interval. */
double pt_folds_test_over_train(const PtFolds *folds);
