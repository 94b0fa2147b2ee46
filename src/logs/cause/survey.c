#include "logs/cause/survey.h"

#include "logs/cause/text_score.h"

#include <string.h>

enum {
    TAB_COLUMNS = 4,
    OPENING_BYTES = 8,
    OPENING_REACH = 48,
    OPENINGS = 16381,
    MAX_NESTING = 8,
    HUNK_GAP = 3,
    NEAR = 5
};
#define STRUCTURE (PT_LINE_SECTION_START | PT_LINE_SECTION_END | PT_LINE_VERDICT)

float pt_passing_share(const PtMemory *memory, const PtLine *line)
{
    float passes = memory ? pt_memory_usual(memory)->passes : 0;
    if (passes <= 0)
        return NAN;
    const PtSeen *seen = pt_memory_find(memory, line->signature);
    if (seen)
        return MIN(seen->passes / passes, 1);
    return pt_memory_usual(memory)->overflowed && !line->words ? NAN : 0;
}

static uint16_t measure_indent(PtKinds *kinds, const PtLine *line)
{
    size_t margin = pt_kinds_margin(kinds, line);
    size_t columns = margin;
    for (size_t i = 0; i < margin; i++)
        columns += line->text[i] == '\t' ? TAB_COLUMNS - 1 : 0;
    return (uint16_t)columns;
}

/* Whether two lines of one signature can share their kinds and score: it leaves out numbers and punctuation. */
static bool reads_alike(const PtLine *a, const PtLine *b)
{
    return a->text_length == b->text_length &&
           memcmp(a->text, b->text, MIN(a->text_length, a->words ? SIZE_MAX : OPENING_BYTES)) == 0;
}

/* Returns the first note like `index`, by a table of note indices + 1 with open addressing. */
static uint32_t find_first(const PtSurvey *survey, uint32_t *table, size_t mask, uint32_t index)
{
    const PtLine *line = survey->notes[index].line;
    for (size_t slot = line->signature & mask;; slot = (slot + 1) & mask) {
        if (!table[slot])
            table[slot] = index + 1;
        const PtLine *other = survey->notes[table[slot] - 1].line;
        if (other->signature == line->signature && other->words == line->words)
            return table[slot] - 1;
    }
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

static void find_parents(PtSurvey *survey)
{
    const PtNote *open[MAX_NESTING];
    size_t depth = 0;
    for (PtNote *note = survey->notes; note < survey->notes + survey->count; note++) {
        while (depth && (open[depth - 1]->indent >= note->indent || depth == MAX_NESTING))
            depth--;
        note->under = depth ? open[depth - 1]->kinds | open[depth - 1]->under : 0;
        open[depth++] = note;
    }
}

static size_t hash_opening(const PtLine *line)
{
    size_t hash = 0;
    for (size_t i = 0, letters = 0; i < MIN(line->text_length, OPENING_REACH) && letters < OPENING_BYTES; i++) {
        if (g_ascii_isalpha(line->text[i])) {
            hash = hash * 31 + (guchar)line->text[i];
            letters++;
        }
    }
    return hash % OPENINGS;
}

static void count_peers(PtSurvey *survey)
{
    g_autofree uint32_t *counts = g_new0(uint32_t, OPENINGS);
    for (size_t i = 0; i < survey->count; i++)
        counts[survey->notes[i].peers = (uint32_t)hash_opening(survey->notes[i].line)]++;
    for (size_t i = 0; i < survey->count; i++)
        survey->notes[i].peers = counts[survey->notes[i].peers];
}

PtSurvey *pt_survey_new(const PtLine *lines, size_t count, PtKinds *kinds, const PtMemory *memory)
{
    PtSurvey *survey = g_new(PtSurvey, 1);
    *survey = (PtSurvey){.lines = lines,
                         .line_count = count,
                         .notes = g_new(PtNote, count),
                         .compared = memory && pt_memory_usual(memory)->passes > 0};
    size_t mask = ((size_t)2 << g_bit_storage(count)) - 1;
    g_autofree uint32_t *table = g_new0(uint32_t, mask + 1);
    uint64_t previous = 0;
    for (const PtLine *line = lines; line < lines + count; line++) {
        if (line->flags & PT_LINE_BLANK && !(line->flags & STRUCTURE))
            continue;
        uint32_t index = (uint32_t)survey->count++;
        PtNote *note = &survey->notes[index];
        *note = (PtNote){.line = line,
                         .flags = line->flags,
                         .indent = measure_indent(kinds, line),
                         .after_gap = line->number > previous + 1};
        previous = line->number;
        note->first = find_first(survey, table, mask, index);
        PtNote *first = &survey->notes[note->first];
        note->occurrence = first->repeats++;
        note->passing = first == note ? pt_passing_share(memory, line) : first->passing;
        note->kinds = first != note && reads_alike(line, first->line) ? first->kinds : pt_kinds_of(kinds, line);
    }
    for (size_t i = 0; i < survey->count; i++)
        survey->notes[i].repeats = survey->notes[survey->notes[i].first].repeats;
    mark_hunks(survey);
    find_parents(survey);
    count_peers(survey);
    return survey;
}

void pt_survey_free(PtSurvey *survey)
{
    if (survey)
        g_free(survey->notes);
    g_free(survey);
}

static uint32_t kinds_between(const PtSurvey *survey, ptrdiff_t from, ptrdiff_t to)
{
    uint32_t kinds = 0;
    for (ptrdiff_t i = MAX(from, 0); i < MIN(to, (ptrdiff_t)survey->count); i++)
        kinds |= survey->notes[i].kinds;
    return kinds;
}

size_t pt_survey_context_terms(const PtSurvey *survey, size_t index, uint32_t *terms)
{
    const PtNote *note = &survey->notes[index];
    const PtNote *next = index + 1 < survey->count ? note + 1 : note;
    uint16_t flags = note->flags;
    const bool layout[] = {flags & (PT_LINE_RED | PT_LINE_CI_ERROR),
                           flags & (PT_LINE_GREEN | PT_LINE_YELLOW),
                           flags & PT_LINE_RUNNER,
                           flags & PT_LINE_COMMAND,
                           note->after_gap,
                           next->indent > note->indent,
                           note->repeats > 2,
                           note->repeats > 10,
                           note->peers > 3,
                           note->peers > 30};
    ptrdiff_t at = (ptrdiff_t)index;
    uint32_t sets[] = {note->kinds,
                       kinds_between(survey, at - 1, at),
                       kinds_between(survey, at + 1, at + 2),
                       kinds_between(survey, at - NEAR, at - 1),
                       kinds_between(survey, at + 2, at + 1 + NEAR),
                       note->under,
                       0};
    for (size_t i = 0; i < G_N_ELEMENTS(layout); i++)
        sets[G_N_ELEMENTS(sets) - 1] |= (uint32_t)layout[i] << i;
    size_t count = 0;
    for (uint32_t set = 0; set < G_N_ELEMENTS(sets); set++)
        for (uint32_t bits = sets[set]; bits; bits &= bits - 1)
            terms[count++] = PT_CAUSE_PLAIN_TERMS + set * PT_KIND_COUNT + (uint32_t)__builtin_ctz(bits);
    return count;
}

void pt_survey_score(PtSurvey *survey, const PtLinear *linear)
{
    for (size_t i = 0; i < survey->count; i++) {
        PtNote *note = &survey->notes[i];
        const PtNote *first = &survey->notes[note->first];
        bool known = first != note && reads_alike(note->line, first->line);
        note->score = known ? first->score : pt_cause_text_score(linear, note->line);
    }
    for (size_t i = 0; i < survey->count; i++) {
        uint32_t terms[PT_CONTEXT_TERMS];
        survey->notes[i].score +=
            PT_CONTEXT_VALUE * pt_linear_sum(linear, terms, pt_survey_context_terms(survey, i, terms));
    }
}
