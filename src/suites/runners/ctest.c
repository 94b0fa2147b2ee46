/* CTest starts tests by falling COST. The selection is the CTestTestfile.cmake of a folder inside the build folder: it
 * takes in its parent's tests, sets their costs, and labels those that are left out. */
#include "base/json.h"
#include "suites/runners/runner.h"

/* "  Test #12: name" */
static void read_line(PtListingReader *reader, PtSlice line)
{
    pt_slice_skip(&line, " ");
    if (!pt_slice_take(&line, "Test ") || (pt_slice_skip(&line, " "), !pt_slice_take(&line, "#")))
        return;
    pt_slice_take_run(&line, G_ASCII_DIGIT);
    line.end -= pt_slice_ends(line, " (Disabled)") ? strlen(" (Disabled)") : 0;
    if (pt_slice_take(&line, ": "))
        pt_listing_add(reader, line);
}

static void read_json(PtListingReader *reader, json_t *document)
{
    const json_t *tests = json_object_get(document, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++)
        pt_listing_add_text(reader, pt_json_string_at(json_array_get(tests, i), "name"));
}

static void begin_properties(const PtListing *listing, size_t test, GString *out)
{
    g_string_append(out, "set_tests_properties(\"");
    pt_append_escaped(out, pt_listing_test(listing, test)->id, "\\\"$@");
    g_string_append(out, "\" PROPERTIES ");
}

static void write_testfile(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out)
{
    g_autofree bool *is_chosen = g_new0(bool, pt_listing_count(listing));
    g_string_append(out, "# Save as BUILD/portent/CTestTestfile.cmake, and run\n"
                         "# ctest --test-dir BUILD/portent -LE portent-other --no-tests=error\n"
                         "subdirs(\"..\")\n");
    for (size_t i = 0; i < count; i++) {
        is_chosen[chosen[i]] = true;
        begin_properties(listing, chosen[i], out);
        g_string_append_printf(out, "COST %zu)\n", count - i);
    }
    for (size_t i = 0; i < pt_listing_count(listing); i++)
        if (!is_chosen[i]) {
            begin_properties(listing, i, out);
            g_string_append(out, "LABELS portent-other)\n");
        }
}

const PtRunner pt_runner_ctest = {
    .name = "ctest",
    .list_command = "ctest --test-dir BUILD -N",
    .read_line = read_line,
    .read_json = read_json,
    .write = write_testfile,
};
