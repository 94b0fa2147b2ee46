/* Commits and their parents. */
#pragma once

#include "git/repo.h"

/* `names` holds the commit, then its parents. */
typedef void (*PtCommitSink)(const PtOid *names, size_t count, void *data);

/* Tells `sink` of each commit that `tip` reaches and `known` does not, newest first. `known` may be no object, or one
 * that the repository no longer has. */
bool pt_repo_walk(const PtRepo *repo, const PtOid *tip, const PtOid *known, PtCommitSink sink, void *data,
                  GError **error);
