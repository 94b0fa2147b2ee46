/* A project's triage models, put to one report after another. */
#pragma once

#include "defects/tracker.h"
#include "defects/triage.h"

typedef struct {
    PtTriage *of[PT_QUESTION_COUNT];
} PtTriageModels;

/* PT_ERROR_NOT_FOUND if the project has none. Clear `models` either way. */
bool pt_triage_models_load(PtStore *store, const char *project, PtTriageModels *models, GError **error);
void pt_triage_models_clear(PtTriageModels *models);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtTriageModels, pt_triage_models_clear)

/* An object with a member for each question's name: its `probability` and `reasons`, or null where it does not arise.
 * A fixed report is asked about its fix, and any other whether it is a duplicate or invalid. */
json_t *pt_defect_estimate(PtTracker *tracker, const PtTriageModels *models, const PtDefect *defect, GError **error);
