#pragma once

#include "store/store.h"

/* The names of the projects that the store has records of, in order. */
GPtrArray *pt_project_names(PtStore *store, GError **error);
