#include "changes/fixes/features.h"

#include "changes/fixes/message.h"
#include "learn/text_features.h"

enum {
    SPELLED_BODY_BYTES = 400,
    WORDS_BEFORE_FIX = 2, /* "typo fix" */
    WORDS_AFTER_FIX = 4,  /* "fix a few more typos" */
    MAX_CONCEPT_COUNT = 3,
    LARGE_CHANGE_LINES = 20,
};

/* Beside n-grams whose squares sum to about 1, this sets how freely a linear model may weigh the signs. */
#define SIGN_SCALE 0.3F

static const PtTextFeatures WORDS = {.bits = PT_FIX_HASH_BITS, .word_ngrams = 2};
static const PtTextFeatures LETTERS = {.bits = PT_FIX_HASH_BITS, .char_min = 4, .char_max = 5};
static const PtTextFeatures FIRST_WORD = {.bits = PT_FIX_HASH_BITS, .word_ngrams = 1, .salt = 1};

static void add_ngrams(PtFixFeatures *features, const PtTextFeatures *spec, PtSlice text, float weight)
{
    uint32_t start = features->n_ngrams;
    size_t count =
        pt_text_features(spec, text.at, pt_slice_length(text), features->columns + start, PT_FIX_MAX_NGRAMS - start);
    float value = weight * pt_text_feature_value(count);
    for (size_t i = 0; i < count; i++)
        features->values[start + i] = value;
    features->n_ngrams += (uint32_t)count;
}

/* Whether `gap`, the text after `word`, starts "#12", "-12" after capitals, or the rest of an address. */
static bool is_work_item(PtSlice word, PtSlice gap)
{
    if (pt_slice_starts(gap, "-") && g_ascii_isdigit(pt_slice_peek(gap, 1)))
        return word.at < word.end && g_ascii_isupper(word.end[-1]);
    const char *mark = memchr(gap.at, '#', pt_slice_length(gap));
    return mark && mark + 1 < gap.end && g_ascii_isdigit(mark[1]);
}

static bool ends_sentence(PtSlice gap)
{
    for (; gap.at + 1 < gap.end; gap.at++)
        if ((gap.at[0] == '.' && g_ascii_isspace(gap.at[1])) || (gap.at[0] == '\n' && pt_is_one_of(gap.at[1], "\n*-")))
            return true;
    return false;
}

/* Counts concepts into `counts`, and sets *cosmetic_fix for a "fix" that stands beside a word such as "typo". */
static void count_concepts(PtSlice text, float *signs, float *counts, float *cosmetic_fix)
{
    unsigned since_fix = G_MAXINT;
    unsigned since_cosmetic = G_MAXINT;
    PtConcept previous = PT_CONCEPT_NONE;
    for (; text.at < text.end; since_fix++, since_cosmetic++) {
        PtSlice word = pt_slice_take_run(&text, G_ASCII_ALPHA);
        PtSlice gap = {text.at, text.at};
        if (pt_slice_starts(text, "://"))
            gap.end = pt_slice_take_run(&text, G_ASCII_GRAPH).end;
        while (gap.end < text.end && !g_ascii_isalpha(*gap.end))
            gap.end++;
        text.at = gap.end;
        PtConcept concept = pt_concept_of(word);
        counts[concept]++;
        if (concept == PT_CONCEPT_FIX)
            since_fix = 0;
        else if (concept == PT_CONCEPT_COSMETIC || concept == PT_CONCEPT_DOCS)
            since_cosmetic = 0;
        if ((since_fix == 0 && since_cosmetic <= WORDS_BEFORE_FIX) ||
            (since_cosmetic == 0 && since_fix <= WORDS_AFTER_FIX)) {
            counts[PT_CONCEPT_FIX]--;
            *cosmetic_fix = 1;
            since_fix = G_MAXINT;
        }
        bool item = is_work_item(word, gap);
        PtConcept verb = concept ? concept : previous;
        if (item)
            signs[PT_SIGN_WORK_ITEM] = 1;
        if ((item || pt_slice_starts(gap, "://")) && (verb == PT_CONCEPT_FIX || verb == PT_CONCEPT_DEFECT))
            signs[PT_SIGN_FIXED_WORK_ITEM] = 1;
        if (ends_sentence(gap))
            since_fix = since_cosmetic = G_MAXINT;
        previous = concept;
    }
    counts[PT_CONCEPT_NONE] = 0;
    for (unsigned concept = 0; concept < PT_CONCEPT_COUNT; concept ++)
        counts[concept] = counts[concept] > 0 ? log2f(1 + MIN(counts[concept], MAX_CONCEPT_COUNT)) : 0;
}

static void read_signs(const PtFixMessage *message, PtSlice first_word, bool merge, float *signs)
{
    memset(signs, 0, PT_SIGN_COUNT * sizeof *signs);
    count_concepts(message->subject, signs, signs + PT_SIGN_IN_SUBJECT, signs + PT_SIGN_COSMETIC_FIX);
    count_concepts(message->body, signs, signs + PT_SIGN_IN_BODY, signs + PT_SIGN_COSMETIC_FIX + 1);
    signs[PT_SIGN_FIRST_WORD + pt_concept_of(first_word)] = 1;
    for (unsigned concept = PT_CONCEPT_FIX; concept <= PT_CONCEPT_WRONG; concept ++)
        if (signs[PT_SIGN_IN_SUBJECT + concept] + signs[PT_SIGN_IN_BODY + concept] > 0) {
            signs[PT_SIGN_ANY_DEFECT] = 1;
            signs[PT_SIGN_ANY_FIX] += concept == PT_CONCEPT_FIX;
        }
    signs[PT_SIGN_SUBJECT_LENGTH] = log1pf((float)pt_slice_length(message->subject)) / 3;
    signs[PT_SIGN_BODY_LENGTH] = log1pf((float)pt_slice_length(message->body)) / 5;
    signs[PT_SIGN_MERGE] = merge || message->merge;
}

void pt_fix_features(PtFixFeatures *features, const PtFixInput *input)
{
    PtFixMessage message;
    pt_fix_message_read(&message, input->message, input->length);
    PtSlice first_word = pt_slice_take_run(&message.action, G_ASCII_ALPHA);
    PtSlice body_start = {message.body.at, message.body.at + MIN(pt_slice_length(message.body), SPELLED_BODY_BYTES)};
    features->word = message.word;
    features->n_ngrams = 0;
    add_ngrams(features, &FIRST_WORD, first_word, 0.3F);
    add_ngrams(features, &WORDS, message.subject, 1);
    add_ngrams(features, &LETTERS, message.subject, 0.8F);
    add_ngrams(features, &WORDS, message.body, 0.6F);
    add_ngrams(features, &LETTERS, body_start, 0.5F);

    float *signs = features->values + features->n_ngrams;
    read_signs(&message, first_word, input->merge, signs);
    for (uint32_t i = 0; i < PT_SIGN_COUNT; i++) {
        signs[i] *= SIGN_SCALE;
        features->columns[features->n_ngrams + i] = (1U << PT_FIX_HASH_BITS) + i;
    }
}

void pt_fix_set_earlier_margin(PtFixFeatures *features, float margin)
{
    features->values[features->n_ngrams + PT_SIGN_EARLIER_MARGIN] = margin;
}

bool pt_fix_shape(const PtFixInput *input, float shape[PT_FIX_SHAPE_COUNT])
{
    if (input->files <= 0 || input->added < 0 || input->deleted < 0)
        return false;
    shape[0] = log1pf((float)input->files);
    shape[1] = log1pf((float)input->added);
    shape[2] = log1pf((float)input->deleted);
    shape[3] = log1pf((float)MIN(input->added, input->deleted));
    /* Fixes are commonest among changes of a few lines, and rare among large ones. */
    shape[4] = fmaxf(shape[1] - log1pf(LARGE_CHANGE_LINES), 0);
    return true;
}
