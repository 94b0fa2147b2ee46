/* From one line to the whole message that it is part of. */
#pragma once

#include "logs/cause/survey.h"

/* Indices of notes. */
typedef struct {
    uint32_t first, last;
} PtSpan;

/* The stack trace, compiler message or test report around note `index`, read from the layout. */
PtSpan pt_span_around(const PtSurvey *survey, uint32_t index);

/* The note of the span that first states the fault most plainly; failing that, a diff's first line or `index`. */
uint32_t pt_span_key(const PtSurvey *survey, PtSpan span, uint32_t index);
