/* A segment is a digest, then two blocks of zstd: its part of each column as it lies in memory with the names that it
 * adds, and its messages. The digest is seeded with that of the segment before, and the first with the fingerprint, so
 * a segment that is damaged, stale or from another writer's history ends the load. */
#include "changes/mine/segments.h"

#include "base/bytes.h"
#include "base/packing.h"
#include "changes/mine/soundness.h"
#include "changes/mine/state.h"

#include <xxhash.h>

static void put_packed(GByteArray *out, const GByteArray *plain)
{
    g_autoptr(GBytes) packed = pt_pack(plain->data, plain->len);
    pt_put_block(out, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
}

/* Reads from `*plain`, which the caller frees. Bad input gives a reader that has failed. */
static PtReader unpack(PtReader packed, GBytes **plain)
{
    *plain = pt_unpack(packed.at, pt_reader_left(&packed), G_MAXINT);
    return *plain ? pt_reader_of_bytes(*plain) : (PtReader){packed.end, packed.end, true};
}

GPtrArray *pt_segment_unpack_messages(GBytes *packed)
{
    GPtrArray *messages = g_ptr_array_new_with_free_func(g_free);
    if (!packed)
        return messages;
    g_autoptr(GBytes) plain = NULL;
    for (PtReader in = unpack(pt_reader_of_bytes(packed), &plain); pt_reader_left(&in);)
        g_ptr_array_add(messages, pt_get_string(&in));
    return messages;
}

static uint64_t seed_of(const PtSegmentPlace *place, const PtMined *mined, uint32_t segment)
{
    return segment ? g_array_index(mined->state->segments, PtSegment, segment - 1).digest : place->fingerprint;
}

static GBytes *encode(const PtSegmentPlace *place, PtMined *mined, uint32_t segment)
{
    uint32_t first = segment * PT_SEGMENT_COMMITS, end = MIN(first + PT_SEGMENT_COMMITS, mined->n_commits);
    g_autoptr(GByteArray) records = g_byte_array_new(), messages = g_byte_array_new(), body = g_byte_array_new();
    for (int i = 0; i < PT_COLUMN_COUNT; i++) {
        GArray *column = mined->state->columns[i];
        size_t size = g_array_get_element_size(column), from = pt_mined_column_end(mined, i, first);
        pt_put_block(records, column->data + from * size, (pt_mined_column_end(mined, i, end) - from) * size);
    }
    for (uint32_t name = first ? mined->commits[first - 1].names_end : 0; name < mined->commits[end - 1].names_end;
         name++)
        pt_put_string(records, pt_mined_name(mined, name));
    for (uint32_t commit = first; commit < end; commit++)
        pt_put_string(messages, pt_mined_view(mined, commit).message);
    put_packed(body, records);
    put_packed(body, messages);

    uint64_t digest = XXH3_64bits_withSeed(body->data, body->len, seed_of(place, mined, segment));
    g_array_index(mined->state->segments, PtSegment, segment).digest = digest;
    GByteArray *out = g_byte_array_new();
    pt_put_u64(out, digest);
    return g_byte_array_free_to_bytes(g_byte_array_append(out, body->data, body->len));
}

static bool decode(const PtSegmentPlace *place, PtMined *mined, PtReader in)
{
    PtSegment segment = {.digest = pt_get_u64(&in)};
    if (in.failed || segment.digest != XXH3_64bits_withSeed(in.at, pt_reader_left(&in),
                                                            seed_of(place, mined, mined->state->segments->len)))
        return false;
    g_autoptr(GBytes) plain = NULL;
    PtReader records = unpack(pt_get_block(&in), &plain), messages = pt_get_block(&in);
    if (records.failed || !pt_reader_done(&in))
        return false;
    uint32_t first = mined->n_commits;
    for (int i = 0; i < PT_COLUMN_COUNT; i++) {
        GArray *column = mined->state->columns[i];
        PtReader block = pt_get_block(&records);
        g_array_append_vals(column, block.at, (guint)(pt_reader_left(&block) / g_array_get_element_size(column)));
    }
    while (pt_reader_left(&records)) {
        g_autofree char *name = pt_get_string(&records);
        pt_mined_intern(mined, name);
    }
    segment.packed = g_bytes_new(messages.at, pt_reader_left(&messages));
    g_array_append_val(mined->state->segments, segment);
    pt_mined_sync(mined);
    bool sound = pt_mined_is_sound(mined, first);
    if (!sound)
        pt_mined_truncate(mined, first);
    return sound;
}

bool pt_segments_load(const PtSegmentPlace *place, PtMined *mined, GError **error)
{
    g_autoptr(PtQuery) query =
        pt_store_query(place->store, "SELECT data FROM change_segments WHERE project = ?1 AND scope = ?2 ORDER BY seq",
                       PT_VALUES(PT_TEXT(place->project), PT_TEXT(place->scope)));
    while (mined->n_commits % PT_SEGMENT_COMMITS == 0 && pt_query_next(query)) {
        size_t size = 0;
        const void *data = pt_query_blob(query, 0, &size);
        if (!data || !decode(place, mined, pt_reader(data, size)))
            break;
    }
    return pt_query_check(query, error);
}

bool pt_segments_save(const PtSegmentPlace *place, PtMined *mined, uint32_t first, GError **error)
{
    uint32_t segment = first / PT_SEGMENT_COMMITS;
    g_autoptr(PtTransaction) transaction = pt_store_begin(place->store, error);
    if (!transaction ||
        !pt_store_execute(place->store, "DELETE FROM change_segments WHERE project = ?1 AND scope = ?2 AND seq >= ?3",
                          PT_VALUES(PT_TEXT(place->project), PT_TEXT(place->scope), PT_INT(segment)), error))
        return false;
    for (; segment < mined->state->segments->len; segment++) {
        g_autoptr(GBytes) data = encode(place, mined, segment);
        if (!pt_store_execute(
                place->store, "INSERT INTO change_segments (project, scope, seq, data) VALUES (?1, ?2, ?3, ?4)",
                PT_VALUES(PT_TEXT(place->project), PT_TEXT(place->scope), PT_INT(segment), PT_BYTES(data)), error))
            return false;
    }
    return pt_transaction_commit(transaction, error);
}
