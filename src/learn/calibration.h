/* Maps a score to a probability. Fit it on rows that the scoring model never saw. */
#pragma once

#include "base/bytes.h"
#include "learn/metrics.h"

typedef enum {
    PT_CALIBRATION_PLATT,       /* a sigmoid of the score, which is a margin */
    PT_CALIBRATION_PLATT_LOGIT, /* a sigmoid of the score's log-odds, when the score is itself a probability */
    PT_CALIBRATION_ISOTONIC,    /* any rising curve; needs about a thousand rows */
} PtCalibrationMethod;

typedef struct PtCalibration PtCalibration;

PtCalibration *pt_calibration_fit(PtCalibrationMethod method, PtScored scored);
void pt_calibration_free(PtCalibration *calibration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCalibration, pt_calibration_free)

/* A sigmoid that falls would turn the ranking around. This makes such a one barely rise, at the share of label 1. */
void pt_calibration_keep_rising(PtCalibration *calibration, double share);

float pt_calibration_apply(const PtCalibration *calibration, float score);

void pt_calibration_save(const PtCalibration *calibration, GByteArray *out);
/* Gives NULL, and fails the reader, for bad input. */
PtCalibration *pt_calibration_load(PtReader *in);
