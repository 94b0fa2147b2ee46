/* A job's output: redaction, lines, the live verdict and the cause. */
#include "../samples.h"

#include "app/watch/feed.h"
#include "base/text.h"
#include "logs/cause/finder.h"
#include "logs/cause/render.h"
#include "logs/live/judge.h"

#define SECRET "k7Qw-planted-Zr42x"

static PtRedactor *new_redactor(void)
{
    return pt_redactor_new((const char *const[]){"DEPLOY_TOKEN=" SECRET, NULL});
}

static size_t count_lines(PtSlice text)
{
    size_t count = 0;
    for (; text.at < text.end; text.at++)
        count += *text.at == '\n';
    return count;
}

static GString *redact(PtSlice text, bool in_pieces)
{
    g_autoptr(PtRedactor) redactor = new_redactor();
    GString *out = g_string_new(NULL);
    for (PtSlice rest = text; in_pieces && rest.at < rest.end;) {
        PtSlice piece = pt_fuzz_take_piece(&rest);
        pt_redactor_feed(redactor, piece.at, pt_slice_length(piece), pt_fuzz_collect, out);
        size_t size = 0;
        const char *held = pt_redactor_peek(redactor, &size);
        g_assert_true(!size || !memmem(held, size, SECRET, strlen(SECRET)));
    }
    if (!in_pieces)
        pt_redactor_feed(redactor, text.at, pt_slice_length(text), pt_fuzz_collect, out);
    pt_redactor_finish(redactor, pt_fuzz_collect, out);
    return out;
}

static void fuzz_redaction(GBytes *input)
{
    PtSlice text = pt_fuzz_slice(input);
    g_autoptr(GString) planted = g_string_new_len(text.at, (gssize)pt_slice_length(text));
    g_string_insert(planted, (gssize)(g_bytes_hash(input) % (planted->len + 1)), SECRET);
    text = (PtSlice){planted->str, planted->str + planted->len};

    g_autoptr(GString) whole = redact(text, false), cut = redact(text, true);
    g_assert_true(g_string_equal(whole, cut));
    g_assert_null(memmem(whole->str, whole->len, SECRET, strlen(SECRET)));
    g_assert_cmpuint(count_lines((PtSlice){whole->str, whole->str + whole->len}), ==, count_lines(text));
}

static void describe_lines(const PtLine *lines, size_t count, void *out)
{
    for (const PtLine *line = lines; line < lines + count; line++) {
        g_assert_true(line->signature && line->text_length <= PT_LINE_MAX_BYTES);
        uint64_t facts[] = {line->number, line->offset, line->signature, (uint64_t)line->time_us,
                            line->lane,   line->flags,  line->words,     line->claims};
        g_string_append_len(out, (const char *)facts, sizeof facts);
        g_string_append_len(out, line->text, line->text_length);
    }
}

static void fuzz_lines(GBytes *input)
{
    PtSlice rest = pt_fuzz_slice(input);
    g_autoptr(GString) whole = g_string_new(NULL), cut = g_string_new(NULL);
    pt_scan_bytes(rest.at, pt_slice_length(rest), describe_lines, whole);

    g_autofree char *safe = pt_text_safe(rest.at, (gssize)pt_slice_length(rest), 0);
    g_assert_true(g_utf8_validate(safe, -1, NULL) && !strpbrk(safe, "\x1b\r\n") && !strstr(safe, "##["));

    g_autoptr(PtScanner) scanner = pt_scanner_new(describe_lines, cut);
    while (rest.at < rest.end) {
        PtSlice piece = pt_fuzz_take_piece(&rest);
        g_autofree char *alone = g_memdup2(piece.at, pt_slice_length(piece));
        pt_scanner_feed(scanner, alone, pt_slice_length(piece));
        pt_scanner_peek(scanner, &(PtLine){0});
    }
    pt_scanner_finish(scanner);
    g_assert_true(g_string_equal(whole, cut));
}

typedef struct {
    PtJudge *judge;
    PtCauseFinder *finder;
} Analysis;

static void analyse(const PtLine *lines, size_t count, void *data)
{
    Analysis *analysis = data;
    for (size_t i = 0; i < count; i++)
        pt_judge_line(analysis->judge, &lines[i]);
    pt_cause_finder_feed(lines, count, analysis->finder);
}

static void drop_text(G_GNUC_UNUSED const char *bytes, G_GNUC_UNUSED size_t size, G_GNUC_UNUSED void *data)
{
}

static void feed_both_channels(PtSlice rest, Analysis *analysis)
{
    g_autoptr(PtRedactor) redactor = new_redactor();
    PtFeed *feed = pt_feed_new(redactor, drop_text, analyse, analysis);
    for (unsigned turn = 0; rest.at < rest.end; turn++) {
        g_autoptr(GBytes) message = pt_fuzz_take_message(&rest);
        PtSlice text = pt_fuzz_slice(message);
        PtLine line;
        pt_feed_write(feed, turn % PT_CHANNEL_COUNT, text.at, pt_slice_length(text));
        if (pt_feed_peek(feed, turn % PT_CHANNEL_COUNT, &line))
            pt_judge_unfinished(analysis->judge, &line);
    }
    pt_feed_finish(feed);
    pt_feed_free(feed);
}

static void fuzz_cause(GBytes *input)
{
    static PtCauseModel *cause_model;
    static PtLiveModel *live_model;
    if (!cause_model) {
        cause_model = pt_cause_model_load(NULL, NULL);
        live_model = pt_live_model_load(NULL, NULL);
    }
    g_autoptr(PtMemory) memory = pt_sample_memory();
    g_autoptr(PtJudge) judge = pt_judge_new(
        &(PtJudgeOptions){live_model, memory, .false_alarms = PT_DEFAULT_FALSE_ALARMS, .stored = true}, NULL);
    g_autoptr(PtCauseFinder) finder = pt_cause_finder_new(&(PtCauseOptions){cause_model, memory, .failed = true}, NULL);
    feed_both_channels(pt_fuzz_slice(input), &(Analysis){judge, finder});
    g_assert_true(pt_judge_probability(judge) >= 0 && pt_judge_probability(judge) <= 1);

    g_autoptr(PtCauses) causes = pt_cause_finder_finish(finder, NULL, PT_DEFAULT_CAUSES);
    for (const PtCause *cause = causes->items; cause < causes->items + causes->count; cause++) {
        g_assert_true(cause->first_line >= 1 && cause->first_line <= cause->line && cause->line <= cause->last_line &&
                      cause->last_line <= causes->lines);
        g_assert_true(g_utf8_validate(cause->text, -1, NULL) && cause->confidence >= 0 && cause->confidence <= 1);
    }
    g_autoptr(GString) shown = g_string_new(NULL);
    pt_causes_render(causes, true, shown);
    g_assert_true(g_utf8_validate_len(shown->str, shown->len, NULL) && !strchr(shown->str, '\x1b'));
    pt_memory_learn(memory, pt_judge_summary(judge), PT_LESSON_FAILED);
}

static void sow_logs(GPtrArray *seeds)
{
    static const char *const logs[] = {
        "2026-01-31T09:30:00.1234567Z ##[group]Run make\n2026-01-31T09:30:01.0Z \x1b[31;1merror\x1b[0m: no rule\r\n"
        "2026-01-31T09:30:02.0Z ##[endgroup]\n2026-01-31T09:31:00.0Z ##[error]Process completed with exit code 2.\n",
        "section_start:1769851800:step_script\r\x1b[0K$ npm test\n10%\r90%\r\n2026-01-31T09:30:00.000000Z 01E+more\n"
        "    at add (src/cart.js:12:5)\nERROR: Job failed: exit code 1\ntravis_fold:end:x\r",
        "[2026-01-31T09:30:00.123Z] [Pipeline] { (Test)\n09:30:01  [linux] + mvn\n\x1b[8mha:AAAA\x1b[0m[ERROR] "
        "A.java:[3,9] no\n\tat a.B.c(B.java:4)\nCaused by: x\n2026-01-31 09:30:00.000001 | node | ok\nFinished: "
        "FAILURE",
        "test_a.py ..F. [ 50%]\nTraceback (most recent call last):\n  File \"a.py\", line 3, in f\nKeyError: "
        "'é'" PT_FUZZ_BREAK
        "::error file=a.c,line=2::0 failed, id 0x7ffe12 550e8400-e29b-41d4-a716-446655440000\n--- FAIL: TestX (0.1s)\n",
        "::add-mask::orange-kite\norange-kite https://me:hunter22@example.test/?token=abc123def456\npassword: \"a b\"\n"
        "Authorization: Bearer abcdefgh12345678\n-----BEGIN PRIVATE KEY-----\nQUJDREVGR0hJSktMTU5PUA==\n"
        "-----END PRIVATE KEY-----\ncurl -u me:pw --api-key=abcdef123456\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        g_ptr_array_add(seeds, g_bytes_new_static(logs[i], strlen(logs[i])));
    g_autofree char *filler = g_strnfill(PT_LINE_MAX_BYTES - 20, 'x');
    char *clipped = g_strconcat(filler, "\x1b[31m error: é\rsecret=abcdefgh\x1b]0;t\a\n", NULL);
    g_ptr_array_add(seeds, g_bytes_new_take(clipped, strlen(clipped)));
}

#define WORDS                                                                                                          \
    "\r|\r\n|\x1b[|\x1b[0K|\x1b]|\b|\xef\xbb\xbf|##[error]|::add-mask::|::group::|##teamcity[|ghp_|AKIA|eyJ|xoxb-|"    \
    "token=|://|-----BEGIN |PRIVATE KEY-----|panic: |99999999999999999999|" PT_FUZZ_BREAK

PT_FUZZ(redaction, fuzz_redaction, sow_logs, WORDS, 1500)
PT_FUZZ(lines, fuzz_lines, sow_logs, WORDS, 1500)
PT_FUZZ(cause, fuzz_cause, sow_logs, WORDS, 200)
