/* A CI service's runs and logs, reached from the address that a user copies from the browser: docs/ci-history.md. */
#pragma once

#include "base/context.h"
#include "base/output.h"

typedef struct {
    PtRunContext *context; /* as a wrapper in that run would have it, but with no project or default branch */
    char *key;             /* names it within the service; a rerun has another */
    char *result;          /* the service's word for how it ended; NULL until it has */
    int64_t started_at;    /* microseconds since 1970, or 0 */
    int64_t ended_at;
    char *log_url; /* NULL if there will never be a log */
    json_t *facts; /* the service's own record */
} PtCiRun;

void pt_ci_run_free(PtCiRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCiRun, pt_ci_run_free)

/* Threads may share one once it has listed its runs. */
typedef struct PtCi PtCi;

/* With this variable set, no host but the address's is contacted. */
#define PT_CI_ONE_HOST "PORTENT_CI_ONE_HOST"

bool pt_ci_is_address(const char *text);

PtCi *pt_ci_open(const char *address, GError **error);
void pt_ci_free(PtCi *ci);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCi, pt_ci_free)

/* The API's address for the repository, job or tenant. */
const char *pt_ci_root(const PtCi *ci);

/* NULL where the service does not say. */
const char *pt_ci_default_branch(const PtCi *ci);

/* The one job that the history is about, or NULL if it has several. Known once it is listed. */
const char *pt_ci_only_job(const PtCi *ci);

/* The latest `limit` entries of the history (0 for all, -1 for the service's default), oldest first, as PtCiRun
 * pointers. An entry may stand for several jobs. */
GPtrArray *pt_ci_list(PtCi *ci, int64_t limit, GError **error);

/* The runs that an entry stands for. */
GPtrArray *pt_ci_expand(PtCi *ci, const PtCiRun *entry, GError **error);

/* The one run that the address names, as it stands now. Of several jobs it is the first that failed. */
PtCiRun *pt_ci_find(PtCi *ci, GError **error);

/* The whole log, possibly compressed. PT_ERROR_NOT_FOUND if the service has none. */
GBytes *pt_ci_log(PtCi *ci, const PtCiRun *run, GError **error);

/* Whether a log that is missing now may still come. */
bool pt_ci_log_may_come(const PtCiRun *run);

/* The run's test reports, as GBytes pointers. */
GPtrArray *pt_ci_reports(PtCi *ci, const PtCiRun *run, GError **error);

/* How much of a running log has been read. Start with zeros. */
typedef struct {
    int64_t offset;         /* as the service counts */
    uint64_t lines, column; /* whole lines, and the bytes after them */
    bool trusts_offsets;
    bool reads_whole;
} PtCiCursor;

/* Fails, and says what to do instead, if the service offers no running log. */
bool pt_ci_check_live(const PtCi *ci, GError **error);

/* How long new text may take to reach the service, in seconds. */
double pt_ci_lag(const PtCi *ci);

/* The text that is new since the last call; it may be empty. */
GBytes *pt_ci_read_on(PtCi *ci, const PtCiRun *run, PtCiCursor *cursor, GError **error);

/* The part of the whole `log` that is new to `cursor`. */
GBytes *pt_ci_rest_of(GBytes *log, PtCiCursor *cursor);
