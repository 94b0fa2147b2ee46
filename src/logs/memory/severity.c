/* The scanner has already found which classes of words a line states, which grades most lines. One that states an
 * error is read again, and each error word is graded by its spelling and its neighbours. */
#include "logs/memory/severity.h"

#include "base/slice.h"

/* A message says what it is near its start; what lies further is arguments and quoted text. */
#define READ_BYTES 320

#define ERROR_WORDS (PT_WORDS_GREP | PT_WORD_CRASH | PT_WORD_TRACE)
#define COMPLAINING_WORDS                                                                                              \
    (PT_WORD_TIMEOUT | PT_WORD_NOT_FOUND | PT_WORD_DENIED | PT_WORD_CANNOT | PT_WORD_INVALID | PT_WORD_ASSERT |        \
     PT_WORD_EXIT)

/* Counts up to eight leading spaces, short of the last byte. It runs on every line, so mostly without a loop. */
static size_t indent_of(PtSlice text)
{
    uint64_t head;
    if (pt_slice_length(text) <= sizeof head) {
        text.end--;
        return pt_slice_skip(&text, " ");
    }
    memcpy(&head, text.at, sizeof head);
    head = GUINT64_FROM_LE(head) ^ UINT64_C(0x2020202020202020);
    return head ? (size_t)__builtin_ctzll(head) / 8 : sizeof head;
}

/* Failures that tools mark with a sign and no word. */
static PtSeverity grade_signs(PtSlice text)
{
    text.at += indent_of(text);
    switch (*text.at) {
    case 'g':
    case 'm':
        pt_slice_take(&text, "g");
        if (!pt_slice_take(&text, "make"))
            return PT_SEVERITY_NONE;
        pt_slice_skip(&text, "[]0123456789");
        return pt_slice_starts(text, ": *** ") ? PT_SEVERITY_VERDICT : PT_SEVERITY_NONE;
    case 'E':
        return pt_slice_starts(text, "E   ") || pt_slice_starts(text, "E: ") ? PT_SEVERITY_REPORT : PT_SEVERITY_NONE;
    case '\xe2':
        return pt_slice_starts(text, "✕ ") || pt_slice_starts(text, "✗ ") || pt_slice_starts(text, "✖ ") ||
                       pt_slice_starts(text, "✘ ") || pt_slice_starts(text, "❌")
                   ? PT_SEVERITY_REPORT
                   : PT_SEVERITY_NONE;
    default:
        return PT_SEVERITY_NONE;
    }
}

typedef enum {
    PLAIN,
    ERROR,
    SUCCESS,   /* the line reports that something passed, whatever it is named */
    SOFTENING, /* the line calls its error harmless */
} WordKind;

static WordKind kind_of(PtSlice word)
{
#define WORD(text, kind)                                                                                               \
    {                                                                                                                  \
        text, sizeof(text) - 1, kind                                                                                   \
    }
    static const struct {
        char text[12];
        uint8_t length, kind;
    } words[] = {
        WORD("error", ERROR),       WORD("errors", ERROR),       WORD("err", ERROR),          WORD("fail", ERROR),
        WORD("failed", ERROR),      WORD("failing", ERROR),      WORD("failure", ERROR),      WORD("failures", ERROR),
        WORD("fatal", ERROR),       WORD("critical", ERROR),     WORD("exception", ERROR),    WORD("panic", ERROR),
        WORD("panicked", ERROR),    WORD("oops", ERROR),         WORD("killed", ERROR),       WORD("abort", ERROR),
        WORD("aborted", ERROR),     WORD("aborting", ERROR),     WORD("segfault", ERROR),     WORD("pass", SUCCESS),
        WORD("passed", SUCCESS),    WORD("ok", SUCCESS),         WORD("xfail", SUCCESS),      WORD("skipped", SUCCESS),
        WORD("checking", SUCCESS),  WORD("should", SOFTENING),   WORD("warning", SOFTENING),  WORD("warn", SOFTENING),
        WORD("ignored", SOFTENING), WORD("ignoring", SOFTENING), WORD("retrying", SOFTENING), WORD("debug", SOFTENING),
        WORD("note", SOFTENING),
    };
#undef WORD
    size_t length = pt_slice_length(word);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (words[i].length == length && words[i].text[0] == (*word.at | 0x20) && pt_slice_is(word, words[i].text))
            return (WordKind)words[i].kind;
    bool names_type = pt_slice_ends(word, "Error") || pt_slice_ends(word, "Exception");
    return names_type && g_ascii_isupper(*word.at) ? ERROR : PLAIN;
}

/* Not a part of a path, an option, a call, an assignment or a quoted name. */
static bool stands_alone(PtSlice before, PtSlice after)
{
    char left = before.at < before.end ? before.end[-1] : ' ', right = pt_slice_peek(after, 0);
    if ((right == '.' && g_ascii_isalnum(pt_slice_peek(after, 1))) || pt_slice_starts(after, "::"))
        return false;
    return !pt_is_one_of(left, "/\\-=$@'\"`&_") && !pt_is_one_of(right, "/\\-(@'\"`_=");
}

static bool ends_with_noun(PtSlice text)
{
    if (pt_slice_trim(&text, " ") != 1)
        return false;
    PtSlice word = pt_slice_take_last_run(&text, G_ASCII_ALPHA);
    return pt_slice_length(word) && !pt_slice_is(word, "and") && !pt_slice_is(word, "of") &&
           !pt_slice_is(word, "with") && !pt_slice_is(word, "tests") && !pt_slice_is(word, "passed");
}

/* The number in "3 failed", "3 tests failed" or "Failures: 3"; empty if there is none. */
static PtSlice count_beside(PtSlice before, PtSlice word, PtSlice after)
{
    bool plural = pt_is_one_of(word.end[-1], "sdgSD") && pt_is_one_of(*word.at, "efEF");
    if (plural && pt_slice_take(&after, ":") && pt_slice_skip(&after, " ")) {
        PtSlice count = pt_slice_take_run(&after, G_ASCII_DIGIT);
        if (after.at == after.end || pt_is_one_of(*after.at, " ,;)"))
            return count;
    }
    size_t noun = pt_slice_ends(before, " tests ") ? 6 : pt_slice_ends(before, " test ") ? 5 : 0;
    before.end -= noun;
    bool spaced = pt_slice_trim(&before, " ") == 1;
    PtSlice count = pt_slice_take_last_run(&before, G_ASCII_DIGIT);
    bool whole = before.at == before.end || pt_is_one_of(before.end[-1], " ([");
    /* In "CPU 1 failed" the number is a name. */
    if (whole && !noun && pt_slice_is(word, "failed") && pt_slice_length(count) && *count.at != '0')
        whole = !ends_with_noun(before);
    return spaced && whole && (plural || *word.at == 'e') ? count : (PtSlice){word.at, word.at};
}

/* A compiler's "cart.c:12:5: " or "Cart.cs(12,5): ". */
static bool ends_with_location(PtSlice text)
{
    text.end -= pt_slice_ends(text, "fatal ") ? 6 : 0;
    if (!pt_slice_trim(&text, " ") || !pt_slice_trim(&text, ":)") || !pt_slice_trim(&text, "0123456789"))
        return false;
    return pt_slice_trim(&text, ":,(") > 0;
}

static PtSeverity grade_error_word(PtSlice before, PtSlice word, PtSlice after)
{
    PtSlice count = count_beside(before, word, after);
    if (pt_slice_length(count))
        return *count.at == '0' ? PT_SEVERITY_MENTION : PT_SEVERITY_VERDICT;
    if (pt_slice_ends(before, "[") && pt_slice_starts(after, "] "))
        return PT_SEVERITY_REPORT; /* a log level, whatever the word */
    if (pt_slice_starts(word, "FAIL") || pt_slice_ends(before, "***"))
        return PT_SEVERITY_VERDICT;

    char right = pt_slice_peek(after, 0);
    if (pt_slice_starts(word, "error") && ends_with_location(before))
        return PT_SEVERITY_VERDICT;
    bool labels = g_ascii_isupper(word.end[-1]) || pt_is_one_of(right, ":![]");
    return labels || pt_slice_starts(word, "panic") ? PT_SEVERITY_REPORT : PT_SEVERITY_PROSE;
}

static PtSeverity grade_phrases(PtSlice text, unsigned claims)
{
    if ((claims & PT_WORD_FAIL) && pt_slice_starts(text, "not ok "))
        return pt_slice_find(text, "# TODO") ? PT_SEVERITY_MENTION : PT_SEVERITY_VERDICT;
    if ((claims & PT_WORD_TIMEOUT) && pt_slice_find(text, "***Timeout"))
        return PT_SEVERITY_VERDICT;
    if ((claims & PT_WORD_TRACE) && (pt_slice_find(text, "Traceback (most") || pt_slice_find(text, "Call Trace:")))
        return PT_SEVERITY_REPORT;
    if ((claims & PT_WORD_CRASH) && (pt_slice_find(text, "Segmentation fault") || pt_slice_find(text, "core dumped")))
        return PT_SEVERITY_REPORT;
    if ((claims & PT_WORD_NOT_FOUND) &&
        (pt_slice_find(text, "undefined reference") || pt_slice_ends(text, "command not found")))
        return PT_SEVERITY_PROSE;
    return PT_SEVERITY_MENTION;
}

/* A success or a softening word lowers the plain words before it, and all but a verdict after it. */
static PtSeverity grade_words(PtSlice text, PtSeverity grade)
{
    PtSeverity ceiling = PT_SEVERITY_VERDICT;
    for (PtSlice rest = text; rest.at < rest.end && grade < PT_SEVERITY_VERDICT;) {
        while (rest.at < rest.end && !g_ascii_isalnum(*rest.at))
            rest.at++;
        PtSlice word = pt_slice_take_run(&rest, G_ASCII_ALNUM), before = {text.at, word.at};
        WordKind kind = pt_slice_length(word) > 1 ? kind_of(word) : PLAIN;
        if (kind == PLAIN || !stands_alone(before, rest))
            continue;
        if (kind == ERROR) {
            PtSeverity own = grade_error_word(before, word, rest);
            grade = MAX(grade, own == PT_SEVERITY_VERDICT ? own : MIN(own, ceiling));
        } else if (grade <= PT_SEVERITY_PROSE) {
            ceiling = MIN(ceiling, kind == SUCCESS ? PT_SEVERITY_MENTION : PT_SEVERITY_COMPLAINT);
            grade = MIN(grade, ceiling);
        }
    }
    return grade;
}

/* A script that is shown before it runs names every failure that it could report; so do the titles of passed tests and
 * probes. */
static bool only_quotes(PtSlice text)
{
    pt_slice_skip(&text, " \t");
    return pt_slice_starts(text, "✓") || pt_slice_starts(text, "✔") || pt_slice_starts(text, "✅") ||
           pt_slice_starts(text, "-- Performing Test") || pt_slice_ends(text, "\\") || pt_slice_ends(text, "; then") ||
           pt_slice_find(text, "echo ");
}

static PtSeverity grade_claims(const PtLine *line, PtSlice text)
{
    if (!(line->claims & (ERROR_WORDS | COMPLAINING_WORDS)) || (line->flags & PT_LINE_COMMAND) || only_quotes(text))
        return PT_SEVERITY_MENTION;
    text.end = text.at + MIN(line->text_length, READ_BYTES);
    PtSeverity grade = grade_phrases(text, line->claims);
    if (line->claims & COMPLAINING_WORDS)
        grade = MAX(grade, PT_SEVERITY_COMPLAINT);
    return line->claims & ERROR_WORDS ? grade_words(text, grade) : grade;
}

PtSeverity pt_line_severity(const PtLine *line)
{
    if (!line->text_length)
        return PT_SEVERITY_NONE;
    PtSlice text = {line->text, line->text + line->text_length};
    PtSeverity grade = grade_signs(text);
    if (G_LIKELY(!line->words && !(line->flags & (PT_LINE_CI_ERROR | PT_LINE_RED))))
        return grade;

    if (line->flags & PT_LINE_FAILED_MARK)
        return PT_SEVERITY_VERDICT;
    if (pt_slice_ends(text, "(ignored)"))
        return PT_SEVERITY_COMPLAINT;
    PtSeverity claimed = grade_claims(line, text);
    grade = MAX(grade, claimed);
    return line->flags & PT_LINE_CI_ERROR ? MAX(grade, PT_SEVERITY_REPORT) : grade;
}
