#include "app/team/outbox.h"

#define OPEN_RUN_SECONDS "3600" /* after which its writer is taken for dead */

typedef struct {
    PtUnitKind kind;
    const char *table, *event;
    const char *first, *second; /* the keys, as SQL over the changed row */
    const char *condition;      /* or NULL */
} Trigger;

static const Trigger TRIGGERS[] = {
    {PT_UNIT_RECORD, "run_steps", "INSERT", "new.run_id", "''", NULL},
    {PT_UNIT_RECORD, "run_steps", "UPDATE OF ended_at, lines, alert_at", "new.run_id", "''", NULL},
    {PT_UNIT_OUTCOME, "runs", "UPDATE OF outcome_source", "new.id", "new.outcome_source || new.outcome",
     "new.outcome_source > 0"},
    {PT_UNIT_DELIVERY, "deliveries", "INSERT", "new.run_id", "new.state || new.channel", NULL},
    {PT_UNIT_DELIVERY, "deliveries", "UPDATE OF state", "new.run_id", "new.state || new.channel", NULL},
    {PT_UNIT_MUTE, "mutes", "INSERT", "new.job", "new.pattern", NULL},
    {PT_UNIT_MUTE, "mutes", "UPDATE", "new.job", "new.pattern", NULL},
    {PT_UNIT_MUTE, "mutes", "DELETE", "old.job", "old.pattern", NULL},
    {PT_UNIT_ALIAS, "job_aliases", "INSERT", "new.alias", "''", NULL},
    {PT_UNIT_ALIAS, "job_aliases", "UPDATE", "new.alias", "''", NULL},
    {PT_UNIT_ALIAS, "job_aliases", "DELETE", "old.alias", "''", NULL},
    {PT_UNIT_MODEL, "job_models", "INSERT", "new.job", "''", NULL},
    /* Whether a model steps down is for the server to say, which has all its runs. */
    {PT_UNIT_MODEL, "job_models", "UPDATE", "new.job", "''",
     "(new.data NOT NULL OR new.trained_at <> old.trained_at + 1)"},
    {PT_UNIT_CAUSE_MARK, "cause_marks", "INSERT", "new.run_id", "''", NULL},
    {PT_UNIT_CAUSE_MARK, "cause_marks", "UPDATE", "new.run_id", "''", NULL},
    {PT_UNIT_PART, "test_parts", "INSERT", "new.build_id", "new.digest", NULL},
    {PT_UNIT_DEFECT, "defects", "INSERT", "new.id", "''", NULL},
    {PT_UNIT_COMMITS, "change_segments", "INSERT", "new.scope", "''", NULL},
    {PT_UNIT_COMMITS, "change_caches", "INSERT", "new.scope", "''", NULL},
    {PT_UNIT_COMMITS, "change_caches", "UPDATE", "new.scope", "''", NULL},
    {PT_UNIT_IMPORT, "settled_imports", "INSERT", "new.source", "new.entry", NULL},
    {PT_UNIT_ASSESSMENT, "assessments", "INSERT", "new.kind", "new.name", NULL},
    {PT_UNIT_ASSESSMENT, "assessments", "UPDATE", "new.kind", "new.name", NULL},
    {PT_UNIT_DEFECT_MODELS, "defect_models", "INSERT", "''", "''", NULL},
    {PT_UNIT_DEFECT_MODELS, "defect_models", "UPDATE OF data", "''", "''", NULL},
};

/* Raise it when a trigger changes. */
#define TRIGGERS_VERSION 1

static const char *const TABLES[] = {
    "CREATE TABLE IF NOT EXISTS mirror_state (triggers BIGINT NOT NULL, noting BIGINT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS mirror_outbox (place INTEGER PRIMARY KEY, project TEXT, family TEXT, first TEXT, "
    "kind BIGINT, second TEXT, ticket BIGINT DEFAULT (random()), noted_at BIGINT DEFAULT (strftime('%s')))",
    "CREATE INDEX IF NOT EXISTS mirror_outbox_by_unit ON mirror_outbox (project, family, first, kind, second)",
    /* An alias gives runs other ids. */
    "CREATE TRIGGER IF NOT EXISTS mirror_rename AFTER UPDATE OF id ON runs BEGIN UPDATE mirror_outbox "
    "SET first = new.id WHERE project = old.project AND family = 'run' AND first = old.id; END",
    "DELETE FROM mirror_state",
    "INSERT INTO mirror_state VALUES (" G_STRINGIFY(TRIGGERS_VERSION) ", 1)",
};

static bool install_trigger(PtStore *mirror, size_t number, GError **error)
{
    const Trigger *trigger = &TRIGGERS[number];
    g_autofree char *key =
        g_strdup_printf("%s.project, '%s', %s, %d, %s", g_str_equal(trigger->event, "DELETE") ? "old" : "new",
                        pt_unit_family(trigger->kind), trigger->first, trigger->kind, trigger->second);
    g_autofree char *drop = g_strdup_printf("DROP TRIGGER IF EXISTS mirror_%zu", number);
    g_autofree char *create = g_strdup_printf(
        "CREATE TRIGGER mirror_%zu AFTER %s ON %s WHEN %s AND (SELECT noting FROM mirror_state) BEGIN "
        "DELETE FROM mirror_outbox WHERE (project, family, first, kind, second) = (%s); "
        "INSERT INTO mirror_outbox (project, family, first, kind, second) VALUES (%s); END",
        number, trigger->event, trigger->table, trigger->condition ? trigger->condition : "1", key, key);
    return pt_store_execute(mirror, drop, NULL, error) && pt_store_execute(mirror, create, NULL, error);
}

bool pt_outbox_install(PtStore *mirror, GError **error)
{
    int64_t version = 0;
    pt_store_select_int(mirror, "SELECT triggers FROM mirror_state", NULL, &version, NULL);
    if (version >= TRIGGERS_VERSION)
        return true;
    g_autoptr(PtTransaction) transaction = pt_store_begin(mirror, error);
    bool installed = transaction;
    for (size_t i = 0; installed && i < G_N_ELEMENTS(TABLES); i++)
        installed = pt_store_execute(mirror, TABLES[i], NULL, error);
    for (size_t i = 0; installed && i < G_N_ELEMENTS(TRIGGERS); i++)
        installed = install_trigger(mirror, i, error);
    return installed && pt_transaction_commit(transaction, error);
}

PtTransaction *pt_outbox_begin_unnoted(PtStore *mirror, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(mirror, error);
    return transaction && pt_store_execute(mirror, "UPDATE mirror_state SET noting = 0", NULL, error)
               ? g_steal_pointer(&transaction)
               : NULL;
}

bool pt_outbox_commit_unnoted(PtStore *mirror, PtTransaction *transaction, GError **error)
{
    return pt_store_execute(mirror, "UPDATE mirror_state SET noting = 1", NULL, error) &&
           pt_transaction_commit(transaction, error);
}

GPtrArray *pt_outbox_list(PtStore *mirror, const char *project, bool open_runs, GError **error)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)pt_unit_free);
    g_autoptr(PtQuery) entries = pt_store_query(
        mirror,
        "SELECT kind, first, second, ticket FROM mirror_outbox WHERE project = ?1 AND kind BETWEEN ?4 AND ?5 "
        "AND (?2 OR kind <> ?3 OR noted_at < strftime('%s') - " OPEN_RUN_SECONDS
        " OR NOT EXISTS (SELECT 1 FROM run_steps "
        "WHERE project = ?1 AND run_id = first AND ended_at = 0 AND complete = 0 AND outcome = 'unknown')) ORDER BY "
        "place",
        PT_VALUES(PT_TEXT(project), PT_INT(open_runs), PT_INT(PT_UNIT_RECORD), PT_INT(PT_UNIT_FIRST_PUSHED),
                  PT_INT(PT_UNIT_KIND_COUNT - 1)));
    while (pt_query_next(entries)) {
        PtUnit *unit =
            pt_unit_new((PtUnitKind)pt_query_int(entries, 0), pt_query_text(entries, 1), pt_query_text(entries, 2));
        unit->stamp = (uint64_t)pt_query_int(entries, 3);
        g_ptr_array_add(units, unit);
    }
    return pt_query_check(entries, error) ? g_steal_pointer(&units) : NULL;
}

#define FAMILY(project, kind) PT_TEXT(project), PT_TEXT(pt_unit_family(kind))

bool pt_outbox_remove(PtStore *mirror, const char *project, const PtUnit *unit, GError **error)
{
    return pt_store_execute(
        mirror,
        "DELETE FROM mirror_outbox WHERE (project, family, first, kind, second, ticket) = (?1, ?2, ?3, ?4, ?5, ?6)",
        PT_VALUES(FAMILY(project, unit->kind), PT_TEXT(unit->keys[0]), PT_INT(unit->kind), PT_TEXT(unit->keys[1]),
                  PT_INT(unit->stamp)),
        error);
}

bool pt_outbox_drop(PtStore *mirror, const char *project, PtUnitKind kind, const char *key, GError **error)
{
    return pt_store_execute(
        mirror, "DELETE FROM mirror_outbox WHERE (project, family, first, kind) = (?1, ?2, coalesce(?3, first), ?4)",
        PT_VALUES(FAMILY(project, kind), PT_TEXT(key), PT_INT(kind)), error);
}

bool pt_outbox_count(PtStore *mirror, const char *project, int64_t *count, GError **error)
{
    return pt_store_select_int(mirror, "SELECT count(*) FROM mirror_outbox WHERE project = coalesce(?1, project)",
                               PT_VALUES(PT_TEXT(project)), count, error);
}

bool pt_outbox_guards(PtStore *mirror, const char *project, const PtUnit *unit, bool *guarded, GError **error)
{
    int64_t found = 0;
    bool read =
        pt_store_select_int(mirror,
                            *unit->keys[0] && unit->kind != PT_UNIT_POSTINGS && unit->kind != PT_UNIT_REPORT
                                ? "SELECT 1 FROM mirror_outbox WHERE project = ?1 AND family = ?2 AND first = ?3"
                                : "SELECT 1 FROM mirror_outbox WHERE project = ?1 AND family = ?2",
                            PT_VALUES(FAMILY(project, unit->kind), PT_TEXT(unit->keys[0])), &found, error);
    *guarded = found;
    return read;
}
