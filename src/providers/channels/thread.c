#include "providers/channels/thread.h"

#include "base/compare.h"
#include "providers/channels/channel.h"
#include "providers/secret.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_PAGES = 200
};

struct PtThread {
    PtHttp *http;
    char *api;
    char *list_url, *comment_url; /* an id follows the second */
    const char *edit_method, *author_member;
    bool knows_account;
    json_int_t account; /* 0 for a job's own token, which may not ask */
};

static PtHttp *connect_with_token(const char *api, const char *const *variables, GError **error)
{
    g_autofree char *token = pt_secret_require(variables, error);
    g_autofree char *credential = pt_secret_bearer_header(token);
    return credential ? pt_channel_connect(api, credential, error) : NULL;
}

/* Gitea has the same routes, and its runner sets the same variables. */
static bool open_github(PtThread *thread, const char *repository, const char *number, GError **error)
{
    const char *api = pt_service_setting(PT_NAMES("PORTENT_GITHUB_API_URL", "GITHUB_API_URL"));
    thread->api = g_strdup(api ? api : "https://api.github.com");
    g_autofree char *name = g_uri_escape_string(repository, "/", FALSE);
    thread->list_url = g_strdup_printf("%s/repos/%s/issues/%s/comments", thread->api, name, number);
    thread->comment_url = g_strdup_printf("%s/repos/%s/issues/comments", thread->api, name);
    thread->edit_method = "PATCH";
    thread->author_member = "user";
    thread->http = connect_with_token(thread->api, PT_NAMES("PORTENT_GITHUB_TOKEN", "GITHUB_TOKEN"), error);
    return thread->http;
}

static bool open_gitlab(PtThread *thread, const char *project, const char *number, GError **error)
{
    const char *api = pt_service_setting(PT_NAMES("PORTENT_GITLAB_API_URL", "CI_API_V4_URL"));
    thread->api = g_strdup(api ? api : "https://gitlab.com/api/v4");
    g_autofree char *name = g_uri_escape_string(project, NULL, FALSE);
    thread->list_url = g_strdup_printf("%s/projects/%s/merge_requests/%s/notes", thread->api, name, number);
    thread->comment_url = g_strdup(thread->list_url);
    thread->edit_method = "PUT";
    thread->author_member = "author";
    thread->http = connect_with_token(thread->api, PT_NAMES("PORTENT_GITLAB_TOKEN", "GITLAB_TOKEN"), error);
    return thread->http;
}

PtThread *pt_thread_open(const char *request_number, GError **error)
{
    const char *repository = pt_service_setting(PT_NAMES("PORTENT_GITHUB_REPOSITORY", "GITHUB_REPOSITORY"));
    /* A fork's pipeline runs in the fork, but the request belongs to its target. */
    const char *project = pt_service_setting(PT_NAMES("PORTENT_GITLAB_PROJECT", "CI_MERGE_REQUEST_PROJECT_ID"));
    g_autofree char *number = g_uri_escape_string(request_number, NULL, FALSE);
    g_autoptr(PtThread) thread = g_new0(PtThread, 1);
    bool opened = repository ? open_github(thread, repository, number, error)
                  : project  ? open_gitlab(thread, project, number, error)
                            : pt_fail(error, PT_ERROR_USAGE, "set PORTENT_GITHUB_REPOSITORY or PORTENT_GITLAB_PROJECT");
    return opened ? g_steal_pointer(&thread) : NULL;
}

void pt_thread_free(PtThread *thread)
{
    if (!thread)
        return;
    pt_http_free(thread->http);
    g_free(thread->api);
    g_free(thread->list_url);
    g_free(thread->comment_url);
    g_free(thread);
}

static bool learn_account(PtThread *thread, GError **error)
{
    if (thread->knows_account)
        return true;
    g_autofree char *url = g_strconcat(thread->api, "/user", NULL);
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) user = pt_http_json(thread->http, &(PtHttpRequest){.url = url}, &failure);
    thread->account = json_integer_value(json_object_get(user, "id"));
    thread->knows_account = user || g_error_matches(failure, PT_ERROR, PT_ERROR_DENIED);
    if (!thread->knows_account)
        g_propagate_error(error, g_steal_pointer(&failure));
    return thread->knows_account;
}

/* A job's own token writes as a bot on GitHub, and under a negative id on Gitea. */
static bool is_own(const PtThread *thread, const json_t *comment)
{
    const json_t *author = json_object_get(comment, thread->author_member);
    json_int_t id = json_integer_value(json_object_get(author, "id"));
    if (thread->account)
        return id == thread->account;
    return id < 0 || g_strcmp0(pt_json_string_at(author, "type"), "Bot") == 0;
}

static void clear_comment(void *comment)
{
    g_free(((PtComment *)comment)->text);
}

static int compare_ids(const void *a, const void *b)
{
    int64_t first = ((const PtComment *)a)->id, second = ((const PtComment *)b)->id;
    return PT_COMPARE(first, second);
}

static bool take_page(PtThread *thread, const json_t *page, const char *marker, GArray *comments, GError **error)
{
    for (size_t i = 0; i < json_array_size(page); i++) {
        const json_t *item = json_array_get(page, i);
        const char *text = pt_json_string_at(item, "body");
        PtComment comment = {.id = json_integer_value(json_object_get(item, "id"))};
        /* A comment that others push onto the next page comes twice. */
        if (!text || !g_str_has_prefix(text, marker) || g_array_binary_search(comments, &comment, compare_ids, NULL))
            continue;
        if (!learn_account(thread, error))
            return false;
        if (is_own(thread, item)) {
            comment.text = g_strchomp(g_strdup(text));
            g_array_sort(g_array_append_val(comments, comment), compare_ids);
        }
    }
    return true;
}

GArray *pt_thread_list(PtThread *thread, const char *marker, GError **error)
{
    g_autoptr(GArray) comments = g_array_new(FALSE, FALSE, sizeof(PtComment));
    g_array_set_clear_func(comments, clear_comment);
    g_autofree char *url = g_strconcat(thread->list_url, "?per_page=100", NULL);
    for (int pages = 0; url && pages < MAX_PAGES; pages++) {
        g_autoptr(PtHttpReply) reply = pt_http_send(thread->http, &(PtHttpRequest){.url = url}, error);
        g_autoptr(json_t) page = reply ? pt_http_reply_json(reply, error) : NULL;
        if (!page || !take_page(thread, page, marker, comments, error))
            return NULL;
        g_free(url);
        url = pt_http_reply_next(reply);
    }
    return g_steal_pointer(&comments);
}

static bool change(PtThread *thread, const char *method, int64_t id, const char *text, GError **error)
{
    g_autofree char *url = id ? g_strdup_printf("%s/%" PRId64, thread->comment_url, id) : g_strdup(thread->list_url);
    g_autoptr(json_t) body = text ? json_pack("{s:s}", "body", text) : NULL;
    return pt_http_call(thread->http,
                        &(PtHttpRequest){.method = method, .url = url, .json = body, .at_most_once = true}, error);
}

bool pt_thread_create(PtThread *thread, const char *text, GError **error)
{
    return change(thread, "POST", 0, text, error);
}

bool pt_thread_edit(PtThread *thread, int64_t id, const char *text, GError **error)
{
    return change(thread, thread->edit_method, id, text, error);
}

bool pt_thread_delete(PtThread *thread, int64_t id, GError **error)
{
    return change(thread, "DELETE", id, NULL, error);
}
