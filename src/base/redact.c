/* Searches a window of whole lines at a time; a window without a secret is handed on uncopied. An
 * unfinished line waits in `held`. If it fills that, its older part is handed on, and the rest stays
 * so that a secret across the cut is still seen whole. */
#include "base/redact.h"

#include "base/secrets/finder.h"

#define WINDOW_BYTES ((size_t)128 * 1024)
/* Of an over-long line: how much waits for what follows, and how much that is already handed on
 * stays for the sake of what it announces. */
#define WAITING_BYTES ((size_t)16 * 1024)
#define CONTEXT_BYTES ((size_t)2 * 1024)
/* A private key has ended, even without its footer, after this many lines that are no row of it. */
#define KEY_PATIENCE_LINES 8

typedef struct {
    size_t handed;      /* leading bytes of `held` that are already handed on */
    size_t secret_left; /* the bytes after them that belong to a secret which they began */
} Position;

struct PtRedactor {
    PtSecretFinder *finder;
    bool owns_finder;
    PtMaskSink on_mask;
    void *on_mask_context;
    PtSecretSearch search;
    PtKeyPlace key_place;
    unsigned key_patience;
    Position position;
    GString *held;
    GString *out;
};

static PtRedactor *redactor_new(PtSecretFinder *finder, bool owns_finder)
{
    PtRedactor *redactor = g_new0(PtRedactor, 1);
    redactor->finder = finder;
    redactor->owns_finder = owns_finder;
    redactor->search.spans = g_array_new(FALSE, FALSE, sizeof(PtSlice));
    redactor->held = g_string_new(NULL);
    redactor->out = g_string_new(NULL);
    return redactor;
}

PtRedactor *pt_redactor_new(const char *const *environment)
{
    return redactor_new(pt_secret_finder_new(environment), true);
}

PtRedactor *pt_redactor_new_from_environment(void)
{
    g_auto(GStrv) environment = g_get_environ();
    return pt_redactor_new((const char *const *)environment);
}

PtRedactor *pt_redactor_new_sibling(PtRedactor *first)
{
    PtRedactor *sibling = redactor_new(first->finder, false);
    pt_redactor_on_mask(sibling, first->on_mask, first->on_mask_context);
    return sibling;
}

void pt_redactor_on_mask(PtRedactor *redactor, PtMaskSink sink, void *context)
{
    redactor->on_mask = sink;
    redactor->on_mask_context = context;
}

void pt_redactor_free(PtRedactor *redactor)
{
    if (!redactor)
        return;
    if (redactor->owns_finder)
        pt_secret_finder_free(redactor->finder);
    g_array_unref(redactor->search.spans);
    g_string_free(redactor->held, TRUE);
    g_string_free(redactor->out, TRUE);
    g_free(redactor);
}

void pt_redactor_add_secret(PtRedactor *redactor, const char *value)
{
    pt_secret_finder_add(redactor->finder, value);
}

static void learn_mask(PtRedactor *redactor, PtSlice mask)
{
    /* A shell's trace quotes the command. A script's echo shows only the variable's name. */
    pt_slice_trim(&mask, "\"' ");
    if (pt_slice_starts(mask, "${") || (pt_slice_starts(mask, "$") && pt_slice_find(mask, "\x1b")))
        return;
    g_autoptr(GString) value = g_string_new_len(mask.at, (gssize)pt_slice_length(mask));
    g_string_replace(value, "%0D", "\r", 0);
    g_string_replace(value, "%0A", "\n", 0);
    g_string_replace(value, "%25", "%", 0);
    pt_secret_finder_add(redactor->finder, value->str);
    g_autofree char *as_printed = pt_slice_dup(mask);
    pt_secret_finder_add(redactor->finder, as_printed);
    if (redactor->on_mask) {
        redactor->on_mask(value->str, redactor->on_mask_context);
        redactor->on_mask(as_printed, redactor->on_mask_context);
    }
}

/* Carries what the last search found in `text` over to the lines after it. */
static void learn(PtRedactor *redactor, PtSlice text)
{
    const PtSecretSearch *search = &redactor->search;
    if (search->mask.at < search->mask.end)
        learn_mask(redactor, search->mask);
    if (search->opens_key || search->has_key_row) {
        redactor->key_place = search->has_key_row ? PT_AFTER_KEY_ROW : PT_AFTER_KEY_HEADER;
        redactor->key_patience = KEY_PATIENCE_LINES;
    } else if (redactor->key_place != PT_OUTSIDE_KEY &&
               (pt_slice_find(text, "-----END ") || --redactor->key_patience == 0)) {
        redactor->key_place = PT_OUTSIDE_KEY;
    }
}

/* Returns `text` with the last search's secrets replaced, valid until the next call. */
static PtSlice without_secrets(PtRedactor *redactor, PtSlice text, bool starts_in_secret)
{
    const GArray *spans = redactor->search.spans;
    if (!spans->len)
        return text;
    GString *out = g_string_truncate(redactor->out, 0);
    const char *at = text.at;
    for (guint i = 0; i < spans->len; i++) {
        PtSlice span = g_array_index(spans, PtSlice, i);
        if (span.end <= at || span.at >= text.end)
            continue;
        if (span.at > at)
            g_string_append_len(out, at, span.at - at);
        if (span.at > text.at || !starts_in_secret)
            g_string_append(out, PT_REDACTED);
        at = MIN(span.end, text.end);
    }
    g_string_append_len(out, at, text.end - at);
    return pt_slice_of(out);
}

static void hand_on(PtSlice text, PtByteSink sink, void *context)
{
    if (text.at < text.end)
        sink(text.at, pt_slice_length(text), context);
}

/* `text` is whole lines, though the last may lack its LF. */
static void redact_lines(PtRedactor *redactor, PtSlice text, PtByteSink sink, void *context)
{
    while (text.at < text.end) {
        bool in_key = redactor->key_place != PT_OUTSIDE_KEY;
        const char *line_end = in_key ? memchr(text.at, '\n', pt_slice_length(text)) : NULL;
        PtSlice part = {text.at, line_end ? line_end + 1 : text.end};
        pt_secret_finder_search(redactor->finder, part, redactor->key_place, &redactor->search);
        text.at = part.end = redactor->search.end;
        learn(redactor, part);
        hand_on(without_secrets(redactor, part, false), sink, context);
    }
}

/* Searches the held line, and returns the part of it that is not yet handed on. */
static PtSlice search_held(PtRedactor *redactor)
{
    const Position *position = &redactor->position;
    PtSlice text = pt_slice_of(redactor->held);
    pt_secret_finder_search(redactor->finder, text, redactor->key_place, &redactor->search);
    text.at += position->handed;
    if (position->secret_left) { /* what announced it may be gone */
        PtSlice rest = {text.at + position->secret_left, text.end};
        if (position->secret_left == WAITING_BYTES) /* its end was not in sight */
            pt_slice_take_run(&rest, G_ASCII_GRAPH);
        PtSlice secret = {text.at, rest.at};
        g_array_prepend_val(redactor->search.spans, secret);
    }
    return text;
}

static void release_held(PtRedactor *redactor, PtByteSink sink, void *context)
{
    PtSlice text = search_held(redactor);
    learn(redactor, text);
    hand_on(without_secrets(redactor, text, redactor->position.secret_left > 0), sink, context);
    redactor->position = (Position){0};
    g_string_truncate(redactor->held, 0);
}

/* Runs only when `held` is full, so its effect does not depend on the sizes of the blocks. */
static void release_older_part(PtRedactor *redactor, PtByteSink sink, void *context)
{
    Position *position = &redactor->position;
    PtSlice text = search_held(redactor);
    learn(redactor, text);
    text.end -= WAITING_BYTES;
    hand_on(without_secrets(redactor, text, position->secret_left > 0), sink, context);
    position->secret_left = 0;
    for (guint i = 0; i < redactor->search.spans->len; i++) {
        PtSlice span = g_array_index(redactor->search.spans, PtSlice, i);
        if (span.at < text.end && span.end > text.end)
            position->secret_left = MAX(position->secret_left, (size_t)(span.end - text.end));
    }
    position->handed = CONTEXT_BYTES;
    g_string_erase(redactor->held, 0, WINDOW_BYTES - WAITING_BYTES - CONTEXT_BYTES);
}

void pt_redactor_feed(PtRedactor *redactor, const void *bytes, size_t size, PtByteSink sink, void *context)
{
    const char *at = bytes;
    GString *held = redactor->held;
    while (size) {
        if (held->len == WINDOW_BYTES)
            release_older_part(redactor, sink, context);
        size_t room = MIN(size, WINDOW_BYTES - held->len);
        const char *line_end = held->len ? memchr(at, '\n', room) : memrchr(at, '\n', room);
        size_t count = line_end ? (size_t)(line_end + 1 - at) : room;
        if (line_end && !held->len) {
            redact_lines(redactor, (PtSlice){at, at + count}, sink, context);
        } else {
            g_string_append_len(held, at, (gssize)count);
            if (line_end)
                release_held(redactor, sink, context);
        }
        at += count;
        size -= count;
    }
}

void pt_redactor_finish(PtRedactor *redactor, PtByteSink sink, void *context)
{
    release_held(redactor, sink, context);
    redactor->key_place = PT_OUTSIDE_KEY;
}

const char *pt_redactor_peek(PtRedactor *redactor, size_t *size)
{
    PtSlice text = search_held(redactor);
    PtSlice begun = {text.end - pt_secret_finder_begun(redactor->finder, text), text.end};
    GArray *spans = redactor->search.spans;
    if (begun.at < begun.end) {
        while (spans->len && g_array_index(spans, PtSlice, spans->len - 1).at >= begun.at)
            g_array_set_size(spans, spans->len - 1);
        g_array_append_val(spans, begun);
    }
    text = without_secrets(redactor, text, redactor->position.secret_left > 0);
    *size = pt_slice_length(text);
    return text.at;
}

static void append_to_string(const char *bytes, size_t size, void *string)
{
    g_string_append_len(string, bytes, (gssize)size);
}

char *pt_redact(PtRedactor *redactor, const char *text, gssize length)
{
    g_autoptr(PtRedactor) once = pt_redactor_new_sibling(redactor);
    GString *out = g_string_new(NULL);
    pt_redactor_feed(once, text, length < 0 ? strlen(text) : (size_t)length, append_to_string, out);
    pt_redactor_finish(once, append_to_string, out);
    return g_string_free(out, FALSE);
}

void pt_redact_owned(PtRedactor *redactor, char **text)
{
    g_autofree char *plain = *text;
    *text = plain ? pt_redact(redactor, plain, -1) : NULL;
}
