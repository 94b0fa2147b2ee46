/* A message opens with a head line. What is indented below it, or can only continue a message (a frame, quoted source,
 * a diff), belongs to it. Python's tracebacks and pytest's reports put the error last, so those are read upwards. */
#include "logs/cause/span.h"

#include <string.h>

enum {
    MAX_ABOVE = 300,
    MAX_BELOW = 200
};

#define BARRIER (PT_LINE_VERDICT | PT_LINE_COMMAND | PT_LINE_SECTION_START | PT_LINE_SECTION_END)
#define CONTINUES (PT_KIND(FRAME) | PT_KIND(SNIPPET) | PT_KIND(DIFF))
#define OPENS (PT_KIND(TRACEBACK) | PT_KINDS_FAULT | PT_KIND(NUMBERED) | PT_KIND(LOCATED))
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
        bool same_author = !((next->flags ^ note->flags) & PT_LINE_RUNNER);
        return adjoins && same_author && !(next->flags & BARRIER) ? next : NULL;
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

static bool opens_diff(const PtNote *note)
{
    return note->kinds & PT_KIND(DIFF) && starts_with(note, "diff ");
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
            if (above->kinds & PT_KIND(TRACEBACK))
                return above;
            if (note->kinds & PT_KIND(EXCEPTION) && starts_with(above + 1, "File \""))
                return above + 1; /* other output came between the frames and their title */
            closes_traceback = false;
        }
        if (!steps && note->kinds & above->kinds & PT_KIND(DIFF))
            return opens_diff(note) ? NULL : above;
        if (above->indent < note->indent && !(continues && above->kinds & CONTINUES))
            return above->kinds & (OPENS | PT_KIND(FRAME)) || above->line->claims ? above : NULL;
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
        if (!above || note - above > MAX_ABOVE || above->kinds & PT_KIND(HEADING))
            break;
        head = above;
    }
    const PtNote *caret = head->kinds & PT_KIND(EXCEPTION) ? neighbour(survey, head, -1) : NULL;
    const PtNote *source = caret && caret->kinds & PT_KIND(SNIPPET) ? neighbour(survey, caret, -1) : NULL;
    const PtNote *place = source ? neighbour(survey, source, -1) : NULL;
    if (place && place->kinds == PT_KIND(LOCATED))
        return place;
    /* A failed test's name often stands just above its message, or above a rule. */
    const PtNote *above = head->after_gap ? NULL : neighbour(survey, head, -1);
    if (above && above->kinds & PT_KIND(RULE) && !above->after_gap)
        above = neighbour(survey, above, -1);
    bool named =
        above && above->kinds & (PT_KIND(TEST_FAILED) | PT_KIND(NUMBERED)) && above->indent <= head->indent + 1;
    return named && !(head->kinds & (PT_KIND(TEST_FAILED) | PT_KIND(NUMBERED) | PT_KIND(LOCATED))) ? above : head;
}

static bool belongs(const PtSurvey *survey, const PtNote *head, const PtNote *last, const PtNote *next)
{
    if (last->under & PT_KIND(TRACEBACK) && !next->after_gap && next->line->claims & ~PT_WORD_TRACE)
        return true; /* the error that closes it */
    if (next->kinds & PT_KIND(EXCEPTION) && last->kinds & PT_KIND(SNIPPET) && !(head->kinds & PT_KINDS_FAULT))
        return true; /* interpreters quote the place before they name the error */
    if (next->kinds & ENDS || (opens_diff(next) && last->kinds & PT_KIND(DIFF)))
        return false;
    if (next->indent > head->indent)
        return !(next->kinds & PT_KIND(ROUTINE)) ||
               (!next->after_gap && (last != head || head->kinds & PT_KIND(EXCEPTION)));
    if ((next->kinds & PT_KIND(TRACEBACK) && (last->kinds & PT_KIND(RULE) || (last == head && head->kinds & OPENS)) &&
         !next->after_gap) ||
        next->kinds & (PT_KIND(FRAME) | PT_KIND(SNIPPET)) || starts_with(next, "Caused by"))
        return true;
    const PtNote *after = neighbour(survey, next, 1);
    if (after && !after->after_gap && (after->kinds & CONTINUES) == PT_KIND(SNIPPET) && !(next->kinds & OPENS) &&
        (!next->after_gap || head->kinds & PT_KIND(COMPILER_ERROR)))
        return true; /* source that a caret points into */
    if (next->after_gap || next->kinds & (PT_KIND(CONSEQUENCE) | PT_KIND(ROUTINE) | PT_KIND(TEST_FAILED)))
        return false;
    if (last->line->text[last->line->text_length - 1] == ':' && !(last->kinds & PT_KIND(HEADING)))
        return true;
    if (last == head && next->kinds & PT_KIND(RULE) && head->kinds & PT_KIND(TEST_FAILED))
        return true;
    if ((next->kinds & PT_KIND(DIFF) && (head->kinds & (OPENS | PT_KIND(DIFF)) || head->line->claims)) ||
        next->kinds & PT_KIND(ASSERTION) || g_strstr_len(next->line->text, next->line->text_length, "note:"))
        return true;

    if (head->kinds & (PT_KIND(TEST_FAILED) | PT_KIND(NUMBERED) | PT_KIND(HEADING)) && last == head)
        return !(next->kinds & PT_KIND(NUMBERED)) && next->line->claims;
    return next->kinds & PT_KIND(EXCEPTION) && !(head->kinds & PT_KIND(EXCEPTION)) && last->indent > next->indent;
}

static bool holds_summary(const PtNote *note)
{
    return g_strstr_len(note->line->text, note->line->text_length, "SUMMARY: ");
}

static bool is_sanitizer(const PtNote *note)
{
    return note->kinds & PT_KIND(CRASH) && g_strstr_len(note->line->text, note->line->text_length, "Sanitizer");
}

/* A sanitizer names itself in the first and the last line of its report. Finds the first one's note and the last's. */
static bool find_sanitizer_report(const PtSurvey *survey, const PtNote *note, const PtNote **head, const PtNote **last)
{
    *head = *last = note;
    for (int steps = 0; *head && steps < MAX_ABOVE; steps++, *head = neighbour(survey, *head, -1))
        if (is_sanitizer(*head) && (*head != note || !holds_summary(note)))
            break;
    if (!*head || !is_sanitizer(*head) || holds_summary(*head))
        return false;
    for (int steps = 0; *last && steps < MAX_BELOW; steps++, *last = neighbour(survey, *last, 1))
        if (is_sanitizer(*last) && holds_summary(*last))
            return true;
    return false;
}

PtSpan pt_span_around(const PtSurvey *survey, uint32_t index)
{
    const PtNote *note = &survey->notes[index];
    if (note->flags & BARRIER)
        return (PtSpan){index, index};
    const PtNote *head = NULL;
    const PtNote *last = NULL;
    if (!find_sanitizer_report(survey, note, &head, &last)) {
        head = banner_above(survey, note);
        last = head ? end_of_banner(survey, head) : NULL;
    }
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

/* How plainly a line states the fault; 0 if it does not. */
static int plainness(const PtNote *note)
{
    static const uint32_t PLAINEST_LAST[] = {
        PT_KIND(TEST_FAILED),
        PT_KIND(ERROR_LABEL) | PT_KIND(ENVIRONMENT) | PT_KIND(ASSERTION),
        PT_KIND(COMPILER_ERROR) | PT_KIND(LINT) | PT_KIND(CRASH) | PT_KIND(EXCEPTION),
    };
    bool is_code = note->kinds & (PT_KIND(FRAME) | PT_KIND(SNIPPET)) || note->under & PT_KIND(FRAME);
    if (!pt_note_may_be_key(note))
        return 0;
    for (int rank = G_N_ELEMENTS(PLAINEST_LAST); rank > 0 && !is_code && !pt_note_is_usual(note); rank--)
        if (note->kinds & PLAINEST_LAST[rank - 1])
            return rank;
    return 0;
}

uint32_t pt_span_key(const PtSurvey *survey, PtSpan span, uint32_t index)
{
    const PtNote *note = &survey->notes[index];
    uint32_t key = note->kinds & PT_KIND(DIFF) ? span.first : index;
    int best = 0;
    for (uint32_t i = span.first; i <= span.last; i++) {
        int rank = survey->notes[i].line->lane == note->line->lane ? plainness(&survey->notes[i]) : 0;
        if (rank > best) {
            key = i;
            best = rank;
        }
    }
    return key;
}
