/* The change that a user means: a commit, a range, a branch against its merge base, the index or the working tree. */
#pragma once

#include "git/repo.h"

typedef enum {
    PT_CHANGE_COMMITS, /* from `base` to `tip` */
    PT_CHANGE_STAGED,  /* from `base` to the index */
    PT_CHANGE_WORKING, /* from `base` to the files on disk, with new ones that are not ignored */
} PtChangeKind;

typedef struct {
    PtChangeKind kind;
    PtOid base; /* no object before a first commit */
    PtOid tip;  /* the newest commit involved: HEAD for staged and working changes */
} PtChange;

/* All zeros means the working changes if there are any, else the branch against its merge base with the default
 * branch, else the last commit. */
typedef struct {
    const char *revision; /* a commit (a merge counts against its first parent), or A..B or A...B */
    const char *base;     /* count from the merge base with this branch */
    const char *since;    /* serves in place of the last commit's parent, if it is an ancestor */
    bool staged, working;
    bool with_commits; /* working changes add to the branch or last commit, and do not stand in their place */
} PtChangeRequest;

bool pt_change_find(const PtRepo *repo, const PtChangeRequest *request, PtChange *change, GError **error);

/* The changed paths from the repository's top, as owned strings; a rename gives both names. Reads no file. */
GPtrArray *pt_change_paths(const PtRepo *repo, const PtChange *change, GError **error);

/* The same in one call, for the repository that holds `folder` (NULL for the current one). */
GPtrArray *pt_changed_paths(const char *folder, const PtChangeRequest *request, GError **error);
