/* Which job and run this process belongs to, from the CI system's variables and the checkout. */
#pragma once

#include "base/redact.h"

#include <glib.h>
#include <stdbool.h>

/* Strings are owned. Those that may be unknown are NULL then, never empty. */
typedef struct {
    char *system;  /* "github", "gitlab", "jenkins", "buildkite", "travis", "zuul", "gocd", …; NULL outside CI */
    char *project; /* never NULL: "default" unless the user names one */
    char *job;     /* by pt_job_name(); NULL outside CI */
    char *branch;  /* a pull request's is "pull/NUMBER", so that a fork's "main" is not ours */
    char *source_branch;  /* the branch that a pull request comes from */
    char *default_branch; /* NULL if unknown: ask pt_context_on_default_branch() */
    char *commit;
    char *run;          /* the CI system's id, shared by the job's steps and unique within the job; NULL outside CI */
    char *pipeline;     /* the id that a build's jobs share, where each has a `run` of its own */
    int attempt;        /* from 1 */
    char *step;         /* the CI system's name for this step */
    char *pull_request; /* its number */
    char *url;          /* the run's page */
} PtRunContext;

/* Reads `environment` (as from g_get_environ()) and, for what that lacks, the checkout that holds `folder`. */
PtRunContext *pt_context_new(char **environment, const char *folder);
void pt_context_free(PtRunContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRunContext, pt_context_free)

/* The names of those of the CI system's variables that Portent reads and that are set; none outside CI. */
GPtrArray *pt_context_variables(char **environment);

/* Names are stored and repeated, and a script may build them from anything. */
void pt_context_redact(PtRunContext *context, PtRedactor *redactor);

/* True with no branch at all. With no `default_branch`, main, master and trunk count as it. */
bool pt_branch_is_default(const char *branch, const char *default_branch);
bool pt_context_on_default_branch(const PtRunContext *context);

/* Lends the name of the memory that a run teaches: "" on the default branch, else its branch. */
const char *pt_context_lineage(const PtRunContext *context);

/* Whether a GitHub run of this event, which may be NULL, can test a request's code under the default branch's ref. */
bool pt_github_event_is_indirect(const char *event);

/* The branch under which a pull request's runs are kept. */
char *pt_pull_request_branch(const char *number);

/* The one rule that names a job, wrapped or imported: "WORKFLOW/JOB (LEG)". `workflow` and `leg` may be NULL. */
char *pt_job_name(const char *workflow, const char *job, const char *leg);
