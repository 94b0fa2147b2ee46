#include "logs/study/trained_replay.h"

#include "logs/study/job_model.h"

/* Then after each growth by half. The times must not depend on how many runs are still to come. */
#define FIRST_TRAINING 60

/* NULL for a loser, and for runs that `logs train` would refuse. */
static PtJobModel *train(PtStudyRuns runs, const PtReplayOptions *replay)
{
    PtStudyOptions options = {
        .menu = {.classifiers = PT_TRAIN_CLASSIFIERS, .choices = {[PT_CHOICE_TOKENIZER] = PT_TRAIN_TOKENIZERS}},
        .method = PT_SEARCH_RANDOM,
        .trials = PT_TRAIN_TRIALS,
        .content = {.seed = 1, .threads = replay->threads},
        .false_alarms = replay->false_alarms,
        .defer_tests = true,
    };
    g_autoptr(PtStudy) study = pt_study_new(runs, NULL);
    PtContest contest;
    return study && pt_contest_is_open(study) && pt_study_search(study, &options, NULL)
               ? pt_contest_hold(study, &options, &contest)
               : NULL;
}

static void serve(const PtJobModel *model, const PtStudyRun *run, PtReplayRun *result)
{
    PtMoment *alert = &result->alerts[PT_ALERTER_PORTENT];
    if (model->alone)
        *alert = (PtMoment){0};
    g_autoptr(PtContentStream) stream = pt_content_stream_new(model->content);
    for (guint n = 0; n < run->lines->len; n++) {
        const float *at = pt_study_place(run, n)->at;
        if (alert->raised && alert->line <= (uint64_t)at[PT_BY_LINES])
            return;
        PtLine line = pt_study_line(run, n);
        float probability = pt_content_stream_add(stream, &line);
        if (probability > model->threshold) {
            *alert = (PtMoment){true, (uint64_t)at[PT_BY_LINES], isnan(result->seconds) ? NAN : at[PT_BY_SECONDS]};
            result->evidence = PT_EVIDENCE_LINE;
            result->probability = probability;
            result->peak = fmax(result->peak, probability);
        }
    }
}

/* `results` point into the caller's runs. A copy keeps the built-in model's alerts, which each contest needs. */
static bool replay_job(const GPtrArray *results, const PtReplayOptions *options, GError **error)
{
    g_autoptr(GArray) plain = g_array_sized_new(FALSE, FALSE, sizeof(PtReplayRun), results->len);
    for (guint i = 0; i < results->len; i++)
        g_array_append_vals(plain, results->pdata[i], 1);
    g_autoptr(GArray) runs =
        pt_study_runs_load(plain, plain->len > FIRST_TRAINING ? plain->len : 0, true, options, error);
    if (!runs)
        return false;
    for (guint i = 0; i < results->len; i++)
        *(PtReplayRun *)results->pdata[i] = g_array_index(plain, PtReplayRun, i);

    g_autoptr(PtJobModel) model = NULL;
    g_autoptr(GArray) taught = g_array_new(FALSE, FALSE, sizeof(PtStudyRun)); /* the default branch's, borrowed */
    int credit = 0;
    for (guint i = 0, next_training = FIRST_TRAINING; i < runs->len; i++) {
        if (taught->len == next_training) {
            next_training += next_training / 2;
            PtJobModel *winner =
                train(pt_study_runs(taught, taught->len - MIN(taught->len, PT_STUDY_LAST_RUNS), taught->len), options);
            if (winner) {
                pt_job_model_free(model);
                model = winner;
                credit = PT_FIRST_CREDIT;
            }
        }
        const PtStudyRun *run = &g_array_index(runs, PtStudyRun, i);
        if (!run->replayed->branch)
            g_array_append_vals(taught, run, 1);
        if (!model || credit <= 0)
            continue;
        PtReplayRun *result = results->pdata[run->replayed - (PtReplayRun *)plain->data];
        serve(model, run, result);
        if (run->replayed->branch)
            continue;
        credit = pt_credit_after(credit, run->failed, result->lines, result->alerts[PT_ALERTER_PORTENT],
                                 run->replayed->alerts[PT_ALERTER_PORTENT]);
    }
    return true;
}

bool pt_replay_logs_training(GArray *runs, const PtReplayOptions *options, GError **error)
{
    g_autoptr(GPtrArray) jobs = pt_replay_group_by_job(runs);
    for (guint i = 0; i < jobs->len; i++)
        if (!replay_job(jobs->pdata[i], options, error))
            return false;
    return true;
}
