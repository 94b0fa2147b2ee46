/* A project's own model of one triage question, with its backtest. */
#pragma once

#include "base/output.h"
#include "defects/signals.h"
#include "learn/calibration.h"

/* On the newest fifth of the answered reports, by a model that knew only what was known before them. */
typedef struct {
    uint32_t reports, positives;
    double auc, precision;           /* precision among the tenth that it rates highest */
    double text_auc, text_precision; /* of plain TF-IDF and logistic regression; NAN unless asked for */
} PtBacktest;

typedef struct {
    PtQuestion question;
    PtBacktest backtest;
    PtClassifier *model; /* NULL if the backtest is too weak to tell anything */
    PtClassifier *trees; /* or NULL; over the signals that are not words */
    PtCalibration *calibration;
} PtTriage;

PtTriage *pt_triage_fit(PtQuestion question, const PtCase *cases, size_t count, const PtDefectIndex *baseline_index,
                        GError **error);
void pt_triage_free(PtTriage *triage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtTriage, pt_triage_free)

/* NAN if it cannot tell. `reasons` gets a JSON array of the signals that raise the probability most. */
double pt_triage_predict(const PtTriage *triage, const PtCase *report, json_t **reasons);

void pt_triage_save(const PtTriage *triage, GByteArray *out);
/* NULL for bad input. */
PtTriage *pt_triage_load(PtQuestion question, PtReader *in);
