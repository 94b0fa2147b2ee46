#include "app/watch/beacon.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

struct PtBeacon {
    int folder, socket;
    struct sockaddr_un address;
    bool started, alerted, listening;
};

PtBeacon *pt_beacon_new(const char *store_path)
{
    g_autofree char *file = pt_store_is_url(store_path) ? NULL : realpath(store_path, NULL);
    if (!file)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(file), *name = g_path_get_basename(file);
    g_autoptr(PtBeacon) beacon = g_new0(PtBeacon, 1);
    beacon->folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    beacon->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    beacon->address.sun_family = AF_UNIX;
    /* An address has room for 108 bytes, which the folder's own path may exceed. */
    int room = sizeof beacon->address.sun_path;
    bool fits = g_snprintf(beacon->address.sun_path, room, "/proc/self/fd/%d/%s-live", beacon->folder, name) < room;
    return fits && beacon->folder >= 0 && beacon->socket >= 0 ? g_steal_pointer(&beacon) : NULL;
}

void pt_beacon_free(PtBeacon *beacon)
{
    if (beacon->listening)
        g_unlink(beacon->address.sun_path);
    close(beacon->socket);
    close(beacon->folder);
    g_free(beacon);
}

static bool send_signal(const PtBeacon *beacon, PtSignal *signal, const char *project, const char *run_id)
{
    g_strlcpy(signal->run_id, run_id, sizeof signal->run_id);
    return g_strlcpy(signal->project, project, sizeof signal->project) < sizeof signal->project &&
           sendto(beacon->socket, signal, sizeof *signal, MSG_NOSIGNAL, (const struct sockaddr *)&beacon->address,
                  sizeof beacon->address) > 0;
}

bool pt_beacon_tell_of_step(PtBeacon *beacon, const char *project, const PtStoredStep *step)
{
    PtSignalKind news = step->alerted && !beacon->alerted ? PT_SIGNAL_ALERT : PT_SIGNAL_PROGRESS;
    g_autofree PtSignal *signal = g_new0(PtSignal, 1);
    signal->kind = beacon->started ? news : PT_SIGNAL_START;
    signal->step = (uint32_t)step->step;
    signal->seconds = (float)step->seconds;
    signal->probability = (float)step->probability;
    signal->points = (uint32_t)pt_curve_thin((const PtVerdictPoint *)step->curve->data, step->curve->len, signal->curve,
                                             PT_SIGNAL_POINTS);
    beacon->started = true;
    beacon->alerted = step->alerted;
    return send_signal(beacon, signal, project, step->run_id);
}

void pt_beacon_tell_of_end(PtBeacon *beacon, const char *project, const char *run_id)
{
    g_autofree PtSignal *signal = g_new0(PtSignal, 1);
    signal->kind = PT_SIGNAL_END;
    send_signal(beacon, signal, project, run_id);
}

bool pt_beacon_listen(PtBeacon *beacon, GError **error)
{
    GStatBuf status;
    if (g_lstat(beacon->address.sun_path, &status) == 0 && S_ISSOCK(status.st_mode))
        g_unlink(beacon->address.sun_path);
    beacon->listening = bind(beacon->socket, (const struct sockaddr *)&beacon->address, sizeof beacon->address) == 0;
    if (!beacon->listening)
        pt_error_set_errno(error, "cannot make a socket beside the store");
    return beacon->listening;
}

bool pt_beacon_receive(PtBeacon *beacon, int wait_ms, PtSignal *signal)
{
    return poll(&(struct pollfd){.fd = beacon->socket, .events = POLLIN}, 1, wait_ms) > 0 &&
           recv(beacon->socket, signal, sizeof *signal, MSG_TRUNC) == sizeof *signal &&
           signal->points <= PT_SIGNAL_POINTS && !signal->run_id[PT_RUN_ID_LENGTH] &&
           !signal->project[PT_SIGNAL_PROJECT_BYTES - 1] && signal->seconds >= 0 && isfinite(signal->probability);
}
