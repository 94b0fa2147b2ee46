/* Learning for a target with few labelled rows, helped by source rows from somewhere like it.
 *
 *     PtFitOptions options = {.params = "trees=200", .seed = 1};
 *     g_autoptr(PtClassifier) model = pt_transfer_fit(&pt_transfer_transboost, NULL, source, target, &options, error);
 *
 * The result is an ordinary classifier of target rows, which saves and loads as any other. */
#pragma once

#include "learn/learner.h"

/* What a method is given. Neither set is empty, and every row has weight. */
typedef struct {
    const PtDataset *source, *target;
    const PtDataset *both; /* the source's rows, then the target's */
    const PtLearner *learner;
    PtFitOptions options; /* its `params` are the learner's alone */
    PtParams params;      /* the method's own, if it has any */
} PtTransferTask;

/* One constant instance per method. */
typedef struct {
    const char *name;
    const char *summary;
    const PtParamSpec *params;  /* its own settings, or NULL */
    const PtLearner *learner;   /* what it trains unless told otherwise */
    const char *learner_params; /* its own defaults for that learner, or NULL */
    bool any_learner;           /* it only prepares rows, for any learner and any number of classes */
    PtClassifier *(*fit)(const PtTransferTask *task, GError **error);
} PtTransfer;

/* These give a PtEnsemble (learn/ensemble.h). SER and STRUT take pt_learner_tree as well as pt_learner_forest. */
extern const PtTransfer pt_transfer_transboost, pt_transfer_tradaboost, pt_transfer_ser, pt_transfer_strut;
/* These train any learner, boosting by default. Only `subspace` and `coral` need the optional matrix libraries. */
extern const PtTransfer pt_transfer_subspace, pt_transfer_coral, pt_transfer_nn_weighting, pt_transfer_kmm;
/* The baseline: source and target rows together, as they are. */
extern const PtTransfer pt_transfer_pool;

/* NULL-terminated. */
const PtTransfer *const *pt_transfers(void);
const PtTransfer *pt_transfer_find(const char *name, GError **error);

/* Whether the method can train this learner. */
bool pt_transfer_takes(const PtTransfer *method, const PtLearner *learner);

/* Returns the learner's settings, with the method's defaults for them, and then the method's own. Owned by the caller.
 * It fails if the method cannot train that learner. */
PtParamSpec *pt_transfer_settings(const PtTransfer *method, const PtLearner *learner, GError **error);

/* `learner` is NULL for the method's own. `options->params` holds the method's settings and the learner's together;
 * of the other options, `seed`, `threads`, `monotone` and `progress` count. Row weights count in both sets, and either
 * may lack a class. If one set has no rows, the learner is simply fitted to the other. */
PtClassifier *pt_transfer_fit(const PtTransfer *method, const PtLearner *learner, const PtDataset *source,
                              const PtDataset *target, const PtFitOptions *options, GError **error);
