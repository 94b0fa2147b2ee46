/* Merges the most frequent pair of neighbours until the table is full. Each distinct piece is held once, with its
 * number of uses, and the counts of pairs are kept up to date as pieces change. */
#include "logs/study/bpe.h"

#include <string.h>

#define RANKS 1024U
#define LONGEST_PIECE 32

typedef struct {
    uint32_t uses, count;
    uint16_t ranks[LONGEST_PIECE];
} Piece;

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

static uint32_t pair_at(const Piece *piece, uint32_t i)
{
    return piece->ranks[i] * RANKS + piece->ranks[i + 1];
}

static void count_pairs(const Piece *piece, int32_t sign, int32_t *counts)
{
    for (uint32_t i = 0; i + 1 < piece->count; i++)
        counts[pair_at(piece, i)] += sign * (int32_t)piece->uses;
}

static uint32_t most_frequent(const GArray *pieces, const int32_t *counts)
{
    uint32_t best = 0;
    for (guint p = 0; p < pieces->len; p++) {
        const Piece *piece = &g_array_index(pieces, Piece, p);
        for (uint32_t i = 0; i + 1 < piece->count; i++)
            if (counts[pair_at(piece, i)] > counts[best])
                best = pair_at(piece, i);
    }
    return best;
}

static void merge(Piece *piece, uint32_t pair, uint32_t rank, int32_t *counts)
{
    for (uint32_t i = 0; i + 1 < piece->count; i++) {
        if (pair_at(piece, i) != pair)
            continue;
        count_pairs(piece, -1, counts);
        piece->ranks[i] = (uint16_t)rank;
        piece->count--;
        memmove(piece->ranks + i + 1, piece->ranks + i + 2, (piece->count - i - 1) * sizeof *piece->ranks);
        count_pairs(piece, 1, counts);
    }
}

PtBpe *pt_bpe_train(const char *text, size_t length)
{
    g_autoptr(GArray) pieces = distinct_pieces(text, length);
    g_autofree int32_t *counts = g_new0(int32_t, (size_t)RANKS * RANKS);
    for (guint p = 0; p < pieces->len; p++)
        count_pairs(&g_array_index(pieces, Piece, p), 1, counts);

    PtBpe *bpe = pt_bpe_new_bytes();
    struct {
        char bytes[LONGEST_PIECE];
        size_t length;
    } tokens[RANKS] = {0};
    for (unsigned byte = 0; byte < 256; byte++) {
        tokens[byte].bytes[0] = (char)byte;
        tokens[byte].length = 1;
    }
    for (uint32_t next = 256; next < RANKS;) {
        uint32_t pair = most_frequent(pieces, counts), right = pair % RANKS;
        if (counts[pair] < 2)
            break;
        tokens[next] = tokens[pair / RANKS];
        memcpy(tokens[next].bytes + tokens[next].length, tokens[right].bytes, tokens[right].length);
        tokens[next].length += tokens[right].length;
        uint32_t rank = pt_bpe_add(bpe, tokens[next].bytes, tokens[next].length, next);
        next += rank == next;
        for (guint p = 0; p < pieces->len; p++)
            merge(&g_array_index(pieces, Piece, p), pair, rank, counts);
    }
    return bpe;
}
