/* The words that speak of failure, and whether a line means them. */
#pragma once

#include "base/literals.h"
#include "base/slice.h"
#include "logs/line/line.h"

/* Adds the words, each tagged with its PtWordClass. */
void pt_words_add(PtLiterals *literals);

/* Notes on `line` that `match`, a part of its text, is a word of class `word`. */
void pt_words_note(PtLine *line, PtSlice match, PtWordClass word);

/* Flags `line` if it is a test runner's row of marks with a failure among them. */
void pt_words_note_progress(PtLine *line);
