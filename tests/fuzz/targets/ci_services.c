/* Replies of CI services. The linker puts the functions here in place of the network and of waiting, so nothing is ever
 * sent. An input is a page's path, and then replies: a status, headers, an empty line and a body. */
#include "../fuzz.h"

#include "base/error.h"
#include "providers/ci/ci.h"
#include "providers/http_exchange.h"

#include <stdlib.h>

PtHttpReply *__wrap_pt_http_exchange(PtHttpPool *pool, PtHttpExchange *exchange, GError **error);
void __wrap_g_usleep(gulong microseconds);

static PtSlice replies = {"", ""};

void __wrap_g_usleep(gulong microseconds)
{
    g_assert_cmpuint(microseconds, <=, G_TIME_SPAN_DAY);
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

PT_FUZZ(ci_service, fuzz_ci_service, NULL,
        PT_FUZZ_BREAK "|null|true|[]|{}|\"\"|\\u0000|-1|1e308|9223372036854775807|429\nretry-after: |302\nlocation: |"
                      "x-ratelimit-remaining: 0\nx-ratelimit-reset: |404\n\n|416\n\n",
        200)
