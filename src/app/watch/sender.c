#include "app/watch/sender.h"

#include "logs/streamed/source.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum {
    REQUEST_SECONDS = 10,
    PUSH_SECONDS = 120,
    HEARTBEAT_US = 15 * G_USEC_PER_SEC,
    LONGEST_PAUSE_US = 15 * G_USEC_PER_SEC,
    FIRST_PAUSE_US = G_USEC_PER_SEC / 4,
    LAST_TRY_US = 300 * G_USEC_PER_SEC, /* after the step; later the next command sends the outbox */
    MOST_DETOURS = 3,                   /* answers in a row that store nothing */
    LONGEST_NEWS = 1000,
};

typedef struct {
    const PtSenderOptions *options;
    int socket;
    PtClient *client;
    PtStore *store;
    PtSenderStatus status, told;
    PtLogPosition acknowledged;
    bool opened; /* the server knows the step */
    bool ended;  /* the step is saved */
    bool closed; /* streaming is of no use, and only the finished run goes */
    int failures;
    int64_t next_try, last_heard;
} Sender;

static void tell(const Sender *sender, PtSenderNews news, const GError *error)
{
    char packet[LONGEST_NEWS] = {(char)news};
    g_strlcpy(packet + 1, error ? error->message : "", sizeof packet - 1);
    send(sender->socket, packet, 1 + strlen(packet + 1), MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Keeps the latest status. */
static void listen_to_analyser(Sender *sender, bool wait)
{
    for (int flags = wait ? 0 : MSG_DONTWAIT; !sender->ended; flags = MSG_DONTWAIT) {
        ssize_t length = recv(sender->socket, &sender->status, sizeof sender->status, flags);
        if (length < 0 && (errno == EAGAIN || errno == EINTR))
            return;
        sender->ended = length <= 0;
    }
}

/* Doubles with each failure, and is spread so that a fleet does not come back all at once. */
static int64_t next_pause(int failures)
{
    int64_t pause = MIN((int64_t)FIRST_PAUSE_US << MIN(failures, 10), LONGEST_PAUSE_US);
    return (int64_t)((double)pause * g_random_double_range(0.5, 1));
}

static bool is_lasting(const GError *error)
{
    return error->code == PT_ERROR_DENIED || error->code == PT_ERROR_INPUT || error->code == PT_ERROR_LIMIT ||
           error->code == PT_ERROR_USAGE || error->code == PT_ERROR_NEWER;
}

/* A new one each time, since a team shuns a server that failed it. */
static PtTeam *join_team(const Sender *sender, double seconds, bool sends_open_runs, GError **error)
{
    PtTeamOptions options = *sender->options->team;
    options.seconds = seconds;
    options.sends_open_runs = sends_open_runs;
    return pt_team_new(&options, error);
}

static bool pull(const Sender *sender, GError **error)
{
    const PtRunContext *context = sender->options->context;
    PtNeeds needs = {.what = PT_NEED_MEMORY,
                     .runs = {.job = context->job, .run = context->run, .attempt = context->attempt},
                     .lineage = pt_context_lineage(context)};
    g_autoptr(PtTeam) team = join_team(sender, REQUEST_SECONDS, false, error);
    /* What waits in the outbox keeps the same records from being pulled. A refusal is told at the end. */
    if (team)
        pt_team_push(team, NULL, NULL);
    return team && pt_team_pull(team, &needs, error);
}

static bool push(const Sender *sender, bool open_runs, GError **error)
{
    g_autoptr(PtTeam) team = join_team(sender, PUSH_SECONDS, open_runs, error);
    return team && pt_team_push(team, NULL, error) && pt_team_shed(team, error);
}

/* As after a step that was killed. Such a run would else wait in the outbox, on a disk that may end with the job. */
static bool run_stays_open(const Sender *sender)
{
    if (!sender->status.step)
        return false;
    g_autoptr(PtStore) store = pt_store_open(sender->options->team->mirror, PT_STORE_READ, NULL);
    PtRunFilter filter = {.project = sender->options->context->project, .run = sender->status.run_id};
    g_autoptr(PtRun) run = store ? pt_runs_find(store, &filter, NULL) : NULL;
    return run && !run->complete;
}

static bool post(const Sender *sender, const PtParcel *parcel, PtParcelReceipt *receipt, GError **error)
{
    g_autoptr(GBytes) body = pt_parcel_encode(parcel);
    g_autoptr(PtHttpReply) reply =
        pt_client_send(sender->client, &(PtHttpRequest){.method = "POST", .url = "live", .bytes = body}, error);
    if (!reply)
        return false;
    if (!pt_receipt_decode(reply->body->str, reply->body->len, receipt) ||
        (receipt->kind == PT_RECEIPT_STORED && memcmp(&receipt->stored, &parcel->to, sizeof parcel->to) != 0))
        return pt_fail(error, PT_ERROR_UNAVAILABLE, "%s: the answer is no receipt for what was sent", reply->request);
    return true;
}

/* The server may have lost what it acknowledged, or have taken the run from the outbox. */
static bool follow_detour(Sender *sender, const PtParcelReceipt *receipt, GError **error)
{
    sender->acknowledged = receipt->stored;
    sender->opened = receipt->kind == PT_RECEIPT_RESUME;
    sender->told = (PtSenderStatus){0};
    sender->closed = receipt->kind == PT_RECEIPT_CLOSED;
    return receipt->kind != PT_RECEIPT_EARLY || push(sender, true, error);
}

/* A curve changes only by gaining a point. */
static bool has_new_curve(const Sender *sender)
{
    const PtSenderStatus *now = &sender->status, *told = &sender->told;
    size_t last = MAX(now->curve_length, 1) - 1;
    return now->curve_length != told->curve_length || now->curve[last].line != told->curve[last].line ||
           now->curve[last].probability != told->curve[last].probability;
}

/* Sets `more` if the store may hold more than this sent. */
static bool send_parcel(Sender *sender, int *detours, bool *more, GError **error)
{
    const PtSenderStatus *status = &sender->status;
    g_auto(PtParcel) parcel = {.project = sender->options->context->project,
                               .step = status->step,
                               .from = sender->acknowledged,
                               .seconds = status->seconds,
                               .probability = status->probability};
    g_strlcpy(parcel.run_id, status->run_id, sizeof parcel.run_id);
    if (!pt_parcel_fill(&parcel, sender->store, !sender->opened, status->alerted && !sender->told.alerted, error))
        return false;
    if (parcel.alert_at || has_new_curve(sender))
        parcel.curve = g_bytes_new(status->curve, status->curve_length * sizeof *status->curve);
    *more = parcel.text;
    if (!parcel.text && !parcel.curve && !parcel.opening && g_get_monotonic_time() < sender->last_heard + HEARTBEAT_US)
        return true;

    PtParcelReceipt receipt;
    if (!post(sender, &parcel, &receipt, error))
        return false;
    sender->last_heard = g_get_monotonic_time();
    if (receipt.kind != PT_RECEIPT_STORED) {
        *more = true;
        return ++*detours <= MOST_DETOURS ? follow_detour(sender, &receipt, error)
                                          : pt_fail(error, PT_ERROR_UNAVAILABLE, "the server takes none of the log");
    }
    *detours = 0;
    sender->acknowledged = receipt.stored;
    sender->opened = true;
    sender->told = *status;
    return true;
}

static void catch_up(Sender *sender)
{
    g_autoptr(GError) error = NULL;
    int detours = 0;
    if (!sender->store)
        sender->store = pt_store_open(sender->options->team->mirror, PT_STORE_READ, &error);
    for (bool more = sender->store; more && !sender->ended && !sender->closed; listen_to_analyser(sender, false))
        if (!send_parcel(sender, &detours, &more, &error))
            break;
    sender->failures = error ? sender->failures + 1 : 0;
    sender->next_try = error ? g_get_monotonic_time() + next_pause(sender->failures) : 0;
    sender->closed = sender->closed || (error && is_lasting(error));
}

static void push_outbox(const Sender *sender)
{
    int64_t deadline = g_get_monotonic_time() + LAST_TRY_US;
    bool open_runs = run_stays_open(sender);
    for (int failures = 0; g_file_test(sender->options->team->mirror, G_FILE_TEST_EXISTS); failures++) {
        g_autoptr(GError) error = NULL;
        push(sender, open_runs, &error);
        tell(sender, PT_SENDER_PUSHED, error);
        if (!error || is_lasting(error) || g_get_monotonic_time() > deadline)
            return;
        g_usleep((gulong)next_pause(failures));
    }
}

void pt_sender_main(int socket, const PtSenderOptions *options)
{
    Sender sender = {.options = options, .socket = socket};
    g_autoptr(GError) error = NULL;
    if ((sender.client = pt_client_new(options->team->url, options->context->project, REQUEST_SECONDS, &error)))
        pull(&sender, &error);
    tell(&sender, PT_SENDER_PULLED, error);
    sender.closed = !sender.client;

    while (!sender.ended) {
        bool alerted = sender.status.alerted;
        listen_to_analyser(&sender, true);
        bool due = g_get_monotonic_time() >= sender.next_try || sender.status.alerted != alerted;
        if (due && sender.status.step && !sender.ended && !sender.closed)
            catch_up(&sender);
    }
    pt_store_free(sender.store);
    pt_client_free(sender.client);
    push_outbox(&sender);
}
