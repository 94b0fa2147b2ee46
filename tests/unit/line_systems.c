/* One job, as a wrapper sees it and as each CI system stores it. */
#include "harness.h"
#include "line_support.h"

#include <string.h>

#define TEN_O_CLOCK_US (1714557600 * G_TIME_SPAN_SECOND) /* on 2024-05-01, UTC */

static const char *const job[] = {
    "cc -c cart.c",
    "M  notes.txt",
    "",
    "[INFO] 12:30:00 cache is warm",
    "2020-01-01 00:00:00,5 the job's own clock",
    "fetch 10%\rfetch 100%",
    "\x1b[31mcart.c:7: error: total is undeclared\x1b[0m",
    "--- FAIL: TestTotal (0.01s)",
    "ERROR: 1 failed | 2 passed",
};

typedef struct {
    const char *header;
    const char *prefix;
    const char *line_end;
    const char *trailer; /* holds one verdict */
    int64_t time_us;
} System;

static void assert_same_job(System system)
{
    g_autoptr(GString) wrapped = g_string_new(NULL);
    g_autoptr(GString) stored = g_string_new(system.header);
    for (size_t i = 0; i < G_N_ELEMENTS(job); i++) {
        g_string_append_printf(wrapped, "%s\n", job[i]);
        g_string_append_printf(stored, "%s%s%s", system.prefix, job[i], system.line_end);
    }
    g_string_append(stored, system.trailer);
    g_autoptr(GArray) expected = pt_test_scan(wrapped->str);
    for (size_t block = 1; block < 2 * stored->len; block *= 2) {
        g_autoptr(GArray) lines = pt_test_scan_blocks(stored->str, stored->len, block, NULL);
        guint own = 0;
        guint verdicts = 0;
        for (guint i = 0; i < lines->len; i++) {
            const PtLine *line = &LINE(lines, i);
            verdicts += (line->flags & PT_LINE_VERDICT) != 0;
            if (line->flags & PT_LINE_RUNNER)
                continue;
            g_assert_cmpuint(own, <, expected->len);
            g_assert_cmpstr(line->text, ==, LINE(expected, own).text);
            g_assert_cmphex(line->signature, ==, LINE(expected, own).signature);
            g_assert_cmphex(line->flags, ==, LINE(expected, own).flags);
            if (own++ == 0)
                g_assert_cmpint(line->time_us, ==, system.time_us);
        }
        g_assert_cmpuint(own, ==, expected->len);
        g_assert_cmpuint(verdicts, ==, 1);
    }
}

#define GITHUB "2024-05-01T10:00:00.0000009Z "
PT_TEST(github_actions)
{
    assert_same_job((System){
        "\xEF\xBB\xBF" GITHUB "Current runner version: '2.300.0'\n" GITHUB "##[group]Operating System\n" GITHUB
        "##[endgroup]\n" GITHUB "Secret source: Actions\n" GITHUB "##[group]Run make\n" GITHUB
        "\x1b[36;1mmake\x1b[0m\n" GITHUB "shell: /usr/bin/bash -e {0}\n" GITHUB "##[endgroup]\n",
        GITHUB, "\r\n",
        GITHUB "##[error]Process completed with exit code 2.\n" GITHUB "Post job cleanup.\n" GITHUB "git version 2\n",
        TEN_O_CLOCK_US});
}

PT_TEST(workflow_commands_match_their_stored_form)
{
    g_autoptr(GArray) wrapped = pt_test_scan("::group::Run tests\ninside\n::error file=a.c,line=2::it broke\n");
    g_autoptr(GArray) stored =
        pt_test_scan(GITHUB "##[group]Run tests\n" GITHUB "inside\n" GITHUB "##[error]it broke\n");
    for (guint i = 0; i < wrapped->len; i++)
        g_assert_cmphex(LINE(stored, i).signature, ==, LINE(wrapped, i).signature);
    g_assert_cmphex(LINE(wrapped, 0).flags, ==, PT_LINE_SECTION_START);
    g_assert_cmphex(LINE(stored, 1).flags, ==, 0);
    g_assert_cmphex(LINE(stored, 2).flags, ==, PT_LINE_CI_ERROR);
    g_assert_cmphex(LINE(wrapped, 2).flags, ==, PT_LINE_CI_ERROR);
}

PT_TEST(gitlab)
{
    const char *header = "\x1b[0KRunning with gitlab-runner 17.0.0\x1b[0;m\n  on shared\n"
                         "section_start:1:get_sources\r\x1b[0KGetting source\nChecking out main\n"
                         "section_end:2:get_sources\r\x1b[0Ksection_start:2:step_script\r\x1b[0KExecuting\n"
                         "\x1b[32;1m$ make\x1b[0;m\n";
    const char *trailer = "section_end:3:step_script\r\x1b[0K\n\x1b[31;1mERROR: Job failed: exit code 2\n";
    assert_same_job((System){header, "", "\n", trailer, PT_LINE_NO_TIME});
    assert_same_job((System){header, "2024-05-01T10:00:00.000000Z 01E ", "\n", trailer, TEN_O_CLOCK_US});
}

PT_TEST(jenkins)
{
    const char *header = "Started by user admin\n\x1b[8mha:////4AAA\x1b[0m[Pipeline] { (Branch: unit tests)\n";
    const char *trailer = "[Pipeline] End of Pipeline\nFinished: FAILURE\n";
    assert_same_job((System){header, "[2024-05-01T10:00:00.000Z] ", "\n", trailer, TEN_O_CLOCK_US});
    assert_same_job((System){header, "10:00:00 ", "\n", trailer, 10 * G_TIME_SPAN_HOUR});
    assert_same_job((System){header, "[unit tests] ", "\n", trailer, PT_LINE_NO_TIME});
}

PT_TEST(travis)
{
    assert_same_job((System){"travis_fold:start:system_info\r\x1b[0KBuild system information\r\nBuild id: 7\r\n"
                             "travis_fold:end:system_info\r\x1b[0K\r\ntravis_time:start:0a\r\x1b[0K$ make\r\n",
                             "", "\r\n",
                             "travis_time:end:0a:start=1,finish=2\r\x1b[0KThe command \"make\" exited with 2.\r\n",
                             PT_LINE_NO_TIME});
}

PT_TEST(travis_quotes_a_script_in_its_verdict)
{
    g_autoptr(GArray) lines =
        pt_test_scan("\x1b[31;1mThe command \"if true; then\n  make\nfi\n\" exited with 2.\x1b[0m\nnext\n");
    g_assert_cmphex(LINE(lines, 1).flags, ==, PT_LINE_RUNNER);
    g_assert_cmphex(LINE(lines, 3).flags, ==, PT_LINE_RUNNER | PT_LINE_VERDICT);
    g_assert_cmphex(LINE(lines, 4).flags, ==, 0);
}

#define BUILDKITE "\x1b_bk;t=1714557600000\a"
PT_TEST(buildkite)
{
    assert_same_job((System){BUILDKITE "~~~ Preparing working directory\n" BUILDKITE "Cloning\n" BUILDKITE
                                       "~~~ Running commands\n" BUILDKITE "\x1b[90m$\x1b[0m make\n",
                             BUILDKITE, "\r\n", BUILDKITE "\x1b[31m🚨 Error: The command exited with status 2\x1b[0m\n",
                             TEN_O_CLOCK_US});
}

#define ZUUL "2024-05-01 10:00:00.000000 | "
PT_TEST(zuul)
{
    assert_same_job((System){
        ZUUL "PRE-RUN START: [trusted : base]\n" ZUUL "node | ok\n" ZUUL "RUN START: [unit]\n" ZUUL "TASK [Run make]\n",
        ZUUL "ubuntu-jammy | ", "\n", ZUUL "ubuntu-jammy | ERROR\n" ZUUL "RUN END RESULT_NORMAL\n", TEN_O_CLOCK_US});
}

PT_TEST(gocd)
{
    assert_same_job((System){"pr|09:59:58.000 Cloning\n!!|09:59:59.000 [go] Task: make\n", "&1|10:00:00.000 ", "\n",
                             "?1|10:00:01.000 [go] Task status: failed\n", 10 * G_TIME_SPAN_HOUR});
}

PT_TEST(timestamps_heed_zones_and_midnight)
{
    g_autoptr(GArray) zoned = pt_test_scan("2024-05-01 12:00:00.25 +0200 a\n2024-05-01T04:30:00-05:30 b\n11:00:00 c\n"
                                           "2024-02-30 10:00:00 no such day\n");
    g_assert_cmpint(LINE(zoned, 0).time_us, ==, TEN_O_CLOCK_US + 250000);
    g_assert_cmpint(LINE(zoned, 1).time_us, ==, TEN_O_CLOCK_US);
    g_assert_cmpint(LINE(zoned, 2).time_us, ==, PT_LINE_NO_TIME);
    g_assert_cmpint(LINE(zoned, 3).time_us, ==, PT_LINE_NO_TIME);
    g_autoptr(GArray) bare = pt_test_scan("[23:59:59] a\n- 00:00:01 b\n");
    g_assert_cmpint(LINE(bare, 1).time_us - LINE(bare, 0).time_us, ==, 2 * G_TIME_SPAN_SECOND);
}

PT_TEST(parallel_stages_get_lanes)
{
    g_autoptr(GArray) lines = pt_test_scan("#4 0.5 a\n#7 0.6 b\n#4 1.2 c\n[INFO] d\n[gw1] PASSED e\n");
    g_assert_cmpstr(LINE(lines, 0).text, ==, "a");
    g_assert_cmpuint(LINE(lines, 0).lane, ==, LINE(lines, 2).lane);
    g_assert_cmpuint(LINE(lines, 0).lane, !=, LINE(lines, 1).lane);
    g_assert_cmpuint(LINE(lines, 3).lane, ==, 0);
    g_assert_cmpuint(LINE(lines, 4).lane, !=, 0);
}
