/* The Test Anything Protocol, versions 12 to 14. Subtests are indented and come before their parent's line. */
#include "suites/reports/formats.h"

#include <math.h>

#define MAX_INDENT 128

typedef struct {
    PtCollector *collector;
    GArray *indents; /* of size_t, per held case: how deep its outermost finished parent is */
    GString *text;
    bool takes_details; /* the last line was the result that is held last */
    size_t detail_indent;
    bool in_details, in_message;
    int64_t planned, seen;
} Reader;

static bool take_result(PtSlice *line, bool *passed)
{
    PtSlice rest = *line;
    *passed = !pt_slice_take(&rest, "not ");
    if (!pt_slice_take(&rest, "ok") || (rest.at < rest.end && !pt_is_one_of(*rest.at, " -#")))
        return false;
    *line = rest;
    return true;
}

static bool is_plan(PtSlice line)
{
    return pt_slice_take(&line, "1..") && g_ascii_isdigit(pt_slice_peek(line, 0));
}

bool pt_is_tap_line(PtSlice line)
{
    bool passed;
    return pt_slice_starts(line, "TAP version ") || is_plan(line) ||
           (take_result(&line, &passed) &&
            !memchr(line.at, '\t', pt_slice_length(line))); /* Go prints "ok  \tpackage" */
}

static bool starts_in_any_case(PtSlice text, const char *word)
{
    return pt_slice_length(text) >= strlen(word) && g_ascii_strncasecmp(text.at, word, strlen(word)) == 0;
}

/* Reads what follows "ok": a number, a dash, the description and a directive, all optional. */
static void parse_result(PtSlice rest, GString *name, PtCase *found)
{
    pt_slice_skip(&rest, " ");
    PtSlice number = rest;
    pt_slice_take_run(&number, G_ASCII_DIGIT);
    if (number.at == number.end || pt_is_one_of(*number.at, " -#"))
        rest = number;
    pt_slice_skip(&rest, " -");
    for (g_string_truncate(name, 0); rest.at < rest.end && name->len < PT_REPORT_TEXT_BYTES; rest.at++) {
        PtSlice directive = {rest.at + 1, rest.end};
        if (pt_slice_starts(rest, "\\#") || pt_slice_starts(rest, "\\\\")) {
            rest.at++;
        } else if (*rest.at == '#') {
            pt_slice_skip(&directive, " ");
            if (starts_in_any_case(directive, "skip") || starts_in_any_case(directive, "todo")) {
                found->outcome = PT_RAN_SKIPPED;
                break;
            }
            if (pt_slice_take(&directive, "time=")) {
                found->seconds = pt_report_seconds(directive);
                break;
            }
        }
        g_string_append_c(name, *rest.at);
    }
    found->name = pt_slice_of(name);
    pt_slice_trim(&found->name, " ");
}

/* Puts the deeper cases that are held last under `parent`. Returns whether they tell all that it does. */
static bool adopt(Reader *reader, const PtCase *parent, size_t indent)
{
    bool has_child = false, has_failed_child = false;
    g_autoptr(GString) path = g_string_new(NULL);
    for (guint i = reader->indents->len; i-- && g_array_index(reader->indents, size_t, i) > indent;) {
        PtCase *child = pt_collector_held(reader->collector, i);
        g_string_printf(path, "%.*s%s%s", (int)pt_slice_length(parent->name), parent->name.at,
                        *child->owner.at ? " > " : "", child->owner.at);
        child->owner = pt_collector_hold_text(reader->collector, pt_slice_of(path));
        if (parent->outcome == PT_RAN_SKIPPED)
            child->outcome = PT_RAN_SKIPPED;
        g_array_index(reader->indents, size_t, i) = indent;
        has_child = true;
        has_failed_child |= child->outcome == PT_RAN_FAILED;
    }
    return has_child && (has_failed_child || parent->outcome != PT_RAN_FAILED);
}

static void read_result(Reader *reader, PtSlice rest, bool passed, size_t indent)
{
    PtCase found = {.seconds = NAN, .outcome = passed ? PT_RAN_PASSED : PT_RAN_FAILED};
    parse_result(rest, reader->text, &found);
    reader->seen += !indent;
    reader->takes_details = !adopt(reader, &found, indent);
    if (!reader->takes_details)
        return;
    if (!indent) {
        pt_collector_release(reader->collector);
        g_array_set_size(reader->indents, 0);
    }
    pt_collector_hold(reader->collector, &found);
    g_array_append_val(reader->indents, indent);
}

static void note_message(Reader *reader, PtSlice text)
{
    PtCase *found = pt_collector_held(reader->collector, reader->collector->held->len - 1);
    if (found->outcome == PT_RAN_FAILED && found->message.at == found->message.end)
        found->message = pt_collector_hold_text(reader->collector, text);
}

/* A line of the YAML block under a result. */
static void read_detail(Reader *reader, PtSlice line, size_t indent)
{
    bool is_key = indent == reader->detail_indent, continues = reader->in_message;
    reader->in_details = !is_key || !pt_slice_equals(line, "...");
    if (!reader->takes_details)
        return;
    PtCase *found = pt_collector_held(reader->collector, reader->collector->held->len - 1);
    if (is_key && pt_slice_take(&line, "duration_ms: "))
        found->seconds = pt_report_seconds(line) / 1000;
    bool starts = is_key && (pt_slice_take(&line, "message: ") || pt_slice_take(&line, "error: "));
    reader->in_message = starts && pt_is_one_of(pt_slice_peek(line, 0), "|>");
    if ((starts && !reader->in_message) || (continues && !is_key))
        note_message(reader, line);
}

static void read_line(Reader *reader, PtSlice line, size_t indent)
{
    bool passed;
    reader->in_details &= indent >= reader->detail_indent;
    if (reader->in_details) {
        read_detail(reader, line, indent);
    } else if (indent && pt_slice_equals(line, "---")) {
        reader->in_details = true;
        reader->detail_indent = indent;
    } else if (indent <= MAX_INDENT && indent % 2 == 0 && take_result(&line, &passed)) {
        read_result(reader, line, passed, indent);
    } else if (!indent && is_plan(line)) {
        g_string_append_len(g_string_truncate(reader->text, 0), line.at + 3, MIN(line.end - line.at - 3, 9));
        reader->planned += g_ascii_strtoll(reader->text->str, NULL, 10);
        reader->takes_details = false;
    } else if (starts_in_any_case(line, "Bail out!")) {
        pt_collector_warn(reader->collector, "the run was given up (\"Bail out!\")");
    } else if (pt_slice_starts(line, "# Subtest")) {
        reader->takes_details = false;
    } else if (reader->takes_details && pt_slice_take(&line, "# ")) {
        note_message(reader, line);
    }
}

void pt_read_tap(PtInput *input, PtCollector *collector)
{
    g_autoptr(GArray) indents = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(GString) text = g_string_new(NULL);
    Reader reader = {.collector = collector, .indents = indents, .text = text};
    for (PtSlice line; pt_input_line(input, &line);) {
        size_t indent = pt_slice_skip(&line, " ");
        pt_slice_trim(&line, " \t");
        if (line.at < line.end)
            read_line(&reader, line, indent);
    }
    if (reader.planned > reader.seen)
        pt_collector_warn(collector, "%" G_GINT64_FORMAT " tests were planned, but %" G_GINT64_FORMAT " reported",
                          reader.planned, reader.seen);
}
