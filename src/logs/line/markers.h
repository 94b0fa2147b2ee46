/* What CI systems write among a job's output: section markers, commands, banners and verdicts. */
#pragma once

#include "base/slice.h"
#include "logs/line/line.h"

#define PT_MARKER_SLOTS 1024
#define PT_MARKER_MAX_RULES 96
#define PT_MARKER_MAX_BRANCHES 64

/* Leads from a line's first two bytes to the rules that may apply. Links are 1 + a rule's index. */
typedef struct {
    uint8_t first[PT_MARKER_SLOTS];
    uint8_t next[PT_MARKER_MAX_RULES];
    uint32_t head[PT_MARKER_MAX_RULES]; /* the first four bytes, under head_mask */
    uint32_t head_mask[PT_MARKER_MAX_RULES];
} PtMarkerIndex;

/* What earlier lines said; all zero at the start of a log. */
typedef struct {
    unsigned runner_lines_left;    /* in a passage that the CI system writes */
    bool runner_spans_groups;      /* that passage goes on after ##[endgroup] */
    bool after_run_title;          /* "##[group]Run ", which a job's own group may be called too */
    bool in_travis_verdict;        /* which quotes a command of several lines */
    const char *const *own_report; /* how the further lines of a report of Portent's start, or NULL */
    bool in_own_verdict;           /* the passage is a recipe's last step */
    unsigned branch_count;
    uint32_t branches[PT_MARKER_MAX_BRANCHES]; /* lanes of Jenkins's parallel branches */
} PtMarkerState;

void pt_marker_index_init(PtMarkerIndex *index);

/* Whether `text`, which a CR is about to hide, is a GitLab or Travis marker; notes it on `line`. */
bool pt_markers_take_hidden(PtMarkerState *state, PtSlice text, PtLine *line);

/* Moves `text` past its marker, and flags `line`. `text` has four readable bytes. */
void pt_markers_take(const PtMarkerIndex *index, PtMarkerState *state, PtSlice *text, PtLine *line);
