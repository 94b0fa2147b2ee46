#include "suites/reports/collector.h"

#include "base/dates.h"
#include "base/numbers.h"
#include "base/units.h"
#include "suites/names.h"
#include "suites/reports/outcome.h"
#include "suites/reports/stored_text.h"

#include <math.h>

#define CHECK_BYTES ((size_t)32 << 10)
#define MAX_WARNINGS 10

typedef struct {
    uint32_t scope;
    uint8_t outcome;
    bool failed_before; /* in another scope, or as another case of this name: no retry makes up for that */
} Latest;

PtCollector pt_collector(PtReport *report, PtInput *input, const PtReportOptions *options)
{
    return (PtCollector){
        .report = report,
        .input = input,
        .options = options,
        .names.storage = report->build->strings,
        .latest = g_array_new(FALSE, FALSE, sizeof(Latest)),
        .name = g_string_sized_new(256),
        .file = g_string_new(NULL),
        .unchecked = g_string_new(NULL),
        .file_source = g_string_new(NULL),
        .held = g_array_new(FALSE, FALSE, sizeof(PtCase)),
        .held_text = g_string_chunk_new(4096),
    };
}

void pt_test_counts_add(PtTestCounts *counts, PtRan outcome, int times)
{
    counts->tests += times;
    counts->failed += outcome == PT_RAN_FAILED ? times : 0;
    counts->flaky += outcome == PT_RAN_FLAKY ? times : 0;
    counts->skipped += outcome == PT_RAN_SKIPPED ? times : 0;
}

void pt_collector_warn(PtCollector *collector, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = pt_test_message_to_store(collector->options->redactor, pt_slice_of_text(text));
    if (collector->report->warnings->len < MAX_WARNINGS)
        g_ptr_array_add(collector->report->warnings, g_strdup_printf("%s: %s", collector->input->name, safe));
}

void pt_collector_note_time(PtCollector *collector, PtSlice time)
{
    double seconds;
    int64_t *start = &collector->report->build->started_at;
    if (time.at < time.end && pt_date_parse_iso(time.at, pt_slice_length(time), &seconds) && seconds > 0 &&
        (!*start || seconds * G_USEC_PER_SEC < (double)*start))
        *start = (int64_t)(seconds * G_USEC_PER_SEC);
}

double pt_report_seconds(PtSlice text)
{
    char copy[64];
    size_t length = pt_slice_length(text);
    if (!length || length >= sizeof copy)
        return NAN;
    memcpy(copy, text.at, length);
    copy[length] = '\0';
    double seconds;
    char mark = '.';
    /* Old Surefire groups thousands, and always with decimals; .NET tools write the locale's decimal comma. */
    if (pt_number_parse_plain(copy, length, '.', &seconds) || pt_number_parse_plain(copy, length, ',', &seconds) ||
        pt_number_parse(copy, length, &mark, &seconds) == PT_NUMBER_VALID || pt_duration_parse(copy, &seconds, NULL))
        return seconds;
    return NAN;
}

static PtSlice relative(const PtCollector *collector, PtSlice path)
{
    PtSlice rest = path;
    const char *top = collector->options->top;
    if (pt_slice_peek(path, 0) == '/' && top && pt_slice_take(&rest, top) && pt_slice_take(&rest, "/"))
        return rest;
    pt_slice_take(&path, "./");
    return path;
}

static PtSlice trimmed(PtSlice text)
{
    pt_slice_take_run(&text, G_ASCII_SPACE);
    pt_slice_take_last_run(&text, G_ASCII_SPACE);
    return text;
}

static void append(GString *out, PtSlice text)
{
    if (text.at < text.end)
        g_string_append_len(out, text.at, (gssize)pt_slice_length(text));
}

/* Sets `name` to "OWNER::NAME", and returns the length of the owner. Many reports repeat the owner in the name. */
static size_t compose_name(PtCollector *collector, const PtCase *found)
{
    PtSlice owner = relative(collector, trimmed(found->owner)), name = trimmed(found->name);
    size_t length = pt_slice_length(owner);
    if (length && pt_slice_length(name) > length + 1 && name.at[length] == '.' &&
        memcmp(name.at, owner.at, length) == 0)
        name.at += length + 1;
    GString *out = g_string_truncate(collector->name, 0);
    append(out, owner);
    if (length && (name.at < name.end || !found->is_no_test))
        g_string_append_len(out, "::", 2);
    append(out, name);
    if (name.at == name.end && (!found->is_no_test || !length))
        g_string_append_printf(out, "test %" G_GINT64_FORMAT, collector->report->counts.tests + 1);
    collector->mended |= pt_test_name_mend(out);
    return length;
}

static const char *keep(PtCollector *collector, char *owned)
{
    const char *kept = pt_build_keep(collector->report->build, owned);
    g_free(owned);
    return kept;
}

static const char *file_of(PtCollector *collector, const PtCase *found, size_t owner_length)
{
    PtSlice source = relative(collector, found->file);
    bool is_given = source.at < source.end;
    if (!is_given)
        source = (PtSlice){collector->name->str, collector->name->str + MIN(owner_length + 2, collector->name->len)};
    if (!is_given && !owner_length)
        return NULL;
    GString *last = collector->file_source;
    if (last->len == pt_slice_length(source) && memcmp(last->str, source.at, last->len) == 0)
        return collector->last_file;
    append(g_string_truncate(last, 0), source);
    GString *file = g_string_truncate(collector->file, 0);
    append(file, source);
    pt_test_name_mend(file);
    g_autofree char *redacted = pt_test_name_to_store(collector->options->redactor, file->str);
    g_string_assign(file, is_given ? g_strdelimit(redacted, "\\", '/') : "");
    if (!is_given && !strchr(redacted, ' ')) /* with spaces it is a title */
        pt_test_append_file(file, redacted, strlen(redacted));
    return collector->last_file = pt_build_keep(collector->report->build, file->str);
}

static void redact_names(PtCollector *collector, bool needed)
{
    PtBuild *build = collector->report->build;
    PtRedactor *redactor = collector->options->redactor;
    if (needed || pt_test_names_hold_secret(redactor, collector->unchecked))
        for (size_t i = collector->checked; i < build->tests->len; i++) {
            PtBuildTest *test = pt_build_test(build, i);
            test->name = keep(collector, pt_test_name_to_store(redactor, test->name));
        }
    collector->checked = build->tests->len;
    g_string_truncate(collector->unchecked, 0);
}

static void add_repeat(PtCollector *collector, const PtCase *found, const PtBuildTest *result, uint32_t code)
{
    Latest *latest = &g_array_index(collector->latest, Latest, code);
    PtBuildTest *test = pt_build_test(collector->report->build, code);
    bool retry = found->scope && latest->scope == found->scope && latest->outcome == PT_RAN_FAILED &&
                 result->outcome != PT_RAN_SKIPPED;
    bool failed_before = latest->failed_before || (!retry && latest->outcome == PT_RAN_FAILED);
    pt_build_test_combine(test, result, retry);
    if (failed_before)
        test->outcome = PT_RAN_FAILED;
    PtRan outcome = retry && result->outcome == PT_RAN_PASSED ? PT_RAN_FLAKY : result->outcome;
    if (!found->is_no_test) {
        pt_test_counts_add(&collector->report->counts, PT_RAN_FAILED, -retry);
        pt_test_counts_add(&collector->report->counts, outcome, 1);
    }
    *latest = (Latest){found->scope, outcome, failed_before};
}

static bool has_room(PtCollector *collector, size_t count)
{
    PtInput *input = collector->input;
    if (count >= PT_REPORT_MAX_TESTS && !input->error) {
        pt_error_set(&input->error, PT_ERROR_LIMIT, "%s: holds more than %s tests; split it", input->name,
                     pt_count_format(PT_REPORT_MAX_TESTS).text);
        input->source = NULL;
    }
    return count < PT_REPORT_MAX_TESTS;
}

void pt_collector_add(PtCollector *collector, const PtCase *found)
{
    GArray *tests = collector->report->build->tests;
    if (!has_room(collector, tests->len))
        return;
    size_t owner_length = compose_name(collector, found);
    const GString *name = collector->name;
    uint32_t code = pt_interner_add(&collector->names, name->str, name->len);
    PtBuildTest result = {
        .name = collector->names.values[code],
        .file = file_of(collector, found, owner_length),
        .seconds = found->seconds >= 0 && found->seconds < G_MAXINT32 ? (float)found->seconds : NAN,
        .outcome = found->outcome == PT_RAN_PASSED && found->retries ? PT_RAN_FLAKY : found->outcome,
        .attempts = MIN(found->retries, UINT16_MAX - 1U) + 1,
    };
    if (result.outcome >= PT_RAN_FLAKY && !collector->options->drops_messages &&
        (code == tests->len || !g_array_index(tests, PtBuildTest, code).message))
        result.message = keep(collector, pt_test_message_to_store(collector->options->redactor, found->message));
    if (code < tests->len) {
        add_repeat(collector, found, &result, code);
        return;
    }
    g_array_append_val(tests, result);
    g_array_append_vals(collector->latest, &(Latest){found->scope, result.outcome, false}, 1);
    pt_test_counts_add(&collector->report->counts, result.outcome, !found->is_no_test);
    if (found->is_no_test)
        pt_collector_warn(collector, "\"%s\" failed outside any test", name->str);
    g_string_append_c(g_string_append_len(collector->unchecked, name->str, (gssize)name->len), '\n');
    if (collector->unchecked->len > CHECK_BYTES || name->len > PT_TEST_MAX_NAME_BYTES)
        redact_names(collector, name->len > PT_TEST_MAX_NAME_BYTES);
}

PtSlice pt_collector_hold_text(PtCollector *collector, PtSlice text)
{
    size_t length = MIN(pt_slice_length(text), PT_REPORT_TEXT_BYTES);
    const char *copy = length ? g_string_chunk_insert_len(collector->held_text, text.at, (gssize)length) : "";
    return (PtSlice){copy, copy + length};
}

PtCase *pt_collector_hold(PtCollector *collector, const PtCase *found)
{
    has_room(collector, collector->held->len);
    PtCase copy = *found;
    copy.owner = pt_collector_hold_text(collector, found->owner);
    copy.name = pt_collector_hold_text(collector, found->name);
    copy.file = pt_collector_hold_text(collector, found->file);
    copy.message = pt_collector_hold_text(collector, found->message);
    g_array_append_val(collector->held, copy);
    return pt_collector_held(collector, collector->held->len - 1);
}

void pt_collector_release(PtCollector *collector)
{
    for (guint i = 0; i < collector->held->len; i++)
        pt_collector_add(collector, pt_collector_held(collector, i));
    g_array_set_size(collector->held, 0);
    g_string_chunk_clear(collector->held_text);
}

void pt_collector_finish(PtCollector *collector)
{
    pt_collector_release(collector);
    redact_names(collector, false);
    if (collector->mended)
        pt_collector_warn(collector, "some names are not UTF-8; their stray bytes are stored as U+FFFD");
    collector->names.storage = NULL; /* it is the build's */
    pt_interner_clear(&collector->names);
    g_array_unref(collector->latest);
    g_array_unref(collector->held);
    g_string_chunk_free(collector->held_text);
    g_string_free(collector->name, TRUE);
    g_string_free(collector->file, TRUE);
    g_string_free(collector->unchecked, TRUE);
    g_string_free(collector->file_source, TRUE);
}
