/* Sample subset optimisation (Yang et al. 2014) by a binary particle swarm (Kennedy and Eberhart 1997). A particle is a
 * subset of one class. Its fitness is the cross-validated AUC, for that class against the rest, of a small tree that
 * is trained on the subset and tested on whole folds. The rows kept are those that the best subsets choose most. */
#include "learn/sso.h"

#include "base/compare.h"
#include "base/parallel.h"
#include "learn/class_rows.h"
#include "learn/metrics.h"
#include "learn/random.h"
#include "learn/sort.h"
#include "learn/splits.h"

#include <string.h>

enum {
    PARTICLES = 10,
    BEST_PARTICLES = 5,
    ROUNDS = 6,
    FOLDS = 3,
};

#define FAST_LEARNER_PARAMS "shrinkage=0 depth=5 min_leaf=10 bins=32"
#define INERTIA 0.689F
#define PULL 1.43F
#define MAX_SPEED 4.0F

/* Each array has an entry per row of the data; rows of other classes are always chosen. */
typedef struct {
    bool *chosen, *best;
    float *speeds;
    double best_fitness;
    PtRandom random;
} Particle;

typedef struct {
    PtDataset *data; /* label 1 is the class being cut */
    const PtFolds *folds;
    PtDataset *tests[FOLDS];
    float bias; /* the log-odds that a particle at rest chooses a row */
    bool *leader;
    Particle particles[PARTICLES];
} Swarm;

static double fold_auc(const Swarm *swarm, const bool *chosen, unsigned index)
{
    const PtFold *fold = &swarm->folds->folds[index];
    const PtDataset *test = swarm->tests[index];
    g_autofree uint32_t *rows = g_new(uint32_t, fold->n_train + 1);
    size_t count = 0;
    for (size_t i = 0; i < fold->n_train; i++) {
        rows[count] = fold->train[i];
        count += chosen[fold->train[i]];
    }
    g_autoptr(PtDataset) train = pt_dataset_subset(swarm->data, rows, count);
    PtFitOptions options = {.params = FAST_LEARNER_PARAMS, .threads = 1};
    g_autoptr(PtClassifier) model = pt_classifier_fit(&pt_learner_tree, train, &options, NULL);
    g_autofree float *scores = model ? pt_classifier_predict_batch(model, test, 1) : NULL;
    double auc = scores ? pt_roc_auc((PtScored){scores, test->labels, test->weights, test->n_rows}) : NAN;
    return isnan(auc) ? 0.5 : auc;
}

static void move_particle(size_t index, G_GNUC_UNUSED unsigned worker, void *data)
{
    Swarm *swarm = data;
    Particle *particle = &swarm->particles[index];
    for (size_t row = 0; row < swarm->data->n_rows; row++) {
        if (!swarm->data->labels[row])
            continue;
        float to_own = (float)(particle->best[row] - particle->chosen[row]);
        float to_leader = (float)(swarm->leader[row] - particle->chosen[row]);
        float speed = INERTIA * particle->speeds[row] + PULL * (float)pt_random_uniform(&particle->random) * to_own;
        speed += PULL * (float)pt_random_uniform(&particle->random) * to_leader;
        particle->speeds[row] = CLAMP(speed, -MAX_SPEED, MAX_SPEED);
        particle->chosen[row] = pt_random_uniform(&particle->random) < pt_sigmoid(swarm->bias + particle->speeds[row]);
    }
    double fitness = 0;
    for (unsigned fold = 0; fold < FOLDS; fold++)
        fitness += fold_auc(swarm, particle->chosen, fold) / FOLDS;
    if (fitness > particle->best_fitness) {
        particle->best_fitness = fitness;
        memcpy(particle->best, particle->chosen, swarm->data->n_rows);
    }
}

static int fittest_first(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    double a = ((const Particle *)first)->best_fitness, b = ((const Particle *)second)->best_fitness;
    return PT_COMPARE(b, a);
}

static bool *all_rows(size_t count)
{
    return memset(g_new(bool, count), true, count);
}

/* Adds to each row's `votes` the number of best subsets that choose it. */
static void fly(Swarm *swarm, size_t n_real, const PtResampleOptions *options, uint32_t *votes)
{
    size_t n_rows = swarm->data->n_rows;
    for (unsigned i = 0; i < FOLDS; i++) {
        const PtFold *fold = &swarm->folds->folds[i];
        size_t real = 0;
        while (real < fold->n_test && fold->test[real] < n_real)
            real++;
        swarm->tests[i] = pt_dataset_subset(swarm->data, fold->test, real);
    }
    g_autofree bool *leader = swarm->leader = all_rows(n_rows);
    for (unsigned i = 0; i < PARTICLES; i++)
        swarm->particles[i] =
            (Particle){all_rows(n_rows), all_rows(n_rows), g_new0(float, n_rows), -1, pt_random(options->seed, i + 2)};

    for (unsigned round = 0; round < ROUNDS; round++) {
        pt_parallel_for(options->threads, PARTICLES, move_particle, swarm);
        g_qsort_with_data(swarm->particles, PARTICLES, sizeof(Particle), fittest_first, NULL);
        memcpy(leader, swarm->particles[0].best, n_rows);
    }
    for (unsigned i = 0; i < PARTICLES; i++) {
        for (size_t row = 0; i < BEST_PARTICLES && row < n_rows; row++)
            votes[row] += swarm->particles[i].best[row];
        g_free(swarm->particles[i].chosen);
        g_free(swarm->particles[i].best);
        g_free(swarm->particles[i].speeds);
    }
    for (unsigned i = 0; i < FOLDS; i++)
        pt_dataset_free(swarm->tests[i]);
}

PtDataset *pt_sso(const PtDataset *data, size_t n_real, uint32_t label, size_t size, const PtResampleOptions *options)
{
    g_autoptr(PtClassRows) classes = pt_class_rows_new(data);
    size_t count = pt_class_size(classes, label);
    if (size >= count)
        return pt_dataset_subset(data, NULL, data->n_rows);

    g_autoptr(PtDataset) binary = pt_dataset_against_rest(data, label);
    g_autoptr(PtFolds) folds = pt_folds_stratified(binary->labels, data->n_rows, 2, FOLDS, options->seed, NULL);
    g_autofree uint32_t *votes = g_new0(uint32_t, data->n_rows);
    if (folds) {
        Swarm swarm = {binary, folds, .bias = logf((float)size / (float)(count - size))};
        fly(&swarm, n_real, options, votes);
    }

    PtRandom random = pt_random(options->seed, 1);
    const uint32_t *members = pt_class_members(classes, label);
    g_autofree PtKeyed *order = g_new(PtKeyed, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (PtKeyed){votes[members[i]] << 24 | pt_random_below(&random, 1U << 24), members[i]};
    pt_sort_keyed(order, count);
    g_autofree bool *kept = all_rows(data->n_rows);
    for (size_t i = 0; i < count - size; i++)
        kept[order[i].payload] = false;
    return pt_dataset_keep(data, kept);
}
