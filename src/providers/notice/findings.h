/* A notice's causes in the formats that CI systems show beside the code. */
#pragma once

#include "providers/notice/notice.h"

/* Appends GitHub's workflow commands, one a line. */
void pt_notice_render_annotations(const PtNotice *notice, GString *out);

/* SARIF 2.1.0. */
json_t *pt_notice_to_sarif(const PtNotice *notice);

/* GitLab's code quality report. It needs a file, so a cause without one stands at `fallback_file`. */
json_t *pt_notice_to_code_quality(const PtNotice *notice, const char *fallback_file);
