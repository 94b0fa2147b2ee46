#include "learn/tabular/roles.h"

#include "base/table/names.h"
#include "learn/tabular/dated.h"
#include "learn/tabular/derive.h"
#include "learn/tabular/filter.h"

#include <string.h>

enum {
    FEATURE = 1 << 0,
    IGNORED = 1 << 1,
    KEPT = 1 << 2,
    TEXT = 1 << 3,
    CATEGORY = 1 << 4,
    VERBATIM = 1 << 5, /* loaded as text */
    COMPARED = 1 << 6, /* needed with its own type */
    SOURCE = 1 << 7,
    DATE = 1 << 8,
    MAYBE_DATE = 1 << 9,
};

/* The file's columns, then the derived ones. */
typedef struct {
    PtTableReader *reader;
    GPtrArray *names;
    unsigned n_stored;
    uint16_t *marks;
    const char **orders;
    PtNameIndex *index;
} Plan;

static void clear_plan(Plan *plan)
{
    pt_name_index_free(plan->index);
    g_ptr_array_unref(plan->names);
    g_free(plan->marks);
    g_free(plan->orders);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, clear_plan)

/* Returns the column's place, or -1. */
static int mark(Plan *plan, const char *name, unsigned marks, GError **error)
{
    int column = pt_names_find(plan->index, name);
    if (column < 0)
        return pt_table_reader_require(plan->reader, name, error);
    plan->marks[column] |= marks;
    return column;
}

/* An item is one column or, failing that, several with commas between. */
static bool mark_list(Plan *plan, const char *const *items, unsigned marks, GError **error)
{
    for (; items && *items; items++) {
        if (mark(plan, *items, marks, NULL) >= 0)
            continue;
        g_auto(GStrv) names = g_strsplit(*items, ",", -1);
        for (char **name = names; *name; name++)
            if (mark(plan, g_strstrip(*name), marks, error) < 0)
                return false;
    }
    return true;
}

static bool mark_ordinals(Plan *plan, const char *const *ordinals, GError **error)
{
    for (; ordinals && *ordinals; ordinals++) {
        const char *equals = strchr(*ordinals, '=');
        if (!equals || !strchr(equals, ','))
            return pt_fail(error, PT_ERROR_USAGE, "--ordinal '%s': write COLUMN=LOW,…,HIGH, such as size=small,large",
                           *ordinals);
        g_autofree char *name = g_strstrip(g_strndup(*ordinals, (size_t)(equals - *ordinals)));
        int column = mark(plan, name, VERBATIM, error);
        if (column < 0)
            return false;
        plan->orders[column] = equals + 1;
    }
    return true;
}

static bool mark_all(Plan *plan, const PtTableRules *rules, bool label_optional, GError **error)
{
    for (const char *const *test = rules->where; test && *test; test++) {
        g_autofree char *name = pt_filter_column(*test, error);
        if (!name || mark(plan, name, COMPARED, error) < 0)
            return false;
    }
    if (rules->label && mark(plan, rules->label, VERBATIM, label_optional ? NULL : error) < 0 && !label_optional)
        return false;
    return (!rules->time || mark(plan, rules->time, COMPARED | MAYBE_DATE, error) >= 0) &&
           mark_list(plan, rules->features, FEATURE | KEPT, error) && mark_list(plan, rules->ignore, IGNORED, error) &&
           mark_list(plan, rules->keep, KEPT, error) && mark_list(plan, rules->text, TEXT | VERBATIM, error) &&
           mark_list(plan, rules->categories, CATEGORY | VERBATIM, error) &&
           mark_list(plan, rules->dates, DATE, error) && mark_ordinals(plan, rules->ordinals, error);
}

static bool plan_columns(Plan *plan, const PtTableRules *rules, bool label_optional, GError **error)
{
    size_t room = plan->n_stored + (rules->derive ? g_strv_length((char **)rules->derive) : 0) + 1;
    plan->marks = g_new0(uint16_t, room);
    plan->orders = g_new0(const char *, room);
    for (int i = 0; i < (int)plan->n_stored; i++)
        g_ptr_array_add(plan->names, g_strdup(pt_table_reader_column_name(plan->reader, i)));
    plan->index = pt_name_index_new(plan->names);
    for (const char *const *text = rules->derive; text && *text; text++) {
        g_auto(PtDerivation) derivation = {0};
        if (!pt_derivation_parse(&derivation, *text, error) || mark(plan, derivation.source, SOURCE, error) < 0)
            return false;
        pt_name_index_add(plan->index, derivation.name);
        g_ptr_array_add(plan->names, g_steal_pointer(&derivation.name));
    }
    if (!mark_all(plan, rules, label_optional, error))
        return false;
    for (unsigned i = 0; i < plan->n_stored; i++) {
        if (rules->dates && plan->marks[i] & FEATURE)
            plan->marks[i] &= ~MAYBE_DATE;
        else if ((plan->marks[i] || !rules->features || !*rules->features) &&
                 pt_name_suggests_date(plan->names->pdata[i]))
            plan->marks[i] |= MAYBE_DATE;
    }
    return true;
}

/* An ignored column is loaded as text, so that nothing in it can be an error. */
static bool is_verbatim(unsigned marks)
{
    return marks & VERBATIM || (marks & IGNORED && !(marks & (COMPARED | SOURCE)));
}

static PtTable *load_planned(const Plan *plan, const PtTableRules *rules, GError **error)
{
    g_autoptr(GPtrArray) only = g_ptr_array_new();
    g_autoptr(GPtrArray) text = g_ptr_array_new();
    g_autoptr(GPtrArray) exact = g_ptr_array_new();
    for (unsigned i = 0; i < plan->n_stored; i++) {
        if (plan->marks[i] & (DATE | MAYBE_DATE))
            g_ptr_array_add(exact, plan->names->pdata[i]);
        if (plan->marks[i])
            g_ptr_array_add(only, plan->names->pdata[i]);
        if (is_verbatim(plan->marks[i]))
            g_ptr_array_add(text, plan->names->pdata[i]);
    }
    g_ptr_array_add(only, NULL);
    g_ptr_array_add(text, NULL);
    g_ptr_array_add(exact, NULL);
    PtTableLoadOptions options = {
        .only = rules->features && *rules->features ? (const char *const *)only->pdata : NULL,
        .text = (const char *const *)text->pdata,
        .single_precision = true,
        .exact = (const char *const *)exact->pdata,
        .threads = (int)rules->threads,
    };
    g_autoptr(PtTable) table = pt_table_load_reader(plan->reader, &options, error);
    for (unsigned i = 0; table && i < plan->n_stored; i++)
        if (plan->marks[i] & (DATE | MAYBE_DATE))
            pt_column_settle_dates((PtColumn *)pt_table_find(table, plan->names->pdata[i]), table->row_count,
                                   plan->marks[i] & DATE);
    for (unsigned i = plan->n_stored; table && i < plan->names->len; i++) {
        g_auto(PtDerivation) derivation = {0};
        if (!pt_derivation_parse(&derivation, rules->derive[i - plan->n_stored], error) ||
            !pt_derivation_apply(&derivation, table, is_verbatim(plan->marks[i]), error))
            return NULL;
    }
    return g_steal_pointer(&table);
}

PtTable *pt_roles_load(PtTableReader *reader, const PtTableRules *rules, bool label_optional, PtColumnRole **roles,
                       GError **error)
{
    g_auto(Plan) plan = {
        reader, g_ptr_array_new_with_free_func(g_free), (unsigned)pt_table_reader_column_count(reader), NULL, NULL,
        NULL};
    PtTable *table = plan_columns(&plan, rules, label_optional, error) ? load_planned(&plan, rules, error) : NULL;
    if (!table)
        return NULL;
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = plan.names->len; i-- > 0;)
        g_hash_table_insert(places, plan.names->pdata[i], GUINT_TO_POINTER(i));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    *roles = g_new0(PtColumnRole, table->column_count + 1);
    for (int i = 0; i < table->column_count; i++) {
        unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(places, table->columns[i].name)),
                 marks = plan.marks[place];
        (*roles)[i] = (PtColumnRole){
            .ignored = marks & IGNORED || (rules->features && *rules->features && !(marks & FEATURE)),
            .kept = marks & KEPT,
            .repeated = !g_hash_table_add(seen, table->columns[i].name),
            .text = marks & TEXT,
            .category = marks & CATEGORY,
            .order = plan.orders[place],
        };
    }
    return table;
}
