/* Online Newton steps (Hazan, Agarwal and Kale, 2007) on a pairwise logistic loss.
 *
 * APFDc is the chance that a random failure comes before a random moment of the build's time, so each pair of a failing
 * test and any other weighs the first's share of the failures times the second's share of the time. The best score
 * under that loss is the logarithm of failures per second, which is the best order by Smith's rule. Each build's loss
 * is replaced by its quadratic form near the weights of the day; a sum of those is solved exactly. */
#include "suites/order/lessons.h"

#include "learn/learner.h"

enum {
    FEATURES = PT_TEST_FEATURE_COUNT
};

static const float FADE = 0.995F;
/* The quadratic form of a sure prediction would otherwise be flat, and send the weights far away. */
static const float MIN_CURVATURE = 0.05F;

void pt_sample_score(const PtBuildSample *sample, const PtWeights *weights, float *scores)
{
    for (uint32_t row = 0; row < sample->count; row++)
        scores[row] = pt_weights_score(weights, sample->features[row], FEATURES);
}

double pt_sample_apfdc(const PtBuildSample *sample, const float *scores)
{
    double ahead = 0;
    for (uint32_t i = 0; i < sample->count; i++)
        for (uint32_t j = 0; j < sample->count && sample->failure[i] > 0; j++)
            ahead += (double)(sample->failure[i] * sample->time[j]) *
                     (1 + (scores[i] > scores[j]) - (scores[i] < scores[j])) / 2;
    return ahead;
}

static inline void add_scaled(float *restrict to, const float *restrict from, float scale, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        to[i] += scale * from[i];
}

static void fade(PtLessons *lessons, unsigned count)
{
    for (unsigned a = 0; a < count; a++) {
        for (unsigned b = 0; b < count; b++)
            lessons->curvature[a][b] *= FADE;
        lessons->pull[a] *= FADE;
    }
    lessons->builds = lessons->builds * FADE + 1;
}

void pt_lessons_add_order(PtLessons *lessons, const PtBuildSample *sample, const PtWeights *around)
{
    float scores[PT_SAMPLE_ROWS];
    pt_sample_score(sample, around, scores);
    fade(lessons, FEATURES);
    /* Summing each row's differences first takes one outer product per row, not one per pair. */
    float differences[PT_SAMPLE_ROWS][FEATURES] = {0};
    for (uint32_t i = 0; i < sample->count; i++) {
        for (uint32_t j = 0; j < sample->count && sample->failure[i] > 0; j++) {
            float weight = sample->failure[i] * sample->time[j];
            float margin = scores[i] - scores[j];
            float wrong = pt_sigmoid(-margin);
            float curvature = weight * MAX(wrong * (1 - wrong), MIN_CURVATURE);
            float difference[FEATURES];
            for (unsigned a = 0; a < FEATURES; a++)
                difference[a] = sample->features[i][a] - sample->features[j][a];
            add_scaled(lessons->pull, difference, curvature * margin + weight * wrong, FEATURES);
            add_scaled(differences[i], difference, curvature, FEATURES);
            add_scaled(differences[j], difference, -curvature, FEATURES);
        }
    }
    for (unsigned a = 0; a < FEATURES; a++)
        for (uint32_t row = 1; row < sample->count; row++) {
            float centred = sample->features[row][a] - sample->features[0][a];
            if (centred != 0)
                add_scaled(lessons->curvature[a], differences[row], centred, FEATURES);
        }
}

void pt_lessons_add_outcome(PtLessons *lessons, const float *build_features, bool failed, const PtWeights *around)
{
    float margin = pt_weights_score(around, build_features, PT_BUILD_FEATURE_COUNT);
    float probability = pt_sigmoid(margin);
    float curvature = MAX(probability * (1 - probability), MIN_CURVATURE);
    fade(lessons, PT_BUILD_FEATURE_COUNT);
    add_scaled(lessons->pull, build_features, curvature * margin + (float)failed - probability, PT_BUILD_FEATURE_COUNT);
    for (unsigned a = 0; a < PT_BUILD_FEATURE_COUNT; a++)
        add_scaled(lessons->curvature[a], build_features, curvature * build_features[a], PT_BUILD_FEATURE_COUNT);
}

void pt_lessons_merge(PtLessons *lessons, const PtLessons *other, float scale)
{
    for (unsigned a = 0; a < FEATURES; a++)
        add_scaled(lessons->curvature[a], other->curvature[a], scale, FEATURES);
    add_scaled(lessons->pull, other->pull, scale, FEATURES);
    lessons->builds += scale * other->builds;
}

/* Gaussian elimination, which needs no pivoting on a positive definite matrix. */
PtWeights pt_lessons_solve(const PtLessons *lessons, unsigned count, const PtWeights *prior, float stiffness)
{
    PtLessons system = *lessons;
    for (unsigned a = 0; a < count; a++) {
        system.curvature[a][a] += stiffness;
        system.pull[a] += stiffness * prior->of[a];
    }
    for (unsigned a = 0; a < count; a++) {
        if (!(system.curvature[a][a] > 0))
            return *prior;
        for (unsigned b = a + 1; b < count; b++) {
            float factor = -system.curvature[a][b] / system.curvature[a][a];
            add_scaled(&system.curvature[b][b], &system.curvature[a][b], factor, count - b);
            system.pull[b] += factor * system.pull[a];
        }
    }
    PtWeights weights = {0};
    for (unsigned a = count; a-- > 0;)
        weights.of[a] =
            (system.pull[a] - pt_weights_score(&weights, system.curvature[a], count)) / system.curvature[a][a];
    return weights;
}
