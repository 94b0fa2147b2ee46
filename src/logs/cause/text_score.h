/* The first stage of the cause model: a linear score of one line's words and punctuation. */
#pragma once

#include "learn/text_features.h"
#include "logs/line/line.h"

enum {
    PT_CAUSE_TERM_BITS = 16,
    PT_CAUSE_MAX_TERMS = 192
};

/* Writes the line's hashed terms, and returns their number. */
size_t pt_cause_terms(const PtLine *line, uint32_t terms[PT_CAUSE_MAX_TERMS]);

/* Word classes and indentation take the columns below this; other terms that are not hashed start here. */
enum {
    PT_CAUSE_PLAIN_TERMS = 32
};

float pt_cause_text_score(const PtLinear *linear, const PtLine *line);
