#include "defects/terms.h"

#include <string.h>

enum {
    TITLE_BYTES = 512,
    BODY_BYTES = 16384,
    LONGEST_WORD = 64,
};

typedef struct {
    PtTerm *uses;
    size_t count;
    const char *text;
    PtTerm place; /* the counts that a use gets here */
    uint32_t previous;
    size_t previous_start;
} Reader;

static uint32_t mix(uint64_t value)
{
    value = (value ^ value >> 31) * 0x9E3779B97F4A7C15U;
    return (uint32_t)((value ^ value >> 29) * 0xBF58476D1CE4E5B9U >> 32);
}

static uint32_t hash_letters(const char *text, size_t length, PtTermKind kind)
{
    uint64_t hash = kind + 1;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((guchar)text[i] | 0x20U)) * 0x100000001B3U; /* the bit folds ASCII case */
    return mix(hash);
}

static bool ends_with(const char *word, size_t length, const char *ending)
{
    size_t size = strlen(ending);
    return length >= size + 3 && g_ascii_strncasecmp(word + length - size, ending, size) == 0;
}

/* crash, crashes, crashed and crashing are one stem. */
static size_t stem_length(const char *word, size_t length)
{
    if (ends_with(word, length, "s") && !ends_with(word, length, "ss"))
        length--;
    length -= ends_with(word, length, "ing") ? 3 : ends_with(word, length, "ed") ? 2 : ends_with(word, length, "e");
    return length - (length > 3 && word[length - 1] == word[length - 2] && g_ascii_isalpha(word[length - 1]));
}

static void add_use(Reader *reader, uint32_t hash, PtTermKind kind, size_t start, size_t end)
{
    PtTerm *use = &reader->uses[reader->count++];
    *use = reader->place;
    use->hash = hash;
    use->kind = (uint8_t)kind;
    use->start = (uint16_t)start;
    use->length = (uint8_t)MIN(end - start, UINT8_MAX);
}

static uint32_t hash_stem(const char *word, size_t length)
{
    return hash_letters(word, stem_length(word, length), PT_TERM_WORD);
}

/* NULL for ASCII, whose case the hash folds. */
static char *fold_wide_letters(const char *word, size_t length)
{
    guchar bits = 0;
    for (size_t i = 0; i < length; i++)
        bits |= (guchar)word[i];
    if (bits < 0x80)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(word, (gssize)length);
    return g_utf8_casefold(valid, -1);
}

static uint32_t add_stem(Reader *reader, size_t start, size_t end)
{
    const char *word = reader->text + start;
    size_t length = MIN(end - start, LONGEST_WORD);
    g_autofree char *folded = fold_wide_letters(word, length);
    uint32_t hash = folded ? hash_stem(folded, strlen(folded)) : hash_stem(word, length);
    add_use(reader, hash, PT_TERM_WORD, start, end);
    return hash;
}

/* Between the parts of null_pointer, NullPointer and HTTPServer. */
static bool starts_part(const char *at)
{
    return at[-1] == '_' || *at == '_' ||
           (g_ascii_isupper(*at) &&
            (g_ascii_islower(at[-1]) || (g_ascii_isupper(at[-1]) && g_ascii_islower(at[1]) && g_ascii_islower(at[2]))));
}

static void add_word(Reader *reader, size_t start, size_t end)
{
    uint32_t hash = add_stem(reader, start, end);
    if (reader->previous)
        add_use(reader, mix((uint64_t)reader->previous << 32 | hash), PT_TERM_PAIR, reader->previous_start, end);
    reader->previous = hash;
    reader->previous_start = start;

    for (size_t part = start, at = start + 1; at <= end && end - start <= LONGEST_WORD; at++) {
        if (at < end && !starts_part(reader->text + at))
            continue;
        if (at - part > 1 && at - part < end - start)
            add_stem(reader, part, at);
        part = at;
    }
    for (size_t at = start; reader->place.in_title && at + 3 <= end; at++)
        add_use(reader, hash_letters(reader->text + at, 3, PT_TERM_GRAM), PT_TERM_GRAM, at, at + 3);
}

static bool is_in_word(const char *at, bool first)
{
    return g_ascii_isalnum(*at) || *at == '_' || *at & 0x80 ||
           (!first && *at == '.' && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1]));
}

/* A space of no break, a dash or a typographic quote. */
static size_t wide_separator_length(const char *at)
{
    return at[0] == '\xC2' && at[1] ? 2 : at[0] == '\xE2' && at[1] == '\x80' && at[2] ? 3 : 0;
}

static void read_line(Reader *reader, size_t at, size_t end)
{
    reader->previous = 0;
    while (at < end) {
        size_t start = at;
        while (at < end && is_in_word(reader->text + at, at == start) && !wide_separator_length(reader->text + at))
            at++;
        if (at > start)
            add_word(reader, start, at);
        else
            at += MAX(wide_separator_length(reader->text + at), 1);
    }
}

static bool is_error_line(const char *line, size_t length)
{
    static const char *const openings[] = {"at ", "File \"", "#0", "#1", "#2", "#3", "Caused by"};
    static const char *const words[] = {"Exception", "Error:", "error:", "error ", "ERROR", "SIG", "panic", "Assert"};
    size_t margin = MIN(strspn(line, " \t>"), length);
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
        if (g_str_has_prefix(line + margin, openings[i]))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (memmem(line, length, words[i], strlen(words[i])))
            return true;
    return false;
}

/* A stable radix sort, so that a term's first use stays first. It ends where it began. */
static void sort_by_hash(PtTerm *uses, PtTerm *spare, size_t count)
{
    for (unsigned shift = 0; shift < 32; shift += 8) {
        size_t starts[257] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(uses[i].hash >> shift & 255) + 1]++;
        for (size_t digit = 0; digit < 256; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++)
            spare[starts[uses[i].hash >> shift & 255]++] = uses[i];
        PtTerm *sorted = spare;
        spare = uses;
        uses = sorted;
    }
}

static PtTerms *join_uses(const PtTerm *uses, size_t count)
{
    PtTerms *terms = g_malloc(sizeof *terms + count * sizeof *uses);
    terms->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!i || uses[i].hash != uses[i - 1].hash) {
            terms->items[terms->count++] = uses[i];
            continue;
        }
        PtTerm *term = &terms->items[terms->count - 1];
        term->in_title = (uint8_t)MIN(term->in_title + uses[i].in_title, UINT8_MAX);
        term->in_body = (uint8_t)MIN(term->in_body + uses[i].in_body, UINT8_MAX);
        term->in_errors = (uint8_t)MIN(term->in_errors + uses[i].in_errors, UINT8_MAX);
    }
    return g_realloc(terms, sizeof *terms + terms->count * sizeof *uses);
}

PtTerms *pt_terms_new(const PtDefect *defect)
{
    size_t title = strnlen(defect->title, TITLE_BYTES), body = strnlen(defect->description, BODY_BYTES);
    size_t room = 3 * title + 2 * body + 4; /* a byte gives at most a gram, and a word or part with its pair */
    g_autofree PtTerm *uses = g_new(PtTerm, 2 * room);
    Reader reader = {.uses = uses, .text = defect->title, .place.in_title = 1};
    read_line(&reader, 0, title);

    reader.text = defect->description;
    for (size_t start = 0, end; start < body; start = end + 1) {
        const char *line_end = memchr(reader.text + start, '\n', body - start);
        end = line_end ? (size_t)(line_end - reader.text) : body;
        reader.place = (PtTerm){.in_body = 1, .in_errors = is_error_line(reader.text + start, end - start)};
        read_line(&reader, start, end);
    }
    sort_by_hash(uses, uses + room, reader.count);
    return join_uses(uses, reader.count);
}

char *pt_term_text(const PtTerm *term, const PtDefect *defect)
{
    return g_utf8_make_valid((term->in_title ? defect->title : defect->description) + term->start, term->length);
}
