#include "base/table/names.h"

#include "base/text.h"

#include <string.h>

#define NAMES_LISTED 30

static char *name_key(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    char *key = g_utf8_normalize(folded, -1, G_NORMALIZE_ALL);
    char *out = key;
    for (const char *at = key; *at; at++)
        if (!strchr(" _-\t\r\n", *at))
            *out++ = *at;
    /* A name of nothing but underscores stands for itself. */
    if (out > key)
        *out = '\0';
    return key;
}

static bool has_key(const char *name, const char *key)
{
    g_autofree char *own = name_key(name);
    return strcmp(own, key) == 0;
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

static int find_exact(const GPtrArray *names, const char *wanted)
{
    guint index;
    return g_ptr_array_find_with_equal_func((GPtrArray *)names, wanted, g_str_equal, &index) ? (int)index : -1;
}

/* The exact spelling comes first, since a table may have both `id` and `_id`. */
static int find_one(const GPtrArray *names, int start, const char *wanted)
{
    int exact = start ? -1 : find_exact(names, wanted);
    if (exact >= 0)
        return exact;
    g_autofree char *key = name_key(wanted);
    for (int i = start; i < (int)names->len; i++)
        if (has_key(names->pdata[i], key))
            return i;
    return -1;
}

int pt_names_find(const GPtrArray *names, int start, const char *wanted)
{
    int found = find_one(names, start, wanted);
    g_auto(GStrv) aliases = g_strsplit(wanted, "|", -1);
    for (char **alias = aliases; found < 0 && *alias; alias++)
        found = find_one(names, start, *alias);
    return found;
}

int pt_names_require(const GPtrArray *names, const char *wanted, const char *file, GError **error)
{
    int found = pt_names_find(names, 0, wanted);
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
