#include "harness.h"

#include <string.h>

typedef struct {
    char *path;
    GTestFunc run;
} Test;

static GArray *tests; /* filled by constructors, before main */

void pt_test_register(const char *file, const char *name, GTestFunc test)
{
    if (!tests)
        tests = g_array_new(FALSE, FALSE, sizeof(Test));
    g_autofree char *base = g_path_get_basename(file);
    Test entry = {g_strdup_printf("/%.*s/%s", (int)strlen(base) - 2, base, name), test};
    g_array_append_val(tests, entry);
}

const char *pt_test_path(const char *name)
{
    char *path = g_build_filename(g_get_user_cache_dir(), name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_test_queue_free(path);
    return path;
}

const char *pt_test_store(void)
{
    const char *url = g_getenv("TEST_DATABASE_URL");
    return url ? url : pt_test_path("s.db");
}

const char *pt_test_write(const char *name, const char *contents, gssize length)
{
    const char *path = pt_test_path(name);
    g_assert_true(g_file_set_contents_full(path, contents, length, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
    return path;
}

const char *pt_test_data(const char *name)
{
    return g_test_get_filename(G_TEST_DIST, "data", name, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    for (guint i = 0; tests && i < tests->len; i++)
        g_test_add_func(g_array_index(tests, Test, i).path, g_array_index(tests, Test, i).run);
    return g_test_run();
}
