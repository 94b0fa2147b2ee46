#include "base/table/names.h"

#include "base/text.h"
#include "base/unicode.h"

#include <string.h>

#define NAMES_LISTED 30

static char *name_key(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    char *key = pt_unicode_normalize(folded, G_NORMALIZE_ALL);
    char *out = key;
    for (const char *at = key; *at; at++)
        if (!strchr(" _-\t\r\n", *at))
            *out++ = *at;
    /* A name of nothing but underscores stands for itself. */
    if (out > key)
        *out = '\0';
    return key;
}

GHashTable *pt_name_set_new(const char *const *names)
{
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; names && *names; names++)
        g_hash_table_add(set, name_key(*names));
    return set;
}

bool pt_name_set_contains(GHashTable *set, const char *name)
{
    g_autofree char *key = name_key(name);
    return g_hash_table_contains(set, key);
}

struct PtNameIndex {
    GPtrArray *names, *keys;
    GHashTable *by_name, *by_key; /* to the first column, counted from 1 */
};

PtNameIndex *pt_name_index_new(const GPtrArray *names)
{
    PtNameIndex *index = g_new(PtNameIndex, 1);
    *index = (PtNameIndex){g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free),
                           g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_new(g_str_hash, g_str_equal)};
    for (guint i = 0; names && i < names->len; i++)
        pt_name_index_add(index, names->pdata[i]);
    return index;
}

void pt_name_index_free(PtNameIndex *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->by_name);
    g_hash_table_unref(index->by_key);
    g_ptr_array_unref(index->names);
    g_ptr_array_unref(index->keys);
    g_free(index);
}

void pt_name_index_add(PtNameIndex *index, const char *name)
{
    char *key = name_key(name);
    g_ptr_array_add(index->names, (gpointer)name);
    g_ptr_array_add(index->keys, key);
    if (!g_hash_table_contains(index->by_name, name))
        g_hash_table_insert(index->by_name, (gpointer)name, GUINT_TO_POINTER(index->names->len));
    if (!g_hash_table_contains(index->by_key, key))
        g_hash_table_insert(index->by_key, key, GUINT_TO_POINTER(index->names->len));
}

/* The exact spelling comes first, since a table may have both `id` and `_id`. */
static int find_one(const PtNameIndex *index, const char *wanted)
{
    int exact = GPOINTER_TO_INT(g_hash_table_lookup(index->by_name, wanted));
    g_autofree char *key = exact ? NULL : name_key(wanted);
    return (exact ? exact : GPOINTER_TO_INT(g_hash_table_lookup(index->by_key, key))) - 1;
}

int pt_names_find(const PtNameIndex *index, const char *wanted)
{
    int found = find_one(index, wanted);
    g_auto(GStrv) aliases = g_strsplit(wanted, "|", -1);
    for (char **alias = aliases; found < 0 && *alias; alias++)
        found = find_one(index, *alias);
    return found;
}

int pt_names_find_repeat(const PtNameIndex *index, int column)
{
    for (int i = column + 1; i < (int)index->keys->len; i++)
        if (g_str_equal(index->keys->pdata[i], index->keys->pdata[column]))
            return i;
    return -1;
}

int pt_names_require(const PtNameIndex *index, const char *wanted, const char *file, GError **error)
{
    const GPtrArray *names = index->names;
    int found = pt_names_find(index, wanted);
    if (found >= 0)
        return found;
    g_autoptr(GString) list = g_string_new(names->len ? "its columns are " : "it has no rows");
    for (guint i = 0; i < MIN(names->len, NAMES_LISTED); i++) {
        g_string_append(list, i ? ", " : "");
        pt_text_append_safe(list, names->pdata[i], -1, 40);
    }
    if (names->len > NAMES_LISTED)
        g_string_append_printf(list, " and %u more", names->len - NAMES_LISTED);
    g_autofree char *name = pt_text_safe(wanted, (gssize)strcspn(wanted, "|"), 60);
    pt_error_set(error, PT_ERROR_NOT_FOUND, "%s has no column \"%s\"; %s", file, name, list->str);
    return -1;
}
