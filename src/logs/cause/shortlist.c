#include "logs/cause/features.h"

enum {
    BY_TEXT = 40,
    BY_KIND = 30,
    BEFORE_END = 8,
    ENDS = 3,
    COPIES = 2
};

/* In log-odds: lines that passing runs print go to the back of the queue. */
#define USUAL_PENALTY 6.0f

typedef struct {
    uint32_t note;
    float merit;
} Entrant;

static int by_merit(const void *left, const void *right)
{
    const Entrant *a = left;
    const Entrant *b = right;
    return a->merit != b->merit ? (a->merit < b->merit) - (a->merit > b->merit)
                                : (a->note > b->note) - (a->note < b->note);
}

static void pick_by_merit(const PtSurvey *survey, PtMuteMatcher *muted, bool *picked)
{
    g_autoptr(GArray) entrants = g_array_new(FALSE, FALSE, sizeof(Entrant));
    for (uint32_t i = 0; i < survey->count; i++) {
        const PtNote *note = &survey->notes[i];
        if (!pt_note_may_be_key(note) || (note->occurrence >= COPIES && note->occurrence + 1 < note->repeats))
            continue;
        Entrant entrant = {i, note->score - (note->passing > 0 ? USUAL_PENALTY * note->passing : 0)};
        g_array_append_val(entrants, entrant);
    }
    g_array_sort(entrants, by_merit);

    size_t by_text = 0;
    size_t by_kind = 0;
    uint32_t kinds_met = 0;
    for (guint i = 0; i < entrants->len; i++) {
        uint32_t index = g_array_index(entrants, Entrant, i).note;
        const PtNote *note = &survey->notes[index];
        bool marked = note->kinds & PT_KINDS_FAULT || note->line->flags & (PT_LINE_RED | PT_LINE_CI_ERROR);
        bool wanted = by_text < BY_TEXT || (marked && by_kind < BY_KIND) || note->kinds & PT_KINDS_FAULT & ~kinds_met;
        if (!wanted || (muted && pt_mute_matches(muted, note->line)))
            continue;
        picked[index] = true;
        kinds_met |= note->kinds;
        by_kind += by_text >= BY_TEXT;
        by_text++;
    }
}

/* The first line of each kind of fault: later ones often only follow from it. */
static void pick_firsts(const PtSurvey *survey, bool *picked)
{
    uint32_t met = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const PtNote *note = &survey->notes[i];
        if (note->kinds & PT_KINDS_FAULT & ~met && !pt_note_is_usual(note)) {
            picked[i] = true;
            met |= note->kinds;
        }
    }
}

/* A cause may hold no telling word, and be only the last thing that a failed step said. */
static void pick_last_words(const PtSurvey *survey, bool *picked)
{
    size_t ends = 0;
    for (size_t end = 0; end <= survey->count && ends < ENDS; end++) {
        if (end < survey->count ? !(survey->notes[end].line->flags & PT_LINE_VERDICT) : ends > 0)
            continue;
        ends++;
        size_t taken = 0;
        for (size_t i = MIN(end + 1, survey->count); i-- > 0 && taken < BEFORE_END;) {
            const PtNote *note = &survey->notes[i];
            if (pt_note_may_be_key(note) && (i == end || !(note->line->flags & PT_LINE_RUNNER))) {
                picked[i] = true;
                taken++;
            }
        }
    }
}

GArray *pt_cause_shortlist(const PtSurvey *survey, PtMuteMatcher *muted)
{
    g_autofree bool *picked = g_new0(bool, survey->count);
    pick_by_merit(survey, muted, picked);
    pick_firsts(survey, picked);
    pick_last_words(survey, picked);
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(PtCandidate));
    for (uint32_t i = 0; i < survey->count; i++) {
        if (!picked[i] || (muted && pt_mute_matches(muted, survey->notes[i].line)))
            continue;
        PtCandidate candidate = {i, pt_span_around(survey, i)};
        g_array_append_val(candidates, candidate);
    }
    return candidates;
}
