#include "app/watch/notifier.h"

#include "app/watch/descriptors.h"
#include "app/watch/process_tree.h"
#include "app/watch/report.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* CI systems kill what a job leaves running, and a cancelled job has 7.5 s on GitHub. */
    FINISH_PATIENCE_MS = 5000,
    LONGEST_REPLY = 1 << 16,
};

/* Each packet to the process is a run's id, and each packet back is whole lines. */
struct PtNotifier {
    int socket;
};

static bool deliver(const char *store_path, const char *run_id, const PtVerdictOptions *options,
                    const PtDeliveryPlan *plan, GString *said, GError **error)
{
    g_autoptr(PtStore) store = pt_store_open(store_path, PT_STORE_UPDATE, error);
    PtRun *run =
        store ? pt_runs_find(store, &(PtRunFilter){.project = options->context->project, .run = run_id}, error) : NULL;
    g_autoptr(PtVerdict) verdict = run ? pt_verdict_new(store, run, options, error) : NULL;
    if (verdict)
        pt_verdict_deliver(store, verdict, plan, said, said);
    return verdict;
}

static void serve(int socket, const char *store_path, const PtVerdictOptions *options, const PtDeliveryPlan *plan)
{
    for (char run_id[PT_RUN_ID_LENGTH + 1] = ""; recv(socket, run_id, PT_RUN_ID_LENGTH, 0) == PT_RUN_ID_LENGTH;) {
        g_autoptr(GString) said = g_string_new(NULL);
        g_autoptr(GError) error = NULL;
        if (!deliver(store_path, run_id, options, plan, said, &error))
            pt_watch_event_render(&(PtWatchEvent){.kind = PT_WATCH_TROUBLE, .trouble = error->message}, said);
        if (said->len)
            send(socket, said->str, MIN(said->len, LONGEST_REPLY), MSG_NOSIGNAL | MSG_DONTWAIT);
    }
}

PtNotifier *pt_notifier_start(const char *store_path, const PtVerdictOptions *options, const PtDeliveryPlan *plan,
                              GError **error)
{
    int socket = -1;
    pid_t child = pt_process_fork_aside(&socket);
    if (child == 0) {
        serve(socket, store_path, options, plan);
        _exit(0);
    }
    if (child < 0)
        pt_error_set_errno(error, "cannot start the process that sends verdicts");
    return child < 0 ? NULL : g_memdup2(&(PtNotifier){socket}, sizeof(PtNotifier));
}

void pt_notifier_send(PtNotifier *notifier, const char *run_id)
{
    send(notifier->socket, run_id, PT_RUN_ID_LENGTH, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Returns false if nothing came in time, or the process has ended. */
static bool receive(const PtNotifier *notifier, int wait_ms, GString *out)
{
    if (poll(&(struct pollfd){.fd = notifier->socket, .events = POLLIN}, 1, wait_ms) <= 0)
        return false;
    g_autofree char *lines = g_malloc(LONGEST_REPLY);
    ssize_t length = recv(notifier->socket, lines, LONGEST_REPLY, MSG_DONTWAIT);
    g_string_append_len(out, lines, MAX(length, 0));
    return length > 0;
}

void pt_notifier_collect(PtNotifier *notifier, GString *out)
{
    while (receive(notifier, 0, out))
        continue;
}

void pt_notifier_finish(PtNotifier *notifier, GString *out)
{
    shutdown(notifier->socket, SHUT_WR);
    int64_t deadline = g_get_monotonic_time() / 1000 + FINISH_PATIENCE_MS;
    while (receive(notifier, (int)MAX(deadline - g_get_monotonic_time() / 1000, 0), out))
        continue;
    pt_descriptor_close(&notifier->socket);
    g_free(notifier);
}
