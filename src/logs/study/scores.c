#include "logs/study/scores.h"

#include "base/compare.h"
#include "base/parallel.h"

#define BOOTSTRAP_ROUNDS 2000
#define WORTHWHILE_SHARE 0.1

typedef struct {
    PtStudyRuns runs;
    const PtCheckpoints *checkpoints;
    PtForecast *forecasts;
    struct Worker {
        PtContentStream *stream;
        int64_t microseconds;
    } * workers;
} Forecasting;

static bool is_early(const PtStudyRun *run, double line)
{
    return run->length[PT_BY_LINES] - line >= PT_EARLY_LINES;
}

static void forecast_run(size_t index, unsigned worker, void *data)
{
    const Forecasting *forecasting = data;
    const PtStudyRun *run = &forecasting->runs.items[index];
    PtForecast *forecast = &forecasting->forecasts[index];
    PtContentStream *stream = forecasting->workers[worker].stream;
    int64_t start = g_get_monotonic_time();
    pt_content_stream_reset(stream);
    int next[PT_MEASURES] = {0};
    float probability = 0;
    for (guint n = 0; n <= run->lines->len; n++) {
        const PtStudyLine *place = n < run->lines->len ? pt_study_place(run, n) : NULL;
        for (int m = 0; m < PT_MEASURES; m++)
            while (next[m] < PT_CHECKPOINTS && (!place || place->at[m] > forecasting->checkpoints->at[m][next[m]]))
                forecast->at[m][next[m]++] = probability;
        if (!place)
            break;
        PtLine line = pt_study_line(run, n);
        probability = pt_content_stream_add(stream, &line);
        forecast->peak = MAX(forecast->peak, probability);
        if (is_early(run, place->at[PT_BY_LINES]))
            forecast->early_peak = forecast->peak;
    }
    forecasting->workers[worker].microseconds += g_get_monotonic_time() - start;
}

PtForecast *pt_forecasts_of_model(const PtContentModel *model, PtStudyRuns runs, const PtCheckpoints *checkpoints,
                                  unsigned threads, double *busy)
{
    threads = pt_thread_count(threads);
    g_autofree struct Worker *workers = g_new0(struct Worker, threads);
    for (unsigned i = 0; i < threads; i++)
        workers[i].stream = pt_content_stream_new(model);
    Forecasting forecasting = {runs, checkpoints, g_new0(PtForecast, runs.count), workers};
    pt_parallel_for(threads, runs.count, forecast_run, &forecasting);
    for (unsigned i = 0; i < threads; i++) {
        *busy += (double)workers[i].microseconds / G_USEC_PER_SEC;
        pt_content_stream_free(workers[i].stream);
    }
    return forecasting.forecasts;
}

PtForecast *pt_forecasts_of_alerter(PtAlerter alerter, PtStudyRuns runs, const PtCheckpoints *checkpoints)
{
    PtForecast *forecasts = g_new0(PtForecast, runs.count);
    for (size_t i = 0; i < runs.count; i++) {
        PtMoment alert = runs.items[i].replayed->alerts[alerter];
        if (!alert.raised)
            continue;
        forecasts[i].peak = 1;
        forecasts[i].early_peak = is_early(&runs.items[i], (double)alert.line);
        for (int k = 0; k < PT_CHECKPOINTS; k++) {
            forecasts[i].at[PT_BY_LINES][k] = (double)alert.line <= checkpoints->at[PT_BY_LINES][k];
            forecasts[i].at[PT_BY_SECONDS][k] = alert.seconds <= checkpoints->at[PT_BY_SECONDS][k];
        }
    }
    return forecasts;
}

static bool is_going(const PtForecasts *forecasts, size_t run, PtMeasure measure, int checkpoint)
{
    return forecasts->runs.items[run].length[measure] > forecasts->checkpoints->at[measure][checkpoint];
}

static float best_cut(const PtForecasts *forecasts)
{
    size_t count = 0;
    g_autofree float *scores = g_new(float, forecasts->runs.count *PT_CHECKPOINTS);
    g_autofree uint32_t *labels = g_new(uint32_t, forecasts->runs.count * PT_CHECKPOINTS);
    for (size_t i = 0; i < forecasts->runs.count; i++)
        for (int k = 0; k < PT_CHECKPOINTS && is_going(forecasts, i, PT_BY_LINES, k); k++) {
            scores[count] = forecasts->forecasts[i].at[PT_BY_LINES][k];
            labels[count++] = forecasts->runs.items[i].failed;
        }
    g_autoptr(PtCurve) curve = pt_curve_new((PtScored){scores, labels, NULL, count});
    float best = pt_curve_best_mcc(curve).threshold;
    /* Halfway to the next lower score, so that a slightly weaker case later is still called. */
    for (size_t i = 1; i + 1 < curve->count; i++)
        if (curve->points[i].threshold == best)
            return fmaxf((best + curve->points[i + 1].threshold) / 2, nextafterf(curve->points[i + 1].threshold, 1));
    return 0.5F;
}

void pt_forecasts_tune(PtForecasts *forecasts, double false_alarms)
{
    forecasts->cut = best_cut(forecasts);
    g_autoptr(GArray) peaks = g_array_new(FALSE, FALSE, sizeof(float));
    for (size_t i = 0; i < forecasts->runs.count; i++)
        if (!forecasts->runs.items[i].failed)
            g_array_append_val(peaks, forecasts->forecasts[i].peak);
    g_array_sort(peaks, pt_compare_floats_falling);
    guint allowed = (guint)(false_alarms * peaks->len);
    float passing = allowed < peaks->len ? g_array_index(peaks, float, allowed) : 0;
    /* The next passing run may well top a few dozen earlier ones, so leave it room. */
    forecasts->threshold = fmaxf(0.5F, passing + (1 - passing) / 4);
}

static double share(size_t part, size_t whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

static double mcc_of(size_t counts[2][2])
{
    return pt_mcc((double)counts[1][1], (double)counts[0][1], (double)counts[1][0], (double)counts[0][0]);
}

PtCheckpointScore pt_score_checkpoint(const PtForecasts *forecasts, PtMeasure measure, int checkpoint)
{
    size_t counts[2][2] = {0}; /* [failed][predicted] */
    for (size_t i = 0; i < forecasts->runs.count; i++)
        if (is_going(forecasts, i, measure, checkpoint))
            counts[forecasts->runs.items[i].failed]
                  [forecasts->forecasts[i].at[measure][checkpoint] >= forecasts->cut]++;
    size_t passing = counts[0][0] + counts[0][1], failing = counts[1][0] + counts[1][1];
    return (PtCheckpointScore){passing,
                               failing,
                               passing && failing ? mcc_of(counts) : NAN,
                               share(counts[0][0] + counts[1][1], passing + failing),
                               share(counts[0][0], passing),
                               share(counts[1][1], failing)};
}

static size_t mcc_curve(const PtForecasts *forecasts, PtMeasure measure, double *curve)
{
    size_t count = 0;
    for (int k = 0; k < PT_CHECKPOINTS; k++) {
        curve[count] = pt_score_checkpoint(forecasts, measure, k).mcc;
        count += !isnan(curve[count]);
    }
    return count;
}

double pt_score_mean_mcc(const PtForecasts *forecasts)
{
    double curve[PT_CHECKPOINTS], sum = 0;
    size_t count = mcc_curve(forecasts, PT_BY_LINES, curve);
    for (size_t k = 0; k < count; k++)
        sum += curve[k];
    return pt_ratio(sum, (double)count);
}

static bool alerts_on(const PtForecasts *forecasts, size_t run)
{
    return pt_forecast_alerts(&forecasts->forecasts[run], forecasts->runs.items[run].failed, forecasts->threshold);
}

PtAlertScore pt_score_alerts(const PtForecasts *forecasts)
{
    size_t counts[2][2] = {0};
    for (size_t i = 0; i < forecasts->runs.count; i++)
        counts[forecasts->runs.items[i].failed][alerts_on(forecasts, i)]++;
    return (PtAlertScore){counts[1][1], counts[0][1], mcc_of(counts)};
}

static double alerts_mcc(PtScored scored)
{
    double counts[2][2] = {0};
    for (size_t i = 0; i < scored.count; i++)
        counts[scored.labels[i]][scored.scores[i] > 0] += pt_scored_weight(scored, i);
    return pt_mcc(counts[1][1], counts[0][1], counts[1][0], counts[0][0]);
}

static double run_accuracy(const PtForecasts *forecasts, size_t run)
{
    size_t right = 0;
    int k = 0;
    for (; k < PT_CHECKPOINTS && is_going(forecasts, run, PT_BY_LINES, k); k++)
        right += (forecasts->forecasts[run].at[PT_BY_LINES][k] >= forecasts->cut) == forecasts->runs.items[run].failed;
    return share(right, (size_t)k);
}

PtDifference pt_score_difference(const PtForecasts *first, const PtForecasts *second, uint64_t seed)
{
    size_t count = first->runs.count, going = 0;
    g_autofree float *alerts = g_new(float, 2 * count);
    g_autofree uint32_t *labels = g_new(uint32_t, count);
    g_autofree double *accuracies = g_new(double, 2 * count);
    for (size_t i = 0; i < count; i++) {
        labels[i] = first->runs.items[i].failed;
        alerts[i] = alerts_on(first, i);
        alerts[count + i] = alerts_on(second, i);
        accuracies[going] = run_accuracy(first, i);
        accuracies[count + going] = run_accuracy(second, i);
        going += !isnan(accuracies[going]);
    }
    PtScored scored = {alerts, labels, NULL, count};
    PtDifference difference = {
        .early_mcc = pt_paired_bootstrap(alerts_mcc, scored, alerts + count, BOOTSTRAP_ROUNDS, seed),
        .accuracy = going ? pt_paired_interval(accuracies, accuracies + count, going, 0) : (PtInterval){NAN, NAN, NAN},
    };
    for (int measure = 0; measure < PT_MEASURES; measure++) {
        double a[PT_CHECKPOINTS], b[PT_CHECKPOINTS];
        size_t a_count = mcc_curve(first, measure, a), b_count = mcc_curve(second, measure, b);
        difference.warping[measure] = pt_warping_distance(a, a_count, b, b_count);
    }
    return difference;
}

double pt_warping_distance(const double *first, size_t first_count, const double *second, size_t second_count)
{
    if (!first_count || !second_count)
        return NAN;
    g_autofree double *row = g_new(double, second_count + 1);
    for (size_t j = 0; j <= second_count; j++)
        row[j] = INFINITY;
    for (size_t i = 0; i < first_count; i++) {
        double diagonal = i ? INFINITY : 0;
        for (size_t j = 1; j <= second_count; j++) {
            double above = row[j];
            row[j] = fabs(first[i] - second[j - 1]) + fmin(diagonal, fmin(above, row[j - 1]));
            diagonal = above;
        }
    }
    return row[second_count];
}

static double saved_from(PtStudyRuns runs, PtMeasure measure, double place)
{
    double saved = 0;
    for (size_t i = 0; i < runs.count; i++)
        if (runs.items[i].failed && runs.items[i].length[measure] > place)
            saved += runs.items[i].length[measure] - place;
    return saved;
}

double pt_last_worthwhile(PtStudyRuns runs, PtMeasure measure)
{
    double whole = saved_from(runs, measure, 0), low = 0, high = whole;
    for (int halving = 0; halving < 60; halving++) {
        double middle = (low + high) / 2;
        *(saved_from(runs, measure, middle) > WORTHWHILE_SHARE * whole ? &low : &high) = middle;
    }
    return whole > 0 ? low : NAN;
}
