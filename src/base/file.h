/* Whole files in and out, with messages that name the file, its kind and the remedy. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

/* What a pipe may carry where all of it must be held. */
#define PT_MAX_PIPED_BYTES ((size_t)1 << 30)

/* Reads `path` as a PtSource does, and drops a byte order mark. More than `most` bytes are refused. */
GString *pt_file_read(const char *path, const char *kind, size_t most, GError **error);

/* The bytes as they are, followed by a NUL; NULL unless it is a plain file of at most `most` bytes. */
GBytes *pt_file_read_plain(const char *path, size_t most);

/* A plain file is replaced in one step, so a failure leaves it as it was. */
bool pt_file_write(const char *path, const void *bytes, size_t size, GError **error);

/* A descriptor of a new temporary file that has no name, so that nothing of it outlives the process; or -1. */
int pt_file_open_nameless(GError **error);

/* The same as a stream, for text too large to hold in memory. */
FILE *pt_spool_open(GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* All that was written to it, mapped. The bytes outlive the stream. */
GBytes *pt_spool_map(FILE *spool, GError **error);

/* When a file last changed, in microseconds since 1970. */
static inline int64_t pt_file_time(const struct stat *status)
{
    return status->st_mtim.tv_sec * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000;
}

/* The names in a folder, sorted by their bytes. */
GPtrArray *pt_folder_list(const char *folder, GError **error);
