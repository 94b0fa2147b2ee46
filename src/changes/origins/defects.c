#include "changes/origins/defects.h"

/* A claim raises F1 when it is right more often than half of that F1. */
#define LIKELY 0.33F

const PtLink *pt_fix_links(const PtMined *mined, uint32_t fix, bool blind, uint32_t *count)
{
    const PtCommit *commit = &mined->commits[fix];
    const PtLink *links = mined->links + commit->first_link;
    uint32_t named = 0;
    while (named < commit->n_links && links[named].kind != PT_LINK_LINES)
        named++;
    *count = blind ? 0 : named;
    if (*count)
        return links;
    while (named + *count < commit->n_links && links[named + *count].confidence >= LIKELY)
        ++*count;
    return links + named;
}

uint32_t *pt_first_fixes(const PtMined *mined, double threshold)
{
    uint32_t *first = g_new(uint32_t, mined->n_commits + 1);
    for (uint32_t fix = 0; fix < mined->n_commits; fix++) {
        first[fix] = PT_NO_INDEX;
        uint32_t count = 0;
        const PtLink *links =
            mined->commits[fix].fix_probability >= threshold ? pt_fix_links(mined, fix, false, &count) : NULL;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t *known = &first[links[i].origin];
            if (*known == PT_NO_INDEX || mined->commits[fix].committed_at < mined->commits[*known].committed_at)
                *known = fix;
        }
    }
    return first;
}
