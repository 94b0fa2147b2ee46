/* Sends a verdict to the user's channels. A message goes out once for a warning and once for a failure; any other
 * outcome is sent only to correct one of those. */
#pragma once

#include "app/verdict/verdict.h"
#include "providers/channels/channel.h"

typedef struct {
    GPtrArray *channels; /* PtChannelKind */
    const char *author;  /* in place of the commit's; or NULL */
    bool repost;
} PtDeliveryPlan;

/* Each of the NULL-terminated `names` may hold several, split by commas. The result holds those that exist even where
 * `error` is set. */
GPtrArray *pt_delivery_channels(const char *const *names, GError **error);

/* Whether a channel that was last sent `sent` (PT_NOTICE_RUNNING for nothing) is to get `notice`. */
bool pt_delivery_is_news(const PtChannelKind *channel, const PtNotice *notice, PtNoticeState sent);

/* Never fails. Appends workflow commands to `printed`, and a line of warning to `troubles` for each channel that was
 * not reached. */
void pt_verdict_deliver(PtStore *store, const PtVerdict *verdict, const PtDeliveryPlan *plan, GString *printed,
                        GString *troubles);
