#include "changes/risk/terms.h"

#include "changes/fixes/message.h"
#include "changes/risk/features.h"
#include "learn/text_features.h"

#include <xxhash.h>

enum {
    COLUMNS = 1 << PT_TERM_BITS,
    NAMED_FILES = 12,
    SUBJECT_WORDS = 20,
    EPOCHS = 4,
};

#define PENALTY 8.0F

static void add_once(PtChangeTerms *terms, uint8_t *count, uint32_t column)
{
    for (uint8_t i = 0; i < *count; i++)
        if (terms->columns[i] == column)
            return;
    terms->columns[(*count)++] = (uint16_t)column;
}

static void add_words(PtChangeTerms *terms, uint8_t *count, PtSlice text, PtTermGroup group, size_t room)
{
    PtTextFeatures spec = {.bits = PT_TERM_BITS, .word_ngrams = 1, .salt = group};
    uint32_t columns[PT_MAX_TERMS];
    size_t found = pt_text_features(&spec, text.at, pt_slice_length(text), columns, room);
    for (size_t i = 0; i < found; i++)
        add_once(terms, count, columns[i]);
    terms->ends[group] = *count;
}

void pt_change_terms(PtChangeTerms *terms, const PtMined *mined, const PtCommitView *view)
{
    const PtFileChange *files[NAMED_FILES];
    size_t n_files = pt_largest_files(view, files, NAMED_FILES);
    uint8_t count = 0;
    for (size_t i = 0; i < n_files; i++) {
        const char *path = pt_mined_name(mined, files[i]->path);
        const char *slash = strrchr(path, '/');
        const char *name = slash ? slash + 1 : path;
        const char *type = strrchr(name, '.');
        add_once(terms, &count, XXH3_64bits(path, strlen(path)) % COLUMNS);
        add_once(terms, &count, XXH3_64bits(path, (size_t)(name - path)) % COLUMNS);
        if (type)
            add_once(terms, &count, XXH3_64bits(type, strlen(type)) % COLUMNS);
    }
    terms->ends[PT_TERMS_PATHS] = count;
    PtFixMessage message;
    const char *text = view->message ? view->message : "";
    pt_fix_message_read(&message, text, strlen(text));
    add_words(terms, &count, message.subject, PT_TERMS_SUBJECT, SUBJECT_WORDS);
    add_words(terms, &count, message.body, PT_TERMS_BODY, PT_MAX_TERMS - count);
}

static uint8_t group_start(const PtChangeTerms *terms, PtTermGroup group)
{
    return group ? terms->ends[group - 1] : 0;
}

static float group_value(const PtChangeTerms *terms, PtTermGroup group)
{
    return pt_text_feature_value((size_t)(terms->ends[group] - group_start(terms, group)));
}

float pt_terms_group_margin(const PtLinear *linear, const PtChangeTerms *terms, PtTermGroup group)
{
    float sum = 0;
    for (unsigned i = group_start(terms, group); i < terms->ends[group]; i++)
        sum += linear->weights[terms->columns[i]];
    return sum * group_value(terms, group);
}

float pt_terms_margin(const PtLinear *linear, const PtChangeTerms *terms)
{
    float sum = 0;
    for (unsigned group = 0; group < PT_TERMS_GROUP_COUNT; group++)
        sum += pt_terms_group_margin(linear, terms, group);
    return sum;
}

/* Dual coordinate ascent (Shalev-Shwartz and Zhang, 2013). Unlike the shared solver it takes a margin per row to start
 * from, and a few passes are enough. */
PtLinear *pt_terms_fit(const PtChangeTerms *terms, const float *margins, const PtDataset *rows)
{
    PtLinear *linear = pt_linear_new(COLUMNS);
    g_autofree float *duals = g_new0(float, rows->n_rows + 1);
    for (unsigned epoch = 0; epoch < EPOCHS; epoch++)
        for (size_t row = 0; row < rows->n_rows; row++) {
            float risk = pt_sigmoid(margins[row] + pt_terms_margin(linear, &terms[row]));
            float reach = rows->weights[row] / PENALTY;
            float step =
                (reach * ((float)rows->labels[row] - risk) - duals[row]) / (1 + reach * PT_TERMS_GROUP_COUNT / 4);
            duals[row] += step;
            for (unsigned group = 0; group < PT_TERMS_GROUP_COUNT; group++) {
                float change = step * group_value(&terms[row], group);
                for (unsigned i = group_start(&terms[row], group); i < terms[row].ends[group]; i++)
                    linear->weights[terms[row].columns[i]] += change;
            }
        }
    pt_linear_compact(linear);
    return linear;
}
