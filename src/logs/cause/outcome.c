#include "logs/cause/outcome.h"

#include "base/slice.h"

enum {
    ENDING_NOTES = 20,
    LAST_WORDS = 8,
    DYING_WORDS = 5
};

/* From these log-odds on, an error is more than one of the many that a passing log holds. A share of belief cannot
 * tell: the only error of a log gets all of it. */
#define OUTSTANDING_ODDS 0.25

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

/* A tool's own word that a build, a test or a command failed. */
static bool is_tools_verdict(const PtNote *note, PtSeverity severity)
{
    if (severity == PT_SEVERITY_VERDICT || severity == PT_SEVERITY_MENTION)
        return severity == PT_SEVERITY_VERDICT;
    /* "CPU 1 failed" is prose, and no count. */
    return note->kinds & (PT_KIND(CONSEQUENCE) | PT_KIND(TEST_FAILED)) ||
           (note->kinds & PT_KIND(BAD_TOTAL) && severity != PT_SEVERITY_PROSE);
}

/* `said` is how much the job went on to say. With no passing run to show which errors are habits, one that the job
 * outlived says little. */
static bool is_sign(const PtSurvey *survey, const PtNote *note, size_t said)
{
    if (note->flags & PT_LINE_RUNNER || pt_note_is_usual(note))
        return false;
    PtSeverity severity = pt_line_severity(note->line);
    if (is_tools_verdict(note, severity))
        return true;
    bool faulty = severity >= PT_SEVERITY_PROSE || (severity != PT_SEVERITY_MENTION && note->kinds & PT_KINDS_FAULT);
    if (survey->compared)
        return said < ENDING_NOTES && (faulty || note->passing == 0);
    return said < DYING_WORDS && faulty;
}

/* A panic or a segmentation fault; jobs kill their own helpers as a matter of course. */
static bool is_crash(const PtNote *note)
{
    return pt_note_is_panic(note) || (note->kinds & PT_KIND(CRASH) && !pt_note_is_usual(note) &&
                                      pt_line_severity(note->line) >= PT_SEVERITY_REPORT);
}

static bool is_outstanding(const PtSurvey *survey, const PtPlace *best)
{
    uint32_t kinds = survey->notes[best->key].kinds;
    return best->odds >= OUTSTANDING_ODDS && (kinds & PT_KINDS_FAULT || !(kinds & PT_KIND(WARNING)));
}

bool pt_survey_shows_failure(const PtSurvey *survey, const PtPlace *best)
{
    bool sign = false, passed = false, quiet_end = false, ends_well = false;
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
        if (note->kinds & PT_KIND(GOOD_TOTAL)) {
            ends_well |= said < DYING_WORDS && i > best->key;
            said += ENDING_NOTES;
        }
        sign = sign || is_sign(survey, note, said) || (!ends_well && is_crash(note));
        said += !(note->flags & PT_LINE_RUNNER) && pt_note_may_be_key(note);
    }
    return (sign || (!ends_well && is_outstanding(survey, best))) && !passed && !quiet_end;
}
