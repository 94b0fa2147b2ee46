/* A signature is the XXH3 hash of a line's skeleton, seeded with the word classes that it claims.
 * The skeleton is the line's steady words, joined without spaces or punctuation. A word is a run
 * of ASCII letters and digits; it is steady unless it holds a digit, could be hexadecimal, is a
 * month, weekday or unit, or names a temporary file. Other scripts and symbols such as check marks
 * stay, but for those that draw bars and spinners.
 *
 * Dropping a variable part, where log parsers such as Drain put a wildcard, also joins lines that
 * differ in how many such parts they have: "ok (52ms)" and "ok". The claims keep "0 failed" apart
 * from "3 failed". Stored memories hold signatures, so changing one is a change of format.
 *
 * The whole batch is worked on at once, as bitmaps with one bit a byte, since branches that depend
 * on each line's or word's length would cost more than all the rest. */
#include "logs/line/signer.h"

#include "base/simd/simd.h"
#include "logs/line/words.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#if defined(__x86_64__) && !defined(__clang__)
#define WITH_BIT_INSTRUCTIONS __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define WITH_BIT_INSTRUCTIONS
#endif

enum {
    ALNUM,
    DIGIT,
    NOT_HEX,
    UPPER,
    NON_ASCII,
    FAILURE_MARK,
    BESIDE_MARK,
    SET_COUNT
};

/* Literals that take text out of the skeleton have tags above the word classes. */
enum {
    ERASE_ITSELF = 1 << PT_WORD_CLASS_COUNT,
    ERASE_TO_WORD_END,
    ERASE_FILE_NAME,
    ERASE_FOUR_FILE_NAMES,
};

struct PtSigner {
    const PtSimd *simd;
    PtLiterals *literals;
    PtByteSet sets[SET_COUNT];
    uint64_t *bits[SET_COUNT]; /* these and the next two have one word more than the text has blocks */
    uint64_t *kept;
    uint32_t *kept_before; /* bytes kept in earlier blocks */
    char *skeletons;
};

typedef struct {
    PtSigner *signer;
    const char *text;
    size_t blocks;
    PtLine *line; /* where the search for a position's line goes on */
    PtLine *last;
} Batch;

static void add_erasers(PtLiterals *literals)
{
    static const struct {
        const char *literal;
        unsigned tag;
    } erasers[] = {
        /* CI systems' words for what the redactor writes as asterisks */
        {"[masked]", ERASE_ITSELF},     {"[secure]", ERASE_ITSELF},
        {"[redacted]", ERASE_ITSELF},   {" second", ERASE_TO_WORD_END},
        {" minute", ERASE_TO_WORD_END}, {"tmp.", ERASE_TO_WORD_END},
        {"tmp/", ERASE_FILE_NAME},      {"temp/", ERASE_FILE_NAME},
        {"temp\\", ERASE_FILE_NAME},    {"/var/folders/", ERASE_FOUR_FILE_NAMES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(erasers); i++)
        pt_literals_add(literals, erasers[i].literal, true, erasers[i].tag);
}

PtSigner *pt_signer_new(size_t capacity)
{
    static const char *const members[SET_COUNT] = {
        [ALNUM] = "0-9A-Za-z", [DIGIT] = "0-9",       [NOT_HEX] = "G-Zg-z",         [UPPER] = "A-Z",
        [NON_ASCII] = "",      [FAILURE_MARK] = "FE", [BESIDE_MARK] = ".FEsSxX \n",
    };
    size_t words = pt_simd_blocks(capacity) + 1;
    PtSigner *signer = g_new(PtSigner, 1);
    signer->simd = pt_simd_pick();
    signer->literals = pt_literals_new();
    pt_words_add(signer->literals);
    add_erasers(signer->literals);
    for (size_t set = 0; set < SET_COUNT; set++) {
        pt_byte_set_init(&signer->sets[set], members[set], set == NON_ASCII);
        signer->bits[set] = g_new(uint64_t, words);
    }
    signer->kept = g_new(uint64_t, words);
    signer->kept_before = g_new(uint32_t, words);
    signer->skeletons = g_malloc(words * PT_SIMD_BLOCK);
    return signer;
}

void pt_signer_free(PtSigner *signer)
{
    pt_literals_free(signer->literals);
    for (size_t set = 0; set < SET_COUNT; set++)
        g_free(signer->bits[set]);
    g_free(signer->kept);
    g_free(signer->kept_before);
    g_free(signer->skeletons);
    g_free(signer);
}

/* The bits of the bytes that stand `distance` after, or before, those of `block`. */
static inline uint64_t ahead(const uint64_t *bits, size_t block, unsigned distance)
{
    return bits[block] >> distance | bits[block + 1] << (64 - distance);
}

static inline uint64_t behind(const uint64_t *bits, size_t block, unsigned distance)
{
    return bits[block] << distance | (block ? bits[block - 1] >> (64 - distance) : 0);
}

/* Spreads `seeds` to the ends of their runs: adding them makes a carry run through. */
static inline uint64_t spread_forward(uint64_t seeds, uint64_t runs, uint64_t *carry)
{
    seeds |= *carry & runs;
    uint64_t reached = (((runs + seeds) ^ runs) | seeds) & runs;
    *carry = reached >> 63;
    return reached;
}

/* Spreads `seeds` to the starts of their runs, in doubling steps. */
static inline uint64_t spread_backward(uint64_t seeds, uint64_t runs, uint64_t *carry)
{
    seeds |= *carry << 63 & runs;
#pragma GCC unroll 6
    for (unsigned step = 1; step < 64; step *= 2) {
        seeds |= seeds >> step & runs;
        runs &= runs >> step;
    }
    *carry = seeds & 1;
    return seeds;
}

static void keep_steady_words(PtSigner *signer, size_t blocks)
{
    const uint64_t *alnum = signer->bits[ALNUM];
    uint64_t digit_carry = 0;
    uint64_t letter_carry = 0;
    for (size_t block = 0; block < blocks; block++) {
        uint64_t has_digit = spread_forward(signer->bits[DIGIT][block], alnum[block], &digit_carry);
        uint64_t not_hex = spread_forward(signer->bits[NOT_HEX][block], alnum[block], &letter_carry);
        uint64_t word_ends = alnum[block] & ~ahead(alnum, block, 1);
        signer->kept[block] = word_ends & not_hex & ~has_digit;
    }
    signer->kept[blocks] = 0;
    uint64_t carry = 0;
    for (size_t block = blocks; block-- > 0;)
        signer->kept[block] = spread_backward(signer->kept[block], alnum[block], &carry);
}

static void erase(PtSigner *signer, size_t start, size_t end)
{
    while (start < end) {
        size_t count = MIN(end - start, 64 - start % 64);
        signer->kept[start / 64] &= ~(UINT64_MAX >> (64 - count) << start % 64);
        start += count;
    }
}

/* Returns the length of the date word or unit at `text`, or 0. */
static size_t date_or_unit_length(const char *text)
{
    static const char words[][4] = {
        "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec", "Mon", "Tue", "Wed",
        "Thu", "Fri", "Sat", "Sun", "AM",  "PM",  "ns",  "us",  "ms",  "s",   "sec", "m",   "min", "h",   "k",
        "K",   "M",   "G",   "kB",  "KB",  "MB",  "GB",  "KiB", "MiB", "GiB", "kb",  "Kb",  "mb",  "Mb",
    };
    size_t length = 1 + (size_t)g_ascii_isalpha(text[1]);
    length += length == 2 && g_ascii_isalpha(text[2]);
    const char word[4] = {text[0], length > 1 ? text[1] : '\0', length > 2 ? text[2] : '\0'};
    unsigned found = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        found |= memcmp(words[i], word, sizeof word) == 0;
    return found ? length : 0;
}

/* Keeps the well-formed characters of a run of non-ASCII bytes. CI systems store the others as
 * U+FFFD, which therefore goes too. */
static void keep_characters(PtSigner *signer, const char *text, size_t at)
{
    const guchar *bytes = (const guchar *)text;
    while (bytes[at] >= 0x80) {
        size_t start = at++;
        size_t length = (size_t)g_utf8_skip[bytes[start]];
        while (at < start + length && (bytes[at] & 0xC0) == 0x80)
            at++;
        guchar second = bytes[start + 1];
        bool draws = bytes[start] == 0xE2 && /* U+2500 to U+25BF, U+2800 to U+28FF */
                     ((second >= 0x94 && second <= 0x96) || (second >= 0xA0 && second <= 0xA3));
        bool replacement = bytes[start] == 0xEF && second == 0xBF;
        if (length == 1 || at < start + length || draws || replacement)
            continue;
        for (size_t i = start; i < at; i++)
            signer->kept[i / 64] |= UINT64_C(1) << i % 64;
    }
}

/* The first line that ends after `position`. Positions must come in order. */
static PtLine *line_at(Batch *batch, size_t position)
{
    while (batch->line < batch->last && batch->line[1].text <= batch->text + position)
        batch->line++;
    return batch->line;
}

/* Settles what bit logic cannot, at the few places that bit logic points out. */
static void settle_special_words(Batch *batch)
{
    PtSigner *signer = batch->signer;
    uint64_t *const *bits = signer->bits;
    const PtLine *marks_checked = NULL;
    for (size_t block = 0; block < batch->blocks; block++) {
        const uint64_t *alnum = bits[ALNUM];
        uint64_t starts = signer->kept[block] & alnum[block] & ~behind(alnum, block, 1);
        uint64_t two_more = ahead(alnum, block, 1) & ahead(alnum, block, 2);
        uint64_t capitalised = bits[UPPER][block] & ~ahead(bits[UPPER], block, 1) & two_more;
        uint64_t after_number = behind(bits[DIGIT], block, 2) & behind(bits[BESIDE_MARK], block, 1);
        uint64_t short_words = starts & ~(two_more & ahead(alnum, block, 3)) & (capitalised | after_number);
        uint64_t foreign = bits[NON_ASCII][block] & ~behind(bits[NON_ASCII], block, 1);
        uint64_t marks = bits[FAILURE_MARK][block] & ahead(bits[BESIDE_MARK], block, 1) &
                         (behind(bits[BESIDE_MARK], block, 1) | ~behind(alnum, block, 1));
        if (!(short_words | foreign | marks))
            continue;
        size_t base = block * PT_SIMD_BLOCK;
        while (short_words) {
            size_t at = base + pt_bits_pop(&short_words);
            if (capitalised >> at % 64 & 1 || batch->text[at - 1] == ' ')
                erase(signer, at, at + date_or_unit_length(batch->text + at));
        }
        while (foreign)
            keep_characters(signer, batch->text, base + pt_bits_pop(&foreign));
        while (marks) {
            PtLine *line = line_at(batch, base + pt_bits_pop(&marks));
            if (line != marks_checked)
                pt_words_note_progress(line);
            marks_checked = line;
        }
    }
}

static const char *erased_end(PtSlice rest, unsigned tag)
{
    rest.end = rest.at + MIN(pt_slice_length(rest), 128);
    if (tag == ERASE_TO_WORD_END)
        pt_slice_take_run(&rest, G_ASCII_ALNUM);
    int names = tag == ERASE_FOUR_FILE_NAMES ? 4 : tag == ERASE_FILE_NAME;
    for (; names > 0; names--) {
        while (pt_slice_length(pt_slice_take_run(&rest, G_ASCII_ALNUM)) + pt_slice_skip(&rest, "._-"))
            continue;
        if (!pt_slice_take(&rest, "/"))
            break;
    }
    return rest.at;
}

static bool note_literal(size_t start, size_t end, unsigned tag, void *context)
{
    Batch *batch = context;
    PtLine *line = line_at(batch, start);
    PtSlice match = {batch->text + start, batch->text + end};
    PtSlice rest = {match.end, line->text + line->text_length};
    if (match.at < line->text || rest.at > rest.end)
        return true; /* in a prefix */
    if (tag < ERASE_ITSELF)
        pt_words_note(line, match, (PtWordClass)tag);
    else
        erase(batch->signer, start, (size_t)(erased_end(rest, tag) - batch->text));
    return true;
}

static inline size_t skeleton_offset(const PtSigner *signer, size_t position)
{
    uint64_t earlier = signer->kept[position / 64] & ((UINT64_C(1) << position % 64) - 1);
    return signer->kept_before[position / 64] + (size_t)__builtin_popcountll(earlier);
}

static void hash_skeletons(const Batch *batch, PtLine *lines, size_t count)
{
    PtSigner *signer = batch->signer;
    signer->simd->compress(batch->text, batch->blocks, signer->kept, signer->skeletons);
    uint32_t total = 0;
    for (size_t block = 0; block < batch->blocks; block++) {
        signer->kept_before[block] = total;
        total += (uint32_t)__builtin_popcountll(signer->kept[block]);
    }
    for (PtLine *line = lines; line < lines + count; line++) {
        size_t position = (size_t)(line->text - batch->text);
        size_t start = skeleton_offset(signer, position);
        size_t end = skeleton_offset(signer, position + line->text_length);
        uint64_t seed = (uint64_t)line->claims << 1 | (line->text_length == 0);
        uint64_t hash = XXH3_64bits_withSeed(signer->skeletons + start, end - start, seed);
        line->signature = hash + (hash == 0);
    }
}

WITH_BIT_INSTRUCTIONS
static void sign(PtSigner *signer, const char *text, size_t size, PtLine *lines, size_t count)
{
    Batch batch = {signer, text, pt_simd_blocks(size), lines, lines + count - 1};
    for (size_t set = 0; set < SET_COUNT; set++)
        signer->simd->mark(&signer->sets[set], text, batch.blocks + 1, signer->bits[set]);
    keep_steady_words(signer, batch.blocks);
    settle_special_words(&batch);
    batch.line = lines;
    pt_literals_find(signer->literals, text, size, note_literal, &batch);
    hash_skeletons(&batch, lines, count);
}

void pt_signer_sign(PtSigner *signer, const char *text, size_t size, PtLine *lines, size_t count)
{
    sign(signer, text, size, lines, count);
}
