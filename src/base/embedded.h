/* Files built into the program: built-in models, migrations and page assets. tools/list-sources picks them. */
#pragma once

#include <glib.h>

typedef struct {
    const char *path;  /* from the top of the source tree, such as "models/live.model" */
    const char *start; /* aligned to 64 bytes */
    const char *end;   /* points at a NUL, so text files are C strings */
} PtEmbeddedFile;

/* Every embedded file, sorted by path and ended by an entry whose path is NULL. */
const PtEmbeddedFile *pt_embedded_files(void);

/* Returns the file at `path`, or NULL if the program holds none. */
const PtEmbeddedFile *pt_embedded_find(const char *path);

/* The same as bytes that the caller owns; nothing is copied. */
GBytes *pt_embedded_bytes(const char *path);
