#include "suites/history/build.h"

PtBuild *pt_build_new(void)
{
    PtBuild *build = g_new(PtBuild, 1);
    *build = (PtBuild){.lineage = "",
                       .changes = g_ptr_array_new(),
                       .tests = g_array_new(FALSE, FALSE, sizeof(PtBuildTest)),
                       .strings = g_string_chunk_new(4096)};
    return build;
}

void pt_build_free(PtBuild *build)
{
    if (!build)
        return;
    g_ptr_array_unref(build->changes);
    g_array_unref(build->tests);
    g_string_chunk_free(build->strings);
    g_free(build);
}

const char *pt_build_keep(PtBuild *build, const char *text)
{
    return text && *text ? g_string_chunk_insert(build->strings, text) : NULL;
}

void pt_build_add_test(PtBuild *build, PtBuildTest test)
{
    test.name = g_string_chunk_insert(build->strings, test.name);
    test.file = pt_build_keep(build, test.file);
    g_array_append_val(build->tests, test);
}

void pt_build_add_change(PtBuild *build, const char *path)
{
    if (*path)
        g_ptr_array_add(build->changes, g_string_chunk_insert(build->strings, path));
}
