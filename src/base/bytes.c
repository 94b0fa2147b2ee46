#include "base/bytes.h"

#include <string.h>

void pt_put_u8(GByteArray *out, uint8_t value)
{
    g_byte_array_append(out, &value, 1);
}

void pt_put_u16(GByteArray *out, uint16_t value)
{
    uint16_t little = GUINT16_TO_LE(value);
    g_byte_array_append(out, (const uint8_t *)&little, sizeof little);
}

void pt_put_u32(GByteArray *out, uint32_t value)
{
    uint32_t little = GUINT32_TO_LE(value);
    g_byte_array_append(out, (const uint8_t *)&little, sizeof little);
}

void pt_put_u64(GByteArray *out, uint64_t value)
{
    uint64_t little = GUINT64_TO_LE(value);
    g_byte_array_append(out, (const uint8_t *)&little, sizeof little);
}

void pt_put_f32(GByteArray *out, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    pt_put_u32(out, bits);
}

void pt_put_f64(GByteArray *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    pt_put_u64(out, bits);
}

void pt_put_varint(GByteArray *out, uint64_t value)
{
    uint8_t encoded[10];
    unsigned size = 0;
    for (; value >= 0x80; value >>= 7)
        encoded[size++] = (uint8_t)(value | 0x80);
    encoded[size++] = (uint8_t)value;
    g_byte_array_append(out, encoded, size);
}

void pt_put_svarint(GByteArray *out, int64_t value)
{
    pt_put_varint(out, ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0));
}

void pt_put_block(GByteArray *out, const void *data, size_t size)
{
    g_assert(size <= G_MAXUINT);
    pt_put_varint(out, size);
    if (size > 0)
        g_byte_array_append(out, data, (guint)size);
}

void pt_put_string(GByteArray *out, const char *text)
{
    pt_put_block(out, text, strlen(text));
}

PtReader pt_reader(const void *data, size_t size)
{
    const uint8_t *start = data ? data : (const void *)"";
    return (PtReader){.at = start, .end = start + (data ? size : 0)};
}

PtReader pt_reader_of_bytes(GBytes *bytes)
{
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    return pt_reader(data, size);
}

static inline uint64_t get_little(PtReader *in, size_t size)
{
    uint64_t little = 0;
    const uint8_t *raw = pt_get_raw(in, size);
    if (raw)
        memcpy(&little, raw, size);
    return GUINT64_FROM_LE(little);
}

uint16_t pt_get_u16(PtReader *in)
{
    return (uint16_t)get_little(in, 2);
}

uint32_t pt_get_u32(PtReader *in)
{
    return (uint32_t)get_little(in, 4);
}

uint64_t pt_get_u64(PtReader *in)
{
    return get_little(in, 8);
}

float pt_get_f32(PtReader *in)
{
    uint32_t bits = pt_get_u32(in);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double pt_get_f64(PtReader *in)
{
    uint64_t bits = pt_get_u64(in);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t pt_get_varint(PtReader *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        uint8_t byte = *in->at++;
        if (shift == 63 && byte > 1)
            break;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    pt_reader_fail(in);
    return 0;
}

int64_t pt_get_svarint(PtReader *in)
{
    uint64_t zigzag = pt_get_varint(in);
    return (int64_t)((zigzag >> 1) ^ (zigzag & 1 ? UINT64_MAX : 0));
}

uint64_t pt_get_index(PtReader *in, uint64_t limit)
{
    uint64_t index = pt_get_varint(in);
    if (index < limit)
        return index;
    pt_reader_fail(in);
    return 0;
}

size_t pt_get_count(PtReader *in, size_t item_size)
{
    uint64_t count = pt_get_varint(in);
    if (count <= pt_reader_left(in) / item_size)
        return (size_t)count;
    pt_reader_fail(in);
    return 0;
}

PtReader pt_get_block(PtReader *in)
{
    size_t size = pt_get_count(in, 1);
    PtReader block = pt_reader(pt_get_raw(in, size), size);
    block.failed = in->failed;
    return block;
}

char *pt_get_string(PtReader *in)
{
    PtReader block = pt_get_block(in);
    return g_strndup((const char *)block.at, pt_reader_left(&block));
}

void pt_put_text(GByteArray *out, const char *text)
{
    g_byte_array_append(out, (const guint8 *)(text ? text : ""), (guint)(text ? strlen(text) : 0) + 1);
}

const char *pt_get_text(PtReader *in)
{
    size_t left = pt_reader_left(in);
    size_t length = left ? strnlen((const char *)in->at, left) : 0;
    const char *text = (const char *)pt_get_raw(in, length + 1);
    return length ? text : NULL;
}
