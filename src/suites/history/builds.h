/* Stored test results. Builds are the truth: each import adds one part, named by its content, so adding it again
 * changes nothing and two stores merge by the union of their rows. A build's parts (shards, legs, reruns) combine. */
#pragma once

#include "base/context.h"
#include "store/store.h"
#include "suites/history/build.h"

/* An empty build that starts now, named after the pipeline of `context` so that all its jobs add to one build.
 * Outside CI, and without --run, its id stays NULL. */
PtBuild *pt_build_new_in_context(const PtRunContext *context);

/* Call in the transaction that adds to a build: it drops a stored memory that has gone past it. */
bool pt_builds_reopen(PtStore *store, const char *project, const char *id, GError **error);

/* Stores the tests and changed files of `build` as one part of the stored build of its id; with a NULL id, the digest
 * serves as one. `digest` names the part, such as a hash of a report's bytes; NULL hashes the results. `*added` (may be
 * NULL) is false if that part was there already. Names must be redacted before. Wrap many calls in one transaction,
 * and call pt_suite_history_learn after the last. */
bool pt_builds_add(PtStore *store, const char *project, const PtBuild *build, const char *digest, bool *added,
                   GError **error);

/* Whether the build `id`, or for NULL any build, has a part of that name. */
bool pt_builds_has_part(PtStore *store, const char *project, const char *id, const char *digest, bool *found,
                        GError **error);

/* The commit of the latest build in the lineage of `context` that is of another commit; NULL if none can be read. */
char *pt_builds_previous_commit(PtStore *store, const PtRunContext *context);

/* Adds an empty part for each of `digests` to a stored build: the names of reports that were stored as one part. */
bool pt_builds_name_parts(PtStore *store, const char *project, const PtBuild *build, const GPtrArray *digests,
                          GError **error);

/* A stored build's tests and changed files, with its parts combined. A test that failed and then passed when its job
 * was tried again is flaky; across jobs the worse outcome stands. `job` (may be NULL) leaves out the others' parts. */
PtBuild *pt_builds_load(PtStore *store, const char *project, const char *id, const char *job, GError **error);

/* Sets the error for a part that cannot be decoded, and returns false. */
bool pt_builds_damaged(PtStore *store, const char *id, GError **error);
