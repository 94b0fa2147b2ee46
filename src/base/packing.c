#include "base/packing.h"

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

GBytes *pt_pack(const void *data, size_t size)
{
    size_t room = ZSTD_compressBound(size);
    void *frame = g_malloc(room);
    ZSTD_CCtx *context = packer();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t packed = ZSTD_compress2(context, frame, room, data, size);
    g_assert(!ZSTD_isError(packed)); /* there is room for any input */
    return g_bytes_new_take(g_realloc(frame, packed), packed);
}

GBytes *pt_unpack(const void *frame, size_t size, size_t most)
{
    unsigned long long length = ZSTD_getFrameContentSize(frame, size);
    g_autofree void *bytes = length <= most ? g_try_malloc(length + 1) : NULL;
    if (!bytes || ZSTD_decompress(bytes, length, frame, size) != length)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), length);
}

static void free_unpacker(void *context)
{
    ZSTD_freeDCtx(context);
}

size_t pt_unpack_into(const void *frame, size_t size, void *buffer, size_t room)
{
    static GPrivate kept = G_PRIVATE_INIT(free_unpacker);
    if (!g_private_get(&kept))
        g_private_set(&kept, ZSTD_createDCtx());
    size_t length = ZSTD_decompressDCtx(g_private_get(&kept), buffer, room, frame, size);
    return ZSTD_isError(length) ? 0 : length;
}
