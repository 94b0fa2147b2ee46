/* Binary blobs: little-endian numbers and LEB128 varints, written to a GByteArray and read back with bounds checks. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

void pt_put_u8(GByteArray *out, uint8_t value);
void pt_put_u16(GByteArray *out, uint16_t value);
void pt_put_u32(GByteArray *out, uint32_t value);
void pt_put_u64(GByteArray *out, uint64_t value);
void pt_put_f32(GByteArray *out, float value);
void pt_put_f64(GByteArray *out, double value);
void pt_put_varint(GByteArray *out, uint64_t value);
void pt_put_svarint(GByteArray *out, int64_t value);               /* zigzag */
void pt_put_block(GByteArray *out, const void *data, size_t size); /* a varint size, then the bytes */
void pt_put_string(GByteArray *out, const char *text);             /* a block, without the NUL */

/* A read past the end sets `failed` and gives zeros from then on, so one check after many reads is enough. */
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} PtReader;

PtReader pt_reader(const void *data, size_t size);
PtReader pt_reader_of_bytes(GBytes *bytes);

/* Marks the input as bad, for a value that is in bounds but makes no sense. */
static inline void pt_reader_fail(PtReader *in)
{
    in->failed = true;
    in->at = in->end;
}

static inline size_t pt_reader_left(const PtReader *in)
{
    return (size_t)(in->end - in->at);
}

/* True when every read succeeded and nothing is left over. */
static inline bool pt_reader_done(const PtReader *in)
{
    return !in->failed && in->at == in->end;
}

/* Lends the next `size` bytes, or gives NULL. */
static inline const uint8_t *pt_get_raw(PtReader *in, size_t size)
{
    if (size > pt_reader_left(in)) {
        pt_reader_fail(in);
        return NULL;
    }
    in->at += size;
    return in->at - size;
}

static inline uint8_t pt_get_u8(PtReader *in)
{
    const uint8_t *raw = pt_get_raw(in, 1);
    return raw ? *raw : 0;
}

uint16_t pt_get_u16(PtReader *in);
uint32_t pt_get_u32(PtReader *in);
uint64_t pt_get_u64(PtReader *in);
float pt_get_f32(PtReader *in);
double pt_get_f64(PtReader *in);
uint64_t pt_get_varint(PtReader *in);
int64_t pt_get_svarint(PtReader *in);

/* A varint that must be less than `limit`: an index or an enum. */
uint64_t pt_get_index(PtReader *in, uint64_t limit);

/* A varint count of items that each take at least `item_size` of the bytes left, so it is safe to allocate by. */
size_t pt_get_count(PtReader *in, size_t item_size);

/* A reader over the next block; it has failed if `in` has. */
PtReader pt_get_block(PtReader *in);

/* Returns a string owned by the caller; it is empty after a failure. */
char *pt_get_string(PtReader *in);

/* Text with its NUL, so that reading lends it in place. NULL and "" are the same, and read as NULL. */
void pt_put_text(GByteArray *out, const char *text);
const char *pt_get_text(PtReader *in);
