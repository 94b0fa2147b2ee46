/* One zstd frame: the format, the changed lines, the changed files and the results. Lists start with a count. Each
 * result is its name, file and message, then 4 x attempts + outcome, then seconds; an empty text stands for none. */
#include "suites/history/part_blob.h"

#include "base/bytes.h"
#include "base/packing.h"

enum {
    FORMAT = 1,
    MIN_RESULT_BYTES = 8
};

GBytes *pt_part_encode(const PtBuild *build, bool troubles_only)
{
    PtRan least = troubles_only ? PT_RAN_FLAKY : PT_RAN_SKIPPED;
    size_t count = 0;
    for (guint i = 0; i < build->tests->len; i++)
        count += pt_build_test(build, i)->outcome >= least;
    if (troubles_only && count == 0)
        return NULL;

    g_autoptr(GByteArray) out = g_byte_array_new();
    guint changes = troubles_only ? 0 : build->changes->len;
    pt_put_u8(out, FORMAT);
    pt_put_svarint(out, build->changed_lines);
    pt_put_varint(out, changes);
    for (guint i = 0; i < changes; i++)
        pt_put_text(out, build->changes->pdata[i]);
    pt_put_varint(out, count);
    for (guint i = 0; i < build->tests->len; i++) {
        const PtBuildTest *test = pt_build_test(build, i);
        if (test->outcome < least)
            continue;
        pt_put_text(out, test->name);
        pt_put_text(out, test->file);
        pt_put_text(out, test->message);
        pt_put_varint(out, (uint64_t)test->attempts << 2 | test->outcome);
        pt_put_f32(out, test->seconds);
    }
    return pt_pack(out->data, out->len);
}

bool pt_part_decode(const void *data, size_t size, PtBuild *build)
{
    g_autoptr(GBytes) bytes = pt_unpack(data, size, G_MAXINT);
    if (!bytes)
        return false;
    size = g_bytes_get_size(bytes);
    PtReader in =
        pt_reader(g_string_chunk_insert_len(build->strings, g_bytes_get_data(bytes, NULL), (gssize)size), size);
    if (pt_get_u8(&in) != FORMAT)
        return false;
    build->changed_lines = pt_get_svarint(&in);
    for (size_t left = pt_get_count(&in, 1); left > 0; left--) {
        const char *path = pt_get_text(&in);
        if (path)
            g_ptr_array_add(build->changes, (gpointer)path);
    }
    for (size_t left = pt_get_count(&in, MIN_RESULT_BYTES); left > 0; left--) {
        const char *name = pt_get_text(&in);
        PtBuildTest test = {.name = name ? name : ""};
        test.file = pt_get_text(&in);
        test.message = pt_get_text(&in);
        uint64_t ending = pt_get_varint(&in);
        test.outcome = (PtRan)(ending & 3);
        test.attempts = (uint16_t)(ending >> 2);
        test.seconds = pt_get_f32(&in);
        g_array_append_val(build->tests, test);
    }
    return pt_reader_done(&in);
}
