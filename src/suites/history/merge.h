/* Takes another store's test results: the union of each build's parts. The memory is learned anew, never copied. */
#pragma once

#include "store/copy.h"

/* Counts parts. A build that both stores have keeps its place in time. */
bool pt_builds_merge(PtStore *to, PtStore *from, const PtMergeScope *scope, PtMergeCounts *counts, GError **error);
