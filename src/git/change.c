#include "git/change.h"

#include "git/process.h"
#include "git/trees.h"

/* The latest commit that `tip` shares with any of the others; no object if there is none. */
static PtOid merge_base(const PtRepo *repo, const PtOid *tip, const PtOid *others, size_t count)
{
    char name[PT_OID_TEXT_SIZE];
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "merge-base", pt_oid_format(repo, tip, name), NULL);
    for (size_t i = 0; i < count; i++)
        g_strv_builder_add(builder, pt_oid_format(repo, &others[i], name));
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_auto(GStrv) lines = pt_git_lines(repo, PT_GIT_SEALED, (const char *const *)arguments, NULL, NULL);
    PtOid base = {0};
    if (lines && lines[0])
        pt_oid_parse(lines[0], strlen(lines[0]), &base);
    return base;
}

static bool count_from(const PtRepo *repo, const char *branch, PtChange *change, GError **error)
{
    /* A CI checkout has the remote's branches and none of its own. */
    g_autofree char *remote = g_strconcat("refs/remotes/origin/", branch, NULL);
    g_autoptr(GError) unknown = NULL;
    PtOid other;
    if (!pt_repo_resolve(repo, branch, &other, &unknown) && !pt_repo_resolve(repo, remote, &other, NULL)) {
        g_propagate_error(error, g_steal_pointer(&unknown));
        return false;
    }
    change->base = merge_base(repo, &change->tip, &other, 1);
    return !pt_oid_is_none(&change->base) ||
           pt_fail(error, PT_ERROR_NOT_FOUND, "the change shares no history with \"%s\"%s", branch,
                   repo->shallow->len ? " in this shallow clone: " PT_DEEPEN_ADVICE : "");
}

static bool count_from_parent(const PtRepo *repo, PtChange *change, GError **error)
{
    char tip[PT_OID_TEXT_SIZE];
    pt_oid_format(repo, &change->tip, tip);
    if (pt_repo_is_boundary(repo, &change->tip))
        return pt_fail(error, PT_ERROR_NOT_FOUND, "the clone is shallow and lacks the parent of %.12s: %s", tip,
                       PT_DEEPEN_ADVICE);
    g_autofree char *parents = g_strconcat(tip, "^@", NULL);
    g_auto(GStrv) lines = pt_git_lines(repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("rev-parse", parents), NULL, error);
    if (lines && lines[0])
        pt_oid_parse(lines[0], strlen(lines[0]), &change->base);
    return lines != NULL;
}

/* Where the tip left the default branch; no object if it is on it, or there is none. Any copy of that branch may be
 * stale, as a fork's is, so the latest point counts. */
static PtOid fork_point(const PtRepo *repo, const PtOid *tip)
{
    static const char *const places[] = {"remotes/origin", "remotes/upstream", "heads"};
    static const char *const names[] = {"HEAD", "main", "master", "trunk"};
    g_autoptr(GString) input = g_string_new(NULL);
    for (size_t place = 0; place < G_N_ELEMENTS(places); place++)
        for (size_t name = 0; name < G_N_ELEMENTS(names); name++)
            g_string_append_printf(input, "refs/%s/%s\n", places[place], names[name]);
    g_auto(GStrv) lines =
        pt_git_lines(repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("cat-file", "--batch-check=%(objectname)"), input, NULL);
    PtOid branches[G_N_ELEMENTS(places) * G_N_ELEMENTS(names)];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(branches) && lines && lines[i]; i++) {
        if (!pt_oid_parse(lines[i], strlen(lines[i]), &branches[count]))
            continue;
        bool remote = i < G_N_ELEMENTS(branches) - G_N_ELEMENTS(names);
        if (!pt_oid_equal(&branches[count], tip))
            count++;
        else if (remote || !count) /* else it has commits that are not pushed yet */
            return (PtOid){0};
    }
    PtOid base = count ? merge_base(repo, tip, branches, count) : *tip;
    return pt_oid_equal(&base, tip) ? (PtOid){0} : base;
}

/* No object unless `revision` is here, and comes before `tip`. */
static PtOid ancestor(const PtRepo *repo, const char *revision, const PtOid *tip)
{
    PtOid named;
    if (!pt_repo_resolve(repo, revision, &named, NULL) || pt_oid_equal(&named, tip))
        return (PtOid){0};
    PtOid base = merge_base(repo, tip, &named, 1);
    return pt_oid_equal(&base, &named) ? base : (PtOid){0};
}

static bool resolve_tip(const PtRepo *repo, const char *revision, PtChange *change, GError **error)
{
    if (!pt_repo_resolve(repo, revision && *revision ? revision : "HEAD", &change->tip, error))
        return false;
    return !pt_oid_is_none(&change->tip) ||
           pt_fail(error, PT_ERROR_NOT_FOUND, "the repository has no commits yet; make one first");
}

static bool find_commits(const PtRepo *repo, const PtChangeRequest *request, PtChange *change, GError **error)
{
    const char *revision = request->revision;
    const char *dots = revision && *revision != ':' ? strstr(revision, "..") : NULL;
    if (dots && request->base)
        return pt_fail(error, PT_ERROR_USAGE, "a range has its own base; leave out --base");
    if (!resolve_tip(repo, dots ? dots + strspn(dots, ".") : revision, change, error))
        return false;
    if (dots) {
        g_autofree char *from = dots == revision ? g_strdup("HEAD") : g_strndup(revision, (size_t)(dots - revision));
        return count_from(repo, from, change, error);
    }
    if (request->base)
        return count_from(repo, request->base, change, error);
    if (!revision)
        change->base = fork_point(repo, &change->tip);
    if (request->since && pt_oid_is_none(&change->base))
        change->base = ancestor(repo, request->since, &change->tip);
    return !pt_oid_is_none(&change->base) || count_from_parent(repo, change, error);
}

static bool find_uncommitted(const PtRepo *repo, PtChangeKind kind, PtChange *change, GError **error)
{
    if (!repo->top)
        return pt_fail(error, PT_ERROR_USAGE, "a bare repository has no staged or working changes; name a commit");
    *change = (PtChange){.kind = kind};
    if (!pt_repo_resolve(repo, "HEAD", &change->tip, error))
        return false;
    change->base = change->tip;
    return true;
}

/* Untracked files alone do not count: a build leaves those in any checkout. */
static bool has_tracked_changes(const PtRepo *repo, const PtChange *change, bool *changed, GError **error)
{
    g_autoptr(GPtrArray) deltas =
        pt_change_deltas(repo, change, (PtDeltaOptions){.no_renames = true, .tracked_only = true}, error);
    *changed = deltas && (deltas->len || pt_oid_is_none(&change->tip));
    return deltas != NULL;
}

bool pt_change_find(const PtRepo *repo, const PtChangeRequest *request, PtChange *change, GError **error)
{
    if ((request->revision != NULL) + request->staged + request->working > 1)
        return pt_fail(error, PT_ERROR_USAGE, "give only one of a revision, --staged and --working");
    if (request->staged || request->working)
        return find_uncommitted(repo, request->staged ? PT_CHANGE_STAGED : PT_CHANGE_WORKING, change, error) &&
               (!request->base || count_from(repo, request->base, change, error));

    bool changed = false;
    if (!request->revision && (!request->base || request->with_commits) && repo->top &&
        !(find_uncommitted(repo, PT_CHANGE_WORKING, change, error) &&
          has_tracked_changes(repo, change, &changed, error)))
        return false;
    if (changed && (!request->with_commits || pt_oid_is_none(&change->tip)))
        return true;
    *change = (PtChange){.kind = changed ? PT_CHANGE_WORKING : PT_CHANGE_COMMITS};
    return find_commits(repo, request, change, error);
}

GPtrArray *pt_change_paths(const PtRepo *repo, const PtChange *change, GError **error)
{
    g_autoptr(GPtrArray) deltas = pt_change_deltas(repo, change, (PtDeltaOptions){.no_renames = true}, error);
    if (!deltas)
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < deltas->len; i++)
        g_ptr_array_add(paths, g_strdup(((const PtFileDelta *)deltas->pdata[i])->after.path));
    return paths;
}

GPtrArray *pt_changed_paths(const char *folder, const PtChangeRequest *request, GError **error)
{
    g_autoptr(PtRepo) repo = pt_repo_open(folder, error);
    PtChange change;
    return repo && pt_change_find(repo, request, &change, error) ? pt_change_paths(repo, &change, error) : NULL;
}
