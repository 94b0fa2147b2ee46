/* What all methods share: stacking the rows, dividing the settings, and one class against the rest. */
#include "learn/transfer/transfer.h"

#include "base/named.h"
#include "learn/random.h"

static PtClassifier *fit_pooled(const PtTransferTask *task, GError **error)
{
    return pt_classifier_fit(task->learner, task->both, &task->options, error);
}

const PtTransfer pt_transfer_pool = {"pool", "source and target rows together, as they are",
                                     .learner = &pt_learner_boosting, .any_learner = true, .fit = fit_pooled};

static const PtTransfer *const methods[] = {
    &pt_transfer_transboost,   &pt_transfer_tradaboost,
    &pt_transfer_subspace,     &pt_transfer_coral,
    &pt_transfer_nn_weighting, &pt_transfer_kmm,
    &pt_transfer_ser,          &pt_transfer_strut,
    &pt_transfer_pool,         NULL,
};

const PtTransfer *const *pt_transfers(void)
{
    return methods;
}

const PtTransfer *pt_transfer_find(const char *name, GError **error)
{
    return pt_named_find((PtNamedList)methods, "transfer method", name, error);
}

bool pt_transfer_takes(const PtTransfer *method, const PtLearner *learner)
{
    return method->any_learner || learner == method->learner ||
           (method->learner == &pt_learner_forest && learner == &pt_learner_tree);
}

PtParamSpec *pt_transfer_settings(const PtTransfer *method, const PtLearner *learner, GError **error)
{
    if (!pt_transfer_takes(method, learner)) {
        pt_error_set(error, PT_ERROR_USAGE, "%s cannot train %s; it trains %s%s", method->name, learner->name,
                     method->learner->name, pt_transfer_takes(method, &pt_learner_tree) ? " or tree" : "");
        return NULL;
    }
    PtParams defaults = pt_params_defaults(learner->params);
    if (learner == method->learner)
        pt_params_parse(&defaults, method->learner_params, NULL);
    PtParamSpec *specs = g_new0(PtParamSpec, PT_MAX_PARAMS + 1), *spec = specs;
    for (size_t i = 0; learner->params[i].name; i++, spec++) {
        *spec = learner->params[i];
        /* The learner's search range was not made for such a default. */
        if (spec->fallback != defaults.values[i])
            spec->fallback = spec->search_min = spec->search_max = defaults.values[i];
    }
    for (const PtParamSpec *own = method->params; own && own->name; own++) {
        g_assert(spec < specs + PT_MAX_PARAMS);
        *spec++ = *own;
    }
    return specs;
}

/* Gives the method its own settings, and returns the rest: the learner's. */
static char *divide_settings(const PtTransfer *method, PtTransferTask *task, GError **error)
{
    g_autofree PtParamSpec *specs = pt_transfer_settings(method, task->learner, error);
    if (!specs)
        return NULL;
    PtParams all = pt_params_defaults(specs);
    if (!pt_params_parse(&all, task->options.params, error))
        return NULL;
    GString *rest = g_string_new(task->learner == method->learner ? method->learner_params : NULL);
    g_auto(GStrv) settings = pt_params_split(task->options.params);
    if (method->params)
        task->params = pt_params_defaults(method->params);
    for (char **setting = settings; *setting; setting++)
        if (!method->params || !pt_params_parse(&task->params, *setting, NULL))
            g_string_append_printf(rest, " %s", *setting);
    return g_string_free(rest, FALSE);
}

static PtClassifier *fit_stacked(const PtTransfer *method, PtTransferTask task, const PtDataset *both, size_t n_source,
                                 GError **error)
{
    g_autofree uint32_t *rows = pt_range_new(both->n_rows);
    g_autoptr(PtDataset) source = pt_dataset_subset(both, rows, n_source);
    g_autoptr(PtDataset) target = pt_dataset_subset(both, rows + n_source, both->n_rows - n_source);
    task.source = source;
    task.target = target;
    task.both = both;
    return method->fit(&task, error);
}

static PtClassifier *fit_against_rest(const PtTransfer *method, PtTransferTask task, const PtDataset *both,
                                      size_t n_source, GError **error)
{
    PtFitOptions options = task.options;
    task.options.progress = NULL;
    g_autoptr(PtClassifier) model = g_new(PtClassifier, 1);
    *model = (PtClassifier){task.learner, both->n_features, both->n_classes, both->n_classes,
                            g_new0(void *, both->n_classes)};
    for (uint32_t label = 0; label < both->n_classes; label++) {
        g_autoptr(PtDataset) binary = pt_dataset_against_rest(both, label);
        g_autoptr(PtClassifier) part = fit_stacked(method, task, binary, n_source, error);
        if (!part)
            return NULL;
        model->states[label] = g_steal_pointer(&part->states[0]);
        pt_fit_report(&options, (label + 1.0) / both->n_classes);
    }
    return g_steal_pointer(&model);
}

PtClassifier *pt_transfer_fit(const PtTransfer *method, const PtLearner *learner, const PtDataset *source,
                              const PtDataset *target, const PtFitOptions *options, GError **error)
{
    g_assert(source->n_features == target->n_features);
    PtTransferTask task = {
        .learner = learner ? learner : method->learner,
        .options = {options->params, options->seed, options->threads, .monotone = options->monotone,
                    .progress = options->progress, .progress_data = options->progress_data},
    };
    g_autofree char *learner_params = divide_settings(method, &task, error);
    if (!learner_params)
        return NULL;
    task.options.params = learner_params;

    g_autoptr(PtDataset) both = pt_dataset_new_like(target);
    pt_dataset_append(both, source);
    size_t n_source = both->n_rows;
    pt_dataset_append(both, target);
    if (!pt_learner_accepts_rows(both, error))
        return NULL;
    if (n_source == 0 || n_source == both->n_rows)
        return pt_classifier_fit(task.learner, both, &task.options, error);
    return (both->n_classes == 2 || method->any_learner ? fit_stacked : fit_against_rest)(method, task, both, n_source,
                                                                                          error);
}
