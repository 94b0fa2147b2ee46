#include "learn/learner.h"

#include "base/suggest.h"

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
    for (const PtLearner *const *learner = learners; *learner; learner++)
        if (g_ascii_strcasecmp((*learner)->name, name) == 0)
            return *learner;

    g_autoptr(GString) names = g_string_new(NULL);
    for (const PtLearner *const *learner = learners; *learner; learner++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*learner)->name);
    g_autofree char *hint = pt_suggest_choice(name, names->str);
    pt_error_set(error, PT_ERROR_USAGE, "there is no learner '%s'; choose from %s%s", name, names->str, hint);
    return NULL;
}
