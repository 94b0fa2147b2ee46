#include "changes/mine/segments.h"
#include "changes/mine/state.h"
#include "git/objects.h"

static void segment_clear(void *data)
{
    PtSegment *segment = data;
    g_clear_pointer(&segment->packed, g_bytes_unref);
    g_clear_pointer(&segment->messages, g_ptr_array_unref);
}

PtMined *pt_mined_new(void)
{
    static const guint sizes[PT_COLUMN_COUNT] = {sizeof(PtCommit), sizeof(uint32_t), sizeof(PtFileChange),
                                                 sizeof(PtLink),   sizeof(PtBase),   sizeof(PtEdit)};
    PtMined *mined = g_new0(PtMined, 1);
    PtMinedState *state = mined->state = g_new0(PtMinedState, 1);
    for (int i = 0; i < PT_COLUMN_COUNT; i++)
        state->columns[i] = g_array_sized_new(FALSE, FALSE, sizes[i], 1);
    state->names = g_ptr_array_new_with_free_func(g_free);
    state->name_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    state->segments = g_array_new(FALSE, TRUE, sizeof(PtSegment));
    g_array_set_clear_func(state->segments, segment_clear);
    g_mutex_init(&state->unpacking);
    pt_mined_sync(mined);
    return mined;
}

void pt_mined_free(PtMined *mined)
{
    if (!mined)
        return;
    PtMinedState *state = mined->state;
    for (int i = 0; i < PT_COLUMN_COUNT; i++)
        g_array_unref(state->columns[i]);
    g_hash_table_unref(state->name_numbers);
    g_ptr_array_unref(state->names);
    g_array_unref(state->segments);
    g_mutex_clear(&state->unpacking);
    g_free(state->authors);
    g_free(state->slots);
    pt_attributes_free(state->attributes);
    g_free(state);
    g_free(mined);
}

void pt_mined_sync(PtMined *mined)
{
    mined->commits = PT_COLUMN(mined, COMMITS, PtCommit);
    mined->parents = PT_COLUMN(mined, PARENTS, uint32_t);
    mined->changes = PT_COLUMN(mined, CHANGES, PtFileChange);
    mined->links = PT_COLUMN(mined, LINKS, PtLink);
    mined->n_commits = mined->state->columns[PT_COLUMN_COMMITS]->len;
    mined->n_changes = mined->state->columns[PT_COLUMN_CHANGES]->len;
    mined->n_names = mined->state->names->len;
}

uint32_t pt_mined_intern(PtMined *mined, const char *name)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(mined->state->name_numbers, name));
    if (!number) {
        char *copy = g_strdup(name);
        g_ptr_array_add(mined->state->names, copy);
        number = mined->n_names = mined->state->names->len;
        g_hash_table_insert(mined->state->name_numbers, copy, GUINT_TO_POINTER(number));
    }
    return number - 1;
}

const char *pt_mined_name(const PtMined *mined, uint32_t name)
{
    return mined->state->names->pdata[name];
}

static GPtrArray *messages_around(const PtMined *mined, uint32_t commit)
{
    PtSegment *segment = &g_array_index(mined->state->segments, PtSegment, commit / PT_SEGMENT_COMMITS);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mined->state->unpacking);
    if (!segment->messages)
        segment->messages = pt_segment_unpack_messages(segment->packed);
    return segment->messages;
}

PtCommitView pt_mined_view(const PtMined *mined, uint32_t commit)
{
    PtCommitView view = pt_mined_brief_view(mined, commit);
    const GPtrArray *messages = messages_around(mined, commit);
    view.message = commit % PT_SEGMENT_COMMITS < messages->len ? messages->pdata[commit % PT_SEGMENT_COMMITS] : "";
    return view;
}

void pt_mined_add_message(PtMined *mined, char *message)
{
    g_array_set_size(mined->state->segments, mined->n_commits / PT_SEGMENT_COMMITS + 1);
    GPtrArray *messages = messages_around(mined, mined->n_commits);
    g_ptr_array_set_size(messages, (int)(mined->n_commits % PT_SEGMENT_COMMITS)); /* history may have been cut */
    g_ptr_array_add(messages, message);
}

uint32_t pt_mined_column_end(const PtMined *mined, PtColumn column, uint32_t commits)
{
    if (!commits)
        return 0;
    const PtCommit *last = &mined->commits[commits - 1];
    const uint32_t ends[PT_COLUMN_COUNT] = {commits,
                                            last->first_parent + last->n_parents,
                                            last->first_change + last->n_changes,
                                            last->first_link + last->n_links,
                                            last->bases_end,
                                            last->edits_end};
    return ends[column];
}

void pt_mined_truncate(PtMined *mined, uint32_t commits)
{
    PtMinedState *state = mined->state;
    uint32_t names = commits ? mined->commits[commits - 1].names_end : 0;
    for (guint i = names; i < state->names->len; i++)
        g_hash_table_remove(state->name_numbers, state->names->pdata[i]);
    g_ptr_array_set_size(state->names, (int)names);
    for (int i = 0; i < PT_COLUMN_COUNT; i++)
        g_array_set_size(state->columns[i], pt_mined_column_end(mined, i, commits));
    g_array_set_size(state->segments, (commits + PT_SEGMENT_COMMITS - 1) / PT_SEGMENT_COMMITS);
    if (commits < state->n_slotted)
        state->n_slots = 0;
    pt_mined_sync(mined);
}

static uint32_t home_slot(const PtMinedState *state, const PtOid *id)
{
    return (uint32_t)(id->bytes[0] << 16 | id->bytes[1] << 8 | id->bytes[2]) % state->n_slots;
}

static void fill_slots(PtMined *mined)
{
    PtMinedState *state = mined->state;
    if (state->n_slots <= 2 * mined->n_commits) {
        state->n_slots = 4 * mined->n_commits + 16;
        g_free(state->slots);
        state->slots = g_new0(uint32_t, state->n_slots);
        state->n_slotted = 0;
    }
    while (state->n_slotted < mined->n_commits) {
        uint32_t slot = home_slot(state, &mined->commits[state->n_slotted].id);
        while (state->slots[slot])
            slot = (slot + 1) % state->n_slots;
        state->slots[slot] = ++state->n_slotted;
    }
}

uint32_t pt_mined_find_start(PtMined *mined, const PtOid *start, size_t digits)
{
    fill_slots(mined);
    const PtMinedState *state = mined->state;
    uint32_t found = PT_NO_INDEX;
    for (uint32_t slot = home_slot(state, start); state->slots[slot]; slot = (slot + 1) % state->n_slots) {
        const uint8_t *id = mined->commits[state->slots[slot] - 1].id.bytes;
        if (memcmp(id, start, digits / 2) != 0 || (digits % 2 && (id[digits / 2] & 0xf0) != start->bytes[digits / 2]))
            continue;
        if (found != PT_NO_INDEX)
            return PT_NO_INDEX;
        found = state->slots[slot] - 1;
    }
    return found;
}

uint32_t pt_mined_find(PtMined *mined, const PtOid *id)
{
    return pt_mined_find_start(mined, id, 2 * (size_t)PT_OID_SIZE);
}

uint64_t pt_mined_attributes_digest(const PtMined *mined)
{
    return pt_attributes_digest(mined->state->attributes);
}

uint32_t pt_mined_author(const PtMined *mined, const PtCommit *commit)
{
    return mined->state->authors[commit->identity];
}

bool pt_mined_map_authors(PtMined *mined, const PtRepo *repo, uint32_t extra, GError **error)
{
    g_free(mined->state->authors);
    uint32_t *authors = mined->state->authors = g_new0(uint32_t, mined->n_names + 1);
    g_autoptr(GArray) identities = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GString) lines = g_string_new(NULL);
    for (uint32_t i = 0; i <= mined->n_commits; i++) {
        uint32_t identity = i < mined->n_commits ? mined->commits[i].identity : extra;
        if (identity != PT_NO_INDEX && !authors[identity]++) {
            g_array_append_val(identities, identity);
            g_string_append_c(g_string_append(lines, pt_mined_name(mined, identity)), '\n');
        }
    }
    g_auto(GStrv) mapped = NULL;
    if (mined->state->has_mailmap && !(mapped = pt_repo_map_authors(repo, lines, error)))
        return false;

    g_autoptr(GHashTable) people = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint n_mapped = mapped ? g_strv_length(mapped) : 0;
    for (guint i = 0; i < identities->len; i++) {
        uint32_t identity = g_array_index(identities, uint32_t, i);
        const char *person = i < n_mapped ? mapped[i] : pt_mined_name(mined, identity), *address = strchr(person, '<');
        char *key = g_ascii_strdown(address && address[1] != '>' ? address : person, -1);
        uint32_t first = GPOINTER_TO_UINT(g_hash_table_lookup(people, key));
        authors[identity] = first ? first - 1 : identity;
        g_hash_table_insert(people, key, GUINT_TO_POINTER(authors[identity] + 1));
    }
    return true;
}
