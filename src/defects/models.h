/* A project's reranker and triage models, kept in the store as a cache. */
#pragma once

#include "defects/triage.h"

/* Trains the models again if there are none, or a twentieth of the reports has changed. */
bool pt_defect_models_refresh(PtStore *store, const char *project, unsigned threads, GError **error);

/* The same, but fails with PT_ERROR_BUSY soon after another thread sets `*stop`. */
bool pt_defect_models_refresh_until(PtStore *store, const char *project, unsigned threads, const int *stop,
                                    GError **error);

/* Whether the models in `holder` were fitted to about as many reports as `store` has. */
bool pt_defect_models_suit(PtStore *holder, PtStore *store, const char *project, bool *suit, GError **error);

/* Sets `reranker` to the project's, or to NULL. */
bool pt_defect_models_load_reranker(PtStore *store, const char *project, PtClassifier **reranker, GError **error);

PtTriage *pt_defect_models_load_triage(PtStore *store, const char *project, PtQuestion question, GError **error);
