#include "app/verdict/change.h"

#include "base/checkout.h"
#include "git/change.h"
#include "git/process.h"

#include <string.h>

typedef enum {
    FACT_AUTHOR,
    FACT_PARENTS,
    FACT_SUBJECT,
    FACT_COUNT
} Fact;

static GStrv read_commit(const PtRepo *repo, const char *name)
{
    g_auto(GStrv) facts = pt_git_lines(
        repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("rev-list", "-1", "--no-commit-header", "--format=%ae%n%P.%n%s.", name),
        NULL, NULL);
    return facts && g_strv_length(facts) == FACT_COUNT ? g_steal_pointer(&facts) : NULL;
}

/* GitHub tests a pull request as a merge of its head into its base. */
static bool is_trial_merge(GStrv facts)
{
    return g_regex_match_simple("^Merge [0-9a-f]{40,} into [0-9a-f]{40,}\\.$", facts[FACT_SUBJECT], G_REGEX_RAW, 0);
}

/* A merge that brings a change in speaks for its second parent. One that brings a branch up to date does not: that
 * parent is somebody else's. */
static char *find_author(const PtRepo *repo, const PtRun *run, GStrv facts)
{
    bool brings_change = strchr(facts[FACT_PARENTS], ' ') && (!*run->lineage || is_trial_merge(facts));
    g_auto(GStrv) parents = g_strsplit_set(facts[FACT_PARENTS], " .", -1);
    g_auto(GStrv) head = brings_change ? read_commit(repo, parents[1]) : NULL;
    const char *address = (head ? head : facts)[FACT_AUTHOR];
    return *address ? g_strdup(address) : NULL;
}

/* All of a branch's commits, from where it left its target. */
static bool find_branch(const PtRepo *repo, const PtRun *run, const PtRunContext *context, PtChange *found)
{
    bool is_own = run->name && g_strcmp0(run->name, context->run) == 0;
    const char *stated = is_own ? g_getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA") : NULL;
    g_autofree char *remote = context->default_branch ? g_strconcat("origin/", context->default_branch, NULL) : NULL;
    const char *bases[] = {stated, remote, context->default_branch, "origin/main", "origin/master", "main", "master"};
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++)
        if (bases[i] && *bases[i] &&
            pt_change_find(repo, &(PtChangeRequest){.revision = run->commit, .base = bases[i]}, found, NULL))
            return !pt_oid_equal(&found->base, &found->tip);
    return false;
}

static bool find_extent(const PtRepo *repo, const PtRun *run, const PtRunContext *context, GStrv facts, PtChange *found)
{
    /* In CI the job's own files are not part of the change; at a desk, what is not yet committed is. */
    PtOid commit, head;
    if (!run->name && pt_repo_resolve(repo, run->commit, &commit, NULL) && pt_repo_resolve(repo, "HEAD", &head, NULL) &&
        pt_oid_equal(&head, &commit))
        return pt_change_find(repo, &(PtChangeRequest){0}, found, NULL);
    if (*run->lineage && !is_trial_merge(facts) && find_branch(repo, run, context, found))
        return true;
    /* Against its first parent, a branch's merge shows what others changed. */
    if (*run->lineage && !is_trial_merge(facts) && strchr(facts[FACT_PARENTS], ' '))
        return false;
    return pt_change_find(repo, &(PtChangeRequest){.revision = run->commit}, found, NULL);
}

void pt_verdict_change_find(PtVerdictChange *change, const PtRun *run, const PtVerdictOptions *options)
{
    if (!options->folder)
        return;
    change->top = pt_checkout_find_top(options->folder);
    g_autoptr(PtRepo) repo = run->commit ? pt_repo_open(options->folder, NULL) : NULL;
    PtOid commit;
    char name[PT_OID_TEXT_SIZE];
    if (!repo || !pt_repo_resolve(repo, run->commit, &commit, NULL))
        return;
    g_auto(GStrv) facts = read_commit(repo, pt_oid_format(repo, &commit, name));
    if (!facts)
        return;
    change->author = find_author(repo, run, facts);
    if (is_trial_merge(facts)) { /* its subject names both parents, also in a clone that lacks them */
        g_auto(GStrv) words = g_strsplit_set(facts[FACT_SUBJECT], " .", -1);
        change->head = g_strdup(words[1]);
        change->base = g_strdup(words[3]);
    }
    PtChange found;
    if (!find_extent(repo, run, options->context, facts, &found))
        return;
    change->uncommitted = found.kind != PT_CHANGE_COMMITS;
    change->changed = pt_change_paths(repo, &found, NULL);
    if (!change->base && !pt_oid_is_none(&found.base))
        change->base = g_strdup(pt_oid_format(repo, &found.base, name));
}

void pt_verdict_change_clear(PtVerdictChange *change)
{
    g_free(change->top);
    g_free(change->author);
    g_free(change->base);
    g_free(change->head);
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

    /* A dependency's file may share its name with one of the project's. */
    if (g_regex_match_simple("/(?:(?:site|dist)-packages|node_modules|pkg/mod|\\.cargo|gems)/|^/usr/(?:include|lib)/",
                             path, G_REGEX_RAW, 0))
        return NULL;

    /* The job may have run in another folder, so leading folders go until the rest is a file here. */
    for (const char *slash = path; slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *here = change->top ? g_build_filename(change->top, slash, NULL) : NULL;
        if (here ? g_file_test(here, G_FILE_TEST_IS_REGULAR)
                 : change->changed && g_ptr_array_find_with_equal_func(change->changed, slash + 1, g_str_equal, NULL))
            return g_strdup(slash + 1);
    }
    return g_strdup(find_changed_ending_with(change, path + 1));
}
