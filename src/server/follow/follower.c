#include "server/follow/follower.h"

#include "logs/runs/run_rows.h"
#include "providers/ci/ci.h"
#include "server/live/announce.h"
#include "server/server.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void tie_to_server(void *server_pid)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(pid_t *)server_pid)
        _exit(1);
}

/* In the shadow it only records and writes events: the server delivers the verdicts. */
static GPtrArray *make_command(const PtServerOptions *options, const PtWork *work)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *word =
             PT_NAMES("/proc/self/exe", "portent", "watch", "--shadow", "--events=-", "--job=", "--server=");
         *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    g_ptr_array_add(words, g_strconcat("--project=", work->project, NULL));
    g_ptr_array_add(words, g_strdup_printf("--poll=%.0fms", options->poll_seconds * 1000));
    g_ptr_array_add(words, g_strdup_printf("--max-log-size=%" PRId64, options->recording.max_log_bytes));
    g_ptr_array_add(words, g_strdup_printf("--keep-runs=%" PRId64, options->retention.runs_per_job));
    g_ptr_array_add(words, g_strdup_printf("--keep-days=%" PRId64, options->retention.days));
    g_ptr_array_add(words, g_strdup_printf("--keep-size=%" PRId64, options->retention.bytes));
    if (work->detail)
        g_ptr_array_add(words, g_strconcat("--default-branch=", work->detail, NULL));
    g_ptr_array_add(words, g_strdup(work->key));
    g_ptr_array_add(words, NULL);
    return words;
}

PtFollower *pt_follower_start(PtServer *server, PtWork *work, GError **error)
{
    const PtServerOptions *options = pt_server_options(server);
    g_autoptr(GPtrArray) command = make_command(options, work);
    /* The store's address may hold a password, and anyone can read a command line. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PORTENT_STORE", options->store, TRUE);
    environment = g_environ_setenv(environment, PT_CI_ONE_HOST, "1", TRUE);
    PtFollower follower = {.server = server, .work = work};
    pid_t self = getpid();
    if (!g_spawn_async_with_pipes(NULL, (char **)command->pdata, environment,
                                  G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
                                  tie_to_server, &self, &follower.pid, NULL, &follower.pipes[0], &follower.pipes[1],
                                  error))
        return NULL;
    for (int pipe = 0; pipe < PT_FOLLOWER_PIPES; pipe++)
        follower.unread[pipe] = g_string_new(NULL);
    return g_memdup2(&follower, sizeof follower);
}

static void take_event(PtFollower *follower, const char *line, PtStore *store, PtLiveProgress *progress)
{
    g_autoptr(json_t) event = json_loads(line, 0, NULL);
    const char *name = NULL, *id = NULL, *project = follower->work->project;
    if (json_unpack(event, "{ss ss}", "event", &name, "run", &id) != 0)
        return;
    int64_t lines = json_integer_value(json_object_get(event, "line"));
    double probability = json_number_value(json_object_get(event, "probability"));
    if (g_str_equal(name, "progress")) {
        float seconds = (float)json_number_value(json_object_get(event, "seconds"));
        pt_live_progress_note(progress, project, id, (PtVerdictPoint){lines, seconds, (float)probability});
        return;
    }
    follower->stored |= g_str_equal(name, "stored");
    g_autoptr(PtRun) run = NULL;
    if (!pt_run_load(store, project, id, &run, NULL) || !run)
        return;
    follower->announced |= g_str_equal(name, "start");
    if (g_str_equal(name, "start"))
        pt_live_announce_start(follower->server, run);
    if (g_str_equal(name, "alert"))
        pt_live_announce_alert(follower->server, run, lines, probability,
                               pt_json_string_at(json_array_get(json_object_get(event, "lines"), 0), "text"));
    if (g_str_equal(name, "stored") && follower->announced)
        pt_live_announce_end(follower->server, run);
}

void pt_follower_read(PtFollower *follower, int pipe, PtStore *store, PtLiveProgress *progress)
{
    char bytes[16384];
    ssize_t size = read(follower->pipes[pipe], bytes, sizeof bytes);
    if (size <= 0) {
        close(follower->pipes[pipe]);
        follower->pipes[pipe] = -1;
        return;
    }
    GString *unread = g_string_append_len(follower->unread[pipe], bytes, size);
    for (char *end; (end = memchr(unread->str, '\n', unread->len)); g_string_erase(unread, 0, end + 1 - unread->str)) {
        *end = '\0';
        if (pipe == 0)
            take_event(follower, unread->str, store, progress);
        else if (g_str_has_prefix(unread->str, "portent: "))
            pt_server_warn(follower->server, "%s: %s", follower->work->key, unread->str + strlen("portent: "));
    }
}

bool pt_follower_has_ended(const PtFollower *follower)
{
    return follower->pipes[0] < 0 && follower->pipes[1] < 0;
}

void pt_follower_interrupt(const PtFollower *follower)
{
    kill(follower->pid, SIGKILL);
}

void pt_follower_free(PtFollower *follower)
{
    if (!pt_follower_has_ended(follower))
        pt_follower_interrupt(follower);
    waitpid(follower->pid, NULL, 0);
    for (int pipe = 0; pipe < PT_FOLLOWER_PIPES; pipe++) {
        if (follower->pipes[pipe] >= 0)
            close(follower->pipes[pipe]);
        g_string_free(follower->unread[pipe], TRUE);
    }
    pt_work_free(follower->work);
    g_free(follower);
}
