/* The bytes of a file or stream: plain, gzip, zstd or UTF-16, told apart by content. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct PtSource PtSource;

/* "-" is standard input. `kind`, such as "log", is a literal for messages. */
PtSource *pt_source_open(const char *path, const char *kind, GError **error);
PtSource *pt_source_open_bytes(const char *name, GBytes *bytes, const char *kind);
void pt_source_free(PtSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtSource, pt_source_free)

/* Lends the next block of text until the next call; `*size` is 0 at the end. */
bool pt_source_read(PtSource *source, const char **bytes, size_t *size, GError **error);
