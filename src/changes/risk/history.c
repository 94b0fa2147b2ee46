#include "changes/risk/history.h"

#include "base/parallel.h"

enum {
    BLOCK = 256
};

static void mark_named(PtChangeStream *stream, const PtMined *mined, const uint32_t *positions)
{
    for (uint32_t fix = mined->n_commits; fix-- > 0;) {
        const PtCommit *commit = &mined->commits[fix];
        for (uint32_t i = 0; i < commit->n_links; i++) {
            const PtLink *link = &mined->links[commit->first_link + i];
            if (link->kind != PT_LINK_LINES && pt_commit_is_plain(&mined->commits[link->origin]))
                stream->changes[positions[link->origin]].named_from = positions[fix + 1];
        }
    }
}

PtChangeStream *pt_history_stream_new(const PtPast *past)
{
    const PtMined *mined = past->mined;
    g_autofree uint32_t *positions = g_new0(uint32_t, (size_t)mined->n_commits + 1); /* changes before each commit */
    for (uint32_t i = 0; i < mined->n_commits; i++)
        positions[i + 1] = positions[i] + pt_commit_is_plain(&mined->commits[i]);
    PtChangeStream *stream = g_new(PtChangeStream, 1);
    *stream = (PtChangeStream){.changes = g_new0(PtStreamChange, (size_t)positions[mined->n_commits] + 1),
                               .count = positions[mined->n_commits],
                               .n_features = PT_RISK_FEATURE_COUNT,
                               .monotone = pt_risk_feature_directions};
    for (uint32_t i = 0; i < mined->n_commits; i++) {
        uint32_t fix = past->first_fixes[i];
        if (pt_commit_is_plain(&mined->commits[i]))
            stream->changes[positions[i]] = (PtStreamChange){
                .time = past->clock[i + 1],
                .blamed_from = fix == PT_NO_INDEX ? PT_NEVER : positions[fix + 1],
                .named_from = PT_NEVER,
                .source = i,
            };
    }
    mark_named(stream, mined, positions);
    return stream;
}

typedef struct {
    PtChangeStream *stream;
    const PtPast *past;
    const PtRiskModel *model;
    const PtChangeMetrics *metrics;
    uint32_t end;
} Job;

static void describe_block(size_t index, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Job *job = data;
    PtChangeStream *stream = job->stream;
    size_t count = job->end - stream->first_described;
    for (size_t i = index * BLOCK; i < MIN(count, (index + 1) * BLOCK); i++) {
        PtStreamChange *change = &stream->changes[stream->first_described + i];
        PtCommitView view = pt_mined_view(job->past->mined, change->source);
        PtRiskFeatures features;
        pt_risk_features(&features, job->past, change->source, &view, &job->metrics[i]);
        memcpy(stream->features + i * PT_RISK_FEATURE_COUNT, features.values, sizeof features.values);
        stream->terms[i] = features.terms;
        change->added = (float)job->metrics[i].la;
        change->changed = (float)(job->metrics[i].la + job->metrics[i].ld);
        change->prior = job->model ? pt_risk_model_margin(job->model, features.values) : 0;
    }
}

void pt_history_stream_describe(PtChangeStream *stream, const PtPast *past, const PtRiskModel *model, uint32_t first,
                                uint32_t end, unsigned threads)
{
    size_t count = end - first;
    g_autoptr(PtMeter) meter = pt_meter_new(past->mined, past->fix_threshold, PT_METER_WRITTEN_FILES);
    g_autofree PtChangeMetrics *metrics = g_new(PtChangeMetrics, count + 1);
    for (size_t i = 0; i < count; i++) {
        uint32_t commit = stream->changes[first + i].source;
        PtCommitView view = pt_mined_brief_view(past->mined, commit);
        metrics[i] = pt_meter_measure(meter, commit, &view);
    }
    stream->first_described = first;
    stream->features = g_renew(float, stream->features, (count + 1) * PT_RISK_FEATURE_COUNT);
    stream->terms = g_renew(PtChangeTerms, stream->terms, count + 1);
    pt_parallel_for(threads, pt_block_count(count, BLOCK), describe_block, &(Job){stream, past, model, metrics, end});
}
