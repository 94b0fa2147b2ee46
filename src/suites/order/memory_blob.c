/* The memory as bytes: one compressed frame that starts with a version. It is only a cache, so no old version is read.
 */
#include "base/bytes.h"
#include "base/packing.h"
#include "suites/order/memory.h"

/* Structs are saved as they lie in memory, so a machine of the other byte order rebuilds the cache. */
enum {
    VERSION = PT_SUITE_MEMORY_VERSION << 16 | G_BYTE_ORDER
};

static void put_words(GByteArray *out, const void *words, size_t size)
{
    g_byte_array_append(out, words, (guint)size);
}

static void get_words(PtReader *in, void *words, size_t size)
{
    const uint8_t *raw = pt_get_raw(in, size);
    if (raw)
        memcpy(words, raw, size);
}

static void put_sample(GByteArray *out, const PtBuildSample *sample)
{
    pt_put_varint(out, sample->count);
    put_words(out, sample->failure, sample->count * sizeof *sample->failure);
    put_words(out, sample->time, sample->count * sizeof *sample->time);
    put_words(out, sample->features, sample->count * sizeof *sample->features);
}

static PtBuildSample *get_sample(PtReader *in)
{
    PtBuildSample *sample = g_new0(PtBuildSample, 1);
    sample->count = (uint32_t)pt_get_index(in, PT_SAMPLE_ROWS + 1);
    get_words(in, sample->failure, sample->count * sizeof *sample->failure);
    get_words(in, sample->time, sample->count * sizeof *sample->time);
    get_words(in, sample->features, sample->count * sizeof *sample->features);
    return sample;
}

GBytes *pt_suite_memory_encode(const PtSuiteMemory *memory)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    pt_put_u32(out, VERSION);
    put_words(out, &memory->past, sizeof memory->past);
    pt_put_varint(out, memory->samples->len);
    for (guint i = 0; i < memory->samples->len; i++)
        put_sample(out, memory->samples->pdata[i]);
    pt_put_varint(out, memory->tests->len);
    for (uint32_t i = 0; i < memory->tests->len; i++) {
        const PtKnownTest *test = pt_known_test(memory, i);
        pt_put_text(out, test->name);
        pt_put_text(out, test->file);
        put_words(out, &test->past, sizeof test->past);
    }
    pt_put_varint(out, memory->families->len - 1);
    for (uint32_t i = 1; i < memory->families->len; i++) {
        const PtFamily *family = pt_family(memory, i);
        pt_put_u64(out, family->key);
        pt_put_varint(out, family->elder);
        put_words(out, &family->past, sizeof family->past);
    }
    pt_put_varint(out, g_hash_table_size(memory->links));
    GHashTableIter each;
    gpointer key, links;
    for (g_hash_table_iter_init(&each, memory->links); g_hash_table_iter_next(&each, &key, &links);) {
        pt_put_u64(out, GPOINTER_TO_SIZE(key));
        put_words(out, links, sizeof(PtFileLinks));
    }
    return pt_pack(out->data, out->len);
}

PtSuiteMemory *pt_suite_memory_decode(const void *data, size_t size)
{
    g_autoptr(GBytes) bytes = pt_unpack(data, size, G_MAXINT);
    if (!bytes)
        return NULL;
    PtReader in = pt_reader_of_bytes(bytes);
    if (pt_get_u32(&in) != VERSION)
        return NULL;
    g_autoptr(PtSuiteMemory) memory = pt_suite_memory_new();
    get_words(&in, &memory->past, sizeof memory->past);
    for (uint64_t left = pt_get_index(&in, 2 * PT_REPLAY_STRIDE + 1); left > 0; left--)
        g_ptr_array_add(memory->samples, get_sample(&in));
    for (size_t left = pt_get_count(&in, sizeof(PtTestPast)); left > 0; left--) {
        const char *name = pt_get_text(&in);
        const char *file = pt_get_text(&in);
        uint32_t index = pt_suite_memory_intern(memory, name ? name : "", file);
        get_words(&in, &pt_known_test(memory, index)->past, sizeof(PtTestPast));
    }
    for (size_t left = pt_get_count(&in, sizeof(PtFamilyPast)); left > 0; left--) {
        uint32_t index = pt_suite_memory_intern_family(memory, pt_get_u64(&in));
        PtFamily *family = pt_family(memory, index);
        family->elder = (uint32_t)pt_get_index(&in, memory->tests->len + 1);
        get_words(&in, &family->past, sizeof family->past);
    }
    for (size_t left = pt_get_count(&in, sizeof(PtFileLinks)); left > 0; left--) {
        PtFileLinks *links = g_new0(PtFileLinks, 1);
        g_hash_table_insert(memory->links, GSIZE_TO_POINTER(pt_get_u64(&in)), links);
        get_words(&in, links, sizeof *links);
    }
    return pt_reader_done(&in) ? g_steal_pointer(&memory) : NULL;
}
