/* Slack. Others' text stands only in rich text elements, which Slack does not parse. */
#include "providers/channels/channel.h"
#include "providers/secret.h"

#include <string.h>

enum {
    SECTION_BYTES = 2000,
    MAX_SECTIONS = 4,
};

static json_t *element(const char *text, const char *style)
{
    json_t *json = json_pack("{s:s, s:s}", "type", "text", "text", *text ? text : " ");
    if (style)
        json_object_set_new(json, "style", json_pack("{s:b}", style, true));
    return json;
}

static void add_part(json_t *parts, const char *type, json_t *elements)
{
    json_array_append_new(parts, json_pack("{s:s, s:o}", "type", type, "elements", elements));
}

static void add_link(json_t *elements, const char *url, const char *text)
{
    if (!url)
        return;
    json_array_append_new(elements, element(" ", NULL));
    json_array_append_new(elements, json_pack("{s:s, s:s, s:s}", "type", "link", "url", url, "text", text));
}

static json_t *verdict_elements(const PtNotice *notice)
{
    json_t *elements =
        json_pack("[o, o, o]", element(notice->job, "code"), element(" ", NULL), element(notice->headline, "bold"));
    add_link(elements, notice->page, "(details)");
    add_link(elements, notice->url, "(run)");
    if (notice->reason) {
        json_array_append_new(elements, element("\n", NULL));
        json_array_append_new(elements, element(notice->reason, NULL));
    }
    return elements;
}

static json_t *compose(const PtNotice *notice)
{
    json_t *parts = json_array();
    add_part(parts, "rich_text_section", verdict_elements(notice));
    for (guint i = 0; i < MIN(notice->sections->len, MAX_SECTIONS); i++) {
        const PtNoticeSection *section = notice->sections->pdata[i];
        g_autoptr(GString) lines = g_string_new(NULL);
        pt_notice_append_lines(section, "", SECTION_BYTES, lines);
        add_part(parts, "rich_text_section", json_pack("[o]", element(section->title, "bold")));
        if (lines->len)
            add_part(parts, "rich_text_preformatted", json_pack("[o]", element(g_strchomp(lines->str), NULL)));
    }
    /* What the desktop notification shows. */
    g_autoptr(GString) summary = g_string_new(notice->job);
    g_string_append_printf(summary, " %s", notice->headline);
    g_string_replace(summary, "&", "&amp;", 0);
    g_string_replace(summary, "<", "&lt;", 0);
    g_string_replace(summary, ">", "&gt;", 0);
    return json_pack("{s:s, s:b, s:b, s:b, s:[{s:s, s:o}]}", "text", summary->str, "mrkdwn", false, "unfurl_links",
                     false, "unfurl_media", false, "blocks", "type", "rich_text", "elements", parts);
}

bool pt_send_slack(const PtDelivery *delivery, GError **error)
{
    return pt_channel_post_to_hook("PORTENT_SLACK_WEBHOOK", compose(delivery->notice), error);
}

/* The Web API answers 200 with "ok": false. */
static json_t *call_api(PtHttp *http, const PtHttpRequest *request, GError **error)
{
    g_autoptr(json_t) reply = pt_http_json(http, request, error);
    if (!reply || json_is_true(json_object_get(reply, "ok")))
        return g_steal_pointer(&reply);
    const char *reason = pt_json_string_at(reply, "error");
    pt_error_set(error, PT_ERROR_UNAVAILABLE, "Slack answered \"%.60s\"", reason ? reason : "");
    return NULL;
}

bool pt_send_slack_author(const PtDelivery *delivery, GError **error)
{
    if (!delivery->author)
        return pt_fail(error, PT_ERROR_NOT_FOUND, "the commit's author is not known; give --author");
    g_autofree char *token = pt_secret_require(PT_NAMES("PORTENT_SLACK_TOKEN"), error);
    if (!token)
        return false;
    const char *api = pt_service_setting(PT_NAMES("PORTENT_SLACK_URL"));
    api = api ? api : "https://slack.com/api";
    g_autofree char *credential = pt_secret_bearer_header(token);
    g_autoptr(PtHttp) http = pt_channel_connect(api, credential, error);

    g_autofree char *address = g_uri_escape_string(delivery->author, NULL, FALSE);
    g_autofree char *look_up = g_strconcat(api, "/users.lookupByEmail?email=", address, NULL);
    g_autoptr(json_t) found = http ? call_api(http, &(PtHttpRequest){.url = look_up}, error) : NULL;
    if (!found)
        return false;

    g_autoptr(json_t) message = compose(delivery->notice);
    json_object_set(message, "channel", pt_json_at(found, "user.id"));
    g_autofree char *post = g_strconcat(api, "/chat.postMessage", NULL);
    g_autoptr(json_t) posted = call_api(http, &(PtHttpRequest){.method = "POST", .url = post, .json = message}, error);
    return posted;
}
