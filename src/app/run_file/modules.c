#include "app/run_file/modules.h"

#include "base/embedded.h"

static void append_module(GString *out, const char *path, GHashTable *joined)
{
    const PtEmbeddedFile *file = pt_embedded_find(path);
    g_assert(file);
    if (!g_hash_table_add(joined, (gpointer)file))
        return;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *base = g_strconcat("/", folder, NULL);
    g_auto(GStrv) lines = g_strsplit(file->start, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "import ")) {
            g_auto(GStrv) parts = g_strsplit(*line, "\"", 3);
            g_autofree char *imported = g_canonicalize_filename(parts[1], base);
            append_module(out, imported + 1, joined);
        } else {
            g_string_append_printf(out, "%s\n", *line);
        }
    }
}

char *pt_modules_join(const char *path)
{
    g_autoptr(GHashTable) joined = g_hash_table_new(NULL, NULL);
    GString *out = g_string_new(NULL);
    append_module(out, path, joined);
    return g_string_free(out, FALSE);
}
