#include "base/named.h"

#include "base/suggest.h"

static const char *name_of(const void *item)
{
    return *(const char *const *)item;
}

char *pt_named_join(PtNamedList list)
{
    GString *names = g_string_new(NULL);
    for (; *list; list++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", name_of(*list));
    return g_string_free(names, FALSE);
}

const void *pt_named_find(PtNamedList list, const char *kind, const char *name, GError **error)
{
    for (PtNamedList item = list; *item; item++)
        if (g_ascii_strcasecmp(name_of(*item), name) == 0)
            return *item;
    g_autofree char *names = pt_named_join(list), *hint = pt_suggest_choice(name, names);
    pt_error_set(error, PT_ERROR_USAGE, "there is no %s '%s'; choose from %s%s", kind, name, names, hint);
    return NULL;
}
