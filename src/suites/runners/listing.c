#include "base/output.h"
#include "base/table/interner.h"
#include "base/unicode.h"
#include "suites/names.h"
#include "suites/reports/input.h"
#include "suites/reports/stored_text.h"
#include "suites/runners/matcher.h"
#include "suites/runners/runner.h"

#define MAX_LISTED_TESTS 5000000
#define MAX_JSON_BYTES ((size_t)256 << 20)
#define NAMES_PER_SEARCH 512

struct PtListing {
    const PtRunner *runner;
    GArray *tests; /* of PtListedTest */
    PtInterner ids, names, files;
    GArray *named;      /* per name: the first test that has it */
    PtMatcher *matcher; /* made when a name is first not found as it is */
    GString *scratch;
    char *folder; /* the current one, with a slash after it */
};

static PtListing *listing_new(const PtRunner *runner)
{
    PtListing *listing = g_new0(PtListing, 1);
    listing->runner = runner ? runner : &pt_runner_plain;
    listing->tests = g_array_new(FALSE, FALSE, sizeof(PtListedTest));
    listing->named = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    listing->scratch = g_string_new(NULL);
    g_autofree char *folder = g_get_current_dir();
    listing->folder = g_strconcat(folder, "/", NULL);
    return listing;
}

void pt_listing_free(PtListing *listing)
{
    if (!listing)
        return;
    g_array_unref(listing->tests);
    g_array_unref(listing->named);
    pt_interner_clear(&listing->ids);
    pt_interner_clear(&listing->names);
    pt_interner_clear(&listing->files);
    pt_matcher_free(listing->matcher);
    g_string_free(listing->scratch, TRUE);
    g_free(listing->folder);
    g_free(listing);
}

static const char *intern(PtInterner *interner, const GString *text, uint32_t *code)
{
    *code = pt_interner_add(interner, text->str, text->len);
    return interner->values[*code];
}

static const char *name_test(PtListing *listing, const GString *name, uint32_t index)
{
    uint32_t code;
    const char *kept = intern(&listing->names, name, &code);
    if (code == listing->named->len)
        g_array_append_val(listing->named, index);
    return kept;
}

/* Describes the test whose id is in `scratch`. */
static void add_test(PtListing *listing, bool even_if_repeated)
{
    const PtRunner *runner = listing->runner;
    GString *text = listing->scratch;
    uint32_t code, known = listing->ids.count, index = listing->tests->len;
    PtListedTest test = {.id = intern(&listing->ids, text, &code)};
    if (code < known && !even_if_repeated)
        return;
    if (runner->append_name)
        runner->append_name(g_string_truncate(text, 0), test.id);
    pt_test_name_mend(text);
    test.name = name_test(listing, text, index);
    g_string_truncate(text, 0);
    if (runner->lists_files)
        g_string_assign(text, test.id);
    else if (runner->append_file)
        runner->append_file(text, test.id);
    else
        pt_test_append_file(text, test.name, strlen(test.name));
    test.file = text->len ? intern(&listing->files, text, &code) : NULL;
    g_array_append_val(listing->tests, test);
}

void pt_listing_add(PtListingReader *reader, PtSlice id)
{
    PtListing *listing = reader->listing;
    if (listing->runner->lists_files && !pt_slice_take(&id, listing->folder)) /* a plan may travel to another folder */
        pt_slice_take(&id, "./");
    size_t length = pt_slice_length(id);
    if (memchr(id.at, '\n', length) || memchr(id.at, '\0', length)) {
        reader->failed = true;
    } else if (length) {
        g_string_append_len(g_string_truncate(listing->scratch, 0), id.at, (gssize)length);
        add_test(listing, false);
    }
}

PtListing *pt_listing_from_ids(const PtRunner *runner, const char *const *ids, size_t count)
{
    PtListing *listing = listing_new(runner);
    for (size_t i = 0; i < count; i++) {
        g_string_assign(listing->scratch, ids[i]);
        add_test(listing, true);
    }
    return listing;
}

typedef struct {
    PtInput *input;
    size_t fed;
} Feed;

static size_t feed_json(void *buffer, size_t size, void *data)
{
    Feed *feed = data;
    PtInput *input = feed->input;
    pt_input_want(input, 1);
    size = MIN(size, pt_slice_length(input->unread));
    if ((feed->fed += size) > MAX_JSON_BYTES && !input->error) {
        pt_error_set(&input->error, PT_ERROR_LIMIT,
                     "%s: a list in JSON may have at most 256 MB; order each suite apart", input->name);
        return (size_t)-1;
    }
    memcpy(buffer, input->unread.at, size);
    input->unread.at += size;
    return size;
}

static void read_listing(PtListingReader *reader, PtInput *input)
{
    const PtRunner *runner = reader->listing->runner;
    pt_input_want(input, 4);
    pt_slice_take(&input->unread, PT_BYTE_ORDER_MARK);
    for (PtSlice line; reader->listing->tests->len <= MAX_LISTED_TESTS && pt_input_line(input, &line);) {
        if (runner->read_json && (pt_slice_starts(line, "{") || pt_slice_starts(line, "[\""))) {
            input->unread.at = line.at;
            g_autoptr(json_t) document = json_load_callback(feed_json, &(Feed){input, 0}, JSON_DISABLE_EOF_CHECK, NULL);
            reader->failed |= !document;
            runner->read_json(reader, document);
            return;
        }
        runner->read_line(reader, line);
    }
}

PtListing *pt_listing_load(const PtRunner *runner, const char *path, GError **error)
{
    g_autoptr(PtSource) source = pt_source_open(path, "list of tests", error);
    if (!source)
        return NULL;
    const char *name = g_str_equal(path, "-") ? "standard input" : path, *command = pt_runner_list_command(runner);
    g_auto(PtInput) input = pt_input(source, name);
    g_autoptr(PtListing) listing = listing_new(runner);
    g_autoptr(GString) heading = g_string_new(NULL);
    g_autoptr(GPtrArray) queued = g_ptr_array_new_with_free_func(g_free);
    PtListingReader reader = {.listing = listing, .heading = heading, .queued = queued};
    read_listing(&reader, &input);
    if (input.error)
        g_propagate_error(error, g_steal_pointer(&input.error));
    else if (listing->tests->len > MAX_LISTED_TESTS)
        pt_error_set(error, PT_ERROR_LIMIT, "%s: lists more than 5,000,000 tests; order each suite apart", name);
    else if (listing->runner == &pt_runner_plain && (reader.failed || !listing->tests->len))
        pt_error_set(error, PT_ERROR_INPUT, "%s: %s; give a text with one test to a line", name,
                     reader.failed ? "is no list of tests" : "lists no tests");
    else if (reader.failed || queued->len)
        pt_error_set(error, PT_ERROR_INPUT, "%s: the list of tests failed or is incomplete; check that `%s` succeeds",
                     name, command);
    else if (!listing->tests->len)
        pt_error_set(error, PT_ERROR_INPUT, "%s: lists no tests; expected what `%s` prints", name, command);
    else
        return g_steal_pointer(&listing);
    return NULL;
}

/* Searching many names at once is far cheaper, and nearly always finds nothing. */
static bool are_stored_otherwise(PtListing *listing, PtRedactor *redactor, guint first, guint end)
{
    GString *names = g_string_truncate(listing->scratch, 0);
    for (guint i = first; i < end; i++) {
        const char *name = pt_listing_test(listing, i)->name;
        if (strlen(name) > PT_TEST_MAX_NAME_BYTES)
            return true;
        g_string_append_c(g_string_append(names, name), '\n');
    }
    return pt_test_names_hold_secret(redactor, names);
}

void pt_listing_redact_names(PtListing *listing, PtRedactor *redactor)
{
    for (guint first = 0; first < listing->tests->len; first += NAMES_PER_SEARCH) {
        guint end = MIN(first + NAMES_PER_SEARCH, listing->tests->len);
        if (!are_stored_otherwise(listing, redactor, first, end))
            continue;
        for (guint i = first; i < end; i++) {
            g_autofree char *stored = pt_test_name_to_store(redactor, pt_listing_test(listing, i)->name);
            g_array_index(listing->tests, PtListedTest, i).name =
                name_test(listing, g_string_assign(listing->scratch, stored), i);
        }
    }
}

size_t pt_listing_count(const PtListing *listing)
{
    return listing->tests->len;
}

const PtListedTest *pt_listing_test(const PtListing *listing, size_t index)
{
    return &g_array_index(listing->tests, PtListedTest, index);
}

static bool find(PtListing *listing, const char *name, size_t length, uint32_t *index)
{
    uint32_t code;
    if (pt_interner_find(&listing->names, name, length, &code)) {
        *index = g_array_index(listing->named, uint32_t, code);
        return true;
    }
    if (!listing->matcher) {
        listing->matcher = pt_matcher_new();
        for (size_t i = 0; i < listing->tests->len; i++)
            pt_matcher_add(listing->matcher, pt_listing_test(listing, i)->name);
    }
    return pt_matcher_find(listing->matcher, name, length, index);
}

PtMatch pt_listing_match(PtListing *listing, const char *name, const char *file, uint32_t *index)
{
    size_t length = strlen(name);
    if (listing->runner->lists_files && file && strstr(name, "::"))
        return find(listing, file, strlen(file), index) ? PT_MATCH_PART : PT_MATCH_NONE;
    if (find(listing, name, length, index))
        return PT_MATCH_SAME;
    size_t function = pt_test_function_length(name, length);
    const char *separator = strstr(name, "::");
    size_t owner = separator ? (size_t)(separator - name) : function;
    size_t outer = MIN(strcspn(name, "$+"), owner);
    bool found = (function < length && find(listing, name, function, index)) ||
                 (outer < function && find(listing, name, outer, index)) ||
                 (outer < owner && find(listing, name, owner, index)) ||
                 (file && find(listing, file, strlen(file), index));
    return found ? PT_MATCH_PART : PT_MATCH_NONE;
}

void pt_listing_write(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out)
{
    if (count)
        listing->runner->write(listing, chosen, count, out);
}
