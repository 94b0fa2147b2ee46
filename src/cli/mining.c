#include "cli/mining.h"

#include "base/units.h"
#include "changes/origins/ranker.h"
#include "cli/team.h"
#include "cli/warn.h"
#include "git/trees.h"

enum {
    ROWS_FOR_PEOPLE = 20
};

static PtMining *open_repository(PtCall *call, const char *folder, const char *const *models, GError **error)
{
    g_autoptr(PtMining) mining = g_new0(PtMining, 1);
    PtMineOptions *options = &mining->options;
    *options = (PtMineOptions){.threads = pt_call_threads(call), .notify = pt_cli_warn_text};
    mining->fix_threshold = PT_FIX_THRESHOLD;
    if (!(mining->repo = pt_repo_open(folder, error)) || !pt_repo_resolve(mining->repo, "HEAD", &options->tip, error) ||
        !(options->fixes = pt_fix_model_load(models, error)) ||
        !(options->ranker = pt_origin_ranker_load(models, error)))
        return NULL;
    if (mining->repo->shallow->len)
        pt_cli_warn("the clone is shallow, so only its latest commits are known; for all of them, %s",
                    PT_DEEPEN_ADVICE);
    return g_steal_pointer(&mining);
}

PtMining *pt_call_mining_in(PtCall *call, const char *folder, GError **error)
{
    return open_repository(call, folder, NULL, error);
}

/* "./a/b/" and the absolute path of that folder both become "a/b"; the top becomes NULL. A bare "." is the
 * `current` folder, if the repository was found from there. */
static bool set_path(PtMining *mining, const char *given, bool current, GError **error)
{
    const char *top = mining->repo->top ? mining->repo->top : mining->repo->git_folder;
    bool here = current && given && (g_str_equal(given, ".") || g_str_equal(given, "./"));
    g_autofree char *full = here ? realpath(".", NULL) : g_canonicalize_filename(given ? given : ".", top),
                    *inside = g_build_filename(top, "/", NULL);
    if (!full || g_str_equal(full, top))
        return true;
    if (!g_str_has_prefix(full, inside))
        return pt_fail(error, PT_ERROR_USAGE, "--path %s is outside the repository; name it from the top", given);
    mining->options.path = mining->path = g_strdup(full + strlen(inside));
    return pt_repo_check_path(mining->repo, &mining->options.tip, mining->path, error);
}

PtMining *pt_call_mining_unstored(PtCall *call, GError **error)
{
    return pt_call_mining_unstored_in(call, pt_call_text(call, "repo"), error);
}

PtMining *pt_call_mining_unstored_in(PtCall *call, const char *folder, GError **error)
{
    g_autoptr(PtMining) mining = open_repository(call, folder, pt_call_list(call, "model"), error);
    if (!mining || !set_path(mining, pt_call_text(call, "path"), !folder && mining->repo->top, error))
        return NULL;
    if (!pt_call_share(call, "threshold", &mining->fix_threshold, error))
        return NULL;
    if (mining->fix_threshold == 0) {
        pt_error_set(error, PT_ERROR_USAGE, "--threshold is a probability above 0, such as 0.7");
        return NULL;
    }
    return g_steal_pointer(&mining);
}

PtMining *pt_call_mining(PtCall *call, GError **error)
{
    g_autoptr(PtMining) mining = pt_call_mining_unstored(call, error);
    if (!mining)
        return NULL;
    const char *folder = pt_call_text(call, "repo");
    g_autofree char *own_store = folder && mining->repo->top && !pt_call_given(call, "store")
                                     ? g_build_filename(mining->repo->top, ".portent", "store.db", NULL)
                                     : NULL;
    mining->options.project = pt_call_context(call)->project;
    g_autofree char *scope = pt_mine_scope(mining->repo, &mining->options);
    mining->options.store =
        own_store && !pt_call_server(call)
            ? pt_store_open(own_store, PT_STORE_CREATE, error)
            : pt_call_open_store(call, PT_STORE_CREATE, &(PtNeeds){PT_NEED_COMMITS, .scope = scope}, error);
    return mining->options.store ? g_steal_pointer(&mining) : NULL;
}

void pt_mining_free(PtMining *mining)
{
    if (!mining)
        return;
    g_clear_pointer(&mining->options.store, pt_store_free);
    g_clear_pointer(&mining->options.fixes, pt_fix_model_free);
    pt_origin_ranker_free(mining->options.ranker);
    pt_repo_free(mining->repo);
    g_free(mining->path);
    g_free(mining);
}

PtHistoryReport pt_call_history_report(const PtCall *call, const PtMining *mining, const PtMined *mined)
{
    bool brief = pt_call_format(call) == PT_FORMAT_TEXT && !pt_call_given(call, "limit");
    return (PtHistoryReport){mining->repo, mined, mining->fix_threshold,
                             .limit = brief ? ROWS_FOR_PEOPLE : (size_t)pt_call_integer(call, "limit")};
}
