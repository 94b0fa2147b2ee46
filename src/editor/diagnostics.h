/* Findings as an editor shows them. */
#pragma once

#include "base/output.h"
#include "editor/findings.h"

/* An open file. It never changes: an edit makes a new one. Hold it with g_atomic_rc_box_acquire. */
typedef struct {
    char *uri; /* as the editor spells it */
    GBytes *text;
} PtDocument;

PtDocument *pt_document_new(const char *uri, const char *text, size_t length);
void pt_document_release(void *document);

/* An object that gives the array of Diagnostic for each URI. `documents` holds the open ones by resolved path. */
json_t *pt_diagnostics_new(const GPtrArray *findings, GHashTable *documents, const PtWorkspace *workspace);

/* One line on all of them, and the whole as plain text. NULL with none. */
char *pt_findings_title(const GPtrArray *findings);
char *pt_findings_report(const GPtrArray *findings);
