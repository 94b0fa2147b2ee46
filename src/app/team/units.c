#include "app/team/units.h"

#include "store/copy.h"

#include <string.h>

enum {
    MOST_TABLES = 7
};

typedef struct {
    const char *name;
    const char *keys[4];   /* the project's column, those of the unit's keys, and NULL */
    const char *stamped;   /* the columns that tell whether the unit has changed, or NULL for none of this table's */
    const char *columns;   /* NULL for all */
    const char *filter;    /* more of the WHERE clause, or NULL */
    bool holds_dependents; /* so it is updated in place: deleting it would take other units' rows along */
} Table;

#define KEYED(table, ...) .name = (table), .keys = {"project", __VA_ARGS__}
#define WHOLE(table) KEYED(table, NULL)
#define CLEARED(table) WHOLE(table), .filter = " AND 1 = 0"
#define OF_RUN(table) KEYED(table, "run_id")
#define BUILD_ROW                                                                                                      \
    {                                                                                                                  \
        KEYED("test_builds", "id"), .stamped = "*", .holds_dependents = true                                           \
    }

static const struct {
    const char *family;
    Table tables[MOST_TABLES + 1];
} KINDS[PT_UNIT_KIND_COUNT] = {
    [PT_UNIT_MUTES] = {"mute", {{WHOLE("mutes"), .stamped = "*"}}},
    [PT_UNIT_ALIASES] = {"alias", {{WHOLE("job_aliases"), .stamped = "*"}}},
    [PT_UNIT_CAUSE_MARKS] = {"cause", {{WHOLE("cause_marks"), .stamped = "run_id, line, marked_at"}}},
    [PT_UNIT_RUN] = {"run",
                     {{KEYED("runs", "id"), .stamped = "*", .holds_dependents = true},
                      {OF_RUN("run_causes")},
                      {OF_RUN("run_tallies")}}},
    [PT_UNIT_SUMMARY] = {"run", {{OF_RUN("run_summaries"), .stamped = "length(data)"}}},
    [PT_UNIT_READING] = {"run", {{OF_RUN("run_readings"), .stamped = "trained_at, steps, lines"}}},
    [PT_UNIT_LOG] = {"run",
                     {{OF_RUN("run_steps"), .stamped = "step, started_at, ended_at, outcome, bytes, alert_at"},
                      {OF_RUN("log_chunks")}}},
    [PT_UNIT_DELIVERIES] = {"run", {{OF_RUN("deliveries"), .stamped = "*"}}},
    [PT_UNIT_MEMORY] = {"memory", {{KEYED("job_memories", "job", "lineage"), .stamped = "*"}}},
    [PT_UNIT_TEST_MEMORY] = {"memory", {{WHOLE("test_memories"), .stamped = "*"}}},
    [PT_UNIT_TROUBLES] = {"build",
                          {BUILD_ROW,
                           {KEYED("test_parts", "build_id"), .stamped = "digest", .filter = " AND troubles IS NOT NULL",
                            .columns = "digest, job, run, attempt, stored_at, tests, stored_bytes, troubles, "
                                       "troubles AS results"}}},
    [PT_UNIT_BUILD] = {"build", {BUILD_ROW, {KEYED("test_parts", "build_id"), .stamped = "digest, length(results)"}}},
    [PT_UNIT_INDEX] = {"defect",
                       {{CLEARED("defects")},
                        {CLEARED("defect_numbers")},
                        {CLEARED("defect_postings")},
                        {WHOLE("defect_indexes"), .stamped = "*"},
                        {WHOLE("defect_models"), .stamped = "changes_left, length(data)",
                         .filter = " AND name = 'reranker'"}}},
    [PT_UNIT_POSTINGS] = {"defect", {{KEYED("defect_postings", "place"), .stamped = "place"}}},
    [PT_UNIT_REPORT] = {"defect", {{KEYED("defects", "id"), .stamped = "id"}, {KEYED("defect_numbers", "id")}}},
    [PT_UNIT_TRACKER] = {"defect",
                         {{WHOLE("defects")},
                          {WHOLE("defect_numbers")},
                          {WHOLE("defect_indexes"), .stamped = "*"},
                          {WHOLE("defect_postings")},
                          {WHOLE("defect_models"), .stamped = "name, changes_left, length(data)"}}},
    [PT_UNIT_IMPORTS] = {"import", {{WHOLE("settled_imports"), .stamped = "*"}}},
    [PT_UNIT_MODEL] = {"model", {{KEYED("job_models", "job"), .stamped = "trained_at, length(data)"}}},
    [PT_UNIT_COMMITS] = {"commits",
                         {{KEYED("change_segments", "scope"), .stamped = "seq"}, {KEYED("change_caches", "scope")}}},
    [PT_UNIT_RECORD] = {"run",
                        {{KEYED("runs", "id")},
                         {OF_RUN("run_steps")},
                         {OF_RUN("log_chunks")},
                         {OF_RUN("run_summaries")},
                         {OF_RUN("run_causes")},
                         {OF_RUN("run_readings")},
                         {OF_RUN("deliveries")}}},
    [PT_UNIT_OUTCOME] = {.family = "run"},
    [PT_UNIT_DELIVERY] = {.family = "run"},
    [PT_UNIT_MUTE] = {"mute", {{KEYED("mutes", "job", "pattern")}}},
    [PT_UNIT_ALIAS] = {"alias", {{KEYED("job_aliases", "alias")}}},
    [PT_UNIT_CAUSE_MARK] = {"cause", {{OF_RUN("cause_marks")}}},
    [PT_UNIT_PART] = {"build", {BUILD_ROW, {KEYED("test_parts", "build_id", "digest")}}},
    [PT_UNIT_DEFECT] = {"defect", {{KEYED("defects", "id")}}},
    [PT_UNIT_IMPORT] = {"import", {{KEYED("settled_imports", "source", "entry")}}},
    [PT_UNIT_ASSESSMENT] = {"assessment", {{KEYED("assessments", "kind", "name")}}},
    [PT_UNIT_DEFECT_MODELS] = {"defect", {{WHOLE("defect_models")}}},
};

#define KEY_VALUES(project, unit) PT_VALUES(PT_TEXT(project), first_key(unit), PT_TEXT((unit)->keys[1]))

static PtSqlValue first_key(const PtUnit *unit)
{
    return unit->kind == PT_UNIT_POSTINGS ? PT_INT(g_ascii_strtoll(unit->keys[0], NULL, 10)) : PT_TEXT(unit->keys[0]);
}

PtUnit *pt_unit_new(PtUnitKind kind, const char *first, const char *second)
{
    PtUnit *unit = g_new(PtUnit, 1);
    *unit = (PtUnit){kind, {g_strdup(first ? first : ""), g_strdup(second ? second : "")}, 0};
    return unit;
}

void pt_unit_free(PtUnit *unit)
{
    if (!unit)
        return;
    g_free(unit->keys[0]);
    g_free(unit->keys[1]);
    g_free(unit);
}

static int compare_units(const void *first, const void *second, G_GNUC_UNUSED void *unused)
{
    const PtUnit *one = first, *other = second;
    int order = (int)one->kind - (int)other->kind;
    for (int i = 0; i < 2 && !order; i++)
        order = strcmp(one->keys[i], other->keys[i]);
    return order;
}

static void free_unit(void *unit)
{
    pt_unit_free(unit);
}

GTree *pt_units_new(void)
{
    return g_tree_new_full(compare_units, NULL, free_unit, NULL);
}

void pt_units_add(GTree *units, PtUnit *unit)
{
    g_tree_replace(units, unit, unit);
}

const char *pt_unit_family(PtUnitKind kind)
{
    return KINDS[kind].family;
}

/* Selects `columns`, or for NULL deletes. */
static PtQuery *query_table(PtStore *store, const char *project, const PtUnit *unit, const Table *table,
                            const char *columns)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "%s%s FROM %s", columns ? "SELECT " : "DELETE", columns ? columns : "", table->name);
    for (int i = 0; table->keys[i]; i++)
        g_string_append_printf(sql, " %s %s = ?%d", i ? "AND" : "WHERE", table->keys[i], i + 1);
    if (columns && table->filter)
        g_string_append(sql, table->filter);
    return pt_store_query(store, sql->str, KEY_VALUES(project, unit));
}

static bool clear_table(PtStore *store, const char *project, const PtUnit *unit, const Table *table, GError **error)
{
    g_autoptr(PtQuery) query = query_table(store, project, unit, table, NULL);
    pt_query_next(query);
    return pt_query_check(query, error);
}

bool pt_unit_find_stamp(PtStore *store, const char *project, const PtUnit *unit, uint64_t *stamp, GError **error)
{
    *stamp = 0;
    for (const Table *table = KINDS[unit->kind].tables; table->name; table++) {
        g_autoptr(PtQuery) query = table->stamped ? query_table(store, project, unit, table, table->stamped) : NULL;
        if (query && !pt_rows_hash(query, stamp, error))
            return false;
    }
    return true;
}

void pt_unit_put_name(GByteArray *out, const PtUnit *unit)
{
    pt_put_varint(out, unit->kind);
    pt_put_string(out, unit->keys[0]);
    pt_put_string(out, unit->keys[1]);
    pt_put_u64(out, unit->stamp);
}

PtUnit *pt_unit_get_name(PtReader *in)
{
    g_autoptr(PtUnit) unit = g_new(PtUnit, 1);
    unit->kind = (PtUnitKind)pt_get_index(in, PT_UNIT_KIND_COUNT);
    unit->keys[0] = pt_get_string(in);
    unit->keys[1] = pt_get_string(in);
    unit->stamp = pt_get_u64(in);
    return in->failed ? NULL : g_steal_pointer(&unit);
}

bool pt_unit_put_rows(GByteArray *out, PtStore *store, const char *project, const PtUnit *unit, GError **error)
{
    g_autoptr(GByteArray) block = g_byte_array_new();
    for (const Table *table = KINDS[unit->kind].tables; table->name; table++) {
        g_autoptr(PtQuery) rows = query_table(store, project, unit, table, table->columns ? table->columns : "*");
        if (!pt_rows_put(block, rows, error))
            return false;
    }
    pt_put_block(out, block->data, block->len);
    return true;
}

bool pt_unit_load_rows(PtRowLoader *loader, PtStore *store, const char *project, const PtUnit *unit, PtReader block,
                       GError **error)
{
    for (const Table *table = KINDS[unit->kind].tables; table->name; table++) {
        int64_t count = 0;
        if ((!table->holds_dependents && !clear_table(store, project, unit, table, error)) ||
            (pt_reader_left(&block) &&
             !pt_row_loader_load(loader, table->name, table->keys, KEY_VALUES(project, unit), &block, &count, error)) ||
            (table->holds_dependents && !count && !clear_table(store, project, unit, table, error)))
            return false;
    }
    return true;
}

bool pt_unit_copy(PtStore *to, PtStore *from, const char *project, const PtUnit *unit, GError **error)
{
    for (const Table *table = KINDS[unit->kind].tables; table->name; table++) {
        g_autoptr(PtCopier) copier = pt_copier_new(to, from, table->name, table->keys, error);
        if (!copier || !clear_table(to, project, unit, table, error) ||
            !pt_copier_copy(copier, KEY_VALUES(project, unit), error))
            return false;
    }
    return true;
}
