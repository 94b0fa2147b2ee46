#include "changes/mine/compare.h"

#include "changes/mine/kinds.h"
#include "changes/origins/clues.h"

enum {
    TAB_COLUMNS = 4
};

static void describe(PtDraftFile *file, const PtLines *before, const PtLines *after, const PtAttributes *attributes)
{
    const PtFileVersion *old = &file->delta->before[0], *new = &file->delta->after;
    PtFileChange *change = &file->change;
    memcpy(&change->blob, &new->blob, sizeof change->blob);
    change->status = (char)(!new->mode ? 'D' : !old->mode ? 'A' : g_str_equal(old->path, new->path) ? 'M' : 'R');
    bool submodule = (new->mode ? new->mode : old->mode) == PT_MODE_SUBMODULE;
    change->kind = submodule        ? PT_FILE_SUBMODULE
                   : before->binary ? PT_FILE_BINARY
                                    : pt_file_kind(new->path, new->mode ? after : before, attributes);
    change->lines_before = before->count;
    change->lines_after = after->count;
    file->edits = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

static void count_tokens(PtDraft *draft, const PtLines *lines, uint32_t first, uint32_t count, bool added)
{
    for (uint32_t line = first; line < first + count; line++) {
        PtSlice text = pt_line_at(lines, line);
        pt_diff_tokens_add(&draft->tokens, text.at, pt_slice_length(text), added);
    }
}

static void count_code(PtFileChange *change, PtEdit edit, const PtLines *before, const PtLines *after,
                       PtCommentSyntax syntax)
{
    for (uint32_t i = 0; i < edit.old_count; i++)
        change->code_deleted += pt_line_is_code(before, edit.old_at + i, syntax);
    for (uint32_t i = 0; i < edit.new_count; i++) {
        if (!pt_line_is_code(after, edit.new_at + i, syntax))
            continue;
        change->code_added++;
        for (const char *at = pt_line_at(after, edit.new_at + i).at; *at == ' ' || *at == '\t'; at++)
            change->indentation += *at == ' ' ? 1 : TAB_COLUMNS;
    }
}

/* The lines that are new against every parent. */
static uint32_t count_own_lines(const PtDraftFile *file)
{
    g_autofree uint32_t *new_in = g_new0(uint32_t, file->change.lines_after + 1);
    uint32_t own = 0;
    for (guint parent = 0; parent < file->edits->len; parent++) {
        const GArray *edits = file->edits->pdata[parent];
        for (guint i = 0; i < edits->len; i++) {
            PtEdit edit = g_array_index(edits, PtEdit, i);
            for (uint32_t line = edit.new_at; line < edit.new_at + edit.new_count; line++)
                own += ++new_in[line] == file->edits->len;
        }
    }
    return own;
}

void pt_compare_versions(PtDraft *draft, PtDraftFile *file, const PtLines *before, const PtLines *after,
                         const PtAttributes *attributes)
{
    if (!file->edits)
        describe(file, before, after, attributes);
    PtFileChange *change = &file->change;
    PtCommentSyntax syntax = pt_comment_syntax(file->delta->after.path);
    g_autoptr(GArray) exact = g_array_new(FALSE, FALSE, sizeof(PtEdit));
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(PtEdit));
    g_ptr_array_add(file->edits, edits);
    if (change->kind != PT_FILE_BINARY)
        pt_diff(before->hashes, before->count, after->hashes, after->count, exact);
    for (guint i = 0; i < exact->len; i++)
        pt_diff_loosely(before, after, g_array_index(exact, PtEdit, i), syntax, edits);
    if (file->delta->n_before > 1) {
        if (file->edits->len == file->delta->n_before)
            change->added = count_own_lines(file);
        return;
    }

    change->hunks = exact->len;
    for (guint i = 0; i < exact->len; i++) {
        PtEdit edit = g_array_index(exact, PtEdit, i);
        change->added += edit.new_count;
        change->deleted += edit.old_count;
        change->modified += MIN(edit.old_count, edit.new_count);
        if (change->kind == PT_FILE_SOURCE) {
            count_tokens(draft, before, edit.old_at, edit.old_count, false);
            count_tokens(draft, after, edit.new_at, edit.new_count, true);
        }
    }
    if (!pt_file_kind_is_written(change->kind))
        return;
    for (guint i = 0; i < edits->len; i++)
        count_code(change, g_array_index(edits, PtEdit, i), before, after, syntax);
    file->clues = pt_clues_find(draft, before, after, edits, syntax);
}
