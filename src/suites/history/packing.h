/* The pieces that stored builds and memories are made of. */
#pragma once

#include "base/bytes.h"

/* One zstd frame with a checksum. */
GBytes *pt_pack(const GByteArray *bytes);
/* NULL if the frame is damaged. */
GBytes *pt_unpack(const void *data, size_t size);

/* Text with its NUL, so that reading lends it in place. NULL and "" are the same, and read as NULL. */
void pt_put_text(GByteArray *out, const char *text);
const char *pt_get_text(PtReader *in);
