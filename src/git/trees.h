/* Which files differ between trees: git's raw diff, with renames. */
#pragma once

#include "git/change.h"

enum {
    PT_MODE_SUBMODULE = 0160000
};

typedef struct {
    unsigned mode; /* 0 where there is no such file */
    PtOid blob;    /* no object for a file that is only on disk */
    char *path;
} PtFileVersion;

typedef struct {
    uint32_t commit; /* its place in the list that was asked for */
    uint32_t n_before;
    PtFileVersion after;
    PtFileVersion before[]; /* one per parent */
} PtFileDelta;

static inline bool pt_file_version_has_content(const PtFileVersion *version)
{
    return version->mode && version->mode != PT_MODE_SUBMODULE;
}

typedef struct {
    const char *path;  /* only this part of the tree, or NULL */
    bool no_renames;   /* finding renames reads files */
    bool tracked_only; /* of a working change */
} PtDeltaOptions;

/* These return owned PtFileDelta records. A merge has the files that differ from all of its parents. */
GPtrArray *pt_commit_deltas(const PtRepo *repo, const PtOid *commits, size_t count, PtDeltaOptions options,
                            GError **error);
GPtrArray *pt_change_deltas(const PtRepo *repo, const PtChange *change, PtDeltaOptions options, GError **error);

/* While a merge waits for its commit, takes out the files that came unchanged from the other branch. */
bool pt_deltas_drop_merged(const PtRepo *repo, const PtChange *change, GPtrArray *deltas, GError **error);

/* Fails if `path` is neither on disk nor in any commit. */
bool pt_repo_check_path(const PtRepo *repo, const PtOid *tip, const char *path, GError **error);

/* The paths of HEAD's files, as a set. It is empty if there is no commit yet. */
GHashTable *pt_repo_list_files(const PtRepo *repo, GError **error);
