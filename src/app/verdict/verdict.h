/* All that is known of a run, and whose problem it is. */
#pragma once

#include "app/explain.h"
#include "changes/risk/risk.h"
#include "logs/cause/infrastructure.h"
#include "providers/notice/notice.h"
#include "suites/history/failures.h"

typedef enum {
    PT_BLAME_UNKNOWN,
    PT_BLAME_CHANGE,
    PT_BLAME_FLAKE,
    PT_BLAME_MAIN,
    PT_BLAME_INFRASTRUCTURE,
} PtBlame;

/* The checkout's part in a verdict. */
typedef struct {
    char *top;          /* where paths in the log are looked for; NULL without a checkout */
    GPtrArray *changed; /* paths; NULL if the run's commit is not here */
    char *base;         /* the commit that it starts from, or NULL */
    char *head;         /* what the author pushed, if a trial merge of it was tested; or NULL */
    char *author;       /* an e-mail address, or NULL */
    bool uncommitted;   /* it reaches past the commit, to the files on disk */
} PtVerdictChange;

typedef struct {
    PtRun *run;
    char *page; /* on the team's server, or NULL */
    PtNoticeState state;
    double probability;         /* the latest; NAN if unknown */
    GArray *alert_lines;        /* PtRunCause; only of a warning */
    PtExplanation *explanation; /* only of a failure, as is all that follows */
    PtInfrastructureFault infrastructure;
    GPtrArray *failed_tests;  /* PtTestFailure */
    GPtrArray *known_defects; /* PtMatch */
    PtRun *same_commit_pass;
    PtRun *main_run; /* the job's previous run on the default branch */
    bool main_failed_alike;
    bool failed_again;       /* this commit's previous try failed too */
    bool unwatched;          /* every step that was recorded passed, and no test failed */
    int alike, alike_passed; /* recent failures with this cause, and those of them that passed on a rerun */
    PtVerdictChange change;
    PtRisk *risk; /* or NULL */
    PtBlame blame;
    char *reason; /* the evidence for `blame`, in our own words; NULL unless it failed */
} PtVerdict;

typedef struct {
    const PtRunContext *context;
    const PtCauseModel *cause_model;
    const char *const *models; /* paths given with --model */
    const char *folder;        /* in the checkout; NULL on a server, which has none */
    const char *public_url;    /* of the server whose store this is; a mirror knows its own */
} PtVerdictOptions;

/* Takes over `run`. */
PtVerdict *pt_verdict_new(PtStore *store, PtRun *run, const PtVerdictOptions *options, GError **error);
/* The same from the store alone, and fast: the causes are those that were stored, and there is no `risk`. */
PtVerdict *pt_verdict_recall(PtStore *store, PtRun *run, GError **error);
void pt_verdict_free(PtVerdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtVerdict, pt_verdict_free)

/* What follows the job's name, as in "failed: your change". */
char *pt_verdict_headline(const PtVerdict *verdict);
PtNotice *pt_verdict_to_notice(const PtVerdict *verdict);
json_t *pt_verdict_to_json(const PtVerdict *verdict);
