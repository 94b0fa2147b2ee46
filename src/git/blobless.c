#include "git/blobless.h"

#include "git/process.h"

static GHashTable *blobs_of(const GPtrArray *deltas)
{
    GHashTable *blobs = g_hash_table_new(pt_oid_hash, pt_oid_equal);
    for (guint i = 0; i < deltas->len; i++) {
        PtFileDelta *delta = deltas->pdata[i];
        g_hash_table_add(blobs, &delta->after.blob);
        for (uint32_t parent = 0; parent < delta->n_before; parent++)
            g_hash_table_add(blobs, &delta->before[parent].blob);
    }
    return blobs;
}

static GString *list_missing(const PtRepo *repo, const PtOid *commits, size_t count, GHashTable *wanted, GError **error)
{
    g_autoptr(GString) input = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        char name[PT_OID_TEXT_SIZE];
        pt_oid_format(repo, &commits[i], name);
        if (!pt_oid_is_none(&commits[i]))
            g_string_append_printf(input, "%s\n%s^@\n", name, name);
    }
    g_autoptr(PtGit) git = pt_git_start(
        repo, PT_GIT_SEALED,
        PT_GIT_ARGUMENTS("rev-list", "--objects", "--quiet", "--missing=print", "--no-walk", "--stdin"), input, error);
    if (!git)
        return NULL;
    g_autoptr(GString) missing = g_string_new(NULL);
    PtOid blob;
    for (const char *line; (line = pt_git_read_until(git, '\n'));)
        if (*line == '?' && pt_oid_parse(line + 1, strlen(line + 1), &blob) && g_hash_table_remove(wanted, &blob))
            pt_oid_append(missing, repo, &blob, '\n');
    return pt_git_finish(git, true, error) ? g_steal_pointer(&missing) : NULL;
}

static char *promisor_remote(const PtRepo *repo)
{
    g_auto(GStrv) keys = pt_git_lines(
        repo, PT_GIT_SEALED,
        PT_GIT_ARGUMENTS("config", "--name-only", "--get-regexp", "^remote\\..+\\.promisor$", "true"), NULL, NULL);
    if (!keys || !keys[0])
        return g_strdup("origin");
    const char *name = keys[0] + strlen("remote.");
    return g_strndup(name, strlen(name) - strlen(".promisor"));
}

bool pt_repo_fetch_contents(const PtRepo *repo, const PtOid *commits, size_t count, const GPtrArray *deltas,
                            void (*notify)(const char *notice), GError **error)
{
    g_autoptr(GHashTable) wanted = blobs_of(deltas);
    g_autoptr(GString) missing = list_missing(repo, commits, count, wanted, error);
    if (!missing || !missing->len)
        return missing != NULL;

    g_autofree char *remote = promisor_remote(repo);
    g_autofree char *notice = g_strdup_printf("the clone is blobless: fetching %zu file versions from %s",
                                              missing->len / (2 * repo->oid_size + 1), remote);
    if (notify)
        notify(notice);
    g_auto(GStrv) said = pt_git_lines(repo, PT_GIT_AS_USER,
                                      PT_GIT_ARGUMENTS("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet",
                                                       "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no",
                                                       "--filter=blob:none", "--stdin", "--", remote),
                                      missing, error);
    if (!said)
        g_prefix_error(error, "cannot fetch the files that this blobless clone lacks; clone without --filter: ");
    return said != NULL;
}
