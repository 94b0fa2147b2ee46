#include "base/error.h"
#include "harness.h"
#include "logs/line/source.h"

#include <string.h>
#include <zlib.h>
#include <zstd.h>

static GString *sample_log(void)
{
    GString *log = g_string_new(NULL);
    for (unsigned i = 0; i < 40000; i++)
        g_string_append_printf(log, "step %u of the build é\n", i * 2654435761U);
    return log;
}

static GString *load(const char *path, GError **error)
{
    g_autoptr(PtSource) source = pt_log_open(path, error);
    g_autoptr(GString) text = g_string_new(NULL);
    const char *bytes = NULL;
    for (size_t size; source && pt_source_read(source, &bytes, &size, error);) {
        if (!size)
            return g_steal_pointer(&text);
        g_string_append_len(text, bytes, (gssize)size);
    }
    return NULL;
}

static void assert_loads_as(const char *path, const GString *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = load(path, &error);
    g_assert_no_error(error);
    g_assert_cmpmem(text->str, text->len, expected->str, expected->len);
}

static void assert_refused(const char *path, const char *reason)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(load(path, &error));
    g_assert_nonnull(strstr(error->message, path));
    g_assert_nonnull(strstr(error->message, reason));
}

static void assert_whole_loads_and_half_is_refused(const char *packed, size_t size, const GString *log)
{
    assert_loads_as(pt_test_write("whole", packed, (gssize)size), log);
    assert_refused(pt_test_write("cut", packed, (gssize)size / 3), "ends early");
}

PT_TEST(plain_empty_and_utf16)
{
    g_autoptr(GString) log = sample_log();
    assert_loads_as(pt_test_write("plain.log", log->str, -1), log);
    gsize size;
    g_autofree char *wide = g_convert(log->str, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    assert_loads_as(pt_test_write("wide.log", wide, (gssize)size), log);
    assert_loads_as(pt_test_write("empty.log", "", -1), g_string_truncate(log, 0));
}

PT_TEST(gzip_with_several_members)
{
    g_autoptr(GString) log = sample_log();
    const char *path = pt_test_path("log.gz");
    for (size_t half = 0; half < 2; half++) {
        gzFile file = gzopen(path, "ab1");
        gzwrite(file, log->str + half * (log->len / 2), (unsigned)((log->len + half) / 2));
        gzclose(file);
    }
    g_autofree char *packed = NULL;
    gsize size;
    g_assert_true(g_file_get_contents(path, &packed, &size, NULL));
    assert_whole_loads_and_half_is_refused(packed, size, log);
}

PT_TEST(zstd_with_several_frames)
{
    g_autoptr(GString) log = sample_log();
    g_autofree char *packed = g_malloc(log->len);
    size_t size = ZSTD_compress(packed, log->len, log->str, 1000, 1);
    size += ZSTD_compress(packed + size, log->len - size, log->str + 1000, log->len - 1000, 1);
    assert_whole_loads_and_half_is_refused(packed, size, log);
}

PT_TEST(what_is_no_log_is_refused)
{
    assert_refused(pt_test_path("absent.log"), "cannot open");
    assert_refused(pt_test_path("."), "cannot read");
    assert_refused(pt_test_write("logs.zip", "PK\x03\x04rest", -1), "zip archive");
    assert_refused(pt_test_write("bad.gz", "\x1f\x8bnot deflated at all", -1), "damaged");
}
