/* Explains a failure: the causes in a log file or a stored run, and what the store knows of them. */
#pragma once

#include "app/precedents.h"
#include "base/context.h"
#include "logs/cause/model.h"
#include "logs/line/scanner.h"

typedef struct {
    const PtCauseModel *model;
    const PtRunContext *context; /* its project; for a file, also the job and branch whose memory and mutes apply */
    const char *path;            /* a log file; NULL for a stored run */
    GBytes *log;                 /* the text that `path` stands for, or NULL to read the file */
    PtRunFilter stored;          /* with no `run` in it, the latest that failed */
    const char *const *against;  /* NULL-terminated paths of passing logs; may be NULL */
    bool failed;                 /* the user knows that the job failed */
    size_t limit;
    PtLineSink also; /* is given the redacted log too; may be NULL */
    void *also_context;
} PtExplainRequest;

typedef struct {
    PtCauses *causes;
    PtPrecedents *precedents; /* of the first cause; NULL without one, or without a store */
    PtRun *run;               /* NULL for a file */
    PtRun *rerun;             /* a later run of the same commit that passed, or NULL */
    bool abridged;            /* the middle of the run's log was not stored */
} PtExplanation;

/* Only reads the store, which may be NULL for a file. */
PtExplanation *pt_explain(PtStore *store, const PtExplainRequest *request, GError **error);
void pt_explanation_free(PtExplanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtExplanation, pt_explanation_free)

/* Appends text that is safe for a terminal. `whole` is as for pt_causes_render. */
void pt_explanation_render(const PtExplanation *explanation, bool whole, GString *out);
