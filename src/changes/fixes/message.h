/* A commit message as the classifier reads it: without the lines that name people or belong to tools. */
#pragma once

#include "base/slice.h"
#include "changes/fixes/fixes.h"

/* The start of a message says what it is; text past these lengths is not read, except for trailers. */
#define PT_FIX_SUBJECT_BYTES 240
#define PT_FIX_BODY_BYTES 1500

typedef struct {
    PtSlice subject; /* within `title` */
    PtSlice action;  /* the subject without its leading "area:", "[tag]" or "KEY-12" */
    PtSlice body;    /* within `kept` */
    PtAuthorWord word;
    bool merge;
    char title[PT_FIX_SUBJECT_BYTES];
    char kept[PT_FIX_BODY_BYTES];
} PtFixMessage;

void pt_fix_message_read(PtFixMessage *message, const char *text, size_t length);
