/* Jenkins. Addresses are built from names, because those that it gives hold its configured root, often wrongly. */
#include "base/text.h"
#include "providers/ci/junit.h"
#include "providers/ci/service.h"
#include "providers/secret.h"

#include <string.h>

#define JOB_TREE "fullName,property[_class],jobs[name],activeConfigurations[name]"
#define BUILD_TREE                                                                                                     \
    "number,result,building,inProgress,timestamp,duration,"                                                            \
    "actions[totalCount,parameters[name,value],lastBuiltRevision[SHA1,branch[name]]]"

enum {
    PAGE = 100,
    DEEPEST_FOLDER = 8,
    MOST_LINES_A_REPLY = 10000
};

static bool recognise(PtCi *ci)
{
    g_autoptr(GPtrArray) parts =
        pt_ci_match("^(.*?(?:/job/[^/]+)+(?:/[^/]+(?:=|%3D)[^/]+)?)(?:/(\\d+|last[A-Za-z]*Build))?(?:/|$)", ci->path);
    if (!parts)
        return false;
    ci->root = g_strconcat(ci->origin, parts->pdata[1], NULL);
    ci->run = g_strdup(parts->pdata[2] ? parts->pdata[2] : "lastBuild");
    return true;
}

static bool connect_to_api(PtCi *ci, GError **error)
{
    const char *user = pt_service_setting(PT_NAMES("PORTENT_JENKINS_USER", "JENKINS_USER", "JENKINS_USER_ID"));
    PtCiAccess access = {.token_variables = PT_NAMES("PORTENT_JENKINS_TOKEN", "JENKINS_TOKEN", "JENKINS_API_TOKEN"),
                         .home_variables = PT_NAMES("PORTENT_JENKINS_URL", "JENKINS_URL"),
                         .user = user};
    if (!pt_ci_connect(ci, &access, error))
        return false;
    return user || ci->token_advice || pt_fail(error, PT_ERROR_USAGE, "set PORTENT_JENKINS_USER to the token's user");
}

static json_t *get_tree(PtCi *ci, const char *path, const char *tree, GError **error)
{
    g_autofree char *escaped = g_uri_escape_string(tree, ",", FALSE);
    return pt_ci_get(ci, error, "%s/api/json?tree=%s", path, escaped);
}

static bool is_branch_job(const json_t *job)
{
    const json_t *properties = json_object_get(job, "property");
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const char *class = pt_ci_text(json_array_get(properties, i), "_class");
        if (class && g_str_has_suffix(class, ".BranchJobProperty"))
            return true;
    }
    return false;
}

static void name_run(PtCiRun *run, const json_t *job, const char *number)
{
    PtRunContext *context = run->context;
    context->job = g_strdup(pt_ci_text(job, "fullName"));
    char *slash = context->job && is_branch_job(job) ? strrchr(context->job, '/') : NULL;
    if (slash) {
        *slash = '\0';
        context->branch = g_uri_unescape_string(slash + 1, NULL);
        context->branch = context->branch ? context->branch : g_strdup(slash + 1);
    }
    context->run = slash ? g_strconcat(context->branch, "/", number, NULL) : g_strdup(number);
}

/* A shared library's checkout may come first, so one of the job's own branch overrules it. */
static void read_checkout(PtCiRun *run, const json_t *revision)
{
    PtRunContext *context = run->context;
    const char *ref = pt_ci_text(json_array_get(json_object_get(revision, "branch"), 0), "name");
    g_autoptr(GPtrArray) branch = pt_ci_match("^(?:refs/remotes/|refs/heads/)?(?:origin/)?(.+)", ref);
    if (!branch || (context->commit && g_strcmp0(branch->pdata[1], context->branch) != 0))
        return;
    g_free(context->commit);
    context->commit = g_strdup(pt_ci_text(revision, "SHA1"));
    if (!context->branch)
        context->branch = g_strdup(branch->pdata[1]);
}

static void read_actions(PtCiRun *run)
{
    const json_t *actions = json_object_get(run->facts, "actions");
    g_autoptr(GPtrArray) request = pt_ci_match("^[PM]R-(\\d+)(?:-head|-merge)?$", run->context->branch);
    char *number = request ? g_strdup(request->pdata[1]) : NULL;
    for (size_t i = 0; i < json_array_size(actions); i++) {
        read_checkout(run, json_object_get(json_array_get(actions, i), "lastBuiltRevision"));
        const json_t *parameters = json_object_get(json_array_get(actions, i), "parameters");
        for (size_t j = 0; j < json_array_size(parameters) && !number; j++) {
            const char *name = pt_ci_text(json_array_get(parameters, j), "name");
            if (name && g_strv_contains(PT_NAMES("GERRIT_CHANGE_NUMBER", "ghprbPullId"), name))
                number = pt_ci_id(json_array_get(parameters, j), "value");
        }
    }
    pt_ci_run_set_pull_request(run, number);
}

static int64_t read_milliseconds(const json_t *build, const char *member)
{
    return CLAMP(json_integer_value(json_object_get(build, member)), 0, G_MAXINT64 / 2000) * 1000;
}

/* The key is the build's path below the root. */
static PtCiRun *read_build(const PtCi *ci, const char *path, const json_t *job, json_t *facts)
{
    PtCiRun *run = pt_ci_run_new(ci, facts);
    g_autofree char *number = pt_ci_id(facts, "number");
    if (!number)
        return run;
    name_run(run, job, number);
    read_actions(run);
    run->key = g_strconcat(path, "/", number, NULL);
    run->context->url = g_strconcat(ci->root, run->key, "/", NULL);
    run->log_url = g_strconcat(run->context->url, "consoleText", NULL);
    run->started_at = read_milliseconds(facts, "timestamp");
    /* A Pipeline sets its result while it is still running. */
    if (!json_is_true(json_object_get(facts, "building")) && !json_is_true(json_object_get(facts, "inProgress"))) {
        run->result = g_strdup(pt_ci_text(facts, "result"));
        run->ended_at = run->started_at + read_milliseconds(facts, "duration");
    }
    return run;
}

/* `builds` stops at 100; `allBuilds` takes a range. */
static bool list_builds(PtCi *ci, const char *path, const json_t *job, size_t limit, GPtrArray *entries, GError **error)
{
    for (size_t first = 0; first < limit; first += PAGE) {
        g_autofree char *tree = g_strdup_printf("allBuilds[" BUILD_TREE "]{%zu,%zu}", first, first + PAGE);
        g_autoptr(json_t) page = get_tree(ci, path, tree, error);
        if (!page)
            return false;
        const json_t *builds = json_object_get(page, "allBuilds");
        for (size_t i = 0; i < json_array_size(builds); i++)
            g_ptr_array_add(entries, read_build(ci, path, job, json_array_get(builds, i)));
        if (json_array_size(builds) != PAGE)
            break;
    }
    return true;
}

/* Folders and multibranch projects hold jobs, and a matrix project holds its legs. */
static bool list_below(PtCi *ci, const char *path, int depth, size_t limit, GPtrArray *entries, GError **error)
{
    g_autoptr(json_t) job = get_tree(ci, path, JOB_TREE, error);
    const json_t *jobs = json_object_get(job, "jobs");
    const json_t *children = jobs ? jobs : json_object_get(job, "activeConfigurations");
    if (!job || !children) {
        bool listed = job && list_builds(ci, path, job, limit, entries, error);
        if (listed && !depth && entries->len)
            ci->only_job = g_strdup(((PtCiRun *)entries->pdata[0])->context->job);
        return listed;
    }
    for (size_t i = 0; i < json_array_size(children) && depth < DEEPEST_FOLDER; i++) {
        const char *name = pt_ci_text(json_array_get(children, i), "name");
        g_autofree char *escaped = g_uri_escape_string(name ? name : "", "=,", FALSE);
        g_autofree char *below = g_strconcat(path, jobs ? "/job/" : "/", escaped, NULL);
        if (name && !list_below(ci, below, depth + 1, limit, entries, error))
            return false;
    }
    return true;
}

static bool list(PtCi *ci, size_t limit, GPtrArray *entries, GError **error)
{
    return list_below(ci, "", 0, limit, entries, error);
}

static PtCiRun *find(PtCi *ci, GError **error)
{
    g_autoptr(json_t) job = get_tree(ci, "", JOB_TREE, error);
    if (json_object_get(job, "jobs")) {
        pt_error_set(error, PT_ERROR_USAGE, "%s holds several jobs or branches; give the address of one", ci->root);
        return NULL;
    }
    g_autofree char *path = g_strconcat("/", ci->run, NULL);
    g_autoptr(json_t) build = job ? get_tree(ci, path, BUILD_TREE, error) : NULL;
    char *number = pt_ci_id(build, "number");
    if (number) { /* "lastBuild" must not move on to the next */
        g_free(ci->run);
        ci->run = number;
    }
    return build ? read_build(ci, "", job, build) : NULL;
}

static bool add_reports(PtCi *ci, const PtCiRun *run, GPtrArray *reports, GError **error)
{
    const json_t *actions = json_object_get(run->facts, "actions");
    bool has_tests = false;
    for (size_t i = 0; i < json_array_size(actions); i++)
        has_tests |= json_integer_value(json_object_get(json_array_get(actions, i), "totalCount")) > 0;
    if (!has_tests)
        return true;
    g_autofree char *path = g_strconcat(run->key, "/testReport", NULL);
    g_autoptr(json_t) report = get_tree(ci, path, "suites[cases[className,name,status,duration,errorDetails]]", error);
    const json_t *suites = json_object_get(report, "suites");
    g_autoptr(json_t) cases = json_array();
    for (size_t i = 0; i < json_array_size(suites); i++)
        json_array_extend(cases, json_object_get(json_array_get(suites, i), "cases"));
    pt_junit_add_report(reports, cases, &(PtCaseMembers){"className", "duration", "errorDetails"});
    return report;
}

/* Only X-Text-Size gives the next offset: line ends are rewritten on the way. It passes over the lines that a full
 * reply had no room for, and an offset past the end silently restarts the log. */
static GBytes *read_on(PtCi *ci, const PtCiRun *run, PtCiCursor *cursor, GError **error)
{
    g_autofree char *url =
        g_strdup_printf("%s%s/logText/progressiveText?start=%" G_GINT64_FORMAT, ci->root, run->key, cursor->offset);
    g_autoptr(GError) failure = NULL;
    g_autoptr(PtHttpReply) reply = pt_ci_request(ci, &(PtHttpRequest){.url = url}, &failure);
    cursor->reads_whole = g_error_matches(failure, PT_ERROR, PT_ERROR_LIMIT);
    if (!reply && !cursor->reads_whole)
        g_propagate_error(error, g_steal_pointer(&failure));
    if (!reply)
        return NULL;
    const char *size = g_hash_table_lookup(reply->headers, "x-text-size");
    int64_t next = size ? g_ascii_strtoll(size, NULL, 10) : -1;
    int64_t lines = pt_count_line_ends(reply->body->str, reply->body->len);
    cursor->reads_whole = next < cursor->offset || lines >= MOST_LINES_A_REPLY;
    cursor->offset = next;
    return cursor->reads_whole ? NULL : g_bytes_new(reply->body->str, reply->body->len);
}

const PtCiService pt_ci_jenkins = {
    .name = "jenkins",
    .default_limit = 1000,
    .recognise = recognise,
    .connect = connect_to_api,
    .list = list,
    .find = find,
    .reports = add_reports,
    .read_on = read_on,
};
