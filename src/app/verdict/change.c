#include "app/verdict/change.h"

#include "base/checkout.h"
#include "git/change.h"
#include "git/process.h"

#include <string.h>

static char *find_author(const PtRepo *repo, const PtOid *commit)
{
    /* A pull request is tested as a merge that the forge wrote; the person is on its second parent. */
    char name[PT_OID_TEXT_SIZE];
    g_auto(GStrv) lines = pt_git_lines(
        repo, PT_GIT_SEALED,
        PT_GIT_ARGUMENTS("rev-list", "-1", "--no-commit-header", "--format=%ae%n%P", pt_oid_format(repo, commit, name)),
        NULL, NULL);
    if (!lines || !lines[0])
        return NULL;
    const char *second = lines[1] ? strchr(lines[1], ' ') : NULL;
    PtOid parent;
    if (second && pt_oid_parse(second + 1, strcspn(second + 1, " "), &parent))
        return find_author(repo, &parent);
    return *lines[0] ? g_strdup(lines[0]) : NULL;
}

void pt_verdict_change_find(PtVerdictChange *change, const PtRun *run, const PtVerdictOptions *options)
{
    change->top = pt_checkout_find_top(options->folder);
    g_autoptr(PtRepo) repo = run->commit ? pt_repo_open(options->folder, NULL) : NULL;
    PtOid commit, head;
    if (!repo || !pt_repo_resolve(repo, run->commit, &commit, NULL))
        return;
    change->author = find_author(repo, &commit);

    /* In CI the job's own files are not part of the change; at a desk, what is not yet committed is. */
    PtChangeRequest request = {.revision = run->commit};
    PtChange found;
    if (!run->name && pt_repo_resolve(repo, "HEAD", &head, NULL) && pt_oid_equal(&head, &commit))
        request.revision = NULL;
    if (pt_change_find(repo, &request, &found, NULL) && !(request.revision && pt_repo_is_boundary(repo, &commit)))
        change->changed = pt_change_paths(repo, &found, NULL);
}

void pt_verdict_change_clear(PtVerdictChange *change)
{
    g_free(change->top);
    g_free(change->author);
    g_clear_pointer(&change->changed, g_ptr_array_unref);
}

static const char *find_changed_ending_with(const PtVerdictChange *change, const char *path)
{
    g_autofree char *ending = g_strconcat("/", path, NULL);
    for (guint i = 0; change->changed && i < change->changed->len; i++)
        if (g_str_has_suffix(change->changed->pdata[i], ending))
            return change->changed->pdata[i];
    return NULL;
}

char *pt_verdict_locate(const PtVerdictChange *change, const char *logged_path)
{
    if (!logged_path)
        return NULL;
    g_autofree char *slashed = g_strdelimit(g_strdup(logged_path), "\\", '/');
    g_autofree char *path = g_canonicalize_filename(slashed, "/"); /* also drops a build folder's ../ */

    /* The job may have run in another folder, so leading folders go until the rest is a file here. */
    for (const char *slash = path; slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *here = g_build_filename(change->top, slash, NULL);
        if (g_file_test(here, G_FILE_TEST_IS_REGULAR))
            return g_strdup(slash + 1);
    }
    return g_strdup(find_changed_ending_with(change, path + 1));
}
