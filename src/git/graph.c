#include "git/graph.h"

#include "git/process.h"

bool pt_repo_walk(const PtRepo *repo, const PtOid *tip, const PtOid *known, PtCommitSink sink, void *data,
                  GError **error)
{
    g_autoptr(GString) input = g_string_new(NULL);
    pt_oid_append(input, repo, tip, '\n');
    if (!pt_oid_is_none(known))
        pt_oid_append(g_string_append_c(input, '^'), repo, known, '\n');
    g_autoptr(PtGit) git = pt_git_start(
        repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("rev-list", "--parents", "--ignore-missing", "--stdin"), input, error);
    if (!git)
        return false;

    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(PtOid));
    size_t length = 2 * repo->oid_size;
    bool understood = true;
    for (const char *line; understood && (line = pt_git_read_until(git, '\n'));) {
        g_array_set_size(names, (guint)((strlen(line) + 1) / (length + 1)));
        understood = names->len > 0;
        for (guint i = 0; understood && i < names->len; i++)
            understood = pt_oid_parse(line + i * (length + 1), length, &g_array_index(names, PtOid, i));
        if (understood)
            sink(&g_array_index(names, PtOid, 0), names->len, data);
    }
    return pt_git_finish(git, understood, error);
}
