/* The lines of an excerpt that say something, each with what is known of it alone. */
#pragma once

#include "learn/linear.h"
#include "logs/cause/kinds.h"
#include "logs/memory/memory.h"

#include <string.h>

typedef struct {
    const PtLine *line;
    uint32_t kinds;
    uint32_t under;      /* the kinds of the lines that it is indented under */
    uint32_t peers;      /* how many notes open with the same few letters */
    uint32_t first;      /* the first note that reads the same but for its variable parts */
    uint32_t occurrence; /* how many such notes come before this one */
    uint32_t repeats;    /* how many there are in all */
    float passing;       /* the share of remembered passing runs that held the line; NAN with none to compare */
    float score;         /* of its text and the kinds of line around it */
    uint16_t flags;      /* the line's, but that a diff's "+ " is no command */
    uint16_t indent;     /* in columns, counting tags such as "[ERROR] " */
    uint8_t tag;         /* the bytes of a relaying tool's tag, such as "remote:" */
    bool after_gap;      /* a blank or dropped line comes just before it */
} PtNote;

typedef struct {
    const PtLine *lines; /* borrowed, with the blank ones */
    size_t line_count;
    PtNote *notes;
    size_t count;
    bool compared;
} PtSurvey;

/* `memory` may be NULL. Scores are 0 until pt_survey_score. */
PtSurvey *pt_survey_new(const PtLine *lines, size_t count, PtKinds *kinds, const PtMemory *memory);
void pt_survey_free(PtSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtSurvey, pt_survey_free)

/* Writes at most PT_CONTEXT_TERMS columns of the linear model, each of PT_CONTEXT_VALUE; returns their number. */
#define PT_CONTEXT_VALUE 0.5f
enum {
    PT_CONTEXT_TERMS = 7 * PT_KIND_COUNT
};
size_t pt_survey_context_terms(const PtSurvey *survey, size_t index, uint32_t *terms);

void pt_survey_score(PtSurvey *survey, const PtLinear *linear);

/* The share of the memory's passing runs that held the line, or NAN if it cannot tell. */
float pt_passing_share(const PtMemory *memory, const PtLine *line);

/* Frames, quoted source and rules belong to a cause, and a bare exit status follows it; none states it. */
static inline bool pt_note_may_be_key(const PtNote *note)
{
    if (note->flags & PT_LINE_BLANK || (note->flags & PT_LINE_VERDICT && !(note->kinds & PT_KINDS_FAULT)))
        return false;
    /* "error: |-" in TAP's YAML only announces the text below. */
    if (note->line->text_length >= 4 && memcmp(note->line->text + note->line->text_length - 4, ": |-", 4) == 0)
        return false;
    return note->kinds & PT_KINDS_FAULT ||
           !(note->kinds & (PT_KIND(FRAME) | PT_KIND(RULE) | PT_KIND(SNIPPET)) || note->under & PT_KIND(FRAME));
}

/* Whether the job says something of its own here, and does not just pass a failure on, count or advise. */
static inline bool pt_note_has_substance(const PtNote *note)
{
    const uint32_t aftermath = PT_KIND(CONSEQUENCE) | PT_KIND(ADVICE) | PT_KIND(BAD_TOTAL) | PT_KIND(TOLERATED);
    return pt_note_may_be_key(note) && !(note->flags & (PT_LINE_RUNNER | PT_LINE_COMMAND)) &&
           !(note->kinds & aftermath) && !(note->under & PT_KIND(ADVICE));
}

/* Whether passing runs print it as a rule. */
static inline bool pt_note_is_usual(const PtNote *note)
{
    return note->passing >= 0.5f;
}

/* A kernel's panic or oops. */
static inline bool pt_note_is_panic(const PtNote *note)
{
    return note->kinds & PT_KIND(CRASH) && note->line->claims & PT_WORD_PANIC && !pt_note_is_usual(note);
}
