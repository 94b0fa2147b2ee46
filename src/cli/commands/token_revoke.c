#include "cli/storage.h"
#include "server/tokens.h"

static const PtOption options[] = {PT_SERVER_STORE_OPTION, {0}};

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtStore) store = pt_store_open(pt_call_store_path(call), PT_STORE_UPDATE, error);
    return store && pt_token_revoke(store, pt_call_arguments(call)[0], error);
}

const PtCommand pt_command_token_revoke = {
    .name = "token revoke",
    .arguments = "NAME",
    .summary = "End a token",
    .description = "Running servers refuse it within a second. They still need tokens after the last is revoked.",
    .topic = PT_TOPIC_TEAM,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
