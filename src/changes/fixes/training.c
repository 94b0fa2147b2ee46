#include "changes/fixes/training.h"

#include "base/compare.h"
#include "learn/linear.h"

enum {
    CALIBRATION_FOLDS = 3,
    MIN_PER_CLASS = 5,
    MIN_SHAPED = 100, /* commits with sizes, below which sizes are not learnt */
};

/* These labels describe the report that a commit links to, and often not the commit. */
#define REPORT_LABELLED_SET "herzig"
#define REPORT_LABEL_WEIGHT 0.3F

#define WEAK_PARAMS "l2=0.5 min_count=3 compact=1"
#define TEXT_PARAMS "l2=1 min_count=2 compact=1"
#define SIGNS_PARAMS "trees=200 learning_rate=0.06 leaves=12 feature_share=0.4"
#define OWN_PARAMS "l2=0.5 compact=1"

typedef struct {
    GPtrArray *sets;            /* of GArray, which own the commits */
    GPtrArray *weak, *labelled; /* of PtLabelledCommit */
} Corpus;

static void corpus_clear(Corpus *corpus)
{
    g_ptr_array_unref(corpus->sets);
    g_ptr_array_unref(corpus->weak);
    g_ptr_array_unref(corpus->labelled);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Corpus, corpus_clear)

/* Adds the commits that are not in `seen` to `into`, or with NULL only marks them as seen. */
static bool load_set(Corpus *corpus, const char *folder, const char *name, GHashTable *seen, GPtrArray *into,
                     GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.csv", folder, name);
    GArray *set = pt_labelled_commits_load(path, NULL, error);
    if (!set)
        return false;
    g_ptr_array_add(corpus->sets, set);
    for (guint i = 0; i < set->len; i++) {
        PtLabelledCommit *commit = &g_array_index(set, PtLabelledCommit, i);
        if (g_str_equal(name, REPORT_LABELLED_SET))
            commit->weight = REPORT_LABEL_WEIGHT;
        /* Some sets spell one commit's hash differently, or copy it into a fork. Short messages repeat by chance. */
        bool new_sha = !*commit->sha || g_hash_table_add(seen, commit->sha);
        bool new_message = commit->input.length < 40 || g_hash_table_add(seen, (char *)commit->input.message);
        if (new_sha && new_message && into)
            g_ptr_array_add(into, commit);
    }
    return true;
}

static bool load_corpus(Corpus *corpus, const char *data, const char *const *without, GError **error)
{
    g_autofree char *folder = g_build_filename(data, "commits", NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, ".csv"))
            g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(".csv")));
    g_ptr_array_sort(names, pt_compare_texts);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *name = without; *name; name++)
        if (!load_set(corpus, folder, *name, seen, NULL, error))
            return false;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!g_strv_contains(without, name) &&
            !load_set(corpus, folder, name, seen, g_str_has_prefix(name, "weak_") ? corpus->weak : corpus->labelled,
                      error))
            return false;
    }
    if (!corpus->weak->len || corpus->labelled->len < CALIBRATION_FOLDS)
        return pt_fail(error, PT_ERROR_INPUT, "%s needs a labelled SET.csv and a weak_SET.csv", folder);
    return true;
}

static PtClassifier *fit(const PtLearner *learner, const PtDataset *rows, const char *params,
                         const PtFitOptions *options, GError **error)
{
    PtFitOptions with_params = *options;
    with_params.params = params;
    return pt_classifier_fit(learner, rows, &with_params, error);
}

static void featurize(const PtFixModel *model, const PtLabelledCommit *commit, PtFixFeatures *features)
{
    pt_fix_features(features, &commit->input);
    const PtClassifier *weak = model->stages[PT_FIX_STAGE_WEAK];
    if (weak)
        pt_fix_set_earlier_margin(features, pt_linear_margin(pt_classifier_linear(weak), pt_fix_row(features)));
}

static bool fit_weak(PtFixModel *model, const GPtrArray *commits, const PtFitOptions *options, GError **error)
{
    g_autoptr(PtDataset) rows = pt_dataset_new_sparse(PT_FIX_FEATURES);
    for (guint i = 0; i < commits->len; i++) {
        const PtLabelledCommit *commit = commits->pdata[i];
        PtFixFeatures features;
        featurize(model, commit, &features);
        /* N-grams alone: by these labels "fix" is a weak sign, as the prefix that said it was taken off. */
        pt_dataset_add(rows, (PtRow){features.values, features.columns, features.n_ngrams}, commit->bugfix, 1);
    }
    model->stages[PT_FIX_STAGE_WEAK] = fit(&pt_learner_logistic, rows, WEAK_PARAMS, options, error);
    return model->stages[PT_FIX_STAGE_WEAK] != NULL;
}

/* Fits the text and signs stages to the commits outside `fold`, and writes the margins of those in it. */
static bool fit_fold(PtFixModel *model, const GPtrArray *commits, unsigned fold, float *margins,
                     const PtFitOptions *options, GError **error)
{
    g_autoptr(PtDataset) text = pt_dataset_new_sparse(PT_FIX_FEATURES);
    g_autoptr(PtDataset) signs = pt_dataset_new_dense(PT_SIGN_COUNT);
    PtFixFeatures features;
    for (guint i = 0; i < commits->len; i++) {
        const PtLabelledCommit *commit = commits->pdata[i];
        if (i % CALIBRATION_FOLDS == fold)
            continue;
        featurize(model, commit, &features);
        pt_dataset_add(text, pt_fix_row(&features), commit->bugfix, commit->weight);
        pt_dataset_add(signs, pt_fix_signs(&features), commit->bugfix, commit->weight);
    }
    PtClassifier **stages = model->stages;
    g_clear_pointer(&stages[PT_FIX_STAGE_TEXT], pt_classifier_free);
    g_clear_pointer(&stages[PT_FIX_STAGE_SIGNS], pt_classifier_free);
    if (!(stages[PT_FIX_STAGE_TEXT] = fit(&pt_learner_logistic, text, TEXT_PARAMS, options, error)) ||
        !(stages[PT_FIX_STAGE_SIGNS] = fit(&pt_learner_boosting, signs, SIGNS_PARAMS, options, error)))
        return false;
    for (guint i = fold; fold < CALIBRATION_FOLDS && i < commits->len; i += CALIBRATION_FOLDS) {
        featurize(model, commits->pdata[i], &features);
        margins[i] = pt_fix_message_margin(stages[PT_FIX_STAGE_TEXT], stages[PT_FIX_STAGE_SIGNS], &features);
    }
    return true;
}

/* Platt's calibration, then the shape's correction. That is centred, since only some sets give sizes, and their share
 * of fixes must not be taken for an effect of having sizes. */
static bool fit_blend(PtFixBlend *blend, const GPtrArray *commits, const float *margins, const PtFitOptions *options,
                      GError **error)
{
    g_autoptr(PtDataset) all = pt_dataset_new_dense(1);
    g_autoptr(PtDataset) shaped = pt_dataset_new_dense(1 + PT_FIX_SHAPE_COUNT);
    for (guint i = 0; i < commits->len; i++) {
        const PtLabelledCommit *commit = commits->pdata[i];
        float row[1 + PT_FIX_SHAPE_COUNT] = {margins[i]};
        pt_dataset_add(all, pt_row_dense(row, 1), commit->bugfix, commit->weight);
        if (pt_fix_shape(&commit->input, row + 1))
            pt_dataset_add(shaped, pt_row_dense(row, G_N_ELEMENTS(row)), commit->bugfix, commit->weight);
    }
    g_autoptr(PtClassifier) platt = fit(&pt_learner_logistic, all, NULL, options, error);
    if (!platt)
        return false;
    *blend = (PtFixBlend){.bias = pt_classifier_linear(platt)->bias, .slope = pt_classifier_linear(platt)->weights[0]};
    if (shaped->n_rows < MIN_SHAPED)
        return true;
    g_autoptr(PtClassifier) by_shape = fit(&pt_learner_logistic, shaped, "l2=10", options, error);
    for (unsigned i = 0; by_shape && i < PT_FIX_SHAPE_COUNT; i++) {
        blend->shape_weights[i] = pt_classifier_linear(by_shape)->weights[1 + i];
        for (size_t row = 0; row < shaped->n_rows; row++)
            blend->shape_means[i] += pt_dataset_row(shaped, row).values[1 + i] / (float)shaped->n_rows;
    }
    return by_shape != NULL;
}

PtFixModel *pt_fix_model_fit(const char *data, const char *const *without, const PtFitOptions *options,
                             size_t *n_commits, GError **error)
{
    g_auto(Corpus) corpus = {g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref), g_ptr_array_new(),
                             g_ptr_array_new()};
    g_autoptr(PtFixModel) model = g_new0(PtFixModel, 1);
    if (!load_corpus(&corpus, data, without, error) || !fit_weak(model, corpus.weak, options, error))
        return NULL;
    *n_commits = corpus.weak->len + corpus.labelled->len;
    g_autofree float *margins = g_new(float, corpus.labelled->len);
    /* The last round holds nothing out, and its stages stay. */
    for (unsigned fold = 0; fold <= CALIBRATION_FOLDS; fold++)
        if (!fit_fold(model, corpus.labelled, fold, margins, options, error))
            return NULL;
    return fit_blend(&model->blend, corpus.labelled, margins, options, error) ? g_steal_pointer(&model) : NULL;
}

/* Rows without text on which the general model is exactly right, so that a small sample moves it only a little. */
static void add_anchors(PtDataset *rows)
{
    const uint32_t column = PT_FIX_FEATURES - PT_SIGN_COUNT + PT_SIGN_EARLIER_MARGIN;
    const float weight = 8;
    for (int step = -3; step <= 3; step++) {
        float margin = (float)step;
        pt_dataset_add(rows, (PtRow){&margin, &column, 1}, 1, weight * pt_sigmoid(margin));
        pt_dataset_add(rows, (PtRow){&margin, &column, 1}, 0, weight * pt_sigmoid(-margin));
    }
}

bool pt_fix_model_adapt(PtFixModel *model, const GArray *commits, const PtFitOptions *options, GError **error)
{
    g_autoptr(PtDataset) rows = pt_dataset_new_sparse(PT_FIX_FEATURES);
    unsigned fixes = 0;
    for (guint i = 0; i < commits->len; i++) {
        const PtLabelledCommit *commit = &g_array_index(commits, PtLabelledCommit, i);
        PtFixFeatures features;
        float margin = pt_fix_general_margin(model, &commit->input, &features);
        pt_fix_set_earlier_margin(&features, margin);
        pt_dataset_add(rows, pt_fix_row(&features), commit->bugfix, commit->weight);
        fixes += commit->bugfix;
    }
    if (MIN(fixes, commits->len - fixes) < MIN_PER_CLASS)
        return pt_fail(error, PT_ERROR_INPUT,
                       "the sample has %u bugfixes and %u other commits; label at least %d of each", fixes,
                       commits->len - fixes, MIN_PER_CLASS);
    add_anchors(rows);
    pt_classifier_free(model->stages[PT_FIX_STAGE_OWN]);
    model->stages[PT_FIX_STAGE_OWN] = fit(&pt_learner_logistic, rows, OWN_PARAMS, options, error);
    return model->stages[PT_FIX_STAGE_OWN] != NULL;
}
