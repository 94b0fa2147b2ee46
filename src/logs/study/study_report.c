#include "logs/study/study_report.h"

#define MOST_SHOWN (PT_BASELINE_COUNT + PT_FAMILY_COUNT)

static const char *const measure_names[PT_MEASURES] = {"lines", "seconds"};

typedef struct {
    const PtEntrant *items[MOST_SHOWN];
    size_t count;
} Shown;

static Shown shown_of(const PtStudy *study)
{
    Shown shown = {0};
    for (guint i = 0; i < study->entrants->len; i++) {
        const PtEntrant *entrant = study->entrants->pdata[i];
        bool first = true;
        for (size_t j = PT_BASELINE_COUNT; j < shown.count; j++)
            first &= shown.items[j]->recipe.family != entrant->recipe.family;
        if (first)
            shown.items[shown.count++] = entrant;
    }
    return shown;
}

static int measure_count(const PtStudy *study)
{
    return isnan(study->checkpoints.at[PT_BY_SECONDS][0]) ? 1 : PT_MEASURES;
}

static void write_entrant(const PtEntrant *entrant, PtOutput *output)
{
    PtAlertScore alerts = pt_score_alerts(&entrant->test);
    pt_output_text(output, entrant->name);
    pt_output_number(output, pt_score_mean_mcc(&entrant->search), 3);
    pt_output_number(output, pt_score_mean_mcc(&entrant->test), 3);
    pt_output_number(output, alerts.early_mcc, 3);
    pt_output_int(output, (int64_t)alerts.caught);
    pt_output_int(output, (int64_t)alerts.false_alarms);
    if (!entrant->model) {
        for (int cell = 0; cell < 6; cell++)
            pt_output_missing(output);
        return;
    }
    g_autofree char *params = pt_params_format(&entrant->recipe.params);
    pt_output_duration(output, entrant->training_seconds);
    pt_output_size(output, entrant->training_bytes);
    pt_output_size(output, entrant->model_bytes);
    pt_output_number(output, entrant->prediction_seconds * G_USEC_PER_SEC, 1);
    pt_output_int(output, entrant->model->every);
    pt_output_text(output, params);
}

void pt_study_write_summary(const PtStudy *study, PtOutput *output)
{
    const PtEntrant *best = study->entrants->pdata[PT_BASELINE_COUNT];
    pt_output_int(pt_output_field(output, "fit_runs"), (int64_t)study->fit.count);
    pt_output_int(pt_output_field(output, "search_runs"), (int64_t)study->search.count);
    pt_output_int(pt_output_field(output, "test_runs"), (int64_t)study->test.count);
    pt_output_int(pt_output_field(output, "test_failures"), (int64_t)pt_study_failures(study->test));
    pt_output_text(pt_output_field(output, "best_trial"), best->name);
    pt_output_number(pt_output_field(output, "worthwhile_until_line"),
                     round(pt_last_worthwhile(study->all, PT_BY_LINES)), 0);
    pt_output_duration(pt_output_field(output, "worthwhile_until_time"), pt_last_worthwhile(study->all, PT_BY_SECONDS));
    pt_output_table(output, "models",
                    PT_NAMES("model", "search_mcc", "mcc", "early_mcc", "caught", "false_alarms", "training_time",
                             "training_memory", "size", "prediction_us", "every", "params"));
    for (guint i = 0; i < study->entrants->len; i++)
        write_entrant(study->entrants->pdata[i], output);
}

static void write_interval(PtInterval interval, PtOutput *output)
{
    pt_output_number(output, interval.estimate, 3);
    pt_output_number(output, interval.low, 3);
    pt_output_number(output, interval.high, 3);
}

void pt_study_write_differences(const PtStudy *study, uint64_t seed, PtOutput *output)
{
    Shown shown = shown_of(study);
    pt_output_table(output, "differences",
                    PT_NAMES("model", "against", "early_mcc", "early_mcc_low", "early_mcc_high", "accuracy",
                             "accuracy_low", "accuracy_high", "dtw_lines", "dtw_seconds"));
    for (size_t j = 0; j <= PT_BASELINE_COUNT; j++)
        for (size_t i = j + 1; i < shown.count; i++) {
            PtDifference difference = pt_score_difference(&shown.items[i]->test, &shown.items[j]->test, seed);
            pt_output_text(output, shown.items[i]->name);
            pt_output_text(output, shown.items[j]->name);
            write_interval(difference.early_mcc, output);
            write_interval(difference.accuracy, output);
            for (int measure = 0; measure < PT_MEASURES; measure++)
                pt_output_number(output, difference.warping[measure], 2);
        }
}

void pt_study_write_curves(const PtStudy *study, PtOutput *output)
{
    Shown shown = shown_of(study);
    pt_output_table(output, "curves",
                    PT_NAMES("model", "by", "at", "passing_left", "failing_left", "mcc", "accuracy", "passing_accuracy",
                             "failing_accuracy"));
    for (int measure = 0; measure < measure_count(study); measure++)
        for (size_t i = 0; i < shown.count; i++)
            for (int k = 0; k < PT_CHECKPOINTS; k++) {
                PtCheckpointScore score = pt_score_checkpoint(&shown.items[i]->test, measure, k);
                pt_output_text(output, shown.items[i]->name);
                pt_output_text(output, measure_names[measure]);
                pt_output_number(output, study->checkpoints.at[measure][k], measure == PT_BY_SECONDS);
                pt_output_int(output, (int64_t)score.passing);
                pt_output_int(output, (int64_t)score.failing);
                pt_output_number(output, score.mcc, 3);
                pt_output_share(output, score.accuracy);
                pt_output_share(output, score.passing_accuracy);
                pt_output_share(output, score.failing_accuracy);
            }
}

static void draw_measure(const PtStudy *study, PtMeasure measure, PtPage *page)
{
    static const char *const titles[] = {"MCC", "Accuracy", "Accuracy on passing runs", "Accuracy on failing runs"};
    Shown shown = shown_of(study);
    double figures[G_N_ELEMENTS(titles)][MOST_SHOWN][PT_CHECKPOINTS], left[2][PT_CHECKPOINTS];
    for (size_t i = 0; i < shown.count; i++)
        for (int k = 0; k < PT_CHECKPOINTS; k++) {
            PtCheckpointScore score = pt_score_checkpoint(&shown.items[i]->test, measure, k);
            figures[0][i][k] = score.mcc;
            figures[1][i][k] = score.accuracy;
            figures[2][i][k] = score.passing_accuracy;
            figures[3][i][k] = score.failing_accuracy;
            left[0][k] = (double)score.passing;
            left[1][k] = (double)score.failing;
        }
    const double *x = study->checkpoints.at[measure];
    PtAxis axis = measure == PT_BY_LINES ? (PtAxis){.label = "Lines seen"}
                                         : (PtAxis){.label = "Time elapsed", .unit = PT_UNIT_DURATION};
    pt_page_heading(page, axis.label);
    PtSeries series[MOST_SHOWN];
    for (size_t f = 0; f < G_N_ELEMENTS(titles); f++) {
        for (size_t i = 0; i < shown.count; i++)
            series[i] = (PtSeries){shown.items[i]->name, i == PT_ENTRANT_LAST_RUN ? PT_SERIES_BASELINE : PT_SERIES_LINE,
                                   PT_CHECKPOINTS, x, .y = figures[f][i]};
        PtAxis y = f ? (PtAxis){"Accuracy", PT_UNIT_SHARE, 0, 1} : (PtAxis){.label = "MCC"};
        pt_page_lines(page, &(PtLineChart){titles[f], "Test runs that are still going", axis, y, series, shown.count});
    }
    for (int failed = 0; failed < 2; failed++)
        series[failed] =
            (PtSeries){failed ? "failing" : "passing", PT_SERIES_LINE, PT_CHECKPOINTS, x, .y = left[failed]};
    pt_page_lines(page, &(PtLineChart){"Runs remaining", NULL, axis, {.label = "Runs"}, series, 2});
}

void pt_study_draw(const PtStudy *study, PtPage *page)
{
    for (int measure = 0; measure < measure_count(study); measure++)
        draw_measure(study, measure, page);
}
