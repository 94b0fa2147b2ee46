/* Whole files in and out, with messages that name the file, its kind and the remedy. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What a pipe may carry where all of it must be held. */
#define PT_MAX_PIPED_BYTES ((size_t)1 << 30)

/* Reads `path` as a PtSource does, and drops a byte order mark. More than `most` bytes are refused. */
GString *pt_file_read(const char *path, const char *kind, size_t most, GError **error);

/* A plain file is replaced in one step, so a failure leaves it as it was. */
bool pt_file_write(const char *path, const void *bytes, size_t size, GError **error);

/* A descriptor of a new temporary file that has no name, so that nothing of it outlives the process; or -1. */
int pt_file_open_nameless(GError **error);

/* The names in a folder, sorted by their bytes. */
GPtrArray *pt_folder_list(const char *folder, GError **error);
