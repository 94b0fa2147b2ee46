/* The places that a verdict is sent to. Each takes its addresses and tokens from the environment: docs/verdict.md. */
#pragma once

#include "providers/http.h"
#include "providers/notice/notice.h"
#include "providers/secret.h"

typedef struct {
    const PtNotice *notice;
    const char *author; /* the e-mail address of the change's author, or NULL */
    bool repost;        /* when a verdict changes, replace the comment, since an edit notifies nobody */
    GString *printed;   /* takes what must go to the job's output */
} PtDelivery;

typedef struct {
    const char *name;
    /* It keeps one text up to date, so it may be given any verdict any number of times. The others add a message. */
    bool updates;
    bool (*send)(const PtDelivery *delivery, GError **error);
} PtChannelKind;

/* Sets `error` with the names that there are. */
const PtChannelKind *pt_channel_find(const char *name, GError **error);

/* A client that gives up soon: a verdict is not worth a long wait. `credential` may be NULL. */
PtHttp *pt_channel_connect(const char *home, const char *credential, GError **error);

/* Posts `message`, whose reference it takes, to the secret address in `variable`. */
bool pt_channel_post_to_hook(const char *variable, json_t *message, GError **error);

bool pt_send_comment(const PtDelivery *delivery, GError **error);
bool pt_send_gerrit(const PtDelivery *delivery, GError **error);
bool pt_send_annotations(const PtDelivery *delivery, GError **error);
bool pt_send_summary(const PtDelivery *delivery, GError **error);
bool pt_send_slack(const PtDelivery *delivery, GError **error);
bool pt_send_slack_author(const PtDelivery *delivery, GError **error);
bool pt_send_mattermost(const PtDelivery *delivery, GError **error);
bool pt_send_teams(const PtDelivery *delivery, GError **error);
bool pt_send_webhook(const PtDelivery *delivery, GError **error);
