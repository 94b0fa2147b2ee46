#include "defects/chronicle.h"

#include "base/compare.h"
#include "base/progress.h"
#include "defects/plain_search.h"

#include <string.h>

enum {
    LEAST_LESSONS = 20,
    NONE = G_MAXINT32,
};

#define RETRAIN_GROWTH 1.2

/* Groups of duplicates. Each tree's root is the original. */
typedef struct {
    uint32_t *parents, *sizes;
} Groups;

typedef struct {
    const PtChronicleOptions *options;
    PtDefect *const *defects;
    uint32_t count;
    PtCase *cases;
    uint32_t *originals; /* per report, the place of its duplicate_of, or NONE */
    GArray *resolved;    /* the places of duplicates, in the order in which that became known */
    guint next_resolved;
    Groups known, final;
    uint32_t *oldest_of_group;
    GHashTable *places;  /* id to place + 1 */
    GHashTable *pending; /* place to the candidates that it got, until its answer is known */
    PtDataset *examples;
    unsigned lessons, lessons_at_fit;
    PtCatalog catalog;
    PtPlainSearch *plain; /* or NULL */
    PtChronicle *result;
} Walk;

static Groups new_groups(uint32_t count)
{
    Groups groups = {g_new(uint32_t, count), g_new0(uint32_t, count)};
    for (uint32_t i = 0; i < count; i++)
        groups.parents[i] = i;
    return groups;
}

static uint32_t find_root(const Groups *groups, uint32_t place)
{
    for (; groups->parents[place] != place; place = groups->parents[place])
        groups->parents[place] = groups->parents[groups->parents[place]];
    return place;
}

static void join(const Groups *groups, uint32_t duplicate, uint32_t original)
{
    uint32_t from = find_root(groups, duplicate), to = find_root(groups, original);
    groups->parents[from] = to;
    groups->sizes[to] += from == to ? 0 : groups->sizes[from] + 1;
}

static uint32_t place_of(const Walk *walk, const char *id)
{
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(walk->places, id));
    return found ? found - 1 : NONE;
}

static bool look_up(void *data, uint32_t number, PtCatalogEntry *entry, G_GNUC_UNUSED GError **error)
{
    const Walk *walk = data;
    uint32_t root = find_root(&walk->known, number);
    *entry = (PtCatalogEntry){walk->defects[number], walk->cases[number].terms, walk->defects[root],
                              walk->known.sizes[root]};
    return true;
}

static int compare_known_times(const void *a, const void *b, void *data)
{
    const Walk *walk = data;
    double first = pt_defect_known_at(walk->defects[*(const uint32_t *)a]),
           second = pt_defect_known_at(walk->defects[*(const uint32_t *)b]);
    return PT_COMPARE(first, second);
}

static void read_links(Walk *walk)
{
    for (uint32_t i = 0; i < walk->count; i++)
        g_hash_table_insert(walk->places, walk->defects[i]->id, GUINT_TO_POINTER(i + 1));
    for (uint32_t i = 0; i < walk->count; i++) {
        walk->originals[i] = place_of(walk, walk->defects[i]->duplicate_of);
        if (walk->originals[i] != NONE) {
            join(&walk->final, i, walk->originals[i]);
            g_array_append_val(walk->resolved, i);
        }
    }
    for (uint32_t i = walk->count; i-- > 0;)
        walk->oldest_of_group[find_root(&walk->final, i)] = i;
    g_array_sort_with_data(walk->resolved, compare_known_times, walk);
}

static void add_lesson(Walk *walk, uint32_t report, const GArray *ranked)
{
    uint32_t root = find_root(&walk->known, report), right = 0;
    g_autofree bool *labels = g_new(bool, ranked->len + 1);
    for (guint i = 0; i < ranked->len; i++) {
        const char *id = g_array_index(ranked, PtCandidate, i).entry.defect->id;
        right += labels[i] = find_root(&walk->known, place_of(walk, id)) == root;
    }
    for (guint i = 0; right && i < ranked->len; i++)
        pt_dataset_add(walk->examples, pt_row_dense(g_array_index(ranked, PtCandidate, i).features, PT_LIKE_COUNT),
                       labels[i], labels[i] ? 1 / (float)right : 1);
    walk->lessons += right > 0;
}

/* Takes in the duplicates that were marked before `now`, when `filed` reports exist. */
static bool catch_up(Walk *walk, double now, uint32_t filed, GError **error)
{
    for (; walk->next_resolved < walk->resolved->len; walk->next_resolved++) {
        uint32_t report = g_array_index(walk->resolved, uint32_t, walk->next_resolved);
        if (pt_defect_known_at(walk->defects[report]) >= now)
            break;
        if (walk->originals[report] >= filed)
            continue;
        join(&walk->known, report, walk->originals[report]);
        add_lesson(walk, report, g_hash_table_lookup(walk->pending, GUINT_TO_POINTER(report)));
        g_hash_table_remove(walk->pending, GUINT_TO_POINTER(report));
    }
    walk->catalog.now = now;
    bool wanted = isinf(now) || !walk->options->only_last_reranker;
    if (!wanted || walk->lessons < LEAST_LESSONS ||
        walk->lessons < walk->lessons_at_fit * (isinf(now) ? 1 : RETRAIN_GROWTH))
        return true;
    walk->lessons_at_fit = walk->lessons;
    pt_classifier_free(walk->result->reranker);
    walk->catalog.reranker = walk->result->reranker = pt_reranker_fit(walk->examples, walk->options->threads, error);
    return walk->catalog.reranker;
}

static uint32_t rank_of_group(const Walk *walk, uint32_t report, const uint32_t *candidates, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (find_root(&walk->final, candidates[i]) == find_root(&walk->final, report))
            return i + 1;
    return 0;
}

static bool replay_duplicate(Walk *walk, uint32_t report, GError **error)
{
    const PtCase *asked = &walk->cases[report];
    g_autoptr(GArray) ranked = pt_catalog_rank(&walk->catalog, asked->defect, asked->terms, PT_RERANKED, error);
    if (!ranked)
        return false;
    g_hash_table_insert(walk->pending, GUINT_TO_POINTER(report), g_array_copy(ranked));
    pt_candidates_keep_distinct(ranked, PT_REPLAY_CANDIDATES);

    PtReplayedDuplicate row = {
        .report = report, .count = ranked->len, .abstained = !pt_candidates_hold_a_close_one(ranked)};
    row.findable = walk->oldest_of_group[find_root(&walk->final, report)] < report;
    for (guint i = 0; i < ranked->len; i++)
        row.candidates[i] = place_of(walk, g_array_index(ranked, PtCandidate, i).entry.original->id);
    row.rank = rank_of_group(walk, report, row.candidates, row.count);
    if (walk->plain && row.findable) {
        uint32_t plain[PT_REPLAY_CANDIDATES];
        row.plain_rank = rank_of_group(walk, report, plain,
                                       pt_plain_search_find(walk->plain, asked->terms, plain, PT_REPLAY_CANDIDATES));
    }
    g_array_append_val(walk->result->duplicates, row);
    return true;
}

static bool file_report(Walk *walk, uint32_t report, GError **error)
{
    PtCase *filed = &walk->cases[report];
    PtTerms *terms = pt_terms_new(walk->defects[report]);
    pt_defect_index_note_rarities(walk->catalog.index, terms);
    *filed = (PtCase){.defect = walk->defects[report], .terms = terms};
    if (!catch_up(walk, filed->defect->created, report, error) ||
        (walk->options->triage &&
         !pt_neighbourhood_find(&walk->catalog, filed->defect, filed->terms, &filed->near, error)) ||
        (*filed->defect->duplicate_of && !replay_duplicate(walk, report, error)))
        return false;
    uint32_t recent = MIN(report, PT_RECENT_REPORTS);
    if (walk->options->triage)
        pt_neighbourhood_add_trends(&filed->near, filed->defect, walk->defects + report - recent, recent);
    pt_defect_index_add(walk->catalog.index, report, filed->terms, filed->defect->created);
    if (walk->plain)
        pt_plain_search_add(walk->plain, filed->terms);
    return true;
}

static bool may_go_on(const Walk *walk, GError **error)
{
    return !walk->options->stop || !g_atomic_int_get(walk->options->stop) ||
           pt_fail(error, PT_ERROR_BUSY, "the training was stopped");
}

static bool learn_triage(Walk *walk, GError **error)
{
    double fixed = 0, abstained = 0;
    for (const PtCase *each = walk->cases; each < walk->cases + walk->count; each++) {
        fixed += each->defect->resolution == PT_DEFECT_FIXED;
        abstained += each->defect->resolution == PT_DEFECT_FIXED && each->near.best_likeness < PT_CLOSE_LIKENESS;
    }
    walk->result->unique_abstained = fixed ? abstained / fixed : NAN;
    const PtDefectIndex *baseline = walk->options->baselines ? walk->catalog.index : NULL;
    for (PtQuestion question = 0; question < PT_QUESTION_COUNT; question++)
        if (!may_go_on(walk, error) ||
            !(walk->result->triage[question] = pt_triage_fit(question, walk->cases, walk->count, baseline, error)))
            return false;
    return true;
}

static void clear_walk(Walk *walk)
{
    for (uint32_t i = 0; i < walk->count; i++)
        g_free((PtTerms *)walk->cases[i].terms);
    void *arrays[] = {walk->cases,       walk->originals,     walk->oldest_of_group, walk->known.parents,
                      walk->known.sizes, walk->final.parents, walk->final.sizes};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    g_array_unref(walk->resolved);
    g_hash_table_unref(walk->places);
    g_hash_table_unref(walk->pending);
    pt_dataset_free(walk->examples);
    pt_plain_search_free(walk->plain);
    pt_defect_index_free(walk->catalog.index);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, clear_walk)

PtChronicle *pt_chronicle_new(const GPtrArray *defects, const PtChronicleOptions *options, GError **error)
{
    uint32_t count = defects->len;
    g_autoptr(PtChronicle) result = g_new0(PtChronicle, 1);
    result->duplicates = g_array_new(FALSE, FALSE, sizeof(PtReplayedDuplicate));
    result->unique_abstained = NAN;
    g_auto(Walk) walk = {
        .options = options,
        .defects = (PtDefect *const *)defects->pdata,
        .count = count,
        .cases = g_new0(PtCase, count),
        .originals = g_new(uint32_t, count),
        .resolved = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .known = new_groups(count),
        .final = new_groups(count),
        .oldest_of_group = g_new(uint32_t, count),
        .places = g_hash_table_new(g_str_hash, g_str_equal),
        .pending = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .examples = pt_dataset_new_dense(PT_LIKE_COUNT),
        .catalog = {.index = pt_defect_index_new(), .look_up = look_up, .data = &walk},
        .result = result,
    };
    walk.plain = options->baselines ? pt_plain_search_new(walk.catalog.index) : NULL;
    read_links(&walk);

    g_autoptr(PtProgress) progress = pt_progress_new("Learning from the reports", count);
    for (uint32_t report = 0; report < count; report++, pt_progress_add(progress, 1))
        if (!may_go_on(&walk, error) || !file_report(&walk, report, error))
            return NULL;
    bool learned = catch_up(&walk, INFINITY, count, error) && (!options->triage || learn_triage(&walk, error));
    return learned ? g_steal_pointer(&result) : NULL;
}

void pt_chronicle_free(PtChronicle *chronicle)
{
    if (!chronicle)
        return;
    g_array_unref(chronicle->duplicates);
    pt_classifier_free(chronicle->reranker);
    for (PtQuestion question = 0; question < PT_QUESTION_COUNT; question++)
        pt_triage_free(chronicle->triage[question]);
    g_free(chronicle);
}
