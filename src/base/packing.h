/* Blobs as one zstd frame each, with a checksum. */
#pragma once

#include <glib.h>

GBytes *pt_pack(const void *data, size_t size);

/* NULL if the frame is damaged, or holds more than `most` bytes. */
GBytes *pt_unpack(const void *frame, size_t size, size_t most);
