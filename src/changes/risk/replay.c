#include "changes/risk/replay.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "changes/risk/online.h"
#include "learn/sort.h"

enum {
    RECENT = 100
};

#define FADING 0.99
#define EFFORT_SHARE 0.2

typedef struct {
    PtRiskReplay *replay;
    PtRiskRecipe recipe;
    const float *online_margins; /* or NULL */
    GArray *checkpoints;         /* of uint32_t, and the stream's length last */
    PtProgress *progress;
} Job;

static PtOwnModel *calibrate_online(const Job *job, uint32_t checkpoint)
{
    const PtChangeStream *stream = job->replay->stream;
    uint32_t first = pt_own_first_needed(stream, checkpoint, job->recipe.wait);
    PtOwnModel *model = g_new0(PtOwnModel, 1);
    pt_own_calibrate(model, stream, checkpoint, first, pt_stream_settled(stream, checkpoint, job->recipe.wait),
                     job->online_margins + first);
    return model;
}

static void score_period(size_t index, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Job *job = data;
    PtRiskReplay *replay = job->replay;
    const PtChangeStream *stream = replay->stream;
    const uint32_t *period = &g_array_index(job->checkpoints, uint32_t, index);
    g_autoptr(PtOwnModel) model =
        job->online_margins ? calibrate_online(job, period[0]) : pt_own_model_fit(stream, period[0], &job->recipe);
    for (uint32_t i = period[0]; i < period[1]; i++) {
        float margin = job->online_margins ? job->online_margins[i] : stream->changes[i].prior;
        replay->risks[i] = pt_own_probability(model, pt_stream_row(stream, i), pt_stream_terms(stream, i), margin);
        replay->defect_rates[i] = model->defect_rate;
        replay->trusts[i] = pt_own_share(model);
    }
    pt_progress_add(job->progress, period[1] - period[0]);
}

/* Whether a score is among the highest of the recent ones: a decision that needs no labels. */
static bool stands_out(const float *scores, uint32_t position)
{
    uint32_t recent = MIN(position, RECENT);
    uint32_t lower = 0;
    for (uint32_t i = position - recent; i < position; i++)
        lower += scores[i] < scores[position];
    return lower > (1 - PT_FLAGGED_SHARE) * recent;
}

/* The mean over time of the geometric mean of the two faded recalls (Gama, Sebastião and Rodrigues, 2013). */
static double prequential_g_mean(const PtRiskReplay *replay, const bool *flagged)
{
    double hits[2] = {0};
    double seen[2] = {0};
    double sum = 0;
    double steps = 0;
    for (uint32_t i = 0; i < replay->n_scored; i++) {
        uint32_t label = replay->labels[i];
        hits[label] = FADING * hits[label] + (flagged[i] == label);
        seen[label] = FADING * seen[label] + 1;
        if (seen[!label] > 0) {
            sum += sqrt(hits[0] / seen[0] * hits[1] / seen[1]);
            steps++;
        }
    }
    return steps > 0 ? sum / steps : NAN;
}

/* Reviews changes by falling risk per changed line; with no `risks`, the fewest lines added first. */
static double recall_at_effort(const PtRiskReplay *replay, const float *risks)
{
    const PtStreamChange *changes = replay->stream->changes;
    g_autofree PtKeyed *order = g_new(PtKeyed, replay->n_scored + 1);
    double budget = 0;
    for (uint32_t i = 0; i < replay->n_scored; i++) {
        order[i] = (PtKeyed){pt_float_key(risks ? -risks[i] / (changes[i].changed + 1) : changes[i].added), i};
        budget += EFFORT_SHARE * changes[i].changed;
    }
    pt_sort_keyed(order, replay->n_scored);
    double found = 0;
    for (uint32_t i = 0; i < replay->n_scored && budget >= changes[order[i].payload].changed; i++) {
        budget -= changes[order[i].payload].changed;
        found += replay->labels[order[i].payload];
    }
    return replay->n_defects ? found / replay->n_defects : NAN;
}

static void grade(PtRiskReplay *replay, double wait, const float *online_margins)
{
    const PtChangeStream *stream = replay->stream;
    g_autofree bool *large = g_new(bool, stream->count + 1);
    replay->n_scored = pt_stream_settled(stream, stream->count, wait);
    for (uint32_t i = 0; i < stream->count; i++) {
        replay->labels[i] = stream->changes[i].blamed_from != PT_NEVER;
        replay->n_defects += i < replay->n_scored && replay->labels[i];
        replay->lines_added[i] = stream->changes[i].added;
        replay->flagged[i] = online_margins ? online_margins[i] > 0 : stands_out(replay->risks, i);
        large[i] = stands_out(replay->lines_added, i);
    }
    replay->ours = (PtRiskScores){pt_roc_auc(pt_risk_replay_scored(replay, replay->risks)),
                                  prequential_g_mean(replay, replay->flagged), recall_at_effort(replay, replay->risks)};
    replay->baseline = (PtRiskScores){pt_roc_auc(pt_risk_replay_scored(replay, replay->lines_added)),
                                      prequential_g_mean(replay, large), recall_at_effort(replay, NULL)};
}

PtRiskReplay *pt_risk_replay_new(const PtChangeStream *stream, const PtRiskRecipe *recipe)
{
    size_t room = stream->count + 1;
    PtRiskReplay *replay = g_new(PtRiskReplay, 1);
    *replay = (PtRiskReplay){.stream = stream,
                             .risks = g_new0(float, room),
                             .lines_added = g_new0(float, room),
                             .defect_rates = g_new0(float, room),
                             .trusts = g_new0(float, room),
                             .labels = g_new0(uint32_t, room),
                             .flagged = g_new0(bool, room)};
    g_autofree float *online_margins = pt_risk_learner_is_online(recipe->learner) ? g_new(float, room) : NULL;
    if (online_margins)
        pt_online_margins(stream, recipe, online_margins);
    g_autoptr(GArray) checkpoints = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i <= stream->count; i++)
        if (i == stream->count || pt_own_checkpoint(i) == i)
            g_array_append_val(checkpoints, i);
    g_autoptr(PtProgress) progress = pt_progress_new("Replaying", stream->count);
    Job job = {replay, *recipe, online_margins, checkpoints, progress};
    job.recipe.threads = 1;
    pt_parallel_for(recipe->threads, checkpoints->len - 1, score_period, &job);
    grade(replay, recipe->wait, online_margins);
    return replay;
}

void pt_risk_replay_free(PtRiskReplay *replay)
{
    if (!replay)
        return;
    g_free(replay->risks);
    g_free(replay->lines_added);
    g_free(replay->defect_rates);
    g_free(replay->trusts);
    g_free(replay->labels);
    g_free(replay->flagged);
    g_free(replay);
}
