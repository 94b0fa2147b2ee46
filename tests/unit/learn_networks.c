/* The networks' arithmetic, against PyTorch's (bench/networks_torch.py wrote tests/data/networks) and against finite
 * differences. */
#include "harness.h"
#include "learn/networks/byte_matrix.h"
#include "learn/networks/head.h"
#include "learn/networks/kernels.h"
#include "learn/networks/panels.h"
#include "learn/networks/rows.h"
#include "learn/networks/sequence.h"

enum {
    EXAMPLES = 6,
    LONGEST = 9,
};

typedef struct {
    const char *name;
    const PtSequenceEncoder *encoder;
    PtShape shape;
} Case;

static const Case cases[] = {
    {"cnn", &pt_encoder_cnn, {7, 3, 4, 2, 2, 1, 1}},
    {"lstm", &pt_encoder_lstm, {7, 2, 3, 2, 1, 0, 1}},
    {"dense", &pt_encoder_rows, {4, 5, 5, 1, 1, 1, 3}},
    {"sparse", &pt_encoder_rows, {4, 5, 5, 1, 1, 0, 1}},
};

typedef struct {
    PtNetwork *network;
    PtPass *pass;
    PtGradient gradient;
    PtExample examples[EXAMPLES];
    uint32_t ids[EXAMPLES][LONGEST];
    float values[EXAMPLES][LONGEST];
} Fixture;

static void make_example(Fixture *fixture, const Case *test, uint32_t e)
{
    const uint32_t lengths[EXAMPLES] = {5, 1, 9, 2, 9, 6};
    bool rows = test->encoder == &pt_encoder_rows;
    PtExample example = {fixture->ids[e], rows ? fixture->values[e] : NULL, 0, e % MAX(test->shape.n_outputs, 2),
                         (float)(e + 1) / 4};
    for (uint32_t i = 0; i < (rows ? 4 : lengths[e]); i++) {
        if (g_str_equal(test->name, "sparse") && (i + e) % 3 == 0)
            continue;
        fixture->ids[e][example.length] = rows ? i : (i * i + 3 * lengths[e]) % 7;
        fixture->values[e][example.length++] = (float)cos(i * 1.7 + e);
    }
    fixture->examples[e] = example;
}

static Fixture *fixture_new(const Case *test)
{
    g_assert_true(pt_matrix_open(NULL));
    Fixture *fixture = g_new(Fixture, 1);
    fixture->network = pt_network_new(test->encoder, test->shape, NULL);
    for (size_t i = 0; i < fixture->network->n_weights; i++)
        fixture->network->weights[i] = (float)rint(90 * sin(0.37 * (double)(i * i) + 1)) / 128;
    fixture->pass = pt_pass_new(fixture->network);
    pt_gradient_init(&fixture->gradient, fixture->network);
    for (uint32_t e = 0; e < EXAMPLES; e++)
        make_example(fixture, test, e);
    return fixture;
}

static void fixture_free(Fixture *fixture)
{
    pt_gradient_clear(&fixture->gradient);
    pt_pass_free(fixture->pass);
    pt_network_free(fixture->network);
    g_free(fixture);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_free)

/* Each call drops the same units. */
static double learn(Fixture *fixture)
{
    fixture->pass->random = pt_random(1, 0);
    pt_pass_learn(fixture->pass, fixture->examples, EXAMPLES, &fixture->gradient);
    return fixture->gradient.loss;
}

static float *whole_gradient(Fixture *fixture)
{
    learn(fixture);
    const PtNetwork *network = fixture->network;
    const PtGradient *gradient = &fixture->gradient;
    size_t width = network->shape.width;
    float *whole = g_new0(float, network->n_weights);
    for (size_t i = 0; i < gradient->of_rows->len; i++)
        whole[g_array_index(gradient->inputs, uint32_t, i / width) * width + i % width] =
            g_array_index(gradient->of_rows, float, i);
    pt_floats_repeat(whole + network->encoder_start, gradient->of_others, 1,
                     network->n_weights - network->encoder_start);
    return whole;
}

static void predict(const PtNetwork *network, const PtExample *example, float *outputs)
{
    if (example->values) {
        float features[PT_MAX_UNITS];
        pt_rows_encode(network, example, features);
        pt_head_predict(network, features, outputs);
        return;
    }
    g_autoptr(PtSequenceStream) stream = pt_sequence_stream_new(network);
    pt_sequence_stream_add(stream, example->ids, example->length);
    outputs[0] = pt_sequence_stream_probability(stream);
}

static void assert_next(char **text, double value)
{
    const char *start = *text;
    double expected = g_ascii_strtod(start, text);
    g_assert_true(*text > start);
    g_assert_cmpfloat_with_epsilon(value, expected, 1e-5);
}

PT_TEST(outputs_loss_and_gradients_are_pytorchs)
{
    for (const Case *test = cases; test < cases + G_N_ELEMENTS(cases); test++) {
        g_autoptr(Fixture) fixture = fixture_new(test);
        g_autofree char *name = g_strdup_printf("networks/%s.txt", test->name), *contents = NULL;
        g_assert_true(g_file_get_contents(pt_test_data(name), &contents, NULL, NULL));
        char *text = contents;
        for (size_t e = 0; e < EXAMPLES; e++) {
            float outputs[3] = {0};
            predict(fixture->network, &fixture->examples[e], outputs);
            for (size_t i = 0; i < test->shape.n_outputs; i++)
                assert_next(&text, outputs[i]);
        }
        assert_next(&text, learn(fixture));
        g_autofree float *gradient = whole_gradient(fixture);
        for (size_t i = 0; i < fixture->network->n_weights; i++)
            assert_next(&text, gradient[i]);
        g_assert_cmpstr(text, ==, "\n");
    }
}

PT_TEST(gradients_match_finite_differences)
{
    const float step = 1e-3F;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        g_autoptr(Fixture) fixture = fixture_new(&cases[i / 2]);
        /* No step from these weights crosses a corner of ReLU or of a maximum. */
        PtRandom random = pt_random(1, 0);
        for (size_t at = 0; at < fixture->network->n_weights; at++)
            fixture->network->weights[at] = (float)(pt_random_normal(&random) * 0.5);
        if (i % 2) {
            fixture->pass->dropout = 0.3F;
            fixture->examples[3].length = 0;
        }
        g_autofree float *gradient = whole_gradient(fixture);
        double size = 0;
        for (size_t at = 0; at < fixture->network->n_weights; at++) {
            float *weight = &fixture->network->weights[at], before = *weight;
            *weight = before + step;
            double above = learn(fixture);
            *weight = before - step;
            double below = learn(fixture);
            *weight = before;
            g_assert_cmpfloat_with_epsilon(gradient[at], (above - below) / (2 * step),
                                           1e-3 * (1 + fabsf(gradient[at])));
            size += fabsf(gradient[at]);
        }
        g_assert_cmpfloat(size, >, 1);
    }
}

PT_TEST(products_are_right_at_every_tile_size)
{
    enum {
        ROWS = 6,
        IN = 3,
        OUT = 128 + 32 + 5
    };
    float in[ROWS * IN], weights[IN * OUT], out[ROWS * OUT];
    for (int i = 0; i < ROWS * OUT; i++) {
        out[i] = (float)i;
        in[i % (ROWS * IN)] = (float)(i % 7);
        weights[i % (IN * OUT)] = (float)(i % 13);
    }
    pt_floats_add_product(out, in, ROWS, IN, weights, OUT);
    for (int i = 0; i < ROWS * OUT; i++) {
        float expected = (float)i;
        for (int k = 0; k < IN; k++)
            expected += in[i / OUT * IN + k] * weights[k * OUT + i % OUT];
        g_assert_cmpfloat(out[i], ==, expected);
    }

    float transposed[OUT * IN], *panels = pt_floats_new(pt_panels_size(IN, OUT));
    pt_floats_transpose(transposed, weights, IN, OUT);
    pt_panels_pack(panels, transposed, IN, OUT);
    for (int row = 0; row < ROWS; row++) {
        float sums[OUT];
        for (int i = 0; i < OUT; i++)
            sums[i] = (float)(row * OUT + i);
        pt_panels_add_product(sums, in + row * IN, IN, panels, OUT);
        g_assert_cmpmem(sums, sizeof sums, out + row * OUT, sizeof sums);
    }
    g_aligned_free(panels);
}

PT_TEST(byte_products_are_right_and_the_same_in_both_layouts)
{
    enum {
        IN = 37,
        OUT = 128 + 16 + 5
    };
    float in[IN], weights[OUT * IN], start[OUT], outs[2][OUT];
    PtRandom random = pt_random(1, 0);
    for (int i = 0; i < OUT * IN; i++) {
        in[i % IN] = i % IN < 2 ? (float)(i % IN * 2 - 1) : pt_tanh((float)pt_random_normal(&random));
        start[i % OUT] = weights[i] = i < IN ? 0 : (float)pt_random_normal(&random);
    }
    pt_byte_matrix_round(weights, IN, OUT);
    for (int fastest = 0; fastest < 2; fastest++) {
        PtByteMatrix matrix = pt_byte_matrix(pt_floats_new(pt_byte_matrix_size(IN, OUT)), IN, OUT);
        matrix.interleaved &= fastest;
        pt_byte_matrix_pack(matrix, weights);
        pt_byte_matrix_multiply(matrix, in, start, outs[fastest], fastest);
        g_aligned_free(matrix.room);
    }
    g_assert_cmpmem(outs[0], sizeof outs[0], outs[1], sizeof outs[1]);
    for (int out = 0; out < OUT; out++) {
        double expected = start[out];
        for (int i = 0; i < IN; i++)
            expected += (double)weights[out * IN + i] * in[i];
        g_assert_cmpfloat_with_epsilon(outs[0][out], expected, 3e-4);
    }
}

/* Steps of one run may land on runners of different kinds, and the study's threshold must hold on each. */
PT_TEST(a_stream_reaches_the_same_bits_on_every_processor)
{
    const Case networks[] = {
        {"e64372594a8c23934fb1f0e0ebcad05f", &pt_encoder_cnn, {50, 9, 37, 3, 2, 0, 1}},
        {"a63ddca47ebfa2721c3d166c50fc0888", &pt_encoder_lstm, {50, 9, 37, 2, 1, 0, 1}},
    };
    for (const Case *test = networks; test < networks + G_N_ELEMENTS(networks); test++) {
        g_autoptr(PtNetwork) network = pt_network_new(test->encoder, test->shape, NULL);
        for (uint32_t i = 0; i < network->n_weights; i++)
            network->weights[i] = (float)((i * i * 2654435761U) >> 16) / 65536 - 0.5F;
        g_autoptr(PtSequenceStream) stream = pt_sequence_stream_new(network);
        uint32_t tokens[500];
        for (uint32_t i = 0; i < G_N_ELEMENTS(tokens); i++)
            tokens[i] = i * i / 7 % 50;
        pt_sequence_stream_add(stream, tokens, G_N_ELEMENTS(tokens));
        g_autoptr(GByteArray) state = g_byte_array_new();
        pt_sequence_stream_save(stream, state);
        g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_MD5, state->data, state->len);
        g_assert_cmpstr(sum, ==, test->name);
    }
}

PT_TEST(squashing_is_right_to_six_digits)
{
    for (int i = -4000; i <= 4000; i++) {
        float x = (float)i / 100;
        g_assert_cmpfloat_with_epsilon(pt_squash(x), 1 / (1 + exp(-x)), 5e-7);
        g_assert_cmpfloat_with_epsilon(pt_tanh(x), tanh(x), 1e-6);
    }
}
