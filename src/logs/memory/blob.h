/* The frame of the summary and memory blobs: a tag, a version, a checksum, then a head and an array as they lie in
 * memory, so that loading is a copy. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    const char *name; /* for messages */
    uint32_t tag, version;
    size_t head_size, entry_size, entry_limit;
} PtBlobLayout;

GBytes *pt_blob_encode(const PtBlobLayout *layout, const void *head, const void *entries, size_t count);

/* Fills `head` and `count`, and returns a copy of the entries (never NULL on success) for the caller to free. */
void *pt_blob_decode(const PtBlobLayout *layout, GBytes *blob, void *head, size_t *count, GError **error);
