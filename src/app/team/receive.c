#include "app/team/receive.h"

#include "app/team/bundle.h"
#include "app/team/units.h"
#include "defects/models.h"
#include "defects/rows.h"
#include "defects/shelf.h"
#include "logs/runs/aliases.h"
#include "logs/runs/history.h"
#include "logs/runs/mutes.h"
#include "logs/runs/run_rows.h"
#include "logs/study/shelf.h"
#include "suites/history/builds.h"
#include "suites/history/flaky.h"

#include <string.h>

enum {
    RECEIPT_DAYS = 365
};

typedef struct {
    PtStore *store, *sent;
    const char *project;
    GPtrArray *units;
    bool is_last;        /* of its push */
    GPtrArray *remarked; /* PtRun pointers: one of each memory that an outcome has changed */
} Delivery;

#define KEYS(delivery, unit) PT_VALUES(PT_TEXT((delivery)->project), PT_TEXT((unit)->keys[0]), PT_TEXT((unit)->keys[1]))

static bool is_well_named(const PtUnit *unit)
{
    PtOutcome outcome = PT_OUTCOME_UNKNOWN;
    const char *second = unit->keys[1];
    if (unit->kind == PT_UNIT_OUTCOME)
        return (*second == '1' || *second == '2') && pt_outcome_parse(second + 1, &outcome);
    if (unit->kind == PT_UNIT_DELIVERY)
        return *second >= '1' && *second <= '4';
    return unit->kind == PT_UNIT_RECORD ? pt_is_run_id(unit->keys[0]) : unit->kind >= PT_UNIT_FIRST_PUSHED;
}

/* One test report that cannot be read would stop the project's test memory for good. */
static bool check_builds(const Delivery *delivery, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free); /* listing them decodes the troubles */
    g_autoptr(PtQuery) builds = pt_store_query(delivery->sent, "SELECT id FROM test_builds", NULL);
    while (pt_query_next(builds)) {
        g_autoptr(PtBuild) build =
            pt_builds_load(delivery->sent, delivery->project, pt_query_text(builds, 0), NULL, error);
        if (!build)
            return false;
    }
    return pt_query_check(builds, error) &&
           pt_flaky_tests_list_sources(delivery->sent, delivery->project, ids, ids, error);
}

static bool read_units(Delivery *delivery, PtReader *in, GError **error)
{
    g_autoptr(PtRowLoader) loader = pt_row_loader_new(delivery->sent);
    delivery->is_last = pt_get_u8(in);
    while (pt_reader_left(in)) {
        PtUnit *unit = pt_unit_get_name(in);
        PtReader rows = pt_get_block(in);
        g_ptr_array_add(delivery->units, unit);
        if (!unit || in->failed || !is_well_named(unit))
            return pt_bundle_damaged(error);
        if (delivery->units->len > PT_MOST_PUSHED_UNITS)
            return pt_fail(error, PT_ERROR_LIMIT, "a bundle holds at most %d records", PT_MOST_PUSHED_UNITS);
        if (!pt_unit_load_rows(loader, delivery->sent, delivery->project, unit, rows, error))
            return false;
    }
    return in->failed ? pt_bundle_damaged(error) : check_builds(delivery, error);
}

static bool refuse_beyond_branches(GError **error)
{
    return pt_fail(error, PT_ERROR_INPUT,
                   "this token may add only runs and test results of branches and pull requests");
}

bool pt_check_branch_run(PtStore *store, const char *project, const char *id, GError **error)
{
    int64_t on_default = 0;
    return pt_store_select_int(store, "SELECT 1 FROM runs WHERE project = ?1 AND id = ?2 AND lineage = ''",
                               PT_VALUES(PT_TEXT(project), PT_TEXT(id)), &on_default, error) &&
           (!on_default || refuse_beyond_branches(error));
}

/* That a record sent as a branch's does not replace one of the default branch is for the merge to see. */
static bool check_branches_only(const Delivery *delivery, GError **error)
{
    for (guint i = 0; i < delivery->units->len; i++) {
        const PtUnit *unit = delivery->units->pdata[i];
        if (unit->kind == PT_UNIT_OUTCOME || unit->kind == PT_UNIT_DELIVERY) {
            if (!pt_check_branch_run(delivery->store, delivery->project, unit->keys[0], error))
                return false;
        } else if (unit->kind != PT_UNIT_RECORD && unit->kind != PT_UNIT_PART && unit->kind != PT_UNIT_ASSESSMENT) {
            return refuse_beyond_branches(error);
        }
    }
    /* A record dated ahead would outlast those of the default branch when old ones are pruned. */
    int64_t beyond = 0;
    return pt_store_select_int(delivery->sent,
                               "SELECT 1 FROM runs WHERE lineage = '' OR started_at > ?1 UNION ALL "
                               "SELECT 1 FROM test_builds WHERE lineage = '' OR started_at > ?1",
                               PT_VALUES(PT_INT(g_get_real_time() + G_TIME_SPAN_DAY)), &beyond, error) &&
           (!beyond || refuse_beyond_branches(error));
}

static bool edit_mute(const Delivery *delivery, const PtUnit *unit, GError **error)
{
    int64_t kind = 0; /* 1 for text, 2 for a regular expression */
    if (!pt_store_select_int(delivery->sent,
                             "SELECT 1 + (regex <> 0) FROM mutes WHERE project = ?1 AND job = ?2 AND pattern = ?3",
                             KEYS(delivery, unit), &kind, error))
        return false;
    PtMute mute = {*unit->keys[0] ? unit->keys[0] : NULL, unit->keys[1], kind == 2};
    return kind ? pt_mute_add(delivery->store, delivery->project, &mute, error)
                : pt_unit_copy(delivery->store, delivery->sent, delivery->project, unit, error);
}

static bool edit_alias(const Delivery *delivery, const PtUnit *unit, GError **error)
{
    g_autoptr(PtQuery) row = pt_store_query(
        delivery->sent, "SELECT job FROM job_aliases WHERE project = ?1 AND alias = ?2", KEYS(delivery, unit));
    if (!pt_query_next(row))
        return pt_query_check(row, error) &&
               pt_unit_copy(delivery->store, delivery->sent, delivery->project, unit, error);
    g_autofree char *target = pt_alias_resolve(delivery->store, delivery->project, pt_query_text(row, 0), error);
    int64_t moved = 0;
    /* Where somebody has meanwhile joined the two names the other way round, they are one job already. */
    return target && (pt_job_leg_of(target, unit->keys[0]) ||
                      pt_alias_add(delivery->store, delivery->project, unit->keys[0], target, &moved, error));
}

static gboolean share_memory(const void *first, const void *second)
{
    const PtRun *one = first, *other = second;
    return g_str_equal(one->job, other->job) && g_str_equal(one->lineage, other->lineage);
}

static bool edit_outcome(const Delivery *delivery, const PtUnit *unit, GError **error)
{
    g_autoptr(PtRun) run = NULL;
    PtOutcome outcome = PT_OUTCOME_UNKNOWN;
    pt_outcome_parse(unit->keys[1] + 1, &outcome);
    if (!pt_run_load(delivery->store, delivery->project, unit->keys[0], &run, error) ||
        (run && !pt_run_set_outcome(delivery->store, run, outcome, (PtOutcomeSource)(*unit->keys[1] - '0'), error)))
        return false;
    if (run && run->outcome != outcome &&
        !g_ptr_array_find_with_equal_func(delivery->remarked, run, share_memory, NULL))
        g_ptr_array_add(delivery->remarked, g_steal_pointer(&run));
    return true;
}

static bool edit_delivery(const Delivery *delivery, const PtUnit *unit, GError **error)
{
    return pt_store_execute(delivery->store,
                            "INSERT INTO deliveries (project, run_id, channel, state) SELECT project, id, ?3, ?4 "
                            "FROM runs WHERE project = ?1 AND id = ?2 "
                            "ON CONFLICT (project, run_id, channel) DO UPDATE SET state = excluded.state",
                            PT_VALUES(PT_TEXT(delivery->project), PT_TEXT(unit->keys[0]), PT_TEXT(unit->keys[1] + 1),
                                      PT_INT(*unit->keys[1] - '0')),
                            error);
}

static bool replace(const Delivery *delivery, const PtUnit *unit, GError **error)
{
    return pt_unit_copy(delivery->store, delivery->sent, delivery->project, unit, error);
}

/* An edit that came again, because its answer was lost, would undo what others have done since. */
static bool is_new(const Delivery *delivery, const PtUnit *unit, int64_t *first_time, GError **error)
{
    *first_time = true;
    bool by_a_person = unit->kind == PT_UNIT_MUTE || unit->kind == PT_UNIT_ALIAS ||
                       (unit->kind == PT_UNIT_OUTCOME && *unit->keys[1] - '0' == PT_OUTCOME_FROM_MARK);
    int64_t now = g_get_real_time();
    const PtSqlValue *values = PT_VALUES(PT_TEXT(delivery->project), PT_INT(now - RECEIPT_DAYS * G_TIME_SPAN_DAY),
                                         PT_INT(now), PT_INT(unit->stamp));
    return !by_a_person ||
           (pt_store_execute(delivery->store, "DELETE FROM edit_receipts WHERE project = ?1 AND received_at < ?2",
                             values, error) &&
            pt_store_select_int(delivery->store,
                                "INSERT INTO edit_receipts (project, ticket, received_at) VALUES (?1, ?4, ?3) "
                                "ON CONFLICT DO NOTHING RETURNING 1",
                                values, first_time, error));
}

static bool apply(const Delivery *delivery, PtUnitKind kind,
                  bool (*edit)(const Delivery *delivery, const PtUnit *unit, GError **error), GError **error)
{
    g_autoptr(PtTransaction) transaction = NULL;
    for (guint i = 0; i < delivery->units->len; i++) {
        const PtUnit *unit = delivery->units->pdata[i];
        int64_t first_time = false;
        if (unit->kind == kind &&
            ((!transaction && !(transaction = pt_store_begin(delivery->store, error))) ||
             !is_new(delivery, unit, &first_time, error) || (first_time && !edit(delivery, unit, error))))
            return false;
    }
    return !transaction || pt_transaction_commit(transaction, error);
}

/* Runs are renamed before they are merged, which spares a search of the project's. */
static bool merge_records(const Delivery *delivery, PtReceipt *receipt, GError **error)
{
    g_autoptr(PtUnit) aliases = pt_unit_new(PT_UNIT_ALIASES, NULL, NULL);
    if (!pt_unit_copy(delivery->sent, delivery->store, delivery->project, aliases, error) ||
        !pt_aliases_apply(delivery->sent, delivery->project, error) ||
        !pt_merge_records(delivery->store, delivery->sent, &(PtMergeOptions){.project = delivery->project},
                          &receipt->merged, error))
        return false;
    g_autoptr(PtQuery) runs = pt_store_query(delivery->sent, "SELECT id FROM runs", NULL);
    while (pt_query_next(runs))
        g_ptr_array_add(receipt->runs, pt_query_copy_text(runs, 0));
    return pt_query_check(runs, error);
}

/* This also reviews the models of the jobs that ran. */
static bool merge_models(const Delivery *delivery, GError **error)
{
    g_autoptr(PtQuery) jobs =
        pt_store_query(delivery->sent, "SELECT job FROM runs UNION SELECT job FROM job_models", NULL);
    while (pt_query_next(jobs))
        if (!pt_job_models_merge(delivery->store, delivery->sent, delivery->project, pt_query_text(jobs, 0), error))
            return false;
    return pt_query_check(jobs, error);
}

/* Only reports that an import changed are sent, so unlike in a merge of whole stores they are the newer. */
static bool shelve_defects(const Delivery *delivery, PtReceipt *receipt, GError **error)
{
    g_autoptr(GPtrArray) defects = pt_defects_select(delivery->sent, "ORDER BY created, id", NULL, error);
    receipt->changed_defects = defects && defects->len && (delivery->is_last || delivery->units->len > defects->len);
    return defects &&
           (!defects->len || pt_defects_shelve(delivery->store, delivery->project, defects, &(PtShelved){0}, error));
}

/* A runner that could not pull has fitted them to its own few reports. */
static bool take_defect_models(const Delivery *delivery, const PtUnit *unit, GError **error)
{
    bool fit = false;
    return pt_defect_models_suit(delivery->sent, delivery->store, delivery->project, &fit, error) &&
           (!fit || replace(delivery, unit, error));
}

static bool store_all(const Delivery *delivery, PtReceipt *receipt, GError **error)
{
    if (!apply(delivery, PT_UNIT_ALIAS, edit_alias, error) || !apply(delivery, PT_UNIT_MUTE, edit_mute, error) ||
        !merge_records(delivery, receipt, error) || !apply(delivery, PT_UNIT_OUTCOME, edit_outcome, error) ||
        !apply(delivery, PT_UNIT_DELIVERY, edit_delivery, error) || !apply(delivery, PT_UNIT_IMPORT, replace, error) ||
        !apply(delivery, PT_UNIT_COMMITS, replace, error) || !merge_models(delivery, error) ||
        !shelve_defects(delivery, receipt, error) || !apply(delivery, PT_UNIT_DEFECT_MODELS, take_defect_models, error))
        return false;
    for (guint i = 0; i < delivery->remarked->len; i++) {
        const PtRun *run = delivery->remarked->pdata[i];
        g_ptr_array_add(receipt->runs, g_strdup(run->id));
        if (!pt_history_learn(delivery->store, run->project, run->job, run->lineage, error))
            return false;
    }
    receipt->stored = delivery->units->len;
    return true;
}

bool pt_receive(PtStore *store, const char *project, bool branches_only, GBytes *body, PtReceipt *receipt,
                GError **error)
{
    *receipt = (PtReceipt){.runs = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GBytes) bundle =
        pt_bundle_unpack(g_bytes_get_data(body, NULL), g_bytes_get_size(body), PT_MOST_BUNDLE_BYTES, error);
    g_autoptr(PtStore) sent = bundle ? pt_store_open("", PT_STORE_UPDATE, error) : NULL;
    if (!sent)
        return false;
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)pt_unit_free);
    g_autoptr(GPtrArray) remarked = g_ptr_array_new_with_free_func((GDestroyNotify)pt_run_free);
    Delivery delivery = {store, sent, project, units, .remarked = remarked};
    PtReader in = pt_reader_of_bytes(bundle);
    g_autoptr(GError) fault = NULL;
    if (!read_units(&delivery, &in, &fault))
        return pt_fail(error, fault->code == PT_ERROR_LIMIT ? PT_ERROR_LIMIT : PT_ERROR_INPUT,
                       "nothing of the bundle was stored: %s", fault->message + strspn(fault->message, ": "));
    g_clear_pointer(&bundle, g_bytes_unref);
    g_autoptr(PtTransaction) held = pt_store_begin(sent, error); /* as in pt_merge, the source is locked first */
    return held && (!branches_only || check_branches_only(&delivery, error)) && store_all(&delivery, receipt, error);
}
