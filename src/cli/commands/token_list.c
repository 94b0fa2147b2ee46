#include "cli/storage.h"
#include "server/tokens.h"

static const PtOption options[] = {PT_SERVER_STORE_OPTION, {0}};

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtStore) store = pt_store_open(pt_call_store_path(call), PT_STORE_READ, error);
    g_autoptr(GPtrArray) tokens = store ? pt_tokens_load(store, error) : NULL;
    if (!tokens)
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_table(out, "tokens", PT_NAMES("name", "access", "projects", "created", "revoked"));
    for (guint i = 0; i < tokens->len; i++) {
        const PtToken *token = tokens->pdata[i];
        pt_output_text(out, token->name);
        pt_output_text(out, PT_NAMES("read", "write", "branches")[token->right]);
        pt_output_json(out, pt_json_texts(token->projects));
        pt_output_date(out, (double)token->created_at);
        if (token->revoked_at)
            pt_output_date(out, (double)token->revoked_at);
        else
            pt_output_missing(out);
    }
    if (tokens->len == 0)
        pt_output_note(out, "There are no tokens. portent token create makes one.");
    return pt_output_finish(out, error);
}

const PtCommand pt_command_token_list = {
    .name = "token list",
    .summary = "List the server's tokens, of every project",
    .topic = PT_TOPIC_TEAM,
    .takes = PT_TAKES_FORMAT,
    .options = options,
    .run = run,
};
