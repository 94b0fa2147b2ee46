/* Each literal is known by its rarest four bytes, its window. A vector filter marks where a window
 * may start, as in Hyperscan's Teddy (Wang et al., NSDI 2019), and a hash table leads from there
 * to the literals to compare. Unlike Teddy's, the filter's nibbles each mix several bytes: plain
 * nibbles of letters are too alike to keep dozens of English words apart. */
#include "base/literals.h"

#include "base/simd/simd.h"

#include <string.h>

#define CHUNK_BLOCKS 64
/* A fuller filter passes so many places that another pass, with a second filter, is cheaper. */
#define FILTER_CAPACITY 72
#define MAX_FILTERS 8
#define FIRST_SLOT_BITS 11
#define SLOTS_PER_LITERAL 4

typedef struct {
    const char *text;
    uint32_t length;
    uint32_t window; /* offset in `text` */
    uint32_t next;   /* 1 + index of the next literal in the same slot, or 0 */
    unsigned tag;
    bool any_case;
} Literal;

struct PtLiterals {
    const PtSimd *simd;
    GArray *literals;
    PtWindowFilter filters[MAX_FILTERS];
    unsigned slot_bits;
    uint32_t *first_in_slot; /* like Literal.next */
};

static uint32_t *slot_of(const PtLiterals *literals, const char *window)
{
    return &literals->first_in_slot[pt_window_slot(window, literals->slot_bits)];
}

static void link_literal(PtLiterals *literals, uint32_t index)
{
    Literal *literal = &g_array_index(literals->literals, Literal, index);
    uint32_t *first = slot_of(literals, literal->text + literal->window);
    literal->next = *first;
    *first = index + 1;
}

static void resize_slots(PtLiterals *literals, unsigned slot_bits)
{
    g_free(literals->first_in_slot);
    literals->slot_bits = slot_bits;
    literals->first_in_slot = g_new0(uint32_t, (size_t)1 << slot_bits);
    for (uint32_t i = 0; i < literals->literals->len; i++)
        link_literal(literals, i);
}

PtLiterals *pt_literals_new(void)
{
    PtLiterals *literals = g_new0(PtLiterals, 1);
    literals->simd = pt_simd_pick();
    literals->literals = g_array_new(FALSE, FALSE, sizeof(Literal));
    resize_slots(literals, FIRST_SLOT_BITS);
    return literals;
}

void pt_literals_free(PtLiterals *literals)
{
    if (!literals)
        return;
    g_array_unref(literals->literals);
    g_free(literals->first_in_slot);
    g_free(literals);
}

static size_t rarity(char byte)
{
    static const char commonest_first[] = " etsoarin/.l-cd0pu1m2gb:hf_v3485679kywxjzq";
    return (size_t)(strchrnul(commonest_first, g_ascii_tolower(byte)) - commonest_first);
}

/* Prefers a slot that is not taken, so that values with a common part do not pile up in one. */
static uint32_t choose_window(const PtLiterals *literals, const char *text, size_t length)
{
    size_t best = 0;
    size_t best_score = 0;
    for (size_t at = 0; at + PT_WINDOW_BYTES <= MIN(length, 256); at++) {
        size_t score = *slot_of(literals, text + at) ? 1 : 8;
        for (size_t i = 0; i < PT_WINDOW_BYTES; i++)
            score *= 4 + rarity(text[at + i]);
        if (score > best_score) {
            best = at;
            best_score = score;
        }
    }
    return (uint32_t)best;
}

void pt_literals_add(PtLiterals *literals, const char *literal, bool any_case, unsigned tag)
{
    size_t length = strlen(literal);
    g_assert(length >= PT_LITERAL_MIN_BYTES);
    uint32_t window = choose_window(literals, literal, length);
    Literal added = {literal, (uint32_t)length, window, 0, tag, any_case};
    g_array_append_val(literals->literals, added);
    link_literal(literals, literals->literals->len - 1);
    if (literals->literals->len * SLOTS_PER_LITERAL > 1U << literals->slot_bits)
        resize_slots(literals, literals->slot_bits + 1);
    size_t filter = (literals->literals->len - 1) / FILTER_CAPACITY % MAX_FILTERS;
    pt_window_filter_add(&literals->filters[filter], literal + window);
}

static bool matches(const Literal *literal, const char *text)
{
    if (!literal->any_case)
        return memcmp(text, literal->text, literal->length) == 0;
    for (size_t i = 0; i < literal->length; i++) {
        char wanted = literal->text[i];
        int case_bit = wanted >= 'a' && wanted <= 'z' ? 0x20 : 0;
        if ((text[i] | case_bit) != wanted)
            return false;
    }
    return true;
}

static bool report_at(const PtLiterals *literals, const char *text, size_t size, size_t window, PtLiteralSink sink,
                      void *context)
{
    for (uint32_t link = *slot_of(literals, text + window); link;) {
        const Literal *literal = &g_array_index(literals->literals, Literal, link - 1);
        link = literal->next;
        if (window < literal->window)
            continue;
        size_t start = window - literal->window;
        if (literal->length <= size - start && matches(literal, text + start) &&
            !sink(start, start + literal->length, literal->tag, context))
            return false;
    }
    return true;
}

static void mark_blocks(const PtLiterals *literals, const char *text, size_t blocks, uint64_t *bits)
{
    literals->simd->mark_windows(&literals->filters[0], text, blocks, bits);
    for (size_t i = 1; i < MAX_FILTERS && literals->filters[i].count; i++) {
        uint64_t more[CHUNK_BLOCKS];
        literals->simd->mark_windows(&literals->filters[i], text, blocks, more);
        for (size_t block = 0; block < blocks; block++)
            bits[block] |= more[block];
    }
}

/* Marks the next of the `starts` places where a whole window fits; returns the blocks marked. */
static size_t mark_chunk(const PtLiterals *literals, const char *text, size_t starts, uint64_t *bits)
{
    size_t blocks = MIN(starts / PT_SIMD_BLOCK, CHUNK_BLOCKS);
    if (blocks) {
        mark_blocks(literals, text, blocks, bits);
        return blocks;
    }
    char padded[PT_SIMD_BLOCK + PT_WINDOW_BYTES] = {0};
    memcpy(padded, text, starts + PT_WINDOW_BYTES - 1);
    mark_blocks(literals, padded, 1, bits);
    bits[0] &= (UINT64_C(1) << starts) - 1;
    return 1;
}

PT_FOR_EACH_PROCESSOR
static void find(const PtLiterals *literals, const char *text, size_t size, PtLiteralSink sink, void *context)
{
    size_t starts = size < PT_WINDOW_BYTES ? 0 : size - PT_WINDOW_BYTES + 1;
    for (size_t base = 0; base < starts;) {
        uint64_t bits[CHUNK_BLOCKS];
        size_t blocks = mark_chunk(literals, text + base, starts - base, bits);
        PtBitCursor windows = pt_bit_cursor(bits, blocks);
        for (size_t at; pt_bit_cursor_next(&windows, &at);)
            if (!report_at(literals, text, size, base + at, sink, context))
                return;
        base += blocks * PT_SIMD_BLOCK;
    }
}

void pt_literals_find(const PtLiterals *literals, const char *text, size_t size, PtLiteralSink sink, void *context)
{
    find(literals, text, size, sink, context);
}
