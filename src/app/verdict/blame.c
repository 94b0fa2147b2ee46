#include "app/verdict/blame.h"

#include "app/verdict/change.h"

static const struct {
    const char *name, *words;
} BLAMES[] = {
    [PT_BLAME_UNKNOWN] = {"unknown", "not known whose problem"},
    [PT_BLAME_CHANGE] = {"change", "your change"},
    [PT_BLAME_FLAKE] = {"flake", "a known flake"},
    [PT_BLAME_MAIN] = {"main", "already broken on the main branch"},
    [PT_BLAME_INFRASTRUCTURE] = {"infrastructure", "infrastructure"},
};

const char *pt_blame_name(PtBlame blame)
{
    return BLAMES[blame].name;
}

const char *pt_blame_words(PtBlame blame)
{
    return BLAMES[blame].words;
}

static G_GNUC_PRINTF(3, 4) bool conclude(PtVerdict *verdict, PtBlame blame, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    verdict->blame = blame;
    verdict->reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return true;
}

static bool blame_infrastructure(PtVerdict *verdict)
{
    const PtInfrastructureFault *found = &verdict->infrastructure;
    return found->fault && !verdict->unwatched &&
           conclude(verdict, PT_BLAME_INFRASTRUCTURE, "Line %" G_GUINT64_FORMAT " says that %s.", found->line,
                    found->fault);
}

/* False with no failed tests. */
static bool tests_are_excused(const PtVerdict *verdict, bool by_main_too)
{
    for (guint i = 0; i < verdict->failed_tests->len; i++) {
        const PtTestFailure *test = verdict->failed_tests->pdata[i];
        if (!test->known_flaky && !(by_main_too && test->fails_on_default_branch))
            return false;
    }
    return verdict->failed_tests->len;
}

/* The log's first cause speaks for one test only, so it cannot excuse the others. */
static bool has_unexcused_test(const PtVerdict *verdict)
{
    return verdict->failed_tests->len > 1 && !tests_are_excused(verdict, true);
}

static bool blame_flake(PtVerdict *verdict)
{
    if (verdict->same_commit_pass)
        return conclude(verdict, PT_BLAME_FLAKE, "The same commit passed this job in run %.*s.", PT_RUN_ID_SHORT,
                        verdict->same_commit_pass->id);
    if (tests_are_excused(verdict, false))
        return conclude(verdict, PT_BLAME_FLAKE, "Every test that failed is known to be flaky.");
    if (!verdict->failed_again && !has_unexcused_test(verdict) && verdict->alike &&
        2 * verdict->alike_passed >= verdict->alike)
        return conclude(verdict, PT_BLAME_FLAKE, "Of the last failures with this cause, %d of %d passed on a rerun.",
                        verdict->alike_passed, verdict->alike);
    return false;
}

static bool blame_main(PtVerdict *verdict)
{
    if (tests_are_excused(verdict, true))
        return conclude(verdict, PT_BLAME_MAIN, "Every test that failed fails on the main branch too, or is flaky.");
    return verdict->main_failed_alike && !has_unexcused_test(verdict) &&
           conclude(verdict, PT_BLAME_MAIN, "The job's run on the main branch, %.*s, failed the same way.",
                    PT_RUN_ID_SHORT, verdict->main_run->id);
}

static bool blame_change(PtVerdict *verdict)
{
    const PtCauses *causes = verdict->explanation->causes;
    if (!causes->count)
        return false;
    g_autofree char *file = pt_verdict_locate(&verdict->change, causes->items->source_file);
    if (file && verdict->change.changed &&
        g_ptr_array_find_with_equal_func(verdict->change.changed, file, g_str_equal, NULL))
        return conclude(verdict, PT_BLAME_CHANGE, "The cause is in a file that this change touches.");
    return verdict->main_run && verdict->main_run->outcome == PT_OUTCOME_PASS &&
           conclude(verdict, PT_BLAME_CHANGE,
                    "The job passed on the main branch before this change, and this is no known flake.");
}

static void admit_ignorance(PtVerdict *verdict)
{
    conclude(verdict, PT_BLAME_UNKNOWN, "%s",
             verdict->unwatched ? "It failed in a step that was not watched; the run's own page has that log."
             : !verdict->explanation->causes->count ? "Nothing in the log stands out."
             : verdict->main_run                    ? "The main branch fails too, but in another way."
                                 : "The store has no run of this job on the main branch before this change.");
}

void pt_verdict_assign_blame(PtVerdict *verdict)
{
    if (!blame_infrastructure(verdict) && !blame_flake(verdict) && !blame_main(verdict) && !blame_change(verdict))
        admit_ignorance(verdict);
}
