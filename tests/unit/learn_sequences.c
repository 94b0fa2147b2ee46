/* Training, storing and streaming the networks. */
#include "harness.h"
#include "learn/networks/sequence.h"
#include "learn_samples.h"

enum {
    VOCABULARY = 12,
    COUNT = 160,
    LONGEST = 14,
};

static const PtSequenceLearner *const learners[] = {&pt_sequence_cnn, &pt_sequence_lstm};
static const char *const small[] = {"embedding=4 filters=34 narrowest=2 widths=2 dropout=0.1 learning_rate=0.05",
                                    "embedding=4 units=8 dropout=0.1 learning_rate=0.05"};

typedef struct {
    uint32_t tokens[COUNT][LONGEST];
    PtSequence items[COUNT];
} Samples;

/* All hold the tokens 0 and 1 side by side, and only their order tells the class. */
static Samples *samples_new(uint64_t seed)
{
    Samples *samples = g_new(Samples, 1);
    PtRandom random = pt_random(seed, 0);
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t length = 4 + pt_random_below(&random, LONGEST - 3), at = pt_random_below(&random, length - 1);
        for (uint32_t j = 0; j < length; j++)
            samples->tokens[i][j] = 2 + pt_random_below(&random, VOCABULARY - 3);
        samples->tokens[i][at] = i % 2;
        samples->tokens[i][at + 1] = 1 - i % 2;
        samples->items[i] = (PtSequence){samples->tokens[i], length, i % 2, 1};
    }
    return samples;
}

static PtSequenceModel *fit(size_t kind, const char *params, const Samples *train, const Samples *validation,
                            PtFitOptions options)
{
    g_autofree char *all = g_strjoin(" ", small[kind], params, NULL);
    g_autoptr(GError) error = NULL;
    options.params = all;
    PtSequences later = {validation ? validation->items : NULL, validation ? COUNT : 0};
    PtSequenceModel *model =
        pt_sequence_fit(learners[kind], VOCABULARY, (PtSequences){train->items, COUNT}, later, &options, &error);
    g_assert_no_error(error);
    return model;
}

static float probability_of(const PtSequenceModel *model, const uint32_t *tokens, size_t length)
{
    g_autoptr(PtSequenceStream) stream = pt_sequence_stream_new(model);
    pt_sequence_stream_add(stream, tokens, length);
    return pt_sequence_stream_probability(stream);
}

static GByteArray *bytes_of(const PtSequenceModel *model)
{
    GByteArray *bytes = g_byte_array_new();
    pt_sequence_model_save(model, bytes);
    return bytes;
}

static void assert_same(const PtSequenceModel *first, const PtSequenceModel *second)
{
    g_autoptr(GByteArray) a = bytes_of(first);
    g_autoptr(GByteArray) b = bytes_of(second);
    g_assert_cmpmem(a->data, a->len, b->data, b->len);
}

PT_TEST(learns_the_order_of_tokens)
{
    g_autofree Samples *train = samples_new(1), *test = samples_new(2);
    for (size_t kind = 0; kind < 2; kind++) {
        g_autoptr(PtSequenceModel) model = fit(kind, "epochs=30", train, NULL, (PtFitOptions){0});
        unsigned right = 0;
        for (const PtSequence *item = test->items; item < test->items + COUNT; item++)
            right += (probability_of(model, item->tokens, item->length) > 0.5F) == item->label;
        g_assert_cmpuint(right, >, COUNT * 0.95);
    }
}

PT_TEST(threads_change_nothing)
{
    g_autofree Samples *train = samples_new(1), *validation = samples_new(2);
    const char *params = "epochs=2 layers=2 batch=70";
    for (size_t kind = 0; kind < 2; kind++) {
        g_autoptr(PtSequenceModel) one = fit(kind, params, train, validation, (PtFitOptions){.threads = 1});
        g_autoptr(PtSequenceModel) three = fit(kind, params, train, validation, (PtFitOptions){.threads = 3});
        assert_same(one, three);
    }
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) rows = sample_rows(600, sparse, 1);
        PtFitOptions options = {"epochs=2 units=8 batch=200", .threads = 1};
        g_autoptr(PtClassifier) one = must_fit(&pt_learner_mlp, rows, options);
        options.threads = 3;
        g_autoptr(PtClassifier) three = must_fit(&pt_learner_mlp, rows, options);
        assert_same_model(one, three);
    }
}

static void note_progress(double fraction, void *data)
{
    if (fraction < 1)
        *(double *)data = fraction;
}

PT_TEST(stops_early_and_keeps_the_best_epoch)
{
    g_autofree Samples *train = samples_new(1), *contrary = samples_new(1);
    for (size_t i = 0; i < COUNT; i++)
        contrary->items[i].label ^= 1;
    double reached = 0;
    PtFitOptions options = {.progress = note_progress, .progress_data = &reached};
    g_autoptr(PtSequenceModel) stopped = fit(0, "epochs=100 patience=2", train, contrary, options);
    g_autoptr(PtSequenceModel) first = fit(0, "epochs=1", train, NULL, (PtFitOptions){0});
    assert_same(stopped, first);
    g_assert_true(reached > 0.02 && reached < 0.03);
}

PT_TEST(weights_set_the_odds_of_empty_sequences)
{
    g_autofree Samples *train = samples_new(1);
    for (uint32_t i = 0; i < COUNT; i++)
        train->items[i] = (PtSequence){NULL, 0, i % 2, i % 2 ? 3e6F : 1e6F};
    for (size_t kind = 0; kind < 2; kind++) {
        g_autoptr(PtSequenceModel) model = fit(kind, "layers=2", train, NULL, (PtFitOptions){0});
        g_assert_cmpfloat_with_epsilon(probability_of(model, NULL, 0), 0.75, 0.05);
    }
}

PT_TEST(training_reads_only_the_window)
{
    g_autofree Samples *whole = samples_new(1), *ends = samples_new(1);
    for (PtSequence *item = ends->items; item < ends->items + COUNT; item++)
        *item = (PtSequence){item->tokens + item->length - 3, 3, item->label, 1};
    g_autoptr(PtSequenceModel) windowed = fit(1, "epochs=1 window=3", whole, NULL, (PtFitOptions){0});
    g_autoptr(PtSequenceModel) cut = fit(1, "epochs=1", ends, NULL, (PtFitOptions){0});
    assert_same(windowed, cut);
}

PT_TEST(a_stream_gives_what_each_prefix_would)
{
    g_autofree Samples *train = samples_new(1);
    const uint32_t tokens[] = {3, 1, 0, UINT32_MAX, 5, 5, VOCABULARY, 2}, unseen[] = {3, 1, 0, VOCABULARY - 1};
    for (size_t kind = 0; kind < 2; kind++) {
        g_autoptr(PtSequenceModel) model = fit(kind, "epochs=2 layers=2", train, NULL, (PtFitOptions){0});
        g_autoptr(PtSequenceStream) stream = pt_sequence_stream_new(model);
        pt_sequence_stream_add(stream, train->tokens[0], 4);
        pt_sequence_stream_reset(stream);
        for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++) {
            pt_sequence_stream_add(stream, tokens + i, 1);
            g_assert_cmpfloat(pt_sequence_stream_probability(stream), ==, probability_of(model, tokens, i + 1));
        }
        g_assert_cmpfloat(probability_of(model, unseen, 4), ==, probability_of(model, tokens, 4));
    }
}

PT_TEST(stored_networks_read_back_or_are_refused)
{
    g_autofree Samples *train = samples_new(1);
    for (size_t kind = 0; kind < 2; kind++) {
        g_autoptr(PtSequenceModel) model = fit(kind, "epochs=1", train, NULL, (PtFitOptions){0});
        g_autoptr(GByteArray) bytes = bytes_of(model);
        PtReader in = pt_reader(bytes->data, bytes->len);
        g_autoptr(PtSequenceModel) loaded = pt_sequence_model_load(&in, NULL);
        g_assert_true(pt_reader_done(&in));
        assert_same(model, loaded);
        for (unsigned length = 0; length < bytes->len; length += 7) {
            g_autoptr(GError) error = NULL;
            in = pt_reader(bytes->data, length);
            g_assert_null(pt_sequence_model_load(&in, &error));
            g_assert_error(error, PT_ERROR, PT_ERROR_CORRUPT);
        }
        for (unsigned change = 0; change < 16 * 256; change++) {
            uint8_t *byte = &bytes->data[change / 256], before = *byte;
            *byte = (uint8_t)change;
            in = pt_reader(bytes->data, bytes->len);
            g_autoptr(PtSequenceModel) changed = pt_sequence_model_load(&in, NULL);
            float p = changed ? probability_of(changed, train->tokens[0], 4) : 0;
            g_assert_true(p >= 0 && p <= 1);
            *byte = before;
        }
    }
}

PT_TEST(a_damaged_perceptron_is_refused_or_harmless)
{
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) rows = sample_rows(50, sparse, 1);
        g_autoptr(PtClassifier) model = must_fit(&pt_learner_mlp, rows, (PtFitOptions){.params = "epochs=1 units=2"});
        g_autoptr(GByteArray) bytes = saved(model);
        for (unsigned bit = 0; bit < bytes->len * 8; bit++) {
            bytes->data[bit / 8] ^= 1U << bit % 8;
            PtReader in = pt_reader(bytes->data, bytes->len);
            g_autoptr(PtClassifier) changed = pt_classifier_load(&in, NULL);
            if (changed && changed->n_features == SAMPLE_FEATURES && changed->n_classes == 2) {
                float p = pt_classifier_probability(changed, pt_dataset_row(rows, 0));
                g_assert_true(p >= 0 && p <= 1);
            }
            bytes->data[bit / 8] ^= 1U << bit % 8;
        }
    }
}

PT_TEST(a_perceptron_learns_xor_from_the_commonest_sparse_features)
{
    g_autoptr(PtDataset) rows = pt_dataset_new_sparse(100000);
    for (uint32_t i = 0; i < 200; i++) {
        const uint32_t columns[] = {i, 5000, 90000};
        const float values[] = {1, i & 1 ? 1 : -1, i & 2 ? 1 : -1};
        pt_dataset_add(rows, (PtRow){values, columns, 3}, (i ^ i >> 1) & 1, 1);
    }
    PtFitOptions options = {.params = "max_features=2 units=16 epochs=40 learning_rate=0.02"};
    g_autoptr(PtClassifier) model = must_fit(&pt_learner_mlp, rows, options);
    g_assert_cmpfloat(auc_on(model, rows), ==, 1);
    g_assert_cmpfloat(pt_classifier_probability(model, pt_dataset_row(rows, 1)), ==,
                      pt_classifier_probability(model, pt_dataset_row(rows, 5)));
}

static void assert_refused(uint32_t vocabulary, float weight, const char *params, const char *message)
{
    g_autoptr(GError) error = NULL;
    PtSequences train = {&(PtSequence){.weight = weight}, 1};
    PtFitOptions options = {.params = params};
    g_assert_null(pt_sequence_fit(&pt_sequence_lstm, vocabulary, train, (PtSequences){0}, &options, &error));
    g_assert_nonnull(strstr(error->message, message));
}

PT_TEST(limits_are_named)
{
    assert_refused(10, 0, NULL, "there are no sequences to learn from");
    assert_refused(UINT32_MAX, 1, NULL, "the limit for this lstm is 262144");
    assert_refused(200000, 1, "embedding=512", "weights; the limit is 67108864");
    assert_refused(10, 1, "layers=0", "layers cannot be '0'");
}
