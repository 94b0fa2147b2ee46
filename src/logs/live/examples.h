/* Training rows for the live model: each state of the evidence in a run, labelled with the run's outcome. */
#pragma once

#include "base/error.h"
#include "learn/dataset.h"

/* Adds the rows of the runs that one runs.csv lists. */
bool pt_live_examples_add(PtDataset *examples, const char *manifest, unsigned threads, GError **error);
