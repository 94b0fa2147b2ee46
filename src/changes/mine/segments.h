/* A mined history in the store. */
#pragma once

#include "changes/mine/mined.h"
#include "store/store.h"

typedef struct {
    PtStore *store;
    const char *project, *scope;
    uint64_t fingerprint; /* of all that the records depend on, besides the commits */
} PtSegmentPlace;

/* Fills an empty history, up to the first segment that is damaged or stale. */
bool pt_segments_load(const PtSegmentPlace *place, PtMined *mined, GError **error);

/* Stores the history from the segment that holds commit `first` on, and drops any later ones. */
bool pt_segments_save(const PtSegmentPlace *place, PtMined *mined, uint32_t first, GError **error);

/* `packed` may be NULL. */
GPtrArray *pt_segment_unpack_messages(GBytes *packed);
