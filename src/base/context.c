#include "base/context.h"

#include "base/checkout.h"
#include "base/json.h"
#include "base/unicode.h"

#include <string.h>

/* The variables in which a CI system states each fact. Of several, split by spaces, the first that is set counts. */
typedef struct {
    const char *name, *marker;
    const char *workflow, *job, *leg;
    const char *branch, *default_branch, *commit, *pull_request, *source_branch;
    const char *run, *pipeline, *attempt, *step, *url;
    const char *others;                                        /* that `finish` reads */
    int first_attempt;                                         /* what `attempt` holds on the first try */
    void (*finish)(PtRunContext *context, char **environment); /* facts that take more than a variable */
} CiSystem;

static const char *lookup(char **environment, const char *names)
{
    g_auto(GStrv) each = g_strsplit(names ? names : "", " ", -1);
    for (char **name = each; *name; name++) {
        const char *value = g_environ_getenv(environment, *name);
        if (value && *value)
            return value;
    }
    return NULL;
}

bool pt_github_event_is_indirect(const char *event)
{
    return g_strcmp0(event, "workflow_run") == 0 || g_strcmp0(event, "issue_comment") == 0;
}

static void finish_github(PtRunContext *context, char **environment)
{
    const char *ref = lookup(environment, "GITHUB_REF");
    if (ref && g_str_has_prefix(ref, "refs/pull/")) {
        const char *number = ref + strlen("refs/pull/");
        context->pull_request = g_strndup(number, strcspn(number, "/"));
    }

    if (pt_github_event_is_indirect(lookup(environment, "GITHUB_EVENT_NAME"))) {
        const char *owner = lookup(environment, "GITHUB_REPOSITORY_OWNER");
        g_autofree char *branch = context->branch;
        context->branch = g_strconcat(owner ? owner : "", ":", branch, NULL);
    }

    const char *server = lookup(environment, "GITHUB_SERVER_URL");
    const char *repository = lookup(environment, "GITHUB_REPOSITORY");
    if (server && repository && context->run)
        context->url = g_strdup_printf("%s/%s/actions/runs/%s", server, repository, context->run);

    const char *event_path = lookup(environment, "GITHUB_EVENT_PATH");
    g_autoptr(json_t) event = event_path ? json_load_file(event_path, JSON_ALLOW_NUL, NULL) : NULL;
    context->default_branch = g_strdup(pt_json_string_at(event, "repository.default_branch"));
    /* pull_request_target runs a request's code under the base branch's ref. */
    json_t *number = pt_json_at(event, "pull_request.number");
    if (!context->pull_request && json_is_integer(number))
        context->pull_request = g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(number));
}

static void finish_jenkins(PtRunContext *context, char **environment)
{
    /* A multibranch project's JOB_NAME ends with the branch, and each branch numbers its builds from 1. */
    const char *branch = lookup(environment, "BRANCH_NAME");
    char *slash = context->job ? strrchr(context->job, '/') : NULL;
    if (branch && slash && context->run) {
        *slash = '\0';
        g_autofree char *number = context->run;
        context->run = g_strconcat(branch, "/", number, NULL);
    }
    if (context->branch && g_str_has_prefix(context->branch, "origin/"))
        memmove(context->branch, context->branch + strlen("origin/"), strlen(context->branch) - strlen("origin/") + 1);
    if (g_strcmp0(lookup(environment, "BRANCH_IS_PRIMARY"), "true") == 0)
        context->default_branch = g_strdup(context->branch);
}

/* TRAVIS_JOB_NUMBER is BUILD.LEG; the leg tells unnamed matrix jobs apart. */
static void finish_travis(PtRunContext *context, char **environment)
{
    const char *number = lookup(environment, "TRAVIS_JOB_NUMBER");
    const char *dot = number ? strchr(number, '.') : NULL;
    if (!dot || !context->job || lookup(environment, "TRAVIS_JOB_NAME"))
        return;
    g_autofree char *repository = context->job;
    context->job = pt_job_name(NULL, repository, dot + 1);
}

static const CiSystem systems[] = {
    {.name = "github",
     .marker = "GITHUB_ACTIONS",
     .workflow = "GITHUB_WORKFLOW",
     .job = "GITHUB_JOB",
     .branch = "GITHUB_REF_NAME",
     .commit = "GITHUB_SHA",
     .source_branch = "GITHUB_HEAD_REF",
     .run = "GITHUB_RUN_ID",
     .attempt = "GITHUB_RUN_ATTEMPT",
     .step = "GITHUB_ACTION",
     .first_attempt = 1,
     .others =
         "GITHUB_REF GITHUB_EVENT_NAME GITHUB_EVENT_PATH GITHUB_SERVER_URL GITHUB_REPOSITORY GITHUB_REPOSITORY_OWNER",
     .finish = finish_github},
    {.name = "gitlab",
     .marker = "GITLAB_CI",
     .job = "CI_JOB_NAME",
     .branch = "CI_COMMIT_REF_NAME",
     .default_branch = "CI_DEFAULT_BRANCH",
     .commit = "CI_COMMIT_SHA",
     .pull_request = "CI_MERGE_REQUEST_IID CI_EXTERNAL_PULL_REQUEST_IID",
     .source_branch = "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME",
     .run = "CI_JOB_ID",
     .pipeline = "CI_PIPELINE_ID",
     .url = "CI_JOB_URL"},
    {.name = "buildkite",
     .marker = "BUILDKITE",
     .workflow = "BUILDKITE_PIPELINE_SLUG",
     .job = "BUILDKITE_LABEL BUILDKITE_STEP_KEY",
     .leg = "BUILDKITE_PARALLEL_JOB",
     .branch = "BUILDKITE_BRANCH",
     .default_branch = "BUILDKITE_PIPELINE_DEFAULT_BRANCH",
     .commit = "BUILDKITE_COMMIT",
     .pull_request = "BUILDKITE_PULL_REQUEST",
     .source_branch = "BUILDKITE_BRANCH",
     .run = "BUILDKITE_JOB_ID",
     .pipeline = "BUILDKITE_BUILD_ID",
     .attempt = "BUILDKITE_RETRY_COUNT",
     .url = "BUILDKITE_BUILD_URL"},
    {.name = "travis",
     .marker = "TRAVIS",
     .job = "TRAVIS_JOB_NAME TRAVIS_REPO_SLUG",
     .branch = "TRAVIS_BRANCH",
     .commit = "TRAVIS_COMMIT",
     .pull_request = "TRAVIS_PULL_REQUEST",
     .source_branch = "TRAVIS_PULL_REQUEST_BRANCH",
     .run = "TRAVIS_JOB_ID",
     .pipeline = "TRAVIS_BUILD_ID",
     .url = "TRAVIS_JOB_WEB_URL",
     .others = "TRAVIS_JOB_NUMBER",
     .finish = finish_travis},
    {.name = "circleci",
     .marker = "CIRCLECI",
     .job = "CIRCLE_JOB",
     .leg = "CIRCLE_NODE_INDEX",
     .branch = "CIRCLE_BRANCH CIRCLE_TAG",
     .commit = "CIRCLE_SHA1",
     .pull_request = "CIRCLE_PR_NUMBER",
     .run = "CIRCLE_BUILD_NUM",
     .pipeline = "CIRCLE_WORKFLOW_ID",
     .url = "CIRCLE_BUILD_URL"},
    {.name = "gocd",
     .marker = "GO_PIPELINE_NAME",
     .workflow = "GO_PIPELINE_NAME",
     .job = "GO_JOB_NAME",
     .leg = "GO_STAGE_NAME",
     .commit = "GO_REVISION",
     .run = "GO_PIPELINE_COUNTER",
     .attempt = "GO_STAGE_COUNTER",
     .first_attempt = 1},
    {.name = "zuul",
     .marker = "ZUUL_UUID",
     .job = "ZUUL_JOB",
     .branch = "ZUUL_BRANCH",
     .pull_request = "ZUUL_CHANGE",
     .run = "ZUUL_UUID",
     .pipeline = "ZUUL_BUILDSET"},
    {.name = "jenkins",
     .marker = "JENKINS_URL",
     .job = "JOB_NAME",
     .branch = "BRANCH_NAME GIT_BRANCH",
     .commit = "GIT_COMMIT",
     .pull_request = "CHANGE_ID GERRIT_CHANGE_NUMBER",
     .source_branch = "CHANGE_BRANCH",
     .run = "BUILD_NUMBER",
     .step = "STAGE_NAME",
     .url = "BUILD_URL",
     .others = "BRANCH_IS_PRIMARY",
     .finish = finish_jenkins},
};

static void read_system(PtRunContext *context, const CiSystem *system, char **environment)
{
    const char *job = lookup(environment, system->job);
    if (job)
        context->job = pt_job_name(lookup(environment, system->workflow), job, lookup(environment, system->leg));
    context->system = g_strdup(system->name);
    context->branch = g_strdup(lookup(environment, system->branch));
    context->default_branch = g_strdup(lookup(environment, system->default_branch));
    context->commit = g_strdup(lookup(environment, system->commit));
    context->run = g_strdup(lookup(environment, system->run));
    context->pipeline = g_strdup(lookup(environment, system->pipeline));
    context->step = g_strdup(lookup(environment, system->step));
    context->url = g_strdup(lookup(environment, system->url));

    const char *attempt = lookup(environment, system->attempt);
    gint64 count = 0;
    if (attempt && g_ascii_string_to_signed(attempt, 10, system->first_attempt, G_MAXINT - 1, &count, NULL))
        context->attempt = (int)count - system->first_attempt + 1;

    const char *pull_request = lookup(environment, system->pull_request);
    if (g_strcmp0(pull_request, "false") != 0)
        context->pull_request = g_strdup(pull_request);

    if (system->finish)
        system->finish(context, environment);
    if (context->pull_request) {
        g_free(context->branch);
        context->branch = pt_pull_request_branch(context->pull_request);
        context->source_branch = g_strdup(lookup(environment, system->source_branch));
    }
}

static const CiSystem *find_system(char **environment)
{
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++)
        if (lookup(environment, systems[i].marker))
            return &systems[i];
    return NULL;
}

GPtrArray *pt_context_variables(char **environment)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    const CiSystem *system = find_system(environment);
    if (!system)
        return found;
    const char *facts[] = {
        system->marker,         system->workflow, system->job,          system->leg,           system->branch,
        system->default_branch, system->commit,   system->pull_request, system->source_branch, system->run,
        system->pipeline,       system->attempt,  system->step,         system->url,           system->others};
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        g_auto(GStrv) names = g_strsplit(facts[i] ? facts[i] : "", " ", -1);
        for (char **name = names; *name; name++)
            if (lookup(environment, *name) && !g_ptr_array_find_with_equal_func(found, *name, g_str_equal, NULL))
                g_ptr_array_add(found, g_strdup(*name));
    }
    return found;
}

PtRunContext *pt_context_new(char **environment, const char *folder)
{
    PtRunContext *context = g_new0(PtRunContext, 1);
    context->project = g_strdup("default");
    context->attempt = 1;
    const CiSystem *system = find_system(environment);
    if (system)
        read_system(context, system, environment);

    g_autoptr(PtCheckout) checkout = pt_checkout_new(folder);
    if (!context->branch)
        context->branch = g_steal_pointer(&checkout->branch);
    if (!context->default_branch)
        context->default_branch = g_steal_pointer(&checkout->default_branch);
    if (!context->commit)
        context->commit = g_steal_pointer(&checkout->commit);
    return context;
}

void pt_context_free(PtRunContext *context)
{
    if (!context)
        return;
    g_free(context->system);
    g_free(context->project);
    g_free(context->job);
    g_free(context->branch);
    g_free(context->source_branch);
    g_free(context->default_branch);
    g_free(context->commit);
    g_free(context->run);
    g_free(context->pipeline);
    g_free(context->step);
    g_free(context->pull_request);
    g_free(context->url);
    g_free(context);
}

void pt_context_redact(PtRunContext *context, PtRedactor *redactor)
{
    char **names[] = {&context->project, &context->job, &context->commit,       &context->run,
                      &context->step,    &context->url, &context->source_branch};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        pt_redact_owned(redactor, names[i]);
    pt_unicode_compose(&context->job);
    /* A test database's password may be "master". */
    if (!pt_context_on_default_branch(context))
        pt_redact_owned(redactor, &context->branch);
}

bool pt_branch_is_default(const char *branch, const char *default_branch)
{
    static const char *const usual[] = {"main", "master", "trunk", NULL};
    if (!branch || !*branch)
        return true;
    return default_branch ? g_str_equal(branch, default_branch) : g_strv_contains(usual, branch);
}

bool pt_context_on_default_branch(const PtRunContext *context)
{
    return pt_branch_is_default(context->branch, context->default_branch);
}

char *pt_pull_request_branch(const char *number)
{
    return g_strconcat("pull/", number, NULL);
}

char *pt_job_name(const char *workflow, const char *job, const char *leg)
{
    GString *name = g_string_new(NULL);
    if (workflow)
        g_string_append_printf(name, "%s/", workflow);
    g_string_append(name, job);
    if (leg)
        g_string_append_printf(name, " (%s)", leg);
    return g_string_free(name, FALSE);
}

const char *pt_context_lineage(const PtRunContext *context)
{
    if (context->pull_request && pt_context_on_default_branch(context))
        return "pull/"; /* a fork's branch may have any name */
    return pt_context_on_default_branch(context) ? "" : context->branch;
}
