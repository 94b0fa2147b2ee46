#include "changes/mine/drafts.h"

#include "changes/mine/compare.h"
#include "changes/origins/words.h"
#include "git/objects.h"

#include <sys/stat.h>

enum {
    MAX_FILE_SIZE = 8 << 20,
    MAX_MESSAGE_SIZE = 64 << 10
};

PtDrafts *pt_drafts_new(size_t count, GPtrArray *deltas)
{
    PtDrafts *drafts = g_new(PtDrafts, 1);
    *drafts = (PtDrafts){g_new0(PtDraft, count), count, deltas, g_new0(PtDraftFile, deltas->len)};
    for (guint i = 0; i < deltas->len; i++) {
        drafts->files[i].delta = deltas->pdata[i];
        PtDraft *draft = &drafts->drafts[drafts->files[i].delta->commit];
        if (!draft->commit.n_changes++)
            draft->files = &drafts->files[i];
    }
    return drafts;
}

void pt_drafts_free(PtDrafts *drafts)
{
    if (!drafts)
        return;
    for (guint i = 0; i < drafts->deltas->len; i++) {
        g_clear_pointer(&drafts->files[i].edits, g_ptr_array_unref);
        g_clear_pointer(&drafts->files[i].clues, g_array_unref);
    }
    for (size_t i = 0; i < drafts->count; i++) {
        g_free(drafts->drafts[i].author);
        g_free(drafts->drafts[i].message);
        g_clear_pointer(&drafts->drafts[i].message_words, g_array_unref);
        g_clear_pointer(&drafts->drafts[i].code_words, g_array_unref);
    }
    g_ptr_array_unref(drafts->deltas);
    g_free(drafts->files);
    g_free(drafts->drafts);
    g_free(drafts);
}

bool pt_drafts_read_texts(PtDrafts *drafts, const PtRepo *repo, const PtOid *commits, PtRedactor *redactor,
                          GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < drafts->count; i++)
        pt_oid_append(text, repo, &commits[i], '\n');
    g_autoptr(PtGit) git = pt_objects_start(repo, text, error);
    if (!git)
        return false;
    size_t done = 0;
    for (; done < drafts->count && pt_objects_next(git, G_MAXINT, text) == PT_OBJECT_READ; done++) {
        PtDraft *draft = &drafts->drafts[done];
        PtCommitText parsed = pt_commit_text_parse(text->str);
        draft->commit.id = commits[done];
        draft->commit.authored_at = parsed.authored_at;
        draft->commit.committed_at = parsed.committed_at;
        draft->author = g_steal_pointer(&parsed.author);
        draft->message = pt_redact(redactor, parsed.message, -1);
        draft->message[strnlen(draft->message, MAX_MESSAGE_SIZE)] = '\0';
        pt_commit_text_clear(&parsed);
    }
    return pt_git_finish(git, done == drafts->count, error);
}

/* Path by path and newest first, a change's result is what the one before it started from, and git's deltas are cheap.
 */
static int by_path_then_newest(gconstpointer a, gconstpointer b)
{
    const PtFileDelta *left = (*(PtDraftFile *const *)a)->delta, *right = (*(PtDraftFile *const *)b)->delta;
    int order = strcmp(left->after.path, right->after.path);
    return order ? order : (left->commit < right->commit) - (left->commit > right->commit);
}

static bool is_stored(const PtFileVersion *version)
{
    return pt_file_version_has_content(version) && !pt_oid_is_none(&version->blob);
}

static bool follows_on(const GPtrArray *files, guint index)
{
    const PtFileVersion *after = &((PtDraftFile *)files->pdata[index])->delta->after;
    const PtFileDelta *later = index ? ((PtDraftFile *)files->pdata[index - 1])->delta : NULL;
    return later && later->n_before == 1 && is_stored(after) && is_stored(&later->before[0]) &&
           pt_oid_equal(&after->blob, &later->before[0].blob);
}

/* Returns whether the file is too large. One that cannot be read is empty. */
static bool read_from_disk(const PtRepo *repo, const char *path, GString *content)
{
    g_autofree char *full = g_build_filename(repo->top, path, NULL), *text = NULL;
    struct stat status;
    size_t size = 0;
    if (lstat(full, &status) != 0)
        return false;
    if (S_ISLNK(status.st_mode) && (text = g_file_read_link(full, NULL)))
        g_string_append(content, text);
    else if (S_ISREG(status.st_mode) && status.st_size <= MAX_FILE_SIZE &&
             g_file_get_contents(full, &text, &size, NULL))
        g_string_append_len(content, text, (gssize)size);
    return status.st_size > MAX_FILE_SIZE;
}

static bool read_version(PtGit *git, const PtRepo *repo, const PtFileVersion *version, PtLines *lines,
                         const PtLines *similar)
{
    PtObjectResult result = PT_OBJECT_READ;
    g_string_truncate(lines->bytes, 0);
    if (is_stored(version))
        result = pt_objects_next(git, MAX_FILE_SIZE, lines->bytes);
    else if (pt_file_version_has_content(version) && read_from_disk(repo, version->path, lines->bytes))
        result = PT_OBJECT_TOO_LARGE;
    pt_lines_index(lines, similar, result == PT_OBJECT_TOO_LARGE);
    return result != PT_OBJECT_MISSING;
}

/* A checkout may have CR LF where the repository has LF. */
static void match_line_ends(PtLines *on_disk, const PtLines *stored)
{
    GString *bytes = on_disk->bytes;
    if (on_disk->binary || strchr(stored->bytes->str, '\r'))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < bytes->len; i++)
        if (bytes->str[i] != '\r' || bytes->str[i + 1] != '\n')
            bytes->str[kept++] = bytes->str[i];
    g_string_truncate(bytes, kept);
    pt_lines_index(on_disk, NULL, false);
}

static bool compare_all(PtDrafts *drafts, const GPtrArray *files, PtGit *git, const PtRepo *repo,
                        const PtAttributes *attributes)
{
    g_autoptr(PtLines) after = pt_lines_new(), before = pt_lines_new();
    for (guint i = 0; i < files->len; i++) {
        PtDraftFile *file = files->pdata[i];
        const PtFileDelta *delta = file->delta;
        if (follows_on(files, i)) {
            PtLines *spare = after;
            after = before;
            before = spare;
        } else if (!read_version(git, repo, &delta->after, after, NULL)) {
            return false;
        }
        for (uint32_t parent = 0; parent < delta->n_before; parent++) {
            if (!read_version(git, repo, &delta->before[parent], before, after))
                return false;
            if (!is_stored(&delta->after))
                match_line_ends(after, before);
            pt_compare_versions(&drafts->drafts[delta->commit], file, before, after, attributes);
        }
    }
    return true;
}

bool pt_drafts_read_files(PtDrafts *drafts, const PtRepo *repo, const PtAttributes *attributes, GError **error)
{
    for (size_t i = 0; i < drafts->count; i++) {
        drafts->drafts[i].message_words = pt_blind_words(drafts->drafts[i].message);
        drafts->drafts[i].code_words = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 0; i < drafts->deltas->len; i++)
        g_ptr_array_add(files, &drafts->files[i]);
    g_ptr_array_sort(files, by_path_then_newest);

    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        const PtFileDelta *delta = ((PtDraftFile *)files->pdata[i])->delta;
        if (is_stored(&delta->after) && !follows_on(files, i))
            pt_oid_append(names, repo, &delta->after.blob, '\n');
        for (uint32_t parent = 0; parent < delta->n_before; parent++)
            if (is_stored(&delta->before[parent]))
                pt_oid_append(names, repo, &delta->before[parent].blob, '\n');
    }
    g_autoptr(PtGit) git = pt_objects_start(repo, names, error);
    return git && pt_git_finish(git, compare_all(drafts, files, git, repo, attributes), error);
}

void pt_draft_classify(PtDraft *draft, const PtFixModel *fixes)
{
    PtCommit *commit = &draft->commit;
    PtFixInput input = {draft->message, strlen(draft->message), .merge = commit->flags & PT_COMMIT_MERGE};
    for (uint32_t i = 0; i < commit->n_changes; i++) {
        if (!pt_file_kind_is_written(draft->files[i].change.kind))
            continue;
        input.files++;
        input.added += draft->files[i].change.added;
        input.deleted += draft->files[i].change.deleted;
    }
    if (commit->flags & PT_COMMIT_BOUNDARY)
        input.files = input.added = input.deleted = -1;
    PtFixVerdict verdict = pt_fix_classify(fixes, &input);
    commit->fix_probability = verdict.probability;
    commit->word = (uint16_t)verdict.word;
    memcpy(commit->tokens, draft->tokens.counts, sizeof commit->tokens);
}
