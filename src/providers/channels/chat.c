/* Mattermost and Teams. */
#include "providers/channels/channel.h"
#include "providers/notice/markdown.h"

enum {
    MATTERMOST_BYTES = 6000,
    /* With every byte doubled by JSON's escapes, a card stays under the 21 KB that Teams is seen to take. */
    TEAMS_SECTION_BYTES = 1500,
    TEAMS_SECTIONS = 4,
};

bool pt_send_mattermost(const PtDelivery *delivery, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    pt_notice_render_markdown(delivery->notice, PT_MARKDOWN_CHAT, MATTERMOST_BYTES, text);
    return pt_channel_post_to_hook("PORTENT_MATTERMOST_WEBHOOK", json_pack("{s:s}", "text", text->str), error);
}

/* Unlike a TextBlock, a TextRun is not read as Markdown. */
static void add_run(json_t *body, const char *text, const char *property, const char *value)
{
    json_array_append_new(body, json_pack("{s:s, s:s, s:[{s:s, s:s, s:s}]}", "type", "RichTextBlock", "spacing",
                                          "Small", "inlines", "type", "TextRun", "text", text, property, value));
}

static void add_button(json_t *card, const char *url, const char *title)
{
    if (!url)
        return;
    if (!json_object_get(card, "actions"))
        json_object_set_new(card, "actions", json_array());
    json_array_append_new(json_object_get(card, "actions"),
                          json_pack("{s:s, s:s, s:s}", "type", "Action.OpenUrl", "title", title, "url", url));
}

bool pt_send_teams(const PtDelivery *delivery, GError **error)
{
    const PtNotice *notice = delivery->notice;
    json_t *body = json_array();
    g_autofree char *verdict = g_strconcat(notice->job, " ", notice->headline, NULL);
    add_run(body, verdict, "weight", "Bolder");
    if (notice->reason)
        add_run(body, notice->reason, "weight", "Default");
    for (guint i = 0; i < MIN(notice->sections->len, TEAMS_SECTIONS); i++) {
        const PtNoticeSection *section = notice->sections->pdata[i];
        g_autoptr(GString) lines = g_string_new(NULL);
        pt_notice_append_lines(section, "", TEAMS_SECTION_BYTES, lines);
        add_run(body, section->title, "weight", "Bolder");
        if (lines->len)
            add_run(body, g_strchomp(lines->str), "fontType", "Monospace");
    }
    json_t *card = json_pack("{s:s, s:s, s:{s:s}, s:o}", "type", "AdaptiveCard", "version", "1.2", "msteams", "width",
                             "Full", "body", body);
    add_button(card, notice->page, "See the details");
    add_button(card, notice->url, "Open the run");
    return pt_channel_post_to_hook("PORTENT_TEAMS_WEBHOOK",
                                   json_pack("{s:s, s:[{s:s, s:o}]}", "type", "message", "attachments", "contentType",
                                             "application/vnd.microsoft.card.adaptive", "content", card),
                                   error);
}
