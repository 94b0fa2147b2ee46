/* The cause model: a linear scorer of single lines, and trees that rerank the best of them in context. */
#pragma once

#include "base/error.h"
#include "logs/line/line.h"

typedef struct PtCauseModel PtCauseModel;

/* Loads the last model of kind "cause" among `paths` (NULL-terminated; may be NULL), else the built-in one. One
 * model serves any number of threads. */
PtCauseModel *pt_cause_model_load(const char *const *paths, GError **error);
void pt_cause_model_free(PtCauseModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCauseModel, pt_cause_model_free)

/* The log-odds that the line, read alone, is part of a failure's cause. It takes about a microsecond and allocates
 * nothing. */
float pt_cause_model_score_line(const PtCauseModel *model, const PtLine *line);
