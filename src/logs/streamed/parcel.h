/* What a runner sends of a step that is still running: the next piece of its log, and the verdict so far.
 * Lines and offsets count within the step. docs/fleet.md gives the encoding. */
#pragma once

#include "logs/runs/log_writer.h"
#include "logs/runs/recorder.h"

enum {
    PT_PARCEL_MAX_BYTES = PT_LOG_CHUNK_BYTES + (128 << 10),
    PT_PARCEL_CURVE_POINTS = 64,
    PT_PARCEL_ALERT_LINES = 8,
    PT_PARCEL_TEXT_BYTES = 4096, /* of a name, a command or an alert's line */
};

/* How much of a step's log is stored. An unfinished line counts. */
typedef struct {
    int64_t offset, lines;
} PtLogPosition;

typedef struct {
    const char *project; /* lent, and not encoded */
    char run_id[PT_RUN_ID_LENGTH + 1];
    int step;
    int64_t started_at;    /* of the step: it tells two recordings under one name apart */
    int64_t earlier_lines; /* in the steps before this one */

    PtRunContext *opening; /* only until the server knows the step */
    char *command;         /* with `opening`; may be NULL */

    PtLogPosition from; /* as the server last acknowledged it */
    int64_t first_line;
    GBytes *text;     /* one zstd frame, or NULL */
    PtLogPosition to; /* not encoded: decoding finds it */

    float seconds, probability;
    GBytes *curve; /* PtVerdictPoint values; NULL if unchanged */

    int64_t alert_line, alert_at; /* `alert_at` is 0 unless the alert is news */
    GArray *alert_lines;          /* PtRunCause, with only a line and a text that it owns; may be NULL */
} PtParcel;

void pt_parcel_clear(PtParcel *parcel);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtParcel, pt_parcel_clear)

/* Compresses at most PT_LOG_CHUNK_BYTES, and sets `to` from `from` and `first_line`. */
void pt_parcel_set_text(PtParcel *parcel, const char *text, size_t size);

void pt_parcel_add_alert_line(PtParcel *parcel, int64_t line, const char *text);

GBytes *pt_parcel_encode(const PtParcel *parcel);

/* Checks all of it, the compressed text too. Clear `parcel` even after a failure. */
bool pt_parcel_decode(GBytes *body, const char *project, PtParcel *parcel, GError **error);

/* The server's answer to a parcel. */
typedef enum {
    PT_RECEIPT_STORED,
    PT_RECEIPT_RESUME,  /* it does not start where the stored log ends */
    PT_RECEIPT_UNKNOWN, /* the step needs its opening */
    PT_RECEIPT_EARLY,   /* the steps before it are missing */
    PT_RECEIPT_CLOSED,  /* the step has ended, or is another recording's */
    PT_RECEIPT_COUNT,
} PtReceiptKind;

typedef struct {
    PtReceiptKind kind;
    PtLogPosition stored;
} PtParcelReceipt;

/* As JSON. */
GBytes *pt_receipt_encode(const PtParcelReceipt *receipt);
bool pt_receipt_decode(const void *text, size_t size, PtParcelReceipt *receipt);
