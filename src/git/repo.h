/* A git repository, read through the git program's plumbing. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
    PT_OID_SIZE = 32,
    PT_OID_TEXT_SIZE = 2 * PT_OID_SIZE + 1
};

/* An object's name. SHA-1 leaves the last 12 bytes zero; all zeros is no object. */
typedef struct {
    uint8_t bytes[PT_OID_SIZE];
} PtOid;

typedef struct {
    char *git_folder;
    char *top;                              /* NULL if bare */
    size_t oid_size;                        /* 20 or 32 */
    GArray *shallow;                        /* the PtOid of each commit whose parents were not fetched */
    bool partial;                           /* a blobless clone */
    char **environment, **user_environment; /* see git/process.h */
} PtRepo;

/* Opens the repository that holds `folder`. For NULL, git finds it as it would in a hook. */
PtRepo *pt_repo_open(const char *folder, GError **error);
void pt_repo_free(PtRepo *repo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRepo, pt_repo_free)

#define PT_DEEPEN_ADVICE "run `git fetch --unshallow`, or set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"

bool pt_repo_is_boundary(const PtRepo *repo, const PtOid *commit);

/* The commit that `revision` names, else PT_ERROR_NOT_FOUND. In a repository with no commits HEAD is no object. */
bool pt_repo_resolve(const PtRepo *repo, const char *revision, PtOid *commit, GError **error);

/* Reads `length` hex digits, which may be only the start of a name. */
bool pt_oid_parse(const char *text, size_t length, PtOid *oid);
char *pt_oid_format(const PtRepo *repo, const PtOid *oid, char text[PT_OID_TEXT_SIZE]);
/* Appends the name and then `end`. */
void pt_oid_append(GString *out, const PtRepo *repo, const PtOid *oid, char end);
bool pt_oid_is_none(const PtOid *oid);
/* These two suit a GHashTable. */
guint pt_oid_hash(const void *oid);
gboolean pt_oid_equal(const void *a, const void *b);
