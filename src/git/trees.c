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

static GPtrArray *run_diff(const PtRepo *repo, PtGitMode mode, const char *const *command, const GString *input,
                           PtDeltaOptions options, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)command);
    g_strv_builder_add_many(builder, "-r", "--raw", "-z", "--no-abbrev", "--ignore-submodules=dirty", "-l1000",
                            options.no_renames ? "--no-renames" : "-M", "--", options.path, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(PtGit) git = pt_git_start(repo, mode, (const char *const *)arguments, input, error);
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
    GPtrArray *deltas =
        run_diff(repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("diff-tree", "--stdin", "--root", "-c", "--combined-all-paths"),
                 input, options, error);
    for (guint i = 0; deltas && i < deltas->len; i++) {
        PtFileDelta *delta = deltas->pdata[i];
        delta->commit = g_array_index(places, uint32_t, delta->commit);
    }
    return deltas;
}

/* Reports and logs that runs leave in a checkout would outweigh the change itself. */
static bool looks_like_output(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot &&
           g_strv_contains((const char *const[]){".xml", ".json", ".jsonl", ".trx", ".tap", ".log", ".out", ".txt",
                                                 ".csv", ".tsv", ".html", ".info", ".sarif", ".model", NULL},
                           dot);
}

static bool add_untracked(const PtRepo *repo, const char *under, GPtrArray *deltas, GError **error)
{
    g_autoptr(PtGit) git =
        pt_git_start(repo, PT_GIT_AS_USER,
                     PT_GIT_ARGUMENTS("ls-files", "-z", "--others", "--exclude-standard", "--", under), NULL, error);
    if (!git)
        return false;
    for (const char *path; (path = pt_git_read_until(git, '\0'));) {
        if (g_str_has_suffix(path, "/") /* another repository */ || looks_like_output(path))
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
        return run_diff(repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("diff-tree", base, tip), NULL, options, error);
    if (change->kind == PT_CHANGE_STAGED)
        return run_diff(repo, PT_GIT_SEALED,
                        PT_GIT_ARGUMENTS("diff-index", "--cached", "--ita-invisible-in-index", base), NULL, options,
                        error);

    /* Unlike diff-index, this leaves out files whose times changed and whose content did not. Only the user's
     * settings say how a checkout's line ends and filtered files map to what is stored. */
    g_autoptr(GPtrArray) deltas = run_diff(repo, PT_GIT_AS_USER,
                                           PT_GIT_ARGUMENTS("-c", "diff.autoRefreshIndex=true", "diff", "--no-relative",
                                                            "--no-color", "--no-ext-diff", "-O/dev/null", base),
                                           NULL, options, error);
    return deltas && (options.tracked_only || add_untracked(repo, options.path, deltas, error))
               ? g_steal_pointer(&deltas)
               : NULL;
}

bool pt_deltas_drop_merged(const PtRepo *repo, const PtChange *change, GPtrArray *deltas, GError **error)
{
    g_autofree char *path = g_build_filename(repo->git_folder, "MERGE_HEAD", NULL), *text = NULL;
    PtChange from_other = *change;
    if (change->kind == PT_CHANGE_COMMITS || !pt_oid_equal(&change->base, &change->tip) ||
        !g_file_get_contents(path, &text, NULL, NULL) || !pt_oid_parse(text, 2 * repo->oid_size, &from_other.base))
        return true;
    g_autoptr(GPtrArray) others = pt_change_deltas(repo, &from_other, (PtDeltaOptions){.no_renames = true}, error);
    if (!others)
        return false;
    g_autoptr(GHashTable) differing = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < others->len; i++)
        g_hash_table_add(differing, ((PtFileDelta *)others->pdata[i])->after.path);
    for (guint i = deltas->len; i--;)
        if (!g_hash_table_contains(differing, ((PtFileDelta *)deltas->pdata[i])->after.path))
            g_ptr_array_remove_index_fast(deltas, i);
    return true;
}

bool pt_repo_check_path(const PtRepo *repo, const PtOid *tip, const char *path, GError **error)
{
    g_autofree char *full = repo->top ? g_build_filename(repo->top, path, NULL) : NULL;
    if (full && g_file_test(full, G_FILE_TEST_EXISTS))
        return true;
    char name[PT_OID_TEXT_SIZE];
    g_auto(GStrv) commits = pt_git_lines(
        repo, PT_GIT_SEALED,
        PT_GIT_ARGUMENTS("rev-list", "-1", "--all", "--ignore-missing", pt_oid_format(repo, tip, name), "--", path),
        NULL, error);
    return commits && (commits[0] || pt_fail(error, PT_ERROR_NOT_FOUND,
                                             "the repository never had \"%s\"; name a path from its top", path));
}

GHashTable *pt_repo_list_files(const PtRepo *repo, GError **error)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PtOid head;
    if (!pt_repo_resolve(repo, "HEAD", &head, error))
        return NULL;
    if (pt_oid_is_none(&head))
        return g_steal_pointer(&paths);
    g_autoptr(PtGit) git =
        pt_git_start(repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("ls-tree", "-r", "-z", "--name-only", "--full-tree", "HEAD"),
                     NULL, error);
    for (const char *path; git && (path = pt_git_read_until(git, '\0'));)
        g_hash_table_add(paths, g_strdup(path));
    return git && pt_git_finish(git, true, error) ? g_steal_pointer(&paths) : NULL;
}
