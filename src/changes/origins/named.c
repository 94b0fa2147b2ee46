#include "changes/origins/named.h"

#include "changes/mine/state.h"

enum {
    MIN_DIGITS = 7
};

static bool take_words(PtSlice *line, const char *words)
{
    pt_slice_skip(line, " \t");
    size_t length = strlen(words);
    bool found = pt_slice_length(*line) >= length && g_ascii_strncasecmp(line->at, words, length) == 0;
    line->at += found ? length : 0;
    pt_slice_skip(line, " \t");
    return found;
}

static void add_link(PtMined *mined, PtSlice digits, bool trailer, GArray *links, guint first)
{
    PtOid start;
    if (pt_slice_length(digits) < MIN_DIGITS || !pt_oid_parse(digits.at, pt_slice_length(digits), &start))
        return;
    PtLink link = {pt_mined_find_start(mined, &start, pt_slice_length(digits)),
                   trailer ? PT_LINK_TRAILER : PT_LINK_REVERT, 1};
    bool usable = link.origin != PT_NO_INDEX && !(mined->commits[link.origin].flags & PT_COMMIT_OUTSIDE);
    for (guint i = first; usable && i < links->len; i++)
        usable = g_array_index(links, PtLink, i).origin != link.origin;
    if (usable)
        g_array_append_val(links, link);
}

void pt_named_origins(PtMined *mined, const char *message, GArray *links)
{
    guint first = links->len;
    while (*message) {
        PtSlice line = {message, strchrnul(message, '\n')};
        message = line.end + (*line.end != '\0');
        bool trailer = take_words(&line, "Fixes:");
        if (!trailer && !take_words(&line, "This reverts"))
            continue;
        /* A trailer may list commits or link to them. What follows a bracket or quote is a subject, and what follows a
         * reverted commit is a reason. */
        take_words(&line, "commit");
        for (bool more = true; more && line.at < line.end && !strchr("(\"", *line.at); more = trailer) {
            PtSlice word = pt_slice_take_run(&line, G_ASCII_ALNUM);
            add_link(mined, word, trailer, links, first);
            line.at += word.at == word.end;
        }
    }
}
