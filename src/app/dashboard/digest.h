/* Results that take too long for a page in a large project, and so are worked out ahead and kept in the store. */
#pragma once

#include "base/output.h"
#include "store/store.h"

#define PT_DIGEST_REFRESH (30 * G_TIME_SPAN_SECOND)

typedef struct {
    const char *name;
    /* Given the project as ?1, it selects a number that changes with the result, and whether the project is large. */
    const char *stamp_query;
    json_t *(*make)(PtStore *store, const char *project, GError **error);
} PtDigest;

/* The kept result. It is JSON's null for a small project, and where none is kept or it has long been outdated. */
json_t *pt_digest_load(PtStore *store, const char *project, const PtDigest *digest, GError **error);

/* Works it out again if the project is large and has changed. */
bool pt_digest_refresh(PtStore *store, const char *project, const PtDigest *digest, GError **error);
