#include "changes/assessments.h"

#include "base/redact.h"
#include "git/process.h"

#define COLUMNS "project, kind, name, recorded_at, score, document"
#define KEPT (366 * G_TIME_SPAN_DAY)

enum {
    RECORDED_HOTSPOTS = 100,
    SUBJECT_CHARACTERS = 200
};

static bool put(PtStore *store, const PtSqlValue *row, GError **error)
{
    return pt_store_execute(store,
                            "INSERT INTO assessments (" COLUMNS ") VALUES (?1, ?2, ?3, ?4, ?5, ?6) "
                            "ON CONFLICT (project, kind, name) DO UPDATE SET recorded_at = ?4, score = ?5, "
                            "document = ?6 WHERE assessments.recorded_at < ?4",
                            row, error);
}

static bool drop_old(PtStore *store, const char *project, GError **error)
{
    return pt_store_execute(store, "DELETE FROM assessments WHERE project = ?1 AND recorded_at < ?2",
                            PT_VALUES(PT_TEXT(project), PT_INT(g_get_real_time() - KEPT)), error);
}

bool pt_assessment_record(PtStore *store, const char *project, const char *kind, const char *name, double score,
                          json_t *document, GError **error)
{
    g_autofree char *text = json_dumps(document, JSON_COMPACT);
    json_decref(document);
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    return transaction &&
           put(store,
               PT_VALUES(PT_TEXT(project), PT_TEXT(kind), PT_TEXT(name), PT_INT(g_get_real_time()), PT_REAL(score),
                         PT_TEXT(text)),
               error) &&
           drop_old(store, project, error) && pt_transaction_commit(transaction, error);
}

static json_t *read_subject(const PtRepo *repo, const char *commit)
{
    g_auto(GStrv) lines =
        pt_git_lines(repo, PT_GIT_SEALED,
                     PT_GIT_ARGUMENTS("rev-list", "-1", "--no-commit-header", "--format=%s", commit), NULL, NULL);
    if (!lines || !*lines)
        return json_null();
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_autofree char *redacted = pt_redact(redactor, *lines, -1);
    g_autofree char *subject = g_utf8_make_valid(redacted, -1);
    if (g_utf8_strlen(subject, -1) > SUBJECT_CHARACTERS)
        *g_utf8_offset_to_pointer(subject, SUBJECT_CHARACTERS) = '\0';
    return json_string(subject);
}

bool pt_assessment_record_risk(PtStore *store, const char *project, const PtRepo *repo, const PtRisk *risk,
                               GError **error)
{
    if (risk->change.kind != PT_CHANGE_COMMITS || !risk->n_files)
        return true;
    char tip[PT_OID_TEXT_SIZE], base[PT_OID_TEXT_SIZE];
    pt_oid_format(repo, &risk->change.tip, tip);
    json_t *files = json_array();
    for (guint i = 0; i < risk->files->len; i++) {
        const PtRiskyFile *file = &g_array_index(risk->files, PtRiskyFile, i);
        json_array_append_new(
            files, json_pack("{so so}", "file", pt_json_text(file->path), "risk", pt_json_number(file->probability)));
    }
    json_t *document =
        json_pack("{ss ss? so so so so sI sI sI so so}", "commit", tip, "base",
                  pt_oid_is_none(&risk->change.base) ? NULL : pt_oid_format(repo, &risk->change.base, base), "subject",
                  read_subject(repo, tip), "assessed_at", pt_json_time(g_get_real_time()), "probability",
                  pt_json_number(risk->probability), "percentile", pt_json_number(risk->percentile), "files",
                  (json_int_t)risk->n_files, "added", (json_int_t)risk->added, "deleted", (json_int_t)risk->deleted,
                  "reasons", pt_json_texts(risk->reasons), "riskiest_files", files);
    return pt_assessment_record(store, project, PT_ASSESSED_RISK, tip, risk->probability, document, error);
}

static bool write_hotspots(PtOutput *out, const void *report, G_GNUC_UNUSED GError **error)
{
    pt_output_json(pt_output_field(out, "recorded_at"), pt_json_time(g_get_real_time()));
    pt_report_hotspots(report, out);
    return true;
}

bool pt_assessment_record_hotspots(PtStore *store, const char *project, const PtHistoryReport *report, GError **error)
{
    PtHistoryReport top = *report;
    top.limit = RECORDED_HOTSPOTS;
    g_autoptr(GBytes) text = pt_output_capture(PT_FORMAT_JSON, write_hotspots, &top, error);
    return text &&
           pt_assessment_record(store, project, PT_ASSESSED_HOTSPOTS, "", 0,
                                json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, NULL), error);
}

/* One that cannot be read is left out: the next command records it again. */
static json_t *read_documents(PtStore *store, const char *sql, const PtSqlValue *values, GError **error)
{
    g_autoptr(PtQuery) query = pt_store_query(store, sql, values);
    g_autoptr(json_t) documents = json_array();
    while (pt_query_next(query)) {
        g_autoptr(json_t) document = json_loads(pt_query_text(query, 0), 0, NULL);
        if (json_is_object(document))
            json_array_append(documents, document);
    }
    return pt_query_check(query, error) ? g_steal_pointer(&documents) : NULL;
}

json_t *pt_assessment_load(PtStore *store, const char *project, const char *kind, const char *name, GError **error)
{
    g_autoptr(json_t) found =
        read_documents(store, "SELECT document FROM assessments WHERE project = ?1 AND kind = ?2 AND name = ?3",
                       PT_VALUES(PT_TEXT(project), PT_TEXT(kind), PT_TEXT(name)), error);
    return !found ? NULL : json_array_size(found) ? json_incref(json_array_get(found, 0)) : json_null();
}

json_t *pt_assessments_list(PtStore *store, const char *project, const char *kind, int64_t since, int64_t limit,
                            GError **error)
{
    /* "+ 0" keeps it to the index of scores, which spares it sorting the documents. */
    return read_documents(store,
                          "SELECT document FROM assessments WHERE project = ?1 AND kind = ?2 AND recorded_at + 0 >= ?3 "
                          "ORDER BY score DESC, recorded_at DESC, name DESC LIMIT ?4",
                          PT_VALUES(PT_TEXT(project), PT_TEXT(kind), PT_INT(since), PT_INT(limit)), error);
}

bool pt_assessments_merge(PtStore *to, PtStore *from, const char *project, GError **error)
{
    /* One that is dated ahead could never be replaced. */
    int64_t now = g_get_real_time();
    g_autoptr(PtQuery) rows = pt_store_query(
        from, "SELECT " COLUMNS " FROM assessments WHERE project = coalesce(?1, project) AND recorded_at >= ?2",
        PT_VALUES(PT_TEXT(project), PT_INT(now - KEPT)));
    g_autoptr(PtTransaction) transaction = pt_store_begin(to, error);
    while (transaction && pt_query_next(rows))
        if (!put(to,
                 PT_VALUES(PT_TEXT(pt_query_text(rows, 0)), PT_TEXT(pt_query_text(rows, 1)),
                           PT_TEXT(pt_query_text(rows, 2)), PT_INT(MIN(pt_query_int(rows, 3), now)),
                           PT_REAL(pt_query_real(rows, 4)), PT_TEXT(pt_query_text(rows, 5))),
                 error))
            return false;
    return transaction && pt_query_check(rows, error) && (!project || drop_old(to, project, error)) &&
           pt_transaction_commit(transaction, error);
}
