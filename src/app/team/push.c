#include "app/team/push.h"

#include "app/team/bundle.h"
#include "app/team/outbox.h"

enum {
    BATCH_BYTES = 4 << 20
};

typedef struct {
    PtClient *client;
    PtStore *mirror;
    const char *project;
    GPtrArray *units;
} Push;

/* Packs at most `*count` units from `first`, and sets it to how many. */
static GBytes *pack(const Push *push, guint first, guint *count, GError **error)
{
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(push->mirror, error);
    g_autoptr(GByteArray) bundle = pt_bundle_new();
    guint last_at = bundle->len, end = first;
    pt_put_u8(bundle, false);
    for (; snapshot && end < MIN(push->units->len, first + *count) && bundle->len < BATCH_BYTES; end++) {
        pt_unit_put_name(bundle, push->units->pdata[end]);
        if (!pt_unit_put_rows(bundle, push->mirror, push->project, push->units->pdata[end], error))
            return NULL;
    }
    bundle->data[last_at] = end == push->units->len;
    *count = end - first;
    return snapshot ? pt_bundle_pack(bundle) : NULL;
}

static bool send_bundle(const Push *push, GBytes *bundle, GError **error)
{
    g_autoptr(PtHttpReply) reply =
        pt_client_send(push->client, &(PtHttpRequest){"POST", "sync/push", .bytes = bundle}, error);
    g_autoptr(json_t) answer = reply ? pt_http_reply_json(reply, error) : NULL;
    /* A proxy's page of welcome must not empty the outbox. */
    return answer &&
           (json_is_integer(json_object_get(answer, "stored")) ||
            pt_fail(error, PT_ERROR_UNAVAILABLE, "%s: this is not a Portent server; check --server", reply->request));
}

static bool settle(const Push *push, guint first, guint count, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(push->mirror, error);
    for (guint i = first; transaction && i < first + count; i++)
        if (!pt_outbox_remove(push->mirror, push->project, push->units->pdata[i], error))
            return false;
    return transaction && pt_transaction_commit(transaction, error);
}

bool pt_push(PtClient *client, PtStore *mirror, const char *project, bool open_runs, int64_t *sent, GError **error)
{
    g_autoptr(GPtrArray) units = pt_outbox_list(mirror, project, open_runs, error);
    g_autoptr(GError) refusal = NULL;
    const Push *push = &(Push){client, mirror, project, units};
    for (guint first = 0, most = PT_MOST_PUSHED_UNITS; units && first < units->len;) {
        guint count = most;
        g_autoptr(GBytes) bundle = pack(push, first, &count, error);
        g_autoptr(GError) failure = NULL;
        if (!bundle)
            return false;
        if (send_bundle(push, bundle, &failure)) {
            if (!settle(push, first, count, error))
                return false;
            *sent += count;
            most = MIN(2 * most, PT_MOST_PUSHED_UNITS);
        } else if (failure->code != PT_ERROR_INPUT && failure->code != PT_ERROR_LIMIT) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        } else if (count > 1) {
            most = count / 2;
            continue;
        } else if (!refusal) {
            refusal = g_steal_pointer(&failure);
        }
        first += count;
    }
    if (!refusal)
        return units;
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}
