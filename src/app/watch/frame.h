/* What the relay and the analyser say to each other.
 *
 * The relay sends frames down a pipe: a header, then `length` bytes. The analyser answers with text
 * for standard error, in which a NUL byte asks the relay to cancel the job. */
#pragma once

#include "logs/runs/outcome.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    PT_FRAME_MAX_LENGTH = 256 * 1024,
    PT_REPLY_CANCEL = '\0'
};

typedef enum {
    PT_FRAME_STDOUT,
    PT_FRAME_STDERR,
    PT_FRAME_TICK, /* time has passed */
    PT_FRAME_END,  /* carries a PtJobEnd */
} PtFrameKind;

typedef struct {
    uint32_t kind;
    uint32_t length;
    double seconds; /* the job's own time: it stands still while the job is suspended or held up */
} PtFrame;

typedef struct {
    int status;         /* as from waitpid() */
    int interruption;   /* the signal that asked `watch` to end, or 0 */
    bool timed_out;     /* that signal came from timeout(1) */
    bool cancelled;     /* the analyser asked for the end */
    bool cut_short;     /* the output's reader left, or the input failed */
    PtOutcome reported; /* by the CI service of a job that is watched from outside */
} PtJobEnd;
