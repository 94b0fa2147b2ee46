/* What a predictor said of each run, and how good that was. */
#pragma once

#include "learn/metrics.h"
#include "logs/study/content_model.h"

typedef struct {
    float at[PT_MEASURES][PT_CHECKPOINTS]; /* its probability of failure */
    float peak;                            /* the highest of all */
    float early_peak;                      /* the highest with at least PT_EARLY_LINES to come */
} PtForecast;

/* Both return one per run, owned by the caller. `*busy` grows by the seconds that all threads took. */
PtForecast *pt_forecasts_of_model(const PtContentModel *model, PtStudyRuns runs, const PtCheckpoints *checkpoints,
                                  unsigned threads, double *busy);
/* 1 from its alert on, else 0. */
PtForecast *pt_forecasts_of_alerter(PtAlerter alerter, PtStudyRuns runs, const PtCheckpoints *checkpoints);

typedef struct {
    PtStudyRuns runs;
    const PtCheckpoints *checkpoints;
    const PtForecast *forecasts;
    float cut;       /* at a checkpoint, it predicts failure from this probability up */
    float threshold; /* it alerts above this one */
} PtForecasts;

/* Sets `cut` to the best for MCC on these runs, and `threshold` so that `false_alarms` of the passing ones alert. */
void pt_forecasts_tune(PtForecasts *forecasts, double false_alarms);

/* Only runs that are still going count. A figure is NAN without the runs that it needs. */
typedef struct {
    size_t passing, failing;
    double mcc, accuracy, passing_accuracy, failing_accuracy;
} PtCheckpointScore;

PtCheckpointScore pt_score_checkpoint(const PtForecasts *forecasts, PtMeasure measure, int checkpoint);
/* Over the checkpoints by lines that have both outcomes; 0 if none has. */
double pt_score_mean_mcc(const PtForecasts *forecasts);

/* Whether a run's alert counts: any on a passing run, and only an early one on a failing run. */
static inline bool pt_forecast_alerts(const PtForecast *forecast, bool failed, float threshold)
{
    return (failed ? forecast->early_peak : forecast->peak) > threshold;
}

typedef struct {
    size_t caught, false_alarms;
    double early_mcc;
} PtAlertScore;

PtAlertScore pt_score_alerts(const PtForecasts *forecasts);

/* The first less the second, on the same runs. */
typedef struct {
    PtInterval early_mcc;
    PtInterval accuracy;         /* a run's share of right calls at its checkpoints by lines */
    double warping[PT_MEASURES]; /* between the two curves of MCC */
} PtDifference;

PtDifference pt_score_difference(const PtForecasts *first, const PtForecasts *second, uint64_t seed);

/* Dynamic time warping: the least sum of absolute differences along a monotone path. NAN if a curve is empty. */
double pt_warping_distance(const double *first, size_t first_count, const double *second, size_t second_count);

/* The place after which stopping every failing run saves under a tenth of what those runs take; NAN with no clock. */
double pt_last_worthwhile(PtStudyRuns runs, PtMeasure measure);
