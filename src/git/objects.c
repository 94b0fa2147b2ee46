#include "git/objects.h"

#include "base/slice.h"

enum {
    MAX_CONVENTIONS_SIZE = 16 << 20
};

/* The last second of the year 9999. A broken clock must not overflow a difference of times. */
#define LATEST_TIME INT64_C(253402300799)

PtGit *pt_objects_start(const PtRepo *repo, const GString *names, GError **error)
{
    return pt_git_start(repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("cat-file", "--batch=%(objectsize)", "--buffer"), names,
                        error);
}

PtGit *pt_objects_start_fetching(const PtRepo *repo, const GString *names, GError **error)
{
    return pt_git_start(repo, repo->partial ? PT_GIT_AS_USER : PT_GIT_SEALED,
                        PT_GIT_ARGUMENTS("--no-replace-objects", "cat-file", "--batch=%(objectsize)"), names, error);
}

PtObjectResult pt_objects_next(PtGit *git, size_t max_size, GString *content)
{
    g_string_truncate(content, 0);
    const char *header = pt_git_read_until(git, '\n');
    guint64 size;
    if (!header || !g_ascii_string_to_unsigned(header, 10, 0, G_MAXINT64, &size, NULL))
        return PT_OBJECT_MISSING;
    bool fits = size <= max_size;
    g_string_set_size(content, fits ? size : 0);
    if (!pt_git_read(git, fits ? content->str : NULL, size) || !pt_git_read(git, NULL, 1))
        return PT_OBJECT_MISSING;
    return fits ? PT_OBJECT_READ : PT_OBJECT_TOO_LARGE;
}

/* Reads "Name <address> SECONDS ZONE". `person` may be NULL. */
static int64_t parse_signature(PtSlice line, char **person)
{
    const char *open = memchr(line.at, '<', pt_slice_length(line));
    const char *close = open ? memchr(open, '>', (size_t)(line.end - open)) : NULL;
    if (!close)
        return 0;
    if (person && !*person)
        *person = g_strndup(line.at, (size_t)(close + 1 - line.at));
    int64_t seconds = g_ascii_strtoll(close + 1, NULL, 10);
    return CLAMP(seconds, 0, LATEST_TIME);
}

static void convert(char **text, const char *encoding)
{
    char *converted = g_convert(*text, -1, "UTF-8", encoding, NULL, NULL, NULL);
    if (converted) {
        g_free(*text);
        *text = converted;
    }
}

PtCommitText pt_commit_text_parse(const char *object)
{
    PtCommitText text = {0};
    g_autofree char *encoding = NULL;
    const char *at = object;
    while (*at && *at != '\n') {
        PtSlice line = {at, strchrnul(at, '\n')};
        at = line.end + (*line.end != '\0');
        if (pt_slice_take(&line, "author "))
            text.authored_at = parse_signature(line, &text.author);
        else if (pt_slice_take(&line, "committer "))
            text.committed_at = parse_signature(line, NULL);
        else if (!encoding && pt_slice_take(&line, "encoding "))
            encoding = pt_slice_dup(line);
    }
    text.message = g_strdup(at + (*at != '\0'));
    if (!text.author)
        text.author = g_strdup("<>");
    if (encoding) {
        convert(&text.message, encoding);
        convert(&text.author, encoding);
    }
    return text;
}

void pt_commit_text_clear(PtCommitText *text)
{
    g_clear_pointer(&text->author, g_free);
    g_clear_pointer(&text->message, g_free);
}

char *pt_repo_user(const PtRepo *repo)
{
    g_auto(GStrv) lines = pt_git_lines(repo, PT_GIT_AS_USER, PT_GIT_ARGUMENTS("var", "GIT_AUTHOR_IDENT"), NULL, NULL);
    char *person = NULL;
    if (lines && lines[0])
        parse_signature((PtSlice){lines[0], strchr(lines[0], '\0')}, &person);
    return person ? person : g_strdup("<>");
}

GStrv pt_repo_map_authors(const PtRepo *repo, const GString *authors, GError **error)
{
    return pt_git_lines(repo, PT_GIT_SEALED,
                        PT_GIT_ARGUMENTS("-c", "mailmap.blob=HEAD:.mailmap", "-c", "mailmap.file=/dev/null",
                                         "check-mailmap", "--stdin"),
                        authors, error);
}

bool pt_repo_read_conventions(const PtRepo *repo, GString *mailmap, GString *ignored_revisions, GError **error)
{
    g_autoptr(GString) names = g_string_new("HEAD:.mailmap\nHEAD:.git-blame-ignore-revs\n");
    g_autoptr(PtGit) git = pt_objects_start_fetching(repo, names, error);
    if (!git)
        return false;
    pt_objects_next(git, MAX_CONVENTIONS_SIZE, mailmap);
    pt_objects_next(git, MAX_CONVENTIONS_SIZE, ignored_revisions);
    return pt_git_finish(git, true, error);
}
