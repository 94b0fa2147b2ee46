/* Why a job failed: places in its log, best first. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Text is redacted and valid UTF-8, but becomes safe for a terminal only through render.h. */
typedef struct {
    uint64_t number;
    char *text;
} PtShownLine;

typedef struct {
    uint64_t line;                  /* the key line, from 1 */
    uint64_t first_line, last_line; /* the whole message or stack trace */
    char *text;                     /* of the key line */
    PtShownLine *lines;             /* the span, with a few lines before and after it */
    size_t line_count;
    char *source_file;    /* as the log spells it; NULL if it names none */
    unsigned source_line; /* 0 if unknown */
    uint64_t signature;   /* equal for runs that failed the same way; never 0 */
    double confidence;    /* this place's share of the model's belief, from 0 to 1 */
    char **reasons;       /* why it stands out, in plain words; NULL-terminated */
} PtCause;

typedef struct {
    PtCause *items;      /* their spans do not overlap */
    size_t count;        /* 0 if nothing stands out */
    PtShownLine *ending; /* the log's last lines, for when nothing stands out */
    size_t ending_count;
    uint64_t lines;  /* in the log */
    bool compared;   /* there were passing runs to compare with */
    bool unfinished; /* the log stops in the middle of a line */
    bool withheld;   /* the log shows no failure, but there would be causes if the job had failed */
} PtCauses;

void pt_causes_free(PtCauses *causes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCauses, pt_causes_free)
