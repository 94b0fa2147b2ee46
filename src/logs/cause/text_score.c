#include "logs/cause/text_score.h"

enum {
    READ_BYTES = 200,
    OPENING_BYTES = 12,
    OPENING_TERMS = 12
};

static const PtTextFeatures WHOLE = {
    .bits = PT_CAUSE_TERM_BITS, .word_ngrams = 2, .punctuation = true, .word_parts = true};
/* How a line opens says more than what it mentions. */
static const PtTextFeatures OPENING = {.bits = PT_CAUSE_TERM_BITS, .word_ngrams = 1, .punctuation = true, .salt = 1};

size_t pt_cause_terms(const PtLine *line, uint32_t terms[PT_CAUSE_MAX_TERMS])
{
    size_t count = 0;
    for (uint32_t word = 0; word < PT_WORD_CLASS_COUNT; word++)
        if (line->claims >> word & 1)
            terms[count++] = word;
    size_t indent = 0;
    while (indent < line->text_length && g_ascii_isspace(line->text[indent]))
        indent++;
    terms[count++] = PT_WORD_CLASS_COUNT + (indent > 0);

    const char *text = line->text + indent;
    size_t length = MIN(line->text_length - indent, READ_BYTES);
    count += pt_text_features(&OPENING, text, MIN(length, OPENING_BYTES), terms + count, OPENING_TERMS);
    return count + pt_text_features(&WHOLE, text, length, terms + count, PT_CAUSE_MAX_TERMS - count);
}

float pt_cause_text_score(const PtLinear *linear, const PtLine *line)
{
    uint32_t terms[PT_CAUSE_MAX_TERMS];
    return pt_text_margin(linear, terms, pt_cause_terms(line, terms));
}
