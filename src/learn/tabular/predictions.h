/* A table of predictions, one per row. */
#pragma once

#include "base/output.h"
#include "learn/tabular/pipeline.h"

/* Writes them for a table as it is read. Unless `rules` keeps columns to show, the table's identifier is shown. */
bool pt_predictions_of_table(const PtPipeline *pipeline, PtTableReader *reader, const PtTableRules *rules,
                             unsigned reasons, PtOutput *out, GError **error);
