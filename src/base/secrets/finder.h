/* Knows the secrets' values and shapes, and finds them in text. */
#pragma once

#include "base/slice.h"

typedef struct PtSecretFinder PtSecretFinder;

/* Where a line stands towards a private key. */
typedef enum {
    PT_OUTSIDE_KEY,
    PT_AFTER_KEY_HEADER,
    PT_AFTER_KEY_ROW
} PtKeyPlace;

/* What a search found. Reusable: each search starts it afresh. */
typedef struct {
    GArray *spans;    /* of PtSlice: in order, apart, and without an LF */
    const char *end;  /* the search stopped here, after a line that bears on the next ones */
    PtSlice mask;     /* the value of an ::add-mask:: in that line */
    bool opens_key;   /* that line starts a private key and does not end it */
    bool has_key_row; /* a full row of a private key */
} PtSecretSearch;

PtSecretFinder *pt_secret_finder_new(const char *const *environment);
void pt_secret_finder_free(PtSecretFinder *finder);

void pt_secret_finder_add(PtSecretFinder *finder, const char *value);

/* Unless `place` is PT_OUTSIDE_KEY, `text` is one line. */
void pt_secret_finder_search(const PtSecretFinder *finder, PtSlice text, PtKeyPlace place, PtSecretSearch *search);

/* The length of the longest end of `text` that begins a known value; 0 if too short to matter. */
size_t pt_secret_finder_begun(const PtSecretFinder *finder, PtSlice text);
