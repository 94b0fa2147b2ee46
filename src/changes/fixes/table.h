/* Commits as rows of a table: `message`, and where there are such columns `files`, `added`, `deleted` and `merge`. */
#pragma once

#include "base/table/reader.h"
#include "changes/fixes/fixes.h"

typedef struct {
    int message, body, files, added, deleted, merge;
} PtCommitColumns;

bool pt_commit_columns_find(const PtTableReader *reader, PtCommitColumns *columns, GError **error);

/* Reads the current row. `text` holds the message, which lasts until it is used again. */
bool pt_commit_row_read(PtTableReader *reader, const PtCommitColumns *columns, GString *text, PtFixInput *input,
                        GError **error);

typedef struct {
    PtFixInput input; /* owns its message */
    char *sha;        /* may be empty */
    bool bugfix;
    float weight;
} PtLabelledCommit;

/* Returns the PtLabelledCommit of each row whose `bugfix` is filled in. */
GArray *pt_labelled_commits_load(const char *path, const PtTableOptions *options, GError **error);
