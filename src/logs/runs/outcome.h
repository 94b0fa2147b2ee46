#pragma once

#include <stdbool.h>

/* How a run or a step ended. Only a pass or a failure teaches. */
typedef enum {
    PT_OUTCOME_UNKNOWN,
    PT_OUTCOME_PASS,
    PT_OUTCOME_FAIL,
    PT_OUTCOME_CANCELLED,
} PtOutcome;

/* "unknown", "pass", "fail" or "cancelled". */
const char *pt_outcome_name(PtOutcome outcome);

/* Reads the words that CI systems use, in any letter case. A timeout or an unstable result is a failure. */
bool pt_outcome_parse(const char *text, PtOutcome *outcome);

static inline bool pt_outcome_teaches(PtOutcome outcome)
{
    return outcome == PT_OUTCOME_PASS || outcome == PT_OUTCOME_FAIL;
}
