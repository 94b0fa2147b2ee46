/* Reports fall into segments of 8,192, and terms into 4,096 buckets by the top of their hash. A row is one bucket of
 * one segment: unsorted 32-bit postings, each 14 more bits of the hash, the report within the segment (13 bits) and the
 * term's share of it (5 bits). How many reports hold a term is kept in a table of 2^20 counters, without the terms.
 * They are stored as a byte each, followed by the whole value of each that is 255 or more: that unpacks far faster.
 * Collisions cost little, since the reranker reads the reports themselves. */
#include "defects/index.h"

#include "base/packing.h"
#include "learn/simd.h"
#include "store/any_of.h"

#include <math.h>
#include <string.h>

enum {
    SEGMENT_BITS = 13,
    SHARE_BITS = 5,
    CHECK_SHIFT = SEGMENT_BITS + SHARE_BITS,
    BUCKET_BITS = 12,
    COUNTERS = 1 << 20,
    RANKED_TOGETHER = 64,
    SEARCHED_TERMS = PT_ANY_OF_COUNT,
};

#define SECONDS_A_DAY 86400.0

struct PtDefectIndex {
    PtStore *store; /* or NULL */
    char *project;
    uint8_t *counters;       /* they stop at 255, which keeps them within the cache */
    uint32_t *high_counters; /* the whole values of those at 255 */
    GArray *days;            /* float: when each report was filed */
    GPtrArray *added;        /* by row number: a GArray of postings that are not in the store, or NULL */
    uint32_t stored_count;
};

static void free_postings(void *postings)
{
    if (postings)
        g_array_unref(postings);
}

PtDefectIndex *pt_defect_index_new(void)
{
    PtDefectIndex *index = g_new0(PtDefectIndex, 1);
    index->counters = g_new0(uint8_t, COUNTERS);
    index->high_counters = g_new0(uint32_t, COUNTERS);
    index->days = g_array_new(FALSE, FALSE, sizeof(float));
    index->added = g_ptr_array_new_with_free_func(free_postings);
    return index;
}

void pt_defect_index_free(PtDefectIndex *index)
{
    if (!index)
        return;
    g_free(index->project);
    g_free(index->counters);
    g_free(index->high_counters);
    g_array_unref(index->days);
    g_ptr_array_unref(index->added);
    g_free(index);
}

/* Without a branch, and without touching the high counter of a low one. */
PT_INLINE uint32_t count_holders(const PtDefectIndex *index, uint32_t hash)
{
    uint32_t low = index->counters[hash % COUNTERS], is_high = -(uint32_t)(low == UINT8_MAX);
    return (index->high_counters[hash % COUNTERS & is_high] & is_high) | (low & ~is_high);
}

static void add_holder(PtDefectIndex *index, uint32_t hash)
{
    uint32_t holders = count_holders(index, hash) + 1;
    index->counters[hash % COUNTERS] = (uint8_t)MIN(holders, UINT8_MAX);
    if (holders >= UINT8_MAX)
        index->high_counters[hash % COUNTERS] = holders;
}

static GBytes *pack_counters(const PtDefectIndex *index)
{
    g_autoptr(GByteArray) plain = g_byte_array_append(g_byte_array_new(), index->counters, COUNTERS);
    const uint8_t *low = index->counters, *end = low + COUNTERS;
    for (const uint8_t *at = low; (at = memchr(at, UINT8_MAX, (size_t)(end - at))); at++)
        g_byte_array_append(plain, (const uint8_t *)&index->high_counters[at - low], sizeof(uint32_t));
    return pt_pack(plain->data, plain->len);
}

static bool unpack_counters(const void *packed, size_t packed_size, PtDefectIndex *index)
{
    g_autoptr(GBytes) unpacked = pt_unpack(packed, packed_size, COUNTERS * (1 + sizeof(uint32_t)));
    size_t size = 0;
    const uint8_t *plain = unpacked ? g_bytes_get_data(unpacked, &size) : NULL;
    if (size < COUNTERS)
        return false;
    memcpy(index->counters, plain, COUNTERS);
    const uint8_t *end = plain + COUNTERS, *whole = end;
    for (const uint8_t *at = plain; (at = memchr(at, UINT8_MAX, (size_t)(end - at))); at++, whole += sizeof(uint32_t)) {
        if (whole + sizeof(uint32_t) > plain + size)
            return false;
        memcpy(&index->high_counters[at - plain], whole, sizeof(uint32_t));
    }
    return whole == plain + size;
}

static void read_head(PtDefectIndex *index, PtQuery *query)
{
    size_t packed_size = 0, days_size = 0;
    const void *packed = pt_query_blob(query, 0, &packed_size), *days = pt_query_blob(query, 1, &days_size);
    if (unpack_counters(packed, packed_size, index))
        g_array_append_vals(index->days, days, (guint)(days_size / sizeof(float)));
    else
        memset(index->counters, 0, COUNTERS);
    index->stored_count = index->days->len;
}

PtDefectIndex *pt_defect_index_open(PtStore *store, const char *project, GError **error)
{
    g_autoptr(PtDefectIndex) index = pt_defect_index_new();
    index->store = store;
    index->project = g_strdup(project);
    g_autoptr(PtQuery) query =
        pt_store_query(store, "SELECT counters, days FROM defect_indexes WHERE project = ?1 AND version = ?2",
                       PT_VALUES(PT_TEXT(project), PT_INT(PT_TERMS_VERSION)));
    if (pt_query_next(query))
        read_head(index, query);
    return pt_query_check(query, error) ? g_steal_pointer(&index) : NULL;
}

uint32_t pt_defect_index_count(const PtDefectIndex *index)
{
    return index->days->len;
}

/* Within 0.09, which is all that a weight needs, from a float's own bits. */
PT_INLINE float rough_log2(float value)
{
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (float)bits / (1 << 23) - 127;
}

PT_INLINE float rarity_of(float holders, guint reports)
{
    float rarity = 1 - rough_log2(holders + 1) / rough_log2((float)reports + 2);
    return MAX(rarity, 0);
}

float pt_defect_index_rarity(const PtDefectIndex *index, uint32_t hash)
{
    return rarity_of((float)count_holders(index, hash), index->days->len);
}

PT_VECTORIZED static void turn_into_rarities(float *holders, size_t count, guint reports)
{
    for (size_t i = 0; i < count; i++)
        holders[i] = rarity_of(holders[i], reports);
}

/* The counters miss the cache, so a loop of its own fetches many at once. */
float *pt_defect_index_rarities(const PtDefectIndex *index, const PtTerms *terms)
{
    float *rarities = g_new(float, terms->count);
    for (uint32_t i = 0; i < terms->count; i++)
        rarities[i] = (float)count_holders(index, terms->items[i].hash);
    turn_into_rarities(rarities, terms->count, index->days->len);
    return rarities;
}

void pt_defect_index_note_rarities(const PtDefectIndex *index, PtTerms *terms)
{
    g_autofree float *rarities = pt_defect_index_rarities(index, terms);
    for (uint32_t i = 0; i < terms->count; i++)
        terms->items[i].rarity = (uint8_t)(UINT8_MAX * MIN(rarities[i], 1));
}

static uint32_t row_of(uint32_t segment, uint32_t hash)
{
    return segment << BUCKET_BITS | hash >> (32 - BUCKET_BITS);
}

static uint32_t check_of(uint32_t hash)
{
    return hash << BUCKET_BITS >> CHECK_SHIFT;
}

static void add_posting(PtDefectIndex *index, uint32_t number, uint32_t hash, float share)
{
    uint32_t row = row_of(number >> SEGMENT_BITS, hash);
    if (row >= index->added->len)
        g_ptr_array_set_size(index->added, (int)row + 1);
    if (!index->added->pdata[row])
        index->added->pdata[row] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t posting = check_of(hash) << CHECK_SHIFT | (number & ((1U << SEGMENT_BITS) - 1)) << SHARE_BITS |
                       (uint32_t)CLAMP(60 * share + 0.5F, 1, (1 << SHARE_BITS) - 1);
    g_array_append_val(index->added->pdata[row], posting);
}

/* Pairs of the description would double the index, and find little that words do not. */
static bool is_indexed(const PtTerm *term)
{
    return term->kind == PT_TERM_WORD || (term->kind == PT_TERM_PAIR && term->in_title);
}

void pt_defect_index_add(PtDefectIndex *index, uint32_t number, const PtTerms *terms, double created)
{
    float squares = 0;
    for (const PtTerm *term = terms->items; term < terms->items + terms->count; term++)
        squares += is_indexed(term) ? pt_term_strength(term) * pt_term_strength(term) : 0;
    bool is_new = number == index->days->len;
    for (const PtTerm *term = terms->items; term < terms->items + terms->count; term++) {
        if (is_new || !index->counters[term->hash % COUNTERS])
            add_holder(index, term->hash);
        if (is_indexed(term))
            add_posting(index, number, term->hash, pt_term_strength(term) / sqrtf(squares));
    }
    g_array_set_size(index->days, index->days->len + is_new);
    g_array_index(index->days, float, number) = (float)(created / SECONDS_A_DAY);
}

static PtQuery *select_row(const PtDefectIndex *index, uint32_t row)
{
    return pt_store_query(index->store, "SELECT postings FROM defect_postings WHERE project = ?1 AND place = ?2",
                          PT_VALUES(PT_TEXT(index->project), PT_INT(row)));
}

static bool save_row(PtDefectIndex *index, uint32_t row, GError **error)
{
    g_autoptr(GArray) postings = g_steal_pointer(&index->added->pdata[row]);
    g_autoptr(PtQuery) query = select_row(index, row);
    if (pt_query_next(query)) {
        size_t size = 0;
        const void *stored = pt_query_blob(query, 0, &size);
        g_array_prepend_vals(postings, stored, (guint)(size / sizeof(uint32_t)));
    }
    if (!pt_query_check(query, error))
        return false;
    g_clear_pointer(&query, pt_query_free);
    g_autoptr(GBytes) bytes = g_bytes_new_static(postings->data, postings->len * sizeof(uint32_t));
    return pt_store_execute(index->store,
                            "INSERT INTO defect_postings (project, place, postings) VALUES (?1, ?2, ?3) "
                            "ON CONFLICT (project, place) DO UPDATE SET postings = excluded.postings",
                            PT_VALUES(PT_TEXT(index->project), PT_INT(row), PT_BYTES(bytes)), error);
}

bool pt_defect_index_save(PtDefectIndex *index, GError **error)
{
    if (!index->stored_count && !pt_store_execute(index->store, "DELETE FROM defect_postings WHERE project = ?1",
                                                  PT_VALUES(PT_TEXT(index->project)), error))
        return false;
    for (uint32_t row = 0; row < index->added->len; row++)
        if (index->added->pdata[row] && !save_row(index, row, error))
            return false;
    index->stored_count = index->days->len;

    g_autoptr(GBytes) counters = pack_counters(index);
    g_autoptr(GBytes) days = g_bytes_new(index->days->data, index->days->len * sizeof(float));
    return pt_store_execute(
        index->store,
        "INSERT INTO defect_indexes (project, version, counters, days) VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT (project) DO UPDATE SET version = ?2, counters = ?3, days = ?4",
        PT_VALUES(PT_TEXT(index->project), PT_INT(PT_TERMS_VERSION), PT_BYTES(counters), PT_BYTES(days)), error);
}

typedef struct {
    float score;
    uint32_t value;
} Ranked;

/* Keeps the `room` highest in falling order. Most offers fail at the first test. */
static void offer(Ranked *best, uint32_t *count, uint32_t room, Ranked next)
{
    if (*count == room && next.score <= best[room - 1].score)
        return;
    uint32_t at = *count < room ? (*count)++ : room - 1;
    for (; at && best[at - 1].score < next.score; at--)
        best[at] = best[at - 1];
    best[at] = next;
}

static void add_scores(const char *postings, size_t count, Ranked term, float *segment_scores)
{
    uint32_t check = check_of(term.value);
    for (size_t i = 0; i < count; i++) {
        uint32_t posting = 0;
        memcpy(&posting, postings + i * sizeof posting, sizeof posting);
        /* A mask, since no processor can guess which postings are this term's. */
        uint32_t share = posting & ((1U << SHARE_BITS) - 1) & -(uint32_t)(posting >> CHECK_SHIFT == check);
        segment_scores[posting >> SHARE_BITS & ((1U << SEGMENT_BITS) - 1)] += term.score * (float)share;
    }
}

static bool score_segment(const PtDefectIndex *index, uint32_t segment, const Ranked *terms, uint32_t count,
                          float *scores, GError **error)
{
    uint32_t rows[SEARCHED_TERMS];
    GArray added[SEARCHED_TERMS]; /* fetched first and together, since each misses the cache */
    for (uint32_t i = 0; i < count; i++) {
        rows[i] = row_of(segment, terms[i].value);
        const GArray *postings = rows[i] < index->added->len ? index->added->pdata[rows[i]] : NULL;
        added[i] = postings ? *postings : (GArray){0};
    }
    for (uint32_t i = 0; i < count; i++) {
        for (size_t at = 0; i + 1 < count && at < added[i + 1].len * sizeof(uint32_t); at += PT_CACHE_LINE)
            __builtin_prefetch(added[i + 1].data + at);
        add_scores(added[i].data, added[i].len, terms[i], scores);
    }
    if (!index->stored_count || !count)
        return true;
    PtAnyOf places = pt_any_of(index->project, rows, count);
    g_autoptr(PtQuery) query = pt_store_query(
        index->store,
        "SELECT place, postings FROM defect_postings WHERE project = ?1 AND place" PT_ANY_OF " ORDER BY place",
        places.values);
    while (pt_query_next(query)) {
        size_t size = 0;
        int64_t row = pt_query_int(query, 0);
        const char *stored = pt_query_blob(query, 1, &size);
        for (uint32_t i = 0; i < count; i++)
            if (rows[i] == row)
                add_scores(stored, size / sizeof(uint32_t), terms[i], scores);
    }
    return pt_query_check(query, error);
}

static uint32_t choose_terms(const PtDefectIndex *index, const PtTerms *terms, Ranked *chosen)
{
    uint32_t count = 0;
    g_autofree float *rarities = pt_defect_index_rarities(index, terms);
    for (const PtTerm *term = terms->items; term < terms->items + terms->count; term++) {
        float rarity = rarities[term - terms->items];
        float weight = pt_term_strength(term) * rarity * rarity * (term->kind == PT_TERM_PAIR ? 0.3F : 1);
        if (is_indexed(term) && index->counters[term->hash % COUNTERS] && weight > 0)
            offer(chosen, &count, SEARCHED_TERMS, (Ranked){weight, term->hash});
    }
    return count;
}

void pt_defect_index_list_places(const PtDefectIndex *index, const PtTerms *terms, GArray *places)
{
    Ranked chosen[SEARCHED_TERMS];
    for (uint32_t i = choose_terms(index, terms, chosen); i-- > 0;)
        for (uint32_t first = 0; first < index->days->len; first += 1U << SEGMENT_BITS)
            g_array_append_vals(places, &(uint32_t){row_of(first >> SEGMENT_BITS, chosen[i].value)}, 1);
}

/* A report counts less the further from today it was filed, and not at all past `last_day`. */
PT_VECTORIZED static void fade(float *restrict scores, const float *days, size_t count, float today, float last_day)
{
    for (size_t i = 0; i < count; i++) {
        float faded = scores[i] / (1 + 0.15F * rough_log2(1 + fabsf(today - days[i]) / 8));
        scores[i] = days[i] > last_day ? 0 : faded;
    }
}

PT_VECTORIZED static bool any_above(const float *scores, float bar)
{
    int any = 0;
    for (size_t i = 0; i < RANKED_TOGETHER; i++)
        any |= scores[i] > bar;
    return any;
}

bool pt_defect_index_search(PtDefectIndex *index, const PtTerms *terms, double when, bool only_earlier, uint32_t wanted,
                            GArray *numbers, GError **error)
{
    Ranked chosen[SEARCHED_TERMS];
    uint32_t chosen_count = choose_terms(index, terms, chosen), found = 0;
    g_autofree Ranked *best = g_new0(Ranked, wanted);
    g_autofree float *scores = g_new(float, 1 << SEGMENT_BITS);
    const float *days = (const float *)index->days->data, today = (float)(when / SECONDS_A_DAY);

    /* The newest segment is likeliest to raise the bar for the others. */
    for (uint32_t end = index->days->len; end;) {
        uint32_t segment = (end - 1) >> SEGMENT_BITS, first = segment << SEGMENT_BITS;
        memset(scores, 0, sizeof *scores << SEGMENT_BITS);
        if (!score_segment(index, segment, chosen, chosen_count, scores, error))
            return false;
        for (uint32_t start; end > first; end = start) {
            start = (end - 1) / RANKED_TOGETHER * RANKED_TOGETHER;
            if (!any_above(scores + (start - first), best[wanted - 1].score)) /* and fading only lowers them */
                continue;
            fade(scores + (start - first), days + start, end - start, today, only_earlier ? today : INFINITY);
            for (uint32_t number = end; number-- > start;)
                if (scores[number - first] > best[wanted - 1].score)
                    offer(best, &found, wanted, (Ranked){scores[number - first], number});
        }
    }
    for (uint32_t i = 0; i < found; i++)
        g_array_append_val(numbers, best[i].value);
    return true;
}
