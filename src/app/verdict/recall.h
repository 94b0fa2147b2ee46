/* A failure as it was stored when its run ended, for a verdict that may read neither the whole log nor a checkout. */
#pragma once

#include "app/verdict/verdict.h"

/* With no causes unless `with_causes`. Only the first cause has its lines. Its `run` is NULL. */
PtExplanation *pt_explanation_recall(PtStore *store, const PtRun *run, bool with_causes, GError **error);

/* As pt_test_failures_find, but takes a large project's flaky tests from its digest. */
GPtrArray *pt_test_failures_recall(PtStore *store, PtTestRunFilter filter, GError **error);

/* Keeps what a checkout told of a committed change, and reads it back. */
bool pt_verdict_change_record(PtStore *store, const PtRun *run, const PtVerdictChange *change, GError **error);
bool pt_verdict_change_recall(PtStore *store, const PtRun *run, PtVerdictChange *change, GError **error);
