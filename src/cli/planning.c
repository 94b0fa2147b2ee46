#include "cli/planning.h"

#include "base/checkout.h"
#include "cli/call.h"
#include "cli/team.h"
#include "git/change.h"
#include "suites/history/builds.h"
#include "suites/history/history.h"

GPtrArray *pt_call_changed_files(PtCall *call, PtStore *store, GError **error)
{
    const char *const *named = pt_call_list(call, "changed");
    /* A build that rewrites a lock file must not hide the branch's changed tests. */
    PtChangeRequest request = {.base = pt_call_text(call, "base"), .with_commits = true};
    g_autoptr(PtCheckout) checkout = pt_checkout_new(pt_call_folder(call));
    if (*named || (!request.base && !checkout->commit)) {
        GPtrArray *paths = g_ptr_array_new();
        while (*named)
            g_ptr_array_add(paths, (void *)*named++);
        return paths;
    }
    if (!request.base && pt_call_given(call, "commit"))
        request.revision = pt_call_text(call, "commit");
    g_autofree char *built = store ? pt_builds_previous_commit(store, pt_call_context(call)) : NULL;
    request.since = request.revision ? NULL : built;
    return pt_changed_paths(NULL, &request, error);
}

PtNeeds pt_call_needs_of_tests(PtCall *call)
{
    const PtRunContext *context = pt_call_context(call);
    return (PtNeeds){PT_NEED_TESTS, .runs.commit = context->commit, .lineage = pt_context_lineage(context)};
}

static PtSuiteMemory *load_memory(PtCall *call, PtStore **store, GError **error)
{
    const PtRunContext *context = pt_call_context(call);
    PtNeeds needs = pt_call_needs_of_tests(call);
    *store = pt_call_open_store(call, PT_STORE_READ, &needs, error);
    return *store ? pt_suite_history_load(*store, context->project, pt_context_lineage(context), error) : NULL;
}

PtPlan *pt_call_plan(PtCall *call, PtRanker *ranker, GError **error)
{
    const char *tests = pt_call_text(call, "tests"), *runner = pt_call_text(call, "runner");
    if (runner && !tests) {
        pt_error_set(error, PT_ERROR_USAGE, "--runner needs the tests that exist now: pipe `%s` into --tests -",
                     pt_runner_list_command(pt_runner_find(runner)));
        return NULL;
    }
    g_autoptr(PtListing) listing = tests ? pt_listing_load(runner ? pt_runner_find(runner) : NULL, tests, error) : NULL;
    if (tests && !listing)
        return NULL;
    g_autoptr(PtRedactor) redactor = listing ? pt_redactor_new_from_environment() : NULL;
    if (listing)
        pt_listing_redact_names(listing, redactor);
    g_autoptr(GError) store_error = NULL;
    g_autoptr(PtStore) store = NULL;
    g_autoptr(PtSuiteMemory) memory = load_memory(call, &store, listing ? &store_error : error);
    if (!memory && !listing)
        return NULL;
    if (!memory) {
        pt_cli_warn("%s", store_error->message);
        memory = pt_suite_memory_new();
    }
    if (!listing && memory->past.builds == 0) {
        pt_error_set(error, PT_ERROR_NOT_FOUND, "%s holds no test results; import some, or list the tests with --tests",
                     pt_store_path(store));
        return NULL;
    }
    g_autoptr(GError) git_error = NULL;
    g_autoptr(GPtrArray) changes = pt_call_changed_files(call, store, &git_error);
    PtPlan *plan = pt_plan_make(memory, ranker, listing, changes);
    plan->runner = pt_plan_keep(plan, runner);
    plan->commit = pt_plan_keep(plan, pt_call_context(call)->commit);
    if (!changes) {
        pt_cli_warn("%s", git_error->message);
        plan->whole = "the changed files are unknown";
    }
    if (store_error)
        plan->whole = "the store cannot be read";
    if (plan->random)
        pt_cli_warn("%u test names seem to hold random values; each is judged by its function or file", plan->random);
    return plan;
}
