/* A job's own model, the state that it carries from step to step, and files of ranks. */
#include "../fuzz.h"

#include "logs/line/scanner.h"
#include "logs/study/job_model.h"

static const char *const logs[] = {"cc -c cart.c\nok 1 test_sum\n2 passed\n",
                                   "cc -c cart.c\nerror: no total\nFAILED\n"};

static void read_lines(const PtLine *lines, size_t count, void *stream)
{
    for (size_t i = 0; i < count; i++)
        pt_content_stream_add(stream, &lines[i]);
}

/* A model file without its checksum, and then a stream's state. */
static void fuzz_job_model(GBytes *input)
{
    PtSlice rest = pt_fuzz_slice(input);
    g_autoptr(GBytes) body = pt_fuzz_take_message(&rest), file = pt_fuzz_seal_model(body);
    g_autoptr(GError) error = NULL;
    g_autoptr(PtJobModel) model = pt_job_model_decode(file, &error);
    pt_fuzz_check_refusal(model, error);
    if (!model)
        return;
    g_autoptr(PtContentStream) stream = pt_content_stream_new(model->content);
    PtReader state = pt_reader(rest.at, pt_slice_length(rest));
    pt_content_stream_load(stream, &state);
    if (state.failed)
        pt_content_stream_reset(stream);
    pt_scan_bytes(logs[1], strlen(logs[1]), read_lines, stream);
}

static void add_lines(const PtLine *lines, size_t count, void *places)
{
    for (const PtLine *line = lines; line < lines + count; line++) {
        uint16_t size = (uint16_t)line->raw_length;
        PtStudyLine place = {line->signature, (uint32_t)line->offset, size, size, size, {(float)line->number, NAN}};
        g_array_append_val(places, place);
    }
}

static GBytes *fit_job_model(PtStudyRuns runs, PtFamily family, PtTokenKind tokens)
{
    PtRecipe recipe = {
        &family,
        {[PT_CHOICE_TOKENIZER] = tokens, [PT_CHOICE_FRAMING] = PT_FRAMING_WHOLE_LOG, [PT_CHOICE_EVERY] = 1},
        pt_params_defaults(family.counts ? family.counts->params : family.sequence->params)};
    for (int i = 0; recipe.params.specs[i].name; i++)
        if (recipe.params.specs[i].integer && recipe.params.values[i] > 3)
            recipe.params.values[i] = MAX(recipe.params.specs[i].min, 3);
    g_autoptr(GError) error = NULL;
    g_autoptr(PtBpe) ranks = pt_bpe_train(logs[0], strlen(logs[0]), 260);
    g_autoptr(PtContentModel) content =
        pt_content_model_fit(&recipe, runs, &(PtContentOptions){ranks, .threads = 1}, &(size_t){0}, &error);
    g_assert_no_error(error);

    GByteArray *seed =
        g_bytes_unref_to_array(pt_fuzz_unseal_model(pt_job_model_encode(&(PtJobModel){content, 0.5F, false})));
    g_byte_array_append(seed, (const guint8 *)PT_FUZZ_BREAK, strlen(PT_FUZZ_BREAK));
    g_autoptr(PtContentStream) stream = pt_content_stream_new(content);
    pt_scan_bytes(logs[0], strlen(logs[0]), read_lines, stream);
    pt_content_stream_save(stream, seed);
    return g_byte_array_free_to_bytes(seed);
}

static void sow_job_models(GPtrArray *seeds)
{
    g_autoptr(GArray) passing = g_array_new(FALSE, FALSE, sizeof(PtStudyLine)), failing = g_array_copy(passing);
    g_autoptr(GString) passed = g_string_new(logs[0]), failed = g_string_new(logs[1]);
    pt_scan_bytes(passed->str, passed->len, add_lines, passing);
    pt_scan_bytes(failed->str, failed->len, add_lines, failing);
    PtStudyRun items[12];
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++)
        items[i] = (PtStudyRun){
            .failed = i % 2, .length = {3, NAN}, .lines = i % 2 ? failing : passing, .bytes = i % 2 ? failed : passed};
    PtStudyRuns runs = {items, G_N_ELEMENTS(items)};
    g_ptr_array_add(seeds, fit_job_model(runs, (PtFamily){.counts = &pt_learner_forest}, PT_TOKENS_BPE));
    g_ptr_array_add(seeds, fit_job_model(runs, (PtFamily){.counts = &pt_learner_logistic}, PT_TOKENS_LINE));
    g_ptr_array_add(seeds, fit_job_model(runs, (PtFamily){.sequence = &pt_sequence_cnn}, PT_TOKENS_WORD));
    g_ptr_array_add(seeds, fit_job_model(runs, (PtFamily){.sequence = &pt_sequence_lstm}, PT_TOKENS_CHARACTER));
}

/* A text, and then a file of ranks to encode it by. */
static void fuzz_ranks(GBytes *input)
{
    PtSlice rest = pt_fuzz_slice(input);
    g_autoptr(GBytes) message = pt_fuzz_take_message(&rest), file = pt_fuzz_take_message(&rest);
    g_autoptr(GError) error = NULL;
    g_autoptr(PtBpe) bpe = pt_bpe_read(pt_fuzz_write("ranks", file), &error);
    pt_fuzz_check_refusal(bpe, error);
    if (!bpe)
        return;
    g_autoptr(GByteArray) saved = g_byte_array_new();
    pt_bpe_save(bpe, saved);
    PtReader in = pt_reader(saved->data, saved->len);
    g_autoptr(PtBpe) again = pt_bpe_load(&in);
    g_assert_true(again && pt_reader_done(&in));

    PtSlice text = pt_fuzz_slice(message);
    size_t length = pt_slice_length(text);
    g_autofree uint32_t *first = g_new(uint32_t, length), *second = g_new(uint32_t, length);
    size_t count = pt_bpe_encode(bpe, text.at, length, first);
    size_t count_again = pt_bpe_encode(again, text.at, length, second);
    g_assert_cmpmem(first, count * sizeof *first, second, count_again * sizeof *second);
}

static void sow_ranks(GPtrArray *seeds)
{
    GString *seed = g_string_new("it's an error  1234 é\r\n" PT_FUZZ_BREAK "ZXI= 256\nZXJy 257\n");
    for (unsigned byte = 0; byte < 256; byte++) {
        g_autofree char *encoded = g_base64_encode(&(guchar){byte}, 1);
        g_string_append_printf(seed, "%s %u\n", encoded, byte);
    }
    g_ptr_array_add(seeds, g_string_free_to_bytes(seed));
}

PT_FUZZ(job_model, fuzz_job_model, sow_job_models, PT_FUZZ_FLOATS, 2000)
PT_FUZZ(ranks, fuzz_ranks, sow_ranks, "\r\n|262143|262144|-1|ICA= 300\n|'ll|\xf0\x9f\x98\x80", 500)
