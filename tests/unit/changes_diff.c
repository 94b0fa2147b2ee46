#include "changes/mine/lines.h"
#include "harness.h"

enum {
    MOST = 40
};

static uint32_t common_length(const uint64_t *a, uint32_t n, const uint64_t *b, uint32_t m)
{
    uint32_t best[MOST + 1][MOST + 1] = {{0}};
    for (uint32_t x = 0; x < n; x++)
        for (uint32_t y = 0; y < m; y++)
            best[x + 1][y + 1] = a[x] == b[y] ? best[x][y] + 1 : MAX(best[x][y + 1], best[x + 1][y]);
    return best[n][m];
}

/* Checks that the lines which the diff keeps are equal, and returns their count. */
static uint32_t kept_lines(GRand *random, uint64_t *a, uint32_t n, uint64_t *b, uint32_t m)
{
    int kinds = g_rand_int_range(random, 2, 12);
    for (uint32_t i = 0; i < n + m; i++)
        *(i < n ? &a[i] : &b[i - n]) = (uint64_t)g_rand_int_range(random, 0, kinds);
    g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(PtEdit));
    pt_diff(a, n, b, m, edits);
    g_array_append_vals(edits, &(PtEdit){n, 0, m, 0}, 1);
    uint32_t x = 0, y = 0, kept = 0;
    for (guint i = 0; i < edits->len; i++) {
        PtEdit edit = g_array_index(edits, PtEdit, i);
        for (; x < edit.old_at; kept++, x++, y++)
            g_assert_cmpuint(a[x], ==, b[y]);
        g_assert_cmpuint(y, ==, edit.new_at);
        x += edit.old_count;
        y += edit.new_count;
    }
    return kept;
}

PT_TEST(diff_is_shortest_and_stays_valid_past_its_cost_limit)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t a[3000], b[2000];
    for (int round = 0; round < 2000; round++) {
        uint32_t n = (uint32_t)g_rand_int_range(random, 0, MOST), m = (uint32_t)g_rand_int_range(random, 0, MOST);
        uint32_t kept = kept_lines(random, a, n, b, m);
        g_assert_cmpuint(kept, ==, common_length(a, n, b, m));
    }
    g_assert_cmpuint(kept_lines(random, a, G_N_ELEMENTS(a), b, G_N_ELEMENTS(b)), >, 500);
}
