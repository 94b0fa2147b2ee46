#include "changes/fixes/table.h"

#include "base/unicode.h"

#include <math.h>

bool pt_commit_columns_find(const PtTableReader *reader, PtCommitColumns *columns, GError **error)
{
    *columns = (PtCommitColumns){
        .message = pt_table_reader_require(reader, "message|commit_message|commit.message|msg|subject", error),
        .body = pt_table_reader_find(reader, "message") < 0 ? pt_table_reader_find(reader, "body") : -1,
        .files = pt_table_reader_find(reader, "files|nf|files_changed"),
        .added = pt_table_reader_find(reader, "added|la|lines_added|insertions|additions"),
        .deleted = pt_table_reader_find(reader, "deleted|ld|lines_deleted|deletions"),
        .merge = pt_table_reader_find(reader, "merge|is_merge"),
    };
    return columns->message >= 0;
}

static bool read_count(PtTableReader *reader, int column, int64_t *count, GError **error)
{
    double value;
    if (!pt_table_reader_number(reader, column, &value, error))
        return false;
    if (value < 0)
        return pt_table_reader_fail(reader, error, "%s is a count, and cannot be negative; mend it, or leave it empty",
                                    pt_table_reader_column_name(reader, column));
    *count = isnan(value) ? -1 : (int64_t)MIN(value, G_MAXINT);
    return true;
}

bool pt_commit_row_read(PtTableReader *reader, const PtCommitColumns *columns, GString *text, PtFixInput *input,
                        GError **error)
{
    PtCell message = pt_table_reader_cell(reader, columns->message);
    g_string_append_len(g_string_truncate(text, 0), message.text, (gssize)message.length);
    if (columns->body >= 0)
        g_string_append(g_string_append(text, "\n\n"), pt_table_reader_text(reader, columns->body));
    if (!g_str_is_ascii(text->str)) {
        g_autofree char *composed = pt_unicode_normalize(text->str, G_NORMALIZE_NFC);
        g_string_assign(text, composed);
    }
    double merge;
    if (!pt_table_reader_boolean(reader, columns->merge, &merge, error))
        return false;
    *input = (PtFixInput){.message = text->str, .length = text->len, .merge = merge > 0};
    return read_count(reader, columns->files, &input->files, error) &&
           read_count(reader, columns->added, &input->added, error) &&
           read_count(reader, columns->deleted, &input->deleted, error);
}

static void clear_commit(void *data)
{
    PtLabelledCommit *commit = data;
    g_free((char *)commit->input.message);
    g_free(commit->sha);
}

GArray *pt_labelled_commits_load(const char *path, const PtTableOptions *options, GError **error)
{
    g_autoptr(PtTableReader) reader = pt_table_reader_open(path, options, error);
    PtCommitColumns columns;
    if (!reader || !pt_commit_columns_find(reader, &columns, error))
        return NULL;
    int label = pt_table_reader_require(reader, "bugfix", error);
    if (label < 0)
        return NULL;
    int sha = pt_table_reader_find(reader, "sha");
    g_autoptr(GArray) commits = g_array_new(FALSE, FALSE, sizeof(PtLabelledCommit));
    g_array_set_clear_func(commits, clear_commit);
    g_autoptr(GString) text = g_string_new(NULL);
    GError *failure = NULL;
    PtLabelledCommit commit = {.weight = 1};
    double bugfix;
    while (pt_table_reader_next(reader, &failure) && pt_table_reader_boolean(reader, label, &bugfix, &failure) &&
           pt_commit_row_read(reader, &columns, text, &commit.input, &failure)) {
        if (isnan(bugfix))
            continue;
        commit.input.message = g_memdup2(text->str, text->len + 1);
        commit.sha = g_strdup(pt_table_reader_text(reader, sha));
        commit.bugfix = bugfix > 0;
        g_array_append_val(commits, commit);
    }
    if (!failure)
        return g_steal_pointer(&commits);
    g_propagate_error(error, failure);
    return NULL;
}
