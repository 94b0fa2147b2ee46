/* A repository's mined history.
 *
 * Commits are in the order in which they reached the tip's first-parent line, parents first. So what is known of a
 * commit never depends on a later one, and new commits only append. */
#pragma once

#include "changes/mine/records.h"

typedef struct PtMinedState PtMinedState;

/* Read its fields freely. */
typedef struct {
    const PtCommit *commits;
    const uint32_t *parents;
    const PtFileChange *changes;
    const PtLink *links;
    uint32_t n_commits, n_changes;
    uint32_t n_names; /* paths, identities and authors are all numbered below this */
    PtMinedState *state;
} PtMined;

void pt_mined_free(PtMined *mined);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtMined, pt_mined_free)

const char *pt_mined_name(const PtMined *mined, uint32_t name);

/* Of the attributes by which its files were sorted into kinds. */
uint64_t pt_mined_attributes_digest(const PtMined *mined);

/* One number per person, by address and .mailmap. */
uint32_t pt_mined_author(const PtMined *mined, const PtCommit *commit);

/* The commit's index, or PT_NO_INDEX. */
uint32_t pt_mined_find(PtMined *mined, const PtOid *id);

/* Without its message. */
static inline PtCommitView pt_mined_brief_view(const PtMined *mined, uint32_t commit)
{
    const PtCommit *record = &mined->commits[commit];
    return (PtCommitView){.commit = record,
                          .changes = record->n_changes ? mined->changes + record->first_change : NULL};
}

/* With it. Messages are unpacked on first use, some hundreds of commits at a time. Thread-safe. */
PtCommitView pt_mined_view(const PtMined *mined, uint32_t commit);
