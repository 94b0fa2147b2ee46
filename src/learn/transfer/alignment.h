/* What CORAL and subspace alignment share: linear maps of some of a row's features, which leave the others alone. */
#pragma once

#include "learn/matrix.h"
#include "learn/transfer/transfer.h"

#define PT_MAX_ALIGNED 512U

/* With z = (x - centres) * scales over `features`, and 0 for a missing value, they become offsets + z x matrix. */
typedef struct {
    uint32_t size;
    uint32_t *features; /* rising */
    float *centres, *scales, *offsets;
    float *matrix;      /* size x size */
    bool keeps_missing; /* a missing value stays missing */
} PtAlignment;

/* All numbers start as 0. */
PtAlignment *pt_alignment_new(uint32_t size);
void pt_alignment_free(PtAlignment *alignment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtAlignment, pt_alignment_free)

/* Gives a map for each set, which standardises it, with the set's correlations as its matrix. They cover the features
 * that vary in both sets and, in sparse rows, are not 0 in a tenth of the rows: the fullest PT_MAX_ALIGNED of those. */
bool pt_alignments_measure(const PtTransferTask *task, PtAlignment **source, PtAlignment **target, GError **error);

/* Adds the mapped row, or all rows of `rows`, to `mapped`. */
void pt_alignment_add_row(const PtAlignment *alignment, PtRow row, uint32_t label, float weight, PtDataset *mapped);
void pt_alignment_add_rows(const PtAlignment *alignment, const PtDataset *rows, PtDataset *mapped);
