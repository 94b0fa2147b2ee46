#include "app/team/client.h"

#include "providers/secret.h"

#include <string.h>

enum {
    PATIENT_TRIES = 3,
    PATIENT_SECONDS = 600
};

struct PtClient {
    PtHttp *http;
    char *address, *project;
};

char *pt_client_address(const char *url, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(url));
    g_autoptr(GUri) uri = g_uri_parse(trimmed, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    if (!pt_http_same_origin(trimmed, trimmed) || g_uri_get_userinfo(uri) || g_uri_get_query(uri)) {
        pt_error_set(error, PT_ERROR_USAGE,
                     "the server's address must start with https:// or http://, and hold no password or query");
        return NULL;
    }
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    int port = g_uri_get_port(uri), usual = g_str_equal(g_uri_get_scheme(uri), "https") ? 443 : 80;
    char *address = g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL, host, port == usual ? -1 : port,
                               g_uri_get_path(uri), NULL, NULL);
    while (g_str_has_suffix(address, "/"))
        address[strlen(address) - 1] = '\0';
    return address;
}

PtClient *pt_client_new(const char *url, const char *project, double seconds, GError **error)
{
    g_autoptr(PtClient) client = g_new0(PtClient, 1);
    g_autofree char *token = NULL;
    if (!(client->address = pt_client_address(url, error)) || !pt_secret_find(PT_NAMES("PORTENT_TOKEN"), &token, error))
        return NULL;
    g_autofree char *credential = pt_secret_bearer_header(token);
    client->project = g_uri_escape_string(project, NULL, FALSE);
    client->http = pt_http_new(&(PtHttpOptions){.home = client->address,
                                                .credential = credential,
                                                .timeout = seconds > 0 ? seconds : PATIENT_SECONDS,
                                                .tries = seconds > 0 ? 1 : PATIENT_TRIES},
                               error);
    return client->http ? g_steal_pointer(&client) : NULL;
}

void pt_client_free(PtClient *client)
{
    if (!client)
        return;
    pt_http_free(client->http);
    g_free(client->address);
    g_free(client->project);
    g_free(client);
}

static void describe_refusal(const PtHttpReply *reply, const GError *plain, GError **error)
{
    g_autoptr(json_t) body = json_loadb(reply->body->str, reply->body->len, 0, NULL);
    const char *words = pt_json_string_at(body, "error");
    PtErrorCode code = reply->status == 413 ? PT_ERROR_LIMIT : (PtErrorCode)plain->code;
    if (reply->status == 400 || reply->status == 409 || reply->status == 422)
        code = PT_ERROR_INPUT;
    if (words)
        pt_error_set(error, code, "%s: %.400s", reply->request, words);
    else
        pt_error_set(error, code, "%s", plain->message);
}

PtHttpReply *pt_client_send(PtClient *client, const PtHttpRequest *request, GError **error)
{
    g_autofree char *url = g_strdup_printf("%s/api/v1/%s%cproject=%s", client->address, request->url,
                                           strchr(request->url, '?') ? '&' : '?', client->project);
    PtHttpRequest addressed = *request;
    addressed.url = url;
    addressed.method = request->method ? request->method : "GET"; /* which keeps it from redirects to other hosts */
    g_autoptr(PtHttpReply) reply = pt_http_send(client->http, &addressed, error);
    g_autoptr(GError) refusal = NULL;
    if (!reply || pt_http_reply_check(reply, &refusal))
        return g_steal_pointer(&reply);
    describe_refusal(reply, refusal, error);
    return NULL;
}
