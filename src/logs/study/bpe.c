/* After Sennrich et al. (2016), on bytes. There is no list of merges: the two neighbours whose joined bytes have the
 * lowest rank merge first. The table is open-addressed, over one block that holds every token's bytes. */
#include "logs/study/bpe.h"

#include "base/file.h"

#include <string.h>
#include <xxhash.h>

#define NO_RANK UINT32_MAX
#define SHORT_PIECE 128
#define MAX_FILE_BYTES (32U << 20)

typedef struct {
    uint32_t start, length, rank; /* length 0 marks a free slot */
} Slot;

struct PtBpe {
    GString *bytes;
    Slot *slots;
    size_t mask, count;
};

static Slot *find(const PtBpe *bpe, const char *bytes, size_t length)
{
    for (size_t i = XXH3_64bits(bytes, length);; i++) {
        Slot *slot = &bpe->slots[i & bpe->mask];
        if (!slot->length || (slot->length == length && memcmp(bpe->bytes->str + slot->start, bytes, length) == 0))
            return slot;
    }
}

static uint32_t rank_of(const PtBpe *bpe, const char *bytes, size_t length)
{
    const Slot *slot = find(bpe, bytes, length);
    return slot->length ? slot->rank : NO_RANK;
}

static PtBpe *new_empty(void)
{
    PtBpe *bpe = g_atomic_rc_box_new0(PtBpe);
    *bpe = (PtBpe){g_string_new(NULL), g_new0(Slot, 1024), 1023, 0};
    return bpe;
}

static void clear(void *data)
{
    PtBpe *bpe = data;
    g_string_free(bpe->bytes, TRUE);
    g_free(bpe->slots);
}

PtBpe *pt_bpe_ref(PtBpe *bpe)
{
    return g_atomic_rc_box_acquire(bpe);
}

void pt_bpe_unref(PtBpe *bpe)
{
    if (bpe)
        g_atomic_rc_box_release_full(bpe, clear);
}

static void grow(PtBpe *bpe)
{
    g_autofree Slot *old = bpe->slots;
    size_t size = bpe->mask + 1;
    bpe->slots = g_new0(Slot, 2 * size);
    bpe->mask = 2 * size - 1;
    for (size_t i = 0; i < size; i++)
        if (old[i].length)
            *find(bpe, bpe->bytes->str + old[i].start, old[i].length) = old[i];
}

uint32_t pt_bpe_add(PtBpe *bpe, const char *bytes, size_t length, uint32_t rank)
{
    if (bpe->count > bpe->mask / 3)
        grow(bpe);
    Slot *slot = find(bpe, bytes, length);
    if (!slot->length) {
        *slot = (Slot){(uint32_t)bpe->bytes->len, (uint32_t)length, rank};
        g_string_append_len(bpe->bytes, bytes, (gssize)length);
        bpe->count++;
    }
    return slot->rank;
}

PtBpe *pt_bpe_new_bytes(void)
{
    PtBpe *bpe = new_empty();
    for (uint32_t byte = 0; byte < 256; byte++)
        pt_bpe_add(bpe, &(char){(char)byte}, 1, byte);
    return bpe;
}

static bool has_every_byte(const PtBpe *bpe)
{
    for (unsigned byte = 0; byte < 256; byte++)
        if (rank_of(bpe, &(char){(char)byte}, 1) == NO_RANK)
            return false;
    return true;
}

static bool add_line(PtBpe *bpe, char *line)
{
    size_t width = strspn(line, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+/=");
    guint64 rank = 0;
    if (width < 4 || width % 4 || !g_ascii_isspace(line[width]) ||
        !g_ascii_string_to_unsigned(g_strchug(line + width + 1), 10, 0, PT_MAX_RANKS - 1, &rank, NULL))
        return false;
    line[width] = '\0';
    gsize length = 0;
    g_base64_decode_inplace(line, &length);
    return length && pt_bpe_add(bpe, line, length, (uint32_t)rank) == rank;
}

PtBpe *pt_bpe_read(const char *path, GError **error)
{
    g_autoptr(GString) text = pt_file_read(path, "rank file", MAX_FILE_BYTES, error);
    if (!text)
        return NULL;
    g_autoptr(PtBpe) bpe = new_empty();
    char *line = text->str, *end = line + text->len;
    for (unsigned number = 1; line < end; number++) {
        char *stop = memchr(line, '\n', (size_t)(end - line));
        stop = stop ? stop : end;
        *stop = '\0';
        if (*g_strstrip(line) && !add_line(bpe, line)) {
            pt_error_set(error, PT_ERROR_INPUT,
                         "%s:%u: expected a new token in base64, then its rank below %u; name a tiktoken file", path,
                         number, PT_MAX_RANKS);
            return NULL;
        }
        line = stop + 1;
    }
    if (has_every_byte(bpe))
        return g_steal_pointer(&bpe);
    pt_error_set(error, PT_ERROR_INPUT,
                 "%s: a rank file must rank each of the 256 single bytes; name a whole tiktoken file", path);
    return NULL;
}

typedef struct {
    uint32_t start;
    uint32_t joined; /* the rank of this part and the next as one */
} Part;

static void rank_pair(const PtBpe *bpe, const char *piece, Part *parts, size_t count, size_t i)
{
    parts[i].joined =
        i + 1 < count ? rank_of(bpe, piece + parts[i].start, parts[i + 2].start - parts[i].start) : NO_RANK;
}

static size_t merge_piece(const PtBpe *bpe, const char *piece, size_t count, uint32_t *ranks)
{
    Part few[SHORT_PIECE];
    g_autofree Part *many = count < SHORT_PIECE ? NULL : g_new(Part, count + 1);
    Part *parts = many ? many : few;
    for (size_t i = 0; i <= count; i++)
        parts[i] = (Part){(uint32_t)i, i + 1 < count ? rank_of(bpe, piece + i, 2) : NO_RANK};
    for (;;) {
        size_t best = 0;
        uint32_t lowest = NO_RANK;
        for (size_t i = 0; i < count; i++)
            if (parts[i].joined < lowest)
                lowest = parts[best = i].joined;
        if (lowest == NO_RANK)
            break;
        count--;
        memmove(parts + best + 1, parts + best + 2, (count - best) * sizeof *parts);
        rank_pair(bpe, piece, parts, count, best);
        if (best)
            rank_pair(bpe, piece, parts, count, best - 1);
    }
    for (size_t i = 0; i < count; i++)
        ranks[i] = rank_of(bpe, piece + parts[i].start, parts[i + 1].start - parts[i].start);
    return count;
}

size_t pt_bpe_encode(const PtBpe *bpe, const char *text, size_t length, uint32_t *ranks)
{
    size_t count = 0;
    for (size_t at = 0, piece = 0; at < length; at += piece) {
        piece = pt_bpe_piece(text + at, length - at);
        ranks[count] = rank_of(bpe, text + at, piece);
        count += ranks[count] == NO_RANK ? merge_piece(bpe, text + at, piece, ranks + count) : 1;
    }
    return count;
}

void pt_bpe_save(const PtBpe *bpe, GByteArray *out)
{
    pt_put_varint(out, bpe->count);
    for (const Slot *slot = bpe->slots; slot <= bpe->slots + bpe->mask; slot++)
        if (slot->length) {
            pt_put_block(out, bpe->bytes->str + slot->start, slot->length);
            pt_put_varint(out, slot->rank);
        }
}

PtBpe *pt_bpe_load(PtReader *in)
{
    g_autoptr(PtBpe) bpe = new_empty();
    for (size_t left = pt_get_count(in, 3); left; left--) {
        PtReader token = pt_get_block(in);
        if (!pt_reader_left(&token))
            return NULL;
        pt_bpe_add(bpe, (const char *)token.at, pt_reader_left(&token), (uint32_t)pt_get_index(in, PT_MAX_RANKS));
    }
    return !in->failed && has_every_byte(bpe) ? g_steal_pointer(&bpe) : NULL;
}
