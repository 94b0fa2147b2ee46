#include "app/team/team.h"

#include "app/team/address.h"
#include "app/team/outbox.h"
#include "app/team/pull.h"
#include "app/team/push.h"
#include "base/lock.h"
#include "logs/runs/retention.h"
#include "suites/history/retention.h"

#include <unistd.h>

enum {
    REST_US = 60 * G_USEC_PER_SEC,
    MIRROR_BYTES = 512 << 20, /* past this a mirror sheds old runs and builds */
};

struct PtTeam {
    PtTeamOptions options; /* owns its strings */
    PtClient *client;
    pid_t client_process;
    GError *failure; /* of a server that is being left alone */
    int64_t failed_at;
};

static GMutex teams_lock;
static GSList *teams;

PtTeam *pt_team_new(const PtTeamOptions *options, GError **error)
{
    g_autoptr(PtStore) mirror = pt_store_open(options->mirror, PT_STORE_CREATE, error);
    if (!mirror || !pt_outbox_install(mirror, error) || !pt_address_install(mirror, options->url, error))
        return NULL;
    PtTeam *team = g_new0(PtTeam, 1);
    team->options = *options;
    team->options.url = g_strdup(options->url);
    team->options.project = g_strdup(options->project);
    team->options.mirror = g_strdup(options->mirror);
    g_mutex_lock(&teams_lock);
    teams = g_slist_prepend(teams, team);
    g_mutex_unlock(&teams_lock);
    return team;
}

void pt_team_free(PtTeam *team)
{
    if (!team)
        return;
    g_mutex_lock(&teams_lock);
    teams = g_slist_remove(teams, team);
    g_mutex_unlock(&teams_lock);
    if (team->client_process == getpid())
        pt_client_free(team->client);
    g_clear_error(&team->failure);
    g_free((char *)team->options.url);
    g_free((char *)team->options.project);
    g_free((char *)team->options.mirror);
    g_free(team);
}

static bool is_resting(const PtTeam *team)
{
    return team->failure && g_get_monotonic_time() < team->failed_at + REST_US;
}

static PtClient *reach(PtTeam *team, GError **error)
{
    if (is_resting(team)) {
        g_propagate_error(error, g_error_copy(team->failure));
        return NULL;
    }
    /* One that came through a fork is abandoned: closing it would end the parent's connection. */
    if (!team->client || team->client_process != getpid())
        team->client = pt_client_new(team->options.url, team->options.project, team->options.seconds, error);
    team->client_process = getpid();
    return team->client;
}

/* Takes `failure`, which may be NULL. */
static bool conclude(PtTeam *team, GError *failure, GError **error)
{
    if (!failure)
        return true;
    if (!is_resting(team) && pt_error_may_pass(failure)) {
        g_clear_error(&team->failure);
        team->failure = g_error_copy(failure);
        team->failed_at = g_get_monotonic_time();
    }
    g_propagate_error(error, failure);
    return false;
}

static PtStore *open_mirror(const PtTeam *team, GError **error)
{
    return pt_store_open(team->options.mirror, PT_STORE_UPDATE, error);
}

bool pt_team_pull(PtTeam *team, const PtNeeds *needs, GError **error)
{
    g_autoptr(PtStore) mirror = open_mirror(team, error);
    if (!mirror)
        return false;
    GError *failure = NULL;
    PtClient *client = reach(team, &failure);
    if (client)
        pt_pull(client, mirror, team->options.project, needs, &failure);
    return conclude(team, failure, error);
}

/* A token that may only read must not cost a warning for every by-product of reading. */
static bool drop_by_products(PtStore *mirror, const char *project, GError **error)
{
    return pt_outbox_drop(mirror, project, PT_UNIT_COMMITS, NULL, error) &&
           pt_outbox_drop(mirror, project, PT_UNIT_ASSESSMENT, NULL, error);
}

bool pt_team_push(PtTeam *team, int64_t *sent, GError **error)
{
    const char *project = team->options.project;
    g_autoptr(PtStore) mirror = open_mirror(team, error);
    int64_t unsent = 0, ignored = 0;
    if (!mirror || (!team->options.shares_commits && !pt_outbox_drop(mirror, project, PT_UNIT_COMMITS, NULL, error)) ||
        !pt_outbox_count(mirror, project, &unsent, error))
        return false;
    GError *failure = NULL;
    PtClient *client = unsent ? reach(team, &failure) : NULL;
    if (client)
        pt_push(client, mirror, project, team->options.sends_open_runs, sent ? sent : &ignored, &failure);
    if (g_error_matches(failure, PT_ERROR, PT_ERROR_DENIED) && drop_by_products(mirror, project, NULL) &&
        pt_outbox_count(mirror, project, &unsent, NULL) && !unsent)
        g_clear_error(&failure);
    return conclude(team, failure, error);
}

bool pt_team_count_unsent(PtTeam *team, int64_t *count, GError **error)
{
    g_autoptr(PtStore) mirror = open_mirror(team, error);
    return mirror && pt_outbox_count(mirror, team->options.project, count, error);
}

bool pt_team_discard(PtTeam *team, GError **error)
{
    g_autoptr(PtStore) mirror = open_mirror(team, error);
    for (PtUnitKind kind = PT_UNIT_FIRST_PUSHED; mirror && kind < PT_UNIT_KIND_COUNT; kind++)
        if (!pt_outbox_drop(mirror, team->options.project, kind, NULL, error))
            return false;
    return mirror;
}

bool pt_team_shed(PtTeam *team, GError **error)
{
    const char *project = team->options.project;
    g_autoptr(PtStore) mirror = open_mirror(team, error);
    int64_t size = 0, unsent = 0, removed = 0;
    if (!mirror || !pt_store_size(mirror, &size, error))
        return false;
    if (size <= MIRROR_BYTES)
        return true;
    g_autoptr(PtTransaction) transaction = pt_outbox_begin_unnoted(mirror, error);
    if (!transaction || !pt_outbox_count(mirror, project, &unsent, error))
        return false;
    return unsent ||
           (pt_runs_prune(mirror, project, &(PtRetention){.bytes = MIRROR_BYTES / 4}, false, &removed, error) &&
            pt_builds_prune(mirror, project, &(PtBuildRetention){.bytes = MIRROR_BYTES / 4}, false, &removed, error) &&
            pt_outbox_commit_unnoted(mirror, transaction, error) && pt_store_shrink(mirror, error));
}

static int compare_mirror(const void *team, const void *path)
{
    return g_strcmp0(((const PtTeam *)team)->options.mirror, path);
}

static PtTeam *team_of(const PtStore *store)
{
    PT_HOLD(&teams_lock);
    GSList *found = store ? g_slist_find_custom(teams, pt_store_path(store), compare_mirror) : NULL;
    return found ? found->data : NULL;
}

json_t *pt_team_ask(PtStore *store, const char *path, const json_t *question)
{
    PtTeam *team = team_of(store);
    if (!team)
        return NULL;
    GError *failure = NULL;
    PtClient *client = reach(team, &failure);
    g_autoptr(PtHttpReply) reply =
        client
            ? pt_client_send(client, &(PtHttpRequest){"POST", path, .json = question, .at_most_once = true}, &failure)
            : NULL;
    return conclude(team, failure, NULL) ? pt_http_reply_json(reply, NULL) : NULL;
}

bool pt_team_want(PtStore *store, const PtNeeds *needs)
{
    PtTeam *team = team_of(store);
    g_autoptr(GError) error = NULL;
    if (!team || is_resting(team) || pt_team_pull(team, needs, &error) || !team->options.warn)
        return team;
    g_autofree char *message = g_strconcat("going on without the team's latest records: ", error->message, NULL);
    team->options.warn(message);
    return true;
}
