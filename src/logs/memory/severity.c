/* The scanner has already found which classes of words a line holds, so most lines are graded without reading them.
 * The rest are read once, and each strong word is graded by its spelling and its neighbours. */
#include "logs/memory/severity.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* A message says what it is near its start; what lies further is arguments and quoted text. */
#define READ_BYTES 320

#define STRONG_WORDS (PT_WORDS_GREP | PT_WORD_CRASH | PT_WORD_TRACE)
#define COMPLAINING_WORDS                                                                                              \
    (PT_WORD_TIMEOUT | PT_WORD_NOT_FOUND | PT_WORD_DENIED | PT_WORD_CANNOT | PT_WORD_INVALID | PT_WORD_ASSERT)

typedef struct {
    const char *start, *end;
} Span;

#define PHRASE(text)                                                                                                   \
    {                                                                                                                  \
        text, sizeof(text) - 1                                                                                         \
    }
typedef struct {
    const char *text;
    size_t length;
} Phrase;

static size_t length_of(Span span)
{
    return (size_t)(span.end - span.start);
}

static bool starts_with(Span span, const char *prefix)
{
    size_t length = strlen(prefix);
    return length_of(span) >= length && memcmp(span.start, prefix, length) == 0;
}

static bool ends_with(Span span, const char *suffix)
{
    size_t length = strlen(suffix);
    return length_of(span) >= length && memcmp(span.end - length, suffix, length) == 0;
}

static bool contains(Span span, const char *text)
{
    return memmem(span.start, length_of(span), text, strlen(text)) != NULL;
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* pytest's and unittest's "test_a.py ..F. [ 40%]", or the start of one. */
static bool shows_failed_progress(Span text, bool unfinished)
{
    bool counted = ends_with(text, "%]");
    if (counted) {
        while (text.end > text.start && *--text.end != '[') {
        }
        while (text.end > text.start && text.end[-1] == ' ')
            text.end--;
    }
    Span marks = {text.end, text.end};
    bool failed = false, passed = false;
    for (; marks.start > text.start && is_one_of(marks.start[-1], ".FEsxXR"); marks.start--) {
        failed |= marks.start[-1] == 'F' || marks.start[-1] == 'E';
        passed |= marks.start[-1] == '.';
    }
    if (!failed)
        return false;
    if (marks.start == text.start)
        return counted || (passed && (length_of(marks) > 2 || *marks.start == '.')) ||
               (unfinished && *text.start == 'F');
    return ends_with((Span){text.start, marks.start}, ".py ");
}

/* Failures that tools mark with a sign and no word. */
static PtSeverity grade_signs(Span text, bool unfinished)
{
    char last = text.end[-1];
    if ((last == ']' || last == '.' || last == 'F' || last == 'E' || (last | 0x20) == 'x' || last == 's') &&
        shows_failed_progress(text, unfinished))
        return PT_SEVERITY_VERDICT;

    for (int indent = 0; indent < 8 && text.start < text.end - 1 && *text.start == ' '; indent++)
        text.start++;
    switch (*text.start) {
    case 'm':
    case 'g':
        text.start += *text.start == 'g';
        return starts_with(text, "make") && contains(text, ": *** ") ? PT_SEVERITY_VERDICT : PT_SEVERITY_NONE;
    case 'E':
        return starts_with(text, "E   ") || starts_with(text, "E: ") ? PT_SEVERITY_REPORT : PT_SEVERITY_NONE;
    case '\xe2':
        return starts_with(text, "✕ ") || starts_with(text, "✗ ") || starts_with(text, "✖ ") ||
                       starts_with(text, "✘ ") || starts_with(text, "❌")
                   ? PT_SEVERITY_REPORT
                   : PT_SEVERITY_NONE;
    default:
        return PT_SEVERITY_NONE;
    }
}

typedef enum {
    PLAIN,
    STRONG,    /* error, failed */
    WEAK,      /* cannot, invalid */
    SUCCESS,   /* the line reports that something passed or began, whatever it is named */
    SOFTENING, /* the line calls its error harmless */
} WordKind;

static WordKind kind_of(Span word)
{
    static const struct {
        Phrase phrase;
        WordKind kind;
    } words[] = {
        {PHRASE("error"), STRONG},
        {PHRASE("errors"), STRONG},
        {PHRASE("errored"), STRONG},
        {PHRASE("err"), STRONG},
        {PHRASE("fail"), STRONG},
        {PHRASE("failed"), STRONG},
        {PHRASE("failing"), STRONG},
        {PHRASE("failure"), STRONG},
        {PHRASE("failures"), STRONG},
        {PHRASE("fatal"), STRONG},
        {PHRASE("critical"), STRONG},
        {PHRASE("exception"), STRONG},
        {PHRASE("panic"), STRONG},
        {PHRASE("panicked"), STRONG},
        {PHRASE("oops"), STRONG},
        {PHRASE("killed"), STRONG},
        {PHRASE("abort"), STRONG},
        {PHRASE("aborted"), STRONG},
        {PHRASE("aborting"), STRONG},
        {PHRASE("segfault"), STRONG},
        {PHRASE("cannot"), WEAK},
        {PHRASE("not"), WEAK},
        {PHRASE("no"), WEAK},
        {PHRASE("can"), WEAK},
        {PHRASE("unable"), WEAK},
        {PHRASE("timed"), WEAK},
        {PHRASE("timeout"), WEAK},
        {PHRASE("denied"), WEAK},
        {PHRASE("refused"), WEAK},
        {PHRASE("invalid"), WEAK},
        {PHRASE("illegal"), WEAK},
        {PHRASE("unexpected"), WEAK},
        {PHRASE("undefined"), WEAK},
        {PHRASE("missing"), WEAK},
        {PHRASE("expected"), WEAK},
        {PHRASE("mismatch"), WEAK},
        {PHRASE("pass"), SUCCESS},
        {PHRASE("passed"), SUCCESS},
        {PHRASE("ok"), SUCCESS},
        {PHRASE("xfail"), SUCCESS},
        {PHRASE("skipped"), SUCCESS},
        {PHRASE("checking"), SUCCESS},
        {PHRASE("should"), SOFTENING},
        {PHRASE("warning"), SOFTENING},
        {PHRASE("warn"), SOFTENING},
        {PHRASE("ignored"), SOFTENING},
        {PHRASE("ignoring"), SOFTENING},
        {PHRASE("retrying"), SOFTENING},
        {PHRASE("debug"), SOFTENING},
        {PHRASE("note"), SOFTENING},
        {PHRASE("optional"), SOFTENING},
    };
    size_t length = length_of(word);
    char first = (char)(*word.start | 0x20);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (words[i].phrase.length == length && words[i].phrase.text[0] == first &&
            g_ascii_strncasecmp(word.start, words[i].phrase.text, length) == 0)
            return words[i].kind;
    if (length > 6 && g_ascii_isupper(*word.start) && (ends_with(word, "Error") || ends_with(word, "Exception")))
        return STRONG;
    return PLAIN;
}

static char before(Span text, const char *at)
{
    return at > text.start ? at[-1] : ' ';
}

static char after(Span text, const char *at)
{
    return at < text.end ? *at : ' ';
}

/* Not a part of a path, an option, a call or a quoted name. */
static bool stands_alone(Span text, Span word)
{
    char left = before(text, word.start), right = after(text, word.end);
    if (right == '.' || right == ':') {
        char next = after(text, word.end + 1);
        if (right == '.' ? g_ascii_isalnum(next) : next == ':')
            return false;
    }
    if (left == '.' && g_ascii_isalnum(before(text, word.start - 1)) && right != ':')
        return false;
    return !is_one_of(left, "/\\-=$@'\"`&") && !is_one_of(right, "/\\-(@'\"`");
}

/* The number in "3 failed", "3 tests failed" or "Failures: 3": 1 if it is positive, 0 if zero, -1 if there is none. */
static int count_beside(Span text, Span word)
{
    const char *at = word.end;
    if (is_one_of(after(text, at), ":=")) {
        for (at++; at < text.end && *at == ' ';)
            at++;
        const char *digits = at;
        while (at < text.end && g_ascii_isdigit(*at))
            at++;
        if (at > digits && is_one_of(after(text, at), " ,;)") && is_one_of(word.end[-1], "sdSD"))
            return *digits != '0';
    }
    Span left = {text.start, word.start};
    left.end -= ends_with(left, " tests ") ? 6 : ends_with(left, " test ") ? 5 : 0;
    if (ends_with(left, "no ") || ends_with(left, "No ") || ends_with(left, "without "))
        return 0;
    if (!ends_with(left, " "))
        return -1;
    for (at = --left.end; at > left.start && g_ascii_isdigit(at[-1]);)
        at--;
    if (at == left.end || !is_one_of(before(text, at), " (["))
        return -1;
    return *at != '0' ? (is_one_of(word.end[-1], "sdg") || *word.start == 'e' ? 1 : -1) : 0;
}

static PtSeverity grade_strong_word(Span text, Span word)
{
    int count = count_beside(text, word);
    if (count >= 0)
        return count ? PT_SEVERITY_VERDICT : PT_SEVERITY_MENTION;

    Span left = {text.start, word.start};
    char right = after(text, word.end);
    bool capitals = g_ascii_isupper(word.end[-1]);
    if (right == '=')
        return PT_SEVERITY_MENTION;
    if (starts_with(word, "FAIL") || ends_with(left, "***"))
        return PT_SEVERITY_VERDICT;
    left.end -= ends_with(left, "fatal ") ? 6 : 0;
    if (starts_with(word, "error") && length_of(left) > 3 && ends_with(left, ": ") &&
        (g_ascii_isdigit(left.end[-3]) || left.end[-3] == ')') && is_one_of(right, ": "))
        return PT_SEVERITY_VERDICT; /* a compiler's, after file and line */
    if (capitals || is_one_of(right, ":![]") || starts_with(word, "panic"))
        return PT_SEVERITY_REPORT;
    return PT_SEVERITY_PROSE;
}

static PtSeverity grade_phrases(Span text, unsigned words)
{
    if ((words & PT_WORD_FAIL) && starts_with(text, "not ok "))
        return contains(text, "# TODO") ? PT_SEVERITY_MENTION : PT_SEVERITY_VERDICT;
    if ((words & PT_WORD_TIMEOUT) && contains(text, "***Timeout"))
        return PT_SEVERITY_VERDICT;
    if ((words & PT_WORD_TRACE) && (contains(text, "Traceback (most") || contains(text, "Call Trace:")))
        return PT_SEVERITY_REPORT;
    if ((words & PT_WORD_CRASH) &&
        (contains(text, "Segmentation fault") || contains(text, "core dumped") || contains(text, "ut of memory")))
        return PT_SEVERITY_REPORT;
    if ((words & PT_WORD_NOT_FOUND) && (contains(text, "undefined reference") || ends_with(text, "command not found")))
        return PT_SEVERITY_PROSE;
    return PT_SEVERITY_MENTION;
}

static bool is_word_byte(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26 || (unsigned)(c - '0') < 10 || c == '_';
}

static PtSeverity grade_words(Span text, unsigned classes)
{
    PtSeverity grade = grade_phrases(text, classes), ceiling = PT_SEVERITY_VERDICT;
    for (Span word = {text.start, text.start}; word.end < text.end;) {
        for (word.start = word.end; word.start < text.end && !is_word_byte(*word.start);)
            word.start++;
        for (word.end = word.start; word.end < text.end && is_word_byte(*word.end);)
            word.end++;
        WordKind kind = length_of(word) > 1 ? kind_of(word) : PLAIN;
        if (kind == PLAIN || !stands_alone(text, word))
            continue;
        if (kind == STRONG) {
            PtSeverity own = grade_strong_word(text, word);
            grade = MAX(grade, own == PT_SEVERITY_VERDICT ? own : MIN(own, ceiling));
        } else if (kind == WEAK) {
            if (classes & COMPLAINING_WORDS)
                grade = MAX(grade, MIN(PT_SEVERITY_COMPLAINT, ceiling));
        } else if (grade <= PT_SEVERITY_PROSE) {
            ceiling = MIN(ceiling, kind == SUCCESS ? PT_SEVERITY_MENTION : PT_SEVERITY_COMPLAINT);
            grade = MIN(grade, ceiling);
        }
    }
    return grade;
}

/* A script that is shown before it runs names every failure that it could report. */
static bool is_script(Span text)
{
    return ends_with(text, "\\") || ends_with(text, "; then") || contains(text, "echo \"") || contains(text, "echo '");
}

PtSeverity pt_line_severity(const PtLine *line)
{
    if (!line->text_length)
        return PT_SEVERITY_NONE;
    Span text = {line->text, line->text + line->text_length};
    PtSeverity grade = grade_signs(text, line->flags & PT_LINE_UNFINISHED);
    if (G_LIKELY(!line->words && !(line->flags & (PT_LINE_CI_ERROR | PT_LINE_RED))))
        return grade;

    if (line->flags & PT_LINE_CI_ERROR)
        grade = MAX(grade, PT_SEVERITY_REPORT);
    if (!(line->words & (STRONG_WORDS | COMPLAINING_WORDS)) || (line->flags & PT_LINE_COMMAND))
        return MAX(grade, PT_SEVERITY_MENTION);

    PtSeverity worded = grade_words((Span){text.start, MIN(text.end, text.start + READ_BYTES)}, line->words);
    if (worded > PT_SEVERITY_MENTION &&
        (is_script(text) || contains((Span){text.start, MIN(text.end, text.start + 16)}, "✓")))
        worded = PT_SEVERITY_MENTION;
    grade = MAX(grade, worded);
    return grade > PT_SEVERITY_COMPLAINT && ends_with(text, "(ignored)") ? PT_SEVERITY_COMPLAINT : grade;
}
