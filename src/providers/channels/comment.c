/* Keeps one comment on a request up to date.
 *
 * No service offers a conditional write, so legs that post at once can overwrite each other or each make a comment.
 * Each therefore reads, merges and writes, waits out any write that began before its own, and reads again, until
 * there is one comment and it holds its entry. */
#include "providers/channels/channel.h"
#include "providers/channels/comment_body.h"
#include "providers/channels/thread.h"

enum {
    MAX_ROUNDS = 30,
    MAX_FAULTS = 3,
    LEAST_WAIT_US = 400000,
};

typedef enum {
    ROUND_SETTLED,
    ROUND_WROTE,
    ROUND_FAILED
} Round;

static bool delete_all(PtThread *thread, const GArray *comments, GError **error)
{
    for (guint i = 0; i < comments->len; i++) {
        g_autoptr(GError) failure = NULL;
        if (!pt_thread_delete(thread, g_array_index(comments, PtComment, i).id, &failure) &&
            !g_error_matches(failure, PT_ERROR, PT_ERROR_NOT_FOUND)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    return true;
}

/* The newest comment is the one that stays, so that a repost is no different from a race. */
static Round play_round(PtThread *thread, const PtNotice *notice, bool repost, GError **error)
{
    g_autoptr(GArray) comments = pt_thread_list(thread, PT_COMMENT_MARKER, error);
    if (!comments)
        return ROUND_FAILED;
    g_autoptr(PtCommentBody) body = pt_comment_body_new();
    for (guint i = 0; i < comments->len; i++)
        pt_comment_body_merge(body, g_array_index(comments, PtComment, i).text);
    PtEntryChange change = pt_comment_body_add(body, notice);
    if (change == PT_ENTRY_NOT_NEEDED && comments->len <= 1)
        return ROUND_SETTLED;

    g_autofree char *text = pt_comment_body_render(body);
    if (!comments->len || (repost && change == PT_ENTRY_NEW_VERDICT))
        return pt_thread_create(thread, text, error) ? ROUND_WROTE : ROUND_FAILED;

    const PtComment *newest = &g_array_index(comments, PtComment, comments->len - 1);
    bool current = g_str_equal(newest->text, text);
    if (current && comments->len == 1)
        return ROUND_SETTLED;
    bool written = (current || pt_thread_edit(thread, newest->id, text, error)) &&
                   delete_all(thread, g_array_remove_index(comments, comments->len - 1), error);
    return written ? ROUND_WROTE : ROUND_FAILED;
}

static bool post(const PtDelivery *delivery, GError **error)
{
    g_autoptr(PtThread) thread = pt_thread_open(delivery->notice->pull_request, error);
    if (!thread)
        return false;
    int faults = 0;
    for (int rounds = 0; rounds < MAX_ROUNDS; rounds++) {
        int64_t start = g_get_monotonic_time();
        g_autoptr(GError) failure = NULL;
        Round round = play_round(thread, delivery->notice, delivery->repost && rounds == 0, &failure);
        if (round == ROUND_SETTLED)
            return true;
        /* Another leg may have deleted the comment under us; a refusal is final. */
        if (round == ROUND_FAILED &&
            (failure->code == PT_ERROR_DENIED || failure->code == PT_ERROR_BUSY || ++faults == MAX_FAULTS)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        int64_t took = round == ROUND_WROTE ? g_get_monotonic_time() - start : 0;
        g_usleep((gulong)((double)(LEAST_WAIT_US + 2 * took) * g_random_double_range(1, 2)));
    }
    return pt_fail(error, PT_ERROR_BUSY, "other jobs kept changing the comment");
}

bool pt_send_comment(const PtDelivery *delivery, GError **error)
{
    return !delivery->notice->pull_request || post(delivery, error);
}
