/* What a model is and how it was trained, as summary fields. */
#pragma once

#include "base/output.h"
#include "learn/tabular/pipeline.h"

void pt_pipeline_describe(const PtPipeline *pipeline, PtOutput *out);
