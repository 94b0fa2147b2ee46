#include "store/rows.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum {
    MOST_COLUMNS = 64,
    UNKNOWN_COLUMN = -1
};

/* How the rows under one header go into one table. */
typedef struct {
    char *insert;
    guint columns, parameters;
    int parameter[MOST_COLUMNS]; /* of each column sent */
    guint type[MOST_COLUMNS];
} Layout;

struct PtRowLoader {
    PtStore *store;
    GHashTable *layouts; /* by table, keys and header */
};

static void put_row(GByteArray *out, PtQuery *query)
{
    for (int i = 0; pt_query_column_name(query, i); i++) {
        PtSqlValue value = pt_query_value(query, i);
        if (value.type == PT_SQL_REAL && isnan(value.real))
            value = PT_NULL;
        pt_put_u8(out, (uint8_t)value.type);
        if (value.type == PT_SQL_INT) {
            pt_put_svarint(out, value.integer);
        } else if (value.type == PT_SQL_REAL) {
            pt_put_f64(out, value.real);
        } else if (value.type == PT_SQL_TEXT) {
            pt_put_block(out, value.text, strlen(value.text) + 1);
        } else if (value.type == PT_SQL_BYTES) {
            pt_put_block(out, g_bytes_get_data(value.bytes, NULL), g_bytes_get_size(value.bytes));
            g_bytes_unref(value.bytes);
        }
    }
}

bool pt_rows_put(GByteArray *out, PtQuery *query, GError **error)
{
    bool more = pt_query_next(query);
    g_autoptr(GString) header = g_string_new(NULL);
    for (int i = 0; more && pt_query_column_name(query, i); i++)
        g_string_append_printf(header, "%s%s", i ? "," : "", pt_query_column_name(query, i));
    pt_put_string(out, header->str);
    for (; more; more = pt_query_next(query)) {
        pt_put_u8(out, 1);
        put_row(out, query);
    }
    pt_put_u8(out, 0);
    return pt_query_check(query, error);
}

bool pt_rows_hash(PtQuery *query, uint64_t *hash, GError **error)
{
    g_autoptr(GByteArray) row = g_byte_array_new();
    while (pt_query_next(query)) {
        put_row(g_byte_array_set_size(row, 0), query);
        *hash += XXH3_64bits(row->data, row->len);
    }
    return pt_query_check(query, error);
}

static void free_layout(void *layout)
{
    g_free(((Layout *)layout)->insert);
    g_free(layout);
}

PtRowLoader *pt_row_loader_new(PtStore *store)
{
    PtRowLoader *loader = g_new(PtRowLoader, 1);
    *loader = (PtRowLoader){store, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_layout)};
    return loader;
}

void pt_row_loader_free(PtRowLoader *loader)
{
    if (loader)
        g_hash_table_unref(loader->layouts);
    g_free(loader);
}

static guint type_of(const char *declared)
{
    if (g_str_equal(declared, "TEXT"))
        return PT_SQL_TEXT;
    if (g_str_equal(declared, "BYTEA"))
        return PT_SQL_BYTES;
    return g_str_equal(declared, "BIGINT") ? PT_SQL_INT : PT_SQL_REAL;
}

/* The statement's names are the store's own; those sent only choose among them. */
static bool lay_out(PtStore *store, const char *table, const char *const *keys, GStrv sent, Layout *layout,
                    GError **error)
{
    g_autofree char *joined = g_strjoinv(", ", (char **)keys);
    g_autoptr(GString) names = g_string_new(joined), parameters = g_string_new(NULL), updates = g_string_new(NULL);
    layout->columns = g_strv_length(sent);
    layout->parameters = g_strv_length((char **)keys);
    for (guint i = 0; i < layout->columns; i++)
        layout->parameter[i] = UNKNOWN_COLUMN;

    g_autoptr(PtQuery) columns =
        pt_store_query(store, "SELECT name, type, pk FROM pragma_table_info(?1)", PT_VALUES(PT_TEXT(table)));
    while (pt_query_next(columns)) {
        const char *name = pt_query_text(columns, 0);
        guint at = 0;
        while (sent[at] && !g_str_equal(sent[at], name))
            at++;
        if (!sent[at] || g_strv_contains(keys, name))
            continue;
        layout->parameter[at] = (int)layout->parameters++;
        layout->type[at] = type_of(pt_query_text(columns, 1));
        g_string_append_printf(names, ", %s", name);
        if (!pt_query_int(columns, 2))
            g_string_append_printf(updates, "%s%s = excluded.%s", updates->len ? ", " : "UPDATE SET ", name, name);
    }
    for (guint i = 1; i <= layout->parameters; i++)
        g_string_append_printf(parameters, "%s?%u", i > 1 ? ", " : "", i);
    layout->insert = g_strdup_printf("INSERT INTO %s (%s) VALUES (%s) ON CONFLICT DO %s", table, names->str,
                                     parameters->str, updates->len ? updates->str : "NOTHING");
    return pt_query_check(columns, error);
}

static const Layout *find_layout(PtRowLoader *loader, const char *table, const char *const *keys, const char *header,
                                 GError **error)
{
    g_autofree char *name = g_strdup_printf("%s %u %s", table, g_strv_length((char **)keys), header);
    Layout *layout = g_hash_table_lookup(loader->layouts, name);
    if (layout)
        return layout;
    g_auto(GStrv) sent = g_strsplit(header, ",", MOST_COLUMNS);
    layout = g_new0(Layout, 1);
    if (!lay_out(loader->store, table, keys, sent, layout, error)) {
        free_layout(layout);
        return NULL;
    }
    g_hash_table_insert(loader->layouts, g_steal_pointer(&name), layout);
    return layout;
}

/* Text and bytes are lent from `in`; `held` owns the bytes' wrappers. */
static PtSqlValue get_value(PtReader *in, GPtrArray *held)
{
    uint8_t type = pt_get_u8(in);
    if (type == PT_SQL_INT)
        return PT_INT(pt_get_svarint(in));
    if (type == PT_SQL_REAL)
        return PT_REAL(pt_get_f64(in));
    if (type == PT_SQL_NULL)
        return PT_NULL;
    PtReader block = pt_get_block(in);
    size_t size = pt_reader_left(&block);
    if (type == PT_SQL_TEXT && size && strnlen((const char *)block.at, size) == size - 1)
        return PT_TEXT((const char *)block.at);
    if (type != PT_SQL_BYTES)
        pt_reader_fail(in);
    g_ptr_array_add(held, g_bytes_new_static(block.at, size));
    return PT_BYTES(held->pdata[held->len - 1]);
}

static bool load_row(PtStore *store, const Layout *layout, PtSqlValue *row, PtReader *in, GError **error)
{
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < layout->columns; i++) {
        PtSqlValue value = get_value(in, held);
        if (layout->parameter[i] == UNKNOWN_COLUMN)
            continue;
        if (value.type != PT_SQL_NULL && value.type != layout->type[i])
            pt_reader_fail(in);
        row[layout->parameter[i]] = value;
    }
    return in->failed || pt_store_execute(store, layout->insert, row, error);
}

bool pt_row_loader_load(PtRowLoader *loader, const char *table, const char *const *keys, const PtSqlValue *values,
                        PtReader *in, int64_t *count, GError **error)
{
    g_autofree char *header = pt_get_string(in);
    const Layout *layout = NULL;
    PtSqlValue row[2 * MOST_COLUMNS] = {0};
    for (int i = 0; keys[i]; i++)
        row[i] = values[i];
    for (*count = 0; pt_get_u8(in); ++*count)
        if ((!layout && !(layout = find_layout(loader, table, keys, header, error))) ||
            !load_row(loader->store, layout, row, in, error))
            return false;
    return !in->failed || pt_fail(error, PT_ERROR_INPUT, "the rows of %s are damaged", table);
}
