/* The process that talks to the team's server for one watched step. It fetches the job's memory, streams what the
 * recorder has stored, and at the end sends the outbox. It reads the local store, so nobody ever waits for it. */
#pragma once

#include "app/team/team.h"
#include "logs/streamed/parcel.h"

/* Each packet to the sender is one of these, and asks it to catch up. Closing the socket says that the step is saved.
 */
typedef struct {
    char run_id[PT_RUN_ID_LENGTH + 1];
    int step;
    bool alerted;
    float seconds, probability;
    size_t curve_length;
    PtVerdictPoint curve[PT_PARCEL_CURVE_POINTS];
} PtSenderStatus;

/* Each packet back is one of these, then a message if that failed. A stream that stalls is not told of: it resumes. */
typedef enum {
    PT_SENDER_PULLED,
    PT_SENDER_PUSHED,
} PtSenderNews;

typedef struct {
    const PtTeamOptions *team;
    const PtRunContext *context; /* with a job */
} PtSenderOptions;

/* Returns when all is sent, or after some minutes of trying. */
void pt_sender_main(int socket, const PtSenderOptions *options);
