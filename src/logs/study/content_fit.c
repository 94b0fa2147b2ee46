/* From runs to a model: balance the runs, tokenize them, choose the tokens to know, cut examples, and fit.
 * An example is a stretch of one run's tokens, so the prefixes of a log share one array. */
#include "logs/study/content_model.h"

#include "base/compare.h"
#include "base/parallel.h"
#include "learn/random.h"

#include <stdlib.h>
#include <string.h>

#define BPE_SAMPLE_BYTES (1U << 20)
#define ROWS_PER_RUN 48U
#define LAST_ROWS 16U /* of those, from the log's end, where most failures show */

typedef struct {
    const PtStudyRun *run;
    GArray *tokens; /* uint32_t; columns once those are chosen */
    guint *starts;  /* per line, and one more */
} Text;

typedef struct {
    PtContentModel *model;
    GArray *texts;
    GArray *examples; /* PtSequence, in time order */
} Fitting;

static void clear_text(void *data)
{
    Text *text = data;
    g_clear_pointer(&text->tokens, g_array_unref);
    g_free(text->starts);
}

/* Leaves out runs of the commoner outcome at random. */
static GArray *balanced_texts(PtStudyRuns runs, PtBalance balance, uint64_t seed)
{
    size_t failures = pt_study_failures(runs), rare = MIN(failures, runs.count - failures), left = runs.count - rare;
    size_t wanted = balance == PT_BALANCE_ALL ? left : rare;
    if (balance == PT_BALANCE_70_30)
        wanted = MIN(left, rare * 7 / 3);
    GArray *texts = g_array_new(FALSE, FALSE, sizeof(Text));
    g_array_set_clear_func(texts, clear_text);
    PtRandom random = pt_random(seed, 0);
    for (size_t i = 0; i < runs.count; i++) {
        if (runs.items[i].failed != (rare == failures)) {
            if (pt_random_below(&random, (uint32_t)left--) >= wanted)
                continue;
            wanted--;
        }
        Text text = {.run = &runs.items[i]};
        g_array_append_val(texts, text);
    }
    return texts;
}

static PtBpe *train_ranks(const PtTokenizer *tokenizer, const GArray *texts)
{
    size_t bytes = 0, seen = 0;
    for (guint i = 0; i < texts->len; i++)
        bytes += g_array_index(texts, Text, i).run->bytes->len;
    g_autoptr(GString) sample = g_string_new(NULL);
    char text[PT_LINE_MAX_BYTES];
    for (guint i = 0; i < texts->len; i++) {
        const PtStudyRun *run = g_array_index(texts, Text, i).run;
        for (guint n = 0; n < run->lines->len; n++) {
            if (seen++ % (bytes / BPE_SAMPLE_BYTES + 1))
                continue;
            PtLine line = pt_study_line(run, n);
            g_string_append_len(sample, text, (gssize)pt_tokenizer_text(tokenizer, &line, text));
            g_string_append_c(sample, '\n');
        }
    }
    return pt_bpe_train(sample->str, sample->len, PT_MAX_KNOWN_TOKENS);
}

static void tokenize_text(size_t index, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Fitting *fitting = data;
    Text *text = &g_array_index(fitting->texts, Text, index);
    guint lines = text->run->lines->len;
    text->tokens = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), lines + 1);
    text->starts = g_new0(guint, lines + 1);
    uint32_t tokens[PT_LINE_MAX_BYTES];
    for (guint n = 0; n < lines; n++) {
        PtLine line = pt_study_line(text->run, n);
        g_array_append_vals(text->tokens, tokens, (guint)pt_tokenize(&fitting->model->tokenizer, &line, tokens));
        text->starts[n + 1] = text->tokens->len;
    }
}

typedef struct {
    uint32_t token, last_run, uses;
    uint32_t runs[2]; /* by outcome */
    float contrast;
} Tally;

static int by_uses(const void *first, const void *second)
{
    const Tally *a = first, *b = second;
    return a->uses != b->uses ? PT_COMPARE(b->uses, a->uses) : (int)a->token - (int)b->token;
}

static int by_contrast(const void *first, const void *second)
{
    const Tally *a = first, *b = second;
    return a->contrast != b->contrast ? PT_COMPARE(b->contrast, a->contrast) : by_uses(a, b);
}

/* Of the tokens that two runs or more hold: half by use, and half by how well they part the outcomes (chi-squared). */
static void choose_columns(PtContentModel *model, const GArray *texts)
{
    g_autofree Tally *tallies = g_new0(Tally, PT_TOKEN_LIMIT);
    float runs[2] = {0};
    for (guint i = 0; i < texts->len; i++) {
        const Text *text = &g_array_index(texts, Text, i);
        runs[text->run->failed]++;
        for (guint t = 0; t < text->tokens->len; t++) {
            Tally *tally = &tallies[g_array_index(text->tokens, uint32_t, t)];
            tally->uses++;
            tally->runs[text->run->failed] += tally->last_run != i + 1;
            tally->last_run = i + 1;
        }
    }
    size_t count = 0, half = PT_MAX_KNOWN_TOKENS / 2;
    for (uint32_t token = 0; token < PT_TOKEN_LIMIT; token++) {
        Tally tally = tallies[token];
        float held = (float)(tally.runs[0] + tally.runs[1]);
        if (held < 2)
            continue;
        float gap = (float)tally.runs[1] / runs[1] - (float)tally.runs[0] / runs[0];
        tally.token = token;
        tally.contrast = gap * gap / (held * ((float)texts->len + 1 - held));
        tallies[count++] = tally;
    }
    qsort(tallies, count, sizeof *tallies, by_uses);
    if (count > half)
        qsort(tallies + half, count - half, sizeof *tallies, by_contrast);
    model->known = (uint32_t)MIN(count, PT_MAX_KNOWN_TOKENS);
    model->columns = g_new0(uint16_t, PT_TOKEN_LIMIT);
    for (uint32_t i = 0; i < model->known; i++)
        model->columns[tallies[i].token] = (uint16_t)(i + 1);
}

static void add_example(GArray *examples, const Text *text, guint from, guint to)
{
    PtSequence example = {&g_array_index(text->tokens, uint32_t, text->starts[from]),
                          text->starts[to] - text->starts[from], text->run->failed, 1};
    g_array_append_val(examples, example);
}

static void cut_examples(GArray *examples, const Text *text, PtFraming framing, const PtCheckpoints *checkpoints)
{
    guint lines = text->run->lines->len, end = 0;
    if (framing == PT_FRAMING_EACH_ROW) {
        guint head = lines - MIN(lines, LAST_ROWS), spread = MIN(head, ROWS_PER_RUN - LAST_ROWS);
        for (guint i = 0; i < spread + lines - head; i++) {
            guint line = i < spread ? (guint)((uint64_t)i * head / spread) : head + i - spread;
            add_example(examples, text, line, line + 1);
        }
    } else if (framing == PT_FRAMING_WHOLE_LOG || !lines) {
        add_example(examples, text, 0, lines);
    } else {
        PtMeasure measure = framing == PT_FRAMING_LINES ? PT_BY_LINES : PT_BY_SECONDS;
        for (int k = 0; k < PT_CHECKPOINTS && end < lines; k++) {
            while (end < lines && !(pt_study_place(text->run, end)->at[measure] > checkpoints->at[measure][k]))
                end++;
            add_example(examples, text, 0, end);
        }
    }
}

static PtDataset *count_tokens(const GArray *examples, uint32_t width, bool sparse)
{
    PtDataset *rows = sparse ? pt_dataset_new_sparse(width) : pt_dataset_new_dense(width);
    pt_dataset_reserve(rows, examples->len);
    float counts[PT_MAX_KNOWN_TOKENS + 1] = {0}, values[PT_MAX_KNOWN_TOKENS + 1];
    PtSequence counted = {0};
    for (guint i = 0; i < examples->len; i++) {
        PtSequence example = g_array_index(examples, PtSequence, i);
        if (example.tokens != counted.tokens || example.length < counted.length) {
            memset(counts, 0, sizeof counts);
            counted.length = 0;
        }
        for (size_t t = counted.length; t < example.length; t++)
            counts[example.tokens[t]]++;
        counted = example;
        for (uint32_t column = 0; column < width; column++)
            values[column] = counts[column] > 0 ? logf(1 + counts[column]) : 0;
        pt_dataset_add(rows, pt_row_dense(values, width), example.label, 1);
    }
    return rows;
}

static bool fit_examples(const Fitting *fitting, const PtFamily *family, const PtFitOptions *options, size_t *memory,
                         GError **error)
{
    PtContentModel *model = fitting->model;
    size_t count = fitting->examples->len;
    if (!model->known || !count)
        return pt_fail(error, PT_ERROR_INPUT, "no two runs have a token in common");
    if (family->sequence) {
        const PtSequence *items = (const PtSequence *)fitting->examples->data;
        size_t earlier = count - count / 6; /* the latest decide when to stop */
        model->network = pt_sequence_fit(family->sequence, model->known + 1, (PtSequences){items, earlier},
                                         (PtSequences){items + earlier, count - earlier}, options, error);
        return model->network;
    }
    g_autoptr(PtDataset) rows = count_tokens(fitting->examples, model->known + 1, model->each_row);
    *memory += rows->storage->capacity * (model->each_row ? 2 : 1) * sizeof(float);
    model->classifier = pt_classifier_fit(family->counts, rows, options, error);
    return model->classifier;
}

PtContentModel *pt_content_model_fit(const PtRecipe *recipe, PtStudyRuns runs, const PtContentOptions *options,
                                     size_t *memory, GError **error)
{
    const unsigned *choices = recipe->choices;
    g_autoptr(PtContentModel) model = g_new0(PtContentModel, 1);
    model->tokenizer = (PtTokenizer){choices[PT_CHOICE_TOKENIZER], choices[PT_CHOICE_TIMESTAMPS], NULL};
    model->each_row = choices[PT_CHOICE_FRAMING] == PT_FRAMING_EACH_ROW;
    model->every = choices[PT_CHOICE_EVERY];
    g_autoptr(GArray) texts = balanced_texts(runs, choices[PT_CHOICE_BALANCE], options->seed);
    if (model->tokenizer.kind == PT_TOKENS_BPE)
        model->tokenizer.bpe = options->ranks ? pt_bpe_ref(options->ranks) : train_ranks(&model->tokenizer, texts);

    g_autoptr(GArray) examples = g_array_new(FALSE, FALSE, sizeof(PtSequence));
    Fitting fitting = {model, texts, examples};
    pt_parallel_for(options->threads, texts->len, tokenize_text, &fitting);
    choose_columns(model, texts);
    PtCheckpoints checkpoints = pt_checkpoints_of(runs);
    *memory = 0;
    for (guint i = 0; i < texts->len; i++) {
        const Text *text = &g_array_index(texts, Text, i);
        uint32_t *tokens = (uint32_t *)text->tokens->data;
        for (guint t = 0, count = text->tokens->len; t < count; t++)
            tokens[t] = model->columns[tokens[t]];
        cut_examples(examples, text, choices[PT_CHOICE_FRAMING], &checkpoints);
        *memory += text->tokens->len * sizeof *tokens;
    }
    g_autofree char *params = pt_params_format(&recipe->params);
    PtFitOptions fit = {.params = params, .seed = options->seed, .threads = options->threads};
    return fit_examples(&fitting, recipe->family, &fit, memory, error) ? g_steal_pointer(&model) : NULL;
}
