#include "base/secrets/finder.h"

#include "base/compare.h"
#include "base/secrets/names.h"
#include "base/secrets/shapes.h"
#include "base/simd/simd.h"

/* Shorter lines of a value with several, and shorter encodings, are found in ordinary text. */
#define PART_MIN_BYTES 8
/* A longer value is known piece by piece, so that each fits in what the redactor holds back. */
#define PIECE_BYTES 2048
/* A job can print ::add-mask:: without end. Past this no value is learnt, so all text is hidden. */
#define KNOWN_MAX_BYTES ((size_t)16 * 1024 * 1024)
#define KNOWN_OVERHEAD_BYTES 64
#define KEY_ROW_MIN_BYTES 40
#define KEY_HEADER_MAX_BYTES 48
#define MARK_CHUNK_BYTES 4096

enum {
    TAG_KNOWN,
    TAG_ADD_MASK,
    TAG_PRIVATE_KEY,
    TAG_FIRST_SHAPE
};

struct PtSecretFinder {
    PtLiterals *literals;
    GHashTable *known; /* owns the strings that `literals` borrows */
    size_t known_bytes;
    const PtSimd *simd;
    PtByteSet at_sign;
};

typedef struct {
    PtSlice text;
    PtSecretSearch *search;
    const char *shapes_from; /* shapes before this lie in a secret that is already found */
    bool stopped;            /* the rest of the last line is hidden */
} Walk;

static void add_form(PtSecretFinder *finder, PtSlice form, size_t min_length)
{
    if (pt_slice_length(form) < min_length)
        return;
    size_t length = MIN(pt_slice_length(form), PIECE_BYTES);
    for (const char *at = form.at; at < form.end && finder->known_bytes < KNOWN_MAX_BYTES; at += length) {
        g_autofree char *piece = g_strndup(MIN(at, form.end - length), length);
        if (g_hash_table_contains(finder->known, piece))
            continue;
        pt_literals_add(finder->literals, piece, false, TAG_KNOWN);
        g_hash_table_add(finder->known, g_steal_pointer(&piece));
        finder->known_bytes += length + KNOWN_OVERHEAD_BYTES;
    }
}

static void add_encoded(PtSecretFinder *finder, const char *form)
{
    add_form(finder, pt_slice_of_text(form), PT_LITERAL_MIN_BYTES);
}

/* Inside longer data, such as "user:password", a value starts at one of three places in a group of
 * base64. The characters at its edges then depend on its neighbours too, and are left out. */
static void add_base64(PtSecretFinder *finder, const char *value)
{
    for (size_t shift = 0; shift < 3; shift++) {
        g_autofree char *shifted = g_strdup_printf("%*s%s", (int)shift, "", value);
        size_t length = strlen(shifted);
        g_autofree char *encoded = g_base64_encode((const guchar *)shifted, length);
        add_form(finder, (PtSlice){encoded + (shift * 8 + 5) / 6, encoded + length * 8 / 6}, PART_MIN_BYTES);
        if (!shift)
            add_form(finder, pt_slice_of_text(encoded), PART_MIN_BYTES);
    }
}

static bool is_key_header(const char *line)
{
    return (g_str_has_prefix(line, "-----BEGIN ") || g_str_has_prefix(line, "-----END ")) &&
           g_str_has_suffix(line, "-----") && strlen(line) <= KEY_HEADER_MAX_BYTES;
}

void pt_secret_finder_add(PtSecretFinder *finder, const char *value)
{
    g_autofree char *whole = g_strstrip(g_strdup(value));
    if (strlen(whole) < PT_LITERAL_MIN_BYTES || finder->known_bytes >= KNOWN_MAX_BYTES)
        return;
    g_auto(GStrv) lines = g_strsplit_set(whole, "\r\n", -1);
    for (char **line = lines; *line; line++) {
        g_strstrip(*line);
        /* A key's header stays, since it announces the rows of every other key too. */
        if (!is_key_header(*line))
            add_form(finder, pt_slice_of_text(*line), lines[1] ? PART_MIN_BYTES : PT_LITERAL_MIN_BYTES);
    }
    add_base64(finder, whole);
    g_autofree char *in_url = g_uri_escape_string(whole, NULL, FALSE);
    add_encoded(finder, in_url);
    g_autoptr(GString) in_form = g_string_new(in_url);
    g_string_replace(in_form, "%20", "+", 0);
    add_encoded(finder, in_form->str);
    g_autofree char *in_quotes = g_strescape(whole, NULL);
    add_encoded(finder, in_quotes);
}

/* Portent's own PORTENT_TOKEN_FILE and the like. A pipe is left unread, since it could be read only once. */
static void add_own_file(PtSecretFinder *finder, const char *name, const char *path)
{
    if (!g_str_has_prefix(name, "PORTENT_") || !g_str_has_suffix(name, "_FILE") ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autofree char *stem = g_strndup(name, strlen(name) - strlen("_FILE"));
    g_autofree char *value = NULL;
    if (g_file_get_contents(path, &value, NULL, NULL) && pt_variable_is_secret(stem, g_strstrip(value)))
        pt_secret_finder_add(finder, value);
}

static void add_variable(PtSecretFinder *finder, const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return;
    g_autofree char *name = g_strndup(assignment, (size_t)(equals - assignment));
    const char *value = equals + 1;
    if (pt_variable_is_secret(name, value))
        pt_secret_finder_add(finder, value);
    add_own_file(finder, name, value);
    const char *at_sign = strrchr(value, '@');
    PtSlice password = at_sign ? pt_url_secret((PtSlice){value, at_sign}, at_sign) : (PtSlice){0};
    if (pt_slice_length(password) >= PART_MIN_BYTES) {
        g_autofree char *copy = pt_slice_dup(password);
        pt_secret_finder_add(finder, copy);
    }
}

PtSecretFinder *pt_secret_finder_new(const char *const *environment)
{
    PtSecretFinder *finder = g_new0(PtSecretFinder, 1);
    finder->literals = pt_literals_new();
    finder->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    finder->simd = pt_simd_pick();
    pt_byte_set_init(&finder->at_sign, "@");
    pt_literals_add(finder->literals, "::add-mask::", true, TAG_ADD_MASK);
    pt_literals_add(finder->literals, "##[add-mask]", true, TAG_ADD_MASK);
    pt_literals_add(finder->literals, "PRIVATE KEY-----", false, TAG_PRIVATE_KEY);
    pt_literals_add(finder->literals, "PRIVATE KEY BLOCK-----", false, TAG_PRIVATE_KEY);
    pt_shapes_add(finder->literals, TAG_FIRST_SHAPE);
    for (; environment && *environment; environment++)
        add_variable(finder, *environment);
    return finder;
}

void pt_secret_finder_free(PtSecretFinder *finder)
{
    pt_literals_free(finder->literals);
    g_hash_table_unref(finder->known);
    g_free(finder);
}

static void add_span(PtSecretSearch *search, PtSlice span)
{
    if (span.at < span.end)
        g_array_append_val(search->spans, span);
}

/* Ends the search with the line that holds `from`, and returns the rest of that line. */
static PtSlice stop_after_line(Walk *walk, const char *from)
{
    const char *line_end = memchr(from, '\n', (size_t)(walk->search->end - from));
    if (line_end)
        walk->search->end = line_end + 1;
    PtSlice rest = {from, line_end ? line_end : walk->search->end};
    pt_slice_trim(&rest, "\r");
    walk->stopped = true;
    return rest;
}

static void note_private_key(Walk *walk, PtSlice match)
{
    PtSlice before = {match.at - MIN(match.at - walk->text.at, 32), match.at};
    while (before.at < before.end && !pt_slice_ends(before, "-----") && before.end[-1] != '\n')
        before.end--;
    if (!pt_slice_starts((PtSlice){before.end, match.at}, "BEGIN "))
        return;
    PtSlice rest = stop_after_line(walk, match.end);
    walk->search->opens_key = !pt_slice_ends(rest, "-----") && !pt_slice_find(rest, "-----END ");
    add_span(walk->search, rest);
}

static bool note_literal(size_t start, size_t end, unsigned tag, void *context)
{
    Walk *walk = context;
    PtSlice match = {walk->text.at + start, walk->text.at + end};
    if (match.at >= walk->search->end)
        return false;
    if (tag == TAG_KNOWN) {
        add_span(walk->search, match);
    } else if (walk->stopped) {
        return true;
    } else if (tag == TAG_ADD_MASK) {
        walk->search->mask = stop_after_line(walk, match.end);
        add_span(walk->search, walk->search->mask);
    } else if (tag == TAG_PRIVATE_KEY) {
        note_private_key(walk, match);
    } else if (match.at >= walk->shapes_from) {
        PtSlice secret = pt_shape_secret(tag - TAG_FIRST_SHAPE, walk->text, match);
        add_span(walk->search, secret);
        if (secret.at < secret.end)
            walk->shapes_from = secret.end;
    }
    return true;
}

static void find_url_secrets(const PtSecretFinder *finder, PtSlice text, PtSecretSearch *search)
{
    for (size_t chunk = 0; chunk < pt_slice_length(text); chunk += MARK_CHUNK_BYTES) {
        uint64_t bits[MARK_CHUNK_BYTES / PT_SIMD_BLOCK];
        size_t size = MIN(pt_slice_length(text) - chunk, MARK_CHUNK_BYTES);
        pt_simd_mark(finder->simd, &finder->at_sign, 1, text.at + chunk, size, (uint64_t *[]){bits});
        PtBitCursor at_signs = pt_bit_cursor(bits, pt_simd_blocks(size));
        for (size_t at; pt_bit_cursor_next(&at_signs, &at);)
            add_span(search, pt_url_secret(text, text.at + chunk + at));
    }
}

/* A key's rows are long runs of base64 but for the last, which is a whole number of groups and
 * ends its line. A timestamp or another stage's line may come between, and stays. */
static void find_key_rows(PtSlice line, PtKeyPlace place, PtSecretSearch *search)
{
    pt_slice_trim(&line, " \r\n");
    for (PtSlice rest = line; rest.at < rest.end;) {
        PtSlice run = pt_slice_take_base64(&rest);
        size_t length = pt_slice_length(run);
        search->has_key_row |= length >= KEY_ROW_MIN_BYTES;
        if (length >= KEY_ROW_MIN_BYTES || (place == PT_AFTER_KEY_ROW && length % 4 == 0 && run.end == line.end))
            add_span(search, run);
        rest.at += length == 0;
    }
}

static void hide_every_line(PtSlice text, PtSecretSearch *search)
{
    while (text.at < text.end) {
        const char *line_end = memchr(text.at, '\n', pt_slice_length(text));
        add_span(search, (PtSlice){text.at, line_end ? line_end : text.end});
        text.at = line_end ? line_end + 1 : text.end;
    }
}

static int compare_spans(const void *left, const void *right)
{
    const PtSlice *a = left;
    const PtSlice *b = right;
    return PT_COMPARE(a->at, b->at);
}

static void merge_spans(GArray *spans)
{
    g_array_sort(spans, compare_spans);
    guint count = 0;
    for (guint i = 0; i < spans->len; i++) {
        PtSlice span = g_array_index(spans, PtSlice, i);
        PtSlice *last = count ? &g_array_index(spans, PtSlice, count - 1) : NULL;
        if (last && span.at <= last->end)
            last->end = MAX(last->end, span.end);
        else
            g_array_index(spans, PtSlice, count++) = span;
    }
    g_array_set_size(spans, count);
}

void pt_secret_finder_search(const PtSecretFinder *finder, PtSlice text, PtKeyPlace place, PtSecretSearch *search)
{
    *search = (PtSecretSearch){.spans = g_array_set_size(search->spans, 0), .end = text.end};
    if (finder->known_bytes >= KNOWN_MAX_BYTES) {
        hide_every_line(text, search);
        return;
    }
    Walk walk = {text, search, text.at, false};
    pt_literals_find(finder->literals, text.at, pt_slice_length(text), note_literal, &walk);
    text.end = search->end;
    find_url_secrets(finder, text, search);
    if (place != PT_OUTSIDE_KEY)
        find_key_rows(text, place, search);
    merge_spans(search->spans);
}

size_t pt_secret_finder_begun(const PtSecretFinder *finder, PtSlice text)
{
    size_t longest = PT_LITERAL_MIN_BYTES - 1;
    GHashTableIter values;
    g_hash_table_iter_init(&values, finder->known);
    for (gpointer value; g_hash_table_iter_next(&values, &value, NULL);)
        for (size_t length = MIN(strlen(value), pt_slice_length(text)); length > longest; length--)
            if (memcmp(text.end - length, value, length) == 0)
                longest = length;
    return longest < PT_LITERAL_MIN_BYTES ? 0 : longest;
}
