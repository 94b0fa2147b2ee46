#include "app/watch/uplink.h"

#include "app/watch/descriptors.h"
#include "app/watch/process_tree.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MEMORY_PATIENCE_MS = 3000,
    /* Some wait is needed, since a runner's disk and processes may end with the job. */
    END_PATIENCE_MS = 2000,
    SHORT_JOB_PATIENCE_MS = 1000, /* of that, for the memory */
    LONGEST_PACKET = 1024,
};

struct PtUplink {
    int socket;
    bool pulled, pushed;
    bool silent;         /* it has not given the memory in its time */
    int64_t patience_ms; /* what is left for the end */
    char *trouble;
    bool told;
};

static int64_t now_ms(void)
{
    return g_get_monotonic_time() / 1000;
}

PtUplink *pt_uplink_start(const PtSenderOptions *options, GError **error)
{
    int socket = -1;
    pid_t child = pt_process_fork_aside(&socket);
    if (child == 0) {
        setsid();
        pt_sender_main(socket, options);
        _exit(0);
    }
    if (child < 0) {
        pt_error_set_errno(error, "cannot start the process that talks to the server");
        return NULL;
    }
    return g_memdup2(&(PtUplink){.socket = socket, .patience_ms = END_PATIENCE_MS}, sizeof(PtUplink));
}

static void note_trouble(PtUplink *uplink, const char *what, const char *consequence)
{
    g_free(uplink->trouble);
    uplink->trouble = g_strconcat(what, "; ", consequence, NULL);
}

static const char without_memory[] =
    "this run is judged without the team's memory, and is sent when the server takes it";
static const char kept[] = "the run is kept, and is sent when the server takes it";

/* Returns false if nothing came in time, or the sender has ended. */
static bool receive(PtUplink *uplink, int64_t wait_ms)
{
    char packet[LONGEST_PACKET + 1] = "";
    if (poll(&(struct pollfd){.fd = uplink->socket, .events = POLLIN}, 1, (int)MAX(wait_ms, 0)) <= 0 ||
        recv(uplink->socket, packet, LONGEST_PACKET, MSG_DONTWAIT) <= 0)
        return false;
    PtSenderNews news = (PtSenderNews)packet[0];
    uplink->pulled = true;
    uplink->pushed = news == PT_SENDER_PUSHED;
    if (packet[1])
        note_trouble(uplink, packet + 1, news == PT_SENDER_PULLED ? without_memory : kept);
    return true;
}

bool pt_uplink_await_memory(PtUplink *uplink, PtInbox *inbox)
{
    int64_t began = now_ms();
    pt_inbox_gather(inbox, uplink->socket, MEMORY_PATIENCE_MS);
    int64_t gathered = now_ms();
    if (!receive(uplink, inbox->has_end ? began + SHORT_JOB_PATIENCE_MS - gathered : 0)) {
        uplink->silent = now_ms() - began >= SHORT_JOB_PATIENCE_MS;
        note_trouble(uplink, "the server has not answered yet", without_memory);
    }
    uplink->patience_ms -= now_ms() - gathered;
    return !uplink->trouble;
}

void pt_uplink_send(PtUplink *uplink, const PtStoredStep *step)
{
    PtSenderStatus status;
    memset(&status, 0, sizeof status);
    g_strlcpy(status.run_id, step->run_id, sizeof status.run_id);
    status.step = step->step;
    status.alerted = step->alerted;
    status.seconds = (float)step->seconds;
    status.probability = (float)step->probability;
    status.curve_length = pt_curve_thin((const PtVerdictPoint *)step->curve->data, step->curve->len, status.curve,
                                        PT_PARCEL_CURVE_POINTS);
    send(uplink->socket, &status, sizeof status, MSG_NOSIGNAL | MSG_DONTWAIT);
}

char *pt_uplink_collect(PtUplink *uplink)
{
    while (!uplink->pushed && receive(uplink, 0))
        continue;
    if (uplink->told || !uplink->trouble)
        return NULL;
    uplink->told = true;
    return g_steal_pointer(&uplink->trouble);
}

char *pt_uplink_finish(PtUplink *uplink)
{
    shutdown(uplink->socket, SHUT_WR);
    receive(uplink, 0);
    /* A server that never gave the memory has had its time. */
    int64_t deadline = now_ms() + (uplink->pulled || !uplink->silent ? uplink->patience_ms : 0);
    while (!uplink->pushed && receive(uplink, deadline - now_ms()))
        continue;
    if (!uplink->pushed)
        note_trouble(uplink, "the server has not answered yet", kept);
    char *trouble = pt_uplink_collect(uplink);
    pt_descriptor_close(&uplink->socket);
    g_free(uplink->trouble);
    g_free(uplink);
    return trouble;
}
