/* The contents of commits and files, streamed from `git cat-file`. */
#pragma once

#include "git/process.h"

/* `names` has one object per line. Read them in that order, then call pt_git_finish. */
PtGit *pt_objects_start(const PtRepo *repo, const GString *names, GError **error);
/* The same for a few files that a blobless clone with no checkout may have to fetch, one by one. */
PtGit *pt_objects_start_fetching(const PtRepo *repo, const GString *names, GError **error);

typedef enum {
    PT_OBJECT_READ,
    PT_OBJECT_TOO_LARGE, /* skipped, and `content` is empty */
    PT_OBJECT_MISSING,   /* or git has failed */
} PtObjectResult;

PtObjectResult pt_objects_next(PtGit *git, size_t max_size, GString *content);

/* A commit's text, in UTF-8 if it names another encoding. */
typedef struct {
    char *author; /* "Name <address>" */
    char *message;
    int64_t authored_at, committed_at;
} PtCommitText;

PtCommitText pt_commit_text_parse(const char *object);
void pt_commit_text_clear(PtCommitText *text);

/* Who would be the author of a commit made now, as "Name <address>". */
char *pt_repo_user(const PtRepo *repo);

/* Passes the lines of `authors` through the .mailmap of HEAD. */
GStrv pt_repo_map_authors(const PtRepo *repo, const GString *authors, GError **error);

/* The files of HEAD that say how to read history. Empty where there is no such file. */
bool pt_repo_read_conventions(const PtRepo *repo, GString *mailmap, GString *ignored_revisions, GError **error);
