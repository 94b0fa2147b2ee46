/* With -z, a delta is ":MODE MODE BLOB BLOB STATUS", then its paths, each ended by NUL. A merge has one colon, mode,
 * blob and path more for each further parent. */
#include "git/trees.h"

#include "git/process.h"

static PtFileDelta *delta_new(uint32_t commit, uint32_t n_before)
{
    PtFileDelta *delta = g_malloc0(sizeof *delta + n_before * sizeof(PtFileVersion));
    delta->commit = commit;
    delta->n_before = n_before;
    return delta;
}

static void delta_free(void *data)
{
    PtFileDelta *delta = data;
    for (uint32_t i = 0; i < delta->n_before; i++)
        g_free(delta->before[i].path);
    g_free(delta->after.path);
    g_free(delta);
}

static PtFileVersion *version_at(PtFileDelta *delta, uint32_t index)
{
    return index < delta->n_before ? &delta->before[index] : &delta->after;
}

static bool read_delta(PtGit *git, const PtRepo *repo, const char *record, uint32_t commit, GPtrArray *deltas)
{
    uint32_t parents = (uint32_t)strspn(record, ":");
    PtFileDelta *delta = delta_new(commit, parents);
    g_ptr_array_add(deltas, delta);
    char *at = (char *)record + parents;
    for (uint32_t i = 0; i <= parents; i++)
        version_at(delta, i)->mode = (unsigned)strtoul(at, &at, 8);
    for (uint32_t i = 0; i <= parents; i++, at += 1 + 2 * repo->oid_size)
        if (*at != ' ' || !pt_oid_parse(at + 1, 2 * repo->oid_size, &version_at(delta, i)->blob))
            return false;

    bool one_path = parents == 1 && !g_str_has_prefix(at, " R");
    for (uint32_t i = 0; i <= parents; i++) {
        const char *path = one_path && i ? delta->before[0].path : pt_git_read_until(git, '\0');
        if (!path)
            return false;
        version_at(delta, i)->path = g_strdup(path);
    }
    return true;
}

static GPtrArray *run_diff(const PtRepo *repo, const char *const *command, const GString *input, PtDeltaOptions options,
                           GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)command);
    g_strv_builder_add_many(builder, "-r", "--raw", "-z", "--no-abbrev", "--ignore-submodules=dirty", "-l1000",
                            options.no_renames ? "--no-renames" : "-M", "--", options.path, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(PtGit) git = pt_git_start(repo, PT_GIT_SEALED, (const char *const *)arguments, input, error);
    if (!git)
        return NULL;

    g_autoptr(GPtrArray) deltas = g_ptr_array_new_with_free_func(delta_free);
    uint32_t commit = 0;
    bool understood = true;
    size_t line_size = 2 * repo->oid_size + 1;
    for (const char *record; understood && (record = pt_git_read_until(git, '\0'));) {
        if (*record == ':') {
            understood = read_delta(git, repo, record, commit, deltas);
            continue;
        }
        size_t count = input ? input->len / line_size : 0;
        while (commit < count && strncmp(input->str + commit * line_size, record, line_size - 1) != 0)
            commit++;
        understood = commit < count;
    }
    return pt_git_finish(git, understood, error) ? g_steal_pointer(&deltas) : NULL;
}

GPtrArray *pt_commit_deltas(const PtRepo *repo, const PtOid *commits, size_t count, PtDeltaOptions options,
                            GError **error)
{
    /* A shallow clone's boundary would seem to add every file. */
    g_autoptr(GString) input = g_string_new(NULL);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++)
        if (!pt_repo_is_boundary(repo, &commits[i])) {
            pt_oid_append(input, repo, &commits[i], '\n');
            g_array_append_val(places, i);
        }
    GPtrArray *deltas = run_diff(repo, PT_GIT_ARGUMENTS("diff-tree", "--stdin", "--root", "-c", "--combined-all-paths"),
                                 input, options, error);
    for (guint i = 0; deltas && i < deltas->len; i++) {
        PtFileDelta *delta = deltas->pdata[i];
        delta->commit = g_array_index(places, uint32_t, delta->commit);
    }
    return deltas;
}

static bool add_untracked(const PtRepo *repo, const char *under, GPtrArray *deltas, GError **error)
{
    g_autofree char *literal = under ? g_strconcat(":(literal)", under, NULL) : NULL;
    g_autoptr(PtGit) git =
        pt_git_start(repo, PT_GIT_AS_USER,
                     PT_GIT_ARGUMENTS("ls-files", "-z", "--others", "--exclude-standard", "--", literal), NULL, error);
    if (!git)
        return false;
    for (const char *path; (path = pt_git_read_until(git, '\0'));) {
        if (g_str_has_suffix(path, "/")) /* another repository */
            continue;
        PtFileDelta *delta = delta_new(0, 1);
        delta->after = (PtFileVersion){.mode = 0100644, .path = g_strdup(path)};
        delta->before[0].path = g_strdup(path);
        g_ptr_array_add(deltas, delta);
    }
    return pt_git_finish(git, true, error);
}

GPtrArray *pt_change_deltas(const PtRepo *repo, const PtChange *change, PtDeltaOptions options, GError **error)
{
    static const char empty_tree[] = "tree 0"; /* hashed with its NUL */
    char base[PT_OID_TEXT_SIZE], tip[PT_OID_TEXT_SIZE];
    pt_oid_format(repo, &change->base, base);
    pt_oid_format(repo, &change->tip, tip);
    if (pt_oid_is_none(&change->base)) {
        g_autofree char *name = g_compute_checksum_for_string(
            repo->oid_size == 20 ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256, empty_tree, sizeof empty_tree);
        g_strlcpy(base, name, sizeof base);
    }
    if (change->kind == PT_CHANGE_COMMITS)
        return run_diff(repo, PT_GIT_ARGUMENTS("diff-tree", base, tip), NULL, options, error);
    if (change->kind == PT_CHANGE_STAGED)
        return run_diff(repo, PT_GIT_ARGUMENTS("diff-index", "--cached", "--ita-invisible-in-index", base), NULL,
                        options, error);

    /* Unlike diff-index, this leaves out files whose times changed and whose content did not. */
    g_autoptr(GPtrArray) deltas = run_diff(
        repo, PT_GIT_ARGUMENTS("-c", "diff.autoRefreshIndex=true", "diff", "--no-relative", "-O/dev/null", base), NULL,
        options, error);
    return deltas && (options.tracked_only || add_untracked(repo, options.path, deltas, error))
               ? g_steal_pointer(&deltas)
               : NULL;
}
