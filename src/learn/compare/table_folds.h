#pragma once

#include "learn/splits.h"
#include "learn/tabular/examples.h"

#define PT_DEFAULT_FOLDS 5

/* Folds of the table's own row numbers: by `group` if that is not NULL, in time order if the examples have times, else
 * stratified. A fold that trains or tests on one class alone can rank nothing, and is left out. A `*count` of 0 is
 * set to the default, or to the number of groups if they are fewer. */
PtFolds *pt_table_folds(const PtExamples *examples, const char *group, unsigned *count, uint64_t seed, GError **error);
