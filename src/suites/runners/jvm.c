/* Maven and Gradle cannot list tests, so their listing is the test classes or their files. An id is the path of a
 * source file, or a class's full name. */
#include "suites/names.h"
#include "suites/runners/runner.h"

/* How many of the leading `folders` lie above the packages. A module or a package may be named "java" or "test" too, so
 * the tools' whole layouts go before a single name. */
static size_t count_root(char *const *folders, size_t count)
{
    static const char *const languages[] = {"java", "kotlin", "groovy", "scala", NULL};
    for (size_t i = 0; i < count; i++) {
        if (g_str_equal(folders[i], "test-classes"))
            return i + 1;
        if (i + 2 < count && ((g_str_equal(folders[i], "src") && g_strv_contains(languages, folders[i + 2])) ||
                              (g_str_equal(folders[i], "classes") && g_strv_contains(languages, folders[i + 1]))))
            return i + 3;
    }
    for (size_t i = 0; i < count; i++)
        if (g_str_equal(folders[i], "test") || g_strv_contains(languages, folders[i]))
            return i + 1 + (i + 1 < count && *folders[i] == 't' && g_strv_contains(languages, folders[i + 1]));
    return 0;
}

/* "app/src/test/java/a/B.java", "target/test-classes/a/B.class" and "a.B" all give "a.B". */
static void append_class(GString *out, const char *id)
{
    PtSlice path = pt_slice_of_text(id), extension = pt_test_extension(id, strlen(id));
    path.end = extension.at ? extension.at : path.end;
    pt_slice_take(&path, "./");
    g_autofree char *stem = pt_slice_dup(path);
    g_auto(GStrv) parts = g_strsplit(stem, "/", -1);
    g_autofree char *name = g_strjoinv(".", parts + (*parts ? count_root(parts, g_strv_length(parts) - 1) : 0));
    g_string_append(out, name);
}

/* A name with a character that either tool reads as a pattern is no class, such as package-info.java. */
static void read_line(PtListingReader *reader, PtSlice line)
{
    pt_slice_skip(&line, " \t");
    pt_slice_trim(&line, " \t");
    g_autofree char *id = pt_slice_dup(line);
    GString *name = g_string_truncate(reader->heading, 0);
    append_class(name, id);
    for (size_t i = 0; i < name->len; i++)
        if (!g_ascii_isalnum(name->str[i]) && !pt_is_one_of(name->str[i], "._") && (guchar)name->str[i] < 0x80)
            return;
    pt_listing_add(reader, line);
}

static void append_file(GString *out, const char *id)
{
    if (strchr(id, '/'))
        g_string_append(out, id + (g_str_has_prefix(id, "./") ? 2 : 0));
    else
        pt_test_append_file(out, id, strlen(id));
}

static void write_includes(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strdelimit(g_strdup(pt_listing_test(listing, chosen[i])->name), ".", '/');
        g_string_append_printf(out, "%s.java\n", path);
    }
}

static void write_options(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out)
{
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(out, "--tests %s\n", pt_listing_test(listing, chosen[i])->name);
}

const PtRunner pt_runner_maven = {
    .name = "maven",
    .list_command = "git ls-files '*Test.java'",
    .read_line = read_line,
    .append_name = append_class,
    .append_file = append_file,
    .write = write_includes,
};

const PtRunner pt_runner_gradle = {
    .name = "gradle",
    .list_command = "git ls-files '*Test.java' '*Test.kt'",
    .read_line = read_line,
    .append_name = append_class,
    .append_file = append_file,
    .write = write_options,
};
