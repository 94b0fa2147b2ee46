/* A table of predictions, one per row. */
#pragma once

#include "base/output.h"
#include "learn/tabular/pipeline.h"

/* Writes each row's number, its cells in the `shown` columns, its class, probabilities and up to `reasons` reasons. */
bool pt_predictions_write(const PtPipeline *pipeline, const PtExamples *examples, const char *const *shown,
                          unsigned reasons, PtOutput *out, GError **error);

/* The same for a table as it is read. Unless `rules` keeps columns to show, the table's identifier is shown. */
bool pt_predictions_of_table(const PtPipeline *pipeline, PtTableReader *reader, const PtTableRules *rules,
                             unsigned reasons, PtOutput *out, GError **error);
