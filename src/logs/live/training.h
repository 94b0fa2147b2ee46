/* Trains the live model. */
#pragma once

#include "base/output.h"

typedef struct {
    const char *data;           /* a folder with logs/SET/runs.csv */
    const char *const *without; /* NULL-terminated sets to leave out */
    const char *model_path;
    uint64_t seed;
    unsigned threads;
} PtLiveTraining;

/* Saves the model, and reports the rows of each set and the weight of each feature. */
bool pt_live_train(const PtLiveTraining *training, PtOutput *report, GError **error);
