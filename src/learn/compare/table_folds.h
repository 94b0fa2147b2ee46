#pragma once

#include "learn/splits.h"
#include "learn/tabular/examples.h"

/* Folds of the table's own row numbers: by `group` if that is not NULL, in time order if the examples have times, else
 * stratified. A fold that trains or tests on one class alone can rank nothing, and is left out. */
PtFolds *pt_table_folds(const PtExamples *examples, const char *group, unsigned count, uint64_t seed, GError **error);
