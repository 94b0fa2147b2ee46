/* Voting: the weighted mean of the members' probabilities (soft), or of their choices (hard). */
#include "learn/learner.h"

#include <string.h>

typedef struct {
    bool hard;
    uint32_t n_classes, count;
    PtClassifier *members[PT_MAX_PARAMS];
    float weights[PT_MAX_PARAMS];
} Vote;

static void destroy(void *state)
{
    Vote *vote = state;
    for (uint32_t i = 0; i < vote->count; i++)
        pt_classifier_free(vote->members[i]);
    g_free(vote);
}

static unsigned count_members(const PtParams *params)
{
    unsigned count = 0;
    for (int i = 0; params->specs[i].name; i++)
        count += params->specs[i].member && params->values[i] > 0;
    return count;
}

static bool fit_member(Vote *vote, const char *name, const PtDataset *train, const PtFitOptions *options,
                       GError **error)
{
    g_autofree char *learner = g_strdelimit(g_strdup(name), "_", '-');
    g_autofree char *params = pt_params_of_member(options->params, name);
    PtFitOptions own = {params, options->seed + vote->count, options->threads, .validation = options->validation,
                        .monotone = options->monotone};
    vote->members[vote->count] = pt_classifier_fit(pt_learner_find(learner, NULL), train, &own, error);
    if (vote->members[vote->count++])
        return true;
    g_prefix_error(error, "%s: ", learner);
    return false;
}

static void *fit(const PtDataset *train, const PtParams *given, const PtFitOptions *options, GError **error)
{
    PtParams params = *given;
    if (count_members(&params) == 0)
        pt_params_parse(&params, "boosting=1 forest=1 logistic=1", NULL);
    Vote *vote = g_new0(Vote, 1);
    vote->hard = pt_params_get(&params, "voting") != 0;
    vote->n_classes = train->n_classes;
    for (int i = 0; params.specs[i].name; i++) {
        if (!params.specs[i].member || params.values[i] == 0)
            continue;
        vote->weights[vote->count] = (float)fmax(params.values[i], 1e-30);
        if (!fit_member(vote, params.specs[i].name, train, options, error)) {
            destroy(vote);
            return NULL;
        }
        pt_fit_report(options, (double)vote->count / count_members(&params));
    }
    return vote;
}

/* Moves the mean of the earlier members' ballots toward this member's. */
static void add_ballot(const Vote *vote, uint32_t member, const float *ballot, float *outputs)
{
    uint32_t width = pt_output_count(vote->n_classes), choice = 0;
    float total = 0;
    for (uint32_t i = 0; i <= member; i++)
        total += vote->weights[i];
    for (uint32_t i = 1; i < width; i++)
        choice = ballot[i] > ballot[choice] ? i : choice;
    for (uint32_t i = 0; i < width; i++) {
        float value = !vote->hard ? ballot[i] : (float)(width == 1 ? ballot[0] > 0.5F : i == choice);
        outputs[i] = member == 0 ? value : outputs[i] + (value - outputs[i]) * (vote->weights[member] / total);
    }
}

static void predict(const void *state, PtRow row, float *outputs)
{
    const Vote *vote = state;
    float ballot[PT_MAX_CLASSES];
    for (uint32_t member = 0; member < vote->count; member++) {
        pt_classifier_predict(vote->members[member], row, ballot);
        add_ballot(vote, member, ballot, outputs);
    }
}

static void predict_batch(const void *state, const PtDataset *data, unsigned threads, float *outputs)
{
    const Vote *vote = state;
    size_t width = pt_output_count(vote->n_classes);
    for (uint32_t member = 0; member < vote->count; member++) {
        g_autofree float *ballots = pt_classifier_predict_batch(vote->members[member], data, threads);
        for (size_t row = 0; row < data->n_rows; row++)
            add_ballot(vote, member, ballots + row * width, outputs + row * width);
    }
}

static void find_importances(const void *state, double *importances)
{
    const Vote *vote = state;
    for (uint32_t member = 0; member < vote->count; member++) {
        g_autofree double *shares = pt_classifier_importances(vote->members[member]);
        for (uint32_t feature = 0; feature < vote->members[member]->n_features; feature++)
            importances[feature] += vote->weights[member] * shares[feature];
    }
}

static void save(const void *state, GByteArray *out)
{
    const Vote *vote = state;
    pt_put_varint(out, vote->hard);
    pt_put_varint(out, vote->count);
    for (uint32_t member = 0; member < vote->count; member++) {
        pt_put_f32(out, vote->weights[member]);
        pt_classifier_save(vote->members[member], out);
    }
}

static bool load_member(Vote *vote, PtReader *in, uint32_t n_features)
{
    float weight = vote->weights[vote->count] = pt_get_f32(in);
    /* A vote within a vote could nest until the stack ran out. */
    PtReader ahead = *in;
    g_autofree char *name = pt_get_string(&ahead);
    if (pt_learner_find(name, NULL) == &pt_learner_vote)
        return false;
    const PtClassifier *member = vote->members[vote->count++] = pt_classifier_load(in, NULL);
    return member && member->n_features == n_features && member->n_classes == vote->n_classes && weight > 0 &&
           weight <= 1e6F;
}

static void *load(PtReader *in, uint32_t n_features, uint32_t n_classes)
{
    Vote *vote = g_new0(Vote, 1);
    vote->hard = pt_get_index(in, 2);
    vote->n_classes = n_classes;
    uint32_t count = (uint32_t)pt_get_index(in, PT_MAX_PARAMS);
    bool sound = count > 0;
    while (sound && vote->count < count)
        sound = load_member(vote, in, n_features);
    if (sound)
        return vote;
    destroy(vote);
    return NULL;
}

static const char *const votings[] = {"soft", "hard", NULL};

#define MEMBER(name) name, "weight of this learner's vote", 0, 0, 1e6, .member = true

static const PtParamSpec vote_params[] = {
    {"voting", "average the members' probabilities, or count their choices", 0, 0, 1, .choice_names = votings},
    {MEMBER("blend")},
    {MEMBER("boosting")},
    {MEMBER("forest")},
    {MEMBER("tree")},
    {MEMBER("logistic")},
    {MEMBER("linear_svm")},
    {MEMBER("perceptron")},
    {MEMBER("rbf_svm")},
    {MEMBER("poly_svm")},
    {MEMBER("gaussian_nb")},
    {MEMBER("multinomial_nb")},
    {MEMBER("knn")},
    {MEMBER("mlp")},
    {0},
};

const PtLearner pt_learner_vote = {"vote",
                                   "hard or soft vote of other learners",
                                   vote_params,
                                   .multiclass = true,
                                   .fit = fit,
                                   .predict = predict,
                                   .predict_batch = predict_batch,
                                   .importances = find_importances,
                                   .save = save,
                                   .load = load,
                                   .free = destroy};
