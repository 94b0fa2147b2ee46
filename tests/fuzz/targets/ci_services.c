/* Replies of CI services, forges and Slack. The linker puts the functions here in place of the network and of waiting,
 * so nothing is ever sent. An input is a line, and then replies: a status, headers, an empty line and a body. */
#include "../fuzz.h"

#include "base/error.h"
#include "providers/channels/channel.h"
#include "providers/ci/ci.h"
#include "providers/http_exchange.h"

#include <stdlib.h>

PtHttpReply *__wrap_pt_http_exchange(PtHttpPool *pool, PtHttpExchange *exchange, GError **error);
void __wrap_g_usleep(gulong microseconds);
gint64 __real_g_get_monotonic_time(void);
gint64 __wrap_g_get_monotonic_time(void);

static PtSlice replies = {"", ""};
static _Thread_local gint64 slept;

void __wrap_g_usleep(gulong microseconds)
{
    g_assert_cmpuint(microseconds, <=, G_TIME_SPAN_DAY);
    slept += (gint64)microseconds;
}

gint64 __wrap_g_get_monotonic_time(void)
{
    return __real_g_get_monotonic_time() + slept;
}

PtHttpReply *__wrap_pt_http_exchange(G_GNUC_UNUSED PtHttpPool *pool, PtHttpExchange *exchange, GError **error)
{
    if (replies.at >= replies.end) {
        pt_error_set(error, PT_ERROR_UNAVAILABLE, "no reply is left");
        return NULL;
    }
    g_autoptr(GBytes) message = pt_fuzz_take_message(&replies);
    PtSlice rest = pt_fuzz_slice(message);
    PtHttpReply *reply = g_new(PtHttpReply, 1);
    *reply = (PtHttpReply){200, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), g_string_new(NULL),
                           g_strdup(exchange->description)};
    if (g_ascii_isdigit(pt_slice_peek(rest, 0))) {
        g_autofree char *status = pt_fuzz_take(&rest, "\n");
        reply->status = (long)(strtoul(status, NULL, 10) % 600);
        while (rest.at < rest.end && !pt_slice_take(&rest, "\n")) {
            char *name = pt_fuzz_take(&rest, ": ");
            g_hash_table_insert(reply->headers, name, pt_fuzz_take(&rest, "\n"));
        }
    }
    if (exchange->request->sink && reply->status / 100 == 2)
        exchange->request->sink(rest.at, pt_slice_length(rest), exchange->request->data);
    else
        g_string_append_len(reply->body, rest.at, (gssize)pt_slice_length(rest));
    return reply;
}

static void read_run(PtCi *ci, const PtCiRun *run)
{
    g_assert_true(run->key && run->context->job && run->context->run);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) reports = pt_ci_reports(ci, run, &error);
    pt_fuzz_check_refusal(reports, error);
    g_bytes_unref(pt_ci_log(ci, run, NULL));
}

static void follow_run(PtCi *ci)
{
    g_autoptr(PtCiRun) run = pt_ci_find(ci, NULL);
    PtCiCursor cursor = {0};
    for (int turn = 0; run && run->log_url && pt_ci_check_live(ci, NULL) && turn < 3; turn++)
        g_bytes_unref(pt_ci_read_on(ci, run, &cursor, NULL));
    if (run)
        read_run(ci, run);
}

static void read_history(PtCi *ci)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) entries = pt_ci_list(ci, 5, &error);
    pt_fuzz_check_refusal(entries, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        g_autoptr(GPtrArray) runs = pt_ci_expand(ci, entries->pdata[i], NULL);
        for (guint j = 0; runs && j < runs->len; j++)
            read_run(ci, runs->pdata[j]);
    }
}

/* The first line is a page's path. */
static void fuzz_ci_service(GBytes *input)
{
    replies = pt_fuzz_slice(input);
    bool follows = pt_slice_take(&replies, "follow ");
    g_autofree char *path = pt_fuzz_take(&replies, "\n"), *address = g_strconcat("https://ci.invalid/", path, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(PtCi) ci = pt_ci_open(address, &error);
    pt_fuzz_check_refusal(ci, error);
    if (ci)
        (follows ? follow_run : read_history)(ci);
}

/* The first line names the service. */
static void fuzz_delivery(GBytes *input)
{
    replies = pt_fuzz_slice(input);
    g_autofree char *service = pt_fuzz_take(&replies, "\n");
    g_autoptr(GHashTable) settings = g_hash_table_new(g_str_hash, g_str_equal);
    static const char *const names[] = {"PORTENT_GITHUB_API_URL", "PORTENT_GITHUB_TOKEN", "PORTENT_GITLAB_API_URL",
                                        "PORTENT_GITLAB_TOKEN",   "PORTENT_SLACK_URL",    "PORTENT_SLACK_TOKEN"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_hash_table_insert(settings, (char *)names[i], (char *)"https://forge.invalid");
    const char *place = g_str_equal(service, "gitlab") ? "PORTENT_GITLAB_PROJECT" : "PORTENT_GITHUB_REPOSITORY";
    g_hash_table_insert(settings, (char *)place, (char *)"team/shop");
    pt_service_use_settings(settings);

    g_autoptr(PtNotice) notice = pt_notice_new();
    notice->state = PT_NOTICE_FAILED;
    notice->job = g_strdup("unit");
    notice->job_key = 1;
    notice->headline = g_strdup("failed");
    notice->pull_request = g_strdup("5");
    PtDelivery delivery = {notice, .author = "a@example.test"};
    g_autoptr(GError) error = NULL;
    bool sent = (g_str_equal(service, "slack") ? pt_send_slack_author : pt_send_comment)(&delivery, &error);
    pt_fuzz_check_refusal(sent, error);
    pt_service_use_settings(NULL);
}

PT_FUZZ(delivery, fuzz_delivery, NULL,
        PT_FUZZ_BREAK "|null|[]|{}|\\u0000|\\r|-1|99999999999999999999|\\n<!-- portent:| -->\\n|403\n\n|404\n\n", 300)
PT_FUZZ(ci_service, fuzz_ci_service, NULL,
        PT_FUZZ_BREAK "|null|true|[]|{}|\"\"|\\u0000|-1|1e308|9223372036854775807|429\nretry-after: |302\nlocation: |"
                      "x-ratelimit-remaining: 0\nx-ratelimit-reset: |404\n\n|416\n\n",
        200)
