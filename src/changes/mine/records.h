/* What mining keeps of commits. Records point at each other by index, and are stored as they lie in memory. */
#pragma once

#include "changes/risk/tokens.h"
#include "git/repo.h"

#define PT_NO_INDEX UINT32_MAX

typedef enum {
    PT_FILE_SOURCE,
    PT_FILE_TEST,
    PT_FILE_DOCS,
    PT_FILE_BUILD, /* also settings and CI */
    /* From here on, nobody in the project wrote the lines. */
    PT_FILE_VENDORED,
    PT_FILE_GENERATED,
    PT_FILE_BINARY, /* also files over 8 MB and Git LFS pointers */
    PT_FILE_SUBMODULE,
    PT_FILE_KIND_COUNT
} PtFileKind;

static inline bool pt_file_kind_is_written(unsigned kind)
{
    return kind < PT_FILE_VENDORED;
}

/* One commit's change to one file. Line counts are git's. A merge has those files that differ from all its parents,
 * and counts as added only the lines that no parent has. */
typedef struct {
    uint64_t blob;           /* the first bytes of the new content's name */
    uint32_t commit;         /* the number of mined commits, for an unmined change */
    uint32_t file;           /* stable through renames: the index of its first change; PT_NO_INDEX if unmined and new */
    uint32_t previous;       /* the change to this file before this one, or PT_NO_INDEX */
    uint32_t path, old_path; /* for pt_mined_name */
    uint32_t lines_before, lines_after;
    uint32_t added, deleted;
    uint32_t code_added, code_deleted; /* without blank lines, comments and changes of white space */
    uint32_t modified;                 /* deleted lines that an added one took the place of */
    uint32_t hunks;
    uint32_t indentation; /* summed over the added code, in columns */

    /* The touched lines: the code that was deleted, and the nearest code around each insertion. */
    uint32_t touched;
    uint32_t touched_commits;          /* that wrote them */
    float touched_by_fixes;            /* their count, each weighed by its origin's fix_probability */
    float touched_age, touched_newest; /* mean and least, in days; NAN with no touched line */

    uint32_t first_base; /* where its lines came from; see mine/carry.h */
    uint16_t n_bases;
    uint8_t kind;   /* a PtFileKind */
    char status;    /* 'A'dded, 'D'eleted, 'M'odified or 'R'enamed */
    uint32_t spare; /* zero, in place of padding */
} PtFileChange;

typedef enum {
    PT_COMMIT_MERGE = 1 << 0,
    PT_COMMIT_BOUNDARY = 1 << 1, /* of a shallow clone: its change is unknown, so never learn from it */
    PT_COMMIT_OUTSIDE = 1 << 2,  /* it changes nothing under --path, and has no message here */
    PT_COMMIT_IGNORED = 1 << 3,  /* listed in .git-blame-ignore-revs */
    PT_COMMIT_MAINLINE = 1 << 4, /* every earlier commit is its ancestor */
} PtCommitFlags;

typedef struct {
    PtOid id;
    int64_t authored_at, committed_at; /* seconds since 1970 */
    uint32_t identity;                 /* "Name <address>" as written, for pt_mined_name; see pt_mined_author */
    uint16_t flags;
    uint16_t word; /* a PtAuthorWord */
    float fix_probability;
    uint32_t first_parent, n_parents;
    uint32_t first_change, n_changes;
    uint32_t first_link, n_links;
    uint32_t bases_end, edits_end, names_end; /* the lengths of those arrays once this commit was in */
    uint32_t tokens[PT_TOKEN_COUNT];          /* of its source files */
} PtCommit;

/* A commit whose own change is known, and so one to count and to learn from. */
static inline bool pt_commit_is_plain(const PtCommit *commit)
{
    return !(commit->flags & (PT_COMMIT_MERGE | PT_COMMIT_BOUNDARY | PT_COMMIT_OUTSIDE));
}

typedef enum {
    PT_LINK_TRAILER,
    PT_LINK_REVERT,
    PT_LINK_LINES, /* inferred, blind to the other two */
} PtLinkKind;

/* If its commit is a fix, `origin` is the earlier commit that it mends. */
typedef struct {
    uint32_t origin;
    uint32_t kind; /* a PtLinkKind */
    float confidence;
} PtLink;

/* A commit or an unmined change, lent whole. */
typedef struct {
    const PtCommit *commit;
    const PtFileChange *changes; /* commit->n_changes */
    const char *message;         /* redacted; NULL where it was not asked for */
} PtCommitView;
