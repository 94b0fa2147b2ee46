#include "base/suggest.h"

#include <string.h>

enum {
    LONGEST = 80
};

/* Edits between two strings, ignoring case; swapping two neighbours is one edit. */
static size_t count_edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
    guint8 cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = MAX(i, j);
            if (i && j) {
                best = cost[i - 1][j - 1] + (size_t)(g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
                best = MIN(best, 1U + MIN(cost[i - 1][j], cost[i][j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, 1U + cost[i - 2][j - 2]);
            cost[i][j] = (guint8)best;
        }
    }
    return cost[a_length][b_length];
}

const char *pt_suggest(const char *typed, const GPtrArray *known)
{
    size_t length = strlen(typed);
    size_t fewest = 2 * (2 + length / 5); /* in half edits */
    const char *best = NULL;
    for (guint i = 0; i < known->len && length <= LONGEST; i++) {
        const char *name = known->pdata[i];
        if (strlen(name) > LONGEST)
            continue;
        size_t edits = 2 * count_edits(typed, length, name, strlen(name));
        /* A name that was only begun is less likely than one slip, and likelier than two. */
        if (length >= 3 && g_ascii_strncasecmp(name, typed, length) == 0)
            edits = MIN(edits, 3);
        if (edits < fewest) {
            fewest = edits;
            best = name;
        }
    }
    return best;
}

char *pt_suggest_hint(const char *typed, const GPtrArray *known, const char *prefix)
{
    const char *name = pt_suggest(typed, known);
    return name ? g_strdup_printf("; did you mean \"%s%s\"?", prefix, name) : g_strdup("");
}

char *pt_suggest_choice(const char *typed, const char *choices)
{
    g_auto(GStrv) each = g_strsplit_set(choices, "|, ", -1);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (char **choice = each; *choice; choice++)
        if (**choice)
            g_ptr_array_add(known, *choice);
    return pt_suggest_hint(typed, known, "");
}

bool pt_suggest_mentions(const char *text, const char *word)
{
    g_auto(GStrv) words = g_strsplit_set(text, " ,:", -1);
    for (char **each = words; *word && *each; each++)
        if (g_ascii_strcasecmp(*each, word) == 0)
            return true;
    return false;
}
