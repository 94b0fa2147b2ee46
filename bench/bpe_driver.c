/* bpe_driver train TEXT COUNT: prints COUNT ranks learned from TEXT, in tiktoken's format.
 * bpe_driver RANKS TEXT OUT: writes TEXT's tokens to OUT as 32-bit numbers, and prints the CPU seconds it took. */
#include "logs/study/bpe.h"

#include <stdio.h>
#include <time.h>

static void print_ranks(const char *text, size_t length, guint64 count)
{
    g_autoptr(PtBpe) bpe = pt_bpe_train(text, length, (uint32_t)CLAMP(count, 256, PT_MAX_RANKS));
    g_autoptr(GByteArray) saved = g_byte_array_new();
    pt_bpe_save(bpe, saved);
    PtReader in = pt_reader(saved->data, saved->len);
    for (uint64_t left = pt_get_varint(&in); left; left--) {
        PtReader token = pt_get_block(&in);
        g_autofree char *encoded = g_base64_encode(token.at, pt_reader_left(&token));
        printf("%s %u\n", encoded, (unsigned)pt_get_varint(&in));
    }
}

static bool encode(const char *ranks, const char *text, size_t length, const char *out, GError **error)
{
    g_autoptr(PtBpe) bpe = pt_bpe_read(ranks, error);
    if (!bpe)
        return false;
    clock_t start = clock();
    g_autofree uint32_t *tokens = g_new(uint32_t, length + 1);
    size_t count = pt_bpe_encode(bpe, text, length, tokens);
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    return g_file_set_contents(out, (const char *)tokens, (gssize)(count * sizeof *tokens), error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    gsize length = 0;
    if (argc != 4)
        return 2;
    if (g_file_get_contents(argv[2], &text, &length, &error)) {
        if (g_str_equal(argv[1], "train"))
            print_ranks(text, length, g_ascii_strtoull(argv[3], NULL, 10));
        else
            encode(argv[1], text, length, argv[3], &error);
    }
    if (error)
        g_printerr("%s\n", error->message);
    return error != NULL;
}
