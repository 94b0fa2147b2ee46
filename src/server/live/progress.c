#include "server/live/progress.h"

#include "server/events.h"

#include <math.h>

enum {
    TURN_US = G_USEC_PER_SEC / 10,
    RUNS_A_TURN = 50, /* they fit one event */
};

typedef struct {
    char id[PT_RUN_ID_LENGTH + 1];
    char *project;
    PtVerdictPoint point;
} Latest;

struct PtLiveProgress {
    PtServer *server;
    GHashTable *waiting; /* a set of Latest */
    GQueue turns;        /* the same, longest waiting first */
    int64_t next_turn;
};

static guint hash_run(const void *latest)
{
    return g_str_hash(((const Latest *)latest)->id);
}

static gboolean same_run(const void *first, const void *second)
{
    const Latest *a = first, *b = second;
    return g_str_equal(a->id, b->id) && g_str_equal(a->project, b->project);
}

static void free_latest(void *latest)
{
    g_free(((Latest *)latest)->project);
    g_free(latest);
}

PtLiveProgress *pt_live_progress_new(PtServer *server)
{
    PtLiveProgress *progress = g_new0(PtLiveProgress, 1);
    progress->server = server;
    progress->waiting = g_hash_table_new_full(hash_run, same_run, free_latest, NULL);
    return progress;
}

void pt_live_progress_free(PtLiveProgress *progress)
{
    g_queue_clear(&progress->turns);
    g_hash_table_unref(progress->waiting);
    g_free(progress);
}

void pt_live_progress_note(PtLiveProgress *progress, const char *project, const char *run_id, PtVerdictPoint point)
{
    Latest key = {.project = (char *)project};
    g_strlcpy(key.id, run_id, sizeof key.id);
    Latest *latest = g_hash_table_lookup(progress->waiting, &key);
    if (!latest) {
        key.project = g_strdup(project);
        latest = g_memdup2(&key, sizeof key);
        g_hash_table_add(progress->waiting, latest);
        g_queue_push_tail(&progress->turns, latest);
    }
    latest->point = point;
}

static void take_turn(PtLiveProgress *progress)
{
    g_autoptr(json_t) projects = json_object();
    for (int i = 0; i < RUNS_A_TURN && progress->turns.length; i++) {
        Latest *latest = g_queue_pop_head(&progress->turns);
        if (!json_object_get(projects, latest->project))
            json_object_set_new(projects, latest->project, json_array());
        json_array_append_new(json_object_get(projects, latest->project),
                              json_pack("{s:s, s:I, s:I, s:f}", "run", latest->id, "lines",
                                        (json_int_t)latest->point.line, "seconds",
                                        (json_int_t)fminf(latest->point.seconds, (float)G_MAXINT32), "probability",
                                        (double)latest->point.probability));
        g_hash_table_remove(progress->waiting, latest);
    }
    const char *project = NULL;
    json_t *runs = NULL;
    json_object_foreach(projects, project, runs) pt_events_publish(
        progress->server, project, "progress", json_pack("{s:s, s:O}", "project", project, "runs", runs));
}

int64_t pt_live_progress_publish(PtLiveProgress *progress)
{
    int64_t now = g_get_monotonic_time();
    if (progress->turns.length && now >= progress->next_turn) {
        take_turn(progress);
        progress->next_turn = now + TURN_US;
    }
    return progress->turns.length ? progress->next_turn : G_MAXINT64;
}
