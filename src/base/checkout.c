#include "base/checkout.h"

#include <string.h>

/* The file's text without surrounding white space, or NULL. */
static char *read_stripped(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

static char *copy_after(const char *text, const char *prefix)
{
    return text && g_str_has_prefix(text, prefix) ? g_strdup(text + strlen(prefix)) : NULL;
}

static char *copy_hash(const char *text)
{
    size_t length = text ? strspn(text, "0123456789abcdef") : 0;
    return length == 40 || length == 64 ? g_strndup(text, length) : NULL;
}

/* In a worktree or a submodule, .git is a file that names the real folder. */
static char *find_git_folder(const char *top)
{
    g_autofree char *link = read_stripped(top, ".git");
    g_autofree char *target = copy_after(link, "gitdir: ");
    return g_canonicalize_filename(target ? target : ".git", top);
}

static char *find_branch_commit(const char *common_folder, const char *branch)
{
    g_autofree char *name = g_strconcat("refs/heads/", branch, NULL);
    g_autofree char *loose = read_stripped(common_folder, name);
    if (loose)
        return copy_hash(loose);

    g_autofree char *packed = read_stripped(common_folder, "packed-refs");
    size_t length = strlen(name);
    for (const char *at = packed ? strstr(packed, name) : NULL; at; at = strstr(at + 1, name)) {
        if (at == packed || at[-1] != ' ' || (at[length] != '\n' && at[length] != '\0'))
            continue;
        const char *line_end = memrchr(packed, '\n', (size_t)(at - packed));
        return copy_hash(line_end ? line_end + 1 : packed);
    }
    return NULL;
}

static bool is_top(const char *folder)
{
    g_autofree char *marker = g_build_filename(folder, ".git", NULL);
    return g_file_test(marker, G_FILE_TEST_EXISTS);
}

char *pt_checkout_find_top(const char *folder)
{
    char *candidate = g_strdup(folder);
    for (;;) {
        if (is_top(candidate))
            return candidate;
        g_autofree char *child = candidate;
        g_autofree char *parent = g_path_get_dirname(child);
        if (g_str_equal(parent, child))
            return g_strdup(folder);
        candidate = g_steal_pointer(&parent);
    }
}

bool pt_is_in_checkout(const char *folder)
{
    g_autofree char *top = pt_checkout_find_top(folder);
    return is_top(top);
}

PtCheckout *pt_checkout_new(const char *folder)
{
    PtCheckout *checkout = g_new0(PtCheckout, 1);
    checkout->top = pt_checkout_find_top(folder);

    g_autofree char *git_folder = find_git_folder(checkout->top);
    g_autofree char *common = read_stripped(git_folder, "commondir");
    g_autofree char *common_folder = g_canonicalize_filename(common ? common : ".", git_folder);
    g_autofree char *head = read_stripped(git_folder, "HEAD");
    g_autofree char *origin_head = read_stripped(common_folder, "refs/remotes/origin/HEAD");

    /* A repository that keeps its refs in reftables leaves this name in HEAD. */
    if (g_strcmp0(head, "ref: refs/heads/.invalid") != 0)
        checkout->branch = copy_after(head, "ref: refs/heads/");
    checkout->default_branch = copy_after(origin_head, "ref: refs/remotes/origin/");
    checkout->commit = checkout->branch ? find_branch_commit(common_folder, checkout->branch) : copy_hash(head);
    return checkout;
}

void pt_checkout_free(PtCheckout *checkout)
{
    if (!checkout)
        return;
    g_free(checkout->top);
    g_free(checkout->branch);
    g_free(checkout->default_branch);
    g_free(checkout->commit);
    g_free(checkout);
}
