/* Runners that take a list of ids or files, one to a line: pytest, Jest and RSpec. */
#include "base/json.h"
#include "suites/runners/runner.h"

static void write_ids(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out)
{
    for (size_t i = 0; i < count; i++)
        g_string_append_c(g_string_append(out, pt_listing_test(listing, chosen[i])->id), '\n');
}

/* A path must not pass for an option or a file of arguments. */
static void write_paths(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out)
{
    for (size_t i = 0; i < count; i++) {
        if (pt_is_one_of(pt_listing_test(listing, chosen[i])->id[0], "-@"))
            g_string_append(out, "./");
        write_ids(listing, &chosen[i], 1, out);
    }
}

static void read_plain_line(PtListingReader *reader, PtSlice line)
{
    pt_slice_skip(&line, " \t");
    pt_slice_trim(&line, " \t");
    pt_listing_add(reader, line);
}

const PtRunner pt_runner_plain = {
    .name = "list",
    .list_command = "a command that names one test to a line",
    .read_line = read_plain_line,
    .write = write_ids,
};

/* The ids end at an empty line; the warnings after it name tests too. */
static void read_pytest_line(PtListingReader *reader, PtSlice line)
{
    if (line.at == line.end)
        reader->ended = pt_listing_count(reader->listing) > 0;
    else if (pt_slice_starts(line, "!!!") || pt_slice_starts(line, "ERROR ") || pt_slice_starts(line, "ERROR:"))
        reader->failed = true;
    else if (!reader->ended && *line.at != ' ' && pt_slice_find(line, "::"))
        pt_listing_add(reader, line);
}

/* "a/b.py::C::test[x::y]" is reported as "a.b.C::test[x::y]". */
static void append_pytest_name(GString *out, const char *id)
{
    const char *first = strstr(id, "::");
    PtSlice path = {id, first ? first : id + strlen(id)};
    const char *rest = path.end, *parameters = rest + strcspn(rest, "[");
    path.end -= pt_slice_ends(path, ".py") ? 3 : 0;
    g_string_append_len(out, path.at, (gssize)pt_slice_length(path));
    for (char *slash = out->str; (slash = strchr(slash, '/'));)
        *slash = '.';
    for (const char *next; *rest && (next = strstr(rest + 2, "::")) && next < parameters; rest = next)
        g_string_append_len(g_string_append_c(out, '.'), rest + 2, next - rest - 2);
    g_string_append(out, rest);
}

static void append_pytest_file(GString *out, const char *id)
{
    const char *end = strstr(id, "::");
    g_string_append_len(out, id, end ? end - id : -1);
}

const PtRunner pt_runner_pytest = {
    .name = "pytest",
    .list_command = "pytest --collect-only -q",
    .adapter = "src/suites/runners/adapters/pytest.embed.py",
    .read_line = read_pytest_line,
    .append_name = append_pytest_name,
    .append_file = append_pytest_file,
    .write = write_paths,
};

/* npm and yarn print their own lines around Jest's. */
static void read_jest_line(PtListingReader *reader, PtSlice line)
{
    const char *dot = memrchr(line.at, '.', pt_slice_length(line));
    if (pt_slice_starts(line, "/") ||
        (dot && dot + 1 < line.end && g_ascii_isalpha(dot[1]) && !pt_is_one_of(*line.at, ">$ ")))
        pt_listing_add(reader, line);
}

static void read_jest_json(PtListingReader *reader, json_t *document)
{
    for (size_t i = 0; i < json_array_size(document); i++)
        pt_listing_add_text(reader, json_string_value(json_array_get(document, i)));
}

const PtRunner pt_runner_jest = {
    .name = "jest",
    .list_command = "jest --listTests",
    .adapter = "src/suites/runners/adapters/jest.embed.cjs",
    .lists_files = true,
    .read_line = read_jest_line,
    .read_json = read_jest_json,
    .write = write_paths,
};

/* Files are the unit: an example's id, "FILE[1:2]", shifts whenever one is added before it. */
static void read_rspec_line(PtListingReader *reader, PtSlice line)
{
    if (pt_slice_ends(line, "]") && memrchr(line.at, '[', pt_slice_length(line)))
        line.end = memrchr(line.at, '[', pt_slice_length(line));
    if (pt_slice_ends(line, ".rb"))
        pt_listing_add(reader, line);
}

static void read_rspec_json(PtListingReader *reader, json_t *document)
{
    const json_t *examples = json_object_get(document, "examples"), *summary = json_object_get(document, "summary");
    reader->failed |= json_integer_value(json_object_get(summary, "errors_outside_of_examples_count")) > 0;
    for (size_t i = 0; i < json_array_size(examples); i++) {
        const char *id = pt_json_string_at(json_array_get(examples, i), "id");
        if (id)
            read_rspec_line(reader, pt_slice_of_text(id));
    }
}

const PtRunner pt_runner_rspec = {
    .name = "rspec",
    .list_command = "rspec --dry-run --format json",
    .adapter = "src/suites/runners/adapters/rspec.embed.rb",
    .lists_files = true,
    .read_line = read_rspec_line,
    .read_json = read_rspec_json,
    .write = write_paths,
};
