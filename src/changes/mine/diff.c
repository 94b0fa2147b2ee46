/* Myers, "An O(ND) difference algorithm and its variations", 1986, in linear space, over the hashes of lines.
 *
 * Reading each version of a file once and comparing here costs half of what git's patches do, gives the lines around
 * each change, and leaves no say to attributes. Lines that the other side lacks are set aside first, and a search
 * that passes MAX_COST splits at the furthest point that it reached. */
#include "changes/mine/lines.h"

enum {
    MAX_COST = 256,
    FILTER_BITS_PER_LINE = 16
};

typedef struct {
    uint64_t *hashes; /* of the lines that the other side may have */
    uint32_t *lines;
    int count;
    bool *kept; /* per line */
} Side;

typedef struct {
    int x, y;
} Point;

/* One direction of the search. Its points count from its own corner. */
typedef struct {
    const uint64_t *a, *b;
    int step;
    int reach[2 * MAX_COST + 3]; /* the furthest x on each diagonal x - y, or -1 */
} Front;

#define REACH(front, diagonal) ((front)->reach[(diagonal) + MAX_COST + 1])

static int advance(Front *front, int diagonal, int cost, Point size)
{
    int down = diagonal < cost ? REACH(front, diagonal + 1) : -1;
    int right = diagonal > -cost ? REACH(front, diagonal - 1) : -1;
    down = down - diagonal <= size.y ? down : -1;
    right = right >= 0 && right < size.x ? right + 1 : -1;
    int x = cost ? MAX(down, right) : 0;
    while (x >= 0 && x < size.x && x - diagonal < size.y &&
           front->a[x * front->step] == front->b[(x - diagonal) * front->step])
        x++;
    return REACH(front, diagonal) = x;
}

/* A point on a short path, other than its ends. The sequences differ in their first and in their last items. */
static Point find_middle(const uint64_t *a, const uint64_t *b, Point size)
{
    Front fronts[2];
    fronts[0].a = a, fronts[0].b = b, fronts[0].step = 1;
    fronts[1].a = a + size.x - 1, fronts[1].b = b + size.y - 1, fronts[1].step = -1;
    int skew = size.x - size.y;
    Point furthest = {0, 0};
    for (int cost = 0; cost <= MAX_COST; cost++)
        for (int back = 0; back < 2; back++)
            for (int diagonal = -cost; diagonal <= cost; diagonal += 2) {
                int x = advance(&fronts[back], diagonal, cost, size), opposite = skew - diagonal;
                if (x < 0)
                    continue;
                Point here = back ? (Point){size.x - x, size.y - x + diagonal} : (Point){x, x - diagonal};
                if ((skew & 1) != back && ABS(opposite) < cost + back && REACH(&fronts[!back], opposite) >= 0 &&
                    REACH(&fronts[!back], opposite) + x >= size.x)
                    return here;
                if (!back && here.x + here.y > furthest.x + furthest.y)
                    furthest = here;
            }
    return furthest;
}

static void match(Side *a, Side *b, Point from, Point to)
{
    for (;;) {
        while (from.x < to.x && from.y < to.y && a->hashes[from.x] == b->hashes[from.y])
            a->kept[a->lines[from.x++]] = b->kept[b->lines[from.y++]] = true;
        while (from.x < to.x && from.y < to.y && a->hashes[to.x - 1] == b->hashes[to.y - 1])
            a->kept[a->lines[--to.x]] = b->kept[b->lines[--to.y]] = true;
        if (from.x == to.x || from.y == to.y)
            return;
        Point middle = find_middle(a->hashes + from.x, b->hashes + from.y, (Point){to.x - from.x, to.y - from.y});
        middle = (Point){from.x + middle.x, from.y + middle.y};
        match(a, b, from, middle);
        from = middle;
    }
}

static Side side_new(const uint64_t *hashes, uint32_t count, const uint64_t *others, uint32_t n_others)
{
    Side side = {g_new(uint64_t, count + 1), g_new(uint32_t, count + 1), 0, g_new0(bool, count + 1)};
    size_t bits = (size_t)1 << g_bit_storage((size_t)(n_others + 64) * FILTER_BITS_PER_LINE);
    g_autofree uint8_t *present = g_malloc0(bits / 8);
    for (uint32_t i = 0; i < n_others; i++)
        present[(others[i] & (bits - 1)) / 8] |= 1U << (others[i] % 8);
    for (uint32_t i = 0; i < count; i++) {
        side.hashes[side.count] = hashes[i];
        side.lines[side.count] = i;
        side.count += (present[(hashes[i] & (bits - 1)) / 8] >> (hashes[i] % 8)) & 1;
    }
    return side;
}

static void side_clear(Side *side)
{
    g_free(side->hashes);
    g_free(side->lines);
    g_free(side->kept);
}

/* Adds `edit`, first sliding the one before it down as far as it goes, which may join the two. */
static void add_edit(GArray *edits, guint first, PtEdit edit, const uint64_t *before, const uint64_t *after)
{
    PtEdit *last = edits->len > first ? &g_array_index(edits, PtEdit, edits->len - 1) : NULL;
    if (last && !(last->old_count && last->new_count))
        while (last->old_at + last->old_count < edit.old_at &&
               (last->old_count ? before[last->old_at] == before[last->old_at + last->old_count]
                                : after[last->new_at] == after[last->new_at + last->new_count])) {
            last->old_at++;
            last->new_at++;
        }
    if (last && last->old_at + last->old_count == edit.old_at) {
        last->old_count += edit.old_count;
        last->new_count += edit.new_count;
    } else if (edit.old_count || edit.new_count) {
        g_array_append_val(edits, edit);
    }
}

void pt_diff(const uint64_t *before, uint32_t n_before, const uint64_t *after, uint32_t n_after, GArray *edits)
{
    uint32_t head = 0, n = n_before, m = n_after;
    for (; n && m && before[head] == after[head]; n--, m--)
        head++;
    while (n && m && before[head + n - 1] == after[head + m - 1])
        n--, m--;
    Side a = side_new(before + head, n, after + head, m), b = side_new(after + head, m, before + head, n);
    match(&a, &b, (Point){0, 0}, (Point){a.count, b.count});

    guint first = edits->len;
    for (uint32_t x = 0, y = 0; x < n || y < m; x++, y++) {
        PtEdit edit = {head + x, 0, head + y, 0};
        for (; x < n && !a.kept[x]; x++)
            edit.old_count++;
        for (; y < m && !b.kept[y]; y++)
            edit.new_count++;
        if (edit.old_count || edit.new_count)
            add_edit(edits, first, edit, before, after);
    }
    add_edit(edits, first, (PtEdit){n_before, 0, n_after, 0}, before, after);
    side_clear(&a);
    side_clear(&b);
}
