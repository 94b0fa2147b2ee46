#include "app/verdict/delivery.h"

#include "app/team/team.h"
#include "app/verdict/claims.h"
#include "base/text.h"

#define DELIVERY_KEY(run, channel) PT_TEXT((run)->project), PT_TEXT((run)->id), PT_TEXT((channel)->name)

typedef struct {
    PtStore *store;
    const PtRun *run;
    PtDelivery delivery;
    GString *troubles;
} Courier;

GPtrArray *pt_delivery_channels(const char *const *names, GError **error)
{
    GPtrArray *channels = g_ptr_array_new();
    g_autofree char *joined = g_strjoinv(",", (char **)names);
    g_auto(GStrv) each = g_strsplit_set(joined, ",; ", -1);
    for (char **name = each; *name; name++) {
        const PtChannelKind *channel = **name ? pt_channel_find(*name, *error ? NULL : error) : NULL;
        if (channel && !g_ptr_array_find(channels, channel, NULL))
            g_ptr_array_add(channels, (gpointer)channel);
    }
    return channels;
}

bool pt_delivery_is_news(const PtChannelKind *channel, const PtNotice *notice, PtNoticeState sent)
{
    if (notice->state == PT_NOTICE_RUNNING)
        return false;
    return channel->updates || (notice->state != sent && (pt_notice_is_bad(notice) || sent != PT_NOTICE_RUNNING));
}

static bool is_news(const Courier *courier, const PtChannelKind *channel)
{
    int64_t sent = PT_NOTICE_RUNNING;
    pt_store_select_int(courier->store,
                        "SELECT state FROM deliveries WHERE project = ?1 AND run_id = ?2 AND channel = ?3",
                        PT_VALUES(DELIVERY_KEY(courier->run, channel)), &sent, NULL);
    return pt_delivery_is_news(channel, courier->delivery.notice, (PtNoticeState)sent);
}

/* Returns whether the message is this process's to send. In doubt it is: twice is better than never. */
static bool settle_claim(const Courier *courier, const PtChannelKind *channel, bool release)
{
    PtClaim claim = {courier->run->project, courier->run->id, channel->name, (int)courier->delivery.notice->state};
    g_autoptr(json_t) question = json_pack("{ss ss si sb}", "run", claim.run_id, "channel", claim.channel, "state",
                                           claim.state, "release", release);
    g_autoptr(json_t) answer = pt_team_ask(courier->store, "sync/claim", question);
    if (answer)
        return !json_is_false(json_object_get(answer, "granted"));
    bool granted = false;
    return release ? pt_claim_release(courier->store, &claim, NULL)
                   : !pt_claim_take(courier->store, &claim, &granted, NULL) || granted;
}

static bool send_once(Courier *courier, const PtChannelKind *channel, GError **error)
{
    if (!is_news(courier, channel) || (!channel->updates && !settle_claim(courier, channel, false)))
        return true;
    if (!channel->send(&courier->delivery, error)) {
        if (!channel->updates)
            settle_claim(courier, channel, true);
        return false;
    }
    /* A store that cannot be written costs at worst a repeated message. */
    pt_store_execute(courier->store,
                     "INSERT INTO deliveries (project, run_id, channel, state) VALUES (?1, ?2, ?3, ?4) "
                     "ON CONFLICT (project, run_id, channel) DO UPDATE SET state = excluded.state",
                     PT_VALUES(DELIVERY_KEY(courier->run, channel), PT_INT(courier->delivery.notice->state)), NULL);
    return true;
}

static void note_trouble(const Courier *courier, const PtChannelKind *channel, const GError *error, const char *remedy)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_autofree char *message = pt_redact(redactor, error->message, -1);
    g_string_append_printf(courier->troubles, "portent: nothing was sent to %s: ", channel->name);
    pt_text_append_safe(courier->troubles, message, -1, 0);
    g_string_append_printf(courier->troubles, "%s\n", remedy);
}

static void send_or_fall_back(Courier *courier, const PtChannelKind *channel)
{
    g_autoptr(GError) error = NULL;
    if (send_once(courier, channel, &error))
        return;
    /* A fork's request has no token, or one that cannot write. */
    bool falls_back = channel->updates && g_getenv("GITHUB_ACTIONS");
    if (falls_back) {
        send_once(courier, pt_channel_find("annotations", NULL), NULL);
        send_once(courier, pt_channel_find("summary", NULL), NULL);
    }
    if (!falls_back || pt_notice_is_bad(courier->delivery.notice))
        note_trouble(courier, channel, error, falls_back ? "; the job's page has the verdict" : "");
}

void pt_verdict_deliver(PtStore *store, const PtVerdict *verdict, const PtDeliveryPlan *plan, GString *printed,
                        GString *troubles)
{
    g_autoptr(PtNotice) notice = pt_verdict_to_notice(verdict);
    const char *author = plan->author ? plan->author : verdict->change.author;
    Courier courier = {store, verdict->run, {notice, author, plan->repost, printed}, troubles};
    /* The comment takes longest, so it goes last. */
    for (int updates = 0; updates < 2; updates++)
        for (guint i = 0; i < plan->channels->len; i++)
            if (((const PtChannelKind *)plan->channels->pdata[i])->updates == updates)
                send_or_fall_back(&courier, plan->channels->pdata[i]);
}
