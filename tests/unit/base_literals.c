#include "base/literals.h"
#include "harness.h"

#include <string.h>

static bool add_match(size_t start, size_t end, unsigned tag, void *sum)
{
    *(size_t *)sum += (start + 1) * (end + 1) * (tag + 1);
    return true;
}

static char *random_text(GRand *random, size_t length, const char *alphabet)
{
    char *text = g_malloc0(length + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[g_rand_int_range(random, 0, (int)strlen(alphabet))];
    return text;
}

PT_TEST(every_instruction_set_finds_what_a_plain_search_finds)
{
    const char *instruction_sets[] = {"portable", "neon", "avx2", "avx512"};
    for (guint32 seed = 0; seed < 24; seed++) {
        g_setenv("PORTENT_SIMD", instruction_sets[seed % 4], TRUE);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        size_t size = (size_t)g_rand_int_range(random, 0, seed % 3 ? 6000 : 200);
        g_autofree char *text = random_text(random, size, "aAbB-\xe9");
        g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(PtLiterals) literals = pt_literals_new();
        size_t expected = 0;
        for (unsigned tag = 0; tag < 1 + seed * seed; tag++) {
            size_t length = PT_LITERAL_MIN_BYTES + tag % 3;
            char *word = random_text(random, length, "ab-\xe9");
            g_ptr_array_add(words, word);
            pt_literals_add(literals, word, tag % 2, tag);
            for (size_t at = 0; at + length <= size; at++)
                if ((tag % 2 ? g_ascii_strncasecmp(text + at, word, length) : memcmp(text + at, word, length)) == 0)
                    add_match(at, at + length, tag, &expected);
        }
        size_t found = 0;
        pt_literals_find(literals, text, size, add_match, &found);
        g_assert_cmpuint(found, ==, expected);
    }
}
