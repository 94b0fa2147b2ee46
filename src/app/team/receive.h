/* The server's part of a push. The bundle is read whole into a store in memory, and only then merged. */
#pragma once

#include "app/merge.h"

typedef struct {
    int64_t stored; /* units */
    PtMergeResult merged;
    bool changed_defects; /* and no more of them follow, so their models may be due */
    GPtrArray *runs; /* the ids of the runs that it held or marked; the caller frees the array, also after a failure */
} PtReceipt;

/* Writes only `project`'s rows. A bundle may come again, whole or in part, and changes nothing the second time. */
bool pt_receive(PtStore *store, const char *project, bool branches_only, GBytes *body, PtReceipt *receipt,
                GError **error);

/* Fails for a stored run of the default branch, with the refusal that a token for branches gets. */
bool pt_check_branch_run(PtStore *store, const char *project, const char *id, GError **error);
