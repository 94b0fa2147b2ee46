/* Mining: brings the store's copy of a history up to date, and describes changes that are not part of it. */
#pragma once

#include "changes/fixes/fixes.h"
#include "changes/mine/mined.h"
#include "git/change.h"
#include "store/store.h"

typedef struct PtOriginRanker PtOriginRanker;

typedef struct {
    PtStore *store; /* NULL keeps nothing */
    const char *project;
    const char *path; /* only this part of the tree, from its top; or NULL */
    PtOid tip;        /* no object gives an empty history. An earlier commit of the stored history costs no mining. */
    unsigned threads;
    PtFixModel *fixes;
    PtOriginRanker *ranker;             /* changes/origins/ranker.h */
    void (*notify)(const char *notice); /* told before a download; may be NULL */
} PtMineOptions;

PtMined *pt_mine(const PtRepo *repo, const PtMineOptions *options, GError **error);

/* The key of this history's rows in the store, for change_caches. */
char *pt_mine_scope(const PtRepo *repo, const PtMineOptions *options);

/* A change as the record that it would be if it were committed next. */
typedef struct {
    PtCommitView view; /* a range's message is that of all its commits; staged and working changes have "" */
    PtCommit commit;
    GArray *changes;
    char *message;
} PtUnmined;

/* `mined` must hold change->base: mine with that as the tip. It may gain names. */
PtUnmined *pt_unmined_new(const PtRepo *repo, PtMined *mined, const PtChange *change, const PtMineOptions *options,
                          GError **error);
void pt_unmined_free(PtUnmined *unmined);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtUnmined, pt_unmined_free)
