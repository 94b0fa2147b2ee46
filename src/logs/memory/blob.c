#include "logs/memory/blob.h"

#include <string.h>
#include <xxhash.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

typedef struct {
    uint32_t tag, version;
    uint64_t checksum; /* of what follows */
} Frame;

GBytes *pt_blob_encode(const PtBlobLayout *layout, const void *head, const void *entries, size_t count)
{
    size_t size = layout->head_size + count * layout->entry_size;
    char *bytes = g_malloc(sizeof(Frame) + size), *body = bytes + sizeof(Frame);
    memcpy(body, head, layout->head_size);
    if (count)
        memcpy(body + layout->head_size, entries, count * layout->entry_size);
    Frame frame = {layout->tag, layout->version, XXH3_64bits(body, size)};
    memcpy(bytes, &frame, sizeof frame);
    return g_bytes_new_take(bytes, sizeof(Frame) + size);
}

static bool check_frame(const PtBlobLayout *layout, const char *bytes, size_t size, GError **error)
{
    Frame frame = {0};
    if (size >= sizeof frame)
        memcpy(&frame, bytes, sizeof frame);
    if (frame.tag == layout->tag && frame.version > layout->version)
        return pt_fail(error, PT_ERROR_NEWER, "%s was written by a later release; upgrade Portent", layout->name);

    size_t fixed = sizeof frame + layout->head_size;
    if (frame.tag != layout->tag || size < fixed || (size - fixed) % layout->entry_size ||
        (size - fixed) / layout->entry_size > layout->entry_limit ||
        frame.checksum != XXH3_64bits(bytes + sizeof frame, size - sizeof frame))
        return pt_fail(error, PT_ERROR_CORRUPT, "%s is damaged", layout->name);
    return true;
}

void *pt_blob_decode(const PtBlobLayout *layout, GBytes *blob, void *head, size_t *count, GError **error)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(blob, &size);
    if (!check_frame(layout, bytes, size, error))
        return NULL;

    size_t fixed = sizeof(Frame) + layout->head_size;
    memcpy(head, bytes + sizeof(Frame), layout->head_size);
    *count = (size - fixed) / layout->entry_size;
    return memcpy(g_malloc(size - fixed + 1), bytes + fixed, size - fixed);
}
