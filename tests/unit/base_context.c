#include "base/context.h"
#include "harness.h"

#define CONTEXT(...) context_in("nowhere/file", (const char *[]){__VA_ARGS__, NULL})
#define HASH "0123456789abcdef0123456789abcdef01234567"

static PtRunContext *context_in(const char *file, const char **environment)
{
    g_autofree char *folder = g_path_get_dirname(pt_test_path(file));
    return pt_context_new((char **)environment, folder);
}

PT_TEST(outside_ci_there_is_no_job)
{
    g_autoptr(PtRunContext) context = CONTEXT("CI=true");
    g_assert_null(context->system);
    g_assert_null(context->job);
    g_assert_cmpint(context->attempt, ==, 1);
    g_assert_true(pt_context_on_default_branch(context));
}

PT_TEST(github_names_the_job_and_the_attempt)
{
    g_autoptr(PtRunContext) context = CONTEXT("GITHUB_ACTIONS=true", "GITHUB_WORKFLOW=CI", "GITHUB_JOB=test",
                                              "GITHUB_REF_NAME=main", "GITHUB_RUN_ID=7", "GITHUB_RUN_ATTEMPT=2",
                                              "GITHUB_SERVER_URL=https://git.example", "GITHUB_REPOSITORY=team/app");
    g_assert_cmpstr(context->job, ==, "CI/test");
    g_assert_cmpint(context->attempt, ==, 2);
    g_assert_cmpstr(context->url, ==, "https://git.example/team/app/actions/runs/7");
    g_assert_true(pt_context_on_default_branch(context));
}

PT_TEST(a_request_under_the_base_ref_is_not_the_default_branch)
{
    const char *event = pt_test_write(
        "event.json", "{\"repository\": {\"default_branch\": \"dev\"}, \"pull_request\": {\"number\": 12}}", -1);
    g_autofree char *variable = g_strconcat("GITHUB_EVENT_PATH=", event, NULL);
    g_autoptr(PtRunContext) context =
        CONTEXT("GITHUB_ACTIONS=true", "GITHUB_REF=refs/heads/dev", "GITHUB_REF_NAME=dev", variable);
    g_assert_cmpstr(context->branch, ==, "pull/12");
    g_assert_cmpstr(context->default_branch, ==, "dev");
    g_assert_false(pt_context_on_default_branch(context));
}

PT_TEST(a_run_that_a_comment_started_is_not_the_default_branch)
{
    g_autoptr(PtRunContext) context = CONTEXT("GITHUB_ACTIONS=true", "GITHUB_REF_NAME=main",
                                              "GITHUB_EVENT_NAME=issue_comment", "GITHUB_REPOSITORY_OWNER=team");
    g_assert_cmpstr(context->branch, ==, "team:main");
    g_assert_false(pt_context_on_default_branch(context));
}

PT_TEST(a_forks_main_is_not_ours)
{
    g_autoptr(PtRunContext) context = CONTEXT("GITLAB_CI=true", "CI_JOB_NAME=test: [gcc]", "CI_COMMIT_REF_NAME=main",
                                              "CI_DEFAULT_BRANCH=main", "CI_MERGE_REQUEST_IID=5");
    g_assert_cmpstr(context->job, ==, "test: [gcc]");
    g_assert_false(pt_context_on_default_branch(context));
}

PT_TEST(a_multibranch_job_leaves_out_its_branch)
{
    g_autoptr(PtRunContext) context = CONTEXT("JENKINS_URL=http://ci.example/", "JOB_NAME=team/app/feature%2Fx",
                                              "BRANCH_NAME=feature/x", "BUILD_NUMBER=3");
    g_assert_cmpstr(context->job, ==, "team/app");
    g_assert_cmpstr(context->branch, ==, "feature/x");
    g_assert_cmpstr(context->run, ==, "feature/x/3");
}

PT_TEST(matrix_legs_are_separate_jobs)
{
    g_autoptr(PtRunContext) travis = CONTEXT("TRAVIS=true", "TRAVIS_REPO_SLUG=team/app", "TRAVIS_JOB_NUMBER=40.2",
                                             "TRAVIS_PULL_REQUEST=false", "TRAVIS_BRANCH=master");
    g_assert_cmpstr(travis->job, ==, "team/app (2)");
    g_assert_cmpstr(travis->branch, ==, "master");

    g_autoptr(PtRunContext) buildkite = CONTEXT("BUILDKITE=true", "BUILDKITE_PIPELINE_SLUG=app", "BUILDKITE_LABEL=unit",
                                                "BUILDKITE_PARALLEL_JOB=1", "BUILDKITE_RETRY_COUNT=1");
    g_assert_cmpstr(buildkite->job, ==, "app/unit (1)");
    g_assert_cmpint(buildkite->attempt, ==, 2);
}

PT_TEST(a_worktree_gives_branch_and_packed_commit)
{
    pt_test_write("app/.git/packed-refs", "# pack-refs\n" HASH " refs/heads/topic-two\n" HASH " refs/heads/topic\n",
                  -1);
    pt_test_write("app/.git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/develop\n", -1);
    pt_test_write("app/.git/worktrees/side/HEAD", "ref: refs/heads/topic\n", -1);
    pt_test_write("app/.git/worktrees/side/commondir", "../..\n", -1);
    pt_test_write("side/.git", "gitdir: ../app/.git/worktrees/side\n", -1);

    g_autoptr(PtRunContext) context = context_in("side/src/file", (const char *[]){NULL});
    g_assert_cmpstr(context->branch, ==, "topic");
    g_assert_cmpstr(context->default_branch, ==, "develop");
    g_assert_cmpstr(context->commit, ==, HASH);
}
