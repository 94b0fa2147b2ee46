#include "harness.h"
#include "learn/ensemble.h"
#include "learn/matrix.h"
#include "learn/transfer/transfer.h"
#include "learn_samples.h"

enum {
    WIDTH = 6
};

/* Moves a row of standard normal values, and returns its label. */
typedef uint32_t (*Domain)(float *x, PtRandom *random);

static PtDataset *draw(Domain domain, size_t count, uint64_t seed)
{
    PtDataset *data = pt_dataset_new_dense(WIDTH);
    PtRandom random = pt_random(seed, 0);
    for (size_t row = 0; row < count; row++) {
        float x[WIDTH];
        for (int i = 0; i < WIDTH; i++)
            x[i] = (float)pt_random_normal(&random);
        uint32_t label = domain(x, &random);
        pt_dataset_add(data, pt_row_dense(x, WIDTH), label, 1);
    }
    return data;
}

static PtClassifier *must_transfer(const PtTransfer *method, const PtLearner *learner, const PtDataset *source,
                                   const PtDataset *target, PtFitOptions options)
{
    g_autoptr(GError) error = NULL;
    PtClassifier *model = pt_transfer_fit(method, learner, source, target, &options, &error);
    g_assert_no_error(error);
    return model;
}

static double accuracy_on(const PtClassifier *model, const PtDataset *data)
{
    g_autofree float *scores = pt_classifier_predict_batch(model, data, 1);
    double right = 0;
    for (size_t row = 0; row < data->n_rows; row++)
        right += (scores[row] > 0.5F) == data->labels[row];
    return right / (double)data->n_rows;
}

/* Accuracy on new target rows, less that of the same learner on the pooled rows and on the target's alone. */
typedef struct {
    double over_pooled, over_alone;
} Gains;

static Gains gains_of(const PtTransfer *method, const PtLearner *learner, const char *params, Domain from, Domain to,
                      size_t n_target)
{
    enum {
        DRAWS = 3
    };
    double transferred = 0, pooled = 0, alone = 0;
    for (uint64_t seed = 0; seed < DRAWS; seed++) {
        g_autoptr(PtDataset) source = draw(from, 1200, seed);
        g_autoptr(PtDataset) target = draw(to, n_target, 10 + seed);
        g_autoptr(PtDataset) later = draw(to, 1000, 20 + seed);
        PtFitOptions options = {params, .threads = 1};
        g_autoptr(PtClassifier) model = must_transfer(method, learner, source, target, options);
        g_autoptr(PtClassifier) pool = must_transfer(&pt_transfer_pool, learner, source, target, options);
        g_autoptr(PtClassifier) own = must_fit(learner, target, options);
        transferred += accuracy_on(model, later) / DRAWS;
        pooled += accuracy_on(pool, later) / DRAWS;
        alone += accuracy_on(own, later) / DRAWS;
    }
    g_test_message("%s %.3f, pooled %.3f, alone %.3f", method->name, transferred, pooled, alone);
    return (Gains){transferred - pooled, transferred - alone};
}

static void assert_helps(Gains gains, double margin)
{
    g_assert_cmpfloat(gains.over_pooled, >, margin);
    g_assert_cmpfloat(gains.over_alone, >, margin);
}

/* ---- Known shifts ---- */

static uint32_t plain(float *x, G_GNUC_UNUSED PtRandom *random)
{
    return x[0] + x[1] - x[2] + x[3] - x[4] > 0;
}

/* The rule is reversed wherever the last feature is high. */
static uint32_t partly_reversed(float *x, PtRandom *random)
{
    return plain(x, random) ^ (x[5] > 0.3F);
}

static void assert_undoes_harm(const PtTransfer *method, const char *params)
{
    Gains misled = gains_of(method, &pt_learner_boosting, params, partly_reversed, plain, 80);
    g_assert_cmpfloat(misled.over_pooled, >, 0.15);
    g_assert_cmpfloat(misled.over_alone, >, -misled.over_pooled / 4); /* four fifths of it */
}

PT_TEST(transboost_drops_misleading_rows_and_keeps_sound_ones)
{
    assert_undoes_harm(&pt_transfer_transboost, "leaves=8");
    Gains sound = gains_of(&pt_transfer_transboost, &pt_learner_boosting, "leaves=8", plain, plain, 80);
    g_assert_cmpfloat(sound.over_alone, >, 0.08);
}

PT_TEST(tradaboost_drops_misleading_rows)
{
    assert_undoes_harm(&pt_transfer_tradaboost, "trees=40 leaves=8 learning_rate=1");
}

static uint32_t in_other_units(float *x, PtRandom *random)
{
    uint32_t label = plain(x, random);
    for (int i = 0; i < WIDTH; i++)
        x[i] = x[i] * (float)(1 + 2 * i) + 5;
    return label;
}

PT_TEST(coral_undoes_other_units)
{
    assert_helps(gains_of(&pt_transfer_coral, &pt_learner_boosting, "trees=40", in_other_units, plain, 80), 0.05);
}

/* Noisy views of one hidden value. */
static uint32_t one_cause(float *x, PtRandom *random)
{
    float cause = (float)pt_random_normal(random);
    for (int i = 0; i < WIDTH; i++)
        x[i] = cause + 0.7F * x[i];
    return cause > 0;
}

static uint32_t one_cause_seen_otherwise(float *x, PtRandom *random)
{
    uint32_t label = one_cause(x, random);
    x[0] = -x[0];
    for (int i = 0; i < WIDTH; i++)
        x[i] = 3 * x[i] + 8;
    return label;
}

PT_TEST(subspace_undoes_a_turn)
{
    assert_helps(gains_of(&pt_transfer_subspace, &pt_learner_boosting, "trees=30 leaves=4", one_cause_seen_otherwise,
                          one_cause, 38),
                 0.05);
}

/* One bent rule for both sets, of which the target sees one arm. A line can only fit one arm. */
static uint32_t bent(float *x, G_GNUC_UNUSED PtRandom *random)
{
    x[0] *= 2;
    return x[1] + x[2] - x[3] > 1.5F * fabsf(x[0]) - 2;
}

static uint32_t one_arm(float *x, PtRandom *random)
{
    x[0] = 0.9F + 0.3F * x[0];
    return bent(x, random);
}

PT_TEST(nn_weighting_favours_rows_like_the_target)
{
    assert_helps(gains_of(&pt_transfer_nn_weighting, &pt_learner_logistic, NULL, bent, one_arm, 25), 0.02);
}

PT_TEST(kmm_favours_rows_like_the_target)
{
    assert_helps(gains_of(&pt_transfer_kmm, &pt_learner_logistic, NULL, bent, one_arm, 25), 0.02);
}

static uint32_t corner(float *x, G_GNUC_UNUSED PtRandom *random)
{
    return x[0] > -0.8F && x[1] > -0.8F && x[2] > -0.8F;
}

static uint32_t moved_corner(float *x, PtRandom *random)
{
    uint32_t label = corner(x, random);
    for (int i = 0; i < 3; i++)
        x[i] += 1.5F;
    return label;
}

static uint32_t cut_corner(float *x, PtRandom *random)
{
    return corner(x, random) && x[3] < 0;
}

PT_TEST(strut_moves_thresholds)
{
    assert_helps(gains_of(&pt_transfer_strut, &pt_learner_tree, NULL, moved_corner, corner, 25), 0.02);
}

PT_TEST(ser_adds_a_condition)
{
    assert_helps(gains_of(&pt_transfer_ser, &pt_learner_tree, NULL, corner, cut_corner, 30), 0.02);
}

static uint32_t above(float *x, G_GNUC_UNUSED PtRandom *random)
{
    return x[0] > 0;
}

static uint32_t below_one(float *x, G_GNUC_UNUSED PtRandom *random)
{
    return x[0] < 1;
}

PT_TEST(strut_swaps_branches_and_ser_prunes)
{
    g_autoptr(PtDataset) source = draw(corner, 500, 1);
    g_autoptr(PtDataset) simple = draw(above, 500, 2);
    g_autoptr(PtDataset) reversed = draw(below_one, 500, 3);
    g_autoptr(PtClassifier) moved =
        must_transfer(&pt_transfer_strut, &pt_learner_tree, simple, reversed, (PtFitOptions){0});
    const PtTree *tree = pt_classifier_ensemble(moved)->trees;
    g_assert_cmpuint(tree->n_nodes, ==, 3);
    g_assert_cmpfloat_with_epsilon(tree->nodes[0].threshold, 1, 0.05);
    g_assert_cmpfloat(accuracy_on(moved, reversed), ==, 1);

    /* Each row comes with both labels, so no split can lower the error. */
    g_autoptr(PtDataset) noise = pt_dataset_new_like(simple);
    for (size_t row = 0; row < 200; row++)
        pt_dataset_add(noise, pt_dataset_row(simple, row / 2), row % 2, 1);
    g_autoptr(PtClassifier) pruned =
        must_transfer(&pt_transfer_ser, &pt_learner_tree, source, noise, (PtFitOptions){0});
    g_assert_cmpuint(pt_classifier_ensemble(pruned)->trees->n_nodes, ==, 1);
}

/* ---- Against the definitions ---- */

typedef struct {
    double weight, model, margins[2]; /* the source's, the target's */
} Followed;

static double chance(double margin, uint32_t label)
{
    return 1 / (1 + exp(label ? -margin : margin));
}

/* Follows one round row by row, and checks that the tree's leaves are those of the weights so far. */
static void follow_round(const PtTree *tree, const PtDataset *both, size_t n_source, double progress, Followed *rows)
{
    enum {
        NODES = 16,
        MODEL = 2
    };
    double gradients[NODES][3] = {0}, hessians[NODES][3] = {0}, counts[NODES][2] = {0};
    for (size_t r = 0; r < both->n_rows; r++) {
        uint32_t leaf = pt_tree_leaf(tree, pt_dataset_row(both, r));
        int domain = r >= n_source;
        double own = chance(rows[r].margins[domain], 1), model = chance(rows[r].model, 1);
        gradients[leaf][domain] += rows[r].weight * (both->labels[r] - own);
        hessians[leaf][domain] += rows[r].weight * own * (1 - own);
        gradients[leaf][MODEL] += rows[r].weight * (both->labels[r] - model);
        hessians[leaf][MODEL] += rows[r].weight * model * (1 - model);
        counts[leaf][domain]++;
    }
    double n_s = (double)n_source, n_t = (double)both->n_rows - n_s;
    for (size_t r = 0; r < both->n_rows; r++) {
        uint32_t leaf = pt_tree_leaf(tree, pt_dataset_row(both, r));
        g_assert_cmpfloat_with_epsilon(tree->nodes[leaf].value,
                                       0.3 * gradients[leaf][MODEL] / (hessians[leaf][MODEL] + 2), 1e-4);
        rows[r].model += tree->nodes[leaf].value;
        for (int domain = 0; domain < 2; domain++) {
            int from = counts[leaf][domain] > 0 ? domain : !domain;
            rows[r].margins[domain] += 0.3 * gradients[leaf][from] / (hessians[leaf][from] + 2);
        }
        if (r < n_source)
            rows[r].weight = (counts[leaf][1] > 0 ? counts[leaf][1] / n_t / (counts[leaf][0] / n_s) : 1) *
                             chance(rows[r].margins[1], both->labels[r]) / chance(rows[r].margins[0], both->labels[r]) *
                             pow(MIN(1, n_t / n_s), progress);
    }
}

PT_TEST(transboost_follows_its_formula)
{
    g_autoptr(PtDataset) source = draw(bent, 400, 1);
    g_autoptr(PtDataset) target = draw(one_arm, 40, 2);
    PtFitOptions options = {.params = "trees=12 leaves=8 min_leaf=2 learning_rate=0.3 l2=2"};
    g_autoptr(PtClassifier) model = must_transfer(&pt_transfer_transboost, NULL, source, target, options);
    const PtEnsemble *ensemble = pt_classifier_ensemble(model);
    g_assert_cmpuint(ensemble->n_trees, ==, 12);
    pt_dataset_append(source, target);
    Followed rows[440];
    for (size_t r = 0; r < G_N_ELEMENTS(rows); r++)
        rows[r] = (Followed){.weight = 1, .model = ensemble->base};
    for (uint32_t i = 0; i < 12; i++)
        follow_round(&ensemble->trees[i], source, 400, (i + 1) / 12.0, rows);
}

/* With a constant feature each tree is one leaf: the weighted share of class 1. */
PT_TEST(tradaboost_follows_its_formula)
{
    g_autoptr(PtDataset) source = pt_dataset_new_take(g_new0(float, 10), 10, 1);
    g_autoptr(PtDataset) target = pt_dataset_new_take(g_new0(float, 4), 4, 1);
    source->labels[0] = source->labels[1] = source->labels[2] = target->labels[0] = 1;
    double weights[2][2] = {{7, 3}, {3, 1}}, votes = 0, said = 0; /* [domain][label] */
    for (int round = 1; round <= 4; round++) {
        double ones = weights[0][1] + weights[1][1], share = ones / (ones + weights[0][0] + weights[1][0]);
        double error = (weights[1][0] * share + weights[1][1] * (1 - share)) / (weights[1][0] + weights[1][1]);
        for (int label = 0; label < 2; label++) {
            weights[0][label] *= pow(1 / (1 + sqrt(2 * log(10) / 4)), fabs(share - label));
            weights[1][label] *= pow(error / (1 - error), -fabs(share - label));
        }
        votes += round >= 2 ? log((1 - error) / error) : 0;
        said += round >= 2 ? log((1 - error) / error) * share : 0;
    }
    g_autoptr(PtClassifier) model = must_transfer(&pt_transfer_tradaboost, NULL, source, target,
                                                  (PtFitOptions){.params = "trees=4 learning_rate=1"});
    g_assert_cmpfloat_with_epsilon(pt_classifier_probability(model, pt_dataset_row(target, 0)), said / votes, 1e-5);
}

/* A learner whose model is the rows that it was given. */
static void *keep_rows(const PtDataset *train, G_GNUC_UNUSED const PtParams *params,
                       G_GNUC_UNUSED const PtFitOptions *options, G_GNUC_UNUSED GError **error)
{
    return pt_dataset_subset(train, NULL, train->n_rows);
}

static void drop_rows(void *rows)
{
    pt_dataset_free(rows);
}

static const PtParamSpec no_params[] = {{0}};
static const PtLearner keeper = {"keeper", "", no_params, .fit = keep_rows, .free = drop_rows};

/* The weighted mean of x_i * x_j over the first `count` rows; a feature of WIDTH stands for 1. */
static double moment(const PtDataset *rows, size_t count, uint32_t i, uint32_t j)
{
    double sum = 0, weight = 0;
    for (size_t r = 0; r < count; r++) {
        const float *x = pt_dataset_row(rows, r).values;
        sum += rows->weights[r] * x[i] * (j < WIDTH ? x[j] : 1);
        weight += rows->weights[r];
    }
    return sum / weight;
}

PT_TEST(coral_gives_the_targets_moments)
{
    g_autoptr(PtDataset) source = draw(in_other_units, 1500, 1);
    g_autoptr(PtDataset) target = draw(one_cause, 200, 2);
    g_autoptr(PtClassifier) kept =
        must_transfer(&pt_transfer_coral, &keeper, source, target, (PtFitOptions){.params = "ridge=1e-4"});
    for (uint32_t i = 0; i < WIDTH; i++)
        for (uint32_t j = 0; j <= WIDTH; j++)
            g_assert_cmpfloat_with_epsilon(moment(kept->states[0], 1500, i, j), moment(target, 200, i, j), 2e-3);
}

static uint32_t off_centre(float *x, PtRandom *random)
{
    x[0] = 0.5F * x[0] + 1;
    return plain(x, random);
}

PT_TEST(kmm_gives_the_targets_means)
{
    g_autoptr(PtDataset) source = draw(plain, 1000, 1);
    g_autoptr(PtDataset) target = draw(off_centre, 300, 2);
    g_autoptr(PtClassifier) kept = must_transfer(&pt_transfer_kmm, &keeper, source, target, (PtFitOptions){0});
    const PtDataset *rows = kept->states[0];
    for (uint32_t i = 0; i < WIDTH; i++)
        g_assert_cmpfloat_with_epsilon(moment(rows, rows->n_rows - 300, i, WIDTH), moment(target, 300, i, WIDTH), 0.08);
}

PT_TEST(matrices)
{
    g_assert_true(pt_matrix_open(NULL));
    float left[] = {1, 2, 3, 4, 5, 6}, square[] = {NAN, NAN, NAN, NAN}, eigenvalues[2];
    pt_matrix_multiply(pt_matrix(left, 2, 3), pt_transposed(pt_matrix(left, 2, 3)), 0, square);
    g_assert_cmpmem(square, sizeof square, ((float[]){14, 32, 32, 77}), sizeof square);
    g_assert_true(pt_matrix_eigen(square, 2, eigenvalues, NULL));
    g_assert_cmpfloat_with_epsilon(eigenvalues[0], 90.4027, 1e-3);
    g_assert_cmpfloat_with_epsilon(eigenvalues[1], 0.5973, 1e-3);
    g_assert_cmpfloat_with_epsilon(square[1] / square[0], (90.4027 - 14) / 32, 1e-3);
}

/* ---- Every method ---- */

static const char *few_trees(const PtTransfer *method)
{
    return method == &pt_transfer_tradaboost ? "trees=6" : "trees=12";
}

PT_TEST(models_save_and_ignore_threads)
{
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) source = sample_rows(600, sparse, 1);
        g_autoptr(PtDataset) target = sample_rows(200, sparse, 2);
        g_autoptr(PtDataset) later = sample_rows(300, sparse, 3);
        for (const PtTransfer *const *method = pt_transfers(); *method; method++) {
            g_autoptr(PtClassifier) one =
                must_transfer(*method, NULL, source, target, (PtFitOptions){few_trees(*method), .threads = 1});
            g_autoptr(PtClassifier) many =
                must_transfer(*method, NULL, source, target, (PtFitOptions){few_trees(*method), .threads = 3});
            assert_same_model(one, many);
            g_autoptr(GByteArray) bytes = saved(one);
            PtReader in = pt_reader(bytes->data, bytes->len);
            g_autoptr(PtClassifier) loaded = pt_classifier_load(&in, NULL);
            g_assert_true(pt_reader_done(&in));
            g_assert_cmpfloat(auc_on(loaded, later), >, 0.75);
            g_autofree float *batch = pt_classifier_predict_batch(one, later, 1);
            for (size_t row = 0; row < 20; row++)
                g_assert_cmpfloat(pt_classifier_probability(loaded, pt_dataset_row(later, row)), ==, batch[row]);
        }
    }
}

static uint32_t three_bands(float *x, G_GNUC_UNUSED PtRandom *random)
{
    return (x[0] > -0.5F) + (x[0] > 0.5F);
}

PT_TEST(many_classes)
{
    g_autoptr(PtDataset) source = draw(three_bands, 400, 1);
    g_autoptr(PtDataset) target = draw(three_bands, 100, 2);
    for (const PtTransfer *const *method = pt_transfers(); *method; method++) {
        g_autoptr(PtClassifier) model =
            must_transfer(*method, NULL, source, target, (PtFitOptions){.params = few_trees(*method)});
        float outputs[3];
        pt_classifier_predict(model, pt_row_dense((float[WIDTH]){1.5F}, WIDTH), outputs);
        g_assert_cmpfloat(outputs[2], >, MAX(outputs[0], outputs[1]));
        g_assert_cmpfloat_with_epsilon(outputs[0] + outputs[1] + outputs[2], 1, 1e-5);
    }
}

static uint32_t extreme(float *x, PtRandom *random)
{
    uint32_t label = plain(x, random);
    x[0] *= 1e37F;
    x[1] = x[1] > 1 ? INFINITY : x[1] < -1 ? -INFINITY : x[1] * 1e-38F;
    x[2] = NAN;
    x[3] = 7;
    return label;
}

PT_TEST(tiny_and_extreme_sets)
{
    static const size_t sizes[][2] = {{0, 30}, {30, 0}, {1, 1}, {1, 60}, {60, 1}, {60, 2}, {100, 60}};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(PtDataset) source = draw(extreme, sizes[i][0], 1);
        g_autoptr(PtDataset) target = draw(extreme, sizes[i][1], 2);
        g_autoptr(PtDataset) later = draw(extreme, 20, 3);
        for (const PtTransfer *const *method = pt_transfers(); *method; method++) {
            g_autoptr(PtClassifier) model =
                must_transfer(*method, NULL, source, target, (PtFitOptions){.params = "trees=4"});
            g_autofree float *scores = pt_classifier_predict_batch(model, later, 1);
            for (size_t row = 0; row < later->n_rows; row++)
                g_assert_true(scores[row] >= 0 && scores[row] <= 1);
        }
    }
}

PT_TEST(subspace_model_explains_itself_and_refuses_damage)
{
    g_autoptr(PtDataset) rows = draw(above, 300, 1);
    g_autoptr(PtClassifier) model =
        must_transfer(&pt_transfer_subspace, &pt_learner_logistic, rows, rows, (PtFitOptions){0});
    float pushes[WIDTH], score = pt_classifier_contributions(model, pt_dataset_row(rows, 0), 1, pushes);
    for (int i = 0; i < WIDTH; i++)
        score += pushes[i];
    g_assert_cmpfloat_with_epsilon(pt_sigmoid(score), pt_classifier_probability(model, pt_dataset_row(rows, 0)), 1e-4);
    g_autofree double *importances = pt_classifier_importances(model);
    for (int i = 1; i < WIDTH; i++)
        g_assert_cmpfloat(importances[0], >, importances[i]);

    g_autoptr(GByteArray) bytes = saved(model);
    for (size_t length = 0; length < bytes->len; length++) {
        PtReader in = pt_reader(bytes->data, length);
        g_assert_null(pt_classifier_load(&in, NULL));
    }
}

PT_TEST(wrong_requests_are_named)
{
    g_autoptr(PtDataset) rows = draw(plain, 50, 1);
    g_autoptr(GError) error = NULL;
    g_assert_null(pt_transfer_fit(&pt_transfer_ser, &pt_learner_knn, rows, rows, &(PtFitOptions){0}, &error));
    g_assert_cmpstr(error->message, ==, "ser cannot train knn; it trains forest or tree");
    g_clear_error(&error);
    g_assert_null(pt_transfer_fit(&pt_transfer_kmm, NULL, rows, rows, &(PtFitOptions){.params = "bound=0"}, &error));
    g_assert_true(g_str_has_prefix(error->message, "bound cannot be '0'"));
    g_clear_error(&error);
    g_assert_null(pt_transfer_find("adaboost", &error));
    g_assert_nonnull(strstr(error->message, "choose from transboost, tradaboost"));
}
