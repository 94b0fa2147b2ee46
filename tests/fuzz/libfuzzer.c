/* Runs the target $FUZZ_TARGET under libFuzzer. It first writes the seeds into the folder $FUZZ_CORPUS and the words
 * into $FUZZ_CORPUS.dict. */
#include "fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const PtFuzzTarget *target;

static void write_seeds(const char *corpus)
{
    g_autoptr(GPtrArray) seeds = pt_fuzz_seeds(target);
    for (guint i = 0; i < seeds->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/seed-%u", corpus, i);
        PtSlice seed = pt_fuzz_slice(seeds->pdata[i]);
        g_assert_true(g_file_set_contents_full(path, seed.at, (gssize)pt_slice_length(seed), 0, 0644, NULL));
    }
}

static void write_words(const char *corpus)
{
    g_auto(GStrv) words = g_strsplit(target->words ? target->words : "", "|", -1);
    g_autoptr(GString) text = g_string_new("\"\\xff\\xff\\xff\\xff\\x0f\"\n");
    for (char **word = words; *word; word++) {
        g_string_append_c(text, '"');
        for (const char *at = *word; *at; at++)
            g_string_append_printf(text, "\\x%02x", (uint8_t)*at);
        g_string_append(text, "\"\n");
    }
    g_autofree char *path = g_strconcat(corpus, ".dict", NULL);
    g_assert_true(g_file_set_contents(path, text->str, -1, NULL));
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    target = pt_fuzz_start(g_getenv("FUZZ_TARGET"));
    const char *corpus = g_getenv("FUZZ_CORPUS");
    if (corpus) {
        write_seeds(corpus);
        write_words(corpus);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(GBytes) input = g_bytes_new(bytes, size);
    target->run(input);
    return 0;
}
