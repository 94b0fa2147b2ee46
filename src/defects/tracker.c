#include "defects/tracker.h"

#include "defects/chronicle.h"
#include "defects/models.h"
#include "defects/rows.h"
#include "store/any_of.h"

#include <string.h>

typedef struct {
    PtDefect *defect;
    PtTerms *terms; /* once it is a candidate */
    bool counted;
    uint32_t duplicates;
} Read;

struct PtTracker {
    PtStore *store;
    const char *project;
    PtCatalog catalog;
    GHashTable *read;     /* id to Read */
    GHashTable *numbered; /* number to Read, which it borrows */
};

static void free_read(void *data)
{
    Read *read = data;
    pt_defect_free(read->defect);
    g_free(read->terms);
    g_free(read);
}

/* Takes over `defect`. */
static Read *keep(PtTracker *tracker, PtDefect *defect)
{
    Read *read = g_hash_table_lookup(tracker->read, defect->id);
    if (read)
        pt_defect_free(defect);
    else
        g_hash_table_insert(tracker->read, defect->id, read = g_memdup2(&(Read){.defect = defect}, sizeof(Read)));
    return read;
}

/* Sets `found` to NULL if there is no such report. */
static bool read_report(PtTracker *tracker, const char *id, Read **found, GError **error)
{
    PtDefect *defect = NULL;
    if ((*found = g_hash_table_lookup(tracker->read, id)))
        return true;
    if (!pt_defect_look_up(tracker->store, tracker->project, id, &defect, error))
        return false;
    *found = defect ? keep(tracker, defect) : NULL;
    return true;
}

static bool is_older(const PtDefect *one, const PtDefect *other)
{
    return one->created != other->created ? one->created < other->created : strcmp(one->id, other->id) < 0;
}

/* Of a chain that ends in a circle, the circle's oldest report stands for all. */
static const PtDefect *find_original(PtTracker *tracker, const PtDefect *defect, GError **error)
{
    /* Brent's method: the mark moves on after 1, 2, 4... steps, until the walk comes back to it. */
    const PtDefect *mark = defect, *oldest = defect;
    for (size_t steps = 1;; steps++) {
        Read *next = NULL;
        if (*defect->duplicate_of && !read_report(tracker, defect->duplicate_of, &next, error))
            return NULL;
        if (!next)
            return defect;
        defect = next->defect;
        if (defect == mark)
            return oldest;
        if ((steps & (steps - 1)) == 0)
            mark = oldest = defect;
        else if (is_older(defect, oldest))
            oldest = defect;
    }
}

#define KIN                                                                                                            \
    "WITH RECURSIVE kin (id) AS (VALUES (?2) UNION SELECT defects.id FROM kin CROSS JOIN defects WHERE project = ?1 "  \
    "AND duplicate_of = kin.id) "

/* With the duplicates of duplicates, as in training. */
static bool count_duplicates(const PtTracker *tracker, const PtDefect *original, uint32_t *count, GError **error)
{
    static const char all[] = KIN "SELECT count(*) - 1 FROM kin";
    Read *read = g_hash_table_lookup(tracker->read, original->id);
    int64_t found = read->duplicates;
    read->counted = read->counted ||
                    pt_store_select_int(tracker->store, all,
                                        PT_VALUES(PT_TEXT(tracker->project), PT_TEXT(original->id)), &found, error);
    *count = read->duplicates = (uint32_t)found;
    return read->counted;
}

#define NUMBERED "FROM defect_numbers n WHERE project = ?1 AND number" PT_ANY_OF

static bool read_numbered(PtTracker *tracker, const PtSqlValue *numbers, GError **error)
{
    g_autoptr(GPtrArray) defects =
        pt_defects_select(tracker->store, "WHERE (project, id) IN (SELECT project, id " NUMBERED ")", numbers, error);
    if (!defects)
        return false;
    while (defects->len)
        keep(tracker, g_ptr_array_steal_index_fast(defects, 0));
    /* The last column spares most reports the slow count of their duplicates. */
    g_autoptr(PtQuery) query = pt_store_query(
        tracker->store,
        "SELECT number, id, (SELECT count(*) FROM defects WHERE project = ?1 AND duplicate_of = n.id) " NUMBERED,
        numbers);
    while (pt_query_next(query)) {
        Read *read = g_hash_table_lookup(tracker->read, pt_query_text(query, 1));
        if (read)
            read->counted |= !pt_query_int(query, 2);
        g_hash_table_insert(tracker->numbered, GUINT_TO_POINTER(pt_query_int(query, 0)), read);
    }
    return pt_query_check(query, error);
}

static bool prefetch(void *data, const GArray *numbers, GError **error)
{
    PtTracker *tracker = data;
    g_autofree uint32_t *unread = g_new(uint32_t, numbers->len + 1);
    size_t count = 0;
    for (guint i = 0; i < numbers->len; i++)
        if (!g_hash_table_contains(tracker->numbered, GUINT_TO_POINTER(g_array_index(numbers, uint32_t, i))))
            unread[count++] = g_array_index(numbers, uint32_t, i);
    for (size_t first = 0; first < count; first += PT_ANY_OF_COUNT) {
        PtAnyOf some = pt_any_of(tracker->project, unread + first, count - first);
        if (!read_numbered(tracker, some.values, error))
            return false;
    }
    return true;
}

static bool look_up(void *data, uint32_t number, PtCatalogEntry *entry, GError **error)
{
    PtTracker *tracker = data;
    Read *read = g_hash_table_lookup(tracker->numbered, GUINT_TO_POINTER(number));
    if (!read)
        return pt_fail(error, PT_ERROR_CORRUPT, "%s: the index of reports is damaged; merge the store into a new one",
                       pt_store_path(tracker->store));
    if (!read->terms)
        read->terms = pt_terms_new(read->defect);
    *entry = (PtCatalogEntry){read->defect, read->terms, find_original(tracker, read->defect, error), 0};
    return entry->original && count_duplicates(tracker, entry->original, &entry->duplicates, error);
}

/* The stored index is a cache. Where it is damaged or of another version, a reader makes its own. */
static bool index_in_memory(PtTracker *tracker, GError **error)
{
    g_autoptr(GPtrArray) all = pt_defects_select(tracker->store, "WHERE project = ?1 ORDER BY created, id",
                                                 PT_VALUES(PT_TEXT(tracker->project)), error);
    if (!all || !all->len)
        return all;
    pt_defect_index_free(tracker->catalog.index);
    tracker->catalog.index = pt_defect_index_new();
    for (guint i = 0; i < all->len; i++) {
        Read *read = keep(tracker, g_steal_pointer(&all->pdata[i]));
        g_autofree PtTerms *terms = pt_terms_new(read->defect);
        pt_defect_index_add(tracker->catalog.index, i, terms, read->defect->created);
        g_hash_table_insert(tracker->numbered, GUINT_TO_POINTER(i), read);
    }
    return true;
}

PtTracker *pt_tracker_open(PtStore *store, const char *project, GError **error)
{
    g_autoptr(PtTracker) tracker = g_new0(PtTracker, 1);
    *tracker = (PtTracker){store,
                           project,
                           {.look_up = look_up, .prefetch = prefetch, .data = tracker, .now = INFINITY},
                           g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_read),
                           g_hash_table_new(NULL, NULL)};
    PtClassifier *reranker = NULL;
    bool opened = (tracker->catalog.index = pt_defect_index_open(store, project, error)) &&
                  (pt_defect_index_count(tracker->catalog.index) || index_in_memory(tracker, error)) &&
                  pt_defect_models_load_reranker(store, project, &reranker, error);
    tracker->catalog.reranker = reranker;
    return opened ? g_steal_pointer(&tracker) : NULL;
}

void pt_tracker_free(PtTracker *tracker)
{
    if (!tracker)
        return;
    pt_defect_index_free(tracker->catalog.index);
    pt_classifier_free((PtClassifier *)tracker->catalog.reranker);
    g_hash_table_unref(tracker->read);
    g_hash_table_unref(tracker->numbered);
    g_free(tracker);
}

const PtCatalog *pt_tracker_catalog(const PtTracker *tracker)
{
    return &tracker->catalog;
}

bool pt_tracker_find_neighbourhood(PtTracker *tracker, PtCase *report, GError **error)
{
    g_autoptr(GPtrArray) recent = pt_defects_select_textless(
        tracker->store, "WHERE project = ?1 AND created < ?2 ORDER BY created DESC, id DESC LIMIT ?3",
        PT_VALUES(PT_TEXT(tracker->project), PT_REAL(report->defect->created), PT_INT(PT_RECENT_REPORTS)), error);
    if (!recent || !pt_neighbourhood_find(&tracker->catalog, report->defect, report->terms, &report->near, error))
        return false;
    pt_neighbourhood_add_trends(&report->near, report->defect, (PtDefect *const *)recent->pdata, recent->len);
    return true;
}

static void free_match(void *data)
{
    PtMatch *match = data;
    pt_defect_free(match->original);
    g_free(match->via);
    g_strfreev(match->words);
    g_free(match);
}

static GPtrArray *find(PtTracker *tracker, const PtDefect *defect, bool only_if_close, uint32_t limit, GError **error)
{
    g_autofree PtTerms *terms = pt_terms_new(defect);
    g_autoptr(GArray) ranked = pt_catalog_rank(&tracker->catalog, defect, terms, PT_RERANKED, error);
    if (!ranked)
        return NULL;
    pt_candidates_keep_distinct(ranked, PT_RERANKED);
    bool shown = !only_if_close || pt_candidates_hold_a_close_one(ranked);
    g_array_set_size(ranked, shown ? MIN(ranked->len, limit ? limit : G_MAXUINT) : 0);

    g_autoptr(PtProbe) probe = pt_probe_new(tracker->catalog.index, defect, terms);
    g_autoptr(GPtrArray) matches = g_ptr_array_new_with_free_func(free_match);
    for (guint i = 0; i < ranked->len; i++) {
        const PtCandidate *candidate = &g_array_index(ranked, PtCandidate, i);
        const PtDefect *original = candidate->entry.original;
        PtMatch *match = g_new(PtMatch, 1);
        *match = (PtMatch){
            .original = pt_defect_require(tracker->store, tracker->project, original->id, error),
            .via = original == candidate->entry.defect ? NULL : g_strdup(candidate->entry.defect->id),
            .likeness = pt_likeness_of_text(candidate->features),
            .regression = original->resolution == PT_DEFECT_FIXED && pt_defect_fixed_at(original) < defect->created,
            .words = pt_probe_shared_words(probe, candidate->entry.terms),
        };
        g_ptr_array_add(matches, match);
        if (!match->original)
            return NULL;
    }
    return g_steal_pointer(&matches);
}

GPtrArray *pt_tracker_find_similar(PtTracker *tracker, const PtDefect *defect, uint32_t limit, GError **error)
{
    return find(tracker, defect, true, limit, error);
}

GPtrArray *pt_tracker_search(PtTracker *tracker, const PtDefect *words, uint32_t limit, GError **error)
{
    GPtrArray *matches = find(tracker, words, false, limit, error);
    for (guint i = matches ? matches->len : 0; i-- > 0;) {
        PtMatch *match = matches->pdata[i];
        match->regression = false;
        if (!*match->words) /* only their hashes met */
            g_ptr_array_remove_index(matches, i);
    }
    return matches;
}

GPtrArray *pt_tracker_list_sources(PtTracker *tracker, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GList) reads = g_hash_table_get_values(tracker->read);
    for (const GList *each = reads; each; each = each->next) {
        const Read *read = each->data;
        g_ptr_array_add(ids, g_strdup(read->defect->id));
        if (!read->duplicates)
            continue;
        g_autoptr(PtQuery) kin = pt_store_query(tracker->store, KIN "SELECT id FROM kin",
                                                PT_VALUES(PT_TEXT(tracker->project), PT_TEXT(read->defect->id)));
        while (pt_query_next(kin))
            g_ptr_array_add(ids, pt_query_copy_text(kin, 0));
        if (!pt_query_check(kin, error))
            return NULL;
    }
    return g_steal_pointer(&ids);
}
