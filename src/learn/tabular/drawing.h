/* One tree of a model, in the table's own words. */
#pragma once

#include "base/page/page.h"
#include "learn/tabular/pipeline.h"

typedef struct {
    char *title;
    GArray *nodes; /* of PtTreeChartNode */
    GStringChunk *texts;
} PtDrawing;

/* Draws tree `number` of the model, counting from 1, to `depth` splits. 0 stands for a decision tree itself, and for
 * any other model's outline. With many classes, it is the tree that tells class `label` from the rest. */
PtDrawing *pt_drawing_new(const PtPipeline *pipeline, uint32_t number, uint32_t label, unsigned depth, GError **error);
void pt_drawing_free(PtDrawing *drawing);

/* As indented lines or, in JSON, as a table of nodes; on `page`, unless that is NULL, as a picture. */
void pt_drawing_write(const PtDrawing *drawing, PtOutput *out, PtPage *page);
