#include "logs/memory/mutes.h"

#include "base/pattern.h"

struct PtMuteMatcher {
    size_t count;
    PtPattern *patterns[];
};

PtMuteMatcher *pt_mute_matcher_new(const char *const *patterns, GError **error)
{
    size_t count = 0;
    while (patterns && patterns[count])
        count++;
    g_autoptr(PtMuteMatcher) matcher = g_malloc0(sizeof *matcher + count * sizeof(PtPattern *));
    for (; matcher->count < count; matcher->count++) {
        matcher->patterns[matcher->count] = pt_pattern_new(patterns[matcher->count], error);
        if (!matcher->patterns[matcher->count])
            return NULL;
    }
    return g_steal_pointer(&matcher);
}

void pt_mute_matcher_free(PtMuteMatcher *matcher)
{
    for (size_t i = 0; matcher && i < matcher->count; i++)
        pt_pattern_free(matcher->patterns[i]);
    g_free(matcher);
}

bool pt_mute_matches(PtMuteMatcher *matcher, const PtLine *line)
{
    for (size_t i = 0; i < matcher->count; i++)
        if (pt_pattern_find(matcher->patterns[i], line->text, line->text_length))
            return true;
    return false;
}
