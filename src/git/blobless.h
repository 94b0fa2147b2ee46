/* Git fetches what a blobless clone lacks one file at a time. This fetches it in one request. */
#pragma once

#include "git/trees.h"

/* Fetches the missing contents of `deltas`, which must lie in the trees of `commits` or of their parents.
 * `notify` may be NULL. */
bool pt_repo_fetch_contents(const PtRepo *repo, const PtOid *commits, size_t count, const GPtrArray *deltas,
                            void (*notify)(const char *notice), GError **error);
