/* A candidate is described by its own line, its neighbours, its span, the way from it to the end of the failed step,
 * and its rivals. No feature names a CI system or a project. NAN stands for "there is none". */
#include "logs/cause/features.h"

#include "logs/memory/severity.h"

/* Notes are tallied by kind, and by these marks in the bits above the kinds. */
enum {
    MARK_FAULT = PT_KIND_COUNT,
    MARK_VERDICT,
    MARK_COMMAND,
    MARK_SECTION,
    MARK_OUTPUT, /* as pt_note_has_substance */
    MARK_USUAL,
    MARK_RED,
    MARK_COUNT,
};
G_STATIC_ASSERT(MARK_COUNT <= 64);

/* Differences of scores, in log-odds. */
#define AS_GOOD 1.0f
#define NO_RIVAL (-10.0f)

#define HARMLESS                                                                                                       \
    (PT_KIND(CONSEQUENCE) | PT_KIND(ADVICE) | PT_KIND(PASSED) | PT_KIND(ROUTINE) | PT_KIND(TOLERATED) |                \
     PT_KIND(LOGGED) | PT_KIND(GOOD_TOTAL) | PT_KIND(WARNING) | PT_KIND(RECAP))

typedef enum {
    LOWERS = -1,
    EITHER,
    RAISES
} Trend;

typedef struct {
    const PtSurvey *survey;
    const GArray *candidates;
    GArray *places[MARK_COUNT]; /* per kind or mark, the notes that have it, in order */
    float *strength;            /* per candidate: its span's best score */
    float best_score, best_strength;
    float *out;
    int8_t *trends; /* or NULL */
} Describer;

static uint64_t marks_of(const PtNote *note)
{
    uint16_t flags = note->flags;
    bool usual = pt_note_is_usual(note);
    uint64_t marks = usual ? note->kinds & ~PT_KINDS_FAULT : note->kinds;
    marks |= (uint64_t)(marks & PT_KINDS_FAULT && !(marks & PT_KIND(CONSEQUENCE))) << MARK_FAULT;
    marks |= (uint64_t)((flags & PT_LINE_VERDICT) != 0) << MARK_VERDICT;
    marks |= (uint64_t)((flags & PT_LINE_COMMAND) != 0) << MARK_COMMAND;
    marks |= (uint64_t)((flags & (PT_LINE_SECTION_START | PT_LINE_SECTION_END)) != 0) << MARK_SECTION;
    marks |= (uint64_t)pt_note_has_substance(note) << MARK_OUTPUT;
    marks |= (uint64_t)usual << MARK_USUAL;
    return marks | (uint64_t)(flags & (PT_LINE_RED | PT_LINE_CI_ERROR) && !(flags & PT_LINE_RUNNER)) << MARK_RED;
}

/* How many notes before `index` have the mark. */
static uint32_t count_before(const Describer *self, int mark, size_t index)
{
    const GArray *places = self->places[mark];
    uint32_t low = 0;
    uint32_t high = places->len;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (g_array_index(places, uint32_t, middle) < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static float count_between(const Describer *self, int mark, size_t from, size_t to)
{
    return to > from ? (float)(count_before(self, mark, to) - count_before(self, mark, from)) : 0;
}

/* The first note from `index` on that has the mark, or the number of notes. */
static size_t next_with(const Describer *self, int mark, size_t index)
{
    uint32_t rank = count_before(self, mark, index);
    return rank < self->places[mark]->len ? g_array_index(self->places[mark], uint32_t, rank) : self->survey->count;
}

static float distance_to_next(const Describer *self, int mark, size_t index)
{
    size_t next = next_with(self, mark, index + 1);
    return next < self->survey->count ? (float)(next - index) : NAN;
}

static float distance_to_previous(const Describer *self, int mark, size_t index)
{
    uint32_t rank = count_before(self, mark, index);
    return rank ? (float)(index - g_array_index(self->places[mark], uint32_t, rank - 1)) : NAN;
}

/* `trend` is what more of the value can only do to a candidate's rank. A few dozen projects cannot teach that for rare
 * signs, so it is given. */
static void put_trend(Describer *self, Trend trend, float value)
{
    if (self->trends)
        *self->trends++ = (int8_t)trend;
    *self->out++ = value;
}

static void put(Describer *self, float value)
{
    put_trend(self, EITHER, value);
}

static void put_for(Describer *self, float value)
{
    put_trend(self, RAISES, value);
}

static void put_against(Describer *self, float value)
{
    put_trend(self, LOWERS, value);
}

static void put_bits(Describer *self, uint32_t bits, int count, uint32_t raising, uint32_t lowering)
{
    for (int bit = 0; bit < count; bit++)
        put_trend(self, raising >> bit & 1 ? RAISES : lowering >> bit & 1 ? LOWERS : EITHER, (float)(bits >> bit & 1));
}

static void describe_line(Describer *self, const PtNote *note)
{
    const PtLine *line = note->line;
    put_against(self, isnan(note->passing) ? 0 : note->passing);
    put(self, self->survey->compared);
    put_for(self, note->score);
    put_for(self, note->score - self->best_score);
    put(self, (float)line->text_length - (float)note->indent);
    put(self, note->indent);
    put(self, (float)note->repeats);
    put_against(self, (float)note->occurrence);
    put(self, (float)(note->repeats - note->occurrence));
    put_for(self, (float)__builtin_popcount(note->kinds & PT_KINDS_FAULT));
    put_for(self, (line->flags & (PT_LINE_RED | PT_LINE_CI_ERROR)) != 0);
    put(self, (line->flags & (PT_LINE_YELLOW | PT_LINE_GREEN | PT_LINE_CI_WARNING)) != 0);
    put(self, (line->flags & PT_LINE_RUNNER) != 0);
    put(self, (line->flags & PT_LINE_COMMAND) != 0);
    put_bits(self, note->kinds, PT_KIND_COUNT, PT_KINDS_FAULT, HARMLESS);
    put_for(self, pt_line_severity(line));
    put_bits(self, line->claims, PT_WORD_CLASS_COUNT, 0, 0);
}

/* The mean and the highest score of the notes from `from` up to `to`, either of which may lie outside the log. */
static void put_scores(Describer *self, ptrdiff_t from, ptrdiff_t to)
{
    from = MAX(from, 0);
    to = MIN(to, (ptrdiff_t)self->survey->count);
    float sum = 0;
    float highest = NAN;
    for (ptrdiff_t i = from; i < to; i++) {
        sum += self->survey->notes[i].score;
        highest = fmaxf(highest, self->survey->notes[i].score);
    }
    put_for(self, to > from ? sum / (float)(to - from) : NAN);
    put_for(self, highest);
}

static void describe_neighbours(Describer *self, size_t index)
{
    static const int REACH[] = {1, 3, 10};
    static const int NEARBY[] = {MARK_FAULT,          PT_KIND_TEST_FAILED, PT_KIND_HEADING,    PT_KIND_FRAME,
                                 PT_KIND_CONSEQUENCE, PT_KIND_BAD_TOTAL,   PT_KIND_GOOD_TOTAL, PT_KIND_PASSED,
                                 PT_KIND_WARNING,     PT_KIND_ROUTINE,     PT_KIND_ASSERTION,  PT_KIND_SNIPPET,
                                 PT_KIND_NUMBERED,    PT_KIND_ADVICE,      MARK_RED,           MARK_COMMAND};
    const PtNote *note = &self->survey->notes[index];
    ptrdiff_t at = (ptrdiff_t)index;
    for (size_t i = 0; i < G_N_ELEMENTS(REACH); i++) {
        put_scores(self, at - REACH[i], at);
        put_scores(self, at + 1, at + 1 + REACH[i]);
    }
    put_scores(self, at - 2, at + 3);
    bool last = index + 1 == self->survey->count;
    put(self, note->after_gap);
    put(self, last || note[1].after_gap);
    put(self, index ? (float)(note->indent - note[-1].indent) : NAN);
    put(self, last ? NAN : (float)(note[1].indent - note->indent));
    for (size_t i = 0; i < G_N_ELEMENTS(NEARBY); i++) {
        put(self, distance_to_previous(self, NEARBY[i], index));
        put(self, distance_to_next(self, NEARBY[i], index));
    }
}

static void describe_span(Describer *self, const PtCandidate *candidate, float strength)
{
    PtSpan span = candidate->span;
    uint32_t kinds = 0;
    for (size_t i = span.first; i <= span.last; i++)
        kinds |= self->survey->notes[i].kinds;
    float length = (float)(span.last - span.first + 1);
    put(self, length);
    put(self, (float)(candidate->note - span.first));
    put(self, (float)(span.last - candidate->note));
    put_scores(self, span.first, span.last + 1);
    put_for(self, strength - self->best_strength);
    put_for(self, self->survey->notes[span.first].score);
    put_for(self, (float)__builtin_popcount(kinds & PT_KINDS_FAULT));
    put_for(self, count_between(self, MARK_RED, span.first, span.last + 1) / length);
    put_against(self, count_between(self, MARK_USUAL, span.first, span.last + 1) / length);
    put_bits(self, kinds, PT_KIND_WARNING + 1, PT_KINDS_FAULT, 0);
}

/* The step ends where the CI system says that it failed; with no such word, at the end of the log. */
static void describe_way_to_end(Describer *self, const PtCandidate *candidate)
{
    static const int ON_THE_WAY[] = {MARK_OUTPUT,        MARK_COMMAND,        MARK_SECTION,          MARK_FAULT,
                                     MARK_USUAL,         PT_KIND_STEP_PASSED, PT_KIND_PASSED,        PT_KIND_ROUTINE,
                                     PT_KIND_GOOD_TOTAL, PT_KIND_TEST_FAILED, PT_KIND_COMPILER_ERROR};
    static const int AFTERMATH[] = {PT_KIND_BAD_TOTAL, PT_KIND_HEADING, PT_KIND_CONSEQUENCE};
    size_t index = candidate->note;
    size_t end = next_with(self, MARK_VERDICT, index);
    for (size_t i = 0; i < G_N_ELEMENTS(ON_THE_WAY); i++)
        put_against(self, count_between(self, ON_THE_WAY[i], candidate->span.last + 1, end));
    for (size_t i = 0; i < G_N_ELEMENTS(AFTERMATH); i++)
        put(self, count_between(self, AFTERMATH[i], candidate->span.last + 1, end));
    put_against(self, (float)count_before(self, MARK_VERDICT, index));
    put(self, end < self->survey->count);
    put(self, (float)index / (float)self->survey->count);

    size_t consequence =
        MIN(end, MIN(next_with(self, PT_KIND_CONSEQUENCE, index + 1), next_with(self, PT_KIND_BAD_TOTAL, index + 1)));
    put_against(self, count_between(self, MARK_OUTPUT, candidate->span.last + 1, consequence));
    put_against(self, count_between(self, PT_KIND_ROUTINE, index + 1, consequence) +
                          count_between(self, PT_KIND_PASSED, index + 1, consequence));

    float since_command = distance_to_previous(self, MARK_COMMAND, index);
    size_t start = isnan(since_command) ? 0 : index - (size_t)since_command;
    put_against(self, count_between(self, MARK_FAULT, start, candidate->span.first));
    put_against(self, count_between(self, PT_KIND_CONSEQUENCE, start, index));
    put_against(self, count_between(self, PT_KIND_BAD_TOTAL, start, index));
}

static void describe_rivals(Describer *self, guint position)
{
    static const int IN_LOG[] = {PT_KIND_COMPILER_ERROR, PT_KIND_TEST_FAILED, PT_KIND_ASSERTION, PT_KIND_EXCEPTION,
                                 PT_KIND_CRASH,          PT_KIND_LINT,        PT_KIND_BAD_TOTAL, PT_KIND_HEADING};
    const PtCandidate *candidates = (const PtCandidate *)(const void *)self->candidates->data;
    const PtCandidate *own = &candidates[position];
    const PtNote *note = &self->survey->notes[own->note];
    float before = NO_RIVAL, after = NO_RIVAL, higher = 0, alike_before = 0, alike_after = 0;
    for (guint i = 0; i < self->candidates->len; i++) {
        const PtNote *rival = &self->survey->notes[candidates[i].note];
        bool inside = candidates[i].note >= own->span.first && candidates[i].note <= own->span.last;
        if (pt_note_is_usual(rival))
            continue;
        higher += rival->score > note->score;

        if (inside)
            continue;
        float *side = i < position ? &before : &after;
        *side = fmaxf(*side, self->strength[i] - self->strength[position]);
        *(i < position ? &alike_before : &alike_after) +=
            rival->kinds == note->kinds && rival->line->claims == note->line->claims;
    }
    put_against(self, before);
    put_against(self, after);
    put_against(self, higher);
    put_against(self, alike_before);
    put(self, alike_after);
    for (size_t i = 0; i < G_N_ELEMENTS(IN_LOG); i++) {
        put_against(self, count_between(self, IN_LOG[i], 0, own->span.first));
        put(self, count_between(self, IN_LOG[i], own->span.last + 1, self->survey->count));
    }
}

/* Rivals within the same command: is this the first, or the last, of several that read as well? */
static void describe_order(Describer *self, guint position)
{
    const PtCandidate *candidates = (const PtCandidate *)(const void *)self->candidates->data;
    const PtCandidate *own = &candidates[position];
    const PtNote *notes = self->survey->notes;
    uint32_t command = count_before(self, MARK_COMMAND, own->note);
    float equals[2] = {0, 0}, twins[2] = {0, 0}, best[2] = {NAN, NAN};
    uint32_t counted = UINT32_MAX;
    for (guint i = 0; i < self->candidates->len; i++) {
        PtSpan span = candidates[i].span;
        if ((span.first <= own->span.last && span.last >= own->span.first) || span.first == counted ||
            pt_note_is_usual(&notes[candidates[i].note]) ||
            count_before(self, MARK_COMMAND, candidates[i].note) != command)
            continue;
        counted = span.first;
        float lead = self->strength[i] - self->strength[position];
        equals[i > position] += lead > -AS_GOOD;
        twins[i > position] += notes[span.first].kinds && notes[span.first].kinds == notes[own->span.first].kinds;
        best[i > position] = fmaxf(best[i > position], lead);
    }
    for (int side = 0; side < 2; side++) {
        put_trend(self, side ? EITHER : LOWERS, equals[side]);
        put_trend(self, side ? EITHER : LOWERS, twins[side]);
        put_against(self, isnan(best[side]) ? NO_RIVAL : best[side]);
    }
    const PtNote *note = &notes[own->note];
    put(self, (float)note->peers);
    put_for(self, pt_note_has_substance(note));
    put(self, (note->under & PT_KINDS_FAULT) != 0);
    put(self, (note->under & PT_KIND(HEADING)) != 0);
    put_against(self, (note->under & (PT_KIND(WARNING) | PT_KIND(ADVICE) | PT_KIND(CONSEQUENCE))) != 0);
}

static void prepare(Describer *self)
{
    const PtSurvey *survey = self->survey;
    for (int mark = 0; mark < MARK_COUNT; mark++)
        self->places[mark] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < survey->count; i++)
        for (uint64_t marks = marks_of(&survey->notes[i]); marks; marks &= marks - 1)
            g_array_append_val(self->places[__builtin_ctzll(marks)], i);

    self->best_score = self->best_strength = NAN;
    for (guint c = 0; c < self->candidates->len; c++) {
        const PtCandidate *candidate = &g_array_index(self->candidates, PtCandidate, c);
        const PtNote *note = &survey->notes[candidate->note];
        self->strength[c] = note->score;
        for (size_t i = candidate->span.first; i <= candidate->span.last; i++)
            if (!(survey->notes[i].kinds & PT_KIND(FRAME)))
                self->strength[c] = fmaxf(self->strength[c], survey->notes[i].score);
        if (!pt_note_is_usual(note)) {
            self->best_score = fmaxf(self->best_score, note->score);
            self->best_strength = fmaxf(self->best_strength, self->strength[c]);
        }
    }
}

static float *describe_all(const PtSurvey *survey, const GArray *candidates, int8_t *trends)
{
    float *rows = g_new0(float, (size_t)candidates->len *PT_CAUSE_FEATURES);
    g_autofree float *strength = g_new(float, candidates->len);
    Describer self = {.survey = survey, .candidates = candidates, .strength = strength, .out = rows, .trends = trends};
    prepare(&self);
    for (guint c = 0; c < candidates->len; c++) {
        const PtCandidate *candidate = &g_array_index(candidates, PtCandidate, c);
        describe_line(&self, &survey->notes[candidate->note]);
        describe_neighbours(&self, candidate->note);
        describe_span(&self, candidate, strength[c]);
        describe_way_to_end(&self, candidate);
        describe_rivals(&self, c);
        describe_order(&self, c);
        g_assert(self.out == rows + (size_t)(c + 1) * PT_CAUSE_FEATURES);
    }
    for (int mark = 0; mark < MARK_COUNT; mark++)
        g_array_unref(self.places[mark]);
    return rows;
}

float *pt_cause_features(const PtSurvey *survey, const GArray *candidates)
{
    return describe_all(survey, candidates, NULL);
}

void pt_cause_feature_trends(int8_t trends[PT_CAUSE_FEATURES])
{
    PtLine line = {.text = ""};
    PtNote note = {.line = &line};
    PtSurvey survey = {.lines = &line, .line_count = 1, .notes = &note, .count = 1};
    g_autoptr(GArray) candidates = g_array_new(FALSE, TRUE, sizeof(PtCandidate));
    g_array_set_size(candidates, 1);
    g_free(describe_all(&survey, candidates, trends));
}
