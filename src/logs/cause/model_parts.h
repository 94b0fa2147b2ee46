/* What the finder and the trainer know of the cause model. */
#pragma once

#include "learn/ensemble.h"
#include "learn/linear.h"
#include "logs/cause/model.h"

struct PtCauseModel {
    PtClassifier *text;      /* linear, over text_score.h's terms */
    PtClassifier *context;   /* the same with survey.h's context terms */
    PtClassifier *ranker;    /* boosted trees, over features.h's rows */
    GAsyncQueue *idle_kinds; /* PtKinds, kept from log to log: compiling one takes longer than a short log does */
};

/* With no parts yet. */
PtCauseModel *pt_cause_model_new(void);

bool pt_cause_model_save(const PtCauseModel *model, const char *path, GError **error);
