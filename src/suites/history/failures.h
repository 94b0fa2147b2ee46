/* The failed tests of a run, and whether the change is likely to be their cause. */
#pragma once

#include "store/store.h"

typedef struct {
    char *name;
    char *message; /* may be NULL */
    bool known_flaky;
    bool fails_on_default_branch; /* in its latest earlier run there */
} PtTestFailure;

/* Any but `project` may be NULL. With `run`, the commit does not count. */
typedef struct {
    const char *project, *job, *run, *commit;
    int64_t since, until; /* when they were stored; 0 for no bound */
    bool flakes_unmarked; /* the caller knows which tests are flaky, which takes long to find */
} PtTestRunFilter;

/* Returns PtTestFailure for the latest stored results that match, as they stand after the job's last attempt. It is
 * empty if there are none. */
GPtrArray *pt_test_failures_find(PtStore *store, const PtTestRunFilter *filter, GError **error);

/* The ids of the builds that it reads. If that sets `troubled`, it also looks for flaky tests. */
GPtrArray *pt_test_failures_list_sources(PtStore *store, const PtTestRunFilter *filter, bool *troubled, GError **error);
