/* A message opens with a head line. What is indented below it, or can only continue a message (a frame, quoted source,
 * a diff), belongs to it. Python's tracebacks and pytest's reports put the error last, so those are read upwards. */
#include "logs/cause/span.h"

#include <string.h>

enum {
    MAX_ABOVE = 150,
    MAX_BELOW = 200
};

#define BARRIER (PT_LINE_VERDICT | PT_LINE_COMMAND | PT_LINE_SECTION_START | PT_LINE_SECTION_END)
#define CONTINUES (PT_KIND(FRAME) | PT_KIND(SNIPPET) | PT_KIND(DIFF))
#define OPENS (PT_KINDS_FAULT | PT_KIND(NUMBERED) | PT_KIND(LOCATED))
#define ENDS (PT_KIND(PASSED) | PT_KIND(GOOD_TOTAL))

static bool starts_with(const PtNote *note, const char *prefix)
{
    const char *text = note->line->text;
    const char *end = text + note->line->text_length;
    const char *found = g_strstr_len(text, MIN(end - text, note->indent + (gssize)strlen(prefix)), prefix);
    return found != NULL;
}

/* The nearest note in `direction` that the same parallel stage wrote, or NULL at the edge of the step or excerpt. */
static const PtNote *neighbour(const PtSurvey *survey, const PtNote *note, int direction)
{
    const PtNote *edge = direction < 0 ? survey->notes : survey->notes + survey->count - 1;
    const PtNote *next = note;
    for (int steps = 0; next != edge && steps < MAX_ABOVE; steps++) {
        next += direction;
        if (next->line->lane != note->line->lane)
            continue;
        bool adjoins = (int64_t)(next->line->number - note->line->number) == next->line - note->line;
        bool same_author = !((next->line->flags ^ note->line->flags) & PT_LINE_RUNNER);
        return adjoins && same_author && !(next->line->flags & BARRIER) ? next : NULL;
    }
    return NULL;
}

/* A title between rules, under which a test's report runs with no regard for indentation. */
static bool is_banner(const PtNote *note)
{
    return note->kinds & PT_KIND(TEST_FAILED) && (starts_with(note, "___") || starts_with(note, "---- "));
}

static const PtNote *banner_above(const PtSurvey *survey, const PtNote *note)
{
    for (int steps = 0; note && steps < MAX_ABOVE; steps++, note = neighbour(survey, note, -1)) {
        if (is_banner(note))
            return note;
        if (starts_with(note, "===") || starts_with(note, "failures:") || note->kinds & ENDS)
            break;
    }
    return NULL;
}

static const PtNote *end_of_banner(const PtSurvey *survey, const PtNote *last)
{
    for (int steps = 0; steps < MAX_BELOW; steps++) {
        const PtNote *next = neighbour(survey, last, 1);
        if (!next || is_banner(next) || starts_with(next, "===") || starts_with(next, "-----") ||
            next->kinds & (ENDS | PT_KIND(HEADING)))
            break;
        last = next;
    }
    return last;
}

/* The line that `note` is indented under or continues, if any. */
static const PtNote *parent(const PtSurvey *survey, const PtNote *note)
{
    bool continues = note->kinds & CONTINUES;
    const PtNote *above = neighbour(survey, note, -1);
    if (!above)
        return NULL;
    bool closes_traceback = !note->after_gap && above->indent > note->indent && !(note->kinds & PT_KIND(TEST_FAILED));
    for (int steps = 0; above && steps < MAX_ABOVE; steps++, above = neighbour(survey, above, -1)) {
        if (above->kinds & ENDS)
            return NULL;
        if (closes_traceback && above->indent <= note->indent) {
            if (starts_with(above, "Traceback"))
                return above;
            closes_traceback = false;
        }
        if (above->indent < note->indent && !(continues && above->kinds & CONTINUES))
            return above->kinds & OPENS || above->line->claims ? above : NULL;
        if (continues && !(above->kinds & CONTINUES) && above->indent == note->indent && above->kinds & OPENS)
            return above;
    }
    return NULL;
}

static const PtNote *find_head(const PtSurvey *survey, const PtNote *note)
{
    const PtNote *head = note;
    while (!(head->kinds & (PT_KIND(TEST_FAILED) | PT_KIND(COMPILER_ERROR) | PT_KIND(NUMBERED)))) {
        const PtNote *above = parent(survey, head);
        if (!above || note - above > MAX_ABOVE || (above->kinds & PT_KIND(HEADING) && !starts_with(above, "Traceback")))
            break;
        head = above;
    }
    /* A failed test's name often stands just above its message, or above a rule. */
    const PtNote *above = head->after_gap ? NULL : neighbour(survey, head, -1);
    if (above && above->kinds & PT_KIND(RULE) && !above->after_gap)
        above = neighbour(survey, above, -1);
    bool named = above && above->kinds & (PT_KIND(TEST_FAILED) | PT_KIND(NUMBERED)) && above->indent <= head->indent;
    return named && !(head->kinds & (PT_KIND(TEST_FAILED) | PT_KIND(NUMBERED) | PT_KIND(LOCATED))) ? above : head;
}

static bool belongs(const PtSurvey *survey, const PtNote *head, const PtNote *last, const PtNote *next)
{
    if (next->kinds & ENDS)
        return false;
    if (next->indent > head->indent)
        return !(next->kinds & PT_KIND(ROUTINE)) || !(last == head || next->after_gap);
    if (next->kinds & (PT_KIND(FRAME) | PT_KIND(SNIPPET)) || starts_with(next, "Caused by"))
        return true;
    if (next->after_gap || next->kinds & (PT_KIND(CONSEQUENCE) | PT_KIND(ROUTINE) | PT_KIND(TEST_FAILED)))
        return false;
    if (next->kinds & (PT_KIND(DIFF) | PT_KIND(ASSERTION)) ||
        g_strstr_len(next->line->text, next->line->text_length, "note:"))
        return true;
    const PtNote *after = neighbour(survey, next, 1);
    if (after && !after->after_gap && after->kinds & PT_KIND(SNIPPET) && !(next->kinds & OPENS))
        return true; /* source that a caret points into */
    if (head->kinds & (PT_KIND(TEST_FAILED) | PT_KIND(NUMBERED) | PT_KIND(HEADING)) && last == head)
        return !(next->kinds & PT_KIND(NUMBERED)) && next->line->claims;
    return next->kinds & PT_KIND(EXCEPTION) && !(head->kinds & PT_KIND(EXCEPTION)) && last->indent > next->indent;
}

PtSpan pt_span_around(const PtSurvey *survey, uint32_t index)
{
    const PtNote *note = &survey->notes[index];
    if (note->line->flags & BARRIER)
        return (PtSpan){index, index};
    const PtNote *head = banner_above(survey, note);
    const PtNote *last = head ? end_of_banner(survey, head) : NULL;
    if (!head || last < note) {
        head = find_head(survey, note);
        last = note;
        for (int steps = 0; steps < MAX_BELOW; steps++) {
            const PtNote *next = neighbour(survey, last, 1);
            if (!next || !belongs(survey, head, last, next))
                break;
            last = next;
        }
    }
    return (PtSpan){(uint32_t)(head - survey->notes), (uint32_t)(last - survey->notes)};
}
