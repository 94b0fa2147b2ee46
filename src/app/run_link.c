#include "app/run_link.h"

#include <inttypes.h>

char *pt_run_link(const char *base, const PtRun *run, int64_t line)
{
    if (!base)
        return NULL;
    GString *link = g_string_new(base);
    g_string_append(link, g_str_has_suffix(base, "/") ? "#/run/" : "/#/run/");
    g_string_append_uri_escaped(link, run->project, NULL, FALSE);
    g_string_append_c(link, '/');
    g_string_append_uri_escaped(link, run->id, NULL, FALSE);
    if (line > 0)
        g_string_append_printf(link, "/L%" PRId64, line);
    return g_string_free(link, FALSE);
}
