#include "logs/line/words.h"

/* How far from a word its neighbours are read, which bounds the work for each match. */
#define CONTEXT_BYTES 48
/* "fail" may grow into "failures" and stay the same word. */
#define MAX_ENDING_BYTES 4

void pt_words_add(PtLiterals *literals)
{
    static const struct {
        PtWordClass word;
        const char *spellings[8];
    } classes[] = {
        {PT_WORD_ERROR, {"error", "err!"}},
        {PT_WORD_FAIL, {"fail", "not ok"}},
        {PT_WORD_FATAL, {"fatal", "critical"}},
        {PT_WORD_EXCEPTION, {"exception"}},
        {PT_WORD_PANIC, {"panic", "oops"}},
        {PT_WORD_WARNING, {"warn", "deprecat"}},
        {PT_WORD_TIMEOUT, {"timeout", "timed out"}},
        {PT_WORD_NOT_FOUND, {"not found", "no such", "missing", "undefined", "unresolved"}},
        {PT_WORD_DENIED, {"denied", "refused", "forbidden", "unauthorized"}},
        {PT_WORD_CRASH,
         {"killed", "segfault", "segmentation f", "sigsegv", "abort", "core dump", "crash", "out of memory"}},
        {PT_WORD_ASSERT, {"assert", "expected", "mismatch"}},
        {PT_WORD_CANNOT, {"cannot", "can't", "could not", "couldn't", "unable"}},
        {PT_WORD_INVALID, {"invalid", "illegal", "unexpected", "unsupported", "conflict"}},
        {PT_WORD_TRACE, {"traceback", "backtrace", "call trace", "stack trace", "caused by"}},
        {PT_WORD_EXIT, {"exit code", "exit status", "exit value", "exited", "(exit ", "non-zero"}},
        {PT_WORD_RETRY, {"retry"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(classes[i].spellings) && classes[i].spellings[j]; j++)
            pt_literals_add(literals, classes[i].spellings[j], true, classes[i].word);
}

static char last_byte(PtSlice text, size_t back)
{
    return back < pt_slice_length(text) ? *(text.end - 1 - back) : (char)'\0';
}

static bool is_zero(PtSlice digits)
{
    return pt_slice_skip(&digits, "0") && !pt_slice_length(digits);
}

/* "error.c", "-Werror" and "test_fail" are names. "java.io.IOException" is what happened. */
static bool is_in_name(PtSlice before, PtSlice match, PtSlice after, PtWordClass word)
{
    char next = pt_slice_peek(after, 0);
    if (g_ascii_isdigit(next) || pt_is_one_of(next, "/\\_(") ||
        (pt_is_one_of(next, ".-") && g_ascii_isalnum(pt_slice_peek(after, 1))))
        return true;
    char previous = last_byte(before, 0);
    if (g_ascii_isalnum(previous) || (previous == '.' && g_ascii_isalnum(last_byte(before, 1)))) {
        bool ends_type = word & (PT_WORD_ERROR | PT_WORD_EXCEPTION | PT_WORD_WARNING) && g_ascii_isupper(match.at[0]) &&
                         g_ascii_islower(match.at[1]);
        return !ends_type;
    }
    if (previous == '-')
        return g_ascii_islower(match.at[0]) || g_ascii_isalnum(last_byte(before, 1));
    return pt_is_one_of(previous, "/\\_$@");
}

/* What makes the number before it a time, a version or an address, and no count. */
static bool continues_number(PtSlice after)
{
    static const char *const units[] = {"s", "ms", "sec", "secs", "seconds", NULL};
    char next = pt_slice_peek(after, 0);
    if (g_ascii_isalpha(next) || (pt_is_one_of(next, ".:") && g_ascii_isdigit(pt_slice_peek(after, 1))))
        return true;
    return pt_slice_take(&after, " ") && pt_slice_is_any(pt_slice_take_run(&after, G_ASCII_ALPHA), units);
}

/* "Failures: 0", "failed=0", "0 failed", "0 tests failed", "no errors". */
static bool is_denied(PtSlice before, PtSlice after)
{
    static const char *const denials[] = {"no", "without", "zero", NULL};
    pt_slice_skip(&after, " \"");
    bool labels_count = pt_slice_skip(&after, ":=");
    pt_slice_skip(&after, " \"");
    PtSlice count = pt_slice_take_run(&after, G_ASCII_DIGIT);
    if (pt_slice_length(count) && continues_number(after))
        count.end = count.at;
    if (labels_count && pt_slice_length(count))
        return is_zero(count);

    for (int words = 0; words < 2 && pt_slice_trim(&before, " "); words++) {
        PtSlice previous = pt_slice_take_last_run(&before, G_ASCII_ALNUM);
        if (pt_slice_is_any(previous, denials))
            return true;
        /* The 0 of a version or a time counts nothing. */
        if (g_ascii_isdigit(pt_slice_peek(previous, 0)))
            return is_zero(previous) &&
                   !(pt_is_one_of(last_byte(before, 0), ".:") && g_ascii_isdigit(last_byte(before, 1)));
    }
    return is_zero(count);
}

static bool tells_bad_status(PtSlice match, PtSlice after)
{
    if (pt_slice_is(match, "non-zero"))
        return true;
    while (after.at < after.end && !g_ascii_isdigit(*after.at))
        after.at++;
    PtSlice status = pt_slice_take_run(&after, G_ASCII_ALNUM);
    return pt_slice_length(status) && !is_zero(status);
}

void pt_words_note(PtLine *line, PtSlice match, PtWordClass word)
{
    line->words |= (uint16_t)word;
    if (line->claims & word)
        return;
    PtSlice before = {match.at - MIN(match.at - line->text, CONTEXT_BYTES), match.at};
    PtSlice after = {match.end, match.end + MIN(line->text + line->text_length - match.end, CONTEXT_BYTES)};
    bool shouted = g_ascii_isupper(match.end[-1]);
    PtSlice ending = pt_slice_take_run(&after, shouted ? G_ASCII_UPPER : G_ASCII_LOWER);
    if (pt_slice_length(ending) > MAX_ENDING_BYTES || g_ascii_isalpha(pt_slice_peek(after, 0)))
        return;
    pt_slice_take(&after, "(s)");
    if (is_in_name(before, match, after, word))
        return;
    if (word == PT_WORD_EXIT ? tells_bad_status(match, after) : !is_denied(before, after))
        line->claims |= (uint16_t)word;
}

void pt_words_note_progress(PtLine *line)
{
    PtSlice text = {line->text, line->text + line->text_length};
    /* pytest ends a row with "[ 40%]", PHPUnit with "63 / 120 ( 52%)". */
    bool counted = pt_slice_ends(text, "%]") || pt_slice_ends(text, "%)");
    if (counted)
        pt_slice_trim(&text, "0123456789%[]()/ ");
    PtSlice marks = text;
    pt_slice_trim(&text, ".FEsSxXIR*");
    marks.at = text.end;
    if (!pt_slice_find(marks, "F") && !pt_slice_find(marks, "E"))
        return;
    bool alone = !pt_slice_length(text);
    bool dotted = pt_slice_find(marks, ".") != NULL;
    bool among_marks =
        alone ? counted || dotted || pt_slice_find(marks, "F") == marks.at
              : pt_slice_ends(text, ".py ") || (pt_slice_ends(text, " ") && (counted || pt_slice_find(marks, "..")));
    if (!among_marks)
        return;
    line->flags |= PT_LINE_FAILED_MARK;
    line->words |= PT_WORD_FAIL;
    line->claims |= PT_WORD_FAIL;
}
