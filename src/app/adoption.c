/* The lines are the files of packaging/ci/examples, which the tests run, with the repository's own command in them. */
#include "app/adoption.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/output.h"

#include <string.h>

#define EXAMPLE_RECIPES "ci/portent"

enum {
    LARGEST_MANIFEST = 1 << 20
};

/* `signs` are file patterns, split by spaces. With a `word`, the file must hold it. */
static const struct {
    const char *signs, *word;
    PtTestSetup setup;
} runners[] = {
    {"pom.xml", NULL, {"maven", "mvn -B verify", "target/surefire-reports/TEST-*.xml", NULL}},
    {"build.gradle* settings.gradle*", NULL, {"gradle", "./gradlew test", "build/test-results/test/*.xml", NULL}},
    {"go.mod", NULL, {"go", "gotestsum --junitfile junit.xml ./...", "junit.xml", "gotestsum"}},
    {"Cargo.toml",
     NULL,
     {"nextest", "cargo nextest run --profile ci", "target/nextest/ci/junit.xml",
      "cargo-nextest, with junit.path = \"junit.xml\" in its profile ci"}},
    {"*.sln *.slnx *.csproj *.fsproj",
     NULL,
     {"dotnet", "dotnet test --logger junit --results-directory results", "results/*.xml", "JunitXml.TestLogger"}},
    {"pytest.ini conftest.py", NULL, {"pytest", "pytest --junitxml=junit.xml", "junit.xml", NULL}},
    {"pyproject.toml setup.cfg setup.py tox.ini Pipfile *requirements*.txt", "pytest", {0}},
    {".rspec",
     NULL,
     {"rspec", "bundle exec rspec -f progress -f RspecJunitFormatter -o junit.xml", "junit.xml",
      "rspec_junit_formatter"}},
    {"Gemfile", "rspec", {0}},
    {"jest.config.*", NULL, {"jest", "npx jest --reporters=default --reporters=jest-junit", "junit.xml", "jest-junit"}},
    {"package.json", "\"jest\"", {0}},
    {"CMakeLists.txt", NULL, {"ctest", "ctest --test-dir build --output-junit junit.xml", "build/junit.xml", NULL}},
    {"meson.build", NULL, {"meson", "meson test -C build", "build/meson-logs/testlog.junit.xml", NULL}},
    {"package.json", "\"test\"", {"npm", "npm test", "junit.xml", "a JUnit reporter that writes junit.xml"}},
};

static const struct {
    const char *system, *folder, *signs;
    const char *file; /* if none is found; without signs, always */
    const char *example, *advice;
} recipes_by_system[] = {
    {"github", ".github/workflows", "*.yml *.yaml", ".github/workflows/ci.yml", "github.yml",
     "give each job the shell, the permissions and the two Portent steps"},
    {"github", ".gitea/workflows", "*.yml *.yaml", NULL, "github.yml",
     "give each job the shell and the two Portent steps"},
    {"github", NULL, NULL, ".github/workflows/portent-history.yml", "github-history.yml", "a new file"},
    {"gitlab", ".", ".gitlab-ci.yml", ".gitlab-ci.yml", "gitlab.yml",
     "include the template, extend .portent in each job, and schedule a pipeline on the default branch"},
    {"jenkins", ".", "Jenkinsfile*", "Jenkinsfile", "Jenkinsfile", "add the options, the steps and the post block"},
    {"zuul", ".", ".zuul.yaml zuul.yaml .zuul.d zuul.d", "zuul.yaml", "zuul.yaml", "make this the job's playbook"},
    {"other", ".", ".travis.yml .circleci .buildkite azure-pipelines.yml", "your CI script", "other.sh",
     "wrap the tests, and keep the store"},
};

static bool holds_word(const char *folder, const char *name, const char *word)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) text = pt_file_read_plain(path, LARGEST_MANIFEST);
    return text && g_bytes_get_size(text) && strstr(g_bytes_get_data(text, NULL), word);
}

/* The first match by name, or NULL. */
static char *find_file(const char *folder, const char *signs, const char *word)
{
    g_auto(GStrv) patterns = g_strsplit(signs, " ", -1);
    g_autoptr(GPtrArray) names = pt_folder_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++)
        for (char **pattern = patterns; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, names->pdata[i]) &&
                (!word || holds_word(folder, names->pdata[i], word)))
                return g_strdup(names->pdata[i]);
    return NULL;
}

GPtrArray *pt_adoption_find_runners(const char *top)
{
    GPtrArray *found = g_ptr_array_new();
    const PtTestSetup *setup = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(runners); i++) {
        if (runners[i].setup.name) /* else the row is another sign of the one before */
            setup = &runners[i].setup;
        g_autofree char *sign = find_file(top, runners[i].signs, runners[i].word);
        if (sign && !g_ptr_array_find(found, setup, NULL))
            g_ptr_array_add(found, (gpointer)setup);
    }
    return found;
}

static void place_recipes(GString *lines, const char *recipes)
{
    const char *ref = strrchr(recipes, '@');
    g_autofree char *folder = g_strndup(recipes, ref ? (size_t)(ref - recipes) : strlen(recipes));
    while (g_str_has_suffix(folder, "/"))
        folder[strlen(folder) - 1] = '\0';
    const char *plain = g_str_has_prefix(folder, "./") ? folder + 2 : folder;
    for (const char *const *action = PT_NAMES("setup", "finish", "history"); *action; action++) {
        g_autofree char *from = g_strconcat("./" EXAMPLE_RECIPES "/github/", *action, NULL);
        g_autofree char *to = g_strconcat(ref ? "" : "./", plain, "/github/", *action, ref, NULL);
        g_string_replace(lines, from, to, 0);
    }
    g_auto(GStrv) parts = g_strsplit(plain, "/", 3);
    g_autofree char *include = ref && g_strv_length(parts) >= 2
                                   ? g_strdup_printf("project: %s/%s\n    ref: %s\n    file: %s%s", parts[0], parts[1],
                                                     ref + 1, parts[2] ? "/" : "", parts[2] ? parts[2] : "")
                                   : g_strconcat("local: ", plain, NULL);
    g_string_replace(lines, "local: " EXAMPLE_RECIPES, include, 0);
}

static char *fill_example(const char *example, const PtTestSetup *runner, const char *recipes)
{
    g_autofree char *path = g_strconcat("packaging/ci/examples/", example, NULL);
    GString *lines = g_string_new(pt_embedded_find(path)->start);
    if (runner) {
        g_string_replace(lines, "junit.xml", runner->reports, 0);
        g_string_replace(lines, "make test", runner->command, 0);
    }
    if (recipes)
        place_recipes(lines, recipes);
    return g_string_free(lines, FALSE);
}

static void free_recipe(void *data)
{
    PtRecipeLines *recipe = data;
    g_free(recipe->file);
    g_free(recipe->lines);
    g_free(recipe);
}

static char *find_settings(const char *top, const char *folder, const char *signs)
{
    g_autofree char *path = g_build_filename(top, folder, NULL);
    /* Of several workflows, the one to change is that which tests a change, and not one that publishes. */
    g_autofree char *name = NULL;
    const char *const clues[][2] = {{"test.y*ml tests.y*ml ci.y*ml", NULL}, {signs, "pull_request"}, {signs, "test"}};
    for (size_t i = 0; !name && g_str_has_suffix(folder, "/workflows") && i < G_N_ELEMENTS(clues); i++)
        name = find_file(path, clues[i][0], clues[i][1]);
    if (!name)
        name = find_file(path, signs, NULL);
    return !name || g_str_equal(folder, ".") ? g_steal_pointer(&name) : g_build_filename(folder, name, NULL);
}

GPtrArray *pt_adoption_write(const char *top, const char *system, const PtTestSetup *runner, const char *recipes)
{
    GPtrArray *written = g_ptr_array_new_with_free_func(free_recipe);
    for (size_t i = 0; i < G_N_ELEMENTS(recipes_by_system); i++) {
        const __typeof__(*recipes_by_system) *row = &recipes_by_system[i];
        if (system && !g_str_equal(system, row->system))
            continue;
        char *file = row->signs ? find_settings(top, row->folder, row->signs) : NULL;
        bool last_resort = !written->len && i == G_N_ELEMENTS(recipes_by_system) - 1;
        if (!file && (system || last_resort || (!row->signs && written->len)))
            file = g_strdup(row->file);
        if (!file)
            continue;
        PtRecipeLines *recipe = g_new(PtRecipeLines, 1);
        *recipe = (PtRecipeLines){row->system, file, row->advice, fill_example(row->example, runner, recipes)};
        g_ptr_array_add(written, recipe);
    }
    return written;
}
