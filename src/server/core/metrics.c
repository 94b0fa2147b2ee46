/* Metrics in Prometheus's text format. */
#include "server/core/core.h"

#include <stdatomic.h>
#include <unistd.h>

struct PtServerMetric {
    const char *name, *help;
    _Atomic int64_t value;
};

static const int64_t bucket_milliseconds[PT_LATENCY_BUCKETS] = {1, 5, 10, 25, 50, 100, 250, 1000, 5000, 30000};

PtServerMetric *pt_metric(PtServer *server, const char *name, const char *help)
{
    g_mutex_lock(&server->lock);
    GPtrArray *metrics = server->metrics;
    guint at = 0; /* they are kept sorted, so that a family's lines stand together */
    while (at < metrics->len && strcmp(((PtServerMetric *)metrics->pdata[at])->name, name) < 0)
        at++;
    PtServerMetric *metric = at < metrics->len ? metrics->pdata[at] : NULL;
    if (!metric || !g_str_equal(metric->name, name)) {
        metric = g_new0(PtServerMetric, 1);
        metric->name = name;
        metric->help = help;
        g_ptr_array_insert(metrics, (int)at, metric);
    }
    g_mutex_unlock(&server->lock);
    return metric;
}

void pt_metric_add(PtServerMetric *metric, int64_t amount)
{
    metric->value += amount;
}

void pt_metric_set(PtServerMetric *metric, int64_t value)
{
    metric->value = value;
}

void pt_metrics_count_reply(PtServer *server, unsigned status, int64_t microseconds)
{
    size_t bucket = 0;
    while (bucket < PT_LATENCY_BUCKETS && microseconds > bucket_milliseconds[bucket] * 1000)
        bucket++;
    server->latencies[bucket]++;
    server->latency_total += microseconds;
    server->replies[MIN(status / 100, 5)]++;
}

static void add_family(GString *text, const char *name, const char *type, const char *help)
{
    g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void add_requests(const PtServer *server, GString *text)
{
    add_family(text, "portent_http_requests_total", "counter", "Requests answered, by the class of their status.");
    for (int class = 2; class <= 5; class ++)
        g_string_append_printf(text, "portent_http_requests_total{status=\"%dxx\"} %" PRId64 "\n", class,
                               server->replies[class]);
    const char *name = "portent_http_request_duration_seconds";
    add_family(text, name, "histogram", "From a request's headers to its reply.");
    int64_t count = 0;
    for (size_t i = 0; i < PT_LATENCY_BUCKETS; i++)
        g_string_append_printf(text, "%s_bucket{le=\"%g\"} %" PRId64 "\n", name, (double)bucket_milliseconds[i] / 1000,
                               count += server->latencies[i]);
    count += server->latencies[PT_LATENCY_BUCKETS];
    g_string_append_printf(text, "%s_bucket{le=\"+Inf\"} %" PRId64 "\n%s_sum %.6f\n%s_count %" PRId64 "\n", name, count,
                           name, (double)server->latency_total / G_USEC_PER_SEC, name, count);
}

static void add_processor_time(GString *text)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    add_family(text, "process_cpu_seconds_total", "counter", "Processor time used.");
    g_string_append_printf(text, "process_cpu_seconds_total %.3f\n", (double)used.tv_sec + (double)used.tv_nsec / 1e9);
}

static int64_t resident_bytes(void)
{
    g_autofree char *sizes = NULL;
    const char *second = g_file_get_contents("/proc/self/statm", &sizes, NULL, NULL) ? strchr(sizes, ' ') : NULL;
    return second ? g_ascii_strtoll(second, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
}

static void read_gauges(PtServer *server)
{
    pt_metric_set(pt_metric(server, "process_resident_memory_bytes", "Memory in use."), resident_bytes());
    pt_metric_set(pt_metric(server, "portent_http_connections", "Open connections."), server->connections.length);
    pt_metric_set(pt_metric(server, "portent_event_readers", "Open streams of events."), pt_hub_readers(server->hub));
    pt_metric_set(pt_metric(server, "portent_store_up", "1 if the store answers."),
                  pt_keyring_is_fresh(server->keyring));
    static const char *const lanes[PT_LANE_NETWORK] = {[PT_LANE_QUICK] =
                                                           "portent_http_requests_waiting{lane=\"quick\"}",
                                                       [PT_LANE_SLOW] = "portent_http_requests_waiting{lane=\"slow\"}"};
    for (PtLane lane = 0; lane < PT_LANE_NETWORK; lane++)
        pt_metric_set(pt_metric(server, lanes[lane], "Requests that wait for a thread."),
                      g_thread_pool_unprocessed(server->lanes[lane]));
}

GBytes *pt_metrics_render(PtServer *server)
{
    GString *text = g_string_new(NULL);
    add_requests(server, text);
    add_processor_time(text);
    read_gauges(server);
    g_autofree char *last = NULL;
    g_mutex_lock(&server->lock);
    for (guint i = 0; i < server->metrics->len; i++) {
        const PtServerMetric *metric = server->metrics->pdata[i];
        char *family = g_strndup(metric->name, strcspn(metric->name, "{"));
        if (g_strcmp0(family, last) != 0)
            add_family(text, family, g_str_has_suffix(family, "_total") ? "counter" : "gauge", metric->help);
        g_free(last);
        last = family;
        g_string_append_printf(text, "%s %" PRId64 "\n", metric->name, (int64_t)metric->value);
    }
    g_mutex_unlock(&server->lock);
    return g_string_free_to_bytes(text);
}
