#include "base/text.h"
#include "cli/planning.h"
#include "suites/order/cut.h"
#include "suites/order/plan_report.h"
#include "suites/order/ranker_report.h"

#include <unistd.h>

static PtPlan *load_plan(PtCall *call, const char *path, GError **error)
{
    g_autoptr(PtPlan) plan = pt_plan_load(path, error);
    if (!plan)
        return NULL;
    const char *tests = pt_call_text(call, "tests"), *runner = pt_call_text(call, "runner");
    const char *commit = pt_call_context(call)->commit;
    bool stale =
        commit && plan->commit && !g_str_has_prefix(commit, plan->commit) && !g_str_has_prefix(plan->commit, commit);
    if (runner && g_strcmp0(runner, plan->runner) != 0) {
        pt_error_set(error, PT_ERROR_USAGE, "%s was not made with --runner %s", path, runner);
        return NULL;
    }
    if (stale && !tests) {
        pt_error_set(error, PT_ERROR_INPUT, "%s is of commit %.12s, not %.12s; make a new plan, or add --tests", path,
                     plan->commit, commit);
        return NULL;
    }
    if (plan->withheld && !tests) {
        pt_error_set(error, PT_ERROR_INPUT, "%s leaves out %u tests whose names hold a secret; add --tests", path,
                     plan->withheld);
        return NULL;
    }
    if (stale)
        plan->whole = "the plan is of another commit";
    if (!tests)
        return g_steal_pointer(&plan);
    g_autoptr(PtListing) listing = pt_listing_load(plan->runner ? pt_runner_find(plan->runner) : NULL, tests, error);
    size_t differences = listing ? pt_plan_refresh(plan, listing) : 0;
    if (differences)
        pt_cli_warn("%s and the listing differ in %zu tests; the listing counts", path, differences);
    return listing ? g_steal_pointer(&plan) : NULL;
}

/* Leaves the plan as its readers will have it, so that this part fits theirs. */
static bool save_plan(PtPlan *plan, const char *path, GError **error)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_autoptr(GPtrArray) withheld = pt_plan_withhold(plan, redactor);
    if (withheld->len)
        pt_cli_warn("%u test names hold a secret and are not saved; give --tests with --plan", withheld->len);
    bool saved = pt_plan_save(plan, path, error);
    pt_plan_add_unplanned(plan, withheld);
    return saved;
}

/* A limit that is given replaces both of a saved plan's. */
static bool read_cut(const PtCall *call, PtPlan *plan, PtCut *cut, GError **error)
{
    if (pt_call_text(call, "budget") || pt_call_text(call, "confidence")) {
        plan->budget = pt_call_text(call, "budget");
        plan->confidence = pt_call_text(call, "confidence");
    }
    if (!pt_cut_parse(cut, plan->budget, plan->confidence, pt_call_text(call, "shard"), error))
        return false;
    cut->rest = pt_call_flag(call, "rest");
    bool limited = plan->budget || plan->confidence;
    if (cut->rest && !limited)
        return pt_fail(error, PT_ERROR_USAGE, "--rest is what --budget or --confidence leaves; give one of them");
    /* Without a plan, another part may be cut from another history. */
    cut->by_name = !pt_call_text(call, "plan") && !pt_call_text(call, "save-plan");
    if (cut->rest && cut->by_name)
        return pt_fail(error, PT_ERROR_USAGE,
                       "--rest could lose tests if the history has changed since the subset was cut; cut that with "
                       "--save-plan FILE, and the rest with --plan FILE");
    if ((limited || cut->shards || pt_call_text(call, "save-plan")) && !pt_call_text(call, "tests") &&
        !pt_call_text(call, "plan"))
        return pt_fail(
            error, PT_ERROR_USAGE,
            "a subset, shard or plan needs --tests with the tests that exist now, or it would leave out new ones");
    return true;
}

static void tell(const PtPlan *plan, const PtCut *cut, guint chosen)
{
    const char *obstacle = pt_cut_obstacle(cut, plan);
    pt_cli_warn("%u of %u tests matched the history; ordered by the %s model; %u chosen", plan->matched,
                plan->tests->len, plan->method, chosen);
    if (obstacle)
        pt_cli_warn("every test is in the subset, because %s", obstacle);
    if (chosen == 0)
        pt_cli_warn("this part holds no test; skip its run");
    if (cut->shards > 1 && cut->by_name)
        pt_cli_warn("shards are cut by name; for shards of equal time, use --save-plan and --plan");
}

/* A runner needs the names as they are, and a terminal must not obey them. */
static bool write_names(const GString *text, GError **error)
{
    if (isatty(STDOUT_FILENO)) {
        g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
        for (char **line = lines; *line; line++) {
            g_autofree char *safe = pt_text_safe(*line, -1, 0);
            printf("%s%s", safe, line[1] ? "\n" : "");
        }
    } else {
        fwrite(text->str, 1, text->len, stdout);
    }
    return (fflush(stdout) == 0 && !ferror(stdout)) || pt_fail_errno(error, "cannot write the tests");
}

static bool write_result(const PtCall *call, const PtPlan *plan, const PtRanker *ranker, const GArray *chosen,
                         GError **error)
{
    const uint32_t *indexes = (const uint32_t *)chosen->data;
    if (pt_call_flag(call, "names") || (plan->runner && !pt_call_flag(call, "reasons"))) {
        g_autoptr(GString) text = g_string_new(NULL);
        pt_plan_write_for_runner(plan, indexes, chosen->len, text);
        return write_names(text, error);
    }
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_text(pt_output_field(out, "method"), plan->method);
    pt_output_int(pt_output_field(out, "listed"), plan->tests->len);
    pt_output_int(pt_output_field(out, "matched"), plan->matched);
    pt_output_int(pt_output_field(out, "chosen"), chosen->len);
    pt_output_duration(pt_output_field(out, "chosen_duration"), pt_plan_seconds(plan, indexes, chosen->len));
    pt_output_duration(pt_output_field(out, "total_duration"), pt_plan_seconds(plan, NULL, plan->tests->len));
    pt_plan_report_tests(plan, indexes, chosen->len, out);
    pt_ranker_report_methods(ranker, out);
    pt_ranker_report_sources(ranker, out);
    return pt_output_finish(out, error);
}

static bool run(PtCall *call, GError **error)
{
    const char *saved = pt_call_text(call, "plan"), *target = pt_call_text(call, "save-plan");
    g_autoptr(PtRanker) ranker = pt_call_ranker(call, error);
    if (!ranker)
        return false;
    g_autoptr(PtPlan) plan = saved ? load_plan(call, saved, error) : pt_call_plan(call, ranker, error);
    PtCut cut;
    if (!plan || !read_cut(call, plan, &cut, error))
        return false;
    for (const char *const *pattern = pt_call_list(call, "must-run"); *pattern; pattern++)
        if (pt_plan_require(plan, *pattern) == 0)
            pt_cli_warn("--must-run %s matches no test", *pattern);
    if (target && !save_plan(plan, target, error))
        return false;
    g_autoptr(GArray) chosen = pt_cut_apply(&cut, plan);
    tell(plan, &cut, chosen->len);
    return write_result(call, plan, ranker, chosen, error);
}

static const PtOption options[] = {
    PT_PLANNING_OPTIONS,
    {.name = "budget", .kind = PT_OPTION_TEXT, .value_name = "TIME", .help = "Choose what fits in 10m, or in 20%"},
    {.name = "confidence",
     .kind = PT_OPTION_TEXT,
     .value_name = "SHARE",
     .help = "Choose enough to catch this share of the failures, such as 95%"},
    {.name = "rest", .kind = PT_OPTION_FLAG, .help = "Give the tests that a plan's subset leaves"},
    {.name = "shard",
     .kind = PT_OPTION_TEXT,
     .value_name = "I/N",
     .help = "Give one of N parts; those of a plan take equal time"},
    {.name = "must-run",
     .kind = PT_OPTION_LIST,
     .value_name = "PATTERN",
     .help = "Always choose the tests that hold this; * and ? are wildcards",
     .setting = true},
    {.name = "save-plan",
     .kind = PT_OPTION_FILE,
     .value_name = "FILE",
     .help = "Save the whole order, to cut parts from"},
    {.name = "plan", .kind = PT_OPTION_FILE, .value_name = "FILE", .help = "Cut from a saved plan, not from the store"},
    {.name = "names", .kind = PT_OPTION_FLAG, .help = "Print only the names, as --runner does"},
    {.name = "reasons", .kind = PT_OPTION_FLAG, .help = "Print the table with reasons, even with --runner"},
    {0},
};

const PtCommand pt_command_tests_order = {
    .name = "tests order",
    .summary = "Put the tests most likely to fail first",
    .description = "Ranks tests by their chance of failing over their expected duration. New and changed tests are in "
                   "every subset, and with no usable history every test is.\n"
                   "\n"
                   "  pytest --collect-only -q > tests.txt\n"
                   "  portent tests order --runner pytest --tests tests.txt --budget 20% > first.txt\n"
                   "  pytest @first.txt",
    .topic = PT_TOPIC_TESTS,
    .takes = PT_PLANNING_TAKES,
    .options = options,
    .in_job_path = true,
    .run = run,
};
