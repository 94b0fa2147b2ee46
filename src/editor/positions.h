/* Follows a line of a file through edits. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* As the protocol counts: lines from 0, and columns in UTF-16 code units. */
typedef struct {
    unsigned line, start, end; /* the line's text, without the white space around it */
    bool edited;               /* the line itself was changed or removed */
} PtLineSpot;

/* Where `line`, counted from 1 in the text `then`, stands in the text `now`. */
PtLineSpot pt_line_follow(GBytes *then, GBytes *now, unsigned line);

enum {
    PT_MOST_SOURCE_BYTES = 8 << 20
};
