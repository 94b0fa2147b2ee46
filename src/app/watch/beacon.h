/* How a `watch` that writes to a store file tells the server of that same file of its run, so that a developer's own
 * dashboard is live. The server binds the datagram socket STORE-live. Signals are hints: none is waited for. */
#pragma once

#include "app/watch/watcher.h"

enum {
    PT_SIGNAL_POINTS = 64,
    PT_SIGNAL_PROJECT_BYTES = 1024
};

typedef enum {
    PT_SIGNAL_START,
    PT_SIGNAL_PROGRESS,
    PT_SIGNAL_ALERT,
    PT_SIGNAL_END,
} PtSignalKind;

/* Sent as it lies in memory, once the store holds what it tells of. */
typedef struct {
    uint32_t kind, step, points;
    float seconds, probability;
    PtVerdictPoint curve[PT_SIGNAL_POINTS];
    char run_id[PT_RUN_ID_LENGTH + 1], project[PT_SIGNAL_PROJECT_BYTES];
} PtSignal;

typedef struct PtBeacon PtBeacon;

/* Either end. NULL if the store is no file, or its folder cannot be opened. */
PtBeacon *pt_beacon_new(const char *store_path);
void pt_beacon_free(PtBeacon *beacon);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtBeacon, pt_beacon_free)

/* Returns whether a server listens. */
bool pt_beacon_tell_of_step(PtBeacon *beacon, const char *project, const PtStoredStep *step);
void pt_beacon_tell_of_end(PtBeacon *beacon, const char *project, const char *run_id);

/* The server's end. It takes the place of an earlier server's. */
bool pt_beacon_listen(PtBeacon *beacon, GError **error);

/* Returns false if no sound signal came in time. */
bool pt_beacon_receive(PtBeacon *beacon, int wait_ms, PtSignal *signal);
