#include "logs/study/job_model.h"

#include "learn/model_file.h"

#define KIND "job"
/* With fewer runs won, over one resample in forty holds none of them, and the interval reaches 0. */
#define LEAST_RUNS_WON 4
#define MOST_CREDIT 150
#define CREDIT_PER_WIN 50
#define CREDIT_PER_RUN 1 /* so that a model that only ever ties steps down too */

void pt_job_model_free(PtJobModel *model)
{
    if (model)
        pt_content_model_free(model->content);
    g_free(model);
}

GBytes *pt_job_model_encode(const PtJobModel *model)
{
    g_autoptr(PtModelFile) file = pt_model_file_new(KIND);
    GByteArray *out = pt_model_file_add(file, "content");
    pt_put_f32(out, model->threshold);
    pt_put_u8(out, model->alone);
    pt_content_model_save(model->content, out);
    return pt_model_file_encode(file);
}

PtJobModel *pt_job_model_decode(GBytes *bytes, GError **error)
{
    g_autoptr(PtModelFile) file = pt_model_file_decode(bytes, "the job's own model", error);
    if (!file)
        return NULL;
    PtReader in = pt_model_file_section(file, "content");
    g_autoptr(PtJobModel) model = g_new0(PtJobModel, 1);
    model->threshold = pt_get_f32(&in);
    model->alone = pt_get_u8(&in);
    model->content = pt_content_model_load(&in, error);
    return model->content && pt_model_file_check(file, "content", &in, error) ? g_steal_pointer(&model) : NULL;
}

bool pt_contest_is_open(const PtStudy *study)
{
    const PtEntrant *built_in = study->entrants->pdata[PT_ENTRANT_BUILT_IN];
    PtAlertScore score = pt_score_alerts(&built_in->test);
    return pt_study_failures(study->test) - score.caught + score.false_alarms >= LEAST_RUNS_WON;
}

/* The forecasts of `own`, raised to certainty where `built_in`, if given, alerts. The caller owns them. */
static PtForecast *stack(const PtForecasts *own, const PtForecasts *built_in)
{
    PtForecast *stacked = g_memdup2(own->forecasts, own->runs.count * sizeof *stacked);
    for (size_t i = 0; built_in && i < own->runs.count; i++) {
        if (built_in->forecasts[i].peak > built_in->threshold)
            stacked[i].peak = INFINITY;
        if (built_in->forecasts[i].early_peak > built_in->threshold)
            stacked[i].early_peak = INFINITY;
    }
    return stacked;
}

static PtEntrant *pick_challenger(const PtStudy *study, bool *alone)
{
    const PtEntrant *built_in = study->entrants->pdata[PT_ENTRANT_BUILT_IN];
    PtEntrant *best = study->entrants->pdata[PT_BASELINE_COUNT];
    double highest = -INFINITY;
    for (int by_itself = 0; by_itself < 2; by_itself++) /* a tie keeps the built-in model at work */
        for (guint i = PT_BASELINE_COUNT; i < study->entrants->len; i++) {
            PtEntrant *entrant = study->entrants->pdata[i];
            PtForecasts served = entrant->search;
            g_autofree PtForecast *forecasts = stack(&served, by_itself ? NULL : &built_in->search);
            served.forecasts = forecasts;
            double mcc = pt_score_alerts(&served).early_mcc;
            if (mcc > highest) {
                highest = mcc;
                best = entrant;
                *alone = by_itself;
            }
        }
    return best;
}

PtJobModel *pt_contest_hold(PtStudy *study, const PtStudyOptions *options, PtContest *contest)
{
    const PtEntrant *built_in = study->entrants->pdata[PT_ENTRANT_BUILT_IN];
    bool alone = false;
    PtEntrant *challenger = pick_challenger(study, &alone);
    pt_study_test(study, challenger, options->content.threads);
    PtForecasts served = challenger->test;
    g_autofree PtForecast *forecasts = stack(&served, alone ? NULL : &built_in->test);
    served.forecasts = forecasts;
    *contest = (PtContest){challenger->name, alone, pt_score_alerts(&served), pt_score_alerts(&built_in->test),
                           pt_score_difference(&served, &built_in->test, options->content.seed).early_mcc};

    double budget = options->false_alarms * (double)(study->test.count - pt_study_failures(study->test));
    if (!(contest->gain.low > 0) ||
        (double)contest->own.false_alarms > fmax((double)contest->built_in.false_alarms, budget))
        return NULL;
    PtJobModel *model = g_new(PtJobModel, 1);
    *model = (PtJobModel){g_steal_pointer(&challenger->model), served.threshold, alone};
    return model;
}

static int is_right(bool failed, uint64_t lines, PtMoment alert)
{
    return failed ? alert.raised && alert.line + PT_EARLY_LINES <= lines : !alert.raised;
}

int pt_credit_after(int credit, bool failed, uint64_t lines, PtMoment served, PtMoment built_in)
{
    int wins = is_right(failed, lines, served) - is_right(failed, lines, built_in);
    return MIN(credit + CREDIT_PER_WIN * wins - CREDIT_PER_RUN, MOST_CREDIT);
}
