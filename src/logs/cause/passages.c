#include "logs/cause/passages.h"

#include "base/slice.h"

enum {
    HUNK_GAP = 3,
    RECAP_NOTES = 200,
    WARNING_REACH = 200
};

#define STEP_EDGE (PT_LINE_COMMAND | PT_LINE_VERDICT | PT_LINE_SECTION_START | PT_LINE_SECTION_END)

static PtSlice text_of(const PtNote *note)
{
    return (PtSlice){note->line->text, note->line->text + note->line->text_length};
}

/* A hunk quotes files, so its lines state no fault whatever they hold. */
static void mark_hunks(PtSurvey *survey)
{
    bool in_hunk = false;
    for (PtNote *note = survey->notes; note < survey->notes + survey->count; note++) {
        const PtLine *line = note->line;
        char sign = line->text_length ? line->text[0] : '\n';
        in_hunk = in_hunk && (sign == '+' || sign == '-' || sign == ' ' || sign == '\\') &&
                  !(note->kinds & (PT_KIND(FRAME) | PT_KIND(TEST_FAILED) | PT_KIND(RULE))) &&
                  (sign != ' ' || line->number - note[-1].line->number <= HUNK_GAP);
        if (in_hunk) {
            note->kinds = PT_KIND(DIFF) | PT_KIND(SNIPPET);
            note->indent = note[-1].indent;
        }
        if (note->kinds & PT_KIND(DIFF))
            note->flags &= (uint16_t)~PT_LINE_COMMAND;
        in_hunk = in_hunk || (sign == '@' && note->kinds & PT_KIND(DIFF));
    }
}

/* What closes a traceback is the exception, whatever it is called. */
static void mark_raised(PtSurvey *survey)
{
    const PtNote *title = NULL;
    for (PtNote *note = survey->notes; note < survey->notes + survey->count; note++) {
        if (title && note->indent <= title->indent) {
            if (note > title + 1 && !note->after_gap && !(note->flags & (STEP_EDGE | PT_LINE_RUNNER)) &&
                !(note->kinds & (PT_KIND(CONSEQUENCE) | PT_KIND(FRAME) | PT_KIND(TRACEBACK))))
                note->kinds |= PT_KIND(EXCEPTION);
            title = NULL;
        }
        if (note->kinds & PT_KIND(TRACEBACK))
            title = note;
    }
}

/* An exception right below a log record or a warning was caught, and the program went on. */
static void mark_caught(PtSurvey *survey)
{
    for (size_t i = 1; i < survey->count; i++) {
        PtNote *note = &survey->notes[i];
        if (note->kinds & (PT_KIND(EXCEPTION) | PT_KIND(TRACEBACK)) && !note->after_gap &&
            note[-1].kinds & (PT_KIND(LOGGED) | PT_KIND(WARNING)) && !(note[-1].kinds & PT_KIND(TEST_FAILED)))
            note->kinds |= PT_KIND(LOGGED);
    }
}

/* The list under a recap's title runs to the next blank line or total. */
static void mark_recaps(PtSurvey *survey)
{
    size_t left = 0;
    for (PtNote *note = survey->notes; note < survey->notes + survey->count; note++) {
        if (note->flags & STEP_EDGE || (note->after_gap && left < RECAP_NOTES))
            left = 0;
        if (note->kinds & PT_KIND(RECAP)) {
            left = RECAP_NOTES;
        } else if (left) {
            note->kinds |= PT_KIND(RECAP);
            left--;
        }
    }
}

/* Where a tool says that it treats warnings as errors, those that it just gave are the errors. */
static void mark_fatal_warnings(PtSurvey *survey)
{
    size_t left = 0;
    for (size_t i = survey->count; i-- > 0;) {
        PtNote *note = &survey->notes[i];
        if (note->kinds & PT_KIND(STRICT))
            left = WARNING_REACH;
        else if (note->flags & STEP_EDGE || note->kinds & PT_KIND(ROUTINE))
            left = 0;
        else if (left && left-- && note->kinds & PT_KIND(WARNING) && note->kinds & PT_KIND(LOCATED))
            note->kinds = PT_KIND(COMPILER_ERROR) | PT_KIND(LOCATED);
    }
}

static bool is_npms(const PtNote *note)
{
    return pt_slice_starts(text_of(note), "npm error") || pt_slice_starts(text_of(note), "npm ERR!");
}

/* npm calls every line of its report an error. The first that says something is one, unless a script of the project
 * failed and has spoken for itself. */
static void mark_npm_reports(PtSurvey *survey)
{
    bool stated = false;
    for (PtNote *note = survey->notes; note < survey->notes + survey->count; note++) {
        if (!is_npms(note)) {
            stated = false;
        } else if (note->kinds & PT_KIND(CONSEQUENCE)) {
            stated |= pt_slice_find(text_of(note), "ELIFECYCLE") || pt_slice_find(text_of(note), " failed") ||
                      pt_slice_find(text_of(note), ": `");
        } else if (!stated && !(note->kinds & PT_KIND(ADVICE))) {
            note->kinds |= PT_KIND(ERROR_LABEL);
            stated = true;
        } else if (!(note->kinds & PT_KINDS_FAULT)) {
            note->kinds |= PT_KIND(ADVICE);
        }
    }
}

void pt_survey_read_passages(PtSurvey *survey)
{
    mark_hunks(survey);
    mark_raised(survey);
    mark_caught(survey);
    mark_recaps(survey);
    mark_fatal_warnings(survey);
    mark_npm_reports(survey);
}
