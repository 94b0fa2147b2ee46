/* Merges the most frequent pair of neighbours until the table is full. Each distinct piece is held once, with its
 * number of uses. Each pair keeps its count and the pieces that hold it, so a merge touches only those. */
#include "logs/study/bpe.h"

#include <string.h>

#define LONGEST_PIECE 32

typedef struct {
    uint32_t uses, count;
    uint32_t ranks[LONGEST_PIECE];
} Piece;

typedef struct {
    uint32_t left, right;
    int64_t count;
    GArray *holders;      /* places of pieces that hold it, or once did */
    GSequenceIter *place; /* NULL while it is among the changed */
} Pair;

typedef struct {
    GArray *pieces;
    GHashTable *pairs;
    GSequence *queue; /* the most frequent first */
    GPtrArray *changed;
} Training;

typedef struct {
    char bytes[LONGEST_PIECE];
    size_t length;
} Token;

static GArray *distinct_pieces(const char *text, size_t length)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_autoptr(PtBpe) places = pt_bpe_new_bytes(); /* serves as a map from bytes to a place in `pieces` */
    for (size_t at = 0, size = 0; at < length; at += size) {
        size = pt_bpe_piece(text + at, length - at);
        if (size < 2 || size > LONGEST_PIECE)
            continue;
        uint32_t place = pt_bpe_add(places, text + at, size, pieces->len);
        if (place == pieces->len) {
            Piece piece = {.count = (uint32_t)size};
            for (size_t i = 0; i < size; i++)
                piece.ranks[i] = (uint8_t)text[at + i];
            g_array_append_val(pieces, piece);
        }
        g_array_index(pieces, Piece, place).uses++;
    }
    return pieces;
}

static guint hash_pair(const void *data)
{
    const Pair *pair = data;
    return pair->left * 2654435761U + pair->right;
}

static gboolean same_pair(const void *first, const void *second)
{
    const Pair *a = first, *b = second;
    return a->left == b->left && a->right == b->right;
}

static void free_pair(void *data)
{
    g_array_unref(((Pair *)data)->holders);
    g_free(data);
}

static int by_frequency(const void *first, const void *second, void *data G_GNUC_UNUSED)
{
    const Pair *a = first, *b = second;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return a->left != b->left ? (int)a->left - (int)b->left : (int)a->right - (int)b->right;
}

/* Adds (`sign` 1) or takes away (-1) the uses of the pair that starts at `at` in a piece, if one does. */
static void count_pair(Training *training, guint holder, uint32_t at, int sign)
{
    const Piece *piece = &g_array_index(training->pieces, Piece, holder);
    if (at >= piece->count - 1)
        return;
    Pair wanted = {.left = piece->ranks[at], .right = piece->ranks[at + 1]},
         *pair = g_hash_table_lookup(training->pairs, &wanted);
    if (!pair) {
        wanted.holders = g_array_new(FALSE, FALSE, sizeof holder);
        g_hash_table_add(training->pairs, pair = g_memdup2(&wanted, sizeof wanted));
        g_ptr_array_add(training->changed, pair);
    } else if (pair->place) {
        g_clear_pointer(&pair->place, g_sequence_remove);
        g_ptr_array_add(training->changed, pair);
    }
    pair->count += sign * (int64_t)piece->uses;
    if (sign > 0)
        g_array_append_val(pair->holders, holder);
}

/* NULL if no pair is used twice. */
static Pair *most_frequent(Training *training)
{
    for (guint i = 0; i < training->changed->len; i++) {
        Pair *pair = training->changed->pdata[i];
        if (pair->count)
            pair->place = g_sequence_insert_sorted(training->queue, pair, by_frequency, NULL);
        else
            g_hash_table_remove(training->pairs, pair);
    }
    g_ptr_array_set_size(training->changed, 0);
    Pair *best =
        g_sequence_is_empty(training->queue) ? NULL : g_sequence_get(g_sequence_get_begin_iter(training->queue));
    return best && best->count > 1 ? best : NULL;
}

static void merge(Training *training, guint holder, const Pair *pair, uint32_t rank)
{
    Piece *piece = &g_array_index(training->pieces, Piece, holder);
    for (uint32_t i = 0; i + 1 < piece->count; i++) {
        if (piece->ranks[i] != pair->left || piece->ranks[i + 1] != pair->right)
            continue;
        for (uint32_t at = i ? i - 1 : 0; at <= i + 1; at++)
            count_pair(training, holder, at, -1);
        piece->ranks[i] = rank;
        piece->count--;
        memmove(piece->ranks + i + 1, piece->ranks + i + 2, (piece->count - i - 1) * sizeof *piece->ranks);
        for (uint32_t at = i ? i - 1 : 0; at <= i; at++)
            count_pair(training, holder, at, 1);
    }
}

PtBpe *pt_bpe_train(const char *text, size_t length, uint32_t ranks)
{
    g_autoptr(GArray) pieces = distinct_pieces(text, length);
    g_autoptr(GHashTable) pairs = g_hash_table_new_full(hash_pair, same_pair, free_pair, NULL);
    g_autoptr(GSequence) queue = g_sequence_new(NULL);
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    Training training = {pieces, pairs, queue, changed};
    for (guint holder = 0; holder < pieces->len; holder++)
        for (uint32_t at = 0; at < g_array_index(pieces, Piece, holder).count; at++)
            count_pair(&training, holder, at, 1);

    PtBpe *bpe = pt_bpe_new_bytes();
    g_autofree Token *tokens = g_new(Token, ranks);
    for (unsigned byte = 0; byte < 256; byte++)
        tokens[byte] = (Token){{(char)byte}, 1};
    const Pair *pair = NULL;
    for (uint32_t next = 256; next < ranks && (pair = most_frequent(&training));) {
        Token *joined = &tokens[next];
        *joined = tokens[pair->left];
        memcpy(joined->bytes + joined->length, tokens[pair->right].bytes, tokens[pair->right].length);
        joined->length += tokens[pair->right].length;
        uint32_t rank = pt_bpe_add(bpe, joined->bytes, joined->length, next);
        next += rank == next;
        for (guint i = 0; i < pair->holders->len; i++)
            merge(&training, g_array_index(pair->holders, guint, i), pair, rank);
    }
    return bpe;
}
