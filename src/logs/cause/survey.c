#include "logs/cause/survey.h"

#include "base/slice.h"
#include "logs/cause/passages.h"
#include "logs/cause/text_score.h"

#include <string.h>

enum {
    TAB_COLUMNS = 4,
    OPENING_BYTES = 8,
    OPENING_REACH = 48,
    OPENINGS = 16381,
    MAX_NESTING = 8,
    TAG_BYTES = 48,
    TAGGED_RUN = 8,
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

/* The bytes of a leading "name:", "name |", "[name]" or quoting sign, which a space or the line's end follows. */
static uint8_t measure_tag(const PtLine *line)
{
    PtSlice rest = {line->text, line->text + MIN(line->text_length, TAG_BYTES)};
    if (!line->text_length || *rest.at == '\t')
        return 0;
    if (pt_is_one_of(*rest.at, "=>|")) {
        rest.at++;
    } else {
        pt_slice_skip(&rest, " ");
        bool bracket = pt_slice_take(&rest, "[");
        const char *name = rest.at;
        while (rest.at < rest.end && (g_ascii_isalnum(*rest.at) || pt_is_one_of(*rest.at, "-_/@.")))
            rest.at++;
        if (rest.at == name ||
            !(pt_slice_take(&rest, bracket ? "]" : ":") || (pt_slice_skip(&rest, " ") && pt_slice_take(&rest, "|"))))
            return 0;
    }
    size_t length = (size_t)(rest.at - line->text);
    return length == line->text_length || line->text[length] == ' ' ? (uint8_t)length : 0;
}

/* A tag that many lines in a row share is not theirs: a tool that relays another's output put it there. */
static void find_tags(PtSurvey *survey)
{
    for (size_t first = 0, end; first < survey->count; first = end) {
        const PtLine *line = survey->notes[first].line;
        uint8_t tag = measure_tag(line);
        for (end = first + 1; tag && end < survey->count; end++) {
            const PtLine *next = survey->notes[end].line;
            if (next->text_length < tag || memcmp(next->text, line->text, tag) != 0)
                break;
        }
        for (size_t i = first; i < end && end - first >= TAGGED_RUN; i++)
            survey->notes[i].tag = tag;
    }
}

static uint16_t measure_indent(PtKinds *kinds, const PtLine *line, size_t tag)
{
    size_t margin = pt_kinds_margin(kinds, line, tag);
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

static void read_notes(PtSurvey *survey, PtKinds *kinds, const PtMemory *memory)
{
    size_t mask = ((size_t)2 << g_bit_storage(survey->count)) - 1;
    g_autofree uint32_t *table = g_new0(uint32_t, mask + 1);
    for (uint32_t index = 0; index < survey->count; index++) {
        PtNote *note = &survey->notes[index];
        const PtLine *line = note->line;
        note->first = find_first(survey, table, mask, index);
        PtNote *first = &survey->notes[note->first];
        note->occurrence = first->repeats++;
        note->passing = first == note ? pt_passing_share(memory, line) : first->passing;
        note->indent = measure_indent(kinds, line, note->tag);
        bool known = first != note && first->tag == note->tag && reads_alike(line, first->line);
        note->kinds = known ? first->kinds : pt_kinds_of(kinds, line, note->tag);
    }
    for (size_t i = 0; i < survey->count; i++)
        survey->notes[i].repeats = survey->notes[survey->notes[i].first].repeats;
}

PtSurvey *pt_survey_new(const PtLine *lines, size_t count, PtKinds *kinds, const PtMemory *memory)
{
    PtSurvey *survey = g_new(PtSurvey, 1);
    *survey = (PtSurvey){.lines = lines,
                         .line_count = count,
                         .notes = g_new(PtNote, count),
                         .compared = memory && pt_memory_usual(memory)->passes > 0};
    uint64_t previous = 0;
    for (const PtLine *line = lines; line < lines + count; line++) {
        if (line->flags & PT_LINE_BLANK && !(line->flags & STRUCTURE))
            continue;
        survey->notes[survey->count++] =
            (PtNote){.line = line, .flags = line->flags, .after_gap = line->number > previous + 1};
        previous = line->number;
    }
    find_tags(survey);
    read_notes(survey, kinds, memory);
    pt_survey_read_passages(survey);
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
