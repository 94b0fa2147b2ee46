/* What CI has against the current branch: the causes of each job's standing failure, or the lines behind its alert. */
#pragma once

#include "base/checkout.h"
#include "editor/workspace.h"

typedef struct {
    PtRun *run;
    bool leads; /* the first of its run */
    int64_t log_line;
    char *text;        /* NULL where no line stands out */
    char *source_file; /* as the log spells it, or NULL */
    unsigned source_line;
    char *url; /* of the run's page, or NULL */

    /* From pt_findings_locate. */
    char *path;       /* resolved; NULL if the log names no file of the workspace */
    GBytes *then;     /* the file as the run saw it */
    bool approximate; /* that version is not to be had */
} PtFinding;

/* Brings the branch's runs from the team's server into the store. */
bool pt_findings_pull(const PtWorkspace *workspace, const PtCheckout *checkout, GError **error);

/* PtFinding pointers, from the store. */
GPtrArray *pt_findings_load(const PtWorkspace *workspace, const PtCheckout *checkout, GError **error);

/* Whether they say the same, wherever they were located. */
bool pt_findings_equal(const GPtrArray *first, const GPtrArray *second);

/* Finds their files. `earlier` findings, which may be NULL, lend the versions that they found. */
void pt_findings_locate(GPtrArray *findings, const GPtrArray *earlier, const PtWorkspace *workspace);

/* Such as "build failed". */
char *pt_finding_headline(const PtFinding *finding);
