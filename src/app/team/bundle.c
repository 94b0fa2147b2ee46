#include "app/team/bundle.h"

#include "base/error.h"
#include "base/packing.h"

#include <zstd.h>

enum {
    MARK = 0x636e7953, /* "Sync" */
    VERSION = 1
};

GByteArray *pt_bundle_new(void)
{
    GByteArray *bundle = g_byte_array_new();
    pt_put_u32(bundle, MARK);
    pt_put_varint(bundle, VERSION);
    return bundle;
}

GBytes *pt_bundle_pack(const GByteArray *bundle)
{
    return pt_pack(bundle->data, bundle->len);
}

bool pt_bundle_damaged(GError **error)
{
    return pt_fail(error, PT_ERROR_INPUT, "this is not a bundle of Portent's records, or it is damaged; send it again");
}

GBytes *pt_bundle_unpack(const void *frame, size_t size, size_t most, GError **error)
{
    unsigned long long length = ZSTD_getFrameContentSize(frame, size);
    if (length > most && length < ZSTD_CONTENTSIZE_ERROR) {
        pt_error_set(error, PT_ERROR_LIMIT, "the bundle is over %zu MiB when unpacked", most >> 20);
        return NULL;
    }
    g_autoptr(GBytes) whole = pt_unpack(frame, size, most);
    PtReader in = whole ? pt_reader_of_bytes(whole) : pt_reader("", 0);
    if (pt_get_u32(&in) != MARK) {
        pt_bundle_damaged(error);
        return NULL;
    }
    if (pt_get_varint(&in) != VERSION) {
        pt_error_set(error, PT_ERROR_INPUT, "the runner and the server speak different versions; upgrade the older");
        return NULL;
    }
    return g_bytes_new_from_bytes(whole, g_bytes_get_size(whole) - pt_reader_left(&in), pt_reader_left(&in));
}
