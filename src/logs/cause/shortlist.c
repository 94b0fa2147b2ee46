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
        bool marked = note->kinds & PT_KINDS_FAULT || note->flags & (PT_LINE_RED | PT_LINE_CI_ERROR);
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
static void pick_firsts(const PtSurvey *survey, size_t from, size_t to, uint32_t kinds, bool *picked)
{
    uint32_t met = 0;
    for (size_t i = from; i < to; i++) {
        const PtNote *note = &survey->notes[i];
        if (note->kinds & kinds & ~met && pt_note_may_be_key(note) && !pt_note_is_usual(note)) {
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
        if (end < survey->count ? !(survey->notes[end].flags & PT_LINE_VERDICT) : ends > 0)
            continue;
        ends++;
        size_t taken = 0;
        for (size_t i = MIN(end + 1, survey->count); i-- > 0 && taken < BEFORE_END;) {
            const PtNote *note = &survey->notes[i];
            if (pt_note_has_substance(note) || (pt_note_may_be_key(note) && i + 1 >= end)) {
                picked[i] = true;
                taken++;
            }
        }
        size_t start = end;
        while (start > 0 && !(survey->notes[start - 1].flags & PT_LINE_COMMAND))
            start--;
        pick_firsts(survey, start, end, PT_KINDS_FAULT | PT_KIND(LOCATED) | PT_KIND(NUMBERED) | PT_KIND(WARNING),
                    picked);
    }
}

/* Muting a message's key line or its head mutes all of it. */
static bool is_muted(const PtSurvey *survey, const PtCandidate *candidate, PtMuteMatcher *muted)
{
    return pt_mute_matches(muted, survey->notes[candidate->note].line) ||
           pt_mute_matches(muted, survey->notes[candidate->span.first].line);
}

static int by_note(const void *left, const void *right)
{
    const PtCandidate *a = left;
    const PtCandidate *b = right;
    return (a->note > b->note) - (a->note < b->note);
}

GArray *pt_cause_shortlist(const PtSurvey *survey, PtMuteMatcher *muted)
{
    g_autofree bool *picked = g_new0(bool, survey->count);
    pick_by_merit(survey, muted, picked);
    pick_firsts(survey, 0, survey->count, PT_KINDS_FAULT, picked);
    pick_last_words(survey, picked);

    g_autofree bool *listed = g_new0(bool, survey->count);
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(PtCandidate));
    for (uint32_t i = 0; i < survey->count; i++) {
        if (!picked[i])
            continue;
        uint32_t key = pt_span_key(survey, pt_span_around(survey, i), i);
        if (listed[key])
            continue;
        listed[key] = true;
        /* Read again from the key, so that a message has one span whichever of its lines drew attention. */
        PtCandidate candidate = {key, pt_span_around(survey, key)};
        if (!muted || !is_muted(survey, &candidate, muted))
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, by_note);
    return candidates;
}
