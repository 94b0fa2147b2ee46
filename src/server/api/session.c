/* Signing in a browser. EventSource cannot send a header, so the token rides in a cookie that scripts cannot read. */
#include "server/core/core.h"

enum {
    COOKIE_SECONDS = 30 * 24 * 3600
};

static json_t *describe(const PtToken *token, bool required)
{
    json_t *grants = json_array();
    for (guint i = 0; token && i < token->projects->len; i++)
        json_array_append_new(grants, json_pack("{so sb}", "project", pt_json_text(token->projects->pdata[i]), "write",
                                                token->right == PT_RIGHT_WRITE));
    if (!required)
        json_array_append_new(grants, json_pack("{ss sb}", "project", PT_ALL_PROJECTS, "write", true));
    return json_pack("{sb sb so so}", "required", required, "signed_in", token != NULL, "name",
                     pt_json_text(token ? token->name : NULL), "grants", grants);
}

/* With no Path it belongs to the folder of this address, so it also works under a proxy's prefix. */
static void set_cookie(PtRequest *request, const char *value, int seconds)
{
    const char *origin = pt_request_header(request, "Origin");
    bool secure = g_str_has_prefix(origin ? origin : pt_server_url(request->server), "https:");
    g_autofree char *cookie = g_strdup_printf(PT_SESSION_COOKIE "=%s; Max-Age=%d; HttpOnly; SameSite=Strict%s", value,
                                              seconds, secure ? "; Secure" : "");
    pt_reply_add_header(request, "Set-Cookie", cookie);
}

static bool show_session(PtRequest *request, G_GNUC_UNUSED GError **error)
{
    return pt_reply_json(request, 200, describe(request->token, !request->open));
}

/* It asks the store itself, which knows a token that was made a moment ago. */
static bool sign_in(PtRequest *request, GError **error)
{
    g_autoptr(json_t) body = pt_request_json(request, error);
    if (!body)
        return false;
    g_autofree char *secret = g_strdup(pt_json_string_at(body, "token"));
    if (!secret)
        return pt_fail(error, PT_ERROR_INPUT, "the body needs a token, as text");
    g_autofree char *hash = pt_token_hash(g_strstrip(secret));
    g_autoptr(GPtrArray) tokens = pt_tokens_load(pt_request_store(request), error);
    if (!tokens)
        return false;
    for (guint i = 0; i < tokens->len; i++) {
        const PtToken *token = tokens->pdata[i];
        if (!token->revoked_at && g_str_equal(token->hash, hash)) {
            set_cookie(request, secret, COOKIE_SECONDS);
            return pt_reply_json(request, 200, describe(token, true));
        }
    }
    return pt_reply_refusal(request, 401, "the token is unknown or revoked; portent token create makes another");
}

static bool sign_out(PtRequest *request, G_GNUC_UNUSED GError **error)
{
    set_cookie(request, "", 0);
    return pt_reply_json(request, 200, describe(NULL, !request->open));
}

static const PtRoute routes[] = {
    {"GET", "/api/v1/session", PT_ACCESS_PUBLIC, PT_LANE_NETWORK, .handle = show_session},
    {"POST", "/api/v1/session", PT_ACCESS_PUBLIC, .max_body = 1024, .handle = sign_in},
    {"DELETE", "/api/v1/session", PT_ACCESS_PUBLIC, PT_LANE_NETWORK, .handle = sign_out},
    {0},
};

const PtApi pt_api_session = {.routes = routes};
