#include "changes/fixes/message.h"

#include "base/text.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static PtSlice take_line(PtSlice *text)
{
    const char *end = memchr(text->at, '\n', pt_slice_length(*text));
    PtSlice line = {text->at, end ? end : text->end};
    text->at = end ? end + 1 : text->end;
    /* Subversion's bridge appends its line even where the line breaks were lost. */
    const char *bridge = pt_slice_find(line, "git-svn-id:");
    if (bridge)
        line.end = bridge;
    pt_slice_skip(&line, " \t");
    pt_slice_trim(&line, " \t\r");
    return line;
}

/* The "Key" of a line "Key: value", or nothing. */
static PtSlice trailer_key(PtSlice line)
{
    PtSlice key = {line.at, line.at};
    while (key.end < line.end && (g_ascii_isalpha(*key.end) || *key.end == '-'))
        key.end++;
    if (key.end == line.end || *key.end != ':')
        key.end = key.at;
    return key;
}

static bool names_a_person(PtSlice key)
{
    PtSlice stem = key;
    PtSlice last = pt_slice_take_last_run(&stem, G_ASCII_ALPHA);
    return (stem.at < stem.end && pt_slice_is_any(last, LIST("by", "id", "on"))) ||
           pt_slice_is_any(key, LIST("cc", "author", "from", "date", "reviewer", "reviewers"));
}

/* "Fixes: 1a2b3c4", "Fixes: #12" or an address, but not a sentence that starts so. */
static bool is_fixes_trailer(PtSlice key, PtSlice line)
{
    if (!pt_slice_is(key, "fixes"))
        return false;
    PtSlice value = {key.end + 1, line.end};
    pt_slice_skip(&value, " \t");
    pt_slice_take(&value, "commit ");
    PtSlice word = pt_slice_take_run(&value, G_ASCII_GRAPH);
    PtSlice rest = word;
    if (pt_slice_skip(&rest, "0123456789abcdef") >= 7)
        return true;
    while (word.at < word.end && !g_ascii_isdigit(*word.at))
        word.at++;
    return word.at < word.end;
}

static PtAuthorWord word_of_subject(PtSlice subject)
{
    PtSlice type = pt_slice_take_run(&subject, G_ASCII_ALPHA);
    if (pt_slice_is(type, "revert") && (pt_slice_starts(subject, " \"") || pt_slice_starts(subject, ":")))
        return PT_WORD_REVERT;
    if (pt_slice_starts(subject, "(")) {
        const char *close = pt_slice_find(subject, ")");
        subject.at = close ? close + 1 : subject.end;
    }
    pt_slice_take(&subject, "!");
    if (!pt_slice_take(&subject, ":"))
        return PT_WORD_NONE;
    if (pt_slice_is_any(type, LIST("fix", "bugfix", "hotfix")))
        return PT_WORD_FIX_PREFIX;
    if (pt_slice_is(type, "revert"))
        return PT_WORD_REVERT;
    /* Where subjects start with a subsystem, "perf: Fix ..." is a fix to the one of that name. */
    pt_slice_skip(&subject, " ");
    if (pt_slice_is(type, "perf") && pt_slice_is(pt_slice_take_run(&subject, G_ASCII_ALPHA), "fix"))
        return PT_WORD_NONE;
    return pt_slice_is_any(type, LIST("feat", "docs", "style", "refactor", "perf", "test", "chore", "build", "ci"))
               ? PT_WORD_OTHER_PREFIX
               : PT_WORD_NONE;
}

static PtSlice without_tags(PtSlice subject)
{
    for (;;) {
        pt_slice_skip(&subject, " \t-*+:.,#");
        PtSlice rest = subject;
        PtSlice word = pt_slice_take_run(&rest, G_ASCII_GRAPH);
        PtSlice stem = word;
        PtSlice number = pt_slice_take_last_run(&stem, G_ASCII_DIGIT);
        const char *close = pt_slice_starts(subject, "[") ? pt_slice_find(subject, "]") : NULL;
        if (close)
            rest.at = close + 1;
        else if (!pt_slice_ends(word, ":") &&
                 !(number.at < number.end && (stem.at == stem.end || pt_slice_ends(stem, "-"))))
            return subject;
        subject = rest;
    }
}

/* Moves as much of `text` as fits to `out`, without colour codes and with plain spaces. Returns the bytes written. */
static size_t take_plain(PtSlice *text, char *out, size_t room)
{
    size_t length = 0;
    while (text->at < text->end && length < room) {
        if (*text->at == '\033')
            text->at += pt_text_escape_length(text->at, pt_slice_length(*text));
        else if (pt_slice_take(text, "\xc2\xa0"))
            out[length++] = ' ';
        else
            out[length++] = *text->at++;
    }
    return length;
}

static void keep(PtFixMessage *message, PtSlice line)
{
    size_t used = pt_slice_length(message->body);
    if (used == sizeof message->kept || (used == 0 && line.at == line.end))
        return;
    used += take_plain(&line, message->kept + used, sizeof message->kept - used - 1);
    message->kept[used] = '\n';
    message->body.end = message->kept + used + 1;
}

void pt_fix_message_read(PtFixMessage *message, const char *text, size_t length)
{
    PtSlice rest = {text, text + length};
    pt_slice_skip(&rest, " \t\r\n");
    PtSlice first = take_line(&rest);
    message->merge = pt_slice_starts(first, "Merge ");
    /* A forge puts the request's title after a subject of its own. */
    pt_slice_skip(&rest, " \t\r\n");
    PtSlice branch = {first.at, first.at};
    if (pt_slice_starts(first, "Merge pull request ") && rest.at < rest.end) {
        branch = first;
        first = take_line(&rest);
    }
    message->subject =
        (PtSlice){message->title, message->title + take_plain(&first, message->title, sizeof message->title)};
    message->action = without_tags(message->subject);
    message->word = word_of_subject(message->subject);
    message->body = (PtSlice){message->kept, message->kept};
    keep(message, branch);
    keep(message, first);
    while (rest.at < rest.end) {
        PtSlice line = take_line(&rest);
        PtSlice key = trailer_key(line);
        if (pt_slice_starts(line, "This reverts commit "))
            message->word = PT_WORD_REVERT;
        else if (message->word != PT_WORD_REVERT && message->word != PT_WORD_FIX_PREFIX && is_fixes_trailer(key, line))
            message->word = PT_WORD_TRAILER;
        if (!names_a_person(key))
            keep(message, line);
    }
    pt_slice_trim(&message->body, "\n");
}
