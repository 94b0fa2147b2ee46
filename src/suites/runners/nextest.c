/* The selection is a tool's configuration file: a default filter, and priorities. An id is "BINARY TEST". */
#include "suites/runners/runner.h"

#define TOP_PRIORITY 100

static void add_test(PtListingReader *reader, const char *binary, PtSlice test)
{
    g_autofree char *id = g_strdup_printf("%s %.*s", binary, (int)pt_slice_length(test), test.at);
    pt_listing_add_text(reader, id);
}

/* Either "BINARY:" with its tests indented below, or "BINARY TEST". Cargo's own lines are indented too, but first. */
static void read_line(PtListingReader *reader, PtSlice line)
{
    bool is_indented = pt_slice_skip(&line, " ") > 0;
    PtSlice rest = line;
    pt_slice_take_run(&rest, G_ASCII_GRAPH);
    bool has_space = pt_slice_starts(rest, " ");
    if (!is_indented && (pt_slice_starts(line, "error:") || pt_slice_starts(line, "error[")))
        reader->failed = true;
    else if (!is_indented && !has_space && pt_slice_ends(line, ":"))
        g_string_append_len(g_string_truncate(reader->heading, 0), line.at, line.end - line.at - 1);
    else if (is_indented && reader->heading->len && line.at < line.end && *line.at != '(' &&
             !pt_slice_ends(line, "(skipped)"))
        add_test(reader, reader->heading->str, line);
    else if (!is_indented && has_space && !pt_slice_starts(line, "warning:"))
        pt_listing_add(reader, line);
}

static void read_json(PtListingReader *reader, json_t *document)
{
    const char *binary, *name;
    json_t *suite, *test;
    json_object_foreach(json_object_get(document, "rust-suites"), binary, suite)
        json_object_foreach(json_object_get(suite, "testcases"), name, test)
    {
        const json_t *status = json_object_get(json_object_get(test, "filter-match"), "status");
        if (g_strcmp0(json_string_value(status), "mismatch") != 0)
            add_test(reader, binary, pt_slice_of_text(name));
    }
}

static void append_exact(GString *filter, const char *set, const char *name)
{
    g_string_append_printf(filter, "%s(=", set);
    pt_append_escaped(filter, name, "\\/),");
    g_string_append_c(filter, ')');
}

/* In halves, since nextest evaluates a filter by recursion. */
static void append_any(GString *filter, void *const *tests, size_t count)
{
    if (count == 1) {
        append_exact(filter, "test", *tests);
        return;
    }
    append_any(g_string_append_c(filter, '('), tests, count / 2);
    append_any(g_string_append(filter, " | "), tests + count / 2, count - count / 2);
    g_string_append_c(filter, ')');
}

static void append_filter(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out)
{
    g_autoptr(GPtrArray) binaries = pt_listing_groups(listing, chosen, count);
    g_autoptr(GString) filter = g_string_new(NULL);
    for (guint i = 0; i < binaries->len; i++) {
        const PtTestGroup *binary = binaries->pdata[i];
        append_exact(g_string_append(filter, i ? " | (" : "("), "binary_id", binary->name);
        append_any(g_string_append(filter, " & "), binary->tests->pdata, binary->tests->len);
        g_string_append_c(filter, ')');
    }
    pt_append_escaped(g_string_append_c(out, '"'), filter->str, "\\\"");
    g_string_append(out, "\"\n");
}

static void write_configuration(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out)
{
    g_string_append(out, "# cargo nextest run --tool-config-file portent:/PATH/OF/THIS/FILE\n");
    if (count < pt_listing_count(listing))
        append_filter(listing, chosen, count, g_string_append(out, "[profile.default]\ndefault-filter = "));
    for (size_t i = 0; i < MIN(count, TOP_PRIORITY); i++) {
        g_string_append_printf(out, "\n[[profile.default.overrides]]\npriority = %zu\nfilter = ", TOP_PRIORITY - i);
        append_filter(listing, &chosen[i], 1, out);
    }
}

/* "shop::bin/till cart::tests::adds" is in shop/cart. */
static void append_file(GString *out, const char *id)
{
    const char *test = id + strcspn(id, " "), *last = g_strrstr(test, "::");
    g_string_append_len(out, id, (gssize)strcspn(id, ": "));
    if (last)
        g_string_append_len(g_string_append_c(out, '/'), test + 1, last - test - 1);
    g_string_replace(out, "::", "/", 0);
}

const PtRunner pt_runner_nextest = {
    .name = "nextest",
    .list_command = "cargo nextest list --message-format json",
    .read_line = read_line,
    .read_json = read_json,
    .append_name = pt_append_grouped_name,
    .append_file = append_file,
    .write = write_configuration,
};
