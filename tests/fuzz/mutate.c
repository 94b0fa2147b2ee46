/* mutate TARGET [LAST]: runs a target on its seeds and on seeded mutations of them, with no need for clang. Each input
 * is first written to the file LAST, so that a failure leaves it behind. */
#include "fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SEED = 1,
    MOST_EDITS = 3,
    LONGEST_SPAN = 40,
};

static size_t below(GRand *random, size_t limit)
{
    return limit ? g_rand_int(random) % limit : 0;
}

static void edit(GString *text, GRand *random, const GPtrArray *seeds, char **words)
{
    static const uint8_t edges[] = {0, 1, '\n', '"', '9', 0x7f, 0x80, 0xff};
    size_t at = below(random, text->len), span = 1 + below(random, LONGEST_SPAN);
    PtSlice other = pt_fuzz_slice(seeds->pdata[below(random, seeds->len)]);
    other.at += below(random, pt_slice_length(other));
    switch (below(random, text->len ? 8 : 2)) {
    case 0:
        g_string_insert(text, (gssize)at, *words ? words[below(random, g_strv_length(words))] : "\xff");
        break;
    case 1:
        g_string_insert_len(text, (gssize)at, other.at, (gssize)MIN(span, pt_slice_length(other)));
        break;
    case 2:
        g_string_erase(text, (gssize)at, (gssize)MIN(span, text->len - at));
        break;
    case 3:
        g_string_truncate(text, at);
        break;
    case 4:
    case 5:
        text->str[at] = (char)edges[below(random, sizeof edges)];
        break;
    default:
        text->str[at] = (char)(text->str[at] ^ 1 << below(random, 8));
    }
}

static void run(const PtFuzzTarget *target, const GString *text, int last)
{
    if (last >= 0)
        g_assert_true(pwrite(last, text->str, text->len, 0) == (ssize_t)text->len &&
                      ftruncate(last, (off_t)text->len) == 0);
    g_autoptr(GBytes) input = g_bytes_new(text->str, text->len);
    target->run(input);
}

int main(int argc, char **argv)
{
    const PtFuzzTarget *target = pt_fuzz_start(argv[1]);
    int last = argc > 2 ? creat(argv[2], 0644) : -1;
    g_autoptr(GPtrArray) seeds = pt_fuzz_seeds(target);
    g_auto(GStrv) words = g_strsplit(target->words ? target->words : "", "|", -1);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_assert_cmpuint(seeds->len, >, 0);
    for (unsigned i = 0; i < seeds->len + target->trials; i++) {
        PtSlice seed = pt_fuzz_slice(seeds->pdata[i % seeds->len]);
        g_autoptr(GString) text = g_string_new_len(seed.at, (gssize)pt_slice_length(seed));
        for (size_t edits = i < seeds->len ? 0 : 1 + below(random, MOST_EDITS); edits > 0; edits--)
            edit(text, random, seeds, words);
        run(target, text, last);
    }
    printf("%u seeds and %u mutations\n", seeds->len, target->trials);
    return 0;
}
