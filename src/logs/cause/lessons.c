/* A mark is decisive where the failure that it was made on comes back. Elsewhere it adds a bounded amount to the
 * model's score, so that a stray one cannot outweigh a plain fault. */
#include "logs/cause/regard.h"

#include "base/compare.h"
#include "learn/text_features.h"

enum {
    TERMS = 48,
    READ_BYTES = 200,
    /* A line's older marks say little once there are this many newer ones. */
    COUNTED_MARKS = 5,
    CONFIRMING_VOTES = 2,
    MOST_VOTES = 3,
    NEAR_NOTES = 10,
};

/* In log-odds. */
#define PER_VOTE 3.0
#define LIKE_RIGHT 3.0
#define LIKE_WRONG 2.0
#define PLAUSIBLE_GAP 6.0
#define DECISIVE_LEAD 3.0
#define FAVOURITE_GAP 1.0

#define MIN_LIKENESS 0.3

typedef struct {
    uint32_t columns[TERMS]; /* sorted, each once */
    size_t count;
} Terms;

/* All that was said of one masked line. */
typedef struct {
    uint64_t signature;
    int votes, marks;
    uint64_t rivals[COUNTED_MARKS];
    PtVote own_vote;
    int64_t own_line;
    Terms terms;
} Lesson;

struct PtCauseLessons {
    GPtrArray *all;
    GHashTable *by_signature;
};

static Terms terms_of(const char *text, size_t length)
{
    static const PtTextFeatures spec = {.bits = 24, .word_ngrams = 2, .punctuation = true};
    Terms terms;
    size_t count = pt_text_features(&spec, text, MIN(length, READ_BYTES), terms.columns, TERMS);
    qsort(terms.columns, count, sizeof *terms.columns, pt_compare_u32);
    terms.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!terms.count || terms.columns[i] != terms.columns[terms.count - 1])
            terms.columns[terms.count++] = terms.columns[i];
    return terms;
}

/* The cosine of the two sets. */
static double likeness(const Terms *a, const Terms *b)
{
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        uint32_t x = a->columns[i], y = b->columns[j];
        shared += x == y;
        i += x <= y;
        j += y <= x;
    }
    return shared ? (double)shared / sqrt((double)(a->count * b->count)) : 0;
}

PtCauseLessons *pt_cause_lessons_new(void)
{
    PtCauseLessons *lessons = g_new(PtCauseLessons, 1);
    *lessons = (PtCauseLessons){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_int64_hash, g_int64_equal)};
    return lessons;
}

void pt_cause_lessons_free(PtCauseLessons *lessons)
{
    if (!lessons)
        return;
    g_hash_table_unref(lessons->by_signature);
    g_ptr_array_unref(lessons->all);
    g_free(lessons);
}

void pt_cause_lessons_add(PtCauseLessons *lessons, const PtCauseMark *mark, bool own)
{
    Lesson *lesson = g_hash_table_lookup(lessons->by_signature, &mark->signature);
    if (!lesson) {
        lesson = g_new(Lesson, 1);
        *lesson = (Lesson){.signature = mark->signature, .terms = terms_of(mark->text, strlen(mark->text))};
        g_ptr_array_add(lessons->all, lesson);
        g_hash_table_insert(lessons->by_signature, &lesson->signature, lesson);
    }
    if (own && lesson->own_vote != PT_VOTE_RIGHT) {
        lesson->own_vote = mark->vote;
        lesson->own_line = mark->line;
    }
    if (lesson->marks == COUNTED_MARKS)
        return;
    lesson->rivals[lesson->marks++] = mark->vote == PT_VOTE_RIGHT ? mark->rival : 0;
    lesson->votes += mark->vote;
}

static const Lesson *lesson_of(const PtCauseLessons *lessons, const PtNote *note)
{
    return g_hash_table_lookup(lessons->by_signature, &note->line->signature);
}

static bool is_own_choice(const Lesson *lesson, const PtNote *note)
{
    return lesson->own_vote == PT_VOTE_RIGHT && (uint64_t)lesson->own_line == note->line->number;
}

/* Whatever was marked, what passing runs print is no cause. */
static bool is_liked(const Lesson *lesson, const PtNote *note)
{
    return lesson->votes > 0 && !pt_note_is_usual(note);
}

void pt_cause_lessons_nominate(const PtCauseLessons *lessons, const PtSurvey *survey, PtMuteMatcher *muted,
                               GArray *candidates)
{
    guint place = 0;
    for (uint32_t i = 0; lessons->all->len && i < survey->count; i++) {
        const PtNote *note = &survey->notes[i];
        const Lesson *lesson = lesson_of(lessons, note);
        bool is_end_copy = !note->occurrence || note->occurrence + 1 == note->repeats;
        if (!lesson || !(is_own_choice(lesson, note) || (is_liked(lesson, note) && is_end_copy)) ||
            (muted && pt_mute_matches(muted, note->line)))
            continue;
        while (place < candidates->len && g_array_index(candidates, PtCandidate, place).note < i)
            place++;
        if (place == candidates->len || g_array_index(candidates, PtCandidate, place).note != i)
            g_array_insert_vals(candidates, place, &(PtCandidate){i, pt_span_around(survey, i)}, 1);
    }
}

/* Only the nearest marked line of each kind counts, so that many marks weigh no more than one. */
static double weigh_by_likeness(const PtCauseLessons *lessons, const PtNote *note)
{
    Terms terms = terms_of(note->line->text, note->line->text_length);
    double right = MIN_LIKENESS, wrong = MIN_LIKENESS;
    for (guint i = 0; i < lessons->all->len; i++) {
        const Lesson *lesson = lessons->all->pdata[i];
        if (is_liked(lesson, note))
            right = fmax(right, likeness(&terms, &lesson->terms));
        else if (lesson->votes < 0)
            wrong = fmax(wrong, likeness(&terms, &lesson->terms));
    }
    return (LIKE_RIGHT * (right - MIN_LIKENESS) - LIKE_WRONG * (wrong - MIN_LIKENESS)) / (1 - MIN_LIKENESS);
}

/* Whether the model again favours a line that the marked one was preferred to. A lone mark on a line that nothing else
 * speaks for is more likely a slip. `gap` is how far the line trails the model's best. */
static bool corrects_favourite(const Lesson *lesson, const PtNote *note, double gap, const GPtrArray *favourites)
{
    bool plausible = lesson->votes >= CONFIRMING_VOTES || gap <= PLAUSIBLE_GAP || note->passing == 0;
    for (guint i = 0; i < favourites->len; i++) {
        const PtNote *favourite = favourites->pdata[i];
        for (int mark = 0; mark < lesson->marks; mark++)
            if (lesson->rivals[mark] == favourite->line->signature &&
                (plausible || ABS(favourite - note) <= NEAR_NOTES))
                return true;
    }
    return false;
}

static double highest_of(const double *scores, size_t count)
{
    double highest = -HUGE_VAL;
    for (size_t i = 0; i < count; i++)
        highest = fmax(highest, scores[i]);
    return highest;
}

/* A wrong cause is its whole message, but for the lines of it that were marked right. */
static void demote_message(const PtCauseLessons *lessons, const PtSurvey *survey, const GArray *candidates,
                           const PtCandidate *wrong, double *shifts, PtRegard *regards)
{
    const Lesson *lesson = lesson_of(lessons, &survey->notes[wrong->note]);
    for (guint i = 0; i < candidates->len; i++) {
        uint32_t note = g_array_index(candidates, PtCandidate, i).note;
        if (note < wrong->span.first || note > wrong->span.last || regards[i] != PT_REGARD_NONE)
            continue;
        shifts[i] = fmin(shifts[i], -PER_VOTE * MIN(-lesson->votes, MOST_VOTES));
        if (lesson->own_vote == PT_VOTE_WRONG)
            regards[i] = PT_REGARD_REJECTED;
    }
}

typedef enum {
    LEAD_NONE,
    LEAD_CORRECTION,
    LEAD_OWN,
} Lead;

/* Those that have this lead keep their order among themselves. */
static void put_ahead(double *scores, const Lead *leads, size_t count, Lead lead)
{
    double best = -HUGE_VAL, rest = -HUGE_VAL;
    for (size_t i = 0; i < count; i++) {
        double *highest = leads[i] == lead ? &best : &rest;
        *highest = fmax(*highest, scores[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (leads[i] == lead)
            scores[i] += fmax(rest + DECISIVE_LEAD - best, 0);
}

void pt_cause_lessons_apply(const PtCauseLessons *lessons, const PtSurvey *survey, const GArray *candidates,
                            double *scores, PtRegard *regards)
{
    const PtCandidate *all = (const void *)candidates->data;
    size_t count = lessons->all->len ? candidates->len : 0;
    double highest = highest_of(scores, count);
    g_autoptr(GPtrArray) favourites = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        if (scores[i] >= highest - FAVOURITE_GAP)
            g_ptr_array_add(favourites, &survey->notes[all[i].note]);

    g_autofree double *shifts = g_new0(double, count);
    g_autofree Lead *leads = g_new0(Lead, count);
    for (size_t i = 0; i < count; i++) {
        const PtNote *note = &survey->notes[all[i].note];
        const Lesson *lesson = lesson_of(lessons, note);
        bool liked = lesson && is_liked(lesson, note) && lesson->own_vote != PT_VOTE_WRONG;
        shifts[i] = liked ? PER_VOTE * MIN(lesson->votes, MOST_VOTES) : weigh_by_likeness(lessons, note);
        if (lesson && is_own_choice(lesson, note))
            leads[i] = LEAD_OWN;
        else if (liked && corrects_favourite(lesson, note, highest - scores[i], favourites))
            leads[i] = LEAD_CORRECTION;
        if (leads[i] || liked)
            regards[i] = leads[i] || lesson->votes >= CONFIRMING_VOTES ? PT_REGARD_CONFIRMED : PT_REGARD_LIKED;
    }
    for (size_t i = 0; i < count; i++) {
        const Lesson *lesson = lesson_of(lessons, &survey->notes[all[i].note]);
        if (lesson && (lesson->votes < 0 || lesson->own_vote == PT_VOTE_WRONG))
            demote_message(lessons, survey, candidates, &all[i], shifts, regards);
    }
    for (size_t i = 0; i < count; i++)
        scores[i] += shifts[i];
    put_ahead(scores, leads, count, LEAD_CORRECTION);
    put_ahead(scores, leads, count, LEAD_OWN);
}
