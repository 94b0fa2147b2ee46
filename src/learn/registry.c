#include "learn/learner.h"

#include "base/named.h"

static const PtLearner *const learners[] = {
    &pt_learner_blend,       &pt_learner_boosting,       &pt_learner_forest,
    &pt_learner_tree,        &pt_learner_logistic,       &pt_learner_linear_svm,
    &pt_learner_perceptron,  &pt_learner_rbf_svm,        &pt_learner_poly_svm,
    &pt_learner_gaussian_nb, &pt_learner_multinomial_nb, &pt_learner_knn,
    &pt_learner_mlp,         &pt_learner_vote,           NULL,
};

const PtLearner *const *pt_learners(void)
{
    return learners;
}

const PtLearner *pt_learner_of_stored(const char *name)
{
    return g_str_equal(name, pt_learner_subspace.name) ? &pt_learner_subspace : pt_learner_find(name, NULL);
}

const PtLearner *pt_learner_find(const char *name, GError **error)
{
    return pt_named_find((PtNamedList)learners, "learner", name, error);
}
