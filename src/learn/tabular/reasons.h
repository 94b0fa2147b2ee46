/* Why a model decided as it did for a row: the columns that push hardest toward its decision. */
#pragma once

#include "learn/tabular/pipeline.h"

/* Returns, for each row of `data`, up to `most` reasons such as "la = 520; title has "crash"", strongest first. `data`
 * is `rows` of the table, encoded, and `outputs` are its predictions. Owned by the caller. */
GPtrArray *pt_reasons_find(const PtPipeline *pipeline, const PtTable *table, PtRowList rows, const PtDataset *data,
                           const float *outputs, unsigned most, unsigned threads);
