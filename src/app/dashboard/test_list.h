/* Flaky and slow tests, as src/server/api/tests.embed.json describes them. */
#pragma once

#include "app/dashboard/digest.h"

#define PT_MOST_LISTED_TESTS 500

extern const PtDigest pt_digest_of_tests;

json_t *pt_test_list_load(PtStore *store, const char *project, int64_t limit, GError **error);
