#include "changes/origins/clues.h"

#include "changes/origins/words.h"

enum {
    MAX_NAMES = 64,
    REACH = 24, /* lines */
    HEAD_REACH = 400,
    MAX_FILES = 12, /* a larger change gets only the plain clues */
    MAX_EDITS = 12,
    MAX_SEARCHES = 5,
    MIN_SEARCH_LENGTH = 6,
    MAX_USES = 8,
    MAX_SEARCHED_BYTES = 1 << 20,
};

typedef struct {
    PtSlice text;
    uint32_t hash;
    int balance; /* added less deleted */
} Name;

typedef struct {
    const PtDraft *draft;
    const PtLines *old;
    PtCommentSyntax syntax;
    GArray *clues;
    Name names[MAX_NAMES];
    size_t n_names;
} Search;

static void add(Search *search, uint32_t line, PtClueKind kind, float weight)
{
    PtClue clue = {line, kind, weight};
    if (weight > 0)
        g_array_append_val(search->clues, clue);
}

static Name *find_name(Search *search, uint32_t hash)
{
    for (size_t i = 0; i < search->n_names; i++)
        if (search->names[i].hash == hash)
            return &search->names[i];
    return NULL;
}

static void note_names(Search *search, const PtLines *lines, uint32_t first, uint32_t count, int sign)
{
    for (uint32_t line = first; line < first + MIN(count, REACH); line++) {
        if (!pt_line_is_code(lines, line, search->syntax))
            continue;
        PtSlice text = pt_line_at(lines, line);
        for (PtSlice word; pt_slice_length(word = pt_next_name(&text));) {
            Name *name = find_name(search, pt_name_hash(word));
            if (name)
                name->balance += sign;
            else if (search->n_names < MAX_NAMES)
                search->names[search->n_names++] = (Name){word, pt_name_hash(word), sign};
        }
    }
}

/* Longer names are rarer, and so say more. */
static void add_echoes(Search *search, uint32_t line, float weight)
{
    PtSlice text = pt_line_at(search->old, line);
    float echo = 0, mention = 0;
    for (PtSlice word; pt_slice_length(word = pt_next_name(&text));) {
        uint32_t hash = pt_name_hash(word);
        float rarity = (float)MIN(pt_slice_length(word) - 2, 16) / 16;
        const Name *name = find_name(search, hash);
        echo += name ? rarity * rarity * (name->balance ? 1 : 0.3F) : 0;
        mention += pt_word_list_contain(search->draft->message_words, hash) ? rarity : 0;
    }
    add(search, line, PT_CLUE_ECHO, weight * echo);
    add(search, line, PT_CLUE_MENTION, weight * mention);
}

static bool opens_block(PtSlice text)
{
    return (g_ascii_isalpha(*text.at) || *text.at == '_') && !pt_slice_ends(text, ":\n");
}

static void look_around(Search *search, int64_t from, int step, bool insertion, int reach)
{
    int seen = 0;
    for (int64_t at = from; at >= 0 && at < search->old->count && ABS(at - from) < REACH && seen < reach; at += step) {
        uint32_t line = (uint32_t)at;
        if (!pt_line_is_code(search->old, line, search->syntax))
            continue;
        if (!seen++ && insertion)
            add(search, line, PT_CLUE_ADJACENT, 1);
        if (reach == 1)
            break;
        add(search, line, PT_CLUE_NEAR, 1 / (float)seen);
        add_echoes(search, line, 4 / (float)(seen + 4));
        if (*pt_line_at(search->old, line).at == '}')
            break;
    }
}

static void study_edit(Search *search, PtEdit edit, const PtLines *after, bool closely)
{
    guint first = search->clues->len;
    for (uint32_t line = edit.old_at; line < edit.old_at + edit.old_count; line++)
        add(search, line, PT_CLUE_DELETED, pt_line_is_code(search->old, line, search->syntax));
    guint deleted = search->clues->len - first;
    for (guint i = first; i < first + deleted; i++) {
        g_array_index(search->clues, PtClue, i).weight /= (float)deleted;
        if (closely && i - first < REACH)
            add_echoes(search, g_array_index(search->clues, PtClue, i).line, 1);
    }
    bool adds_code = false;
    for (uint32_t i = 0; i < edit.new_count && !adds_code; i++)
        adds_code = pt_line_is_code(after, edit.new_at + i, search->syntax);
    if (!deleted && !adds_code)
        return;
    look_around(search, (int64_t)edit.old_at - 1, -1, !deleted, closely ? REACH : 1);
    look_around(search, (int64_t)edit.old_at + edit.old_count, 1, !deleted, closely ? REACH : 1);
    for (uint32_t line = edit.old_at; closely && line-- && edit.old_at - line < HEAD_REACH;)
        if (opens_block(pt_line_at(search->old, line))) {
            add(search, line, PT_CLUE_HEAD, pt_line_is_code(search->old, line, search->syntax));
            break;
        }
}

static void add_uses(Search *search, PtSlice name)
{
    const GString *bytes = search->old->bytes;
    uint32_t lines[MAX_USES], count = 0, line = 0;
    for (const char *at = bytes->str;
         (at = memmem(at, bytes->len - (size_t)(at - bytes->str), name.at, pt_slice_length(name)));) {
        if (count == MAX_USES)
            return;
        while (search->old->starts[line + 1] <= (size_t)(at - bytes->str))
            line++;
        lines[count++] = line;
        at = pt_line_at(search->old, line).end;
    }
    for (uint32_t i = 0; i < count; i++)
        add(search, lines[i], PT_CLUE_USE, pt_line_is_code(search->old, lines[i], search->syntax) / (float)count);
}

GArray *pt_clues_find(PtDraft *draft, const PtLines *before, const PtLines *after, const GArray *edits,
                      PtCommentSyntax syntax)
{
    Search search = {draft, before, syntax, .clues = g_array_new(FALSE, FALSE, sizeof(PtClue))};
    bool closely = draft->commit.n_changes <= MAX_FILES && edits->len <= MAX_EDITS && before->count;
    for (guint i = 0; closely && i < edits->len; i++) {
        PtEdit edit = g_array_index(edits, PtEdit, i);
        note_names(&search, before, edit.old_at, edit.old_count, -1);
        note_names(&search, after, edit.new_at, edit.new_count, 1);
    }
    for (guint i = 0; i < edits->len; i++)
        study_edit(&search, g_array_index(edits, PtEdit, i), after, closely);
    for (size_t i = 0, searches = 0; i < search.n_names; i++) {
        const Name *name = &search.names[i];
        pt_word_list_add(draft->code_words, name->text);
        if (name->balance && pt_slice_length(name->text) >= MIN_SEARCH_LENGTH &&
            before->bytes->len <= MAX_SEARCHED_BYTES && searches++ < MAX_SEARCHES)
            add_uses(&search, name->text);
    }
    return search.clues;
}
