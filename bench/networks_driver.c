/* Our side of bench/networks: networks_driver FOLDER NETWORK SETTINGS THREADS VOCABULARY.
 * Reads FOLDER/train, test and lines: per sequence a u32 label, length and tokens. Writes the model to FOLDER/model.
 * Prints the seconds to fit, the test AUC, and for a new stream the seconds per line and the last probability. */
#include "learn/metrics.h"
#include "learn/networks/sequence.h"
#include "stopwatch.h"

#include <stdio.h>
#include <stdlib.h>

/* Adds what must outlive the result to `owned`. */
static PtSequences read_sequences(const char *folder, const char *name, GPtrArray *owned)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *contents = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &contents, &size, NULL))
        g_error("%s cannot be read", path);
    PtSequence *items = g_new(PtSequence, size / 8);
    g_ptr_array_add(owned, contents);
    g_ptr_array_add(owned, items);
    size_t count = 0;
    for (PtReader in = pt_reader(contents, size); pt_reader_left(&in) > 0; count++) {
        uint32_t label = pt_get_u32(&in), length = pt_get_u32(&in);
        items[count] = (PtSequence){(const void *)pt_get_raw(&in, length * sizeof length), length, label, 1};
    }
    return (PtSequences){items, count};
}

static double auc_on(const PtSequenceModel *model, PtSequences test)
{
    g_autoptr(PtSequenceStream) stream = pt_sequence_stream_new(model);
    g_autofree float *scores = g_new(float, test.count);
    g_autofree uint32_t *labels = g_new(uint32_t, test.count);
    for (size_t i = 0; i < test.count; i++) {
        pt_sequence_stream_reset(stream);
        pt_sequence_stream_add(stream, test.items[i].tokens, test.items[i].length);
        scores[i] = pt_sequence_stream_probability(stream);
        labels[i] = test.items[i].label;
    }
    return pt_roc_auc((PtScored){scores, labels, NULL, test.count});
}

static void print_streaming(const PtSequenceModel *model, PtSequences lines)
{
    Stopwatch watch = stopwatch_start(1);
    g_autoptr(PtSequenceStream) stream = pt_sequence_stream_new(model);
    float probability = 0;
    for (size_t i = 0; i < lines.count; i++) {
        pt_sequence_stream_add(stream, lines.items[i].tokens, lines.items[i].length);
        probability = pt_sequence_stream_probability(stream);
    }
    printf("%.5g %.7g\n", lap(&watch) / (double)lines.count, probability);
}

static bool run(char **arguments, GError **error)
{
    const char *folder = arguments[0];
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    PtSequences train = read_sequences(folder, "train", owned);
    const PtSequenceLearner *learner = g_str_equal(arguments[1], "cnn") ? &pt_sequence_cnn : &pt_sequence_lstm;
    PtFitOptions options = {.params = arguments[2], .threads = (unsigned)strtoul(arguments[3], NULL, 10)};
    uint32_t vocabulary = (uint32_t)strtoul(arguments[4], NULL, 10);
    Stopwatch watch = stopwatch_start(options.threads);
    g_autoptr(PtSequenceModel) model = pt_sequence_fit(learner, vocabulary, train, (PtSequences){0}, &options, error);
    if (!model)
        return false;
    double seconds = lap(&watch);
    printf("%.5g %.5f ", seconds, auc_on(model, read_sequences(folder, "test", owned)));
    print_streaming(model, read_sequences(folder, "lines", owned));
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    pt_sequence_model_save(model, bytes);
    g_autofree char *path = g_build_filename(folder, "model", NULL);
    return g_file_set_contents(path, (const char *)bytes->data, bytes->len, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 6 && run(argv + 1, &error))
        return EXIT_SUCCESS;
    g_printerr("%s\n", error ? error->message : "usage: networks_driver FOLDER NETWORK SETTINGS THREADS VOCABULARY");
    return EXIT_FAILURE;
}
