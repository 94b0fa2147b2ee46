/* Finds many fixed strings in one pass over a text. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

#define PT_LITERAL_MIN_BYTES 4

typedef struct PtLiterals PtLiterals;

/* Told that the literal added with `tag` is at [start, end); returns whether to go on. */
typedef bool (*PtLiteralSink)(size_t start, size_t end, unsigned tag, void *context);

PtLiterals *pt_literals_new(void);
void pt_literals_free(PtLiterals *literals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtLiterals, pt_literals_free)

/* `literal` has at least PT_LITERAL_MIN_BYTES, is in lower case if `any_case`, and must outlive
 * `literals`. */
void pt_literals_add(PtLiterals *literals, const char *literal, bool any_case, unsigned tag);

/* Reports every match, overlapping ones too. Matches that do not overlap come in order. */
void pt_literals_find(const PtLiterals *literals, const char *text, size_t size, PtLiteralSink sink, void *context);
