#include "app/watch/hook.h"

#include "app/watch/descriptors.h"
#include "app/watch/report.h"
#include "base/text.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SHOWN_OUTPUT_BYTES = 4096,
    POLL_MS = 2
};

/* Its input and output are files in memory: with a pipe one side could hold up the other, and the job's own
 * standard error, kept open, would hold up the CI system. */
struct PtHook {
    GPid pid;
    int output;
};

static GStrv make_environment(const PtWatchEvent *event)
{
    const PtAlert *alert = event->alert;
    g_autoptr(GString) message = g_string_new(NULL);
    pt_watch_event_render(event, message);
    g_autofree char *line = g_strdup_printf("%" PRIu64, alert->line);
    g_autofree char *probability = g_strdup_printf("%.3f", alert->probability);
    g_autofree char *text = pt_text_safe(alert->line_count ? alert->lines[alert->line_count - 1].text : "", -1, 0);
    const char *const variables[][2] = {
        {"PORTENT_ALERT_JOB", event->context->job},
        {"PORTENT_ALERT_RUN", event->run_id ? event->run_id : ""},
        {"PORTENT_ALERT_LINE", line},
        {"PORTENT_ALERT_PROBABILITY", probability},
        {"PORTENT_ALERT_TEXT", text},
        {"PORTENT_ALERT_MESSAGE", g_strchomp(message->str)},
    };
    GStrv environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        environment = g_environ_setenv(environment, variables[i][0], variables[i][1], TRUE);
    return environment;
}

static void unblock_signals(G_GNUC_UNUSED void *data)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

PtHook *pt_hook_start(const char *command, const PtWatchEvent *alert, GError **error)
{
    g_auto(GStrv) environment = make_environment(alert);
    g_autoptr(json_t) json = pt_watch_event_to_json(alert);
    const char *const words[] = {"/bin/sh", "-c", command, NULL};
    int input = memfd_create("alert", MFD_CLOEXEC);
    PtHook *hook = g_new0(PtHook, 1);
    hook->output = memfd_create("on-alert", MFD_CLOEXEC);

    if (hook->output < 0 || json_dumpfd(json, input, JSON_COMPACT) != 0 || write(input, "\n", 1) != 1 ||
        lseek(input, 0, SEEK_SET) != 0)
        pt_error_set_errno(error, "cannot pass the alert on");
    else
        g_spawn_async_with_fds(NULL, (char **)words, environment, G_SPAWN_DO_NOT_REAP_CHILD, unblock_signals, NULL,
                               &hook->pid, input, hook->output, hook->output, error);
    pt_descriptor_close(&input);
    if (!hook->pid)
        g_clear_pointer(&hook, pt_hook_free);
    return hook;
}

static void append_output(const PtHook *hook, PtRedactor *redactor, GString *out)
{
    char bytes[SHOWN_OUTPUT_BYTES];
    ssize_t length = pread(hook->output, bytes, sizeof bytes, 0);
    /* A line that the limit cuts may end in half a secret. */
    if (length == sizeof bytes)
        while (length > 0 && bytes[length - 1] != '\n')
            length--;
    g_autofree char *text = pt_redact(redactor, bytes, MAX(length, 0));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **line = lines; *line; line++) {
        g_string_append(out, "portent: on-alert: ");
        pt_text_append_safe(out, *line, -1, 0);
        g_string_append_c(out, '\n');
    }
}

bool pt_hook_collect(PtHook *hook, int wait_ms, PtRedactor *redactor, GString *out)
{
    int status = 0;
    for (; waitpid(hook->pid, &status, WNOHANG) == 0; wait_ms -= POLL_MS) {
        if (wait_ms <= 0)
            return false;
        g_usleep(POLL_MS * 1000);
    }
    append_output(hook, redactor, out);
    if (status != 0)
        g_string_append_printf(out, "portent: the --on-alert command %s %d\n",
                               WIFEXITED(status) ? "exited with status" : "died of signal",
                               WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    return true;
}

void pt_hook_free(PtHook *hook)
{
    if (hook)
        pt_descriptor_close(&hook->output);
    g_free(hook);
}
