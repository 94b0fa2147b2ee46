/* Runs git and streams its output. */
#pragma once

#include "git/repo.h"

typedef enum {
    /* Sees no personal or system configuration, no GIT_* variable, no replace ref or graft, and no network. */
    PT_GIT_SEALED,
    /* For what is the user's to set: which folders to trust, credentials, identity, ignored files and line ends. */
    PT_GIT_AS_USER,
} PtGitMode;

#define PT_GIT_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct PtGit PtGit;

/* Starts git at the top of the work tree, or in a bare repository's folder. `input` may be NULL. */
PtGit *pt_git_start(const PtRepo *repo, PtGitMode mode, const char *const *arguments, const GString *input,
                    GError **error);
/* Stops it if it still runs. */
void pt_git_free(PtGit *git);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtGit, pt_git_free)

/* Lends the output up to the next `end`, without it, until the next read. NULL when the output has ended. */
const char *pt_git_read_until(PtGit *git, char end);
/* Reads exactly `size` bytes; with no `bytes` it skips them. */
bool pt_git_read(PtGit *git, char *bytes, size_t size);

/* Waits for git, and reports its own words if it failed. `understood` says whether its output made sense. */
bool pt_git_finish(PtGit *git, bool understood, GError **error);

/* All the lines of a command that has little to say. */
GStrv pt_git_lines(const PtRepo *repo, PtGitMode mode, const char *const *arguments, const GString *input,
                   GError **error);
