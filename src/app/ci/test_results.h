/* Stores the test reports that a CI service keeps with a run. */
#pragma once

#include "providers/ci/ci.h"
#include "store/store.h"

/* Adds to `added` the reports that were new to the store. */
bool pt_remote_tests_store(PtStore *store, PtCi *ci, const PtCiRun *run, int64_t *added, GError **error);
