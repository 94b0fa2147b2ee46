/* All that turns a table's rows into decisions: encoder, resampler, learner, calibration and threshold.
 *
 *     PtTableRules rules = {.label = "bug"};
 *     g_autoptr(PtExamples) examples = pt_examples_load(path, &rules, error);
 *     g_autoptr(PtPipeline) model = pt_pipeline_fit(examples, pt_examples_rows(examples), &(PtRecipe){0}, error);
 *     g_autofree float *outputs = pt_pipeline_predict(model, other->table, pt_examples_rows(other), 0, error);
 *
 * Fitting and predicting only read their arguments, so several may run at once. */
#pragma once

#include "learn/calibration.h"
#include "learn/model_file.h"
#include "learn/resample.h"
#include "learn/tabular/drift.h"
#include "learn/tabular/encoder.h"
#include "learn/transfer/transfer.h"

#define PT_TABLE_MODEL_KIND "table"

typedef enum {
    PT_THRESHOLD_LIKELIEST, /* the likeliest class, unless the resampler moves the threshold */
    PT_THRESHOLD_FIXED,
    PT_THRESHOLD_BEST_F1,
    PT_THRESHOLD_BEST_MCC,
    PT_THRESHOLD_PRECISION,
    PT_THRESHOLD_RECALL,
} PtThresholdGoal;

typedef struct {
    PtThresholdGoal goal;
    double value; /* the threshold, precision or recall */
} PtThresholdRule;

/* Reads "0.3", "f1", "mcc", "precision=80%" or "recall=0.9". */
bool pt_threshold_parse(const char *text, PtThresholdRule *rule, GError **error);
/* The threshold that meets `rule` on these scores; infinite if none does. */
float pt_threshold_find(PtThresholdRule rule, PtScored scored);

/* All zeros is valid. */
typedef struct {
    const PtLearner *learner; /* NULL for pt_learner_blend, or for the transfer method's own */
    const char *params;
    const PtResampler *resampler; /* NULL for none */
    PtThresholdRule threshold;    /* two classes only; found on held-out rows */
    bool bare;                    /* one fit and no more: no calibration, tuned threshold or record for drift */
    bool spends_table;            /* the table is not read again, so its numbers are freed once encoded */
    uint64_t seed;
    unsigned threads;
    void (*progress)(double fraction, void *data);
    void *progress_data;
    const PtTransfer *transfer; /* how to learn from `sources`; NULL to leave them aside */
    const GPtrArray *sources;   /* from pt_sources_load */
    const double *horizon;      /* with times: only source rows from before this one count */
} PtRecipe;

/* How a trial model did on training rows that were held out from it. */
typedef struct {
    size_t n_rows; /* 0 if there were too few */
    double auc;    /* with many classes, the mean of each against the rest */
    bool newest;   /* they were the newest rows, and not random ones */
} PtTrialScore;

typedef struct {
    char *label;
    PtClasses *classes;
    GStrv derive;
    PtEncoder *encoder;
    PtClassifier *classifier;
    GPtrArray *calibrations; /* per output, a PtCalibration or NULL */
    float threshold;         /* two classes: class 1 from this probability up */
    bool balanced;           /* more classes: decide by pt_balanced_choice */
    double *shares;          /* of each class in the training rows */
    size_t n_rows;
    char *params, *resampler;
    char *transfer; /* the method's name, or NULL */
    size_t n_source_rows;
    PtTrialScore trial;
    GArray *spreads;       /* a PtSpread per input of the encoder, or none */
    PtClassifier *outline; /* a small tree that shows the training rows' main divisions, or NULL */
} PtPipeline;

/* Learns from `rows` of the table and from no others. They are taken to be oldest first. */
PtPipeline *pt_pipeline_fit(const PtExamples *examples, PtRowList rows, const PtRecipe *recipe, GError **error);
/* One with nothing in it. */
PtPipeline *pt_pipeline_new(void);
void pt_pipeline_free(PtPipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtPipeline, pt_pipeline_free)

/* Loads a table as the model needs it. Of `rules`, only `where`, `reading` and `threads` count, and `keep` names more
 * columns to load. With `labelled`, the labels are read if the table has them. The result borrows from `pipeline`. */
PtExamples *pt_pipeline_read(const PtPipeline *pipeline, PtTableReader *reader, const PtTableRules *rules,
                             bool labelled, GError **error);

/* Returns rows.count x pt_output_count() calibrated probabilities, owned by the caller. */
float *pt_pipeline_predict(const PtPipeline *pipeline, const PtTable *table, PtRowList rows, unsigned threads,
                           GError **error);
/* The same for rows that the pipeline's encoder made. */
float *pt_pipeline_predict_encoded(const PtPipeline *pipeline, const PtDataset *data, unsigned threads);
/* Calibrates the classifier's own outputs in place. */
void pt_pipeline_calibrate(const PtPipeline *pipeline, float *outputs, size_t n_rows);
/* The class for one row's outputs. */
uint32_t pt_pipeline_decide(const PtPipeline *pipeline, const float *outputs);

bool pt_pipeline_save(const PtPipeline *pipeline, const char *path, GError **error);
PtPipeline *pt_pipeline_load(const char *path, GError **error);
/* The same as sections of a model file of any kind. */
void pt_pipeline_write(const PtPipeline *pipeline, PtModelFile *file);
PtPipeline *pt_pipeline_from_file(const PtModelFile *file, GError **error);

/* The ROC AUC of `outputs`, as pt_pipeline_predict gives them: the mean over the classes that occur. NaN for one. */
double pt_outputs_auc(const float *outputs, const uint32_t *labels, size_t n_rows, uint32_t n_classes);

/* One class against the rest. Release it with pt_scored_clear. */
PtScored pt_outputs_of_class(const float *outputs, const uint32_t *labels, size_t n_rows, uint32_t n_classes,
                             uint32_t label);
void pt_scored_clear(PtScored *scored);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtScored, pt_scored_clear)

static inline float pt_outputs_probability(const float *outputs, uint32_t n_classes, uint32_t label)
{
    return n_classes > 2 ? outputs[label] : label ? *outputs : 1 - *outputs;
}
