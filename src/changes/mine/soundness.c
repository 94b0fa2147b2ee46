#include "changes/mine/soundness.h"

#include "changes/fixes/fixes.h"
#include "changes/mine/lines.h"
#include "changes/mine/state.h"

enum {
    MOST_LINES = 1 << 24 /* more than a file that is read can have */
};

#define LATEST_TIME (INT64_C(1) << 61)

static bool is_earlier(uint32_t index, uint32_t limit)
{
    return index < limit || index == PT_NO_INDEX;
}

static bool fits(uint32_t first, uint32_t count, uint32_t end)
{
    return first <= end && count <= end - first;
}

static bool is_share(float value)
{
    return value >= 0 && value <= 1;
}

static bool base_is_sound(const PtMined *mined, const PtCommit *commit, const PtBase *base)
{
    if (!is_earlier(base->source, commit->first_change) || !fits(base->first_edit, base->n_edits, commit->edits_end))
        return false;
    uint32_t old_end = 0, new_end = 0;
    for (uint32_t i = 0; i < base->n_edits; i++) {
        const PtEdit *edit = &PT_COLUMN(mined, EDITS, PtEdit)[base->first_edit + i];
        if (edit->old_at < old_end || edit->new_at < new_end || edit->old_at - old_end != edit->new_at - new_end ||
            !fits(edit->old_at, edit->old_count, MOST_LINES) || !fits(edit->new_at, edit->new_count, MOST_LINES))
            return false;
        old_end = edit->old_at + edit->old_count;
        new_end = edit->new_at + edit->new_count;
    }
    return true;
}

static bool change_is_sound(const PtMined *mined, uint32_t number, uint32_t index)
{
    const PtCommit *commit = &mined->commits[number];
    const PtFileChange *change = &mined->changes[index];
    if (change->commit != number || change->file > index || !is_earlier(change->previous, index) ||
        change->path >= commit->names_end || change->old_path >= commit->names_end ||
        change->kind >= PT_FILE_KIND_COUNT || !fits(change->first_base, change->n_bases, commit->bases_end))
        return false;
    for (uint32_t i = 0; i < change->n_bases; i++)
        if (!base_is_sound(mined, commit, &PT_COLUMN(mined, BASES, PtBase)[change->first_base + i]))
            return false;
    return true;
}

static bool follows_in_columns(const PtMined *mined, uint32_t number)
{
    const PtCommit *commit = &mined->commits[number];
    GArray *const *columns = mined->state->columns;
    for (PtColumn column = 0; column < PT_COLUMN_COUNT; column++) {
        uint32_t end = pt_mined_column_end(mined, column, number + 1);
        if (end < pt_mined_column_end(mined, column, number) || end > columns[column]->len)
            return false;
    }
    return commit->first_parent == pt_mined_column_end(mined, PT_COLUMN_PARENTS, number) &&
           commit->first_change == pt_mined_column_end(mined, PT_COLUMN_CHANGES, number) &&
           commit->first_link == pt_mined_column_end(mined, PT_COLUMN_LINKS, number) &&
           commit->names_end >= (number ? commit[-1].names_end : 0) && commit->names_end <= mined->n_names;
}

static bool is_time(int64_t seconds)
{
    return seconds >= -LATEST_TIME && seconds <= LATEST_TIME;
}

static bool commit_is_sound(const PtMined *mined, uint32_t number)
{
    const PtCommit *commit = &mined->commits[number];
    bool sound = follows_in_columns(mined, number) && commit->identity < commit->names_end &&
                 commit->word <= PT_WORD_REVERT && is_share(commit->fix_probability) && is_time(commit->authored_at) &&
                 is_time(commit->committed_at);
    for (uint32_t i = 0; sound && i < commit->n_parents; i++)
        sound = mined->parents[commit->first_parent + i] < number;
    for (uint32_t i = 0; sound && i < commit->n_links; i++) {
        const PtLink *link = &mined->links[commit->first_link + i];
        sound = link->origin < number && link->kind <= PT_LINK_LINES && is_share(link->confidence);
    }
    for (uint32_t i = 0; sound && i < commit->n_changes; i++)
        sound = change_is_sound(mined, number, commit->first_change + i);
    return sound;
}

bool pt_mined_is_sound(const PtMined *mined, uint32_t first)
{
    if (mined->n_commits <= first || mined->n_commits - first > PT_SEGMENT_COMMITS)
        return false;
    for (uint32_t number = first; number < mined->n_commits; number++)
        if (!commit_is_sound(mined, number))
            return false;
    for (PtColumn column = 0; column < PT_COLUMN_COUNT; column++)
        if (pt_mined_column_end(mined, column, mined->n_commits) != mined->state->columns[column]->len)
            return false;
    return mined->commits[mined->n_commits - 1].names_end == mined->n_names;
}
