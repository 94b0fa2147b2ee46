#include "logs/live/model.h"

#include "base/compare.h"
#include "base/embedded.h"

#include <stdlib.h>

#define KIND "live"
#define SECTION "trees-1"

/* A calibrated probability reaches t in at most (odds of failure) x (1 - t) / t of passing runs (Ville's inequality).
 * Jumps overshoot t, so the factor that fits real jobs is lower than their odds. */
#define TAIL_FACTOR 0.03
/* That prior weighs as much as this many of the job's own passing runs. */
#define PRIOR_RUNS 200.0
/* What divides the odds in a young job: with no passing run, and with one that is long or prints errors. */
#define UNPASSED_CAUTION 2.0
#define LONG_CAUTION 3.0
#define LONG_LINES 1000.0
#define NOISY_CAUTION 8.0
#define NOISY_ERRORS 3.0

struct PtLiveModel {
    PtClassifier *trees;
};

PtLiveModel *pt_live_model_load(const char *const *paths, GError **error)
{
    g_autoptr(GBytes) built_in = pt_embedded_bytes("models/live.model");
    g_autoptr(PtModelFile) file = pt_model_file_pick(KIND, paths, built_in, error);
    PtClassifier *trees = file ? pt_model_file_classifier(file, SECTION, PT_LIVE_FEATURE_COUNT, error) : NULL;
    if (!trees)
        return NULL;
    PtLiveModel *model = g_new(PtLiveModel, 1);
    model->trees = trees;
    return model;
}

void pt_live_model_free(PtLiveModel *model)
{
    if (!model)
        return;
    pt_classifier_free(model->trees);
    g_free(model);
}

bool pt_live_model_save(const PtClassifier *trees, const char *path, GError **error)
{
    g_autoptr(PtModelFile) file = pt_model_file_new(KIND);
    pt_classifier_save(trees, pt_model_file_add(file, SECTION));
    return pt_model_file_save(file, path, error);
}

double pt_live_model_probability(const PtLiveModel *model, const float features[PT_LIVE_FEATURE_COUNT])
{
    return pt_classifier_probability(model->trees, pt_row_dense(features, PT_LIVE_FEATURE_COUNT));
}

/* The next passing run holds a harmless error that n earlier ones did not with a chance of about 1 / n. The model
 * underrates that in systems new to it. */
double pt_live_discount(double probability, const PtUsual *usual, PtSeverity top)
{
    if (top == PT_SEVERITY_VERDICT && !usual->passes_with_verdicts)
        return probability;
    double noise =
        LONG_CAUTION * fmin(usual->lines / LONG_LINES, 1) + NOISY_CAUTION * fmin(usual->errors / NOISY_ERRORS, 1);
    double caution = usual->since_pass == PT_NEVER_SEEN ? UNPASSED_CAUTION : 1 + noise / fmax(usual->passes, 1);
    return probability / (probability + caution * (1 - probability));
}

static double prior_threshold(double false_alarms)
{
    return 1 / (1 + false_alarms / TAIL_FACTOR);
}

double pt_live_threshold(const PtMemory *memory, double false_alarms)
{
    float peaks[PT_MEMORY_RUNS];
    size_t count = pt_memory_passing_peaks(memory, peaks);
    qsort(peaks, count, sizeof *peaks, pt_compare_floats_falling);

    /* Of the alarms that the budget allows, `above` go to the job's own highest peaks and the rest to the prior. */
    double allowed = false_alarms * ((double)count + PRIOR_RUNS), threshold = 1;
    for (size_t above = 0; above <= count && (double)above < allowed; above++) {
        double prior = prior_threshold((allowed - (double)above) / PRIOR_RUNS);
        threshold = fmin(threshold, fmax(prior, above < count ? peaks[above] : 0));
    }
    /* A clean past does not lower it: the alerts that this would add are wrong too often. */
    return fmax(threshold, prior_threshold(false_alarms));
}
