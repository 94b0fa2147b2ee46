/* Which commits have to be mined, and in what order. */
#pragma once

#include "changes/mine/mined.h"

typedef struct {
    uint32_t kept;   /* how many of the mined commits stay as they are */
    GArray *ids;     /* the PtOid of those that follow */
    GArray *steps;   /* a PtMinePlanStep for each */
    GArray *parents; /* places in the finished history */
} PtMinePlan;

typedef struct {
    uint32_t first_parent, n_parents;
    uint16_t flags;
} PtMinePlanStep;

/* `ignored` is the text of .git-blame-ignore-revs. */
PtMinePlan *pt_mine_plan_new(const PtRepo *repo, PtMined *mined, const PtOid *tip, const char *ignored, GError **error);
void pt_mine_plan_free(PtMinePlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtMinePlan, pt_mine_plan_free)
