/* A cursor over borrowed text, for the small parsers of the line path. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *at;
    const char *end;
} PtSlice;

static inline size_t pt_slice_length(PtSlice slice)
{
    return (size_t)(slice.end - slice.at);
}

static inline PtSlice pt_slice_of(const GString *text)
{
    return (PtSlice){text->str, text->str + text->len};
}

/* NULL gives an empty slice. */
static inline PtSlice pt_slice_of_text(const char *text)
{
    return text ? (PtSlice){text, text + strlen(text)} : (PtSlice){0};
}

static inline char *pt_slice_dup(PtSlice slice)
{
    return g_strndup(slice.at, pt_slice_length(slice));
}

/* The byte `index` places on, or NUL past the end. */
static inline char pt_slice_peek(PtSlice slice, size_t index)
{
    return index < pt_slice_length(slice) ? slice.at[index] : (char)'\0';
}

static inline bool pt_slice_equals(PtSlice slice, const char *word)
{
    return pt_slice_length(slice) == strlen(word) && memcmp(slice.at, word, strlen(word)) == 0;
}

static inline bool pt_slice_starts(PtSlice slice, const char *prefix)
{
    size_t length = strlen(prefix);
    return pt_slice_length(slice) >= length && memcmp(slice.at, prefix, length) == 0;
}

static inline bool pt_slice_ends(PtSlice slice, const char *suffix)
{
    size_t length = strlen(suffix);
    return pt_slice_length(slice) >= length && memcmp(slice.end - length, suffix, length) == 0;
}

/* Moves past `prefix` if the slice starts with it. */
static inline bool pt_slice_take(PtSlice *slice, const char *prefix)
{
    if (!pt_slice_starts(*slice, prefix))
        return false;
    slice->at += strlen(prefix);
    return true;
}

/* Where `needle` first stands in the slice, or NULL. */
static inline const char *pt_slice_find(PtSlice slice, const char *needle)
{
    return memmem(slice.at, pt_slice_length(slice), needle, strlen(needle));
}

static inline bool pt_is_one_of(char byte, const char *members)
{
    size_t count = strlen(members);
    bool found = false;
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        found |= members[i] == byte;
    return found;
}

/* Moves past leading `members`; returns how many there were. */
static inline size_t pt_slice_skip(PtSlice *slice, const char *members)
{
    const char *start = slice->at;
    while (slice->at < slice->end && pt_is_one_of(*slice->at, members))
        slice->at++;
    return (size_t)(slice->at - start);
}

/* Drops trailing `members`; returns how many there were. */
static inline size_t pt_slice_trim(PtSlice *slice, const char *members)
{
    const char *end = slice->end;
    while (slice->end > slice->at && pt_is_one_of(slice->end[-1], members))
        slice->end--;
    return (size_t)(end - slice->end);
}

/* Moves past leading bytes of the given GAsciiType classes, and returns them. */
static inline PtSlice pt_slice_take_run(PtSlice *slice, unsigned classes)
{
    PtSlice run = {slice->at, slice->at};
    while (run.end < slice->end && (g_ascii_table[(guchar)*run.end] & classes))
        run.end++;
    slice->at = run.end;
    return run;
}

/* The same from the other end. */
static inline PtSlice pt_slice_take_last_run(PtSlice *slice, unsigned classes)
{
    PtSlice run = {slice->end, slice->end};
    while (run.at > slice->at && (g_ascii_table[(guchar)run.at[-1]] & classes))
        run.at--;
    slice->end = run.at;
    return run;
}

/* Whether the slice is `word`, in any letter case. */
static inline bool pt_slice_is(PtSlice slice, const char *word)
{
    size_t length = strlen(word);
    return pt_slice_length(slice) == length && g_ascii_strncasecmp(slice.at, word, length) == 0;
}

/* Whether the slice is one of `words`, which ends with NULL, in any letter case. */
static inline bool pt_slice_is_any(PtSlice slice, const char *const *words)
{
    while (*words && !pt_slice_is(slice, *words))
        words++;
    return *words != NULL;
}
