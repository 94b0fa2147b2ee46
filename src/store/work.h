/* A queue of background work that servers share. A piece is named by project, kind and key, and one server holds it
 * at a time. Times are microseconds on the database's clock, so servers' clocks need not agree. */
#pragma once

#include "store/store.h"

/* A kind is published here whenever work of it is added with no delay. */
#define PT_WORK_CHANNEL "work"

typedef struct {
    char *project, *kind, *key;
    char *detail;     /* may be NULL */
    int64_t attempts; /* claims since it last succeeded, this one included */
    char *claim;
} PtWork;

void pt_work_free(PtWork *work);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtWork, pt_work_free)

/* Part of the open transaction, if any. Work that waits already keeps the earlier due time and takes the new detail.
 * Work that is being done is done once more afterwards. */
bool pt_work_add(PtStore *store, const char *project, const char *kind, const char *key, const char *detail,
                 int64_t delay, GError **error);

/* The same, but leaves work that is queued or being done as it is. */
bool pt_work_ensure(PtStore *store, const char *project, const char *kind, const char *key, const char *detail,
                    int64_t delay, GError **error);

/* Takes the piece of `kind` that is longest due; `*work` is NULL if none is. Once `lease` has passed, anyone may. */
bool pt_work_claim(PtStore *store, const char *kind, int64_t lease, PtWork **work, GError **error);

/* How many pieces of `kind` all servers hold now. */
bool pt_work_count_held(PtStore *store, const char *kind, int64_t *count, GError **error);

/* Makes the lease end `lease` from now. `*held` is false if another server has taken the work over. */
bool pt_work_renew(PtStore *store, const PtWork *work, int64_t lease, bool *held, GError **error);

/* Work that is done once is given up after these. The pauses between them add up to half an hour. */
#define PT_WORK_MOST_ATTEMPTS 12

/* These end a claim, and do nothing to work that was taken over. */
bool pt_work_finish(PtStore *store, const PtWork *work, GError **error);
bool pt_work_repeat(PtStore *store, const PtWork *work, int64_t delay, GError **error); /* a success; due again */
bool pt_work_retry(PtStore *store, const PtWork *work, GError **error); /* after 1, 2, 4 … seconds, at most an hour */
