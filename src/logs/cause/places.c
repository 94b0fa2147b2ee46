/* The ranker's scores become shares of belief by a softmax. A place gathers the shares of the candidates in its span.
 */
#include "logs/cause/places.h"

enum {
    NEAR_END = 3
};

/* A later place needs this share to be worth a reader's time. */
#define MIN_SHARE 0.002
#define AS_LIKELY 0.75
#define SIBLING_APPEAL 0.3
/* Labelled logs of builds and tests cannot teach that a panic outweighs the complaints of every boot. */
#define PANIC_ODDS 3.0
/* Below this text score an error word is taken for part of a name or of routine output. */
#define MIN_WORDY_SCORE (-2.0f)

/* Each array has an entry per candidate. */
typedef struct {
    const PtSurvey *survey;
    const PtCandidate *candidates;
    size_t count;
    PtRegard *regards;
    double *odds;
    double *shares;
    double *appeals; /* the share, less what the places so far already tell; negative once taken */
} Field;

static void score(Field *field, const PtCauseModel *model, const PtCauseLessons *lessons, const GArray *candidates)
{
    g_autofree float *rows = pt_cause_features(field->survey, candidates);
    const PtEnsemble *ranker = pt_classifier_ensemble(model->ranker);
    for (size_t i = 0; i < field->count; i++)
        field->odds[i] =
            (double)pt_ensemble_score(ranker, pt_row_dense(rows + i * PT_CAUSE_FEATURES, PT_CAUSE_FEATURES));
    for (size_t i = 0; i < field->count; i++)
        if (pt_note_is_panic(&field->survey->notes[field->candidates[i].note]))
            field->odds[i] += PANIC_ODDS;
    if (lessons)
        pt_cause_lessons_apply(lessons, field->survey, candidates, field->odds, field->regards);
    double highest = -HUGE_VAL;
    for (size_t i = 0; i < field->count; i++)
        highest = MAX(highest, field->odds[i]);
    double total = 0;
    for (size_t i = 0; i < field->count; i++)
        total += field->shares[i] = exp(field->odds[i] - highest);
    for (size_t i = 0; i < field->count; i++)
        field->appeals[i] = field->shares[i] /= total;
}

bool pt_place_ends_failed_step(const PtSurvey *survey, const PtPlace *place)
{
    for (size_t i = place->span.last + 1, said = 0; i < survey->count && said < NEAR_END; i++) {
        uint16_t flags = survey->notes[i].flags;
        if (flags & (PT_LINE_VERDICT | PT_LINE_COMMAND))
            return flags & PT_LINE_VERDICT;
        said += !(flags & PT_LINE_RUNNER);
    }
    return false;
}

/* The ranker always has a favourite, even in a log with nothing wrong in it. */
static bool stands_out(const PtSurvey *survey, const PtPlace *place)
{
    if (place->regard == PT_REGARD_CONFIRMED || place->regard == PT_REGARD_REJECTED)
        return place->regard == PT_REGARD_CONFIRMED;
    for (size_t i = place->span.first; i <= place->span.last; i++) {
        const PtNote *note = &survey->notes[i];
        if (pt_note_is_usual(note))
            continue;
        bool marked = note->flags & (PT_LINE_RED | PT_LINE_CI_ERROR | PT_LINE_VERDICT);
        bool telling = note->line->claims || note->kinds & (PT_KIND(LOCATED) | PT_KIND(DIFF) | PT_KIND(NUMBERED));
        if (marked || note->kinds & (PT_KINDS_FAULT | PT_KIND(CONSEQUENCE) | PT_KIND(BAD_TOTAL)) ||
            (telling && note->score > MIN_WORDY_SCORE) || pt_place_ends_failed_step(survey, place))
            return true;
        if (survey->compared && note->passing == 0 && place->span.last + NEAR_END >= survey->count)
            return true;
    }
    return false;
}

static bool holds(PtSpan span, uint32_t note)
{
    return note >= span.first && note <= span.last;
}

/* Messages that open alike, such as the reports of one runner's failed tests, tell much the same. */
static bool are_siblings(const PtSurvey *survey, PtSpan a, PtSpan b)
{
    const uint32_t opening = PT_KINDS_FAULT | PT_KIND(NUMBERED) | PT_KIND(LOCATED);
    uint32_t kinds = survey->notes[a.first].kinds & opening;
    return kinds && kinds == (survey->notes[b.first].kinds & opening);
}

/* Makes a place of the best candidate left, and takes from the field all that the place covers or repeats. */
static bool take_best(Field *field, PtPlace *place)
{
    const PtNote *notes = field->survey->notes;
    const PtCandidate *all = field->candidates;
    double *appeals = field->appeals;
    size_t best = 0;
    for (size_t i = 1; i < field->count; i++)
        if (appeals[i] > appeals[best])
            best = i;
    if (appeals[best] < 0)
        return false;
    /* Of places that are about as likely, the earliest: later ones tend to follow from it. */
    double enough = appeals[best] * AS_LIKELY;
    bool needs_fault = notes[all[best].note].kinds & PT_KINDS_FAULT;
    for (best = 0; appeals[best] < enough || (needs_fault && !(notes[all[best].note].kinds & PT_KINDS_FAULT));)
        best++;
    *place = (PtPlace){
        .key = all[best].note, .span = all[best].span, .odds = field->odds[best], .regard = field->regards[best]};
    for (size_t i = 0; i < field->count; i++) {
        bool repeats = notes[all[i].note].first == notes[place->key].first;
        if (appeals[i] >= 0 && (repeats || holds(place->span, all[i].note))) {
            place->share += field->shares[i];
            appeals[i] = -1;
        }
    }
    return true;
}

/* So that the first few places are different explanations, and not three of a list of failed tests. */
static void put_back_siblings(Field *field, const PtPlace *place)
{
    for (size_t i = 0; i < field->count; i++)
        if (field->appeals[i] > 0 && are_siblings(field->survey, place->span, field->candidates[i].span))
            field->appeals[i] = field->shares[i] * SIBLING_APPEAL;
}

static void avoid(PtPlace *place, const PtPlace *better)
{
    if (better->span.last < place->key)
        place->span.first = MAX(place->span.first, better->span.last + 1);
    else
        place->span.last = MIN(place->span.last, better->span.first - 1);
}

GArray *pt_cause_places(const PtSurvey *survey, const PtCauseModel *model, PtMuteMatcher *muted,
                        const PtCauseLessons *lessons, size_t limit)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(PtPlace));
    g_autoptr(GArray) candidates = pt_cause_shortlist(survey, muted);
    if (lessons)
        pt_cause_lessons_nominate(lessons, survey, muted, candidates);
    if (!candidates->len)
        return places;
    size_t count = candidates->len;
    g_autofree PtRegard *regards = g_new0(PtRegard, count);
    g_autofree double *odds = g_new(double, count);
    g_autofree double *shares = g_new(double, count);
    g_autofree double *appeals = g_new(double, count);
    Field field = {survey, (const void *)candidates->data, count, regards, odds, shares, appeals};
    score(&field, model, lessons, candidates);
    PtPlace place;
    while (places->len < limit && take_best(&field, &place)) {
        for (guint i = 0; i < places->len; i++)
            avoid(&place, &g_array_index(places, PtPlace, i));
        if (stands_out(survey, &place) && (!places->len || place.share >= MIN_SHARE)) {
            g_array_append_val(places, place);
            put_back_siblings(&field, &place);
        }
    }
    return places;
}
