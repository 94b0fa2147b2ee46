#include "editor/workspace.h"

#include <stdlib.h>
#include <string.h>

char *pt_workspace_resolve(const PtWorkspace *workspace, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real) { /* a new file, not saved yet */
        g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
        g_autofree char *real_folder = realpath(folder, NULL);
        real = real_folder ? g_canonicalize_filename(name, real_folder) : NULL;
    }
    g_autofree char *inside = g_build_filename(workspace->real_root, "/", NULL);
    return real && g_str_has_prefix(real, inside) && !strstr(real + strlen(inside) - 1, "/.git/")
               ? g_steal_pointer(&real)
               : NULL;
}

char *pt_workspace_resolve_uri(const PtWorkspace *workspace, const char *uri)
{
    g_autofree char *path = uri ? g_filename_from_uri(uri, NULL, NULL) : NULL;
    return path ? pt_workspace_resolve(workspace, path) : NULL;
}

char *pt_workspace_uri(const PtWorkspace *workspace, const char *resolved)
{
    g_autofree char *path = g_build_filename(workspace->root, resolved + strlen(workspace->real_root), NULL);
    return g_filename_to_uri(path, NULL, NULL);
}
