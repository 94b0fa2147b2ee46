/* How much a line sounds like a failure, from its wording alone. The live model learns what each grade is worth. */
#pragma once

#include "logs/line/line.h"

typedef enum {
    PT_SEVERITY_NONE,
    PT_SEVERITY_MENTION,   /* an error word in a name, a command or a success: "test_errors PASSED", "0 failed" */
    PT_SEVERITY_COMPLAINT, /* "not found", "timed out"; or an error that is called a warning, ignored or retried */
    PT_SEVERITY_PROSE,     /* "failed" or "error" as a word of a sentence */
    PT_SEVERITY_REPORT,    /* "error:", "[ERROR]", "ValueError:", "Segmentation fault" */
    PT_SEVERITY_VERDICT,   /* a tool's word that a test or target failed: "FAILED", "not ok", "a.c:3:1: error:" */
    PT_SEVERITY_COUNT,
} PtSeverity;

PtSeverity pt_line_severity(const PtLine *line);
