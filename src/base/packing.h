/* Blobs as one zstd frame each, with a checksum. */
#pragma once

#include <glib.h>

GBytes *pt_pack(const void *data, size_t size);

/* NULL if the frame is damaged, or holds more than `most` bytes. */
GBytes *pt_unpack(const void *frame, size_t size, size_t most);

/* Returns the size of what any zstd frame holds; 0 if it is damaged, or needs more than `room`. */
size_t pt_unpack_into(const void *frame, size_t size, void *buffer, size_t room);
