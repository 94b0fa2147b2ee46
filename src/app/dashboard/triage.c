#include "app/dashboard/triage.h"

#include "app/known_defects.h"
#include "base/dates.h"
#include "base/redact.h"
#include "base/unicode.h"
#include "defects/estimates.h"
#include "defects/rows.h"

enum {
    SHOWN_MATCHES = 3,
    KEPT_REPORTS = 2 * PT_MOST_LISTED_DEFECTS, /* of each state, in the digest */
    FIELD_COMPONENT = 1,
    FIELD_SEVERITY = 3,
};

/* Opened only once it is needed. */
typedef struct {
    PtStore *store;
    const char *project;
    PtTracker *tracker;
    PtTriageModels models;
} Desk;

static void clear_desk(Desk *desk)
{
    pt_tracker_free(desk->tracker);
    pt_triage_models_clear(&desk->models);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Desk, clear_desk)

static bool open_desk(Desk *desk, GError **error)
{
    if (desk->tracker)
        return true;
    g_autoptr(GError) failure = NULL;
    if (!pt_triage_models_load(desk->store, desk->project, &desk->models, &failure) &&
        !g_error_matches(failure, PT_ERROR, PT_ERROR_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return (desk->tracker = pt_tracker_open(desk->store, desk->project, error));
}

static json_t *text_or_null(const char *text)
{
    return pt_json_text(*text ? text : NULL);
}

static json_t *describe(const PtDefect *defect)
{
    char created[PT_DATE_SIZE];
    return json_pack("{so so so so so ss so}", "id", text_or_null(defect->id), "title", pt_json_text(defect->title),
                     "url", text_or_null(defect->url), "component", text_or_null(defect->fields[FIELD_COMPONENT]),
                     "severity", text_or_null(defect->fields[FIELD_SEVERITY]), "resolution",
                     pt_resolution_name(defect->resolution), "created",
                     pt_json_text(pt_date_format(defect->created, created)));
}

static json_t *triage(Desk *desk, const PtDefect *defect, GError **error)
{
    g_autoptr(json_t) estimates =
        open_desk(desk, error) ? pt_defect_estimate(desk->tracker, &desk->models, defect, error) : NULL;
    g_autoptr(GPtrArray) matches =
        estimates ? pt_tracker_find_similar(desk->tracker, defect, SHOWN_MATCHES, error) : NULL;
    if (!matches)
        return NULL;
    json_t *report = describe(defect);
    json_object_update(report, estimates);
    json_object_set_new(report, "similar", pt_matches_to_json(matches));
    return report;
}

json_t *pt_triage_report(PtStore *store, const char *project, const PtDefect *defect, GError **error)
{
    g_auto(Desk) desk = {.store = store, .project = project};
    return triage(&desk, defect, error);
}

static json_t *describe_backtests(Desk *desk, GError **error)
{
    if (!open_desk(desk, error))
        return NULL;
    json_t *backtests = json_array();
    for (PtQuestion question = 0; question < PT_QUESTION_COUNT && desk->models.of[question]; question++) {
        const PtTriage *model = desk->models.of[question];
        json_array_append_new(backtests,
                              json_pack("{ss sI so sb}", "question", pt_question_name(question), "reports",
                                        (json_int_t)model->backtest.reports, "auc", pt_json_number(model->backtest.auc),
                                        "usable", model->model != NULL));
    }
    return backtests;
}

/* Holds `backtests`, and `reports` by their ids. */
static json_t *make_digest(PtStore *store, const char *project, GError **error)
{
    g_auto(Desk) desk = {.store = store, .project = project};
    g_autoptr(GPtrArray) newest = pt_defects_list_newest(store, project, KEPT_REPORTS, error);
    g_autoptr(json_t) reports = json_object();
    for (guint i = 0; newest && i < newest->len; i++) {
        const PtDefect *defect = newest->pdata[i];
        g_autoptr(json_t) report = triage(&desk, defect, error);
        if (!report)
            return NULL;
        json_object_set(reports, defect->id, report);
    }
    json_t *backtests = newest ? describe_backtests(&desk, error) : NULL;
    return backtests ? json_pack("{sO so}", "reports", reports, "backtests", backtests) : NULL;
}

/* Large is 200 reports. Each change to a report moves `changes_left`. */
const PtDigest pt_digest_of_defects = {
    "defects",
    "SELECT max(number) * 1000003 + (SELECT coalesce(min(changes_left), 0) FROM defect_models WHERE project = ?1), "
    "CASE WHEN max(number) >= 199 THEN 1 ELSE 0 END FROM (SELECT number FROM defect_numbers WHERE project = ?1 "
    "ORDER BY number DESC LIMIT 1) AS latest",
    make_digest,
};

/* What the digest has of a report, unless the report has changed since. */
static json_t *recall(const json_t *digest, const PtDefect *defect)
{
    json_t *kept = json_object_get(json_object_get(digest, "reports"), defect->id);
    g_autoptr(json_t) now = describe(defect);
    for (void *member = json_object_iter(now); member; member = json_object_iter_next(now, member))
        if (!json_equal(json_object_iter_value(member), json_object_get(kept, json_object_iter_key(member))))
            return NULL;
    return json_incref(kept);
}

json_t *pt_triage_list_load(PtStore *store, const char *project, PtResolution state, const char *before, int64_t limit,
                            GError **error)
{
    g_autoptr(PtDefect) last = NULL;
    if (before && !(last = pt_defect_require(store, project, before, error)))
        return NULL;
    g_autoptr(GPtrArray) defects =
        pt_defects_select(store,
                          "WHERE project = ?1 AND resolution = ?2 AND created <= ?3 AND (created < ?3 OR id < ?4) "
                          "ORDER BY created DESC, id DESC LIMIT ?5",
                          PT_VALUES(PT_TEXT(project), PT_INT(state), PT_REAL(last ? last->created : 1e300),
                                    PT_TEXT(last ? last->id : ""), PT_INT(limit + 1)),
                          error);
    g_autoptr(json_t) digest = defects ? pt_digest_load(store, project, &pt_digest_of_defects, error) : NULL;
    if (!digest)
        return NULL;
    g_auto(Desk) desk = {.store = store, .project = project};
    g_autoptr(json_t) reports = json_array();
    for (guint i = 0; i < MIN(defects->len, limit); i++) {
        json_t *kept = recall(digest, defects->pdata[i]);
        if (json_array_append_new(reports, kept ? kept : triage(&desk, defects->pdata[i], error)) != 0)
            return NULL;
    }
    json_t *backtests = json_incref(json_object_get(digest, "backtests"));
    if (!backtests && !(backtests = describe_backtests(&desk, error)))
        return NULL;
    return json_pack("{sO so so}", "reports", reports, "next",
                     pt_json_text(defects->len > limit ? ((PtDefect *)defects->pdata[limit - 1])->id : NULL),
                     "backtests", backtests);
}

json_t *pt_triage_search(PtStore *store, const char *project, const char *text, int64_t limit, GError **error)
{
    g_autofree char *sought = g_strstrip(g_strdup(text));
    g_autoptr(PtDefect) named = NULL;
    if (!pt_defect_look_up(store, project, sought + (*sought == '#'), &named, error))
        return NULL;
    g_autoptr(PtDefect) words = pt_defect_new("", sought, "");
    words->created = (double)g_get_real_time() / G_USEC_PER_SEC;
    g_autoptr(PtTracker) tracker = pt_tracker_open(store, project, error);
    g_autoptr(GPtrArray) matches = !tracker ? NULL
                                   : named  ? pt_tracker_find_similar(tracker, named, (uint32_t)limit, error)
                                            : pt_tracker_search(tracker, words, (uint32_t)limit, error);
    if (!matches)
        return NULL;
    if (named) {
        PtMatch itself = {.original = g_steal_pointer(&named), .likeness = 1, .words = g_new0(char *, 1)};
        g_ptr_array_insert(matches, 0, g_memdup2(&itself, sizeof itself));
        g_ptr_array_set_size(matches, (gint)MIN(matches->len, limit));
    }
    return json_pack("{so}", "matches", pt_matches_to_json(matches));
}

/* Replaces `*text` with the member, if the object has it. */
static bool read_member(const json_t *object, const char *name, PtRedactor *redactor, char **text, GError **error)
{
    const json_t *value = json_object_get(object, name);
    if (!value || json_is_null(value))
        return true;
    if (!json_is_string(value) && !json_is_integer(value))
        return pt_fail(error, PT_ERROR_INPUT, "\"%s\" must be a string", name);
    g_free(*text);
    *text = json_is_string(value) ? g_strstrip(pt_redact(redactor, json_string_value(value), -1))
                                  : g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    pt_unicode_compose(text);
    return true;
}

PtDefect *pt_defect_from_json(const json_t *object, bool needs_id, GError **error)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_autoptr(PtDefect) defect = pt_defect_new("", "", "");
    defect->created = (double)g_get_real_time() / G_USEC_PER_SEC;
    defect->state_unknown = defect->filing_unknown = true;
    bool read = read_member(object, "title", redactor, &defect->title, error) &&
                read_member(object, "description", redactor, &defect->description, error) &&
                (!needs_id || (read_member(object, "id", redactor, &defect->id, error) &&
                               read_member(object, "url", redactor, &defect->url, error)));
    for (int field = 0; read && field < PT_DEFECT_FIELDS; field++)
        read = read_member(object, pt_defect_field_name(field), redactor, &defect->fields[field], error);
    if (*defect->id == '#') /* as a look-up leaves it out */
        memmove(defect->id, defect->id + 1, strlen(defect->id));
    if (read && (!*defect->title || (needs_id && !*defect->id)))
        read = pt_fail(error, PT_ERROR_INPUT, "the report needs \"%s\"", *defect->title ? "id" : "title");
    return read ? g_steal_pointer(&defect) : NULL;
}
