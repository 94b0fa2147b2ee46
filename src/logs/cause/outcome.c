#include "logs/cause/outcome.h"

#include "base/slice.h"

enum {
    ENDING_NOTES = 20,
    LAST_WORDS = 8
};

/* With this share of belief, an error is more than one of the many that a passing log holds. */
#define OUTSTANDING_SHARE 0.35

static bool runner_says(const PtNote *note, const char *start)
{
    PtSlice text = {note->line->text, note->line->text + note->line->text_length};
    return note->flags & PT_LINE_RUNNER && pt_slice_starts(text, start);
}

static bool is_runners_success(const PtNote *note)
{
    return runner_says(note, "Finished: SUCCESS") || runner_says(note, "Job succeeded") ||
           runner_says(note, "Done. Your build exited with 0");
}

static bool is_sign(const PtSurvey *survey, const PtNote *note, bool ends_log)
{
    if (note->flags & PT_LINE_RUNNER || pt_note_is_usual(note))
        return false;
    PtSeverity severity = pt_line_severity(note->line);
    uint32_t kinds = severity == PT_SEVERITY_MENTION ? 0 : note->kinds;
    if (severity == PT_SEVERITY_VERDICT || kinds & (PT_KIND(CONSEQUENCE) | PT_KIND(BAD_TOTAL) | PT_KIND(TEST_FAILED)))
        return true;
    bool faulty = severity >= PT_SEVERITY_PROSE || kinds & PT_KINDS_FAULT;
    return ends_log && (faulty || (survey->compared && note->passing == 0));
}

/* Jobs put up with missing files and tools' errors, but seldom with a fault in the code. */
static bool is_outstanding(const PtSurvey *survey, const PtPlace *best)
{
    const uint32_t grave = PT_KINDS_FAULT & ~(PT_KIND(ENVIRONMENT) | PT_KIND(ERROR_LABEL));
    return best->share >= OUTSTANDING_SHARE || survey->notes[best->key].kinds & grave;
}

bool pt_survey_shows_failure(const PtSurvey *survey, const PtPlace *best)
{
    bool sign = is_outstanding(survey, best), passed = false, quiet_end = false;
    size_t said = 0;
    for (size_t i = survey->count; i-- > 0;) {
        const PtNote *note = &survey->notes[i];
        if (note->flags & (PT_LINE_VERDICT | PT_LINE_CI_ERROR) && !pt_note_is_usual(note))
            return true;
        passed |= !said && is_runners_success(note);
        /* GitHub reports no success, and leaves out the failure of some actions. */
        quiet_end |= !said && runner_says(note, "Cleaning up orphan processes");
        if (said < LAST_WORDS && !(note->flags & PT_LINE_RUNNER) && pt_line_severity(note->line) >= PT_SEVERITY_REPORT)
            quiet_end = false;
        /* What comes before a closing "all passed" was put up with. */
        if (note->kinds & PT_KIND(GOOD_TOTAL))
            said += ENDING_NOTES;
        sign = sign || is_sign(survey, note, said < ENDING_NOTES);
        said += !(note->flags & PT_LINE_RUNNER);
    }
    return sign && !passed && !quiet_end;
}
