#include "app/watch/ending.h"

#include <glib.h>
#include <sys/wait.h>

/* GitLab ends a timed-out job with the same signal as a cancelled one, but says when the time is up. */
static bool is_past_deadline(void)
{
    const char *started = g_getenv("CI_JOB_STARTED_AT");
    const char *limit = g_getenv("CI_JOB_TIMEOUT");
    g_autoptr(GDateTime) start = started ? g_date_time_new_from_iso8601(started, NULL) : NULL;
    gint64 seconds = limit ? g_ascii_strtoll(limit, NULL, 10) : 0;
    return start && seconds > 0 && g_get_real_time() / G_USEC_PER_SEC - g_date_time_to_unix(start) >= seconds;
}

/* Other deaths, such as a crash or the kernel's SIGKILL for memory, are the job's own failures. */
static bool was_ended_from_outside(int status)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return number == SIGINT || number == SIGTERM || number == SIGHUP;
}

PtOutcome pt_job_end_outcome(const PtJobEnd *end, bool has_command, PtOutcome stated)
{
    if (end->reported != PT_OUTCOME_UNKNOWN)
        return end->reported;
    if (end->cancelled)
        return PT_OUTCOME_CANCELLED;
    if (end->interruption || was_ended_from_outside(end->status))
        return end->timed_out || is_past_deadline() ? PT_OUTCOME_FAIL : PT_OUTCOME_CANCELLED;
    if (end->cut_short)
        return PT_OUTCOME_UNKNOWN;
    if (stated != PT_OUTCOME_UNKNOWN || !has_command)
        return stated;
    return end->status == 0 ? PT_OUTCOME_PASS : PT_OUTCOME_FAIL;
}
