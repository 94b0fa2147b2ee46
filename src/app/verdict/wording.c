/* The verdict in words, for every channel. */
#include "app/verdict/blame.h"
#include "app/verdict/change.h"
#include "base/units.h"
#include "defects/tracker.h"
#include "logs/runs/recurrence.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

enum {
    JOB_WIDTH = 100,
    KEY_LINE_WIDTH = 200,
    LINES_BEFORE_KEY = 8,
    LINES_AFTER_KEY = 16,
};

char *pt_verdict_headline(const PtVerdict *verdict)
{
    g_autofree char *chance = isnan(verdict->probability)
                                  ? g_strdup("")
                                  : g_strdup_printf(" (%.0f%%)", CLAMP(100 * verdict->probability, 1, 99));
    switch (verdict->state) {
    case PT_NOTICE_FAILED:
        return g_strconcat("failed: ", pt_blame_words(verdict->blame), NULL);
    case PT_NOTICE_WARNING:
        return g_strconcat(verdict->run->stopped ? "was stopped as likely to fail" : "is likely to fail", chance, NULL);
    case PT_NOTICE_PASSED:
        return g_strdup(verdict->run->alert_at ? "passed: the warning was wrong" : "passed");
    case PT_NOTICE_CANCELLED:
        return g_strdup("was cancelled");
    default:
        return g_strdup("has no outcome yet, and no warning");
    }
}

static void add_log_line(PtNotice *notice, uint64_t number, const char *text, bool marked)
{
    pt_notice_add_line(notice, "%c %5" PRIu64 " | %s", marked ? '>' : ' ', number, text);
}

static bool is_near_key(const PtCause *cause, uint64_t line)
{
    return line + LINES_BEFORE_KEY >= cause->line && line <= cause->line + LINES_AFTER_KEY;
}

static void add_place(PtNotice *notice, const PtVerdict *verdict, const PtCause *cause)
{
    g_autoptr(GString) message = g_string_new(cause->text);
    for (const PtShownLine *line = cause->lines; line < cause->lines + cause->line_count; line++)
        if (line->number > cause->line && line->number <= cause->last_line && is_near_key(cause, line->number))
            g_string_append_printf(message, "\n%s", line->text);
    pt_notice_add_place(notice, pt_verdict_locate(&verdict->change, cause->source_file), cause->source_line,
                        message->str, cause->signature);
}

static void add_causes(PtNotice *notice, const PtVerdict *verdict)
{
    const PtCauses *causes = verdict->explanation->causes;
    if (!causes->count) {
        if (causes->ending_count)
            pt_notice_add_section(notice, "The log ends with");
        for (size_t i = 0; i < causes->ending_count; i++)
            add_log_line(notice, causes->ending[i].number, causes->ending[i].text, false);
        return;
    }
    const PtCause *first = causes->items;
    notice->key_line = pt_notice_quote(first->text, KEY_LINE_WIDTH);
    pt_notice_add_section(notice, "Likely cause, line %" PRIu64, first->line);
    for (const PtShownLine *line = first->lines; line < first->lines + first->line_count; line++)
        if (is_near_key(first, line->number))
            add_log_line(notice, line->number, line->text, line->number == first->line);
    for (size_t i = 0; i < causes->count; i++)
        add_place(notice, verdict, &causes->items[i]);
}

static void add_other_causes(PtNotice *notice, const PtCauses *causes)
{
    if (causes->count > 1)
        pt_notice_add_section(notice, "Other places to look");
    for (size_t i = 1; i < causes->count; i++)
        add_log_line(notice, causes->items[i].line, causes->items[i].text, false);
}

static void add_failed_tests(PtNotice *notice, const GPtrArray *tests)
{
    if (tests->len)
        pt_notice_add_section(notice, "Failed tests: %s", pt_count_format(tests->len).text);
    for (guint i = 0; i < tests->len; i++) {
        const PtTestFailure *test = tests->pdata[i];
        pt_notice_add_line(notice, "%s%s%s%s%s", test->name, test->known_flaky ? " (a known flake)" : "",
                           test->fails_on_default_branch ? " (fails on the main branch)" : "",
                           test->message ? ": " : "", test->message ? test->message : "");
    }
}

static void add_known_defects(PtNotice *notice, const GPtrArray *matches)
{
    if (matches->len)
        pt_notice_add_section(notice, "Known defects that match");
    for (guint i = 0; i < matches->len; i++) {
        const PtMatch *match = matches->pdata[i];
        pt_notice_add_line(notice, "%s (%s) %s", match->original->id,
                           match->regression ? "fixed; a possible regression"
                                             : pt_resolution_name(match->original->resolution),
                           match->original->title);
    }
}

static void add_failure(PtNotice *notice, const PtVerdict *verdict)
{
    if (!verdict->unwatched)
        add_causes(notice, verdict);
    if (verdict->blame == PT_BLAME_INFRASTRUCTURE) {
        g_free(notice->key_line);
        notice->key_line = pt_notice_quote(verdict->infrastructure.text, KEY_LINE_WIDTH);
    }
    add_failed_tests(notice, verdict->failed_tests);
    add_known_defects(notice, verdict->known_defects);
    add_other_causes(notice, verdict->explanation->causes);

    const PtPrecedents *precedents = verdict->explanation->precedents;
    if (!precedents || !precedents->total)
        return;
    pt_notice_add_section(notice, "Earlier runs that failed the same way: %s", pt_count_format(precedents->total).text);
    for (guint i = 0; i < precedents->runs->len; i++) {
        const PtRun *run = precedents->runs->pdata[i];
        pt_notice_add_line(notice, "%.*s  %s%s%s%s", PT_RUN_ID_SHORT, run->id, run->job, run->branch ? " on " : "",
                           run->branch ? run->branch : "", precedents->reruns[i] ? "; a rerun passed" : "");
    }
}

static void add_warning(PtNotice *notice, const GArray *lines)
{
    if (!lines->len) {
        notice->reason = g_strdup("It has been silent, or has run, for longer than it usually does.");
        return;
    }
    const PtRunCause *last = &g_array_index(lines, PtRunCause, lines->len - 1);
    notice->key_line = pt_notice_quote(last->text, KEY_LINE_WIDTH);
    pt_notice_add_place(notice, NULL, 0, last->text, last->signature);
    pt_notice_add_section(notice, "The lines behind the warning");
    for (const PtRunCause *line = (const PtRunCause *)lines->data; line <= last; line++)
        add_log_line(notice, (uint64_t)line->line, line->text, false);
}

static void add_risk(PtNotice *notice, const PtRisk *risk)
{
    pt_notice_add_section(notice, "The change's risk of a defect: %s", pt_share_format(risk->probability).text);
    for (guint i = 0; i < risk->reasons->len; i++)
        pt_notice_add_line(notice, "%s", (const char *)risk->reasons->pdata[i]);
}

PtNotice *pt_verdict_to_notice(const PtVerdict *verdict)
{
    const PtRun *run = verdict->run;
    PtNotice *notice = pt_notice_new();
    notice->state = verdict->state;
    notice->job = pt_notice_quote(run->job, JOB_WIDTH);
    notice->job_key = XXH3_64bits(run->job, strlen(run->job));
    notice->headline = pt_verdict_headline(verdict);
    notice->reason = g_strdup(verdict->reason);
    notice->commit = g_strdup(verdict->change.head ? verdict->change.head : run->commit);
    notice->pull_request = g_strdup(run->pull_request);
    notice->started_at = run->started_at;
    notice->document = pt_verdict_to_json(verdict);
    notice->url = pt_notice_address(run->url);
    notice->page = pt_notice_address(verdict->page);
    if (verdict->explanation)
        add_failure(notice, verdict);
    if (verdict->alert_lines)
        add_warning(notice, verdict->alert_lines);
    if (verdict->risk)
        add_risk(notice, verdict->risk);
    return notice;
}
