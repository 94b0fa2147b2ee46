/* Our side of bench/transfer: transfer_driver HISTORY.csv...
 * Each history is the target in turn, and the others are its sources. A model is fitted whenever the target's past
 * has doubled, and is scored on the builds that come before the next one. */
#include "learn/metrics.h"
#include "learn/random.h"
#include "learn/transfer/transfer.h"
#include "suites/order/slate.h"
#include "suites/reports/history_table.h"

#include <stdio.h>
#include <string.h>

enum {
    SAMPLED_FAILURES = 10, /* per build that is learned from */
    SAMPLED_PASSES = 40,
    SOURCE_BUILDS = 80, /* failing ones per source, evenly spaced */
    FIRST_FAILING = 5,
    LAST_FAILING = 80,
    FIRST_BUILD = 20,
    LAST_BUILD = 640,
    FEWEST = 10, /* scored builds of each kind, for a history to count */
};

typedef struct {
    char *name;
    GPtrArray *failing; /* per build in which some tests failed and some passed, a PtDataset of them all */
    PtDataset *builds;
    PtSuiteMemory *memory;
    PtSlate *slate;
} Project;

static bool take_build(PtBuild *taken, void *data, G_GNUC_UNUSED GError **error)
{
    g_autoptr(PtBuild) build = taken;
    Project *project = data;
    pt_slate_fill(project->slate, project->memory, build);
    g_autoptr(PtDataset) tests = pt_dataset_new_dense(PT_TEST_FEATURE_COUNT);
    size_t n_failed = 0;
    for (size_t i = 0; i < project->slate->count; i++) {
        PtRan outcome = pt_build_test(build, i)->outcome;
        n_failed += outcome == PT_RAN_FAILED;
        if (outcome != PT_RAN_SKIPPED)
            pt_dataset_add(tests, pt_row_dense(project->slate->features[i], PT_TEST_FEATURE_COUNT),
                           outcome == PT_RAN_FAILED, 1);
    }
    pt_dataset_add(project->builds, pt_row_dense(project->slate->build_features, PT_BUILD_FEATURE_COUNT), n_failed > 0,
                   1);
    if (n_failed > 0 && n_failed < tests->n_rows)
        g_ptr_array_add(project->failing, g_steal_pointer(&tests));
    pt_slate_learn(project->slate, project->memory, build);
    return true;
}

static bool read_project(const char *path, Project *project, GError **error)
{
    g_autofree char *stem = g_strndup(path, strlen(path) - strlen(".csv"));
    g_autofree char *changes = g_strconcat(stem, ".changes.csv", NULL);
    g_autoptr(PtSuiteMemory) memory = pt_suite_memory_new();
    g_autoptr(PtSlate) slate = pt_slate_new();
    *project = (Project){g_path_get_basename(stem), g_ptr_array_new_with_free_func((GDestroyNotify)pt_dataset_free),
                         pt_dataset_new_dense(PT_BUILD_FEATURE_COUNT), memory, slate};
    PtHistoryTableOptions options = {.changes = g_file_test(changes, G_FILE_TEST_EXISTS) ? changes : NULL};
    return pt_history_table_read(path, &options, take_build, project, error);
}

static void clear_project(void *data)
{
    Project *project = data;
    g_free(project->name);
    g_ptr_array_unref(project->failing);
    pt_dataset_free(project->builds);
}

/* With neither a method nor a learner, the baseline: one feature as it is. */
typedef struct {
    const PtTransfer *method;
    const PtLearner *learner;
} Contestant;

static GArray *list_contestants(void)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Contestant));
    const Contestant fixed[] = {{0},
                                {NULL, &pt_learner_tree},
                                {NULL, &pt_learner_forest},
                                {NULL, &pt_learner_boosting},
                                {&pt_transfer_ser, &pt_learner_tree},
                                {&pt_transfer_strut, &pt_learner_tree}};
    g_array_append_vals(all, fixed, G_N_ELEMENTS(fixed));
    for (const PtTransfer *const *method = pt_transfers(); *method; method++)
        g_array_append_vals(all, &(Contestant){*method, (*method)->learner}, 1);
    return all;
}

static PtClassifier *fit(Contestant who, const PtDataset *source, const PtDataset *target)
{
    if (!who.learner)
        return NULL;
    g_autoptr(GError) error = NULL;
    PtFitOptions options = {.seed = 1};
    PtClassifier *model = who.method ? pt_transfer_fit(who.method, who.learner, source, target, &options, &error)
                                     : pt_classifier_fit(who.learner, target, &options, &error);
    if (!model)
        g_error("%s", error->message);
    return model;
}

static void print_start(const char *task, const Project *project, Contestant who)
{
    printf("%s,%s,%s,%s,", task, project->name, who.method ? who.method->name : "none",
           who.learner ? who.learner->name : "baseline");
}

/* ---- Test order ---- */

static void add_sample(PtDataset *sample, const PtDataset *tests, uint64_t seed)
{
    g_autofree uint32_t *order = pt_range_new(tests->n_rows);
    PtRandom random = pt_random(seed, 0);
    pt_random_shuffle(&random, order, tests->n_rows, tests->n_rows);
    int left[] = {SAMPLED_PASSES, SAMPLED_FAILURES};
    for (size_t i = 0; i < tests->n_rows; i++)
        if (left[tests->labels[order[i]]]-- > 0)
            pt_dataset_add(sample, pt_dataset_row(tests, order[i]), tests->labels[order[i]], 1);
}

/* The mean over all ways to break ties, which follows from the share of passes that come before a failure. */
static double apfd_of(const PtClassifier *model, const PtDataset *tests)
{
    g_autofree float *scores = model ? pt_classifier_predict_batch(model, tests, 1) : g_new(float, tests->n_rows);
    for (size_t row = 0; !model && row < tests->n_rows; row++)
        scores[row] = pt_dataset_row(tests, row).values[PT_TEST_RECENCY];
    double counts[2], total = pt_dataset_class_weights(tests, counts);
    double auc = pt_roc_auc((PtScored){scores, tests->labels, NULL, tests->n_rows});
    return 1 - (counts[1] / 2 + (1 - auc) * counts[0]) / total;
}

static void score_order(const GArray *projects, const Project *project, Contestant who)
{
    size_t end = MIN(project->failing->len, LAST_FAILING);
    if (end < FIRST_FAILING + FEWEST)
        return;
    g_autoptr(PtDataset) source = pt_dataset_new_dense(PT_TEST_FEATURE_COUNT);
    for (unsigned p = 0; p < projects->len; p++) {
        const GPtrArray *failing = g_array_index(projects, Project, p).failing;
        size_t count = failing == project->failing ? 0 : MIN(failing->len, SOURCE_BUILDS);
        for (size_t i = 0; i < count; i++)
            add_sample(source, failing->pdata[i * failing->len / count], i);
    }
    g_autoptr(PtDataset) target = pt_dataset_new_dense(PT_TEST_FEATURE_COUNT);
    double sum = 0;
    for (size_t learned = 0, cut = FIRST_FAILING; cut < end; cut *= 2) {
        for (; learned < cut; learned++)
            add_sample(target, project->failing->pdata[learned], learned);
        g_autoptr(PtClassifier) model = fit(who, source, target);
        for (size_t build = cut; build < MIN(2 * cut, end); build++)
            sum += apfd_of(model, project->failing->pdata[build]);
    }
    print_start("order", project, who);
    printf("%zu,%.4f,,\n", end - FIRST_FAILING, sum / (double)(end - FIRST_FAILING));
}

/* ---- Suite failure ---- */

/* Some histories hold failing builds alone, or hardly any. */
static bool has_both_outcomes(const PtDataset *builds)
{
    size_t counts[2] = {0};
    for (size_t row = FIRST_BUILD; row < MIN(builds->n_rows, LAST_BUILD); row++)
        counts[builds->labels[row]]++;
    return MIN(counts[0], counts[1]) >= FEWEST;
}

static void score_forecast(const GArray *projects, const Project *project, Contestant who)
{
    const PtDataset *builds = project->builds;
    if (!has_both_outcomes(builds))
        return;
    g_autoptr(PtDataset) source = pt_dataset_new_like(builds);
    for (unsigned p = 0; p < projects->len; p++) {
        const PtDataset *other = g_array_index(projects, Project, p).builds;
        if (other != builds && has_both_outcomes(other))
            pt_dataset_append(source, other);
    }
    g_autoptr(PtConfusion) confusion = pt_confusion_new(2);
    size_t end = MIN(builds->n_rows, LAST_BUILD);
    for (size_t cut = FIRST_BUILD; cut < end; cut *= 2) {
        g_autoptr(PtDataset) target = pt_dataset_subset(builds, NULL, cut);
        g_autoptr(PtClassifier) model = fit(who, source, target);
        for (size_t row = cut; row < MIN(2 * cut, end); row++)
            pt_confusion_add(confusion, builds->labels[row],
                             model ? pt_classifier_probability(model, pt_dataset_row(builds, row)) >= 0.5F
                                   : builds->labels[row - 1],
                             1);
    }
    PtClassScores failed = pt_confusion_class(confusion, 1);
    print_start("failure", project, who);
    printf("%zu,,%.4f,%.4f\n", end - FIRST_BUILD, failed.recall, failed.f1);
}

int main(int argc, char **argv)
{
    g_autoptr(GArray) projects = g_array_new(FALSE, TRUE, sizeof(Project));
    g_array_set_clear_func(projects, clear_project);
    for (int i = 1; i < argc; i++) {
        g_autoptr(GError) error = NULL;
        g_array_set_size(projects, i);
        if (!read_project(argv[i], &g_array_index(projects, Project, i - 1), &error)) {
            g_printerr("%s\n", error->message);
            return 1;
        }
    }
    g_autoptr(GArray) contestants = list_contestants();
    puts("task,project,transfer,learner,builds,apfd,recall,f1");
    for (unsigned c = 0; c < contestants->len; c++) {
        for (unsigned p = 0; p < projects->len; p++) {
            score_order(projects, &g_array_index(projects, Project, p), g_array_index(contestants, Contestant, c));
            score_forecast(projects, &g_array_index(projects, Project, p), g_array_index(contestants, Contestant, c));
        }
    }
    return 0;
}
