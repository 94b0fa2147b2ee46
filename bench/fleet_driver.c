/* fleet_driver PORT STORE TEXT JOBS SECONDS: plays JOBS runners against a server on this machine, each with its own
 * connection and 100 lines of the file TEXT a second, and one browser that awaits their alerts. Then it compares every
 * stored log with what was sent, and prints its figures as JSON. The text is compressed beforehand, as that is the
 * runners' work. A line "streaming" says that all jobs have started. */
#include "base/output.h"
#include "logs/runs/run_rows.h"
#include "logs/runs/stored_log.h"
#include "logs/streamed/parcel.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#define PROJECT "fleet"

enum {
    LINES = 100,
    STARTS_A_SECOND = 250,
    ALERTS_A_SECOND = 40,
    GRACE_SECONDS = 20,
    CURVE_MOVES_EVERY = 5, /* parcels */
    REPLY_BYTES = 2048,
};

typedef struct {
    const char *text;
    size_t size;
    GBytes *packed;
} Piece;

typedef struct {
    int number, socket;
    char id[PT_RUN_ID_LENGTH + 1];
    int64_t owed, stored; /* pieces */
    PtLogPosition position;
    int64_t sent_at;  /* 0 unless a parcel is on its way */
    int64_t alert_at; /* when the alarming line came */
    bool alert_sent, alert_stored, alert_seen;
    size_t reply_size;
    char reply[REPLY_BYTES];
} Job;

typedef struct {
    int port, poller, browser;
    const char *token;
    GArray *pieces;
    Job *jobs;
    int job_count;
    int64_t unstored, unseen, refusals, most_owed, browser_bytes, started_at;
    GHashTable *by_id;
    GString *events;
    GArray *alert_ms, *receipt_ms;
} Fleet;

static void check(bool ok, const char *what)
{
    if (!ok)
        g_error("%s: %s", what, g_strerror(errno));
}

static GArray *cut_pieces(const char *text, size_t size)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    const char *start = text;
    int lines = 0;
    for (const char *end = text; (end = memchr(end, '\n', size - (size_t)(end - text)));) {
        end++;
        if (++lines % LINES)
            continue;
        PtParcel parcel = {.first_line = 1};
        if (end - start <= PT_LOG_CHUNK_BYTES) {
            pt_parcel_set_text(&parcel, start, (size_t)(end - start));
            Piece piece = {start, (size_t)(end - start), parcel.text};
            g_array_append_val(pieces, piece);
        }
        start = end;
    }
    return pieces;
}

static const Piece *piece_of(const Fleet *fleet, const Job *job, int64_t index)
{
    return &g_array_index(fleet->pieces, Piece, ((int64_t)job->number * 7919 + index) % fleet->pieces->len);
}

static int connect_to_server(const Fleet *fleet, void *owner)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)fleet->port), {htonl(INADDR_LOOPBACK)}, {0}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    check(fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0, "connect");
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    epoll_ctl(fleet->poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.ptr = owner}});
    return fd;
}

/* HTTP/1.0 keeps the event stream free of chunk marks. */
static void send_request(const Fleet *fleet, int fd, const char *route, GBytes *body)
{
    char head[512];
    size_t size = body ? g_bytes_get_size(body) : 0;
    int length = snprintf(head, sizeof head,
                          "%s /api/v1/%s?project=" PROJECT " HTTP/1.%d\r\nHost: 127.0.0.1:%d\r\n"
                          "Authorization: Bearer %s\r\nContent-Type: application/octet-stream\r\n"
                          "Content-Length: %zu\r\n\r\n",
                          body ? "POST" : "GET", route, body != NULL, fleet->port, fleet->token, size);
    struct iovec parts[] = {{head, (size_t)length}, {body ? (void *)g_bytes_get_data(body, NULL) : NULL, size}};
    check(writev(fd, parts, 2) == length + (ssize_t)size, "write");
}

static void send_parcel(Fleet *fleet, Job *job)
{
    if (job->sent_at || job->stored == job->owed)
        return;
    job->alert_sent = job->alert_at && !job->alert_stored;
    PtParcel parcel = {.project = PROJECT,
                       .step = 1,
                       .started_at = fleet->started_at + job->number,
                       .from = job->position,
                       .first_line = job->position.lines + 1,
                       .text = g_bytes_ref(piece_of(fleet, job, job->stored)->packed),
                       .seconds = (float)job->stored,
                       .probability = job->alert_at ? 0.9F : 0.1F};
    PtVerdictPoint curve[PT_PARCEL_CURVE_POINTS];
    size_t points = (size_t)MIN(job->stored / CURVE_MOVES_EVERY + 1, PT_PARCEL_CURVE_POINTS);
    for (size_t i = 0; i < points; i++)
        curve[i] = (PtVerdictPoint){(int64_t)i * LINES, (float)i, parcel.probability};
    if (job->alert_sent || job->stored % CURVE_MOVES_EVERY == 0)
        parcel.curve = g_bytes_new(curve, points * sizeof *curve);
    if (!job->stored) {
        PtRunContext context = {.job = g_strdup_printf("job %d", job->number % 200),
                                .run = g_strdup_printf("%d", job->number),
                                .attempt = 1};
        pt_run_make_id(PROJECT, context.job, context.run, 1, job->id);
        g_hash_table_insert(fleet->by_id, job->id, job);
        parcel.opening = g_memdup2(&context, sizeof context);
    }
    if (job->alert_sent) {
        parcel.alert_line = parcel.first_line;
        parcel.alert_at = g_get_real_time();
        pt_parcel_add_alert_line(&parcel, parcel.first_line, "error: the linker found no symbol named main");
    }
    memcpy(parcel.run_id, job->id, sizeof job->id);
    g_autoptr(GBytes) body = pt_parcel_encode(&parcel);
    pt_parcel_clear(&parcel);
    if (!job->socket)
        job->socket = connect_to_server(fleet, job);
    job->sent_at = g_get_monotonic_time();
    send_request(fleet, job->socket, "live", body);
}

static void add_lines(Fleet *fleet, Job *job)
{
    job->owed++;
    fleet->unstored++;
    fleet->most_owed = MAX(fleet->most_owed, job->owed - job->stored);
    send_parcel(fleet, job);
}

static void note_delay(GArray *delays, int64_t since)
{
    double ms = (double)(g_get_monotonic_time() - since) / 1000;
    g_array_append_val(delays, ms);
}

/* A refused parcel is sent again with the job's next lines. */
static void read_receipt(Fleet *fleet, Job *job)
{
    ssize_t length = read(job->socket, job->reply + job->reply_size, sizeof job->reply - job->reply_size - 1);
    check(length > 0, "the server closed a runner's connection");
    job->reply[job->reply_size += (size_t)length] = '\0';
    const char *body = strstr(job->reply, "\r\n\r\n");
    if (!body || !strchr(body, '}'))
        return;
    note_delay(fleet->receipt_ms, job->sent_at);
    job->sent_at = 0;
    job->reply_size = 0;
    if (!strstr(body, "\"stored\"")) {
        if (!fleet->refusals++)
            fprintf(stderr, "first refusal: %s\n", body + 4);
        return;
    }
    job->position.offset += (int64_t)piece_of(fleet, job, job->stored++)->size;
    job->position.lines += LINES;
    job->alert_stored |= job->alert_sent;
    fleet->unstored--;
    send_parcel(fleet, job);
}

static void read_events(Fleet *fleet)
{
    char bytes[1 << 16];
    ssize_t length = read(fleet->browser, bytes, sizeof bytes);
    check(length > 0, "the server closed the event stream");
    fleet->browser_bytes += length;
    g_string_append_len(fleet->events, bytes, length);
    for (char *end; (end = strstr(fleet->events->str, "\n\n"));
         g_string_erase(fleet->events, 0, end + 2 - fleet->events->str)) {
        *end = '\0';
        const char *data = strstr(fleet->events->str, "event: alert\n") ? strchr(fleet->events->str, '{') : NULL;
        g_autoptr(json_t) alert = data ? json_loads(data, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
        Job *job = alert ? g_hash_table_lookup(fleet->by_id, json_string_value(json_object_get(alert, "run"))) : NULL;
        if (!job)
            continue;
        check(!job->alert_seen, "an alert came twice");
        job->alert_seen = true;
        fleet->unseen--;
        note_delay(fleet->alert_ms, job->alert_at);
    }
}

static void take_answers(Fleet *fleet)
{
    struct epoll_event ready[256];
    int count = epoll_wait(fleet->poller, ready, G_N_ELEMENTS(ready), 2);
    for (int i = 0; i < count; i++)
        if (ready[i].data.ptr)
            read_receipt(fleet, ready[i].data.ptr);
        else
            read_events(fleet);
}

/* Lines come by the clock, however slow the server is, and an alert's delay counts from when its line was due. */
static void stream(Fleet *fleet, int seconds)
{
    int64_t began = g_get_monotonic_time(), jobs = fleet->job_count, turn = 0, alerts = 0;
    int64_t ramp_seconds = (jobs + STARTS_A_SECOND - 1) / STARTS_A_SECOND;
    int64_t turns = jobs * (ramp_seconds + seconds), all_alerts = MIN(jobs, (int64_t)ALERTS_A_SECOND * seconds);
    int64_t deadline = began + (ramp_seconds + seconds + GRACE_SECONDS) * G_USEC_PER_SEC;
    int64_t next_alert = began + ramp_seconds * G_USEC_PER_SEC;
    for (int64_t now = began; (turn < turns || fleet->unstored || fleet->unseen) && now < deadline;
         now = g_get_monotonic_time()) {
        for (; turn < turns && began + turn * G_USEC_PER_SEC / jobs <= now; turn++) {
            if (turn / jobs >= turn % jobs % ramp_seconds)
                add_lines(fleet, &fleet->jobs[turn % jobs]);
            if (turn == jobs * ramp_seconds) {
                fleet->browser_bytes = 0;
                g_array_set_size(fleet->receipt_ms, 0);
                check(puts("streaming") >= 0 && fflush(stdout) == 0, "print");
            }
        }
        for (; turn < turns && alerts < all_alerts && next_alert <= now; alerts++) {
            Job *job = &fleet->jobs[g_random_int_range(0, (int)jobs)];
            while (job->alert_at)
                job = &fleet->jobs[(job->number + 1) % jobs];
            job->alert_at = next_alert;
            next_alert += g_random_int_range(0, (int)((int64_t)2 * seconds * G_USEC_PER_SEC / all_alerts));
            fleet->unseen++;
            add_lines(fleet, job);
        }
        for (int64_t i = 0; turn == turns && fleet->refusals && i < jobs; i++)
            send_parcel(fleet, &fleet->jobs[i]);
        take_answers(fleet);
    }
}

static bool is_stored_exactly(const Fleet *fleet, PtStore *store, const Job *job, int64_t *bytes)
{
    g_autoptr(GString) sent = g_string_new(NULL);
    for (int64_t i = 0; i < job->owed; i++)
        g_string_append_len(sent, piece_of(fleet, job, i)->text, (gssize)piece_of(fleet, job, i)->size);
    *bytes += (int64_t)sent->len;
    g_autoptr(PtRun) run = NULL;
    pt_run_load(store, PROJECT, job->id, &run, NULL);
    g_autoptr(GBytes) log = run ? pt_run_load_log(store, run, NULL) : NULL;
    g_autoptr(GBytes) expected = g_bytes_new_static(sent->str, sent->len);
    return log && g_bytes_equal(log, expected) && run->lines == job->owed * LINES && !run->alert_at == !job->alert_at;
}

static int compare_delays(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(GArray *delays, double share)
{
    g_array_sort(delays, compare_delays);
    return delays->len ? g_array_index(delays, double, (guint)(share * (delays->len - 1) + 0.5)) : -1;
}

static void report(Fleet *fleet, const char *store_path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtStore) store = pt_store_open(store_path, PT_STORE_READ, &error);
    if (!store)
        g_error("%s", error->message);
    json_int_t wrong = 0, lines = 0;
    int64_t bytes = 0;
    for (int i = 0; i < fleet->job_count; i++) {
        wrong += !is_stored_exactly(fleet, store, &fleet->jobs[i], &bytes);
        lines += fleet->jobs[i].owed * LINES;
    }
    g_autoptr(json_t) figures = json_pack(
        "{s:I, s:I, s:I, s:I, s:I, s:i, s:I, s:f, s:f, s:f, s:I}", "lines", lines, "bytes", (json_int_t)bytes,
        "wrong_logs", wrong, "refusals", (json_int_t)fleet->refusals, "most_behind", (json_int_t)fleet->most_owed,
        "alerts", (int)fleet->alert_ms->len, "alerts_missed", (json_int_t)fleet->unseen, "alert_p50_ms",
        quantile(fleet->alert_ms, 0.5), "alert_p99_ms", quantile(fleet->alert_ms, 0.99), "receipt_p99_ms",
        quantile(fleet->receipt_ms, 0.99), "browser_bytes", (json_int_t)fleet->browser_bytes);
    json_dumpf(figures, stdout, JSON_COMPACT);
}

int main(int argc, char **argv)
{
    char *text = NULL;
    size_t size = 0;
    check(argc == 6 && g_file_get_contents(argv[3], &text, &size, NULL),
          "usage: fleet_driver PORT STORE TEXT JOBS SECONDS");
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    g_random_set_seed(1);
    static Fleet fleet;
    fleet = (Fleet){.port = (int)strtol(argv[1], NULL, 10),
                    .poller = epoll_create1(0),
                    .token = g_getenv("PORTENT_TOKEN"),
                    .pieces = cut_pieces(text, size),
                    .job_count = (int)strtol(argv[4], NULL, 10),
                    .started_at = g_get_real_time(),
                    .by_id = g_hash_table_new(g_str_hash, g_str_equal),
                    .events = g_string_new(NULL),
                    .alert_ms = g_array_new(FALSE, FALSE, sizeof(double)),
                    .receipt_ms = g_array_new(FALSE, FALSE, sizeof(double))};
    check(fleet.token && fleet.pieces->len && fleet.job_count > 0, "PORTENT_TOKEN, text and jobs are needed");
    fleet.jobs = g_new0(Job, fleet.job_count);
    for (int i = 0; i < fleet.job_count; i++)
        fleet.jobs[i].number = i;
    fleet.browser = connect_to_server(&fleet, NULL);
    send_request(&fleet, fleet.browser, "events", NULL);
    read_events(&fleet);
    stream(&fleet, (int)strtol(argv[5], NULL, 10));
    check(puts("streamed") >= 0 && fflush(stdout) == 0, "print");
    report(&fleet, argv[2]);
    return 0;
}
