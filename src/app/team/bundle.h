/* The body of a request or a reply: one zstd frame, which starts with a mark and the protocol's version. */
#pragma once

#include "base/bytes.h"

enum {
    PT_MOST_BUNDLE_BYTES = 256 << 20, /* unpacked */
    PT_MOST_PUSHED_UNITS = 4096,
};

GByteArray *pt_bundle_new(void);
GBytes *pt_bundle_pack(const GByteArray *bundle);

/* What follows the version. PT_ERROR_LIMIT past `most` bytes, before anything is unpacked; else PT_ERROR_INPUT. */
GBytes *pt_bundle_unpack(const void *frame, size_t size, size_t most, GError **error);

/* Sets the error for a bundle that cannot be read, and returns false. */
bool pt_bundle_damaged(GError **error);
