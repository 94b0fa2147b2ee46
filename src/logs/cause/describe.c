#include "logs/cause/describe.h"

#include "logs/cause/location.h"

#include <string.h>

enum {
    CONTEXT_LINES = 2,
    CONTEXT_REACH = 6,
    ENDING_LINES = 5
};

static const struct {
    uint32_t kinds;
    const char *words;
} NATURES[] = {
    {PT_KIND(CRASH), "a program crashed or was killed"},
    {PT_KIND(COMPILER_ERROR), "a compiler or linker error"},
    {PT_KIND(ASSERTION), "an assertion failed"},
    {PT_KIND(TEST_FAILED), "a test or check failed"},
    {PT_KIND(LINT), "a linter's finding"},
    {PT_KIND(ENVIRONMENT), "something is missing or out of reach"},
    {PT_KIND(EXCEPTION), "an error was raised"},
    {PT_KIND(ERROR_LABEL), "a tool reports an error"},
    {PT_KIND(CONSEQUENCE) | PT_KIND(BAD_TOTAL), "a tool reports that it failed"},
    {PT_KIND(DIFF), "output differs from what was expected"},
};

static char **give_reasons(const PtSurvey *survey, const PtPlace *place)
{
    const PtNote *key = &survey->notes[place->key];
    uint32_t kinds = 0;
    uint16_t flags = 0;
    for (size_t i = place->span.first; i <= place->span.last; i++) {
        kinds |= survey->notes[i].kinds;
        flags |= survey->notes[i].flags;
    }
    if (key->kinds & PT_KINDS_FAULT)
        kinds = key->kinds;
    /* pytest marks any exception as it marks a failed assertion. */
    if (key->kinds & PT_KIND(EXCEPTION) && g_strstr_len(key->line->text, key->line->text_length, "E   ") &&
        !g_strstr_len(key->line->text, key->line->text_length, "Assert"))
        kinds = PT_KIND(EXCEPTION);
    const char *nature = "it reads like the causes of other failures";
    for (size_t i = G_N_ELEMENTS(NATURES); i-- > 0;)
        if (kinds & NATURES[i].kinds)
            nature = NATURES[i].words;

    if (key->line->claims & PT_WORD_TIMEOUT && kinds & PT_KIND(ENVIRONMENT))
        nature = "something timed out";

    g_autoptr(GStrvBuilder) reasons = g_strv_builder_new();
    g_strv_builder_add(reasons, nature);
    if (place->regard != PT_REGARD_NONE)
        g_strv_builder_add(reasons, "a developer marked this line as a cause");
    if (key->passing == 0 && !(key->flags & PT_LINE_RUNNER))
        g_strv_builder_add(reasons, "not seen in passing runs");
    else if (key->passing > 0 && !pt_note_is_usual(key))
        g_strv_builder_add(reasons, "rare in passing runs");
    if (flags & PT_LINE_CI_ERROR)
        g_strv_builder_add(reasons, "marked as an error");
    else if (flags & PT_LINE_RED)
        g_strv_builder_add(reasons, "printed in red");
    if (pt_place_ends_failed_step(survey, place))
        g_strv_builder_add(reasons, "the step failed right after it");
    return g_strv_builder_end(reasons);
}

static PtShownLine show(const PtLine *line)
{
    return (PtShownLine){line->number, g_utf8_make_valid(line->text, line->text_length)};
}

/* From `line` toward `edge`, over a few lines that say something. */
static const PtLine *widen(const PtLine *line, const PtLine *edge)
{
    const PtLine *reached = line;
    int step = edge < line ? -1 : 1;
    for (int moved = 1, said = 0; line != edge && moved <= CONTEXT_REACH && said < CONTEXT_LINES; moved++) {
        if ((int64_t)(line[step].number - line->number) != step)
            break;
        line += step;
        if (!(line->flags & PT_LINE_BLANK) && line->lane == reached->lane) {
            reached = line;
            said++;
        }
    }
    return reached;
}

/* A signature drops numbers, but test_1 and test_2 are two failures. */
static uint64_t sign_with_test_names(const PtLine *line)
{
    uint64_t signature = line->signature;
    g_autofree char *text = g_ascii_strdown(line->text, line->text_length);
    for (const char *at = strstr(text, "test"); at; at = strstr(at, "test")) {
        uint64_t named = signature;
        for (; g_ascii_isalnum(*at) || *at == '_'; at++)
            named = g_ascii_isdigit(*at) ? named * 31 + (uint64_t)*at : named;
        if (*at != '/') /* a test's temporary folder may be numbered anew in each run */
            signature = named;
    }
    return signature;
}

/* One line is often the same for many failures, such as a bare assertion; the message's head tells them apart. */
static uint64_t sign(const PtSurvey *survey, const PtPlace *place)
{
    uint64_t key = sign_with_test_names(survey->notes[place->key].line);
    uint64_t head = sign_with_test_names(survey->notes[place->span.first].line);
    return (key * 31 + head) | 1;
}

static PtCause describe(const PtSurvey *survey, const PtPlace *place)
{
    const PtLine *key = survey->notes[place->key].line;
    const PtLine *first = survey->notes[place->span.first].line;
    const PtLine *last = survey->notes[place->span.last].line;
    PtCause cause = {.line = key->number,
                     .first_line = first->number,
                     .last_line = last->number,
                     .text = g_strstrip(show(key).text),
                     .signature = sign(survey, place),
                     .confidence = MIN(place->share, 1),
                     .reasons = give_reasons(survey, place)};
    cause.source_file = pt_place_locate(survey, place, &cause.source_line);
    first = widen(first, survey->lines);
    last = widen(last, survey->lines + survey->line_count - 1);
    cause.lines = g_new(PtShownLine, (size_t)(last - first) + 1);
    for (const PtLine *line = first; line <= last; line++)
        if (line->lane == key->lane)
            cause.lines[cause.line_count++] = show(line);
    return cause;
}

PtCauses *pt_causes_describe(const PtSurvey *survey, const GArray *places)
{
    PtCauses *causes = g_new0(PtCauses, 1);
    causes->compared = survey->compared;
    causes->items = g_new(PtCause, places->len);
    for (guint i = 0; i < places->len; i++)
        causes->items[causes->count++] = describe(survey, &g_array_index(places, PtPlace, i));
    causes->ending = g_new(PtShownLine, ENDING_LINES);
    for (size_t i = survey->count - MIN(survey->count, ENDING_LINES); i < survey->count; i++)
        causes->ending[causes->ending_count++] = show(survey->notes[i].line);
    if (survey->line_count) {
        const PtLine *last = &survey->lines[survey->line_count - 1];
        causes->lines = last->number;
        causes->unfinished = last->flags & PT_LINE_UNFINISHED && !(last->flags & (PT_LINE_BLANK | PT_LINE_RUNNER));
    }
    return causes;
}

static void free_lines(PtShownLine *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_free(lines[i].text);
    g_free(lines);
}

void pt_causes_free(PtCauses *causes)
{
    if (!causes)
        return;
    for (size_t i = 0; i < causes->count; i++) {
        PtCause *cause = &causes->items[i];
        g_free(cause->text);
        g_free(cause->source_file);
        g_strfreev(cause->reasons);
        free_lines(cause->lines, cause->line_count);
    }
    free_lines(causes->ending, causes->ending_count);
    g_free(causes->items);
    g_free(causes);
}
