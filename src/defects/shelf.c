#include "defects/shelf.h"

#include "base/progress.h"
#include "defects/models.h"
#include "defects/rows.h"

enum {
    BATCH = 16384 /* reports in a transaction */
};

typedef struct {
    PtStore *store;
    const char *project;
    PtDefectIndex *index;
    PtShelved *shelved;
} Shelf;

static bool index_report(const Shelf *shelf, const PtDefect *defect, GError **error)
{
    int64_t number = pt_defect_index_count(shelf->index);
    const PtSqlValue *values = PT_VALUES(PT_TEXT(shelf->project), PT_TEXT(defect->id), PT_INT(number));
    if (!pt_store_execute(shelf->store,
                          "INSERT INTO defect_numbers (project, id, number) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
                          values, error) ||
        !pt_store_select_int(shelf->store, "SELECT number FROM defect_numbers WHERE project = ?1 AND id = ?2", values,
                             &number, error))
        return false;
    if (number < 0 || number > pt_defect_index_count(shelf->index))
        return pt_fail(error, PT_ERROR_CORRUPT, "%s: the index of reports is damaged; merge the store into a new one",
                       pt_store_path(shelf->store));
    g_autofree PtTerms *terms = pt_terms_new(defect);
    pt_defect_index_add(shelf->index, (uint32_t)number, terms, defect->created);
    return true;
}

/* For a store whose index is missing, or of another version. */
static bool index_stored_reports(const Shelf *shelf, GError **error)
{
    const PtSqlValue *key = PT_VALUES(PT_TEXT(shelf->project));
    if (!pt_store_execute(shelf->store, "DELETE FROM defect_numbers WHERE project = ?1", key, error))
        return false;
    g_autoptr(GPtrArray) stored =
        pt_defects_select(shelf->store, "WHERE project = ?1 ORDER BY created, id", key, error);
    for (guint i = 0; stored && i < stored->len; i++)
        if (!index_report(shelf, stored->pdata[i], error))
            return false;
    return stored;
}

static void keep_if_blank(char **text, const char *stored)
{
    if (**text)
        return;
    g_free(*text);
    *text = g_strdup(stored);
}

/* An export with fewer columns, such as a tracker's default list, erases nothing. */
static void fill_gaps(const PtDefect *stored, PtDefect *defect)
{
    keep_if_blank(&defect->description, stored->description);
    keep_if_blank(&defect->url, stored->url);
    for (int field = 0; field < PT_DEFECT_FIELDS; field++)
        keep_if_blank(&defect->fields[field], stored->fields[field]);
    if (defect->filing_unknown)
        defect->created = fmin(defect->created, stored->created);
    if (defect->state_unknown)
        defect->resolution = stored->resolution;
    if (defect->resolution == stored->resolution) {
        keep_if_blank(&defect->duplicate_of, stored->duplicate_of);
        defect->resolved = isnan(defect->resolved) ? stored->resolved : defect->resolved;
    }
    if (isnan(defect->comments_before_fix))
        defect->comments_before_fix = stored->comments_before_fix;
    if (isnan(defect->changes_before_fix))
        defect->changes_before_fix = stored->changes_before_fix;
}

/* An export shows only the present, so what the store saw of the past is carried over. */
static void carry_over(const PtDefect *stored, PtDefect *defect)
{
    if (stored->resolution == PT_DEFECT_FIXED && defect->resolution == PT_DEFECT_OPEN)
        defect->went_bad = fmin(defect->went_bad, (double)g_get_real_time() / G_USEC_PER_SEC);
    defect->went_bad = fmin(defect->went_bad, stored->went_bad);
    if (isnan(defect->first_fixed))
        defect->first_fixed =
            isnan(stored->went_bad) && !isnan(defect->went_bad) ? pt_defect_fixed_at(stored) : stored->first_fixed;
}

static bool shelve_one(const Shelf *shelf, PtDefect *defect, GError **error)
{
    g_autoptr(PtDefect) stored = NULL;
    if (!pt_defect_look_up(shelf->store, shelf->project, defect->id, &stored, error))
        return false;
    if (stored) {
        fill_gaps(stored, defect);
        carry_over(stored, defect);
    }
    if (stored && pt_defect_equal(stored, defect)) {
        shelf->shelved->unchanged++;
        return true;
    }
    ++*(stored ? &shelf->shelved->updated : &shelf->shelved->added);
    bool same_text =
        stored && g_str_equal(stored->title, defect->title) && g_str_equal(stored->description, defect->description);
    return pt_defect_write(shelf->store, shelf->project, defect, error) &&
           (same_text || index_report(shelf, defect, error));
}

static bool shelve_batch(Shelf shelf, PtDefect **defects, guint count, GError **error)
{
    int64_t changes_before = shelf.shelved->added + shelf.shelved->updated;
    g_autoptr(PtTransaction) transaction = pt_store_begin(shelf.store, error);
    g_autoptr(PtDefectIndex) index = transaction ? pt_defect_index_open(shelf.store, shelf.project, error) : NULL;
    shelf.index = index;
    if (!index || (!pt_defect_index_count(index) && !index_stored_reports(&shelf, error)))
        return false;
    for (guint i = 0; i < count; i++)
        if (!shelve_one(&shelf, defects[i], error))
            return false;
    int64_t changes = shelf.shelved->added + shelf.shelved->updated - changes_before;
    return pt_defect_index_save(index, error) &&
           pt_store_execute(shelf.store, "UPDATE defect_models SET changes_left = changes_left - ?2 WHERE project = ?1",
                            PT_VALUES(PT_TEXT(shelf.project), PT_INT(changes)), error) &&
           pt_transaction_commit(transaction, error);
}

bool pt_defects_shelve(PtStore *store, const char *project, GPtrArray *defects, PtShelved *shelved, GError **error)
{
    g_autoptr(PtProgress) progress = pt_progress_new("Storing the reports", defects->len);
    for (guint first = 0; first < defects->len; first += BATCH) {
        guint count = MIN(defects->len - first, BATCH);
        if (!shelve_batch((Shelf){store, project, NULL, shelved}, (PtDefect **)defects->pdata + first, count, error))
            return false;
        pt_progress_add(progress, count);
    }
    return true;
}

bool pt_defects_lack_index(PtStore *store, const char *project, bool *lacking, GError **error)
{
    g_autoptr(PtDefectIndex) index = pt_defect_index_open(store, project, error);
    int64_t any = 0;
    bool known = index && (pt_defect_index_count(index) ||
                           pt_store_select_int(store, "SELECT 1 FROM defects WHERE project = ?1 LIMIT 1",
                                               PT_VALUES(PT_TEXT(project)), &any, error));
    *lacking = any;
    return known;
}

bool pt_defects_renew_index(PtStore *store, const char *project, GError **error)
{
    bool lacking = false;
    return pt_defects_lack_index(store, project, &lacking, error) &&
           (!lacking || shelve_batch((Shelf){store, project, NULL, &(PtShelved){0}}, NULL, 0, error));
}

static bool merge_project(PtStore *to, PtStore *from, const char *project, unsigned threads, GError **error)
{
    g_autoptr(GPtrArray) theirs =
        pt_defects_select(from, "WHERE project = ?1 ORDER BY created, id", PT_VALUES(PT_TEXT(project)), error);
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    for (guint i = 0; theirs && i < theirs->len; i++) {
        PtDefect *defect = theirs->pdata[i];
        g_autoptr(PtDefect) ours = NULL;
        if (!pt_defect_look_up(to, project, defect->id, &ours, error))
            return false;
        if (!ours ||
            (ours->resolution == PT_DEFECT_OPEN && isnan(ours->went_bad) && defect->resolution != PT_DEFECT_OPEN))
            g_ptr_array_add(taken, defect);
    }
    return theirs && pt_defects_shelve(to, project, taken, &(PtShelved){0}, error) &&
           pt_defect_models_refresh(to, project, threads, error);
}

bool pt_defects_merge(PtStore *to, PtStore *from, const char *project, unsigned threads, GError **error)
{
    g_autoptr(PtQuery) projects =
        pt_store_query(from, "SELECT DISTINCT project FROM defects WHERE project = coalesce(?1, project)",
                       PT_VALUES(PT_TEXT(project)));
    while (pt_query_next(projects))
        if (!merge_project(to, from, pt_query_text(projects, 0), threads, error))
            return false;
    return pt_query_check(projects, error);
}
