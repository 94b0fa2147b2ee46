/* Tests that fail without a cause in the code, and the evidence for it. */
#pragma once

#include "base/output.h"
#include "store/store.h"

typedef struct {
    char *name;
    char *message;          /* of its latest flaky failure, or NULL */
    char *build;            /* the latest in which it was retried or rerun to a pass, or NULL */
    uint32_t retried;       /* builds in which it failed and then passed on a retry */
    uint32_t same_commit;   /* failures on a commit where another run of that job passed it */
    uint32_t lone_failures; /* on the default branch, with a pass on either side */
    uint32_t runs;          /* on the default branch */
} PtFlakyTest;

/* Returns PtFlakyTest, the strongest evidence first. The build `except` (may be NULL) gives no retries or reruns. */
GPtrArray *pt_flaky_tests_find(PtStore *store, const char *project, const char *except, GError **error);

/* An object with the columns of `tests flaky`. */
json_t *pt_flaky_test_to_json(const PtFlakyTest *test);

/* Adds the ids of the builds that it reads beside the test memory: for their troubles alone, or whole. */
bool pt_flaky_tests_list_sources(PtStore *store, const char *project, GPtrArray *troubled, GPtrArray *whole,
                                 GError **error);
