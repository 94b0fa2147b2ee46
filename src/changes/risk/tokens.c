/* One pass over a line. The last eight letters of each word, in lower case, are packed into a number and looked up, so
 * that `mutex_lock` and `readLock` both count as locking. */
#include "changes/risk/tokens.h"

#include "base/slice.h"

enum {
    MAX_LINE_BYTES = 160, /* the rest of a longer line is data */
    MIN_MOVED_BYTES = 8,  /* shorter lines, such as "}", match by chance */
    SLOT_BITS = 11,
    SLOTS = 1 << SLOT_BITS,
};

#define SPREAD 0x9e3779b97f4a7c15U

static const char *const WORDS[PT_TOKEN_COUNT] = {
    [PT_TOKEN_BRANCHES] = "if else elif elsif case switch match when unless",
    [PT_TOKEN_LOOPS] = "for while foreach each loop until",
    [PT_TOKEN_EXITS] = "return goto break continue throw raise yield exit",
    [PT_TOKEN_MEMORY] = ("alloc malloc calloc realloc free new delete memcpy memset memmove strcpy strncpy strdup "
                         "sizeof unsafe release destroy close"),
    [PT_TOKEN_CONCURRENCY] = "lock unlock mutex atomic thread pthread async await chan volatile sync hronized",
    [PT_TOKEN_ERRORS] = "err error errno null nil none catch except try finally xception",
    [PT_TOKEN_DECLARATIONS] = "import include define require using use const enum typedef",
};

typedef struct {
    uint64_t words[SLOTS];
    uint8_t kinds[SLOTS];
} Vocabulary;

static inline size_t slot_of(const Vocabulary *known, uint64_t word)
{
    size_t slot = (word * SPREAD) >> (64 - SLOT_BITS);
    while (known->words[slot] && known->words[slot] != word)
        slot = (slot + 1) % SLOTS;
    return slot;
}

static const Vocabulary *vocabulary(void)
{
    static Vocabulary known;
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        for (unsigned kind = 0; kind < PT_TOKEN_COUNT; kind++)
            for (const char *at = WORDS[kind]; at && *at; at += *at == ' ') {
                uint64_t word = 0;
                for (; *at && *at != ' '; at++)
                    word = word << 8 | (uint8_t)*at;
                size_t slot = slot_of(&known, word);
                known.words[slot] = word;
                known.kinds[slot] = (uint8_t)kind;
            }
        g_once_init_leave(&ready, 1);
    }
    return &known;
}

static bool is_comment(PtSlice line)
{
    char first = line.at[0];
    char second = pt_slice_peek(line, 1);
    bool alone = second == ' ' || second == '\0';
    return (first == '/' && (second == '/' || second == '*')) || (first == '*' && (alone || second == '/')) ||
           (first == '#' && (alone || second == '#')) || pt_slice_starts(line, "-- ");
}

static void note_move(PtDiffTokens *tokens, PtSlice line, bool added)
{
    if (pt_slice_length(line) < MIN_MOVED_BYTES)
        return;
    uint64_t hash = 0;
    uint64_t piece;
    for (const char *at = line.at; at < line.end; at += sizeof piece) {
        memcpy(&piece, MIN(at, line.end - sizeof piece), sizeof piece);
        hash = (hash ^ (hash >> 32) ^ GUINT64_FROM_LE(piece)) * SPREAD;
    }
    uint32_t *slot = &tokens->unmatched[(hash >> 48) % G_N_ELEMENTS(tokens->unmatched)];
    uint32_t mark = ((uint32_t)(hash >> 16) & ~1U) | added;
    bool moved = *slot == (mark ^ 1);
    tokens->counts[PT_TOKEN_MOVED_LINES] += moved;
    *slot = moved ? 0 : mark;
}

static void count_tokens(PtSlice line, uint32_t *counts)
{
    const Vocabulary *known = vocabulary();
    char previous = ' ';
    while (line.at < line.end) {
        if (g_ascii_isalpha(*line.at)) {
            uint64_t word = 0;
            do {
                previous = *line.at++;
                word = word << 8 | (uint8_t)previous | 0x20;
            } while (line.at < line.end &&
                     (g_ascii_islower(*line.at) || (g_ascii_isupper(*line.at) && g_ascii_isupper(previous))));
            size_t slot = slot_of(known, word);
            counts[known->kinds[slot]] += known->words[slot] != 0;
            continue;
        }
        char mark = *line.at++;
        if (mark == '"') {
            const char *close = memchr(line.at, '"', pt_slice_length(line));
            line.at = close ? close + 1 : line.end;
            counts[PT_TOKEN_STRINGS]++;
        } else if (mark == '(' || mark == '[') {
            counts[mark == '(' ? PT_TOKEN_CALLS : PT_TOKEN_INDEXES] += g_ascii_isalnum(previous);
        } else if (mark == '=') {
            counts[PT_TOKEN_ASSIGNMENTS] += !pt_is_one_of(previous, "=!<>") && pt_slice_peek(line, 0) != '=';
        }
        previous = mark;
    }
}

void pt_diff_tokens_add(PtDiffTokens *tokens, const char *line, size_t length, bool added)
{
    PtSlice text = {line, line + MIN(length, MAX_LINE_BYTES)};
    pt_slice_skip(&text, " \t");
    pt_slice_trim(&text, " \t\r\n");
    if (text.at == text.end)
        return;
    if (is_comment(text)) {
        tokens->counts[PT_TOKEN_COMMENT_LINES] += added;
        return;
    }
    note_move(tokens, text, added);
    tokens->counts[added ? PT_TOKEN_CODE_LINES : PT_TOKEN_DELETED_CODE_LINES]++;
    if (added) {
        count_tokens(text, tokens->counts);
        return;
    }
    pt_slice_skip(&text, "} ");
    PtSlice word = pt_slice_take_run(&text, G_ASCII_ALPHA);
    tokens->counts[PT_TOKEN_DELETED_BRANCHES] +=
        pt_slice_is_any(word, (const char *const[]){"if", "else", "elif", "case", NULL});
}
