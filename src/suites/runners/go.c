/* Go runs a package's tests in the order of their source, and passes when -run matches none. So the selection is a
 * script: a batch of the likeliest tests, then the rest. An id is "PACKAGE TEST". */
#include "base/embedded.h"
#include "suites/runners/runner.h"

#define LIKELY_SHARE 0.1
#define MAX_LIKELY_TESTS 20
#define MAX_ARGUMENT_BYTES 100000 /* Linux takes 128 kB */

/* A package's tests come before the line that names it. */
static void read_line(PtListingReader *reader, PtSlice line)
{
    bool is_one_word = !memchr(line.at, ' ', pt_slice_length(line)) && !memchr(line.at, '\t', pt_slice_length(line));
    if (pt_slice_starts(line, "FAIL")) {
        reader->failed = true;
    } else if (pt_slice_take(&line, "ok ")) {
        pt_slice_skip(&line, " \t");
        PtSlice package = pt_slice_take_run(&line, G_ASCII_GRAPH);
        for (guint i = 0; i < reader->queued->len; i++) {
            g_string_printf(reader->heading, "%.*s %s", (int)pt_slice_length(package), package.at,
                            (char *)reader->queued->pdata[i]);
            pt_listing_add_text(reader, reader->heading->str);
        }
        g_ptr_array_set_size(reader->queued, 0);
    } else if (is_one_word &&
               (pt_slice_starts(line, "Test") || pt_slice_starts(line, "Example") || pt_slice_starts(line, "Fuzz"))) {
        g_ptr_array_add(reader->queued, pt_slice_dup(line));
    }
}

static void append_file(GString *out, const char *id)
{
    g_string_append_len(out, id, (gssize)strcspn(id, " "));
}

static void append_word(GString *out, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_c(out, ' ');
    g_string_append(out, word[0] == '-' ? "./" : "");
    g_string_append(out, quoted);
}

static void write_some_tests(const PtTestGroup *package, GString *out)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (guint i = 0; i < package->tests->len; i++) {
        g_string_append(pattern, pattern->len ? "|" : "^(");
        pt_append_escaped(pattern, package->tests->pdata[i], "\\.+*?()|[]{}^$");
        if (i + 1 < package->tests->len && pattern->len < MAX_ARGUMENT_BYTES)
            continue;
        g_string_append(out, "run \"$@\" -run");
        append_word(out, g_string_append(pattern, ")$")->str);
        append_word(out, package->name);
        g_string_append_c(out, '\n');
        g_string_truncate(pattern, 0);
    }
}

/* Whole packages share one command, so that Go runs them side by side. */
static void write_batch(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out)
{
    g_autoptr(GPtrArray) packages = pt_listing_groups(listing, chosen, count);
    g_autoptr(GString) whole = g_string_new(NULL);
    for (guint i = 0; i < packages->len; i++) {
        const PtTestGroup *package = packages->pdata[i];
        if (package->tests->len == package->listed)
            append_word(whole, package->name);
        else
            write_some_tests(package, out);
    }
    if (whole->len)
        g_string_append_printf(out, "run \"$@\"%s\n", whole->str);
}

static void write_script(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out)
{
    size_t likely = MIN((size_t)((double)count * LIKELY_SHARE) + 1, MAX_LIKELY_TESTS);
    g_string_append(out, pt_embedded_find("src/suites/runners/adapters/go.embed.sh")->start);
    write_batch(listing, chosen, likely, out);
    write_batch(listing, chosen + likely, count - likely, out);
    g_string_append(out, "finish\n");
}

const PtRunner pt_runner_go = {
    .name = "go",
    .list_command = "go test -list . ./...",
    .read_line = read_line,
    .append_name = pt_append_grouped_name,
    .append_file = append_file,
    .write = write_script,
};
