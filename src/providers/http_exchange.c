#include "providers/http_exchange.h"

#include "base/optional.h"

#include <curl/curl.h>
#include <string.h>

enum {
    MAX_BODY_BYTES = 64 << 20,
    CONNECT_SECONDS = 10,
    SILENT_SECONDS = 60,
};

#define MAX_SINK_BYTES ((uint64_t)4 << 30)

#define CURL_CALLS(X)                                                                                                  \
    X(curl_easy_init)                                                                                                  \
    X(curl_easy_cleanup)                                                                                               \
    X(curl_easy_reset)                                                                                                 \
    X(curl_easy_setopt)                                                                                                \
    X(curl_easy_getinfo) X(curl_easy_perform) X(curl_easy_strerror) X(curl_slist_append) X(curl_slist_free_all)
typedef PT_OPTIONAL_CALLS(CURL_CALLS) Curl;
static PT_DEFINE_OPTIONAL(open_curl, Curl, PT_LIBRARY_CURL, CURL_CALLS)

/* The brackets keep curl.h's type-checking macros of the same names away. */
#define SET(transfer, option, value) ((transfer)->curl->curl_easy_setopt)((transfer)->handle, CURLOPT_##option, value)
#define GET(transfer, what, value) ((transfer)->curl->curl_easy_getinfo)((transfer)->handle, CURLINFO_##what, value)

struct PtHttpPool {
    const Curl *curl;
    GAsyncQueue *idle;
};

typedef struct {
    const Curl *curl;
    CURL *handle;
    const PtHttpRequest *request;
    PtHttpReply *reply;
    uint64_t size;
} Transfer;

PtHttpPool *pt_http_pool_new(GError **error)
{
    const Curl *curl = open_curl(error);
    if (!curl)
        return NULL;
    PtHttpPool *pool = g_new0(PtHttpPool, 1);
    *pool = (PtHttpPool){curl, g_async_queue_new_full(curl->curl_easy_cleanup)};
    g_async_queue_push(pool->idle, curl->curl_easy_init()); /* sets the library up before threads use it */
    return pool;
}

void pt_http_pool_free(PtHttpPool *pool)
{
    g_async_queue_unref(pool->idle);
    g_free(pool);
}

static size_t take_header(const char *line, G_GNUC_UNUSED size_t one, size_t length, void *data)
{
    Transfer *transfer = data;
    const char *colon = memchr(line, ':', length);
    if (colon)
        g_hash_table_insert(transfer->reply->headers, g_ascii_strdown(line, colon - line),
                            g_strstrip(g_strndup(colon + 1, length - (size_t)(colon + 1 - line))));
    GET(transfer, RESPONSE_CODE, &transfer->reply->status);
    return length;
}

static bool goes_to_sink(const Transfer *transfer)
{
    return transfer->request->sink && transfer->reply->status / 100 == 2;
}

static size_t take_body(const char *bytes, G_GNUC_UNUSED size_t one, size_t size, void *data)
{
    Transfer *transfer = data;
    curl_off_t announced = -1;
    GET(transfer, CONTENT_LENGTH_DOWNLOAD_T, &announced);
    uint64_t most = goes_to_sink(transfer) ? MAX_SINK_BYTES : MAX_BODY_BYTES;
    if ((transfer->size += size) > most || announced > (curl_off_t)most)
        return 0;
    if (goes_to_sink(transfer))
        transfer->request->sink(bytes, size, transfer->request->data);
    else
        g_string_append_len(transfer->reply->body, bytes, (gssize)size);
    return size;
}

static CURLcode perform(Transfer *transfer, const PtHttpExchange *exchange)
{
    const Curl *curl = transfer->curl;
    const PtHttpRequest *request = exchange->request;
    struct curl_slist *headers = curl->curl_slist_append(NULL, "Expect:");
    if (exchange->credential)
        headers = curl->curl_slist_append(headers, exchange->credential);
    g_autofree char *body = request->json ? json_dumps(request->json, JSON_COMPACT | JSON_REAL_PRECISION(9)) : NULL;
    if (body) {
        headers = curl->curl_slist_append(headers, "Content-Type: application/json");
        SET(transfer, POSTFIELDS, body);
    }
    if (request->bytes) {
        size_t size = 0;
        const void *data = g_bytes_get_data(request->bytes, &size);
        headers = curl->curl_slist_append(headers, "Content-Type: application/octet-stream");
        SET(transfer, POSTFIELDSIZE_LARGE, (curl_off_t)size);
        SET(transfer, POSTFIELDS, size ? data : "");
    }
    SET(transfer, URL, exchange->url);
    SET(transfer, CUSTOMREQUEST, request->method);
    SET(transfer, HTTPHEADER, headers);
    SET(transfer, USERAGENT, "portent/" PT_VERSION);
    SET(transfer, ACCEPT_ENCODING, "");
    SET(transfer, NOSIGNAL, 1L);
    SET(transfer, CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    SET(transfer, TIMEOUT_MS, (long)(exchange->timeout * 1000));
    SET(transfer, LOW_SPEED_LIMIT, 1L);
    SET(transfer, LOW_SPEED_TIME, (long)SILENT_SECONDS);
    /* On a kept connection that turns out dead, libcurl would send the request again by itself. */
    SET(transfer, FRESH_CONNECT, (long)request->at_most_once);
    SET(transfer, HEADERFUNCTION, take_header);
    SET(transfer, HEADERDATA, transfer);
    SET(transfer, WRITEFUNCTION, take_body);
    SET(transfer, WRITEDATA, transfer);
    CURLcode code = curl->curl_easy_perform(transfer->handle);
    curl->curl_slist_free_all(headers);
    return code;
}

/* curl says only what went wrong. */
static const char *remedy_for(CURLcode code)
{
    switch (code) {
    case CURLE_URL_MALFORMAT:
    case CURLE_COULDNT_RESOLVE_HOST:
        return "; check the address";
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
        return "; check the address, and that the server is up";
    case CURLE_SSL_CONNECT_ERROR:
        return "; check that the server speaks HTTPS on that port";
    case CURLE_PEER_FAILED_VERIFICATION:
        return "; use the name in its certificate, and add its authority to this machine's certificates";
    default:
        return "";
    }
}

PtHttpReply *pt_http_exchange(PtHttpPool *pool, PtHttpExchange *exchange, GError **error)
{
    g_autoptr(PtHttpReply) reply = g_new0(PtHttpReply, 1);
    reply->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    reply->body = g_string_new(NULL);
    reply->request = g_strdup(exchange->description);
    Transfer transfer = {pool->curl, g_async_queue_try_pop(pool->idle), exchange->request, reply, 0};
    if (!transfer.handle)
        transfer.handle = pool->curl->curl_easy_init();

    CURLcode code = perform(&transfer, exchange);
    long sent_bytes = 0;
    GET(&transfer, REQUEST_SIZE, &sent_bytes);
    pool->curl->curl_easy_reset(transfer.handle);
    g_async_queue_push(pool->idle, transfer.handle);
    if (code == CURLE_OK)
        return g_steal_pointer(&reply);

    exchange->sent = sent_bytes > 0;
    exchange->may_pass =
        code != CURLE_WRITE_ERROR && code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_URL_MALFORMAT;
    if (code == CURLE_WRITE_ERROR)
        pt_error_set(error, PT_ERROR_LIMIT, "%s: the reply is over %s", exchange->description,
                     goes_to_sink(&transfer) ? "4 GB" : "64 MB");
    else
        pt_error_set(error, PT_ERROR_UNAVAILABLE, "%s: %s%s", exchange->description,
                     pool->curl->curl_easy_strerror(code), remedy_for(code));
    return NULL;
}
