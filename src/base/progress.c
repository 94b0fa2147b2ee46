#include "base/progress.h"

#include "base/text.h"
#include "base/units.h"

#include <stdatomic.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_WIDTH 20
#define TERMINAL_DELAY 0.5
#define TERMINAL_INTERVAL 0.1
#define LOG_INTERVAL 10.0
#define ERASE_LINE "\r\x1b[K"

struct PtProgress {
    char *label;
    FILE *file;
    bool on_terminal, shown;
    uint64_t total;
    int64_t started; /* microseconds, as is next_draw */
    _Atomic uint64_t done;
    _Atomic int64_t next_draw;
    GMutex drawing;
};

static bool is_terminal(FILE *file)
{
    return isatty(fileno(file)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

PtProgress *pt_progress_new_full(const char *label, uint64_t total, FILE *file, double delay)
{
    PtProgress *progress = g_new0(PtProgress, 1);
    progress->label = pt_text_safe(label, -1, 40);
    progress->file = file;
    progress->on_terminal = is_terminal(file);
    progress->total = total;
    progress->started = g_get_monotonic_time();
    progress->next_draw = progress->started + (int64_t)(delay * G_USEC_PER_SEC);
    g_mutex_init(&progress->drawing);
    return progress;
}

PtProgress *pt_progress_new(const char *label, uint64_t total)
{
    return pt_progress_new_full(label, total, stderr, is_terminal(stderr) ? TERMINAL_DELAY : LOG_INTERVAL);
}

static void append_state(GString *line, const PtProgress *progress, double elapsed)
{
    uint64_t done = progress->done;
    if (!progress->total) {
        g_string_append_printf(line, "%s in %s", pt_count_format((int64_t)done).text, pt_duration_format(elapsed).text);
        return;
    }
    double share = MIN((double)done / (double)progress->total, 1);
    if (progress->on_terminal) {
        for (int i = 0; i < BAR_WIDTH; i++)
            g_string_append(line, i < share * BAR_WIDTH ? "█" : "░");
        g_string_append_c(line, ' ');
    }
    g_string_append_printf(line, "%d%%", (int)(share * 100));
    double left = share > 0 ? elapsed * (1 - share) / share : 0;
    if (left >= 1)
        g_string_append_printf(line, ", %s left", pt_duration_format((double)(int64_t)left).text);
}

static void draw(PtProgress *progress, double elapsed)
{
    g_autoptr(GString) line = g_string_new(progress->label);
    g_string_append(line, ": ");
    append_state(line, progress, elapsed);
    if (!progress->on_terminal) {
        g_autofree char *safe = pt_text_safe(line->str, -1, 0);
        fprintf(progress->file, "%s\n", safe);
    } else {
        /* A line that wraps could not be erased. */
        struct winsize window = {0};
        ioctl(fileno(progress->file), TIOCGWINSZ, &window);
        g_autofree char *clipped = pt_text_safe(line->str, -1, window.ws_col > 1 ? window.ws_col - 1U : 79);
        fprintf(progress->file, ERASE_LINE "%s", clipped);
    }
    fflush(progress->file);
    progress->shown = true;
}

void pt_progress_add(PtProgress *progress, uint64_t done)
{
    if (!progress)
        return;
    progress->done += done;
    int64_t now = g_get_monotonic_time();
    if (now < progress->next_draw || !g_mutex_trylock(&progress->drawing))
        return;
    if (now >= progress->next_draw) {
        double elapsed = (double)(now - progress->started) / G_USEC_PER_SEC;
        double interval = progress->on_terminal ? TERMINAL_INTERVAL : MAX(LOG_INTERVAL, elapsed / 4);
        progress->next_draw = now + (int64_t)(interval * G_USEC_PER_SEC);
        draw(progress, elapsed);
    }
    g_mutex_unlock(&progress->drawing);
}

void pt_progress_free(PtProgress *progress)
{
    if (!progress)
        return;
    if (progress->shown && progress->on_terminal) {
        fputs(ERASE_LINE, progress->file);
        fflush(progress->file);
    }
    g_mutex_clear(&progress->drawing);
    g_free(progress->label);
    g_free(progress);
}
