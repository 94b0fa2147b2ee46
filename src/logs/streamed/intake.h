/* Stores many runners' parcels in one transaction. A parcel is taken only if it starts exactly where its step's stored
 * log ends, so it may be sent again, to any server, without being doubled. */
#pragma once

#include "logs/streamed/parcel.h"

typedef struct {
    PtParcel parcel;
    bool branches_only; /* its sender may not touch a run of the default branch */
    PtParcelReceipt receipt;
    bool opened;    /* the step is new */
    PtRun *alerted; /* if the alert is new: its run, which the caller frees */
} PtArrival;

/* Whether it changes more than its step's end, and so takes its project's write lock. */
static inline bool pt_parcel_needs_lock(const PtParcel *parcel)
{
    return parcel->opening || parcel->alert_at;
}

/* No two may be of one run. Either none needs the lock, or all do and are of one project. After a failure nothing is
 * stored. */
bool pt_intake_store(PtStore *store, PtArrival *const *arrivals, size_t count, GError **error);
