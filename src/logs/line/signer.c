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

enum {
    ALNUM,
    DIGIT,
    NOT_HEX,
    UPPER,
    ASCII,
    FAILURE_MARK,
    BESIDE_MARK,
    SET_COUNT,
    WORD_DIGIT = SET_COUNT, /* from here on, bitmaps that are worked out from those of the byte sets */
    STEADY_END,
    KEPT,
    DOUBT,
    BITMAP_COUNT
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
    uint64_t *bits[BITMAP_COUNT]; /* each has a word before it, and a word more than the text has blocks */
    uint64_t *all_bits;
    uint32_t *kept_before; /* bytes kept in earlier blocks */
    char *skeletons;
};

typedef struct {
    PtSigner *signer;
    const char *text;
    size_t size;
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
        [ASCII] = "\x01-\x7f", [FAILURE_MARK] = "FE", [BESIDE_MARK] = ".FEsSxX \n",
    };
    size_t words = pt_simd_blocks(capacity) + 1;
    PtSigner *signer = g_new(PtSigner, 1);
    signer->simd = pt_simd_pick();
    signer->literals = pt_literals_new();
    pt_words_add(signer->literals);
    add_erasers(signer->literals);
    for (size_t set = 0; set < SET_COUNT; set++)
        pt_byte_set_init(&signer->sets[set], members[set]);
    signer->all_bits = g_new0(uint64_t, BITMAP_COUNT * (1 + words));
    for (size_t i = 0; i < BITMAP_COUNT; i++)
        signer->bits[i] = signer->all_bits + i * (1 + words) + 1;
    signer->bits[ASCII][-1] = UINT64_MAX;
    signer->kept_before = g_new(uint32_t, words);
    signer->skeletons = g_malloc(words * PT_SIMD_BLOCK);
    return signer;
}

void pt_signer_free(PtSigner *signer)
{
    pt_literals_free(signer->literals);
    g_free(signer->all_bits);
    g_free(signer->kept_before);
    g_free(signer->skeletons);
    g_free(signer);
}

/* The bits of the bytes that stand `distance` after, or before, those of `*word`. */
static inline uint64_t ahead(const uint64_t *word, unsigned distance)
{
    return word[0] >> distance | word[1] << (64 - distance);
}

static inline uint64_t behind(const uint64_t *word, unsigned distance)
{
    return word[0] << distance | word[-1] >> (64 - distance);
}

/* Spreads `seeds` to the ends of their runs: adding them makes a carry run through. */
static inline uint64_t spread_forward(uint64_t seeds, uint64_t runs)
{
    return (((runs + seeds) ^ runs) | seeds) & runs;
}

/* Spreads `seeds` to the starts of their runs, in doubling steps. */
static inline uint64_t spread_backward(uint64_t seeds, uint64_t runs)
{
#pragma GCC unroll 6
    for (unsigned step = 1; step < 64; step *= 2) {
        seeds |= seeds >> step & runs;
        runs &= runs >> step;
    }
    return seeds;
}

/* The seeds of `*seeds`, and those of the block before, spread to the ends of their words. */
static inline uint64_t reach_word_ends(const uint64_t *seeds, const uint64_t *alnum)
{
    uint64_t carry = spread_forward(seeds[-1], alnum[-1]) >> 63;
    return spread_forward(seeds[0] | (carry & alnum[0]), alnum[0]);
}

/* Each block looks only at its neighbours, so that the compiler can make vector code of the loops. The rare word that
 * fills a block is helped across it in loops of their own. */
static void keep_steady_words(PtSigner *signer, size_t blocks)
{
    const uint64_t *restrict alnum = signer->bits[ALNUM];
    uint64_t *restrict digits = signer->bits[WORD_DIGIT];
    uint64_t *restrict not_hex = signer->bits[NOT_HEX];
    uint64_t *restrict steady_ends = signer->bits[STEADY_END];
    uint64_t *restrict kept = signer->bits[KEPT];
    memcpy(digits, signer->bits[DIGIT], blocks * sizeof *digits);
    uint64_t has_full_block = 0;
    for (size_t i = 0; i < blocks; i++)
        has_full_block |= alnum[i] == UINT64_MAX;
    for (size_t i = 0; has_full_block && i < blocks; i++) {
        if (alnum[i] == UINT64_MAX) {
            digits[i] = reach_word_ends(digits + i, alnum + i);
            not_hex[i] = reach_word_ends(not_hex + i, alnum + i);
        }
    }
    for (size_t i = 0; i < blocks; i++)
        steady_ends[i] =
            ~ahead(alnum + i, 1) & reach_word_ends(not_hex + i, alnum + i) & ~reach_word_ends(digits + i, alnum + i);
    steady_ends[blocks] = 0;
    for (size_t i = blocks; has_full_block && i-- > 0;)
        if (alnum[i] == UINT64_MAX && spread_backward(steady_ends[i + 1], alnum[i + 1]) & 1)
            steady_ends[i] = UINT64_C(1) << 63;
    for (size_t i = 0; i < blocks; i++) {
        uint64_t next_first_word = alnum[i + 1] & ~(alnum[i + 1] + 1);
        uint64_t carry = (uint64_t)((steady_ends[i + 1] & next_first_word) != 0) << 63;
        kept[i] = spread_backward(steady_ends[i] | (carry & alnum[i]), alnum[i]);
    }
}

static void erase(PtSigner *signer, size_t start, size_t end)
{
    while (start < end) {
        size_t count = MIN(end - start, 64 - start % 64);
        signer->bits[KEPT][start / 64] &= ~(UINT64_MAX >> (64 - count) << start % 64);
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

/* Keeps the well-formed characters of a run of non-ASCII and NUL bytes. CI systems store the others as
 * U+FFFD, which therefore goes too. */
static void keep_characters(PtSigner *signer, const char *text, size_t at, size_t size)
{
    const guchar *bytes = (const guchar *)text;
    while (at < size && (bytes[at] >= 0x80 || !bytes[at])) {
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
            signer->bits[KEPT][i / 64] |= UINT64_C(1) << i % 64;
    }
}

/* The first line that ends after `position`. Positions must come in order. */
static PtLine *line_at(Batch *batch, size_t position)
{
    while (batch->line < batch->last && batch->line[1].text <= batch->text + position)
        batch->line++;
    return batch->line;
}

/* Marks what bit logic cannot settle: short words that may be dates or units, the starts of runs of non-ASCII bytes,
 * and an F or E that may be a test runner's mark. */
static void mark_doubts(PtSigner *signer, size_t blocks)
{
    uint64_t *const *bits = signer->bits;
    uint64_t *restrict doubts = bits[DOUBT];
    for (size_t i = 0; i < blocks; i++) {
        const uint64_t *alnum = bits[ALNUM] + i;
        const uint64_t *upper = bits[UPPER] + i;
        const uint64_t *beside_mark = bits[BESIDE_MARK] + i;
        uint64_t starts = ~behind(alnum, 1);
        uint64_t two_more = ahead(alnum, 1) & ahead(alnum, 2);
        uint64_t capitalised = *upper & ~ahead(upper, 1) & two_more;
        uint64_t after_number = behind(bits[DIGIT] + i, 2) & behind(beside_mark, 1);
        uint64_t short_words = bits[KEPT][i] & starts & ~(two_more & ahead(alnum, 3)) & (capitalised | after_number);
        uint64_t foreign = ~bits[ASCII][i] & behind(bits[ASCII] + i, 1);
        uint64_t marks = bits[FAILURE_MARK][i] & ahead(beside_mark, 1) & (behind(beside_mark, 1) | starts);
        doubts[i] = short_words | foreign | marks;
    }
}

static bool is_capitalised(const char *word)
{
    return g_ascii_isupper(word[0]) && g_ascii_islower(word[1]) && g_ascii_isalpha(word[2]);
}

static void settle_doubts(Batch *batch)
{
    PtSigner *signer = batch->signer;
    const PtLine *marks_checked = NULL;
    PtBitCursor doubts = pt_bit_cursor(signer->bits[DOUBT], batch->blocks);
    for (size_t at; pt_bit_cursor_next(&doubts, &at);) {
        const char *text = batch->text + at;
        if ((guchar)*text >= 0x80 || !*text) {
            keep_characters(signer, batch->text, at, batch->size);
        } else if (pt_is_one_of(*text, "FE") && signer->sets[BESIDE_MARK].members[(guchar)text[1]]) {
            PtLine *line = line_at(batch, at);
            if (line != marks_checked)
                pt_words_note_progress(line);
            marks_checked = line;
        } else if (is_capitalised(text) || text[-1] == ' ') { /* the number may have ended the line before */
            erase(signer, at, at + date_or_unit_length(text));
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
    uint64_t earlier = signer->bits[KEPT][position / 64] & ((UINT64_C(1) << position % 64) - 1);
    return signer->kept_before[position / 64] + (size_t)__builtin_popcountll(earlier);
}

static void hash_skeletons(const Batch *batch, PtLine *lines, size_t count)
{
    PtSigner *signer = batch->signer;
    signer->simd->compress(batch->text, batch->blocks, signer->bits[KEPT], signer->skeletons);
    uint32_t total = 0;
    for (size_t block = 0; block < batch->blocks; block++) {
        signer->kept_before[block] = total;
        total += (uint32_t)__builtin_popcountll(signer->bits[KEPT][block]);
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

PT_FOR_EACH_PROCESSOR
static void sign(PtSigner *signer, const char *text, size_t size, PtLine *lines, size_t count)
{
    Batch batch = {signer, text, size, pt_simd_blocks(size), lines, lines + count - 1};
    signer->simd->mark(signer->sets, SET_COUNT, text, batch.blocks + 1, signer->bits);
    keep_steady_words(signer, batch.blocks);
    mark_doubts(signer, batch.blocks);
    settle_doubts(&batch);
    batch.line = lines;
    pt_literals_find(signer->literals, text, size, note_literal, &batch);
    hash_skeletons(&batch, lines, count);
}

void pt_signer_sign(PtSigner *signer, const char *text, size_t size, PtLine *lines, size_t count)
{
    sign(signer, text, size, lines, count);
}
