#include "suites/history/packing.h"

#include <zstd.h>

static void free_packer(void *context)
{
    ZSTD_freeCCtx(context);
}

/* Kept per thread: making one asks the processor for its features, which costs more than packing a small report. */
static ZSTD_CCtx *packer(void)
{
    static GPrivate kept = G_PRIVATE_INIT(free_packer);
    if (!g_private_get(&kept))
        g_private_set(&kept, ZSTD_createCCtx());
    return g_private_get(&kept);
}

GBytes *pt_pack(const GByteArray *bytes)
{
    size_t room = ZSTD_compressBound(bytes->len);
    void *frame = g_malloc(room);
    ZSTD_CCtx *context = packer();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(context, frame, room, bytes->data, bytes->len);
    g_assert(!ZSTD_isError(size));
    return g_bytes_new_take(g_realloc(frame, size), size);
}

GBytes *pt_unpack(const void *data, size_t size)
{
    unsigned long long length = ZSTD_getFrameContentSize(data, size);
    g_autofree void *bytes = length < G_MAXUINT ? g_try_malloc(length) : NULL;
    if (!bytes || ZSTD_decompress(bytes, length, data, size) != length)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), length);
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
