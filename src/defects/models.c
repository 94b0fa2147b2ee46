#include "defects/models.h"

#include "defects/chronicle.h"
#include "defects/rows.h"

#define RERANKER "reranker"

enum {
    LEARNED_REPORTS = 50000,
    CHANGES_PER_TRAINING = 20, /* one in this many reports */
};

/* Takes over `data`. */
static bool save(PtStore *store, const char *project, const char *name, guint reports, GByteArray *data, GError **error)
{
    pt_put_u8(data, 0); /* so that it is never empty, which SQL would take for NULL */
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(data);
    return pt_store_execute(
        store,
        "INSERT INTO defect_models (project, name, version, changes_left, data) VALUES (?1, ?2, ?3, ?4, ?5) "
        "ON CONFLICT (project, name) DO UPDATE SET version = ?3, changes_left = ?4, data = ?5",
        PT_VALUES(PT_TEXT(project), PT_TEXT(name), PT_INT(PT_TERMS_VERSION), PT_INT(1 + reports / CHANGES_PER_TRAINING),
                  PT_BYTES(bytes)),
        error);
}

static bool save_all(PtStore *store, const char *project, const PtChronicle *chronicle, guint reports, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    if (!transaction)
        return false;
    for (PtQuestion question = 0; question < PT_QUESTION_COUNT; question++) {
        GByteArray *data = g_byte_array_new();
        pt_triage_save(chronicle->triage[question], data);
        if (!save(store, project, pt_question_name(question), reports, data, error))
            return false;
    }
    GByteArray *data = g_byte_array_new();
    if (chronicle->reranker)
        pt_classifier_save(chronicle->reranker, data);
    return save(store, project, RERANKER, reports, data, error) && pt_transaction_commit(transaction, error);
}

static bool count_changes_left(PtStore *store, const char *project, int64_t *count, GError **error)
{
    return pt_store_select_int(store, "SELECT min(changes_left) FROM defect_models WHERE project = ?1 AND version = ?2",
                               PT_VALUES(PT_TEXT(project), PT_INT(PT_TERMS_VERSION)), count, error);
}

/* Fresh models tell by the changes that they have left how many reports they learned. */
bool pt_defect_models_suit(PtStore *holder, PtStore *store, const char *project, bool *suit, GError **error)
{
    int64_t changes_left = 0, reports = 0;
    bool read = count_changes_left(holder, project, &changes_left, error) &&
                pt_store_select_int(store, "SELECT count(*) FROM defects WHERE project = ?1",
                                    PT_VALUES(PT_TEXT(project)), &reports, error);
    *suit = changes_left > MIN(reports - reports / CHANGES_PER_TRAINING, LEARNED_REPORTS) / CHANGES_PER_TRAINING;
    return read;
}

bool pt_defect_models_refresh(PtStore *store, const char *project, unsigned threads, GError **error)
{
    return pt_defect_models_refresh_until(store, project, threads, NULL, error);
}

bool pt_defect_models_refresh_until(PtStore *store, const char *project, unsigned threads, const int *stop,
                                    GError **error)
{
    int64_t changes_left = 0;
    if (!count_changes_left(store, project, &changes_left, error))
        return false;
    if (changes_left > 0)
        return true;
    g_autoptr(GPtrArray) latest =
        pt_defects_select(store,
                          "WHERE project = ?1 AND id IN (SELECT id FROM defects WHERE project = ?1 ORDER BY created "
                          "DESC, id DESC LIMIT ?2) ORDER BY created, id",
                          PT_VALUES(PT_TEXT(project), PT_INT(LEARNED_REPORTS)), error);
    g_autoptr(PtChronicle) chronicle =
        latest ? pt_chronicle_new(latest,
                                  &(PtChronicleOptions){
                                      .triage = true, .only_last_reranker = true, .threads = threads, .stop = stop},
                                  error)
               : NULL;
    return chronicle && save_all(store, project, chronicle, latest->len, error);
}

/* The reader is empty if there is no such model, and lasts as long as `query`. */
static PtReader read_model(PtStore *store, const char *project, const char *name, PtQuery **query)
{
    *query = pt_store_query(store, "SELECT data FROM defect_models WHERE project = ?1 AND name = ?2 AND version = ?3",
                            PT_VALUES(PT_TEXT(project), PT_TEXT(name), PT_INT(PT_TERMS_VERSION)));
    size_t size = 0;
    const void *data = pt_query_next(*query) ? pt_query_blob(*query, 0, &size) : NULL;
    return size ? pt_reader(data, size - 1) : pt_reader("", 0);
}

bool pt_defect_models_load_reranker(PtStore *store, const char *project, PtClassifier **reranker, GError **error)
{
    g_autoptr(PtQuery) query = NULL;
    PtReader in = read_model(store, project, RERANKER, &query);
    *reranker = pt_reader_left(&in) ? pt_classifier_load(&in, NULL) : NULL;
    if (*reranker && ((*reranker)->learner != &pt_learner_boosting || (*reranker)->n_classes != 2 ||
                      (*reranker)->n_features != PT_LIKE_COUNT))
        g_clear_pointer(reranker, pt_classifier_free);
    return pt_query_check(query, error);
}

PtTriage *pt_defect_models_load_triage(PtStore *store, const char *project, PtQuestion question, GError **error)
{
    g_autoptr(PtQuery) query = NULL;
    PtReader in = read_model(store, project, pt_question_name(question), &query);
    if (!pt_query_check(query, error))
        return NULL;
    PtTriage *triage = pt_triage_load(question, &in);
    if (!triage)
        pt_error_set(error, PT_ERROR_NOT_FOUND, "the store has no triage models; run `portent defects import` first");
    return triage;
}
