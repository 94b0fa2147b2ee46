/* The server's part of a push. The bundle is read whole into a store in memory, and only then merged. */
#pragma once

#include "app/merge.h"

typedef struct {
    int64_t stored; /* units */
    PtMergeResult merged;
    GPtrArray *runs; /* the ids of the runs that it held or marked; the caller frees the array, also after a failure */
} PtReceipt;

/* Writes only `project`'s rows. A bundle may come again, whole or in part, and changes nothing the second time. */
bool pt_receive(PtStore *store, const char *project, GBytes *body, PtReceipt *receipt, GError **error);
