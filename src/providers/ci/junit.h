/* Writes a service's own test results back as JUnit XML, so that tests get the names that `tests import` gives. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* The members of a case that hold each fact. */
typedef struct {
    const char *class_name, *seconds, *message;
} PtCaseMembers;

/* Adds one report with `cases` to `reports`, unless there are none. */
void pt_junit_add_report(GPtrArray *reports, const json_t *cases, const PtCaseMembers *members);
