#include "providers/channels/channel.h"

#include "base/suggest.h"
#include "providers/secret.h"

static const PtChannelKind channels[] = {
    {.name = "comment", .send = pt_send_comment, .updates = true},
    {.name = "gerrit", .send = pt_send_gerrit},
    {.name = "annotations", .send = pt_send_annotations},
    {.name = "summary", .send = pt_send_summary},
    {.name = "slack", .send = pt_send_slack},
    {.name = "slack-author", .send = pt_send_slack_author},
    {.name = "mattermost", .send = pt_send_mattermost},
    {.name = "teams", .send = pt_send_teams},
    {.name = "webhook", .send = pt_send_webhook},
};

const PtChannelKind *pt_channel_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(channels); i++) {
        if (g_ascii_strcasecmp(channels[i].name, name) == 0)
            return &channels[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", channels[i].name);
    }
    /* The name is left out: it may be a secret address given by mistake. */
    g_autofree char *hint = pt_suggest_choice(name, names->str);
    pt_error_set(error, PT_ERROR_USAGE, "--notify takes %s%s", names->str, hint);
    return NULL;
}

static PtHttp *connect_briefly(const char *home, const char *credential, bool path_is_secret, GError **error)
{
    PtHttpOptions options = {home,          credential,      path_is_secret, .patience = 10,
                             .timeout = 10, .most_lost = 10, .tries = 4};
    return pt_http_new(&options, error);
}

PtHttp *pt_channel_connect(const char *home, const char *credential, GError **error)
{
    return connect_briefly(home, credential, false, error);
}

bool pt_channel_post_to_hook(const char *variable, json_t *message, GError **error)
{
    g_autoptr(json_t) body = message;
    g_autofree char *url = pt_secret_require(PT_NAMES(variable), error);
    g_autoptr(PtHttp) http = url ? connect_briefly(url, NULL, true, error) : NULL;
    return http && pt_http_call(http, &(PtHttpRequest){.method = "POST", .url = url, .json = body}, error);
}

bool pt_send_webhook(const PtDelivery *delivery, GError **error)
{
    return pt_channel_post_to_hook("PORTENT_WEBHOOK", json_incref(delivery->notice->document), error);
}
