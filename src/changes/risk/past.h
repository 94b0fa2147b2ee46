/* A mined history with its defects, and what it says of a file as of some commit. */
#pragma once

#include "changes/mine/mined.h"

typedef struct {
    const PtMined *mined;
    double fix_threshold;
    uint32_t *first_fixes; /* as from pt_first_fixes */
    /* Per commit, and one more: seconds that never fall, which a few wrong dates cannot move. */
    double *clock;
    /* The same, summed over the commits before it: exposure, and the commits that they were first to blame. */
    float *exposure, *blames;
} PtPast;

PtPast *pt_past_new(const PtMined *mined, double fix_threshold);
void pt_past_free(PtPast *past);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtPast, pt_past_free)

/* The clock once a commit of that `date` has followed the first `known`. */
double pt_past_clock_after(const PtPast *past, uint32_t known, int64_t date);

/* Over a file's latest changes. */
typedef struct {
    uint32_t changes, fixes, defects;
    uint32_t by_author;
    float activity, fix_activity; /* changes and fixes, each halved for every half year of its age */
    float proneness;              /* log of its defects for the lines added, against the whole history's */
    float idle_days;              /* NAN for a new file */
} PtFilePast;

/* As known after the first `known` commits. */
PtFilePast pt_file_past(const PtPast *past, uint32_t known, const PtFileChange *change, uint32_t author);

/* A file that the change leaves alone, though it usually changes with one that the change touches. */
typedef struct {
    uint32_t path, with_path; /* for pt_mined_name */
    uint32_t together, of;    /* commits; 0 if there is no such file */
} PtAbsentPartner;

PtAbsentPartner pt_absent_partner(const PtPast *past, const PtCommitView *view, const PtFileChange *change);
