#include "app/adoption.h"
#include "base/checkout.h"
#include "base/text.h"
#include "cli/command.h"

static const PtOption options[] = {
    {.name = "ci",
     .kind = PT_OPTION_TEXT,
     .value_name = "SYSTEM",
     .help = "The CI system, in place of those found",
     .choices = PT_CI_NAMES},
    {.name = "recipes",
     .kind = PT_OPTION_TEXT,
     .value_name = "PLACE",
     .help = "Where the Action and the template are: a folder, or OWNER/REPOSITORY/FOLDER@REF"},
    {0},
};

static void print_text(const GPtrArray *runners, const GPtrArray *recipes, bool placed)
{
    for (guint i = 0; i < runners->len; i++) {
        const PtTestSetup *runner = runners->pdata[i];
        printf("# %s %s: %s\n", i ? "Also found" : "Found", runner->name, runner->command);
        if (runner->needs)
            printf("#   Its report needs %s.\n", runner->needs);
    }
    if (!runners->len)
        puts("# Found no test runner: replace `make test` with your command, and junit.xml with its report.");
    const PtRecipeLines *first = recipes->pdata[0];
    if (g_strv_contains(PT_NAMES("github", "gitlab"), first->system)) {
        if (!placed)
            puts("# Copy Portent's ci folder to ci/portent, or say where it is with --recipes.\n"
                 "#   It comes beside the self-contained program, or in share/doc/portent/packaging once installed.");
        puts("# Set the CI variables PORTENT_URL and PORTENT_SHA256 to where you keep the program, and its checksum.");
    }
    for (guint i = 0; i < recipes->len; i++) {
        const PtRecipeLines *recipe = recipes->pdata[i];
        g_autoptr(GString) file = g_string_new(NULL);
        pt_text_append_safe(file, recipe->file, -1, 0);
        printf("\n# --- %s: %s\n%s", file->str, recipe->advice, recipe->lines);
    }
}

static bool print_data(PtFormat format, const GPtrArray *runners, const GPtrArray *recipes, GError **error)
{
    g_autoptr(PtOutput) out = pt_output_new(stdout, format);
    pt_output_table(out, "recipes", PT_NAMES("system", "file", "advice", "lines"));
    for (guint i = 0; i < recipes->len; i++) {
        const PtRecipeLines *recipe = recipes->pdata[i];
        pt_output_text(out, recipe->system);
        pt_output_text(out, recipe->file);
        pt_output_text(out, recipe->advice);
        pt_output_text(out, recipe->lines);
    }
    pt_output_table(out, "runners", PT_NAMES("name", "command", "reports", "needs"));
    for (guint i = 0; i < runners->len; i++) {
        const PtTestSetup *runner = runners->pdata[i];
        pt_output_text(out, runner->name);
        pt_output_text(out, runner->command);
        pt_output_text(out, runner->reports);
        pt_output_text(out, runner->needs);
    }
    return pt_output_finish(out, error);
}

static bool run(PtCall *call, GError **error)
{
    const char *given = *pt_call_arguments(call), *place = pt_call_text(call, "recipes");
    g_autofree char *folder = g_canonicalize_filename(given ? given : ".", NULL);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return pt_fail(error, PT_ERROR_NOT_FOUND, "%s: no such folder; check the path", folder);
    if (place && !g_regex_match_simple("\\A[\\w.][\\w./-]*(@[\\w./-]+)?\\z", place, 0, 0))
        return pt_fail(error, PT_ERROR_USAGE,
                       "--recipes: expected a folder of the repository or OWNER/REPOSITORY/FOLDER@REF, not \"%s\"",
                       place);

    g_autofree char *top = pt_checkout_find_top(folder);
    g_autoptr(GPtrArray) runners = pt_adoption_find_runners(top);
    g_autoptr(GPtrArray) recipes =
        pt_adoption_write(top, pt_call_text(call, "ci"), runners->len ? runners->pdata[0] : NULL, place);
    if (pt_call_format(call) != PT_FORMAT_TEXT)
        return print_data(pt_call_format(call), runners, recipes, error);
    print_text(runners, recipes, place);
    return true;
}

const PtCommand pt_command_init = {
    .name = "init",
    .arguments = "[FOLDER]",
    .summary = "Print the lines that add Portent to this repository's CI",
    .description = "It finds the CI system and the test runner by their files, and changes nothing.",
    .topic = PT_TOPIC_TEAM,
    .takes = PT_TAKES_FORMAT,
    .options = options,
    .max_arguments = 1,
    .run = run,
};
