#include "harness.h"
#include "learn/model_file.h"
#include "learn_samples.h"

#include <xxhash.h>

static PtModelFile *file_with(const char *kind, uint32_t number)
{
    PtModelFile *file = pt_model_file_new(kind);
    pt_put_u32(pt_model_file_add(file, "number"), number);
    return file;
}

static void assert_refused(const uint8_t *data, size_t size, PtErrorCode code)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    g_assert_null(pt_model_file_decode(bytes, "a.model", &error));
    g_assert_error(error, PT_ERROR, (int)code);
    g_assert_true(g_str_has_prefix(error->message, "a.model "));
}

PT_TEST(layout_is_as_documented)
{
    static const char expected[] = "PORTENTM\1\0\0\0\4live\1\6number\4\7\0\0\0";
    g_autoptr(PtModelFile) file = file_with("live", 7);
    g_autoptr(GBytes) bytes = pt_model_file_encode(file);
    PtReader in = pt_reader_of_bytes(bytes);
    const uint8_t *start = pt_get_raw(&in, sizeof expected - 1);
    g_assert_cmpmem(start, sizeof expected - 1, expected, sizeof expected - 1);
    g_assert_cmpuint(pt_get_u64(&in), ==, XXH3_64bits(expected, sizeof expected - 1));
    g_assert_true(pt_reader_done(&in));
}

PT_TEST(a_file_of_too_many_sections_is_refused)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)"PORTENTM\1\0\0\0\4live", 17);
    pt_put_varint(bytes, 4097);
    for (int section = 0; section < 4097; section++) {
        pt_put_string(bytes, "name");
        pt_put_string(bytes, "");
    }
    pt_put_u64(bytes, XXH3_64bits(bytes->data, bytes->len));
    assert_refused(bytes->data, bytes->len, PT_ERROR_CORRUPT);
}

PT_TEST(damaged_cut_and_newer_files_are_refused)
{
    g_autoptr(PtModelFile) file = file_with("live", 7);
    g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(pt_model_file_encode(file));
    for (size_t i = 0; i < bytes->len; i++) {
        assert_refused(bytes->data, i, PT_ERROR_CORRUPT);
        bytes->data[i] ^= 4;
        assert_refused(bytes->data, bytes->len, PT_ERROR_CORRUPT);
        bytes->data[i] ^= 4;
    }
    bytes->data[8] = 2;
    g_byte_array_set_size(bytes, bytes->len - 8);
    pt_put_u64(bytes, XXH3_64bits(bytes->data, bytes->len));
    assert_refused(bytes->data, bytes->len, PT_ERROR_NEWER);
}

static uint32_t picked_number(const char *kind, const char *const *paths, GBytes *built_in)
{
    g_autoptr(PtModelFile) file = pt_model_file_pick(kind, paths, built_in, NULL);
    if (!file)
        return 0;
    PtReader in = pt_model_file_section(file, "number");
    return pt_get_u32(&in);
}

PT_TEST(the_last_file_of_a_kind_replaces_the_built_in_one)
{
    const char *kinds[] = {"live", "live", "cause"};
    const char *paths[] = {pt_test_path("a"), pt_test_path("b"), pt_test_path("c"), NULL};
    for (uint32_t i = 0; i < 3; i++) {
        g_autoptr(PtModelFile) file = file_with(kinds[i], i + 1);
        g_assert_true(pt_model_file_save(file, paths[i], NULL));
    }
    g_autoptr(PtModelFile) file = file_with("live", 9);
    g_autoptr(GBytes) built_in = pt_model_file_encode(file);
    g_assert_cmpuint(picked_number("live", paths, built_in), ==, 2);
    g_assert_cmpuint(picked_number("live", paths + 2, built_in), ==, 9);
    g_assert_cmpuint(picked_number("live", NULL, built_in), ==, 9);
    paths[2] = pt_test_write("empty", "", 0);
    g_assert_cmpuint(picked_number("live", paths, built_in), ==, 0);
}

PT_TEST(a_classifier_of_another_shape_is_refused)
{
    g_autoptr(PtDataset) data = sample_rows(100, false, 1);
    g_autoptr(PtClassifier) model = must_fit(&pt_learner_tree, data, (PtFitOptions){0});
    g_autoptr(PtModelFile) file = pt_model_file_new("table");
    pt_classifier_save(model, pt_model_file_add(file, "trees"));
    g_autoptr(PtClassifier) loaded = pt_model_file_classifier(file, "trees", SAMPLE_FEATURES, NULL);
    assert_same_model(model, loaded);
    g_autoptr(GError) error = NULL;
    g_assert_null(pt_model_file_classifier(file, "trees", 3, &error));
    g_assert_error(error, PT_ERROR, PT_ERROR_CORRUPT);
    g_assert_null(pt_model_file_classifier(file, "absent", 0, NULL));
}

/* Past the checksum, whatever loads must be safe to use; the sanitizers judge. */
PT_TEST(the_loader_trusts_no_index)
{
    g_autoptr(PtDataset) data = sample_rows(100, false, 1);
    const PtLearner *learners[] = {&pt_learner_boosting, &pt_learner_logistic};
    PtRandom random = pt_random(1, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(learners); i++) {
        g_autoptr(PtClassifier) model = must_fit(learners[i], data, (PtFitOptions){.params = i ? NULL : "trees=9"});
        unsigned refused = 0;
        for (int round = 0; round < 1500; round++) {
            g_autoptr(GByteArray) bytes = saved(model);
            bytes->data[pt_random_below(&random, bytes->len)] = (uint8_t)pt_random_below(&random, round % 2 ? 256 : 4);
            PtReader in = pt_reader(bytes->data, bytes->len);
            g_autoptr(PtClassifier) loaded = pt_classifier_load(&in, NULL);
            refused += !loaded;
            if (!loaded || loaded->n_features != SAMPLE_FEATURES || loaded->n_classes != 2)
                continue;
            g_autofree float *scores = pt_classifier_predict_batch(loaded, data, 1);
            g_assert_cmpfloat(scores[0], ==, pt_classifier_probability(loaded, pt_dataset_row(data, 0)));
        }
        g_assert_cmpuint(refused, >, 100);
    }
}
