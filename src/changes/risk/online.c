/* Oversampling and undersampling online bagging (Wang, Minku and Yao, 2015) and oversampling rate boosting (Cabral,
 * Minku, Shihab and Mujahid, 2019). Each member of the ensemble learns from an example a Poisson number of times, whose
 * mean follows the decayed class sizes; ORB raises it further for the class that recent predictions neglect.
 *
 * Members are logistic models trained by AdaGrad, where the papers use Hoeffding trees, and they start from the
 * stream's prior. ORB's filter for repeated noisy examples is left out. */
#include "changes/risk/online.h"

#include "learn/random.h"
#include "learn/sort.h"

enum {
    MEMBERS = 20,
    RECENT = 100, /* predictions in ORB's moving average */
};

#define DECAY 0.99
#define ORB_CURVE 1.5
#define ORB_CLEAN_BOOST 10.0
#define ORB_DEFECT_BOOST 12.0
#define MAX_RATE 30.0
#define STEP 0.05F
#define BIAS_STEP 0.3F

typedef struct {
    const PtChangeStream *stream;
    PtRiskLearner learner;
    PtRandom random;
    uint32_t width;           /* the features, then 1 for the bias */
    float *weights, *squares; /* MEMBERS x width; summed squared gradients */
    double *means, *spreads;  /* per feature: Welford's running figures */
    float *scaled;
    uint32_t n_seen;
    double class_sizes[2];
    bool flags[RECENT];
    unsigned n_flagged;
} Ensemble;

static double compress(float value)
{
    return isnan(value) ? 0 : pt_signed_log(value);
}

static void observe(Ensemble *ensemble, PtRow row)
{
    ensemble->n_seen++;
    for (uint32_t i = 0; i < row.count; i++) {
        double value = compress(row.values[i]);
        double gap = value - ensemble->means[i];
        ensemble->means[i] += gap / ensemble->n_seen;
        ensemble->spreads[i] += gap * (value - ensemble->means[i]);
    }
}

static void scale(Ensemble *ensemble, PtRow row)
{
    for (uint32_t i = 0; i < row.count; i++) {
        double score =
            (compress(row.values[i]) - ensemble->means[i]) / sqrt(ensemble->spreads[i] / ensemble->n_seen + 1e-6);
        ensemble->scaled[i] = (float)CLAMP(score, -4, 4);
    }
    ensemble->scaled[row.count] = 1;
}

static float member_margin(const Ensemble *ensemble, unsigned member, float prior)
{
    const float *weights = ensemble->weights + (size_t)member * ensemble->width;
    for (uint32_t i = 0; i < ensemble->width; i++)
        prior += weights[i] * ensemble->scaled[i];
    return prior;
}

static double boost(const Ensemble *ensemble, bool defect)
{
    const double aim = PT_FLAGGED_SHARE;
    double flagged = (double)ensemble->n_flagged / MIN(ensemble->n_seen, RECENT);
    if (!defect && flagged > aim)
        return 1 +
               ORB_CLEAN_BOOST * (pow(ORB_CURVE, flagged) - pow(ORB_CURVE, aim)) / (ORB_CURVE - pow(ORB_CURVE, aim));
    if (defect && flagged < aim)
        return 1 + ORB_DEFECT_BOOST * (pow(ORB_CURVE, aim - flagged) - 1) / (pow(ORB_CURVE, aim) - 1);
    return 1;
}

static unsigned poisson(PtRandom *random, double mean)
{
    double left = pt_random_uniform(random);
    double chance = exp(-mean);
    unsigned count = 0;
    while (left > chance && chance > 0) {
        left -= chance;
        chance *= mean / ++count;
    }
    return count;
}

static void learn(Ensemble *ensemble, uint32_t position, bool defect)
{
    double *sizes = ensemble->class_sizes;
    sizes[defect] = DECAY * sizes[defect] + (1 - DECAY);
    sizes[!defect] *= DECAY;
    double ratio = sizes[!defect] / sizes[defect];
    double rate = ensemble->learner == PT_RISK_LEARNER_UOB ? MIN(ratio, 1) : CLAMP(ratio, 1, MAX_RATE);
    float factor = ensemble->learner == PT_RISK_LEARNER_ORB ? (float)boost(ensemble, defect) : 1;
    scale(ensemble, pt_stream_row(ensemble->stream, position));
    for (unsigned member = 0; member < MEMBERS; member++) {
        float times = factor * (float)poisson(&ensemble->random, rate);
        if (times == 0)
            continue;
        float miss =
            (float)defect - pt_sigmoid(member_margin(ensemble, member, ensemble->stream->changes[position].prior));
        float *weights = ensemble->weights + (size_t)member * ensemble->width;
        float *squares = ensemble->squares + (size_t)member * ensemble->width;
        for (uint32_t i = 0; i < ensemble->width; i++) {
            float gradient = times * miss * ensemble->scaled[i];
            squares[i] += gradient * gradient;
            weights[i] += (i + 1 == ensemble->width ? BIAS_STEP : STEP) * gradient / sqrtf(squares[i] + 1);
        }
    }
}

static float predict(Ensemble *ensemble, uint32_t position)
{
    PtRow row = pt_stream_row(ensemble->stream, position);
    observe(ensemble, row);
    scale(ensemble, row);
    float margin = 0;
    for (unsigned member = 0; member < MEMBERS; member++)
        margin += member_margin(ensemble, member, ensemble->stream->changes[position].prior) / MEMBERS;
    bool *flag = &ensemble->flags[position % RECENT];
    ensemble->n_flagged += (unsigned)(margin > 0) - (unsigned)*flag;
    *flag = margin > 0;
    return margin;
}

void pt_online_margins(const PtChangeStream *stream, const PtRiskRecipe *recipe, float *margins)
{
    size_t width = stream->n_features + 1;
    g_autofree float *floats = g_new0(float, (2 * MEMBERS + 1) * width);
    g_autofree double *doubles = g_new0(double, 2 * width);
    Ensemble ensemble = {.stream = stream,
                         .learner = recipe->learner,
                         .random = pt_random(recipe->seed, 0),
                         .width = (uint32_t)width,
                         .scaled = floats,
                         .weights = floats + width,
                         .squares = floats + (MEMBERS + 1) * width,
                         .means = doubles,
                         .spreads = doubles + width,
                         .class_sizes = {0.5, 0.5}};
    g_autofree PtKeyed *blames = g_new(PtKeyed, stream->count + 1);
    for (uint32_t i = 0; i < stream->count; i++)
        blames[i] = (PtKeyed){stream->changes[i].blamed_from, i};
    pt_sort_keyed(blames, stream->count);
    const PtKeyed *blame = blames;
    uint32_t waiting = 0;
    for (uint32_t now = 0; now < stream->count; now++) {
        /* A change that was learnt as clean comes again, as a defect, when a fix blames it. */
        for (; blame->key <= now; blame++)
            learn(&ensemble, blame->payload, true);
        for (; waiting < now && stream->changes[waiting].time + recipe->wait <= stream->changes[now].time; waiting++)
            if (stream->changes[waiting].blamed_from > now)
                learn(&ensemble, waiting, false);
        margins[now] = predict(&ensemble, now);
    }
}
