/* GitLab's job events and the Jenkins Notification plugin's. A payload only says which job to look at: all that is
 * stored comes from the service itself. */
#include "server/follow/keeper.h"
#include "server/follow/places.h"

enum {
    MAX_PAYLOAD = 1024 * 1024
};

/* With success, since GitLab disables a hook that keeps failing. */
static bool pass_over(PtRequest *request, const char *reason)
{
    return pt_reply_json(request, 200, json_pack("{sn ss}", "following", "reason", reason));
}

/* Takes `found`. */
static bool follow(PtRequest *request, char *found, GError **error)
{
    static const char stranger[] = "the job is below no address that --follow gives for this project";
    g_autofree char *address = found;
    const char *project = pt_request_project(request);
    if (!address) {
        pt_server_warn_once(pt_request_server(request), project, stranger);
        return pass_over(request, stranger);
    }
    return pt_keeper_add(pt_request_state(request), pt_request_store(request), project, address,
                         pt_request_query(request, "default_branch"), error) &&
           pt_reply_json(request, 200, json_pack("{ss sn}", "following", address, "reason"));
}

static json_t *read_payload(const PtRequest *request, GError **error)
{
    if (pt_request_token_name(request))
        return pt_request_json(request, error);
    pt_error_set(error, PT_ERROR_DENIED, "a webhook always needs a token; make one with portent token create --write");
    return NULL;
}

static bool is_among(const char *text, const char *const *choices)
{
    return text && g_strv_contains(choices, text);
}

static bool take_gitlab_event(PtRequest *request, GError **error)
{
    g_autoptr(json_t) payload = read_payload(request, error);
    if (!payload)
        return false;
    if (!is_among(pt_json_string_at(payload, "object_kind"), PT_NAMES("build")))
        return pass_over(request, "only job events are used");
    if (!is_among(pt_json_string_at(payload, "build_status"), PT_NAMES("running", "success", "failed", "canceled")) ||
        json_is_null(json_object_get(payload, "build_started_at")))
        return pass_over(request, "the job has not started");
    const char *page = pt_json_string_at(payload, "project.web_url");
    return follow(request,
                  pt_places_find_gitlab_job(pt_keeper_places(pt_request_state(request)), pt_request_project(request),
                                            page ? page : pt_json_string_at(payload, "repository.homepage"),
                                            json_integer_value(json_object_get(payload, "build_id"))),
                  error);
}

static bool take_jenkins_event(PtRequest *request, GError **error)
{
    g_autoptr(json_t) payload = read_payload(request, error);
    if (!payload)
        return false;
    const json_t *build = json_object_get(payload, "build");
    if (!is_among(pt_json_string_at(build, "phase"), PT_NAMES("STARTED", "COMPLETED", "FINALIZED")))
        return pass_over(request, "the build has not started");
    return follow(request,
                  pt_places_find_jenkins_build(pt_keeper_places(pt_request_state(request)), pt_request_project(request),
                                               pt_json_string_at(build, "url")),
                  error);
}

static void *start(PtServer *server, GError **error)
{
    return pt_keeper_new(server, error);
}

static void stop(void *keeper)
{
    pt_keeper_free(keeper);
}

static const PtRoute routes[] = {
    {"POST", "/api/v1/hooks/gitlab", PT_ACCESS_WRITE, .max_body = MAX_PAYLOAD, .handle = take_gitlab_event},
    {"POST", "/api/v1/hooks/jenkins", PT_ACCESS_WRITE, .max_body = MAX_PAYLOAD, .handle = take_jenkins_event},
    {0},
};

const PtApi pt_api_hooks = {.routes = routes, .start = start, .stop = stop};
