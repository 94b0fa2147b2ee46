/* A run's marks as JSON. */
#pragma once

#include "base/output.h"
#include "logs/runs/run.h"

/* The standing marks, by line: an array of {line, mark, text, marked_at}. */
json_t *pt_cause_marks_json(PtStore *store, const PtRun *run, GError **error);
