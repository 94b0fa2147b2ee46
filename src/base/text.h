/* Makes text that others wrote safe to repeat on a terminal or in a CI log. */
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

/* Appends `text` (`length` -1: up to its NUL) as one line of valid UTF-8 that cannot act as a
 * terminal escape, reorder its neighbours or give a CI system a command, wherever in a line it is
 * put. Tabs and line breaks become spaces. Unless `width` is 0, text that needs more terminal
 * columns than that is cut and ends in "…". Redact first: a cut secret is no longer recognised. */
void pt_text_append_safe(GString *out, const char *text, gssize length, size_t width);

/* The same as a new string, owned by the caller. */
char *pt_text_safe(const char *text, gssize length, size_t width);

/* The first part of that alone: drops escapes, and control and format characters, which include those that reorder
 * text. */
void pt_text_append_printable(GString *out, const char *text, size_t length);

/* The terminal columns that valid UTF-8 takes. */
size_t pt_text_width(const char *text, gssize length);

/* The length of the terminal escape sequence that starts with the ESC at `text`: at least 1, at
 * most `length`. A Jenkins console note counts as one sequence. */
size_t pt_text_escape_length(const char *text, size_t length);

/* The number of LFs. */
int64_t pt_count_line_ends(const char *text, size_t size);

/* For a GHashTable of long texts, on which g_str_hash is several times slower. */
guint pt_text_hash(const void *text);
