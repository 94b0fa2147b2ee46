/* The dashboard's page of a run as one HTML file, which needs no server. */
#pragma once

#include "app/explain.h"

/* Does what pt_explain does, and also writes the page to `path`. */
PtExplanation *pt_explain_to_file(PtStore *store, const PtExplainRequest *request, const char *path, GError **error);
