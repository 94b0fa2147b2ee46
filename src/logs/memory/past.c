#include "logs/memory/past.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Few, so that a job that grows or shrinks is soon judged by its new size. */
#define TYPICAL_RUNS 9
/* More, so that a slow runner now and then is no surprise. */
#define EXTREME_RUNS 64

G_STATIC_ASSERT(sizeof(PtPastRun) == 28);

void pt_past_push(PtPastRuns *past, const PtPastRun *run)
{
    memmove(past->latest + 1, past->latest, (PT_MEMORY_RUNS - 1) * sizeof *run);
    past->latest[0] = *run;
    past->runs++;
    past->cut_short = false;
}

size_t pt_past_count(const PtPastRuns *past)
{
    return MIN(past->runs, PT_MEMORY_RUNS);
}

typedef struct {
    float values[TYPICAL_RUNS]; /* sorted */
    size_t count;
} Sample;

static void sample_offer(Sample *sample, float value)
{
    if (sample->count == TYPICAL_RUNS)
        return;
    size_t at = sample->count++;
    for (; at && sample->values[at - 1] > value; at--)
        sample->values[at] = sample->values[at - 1];
    sample->values[at] = value;
}

static double sample_median(const Sample *sample)
{
    return sample->count ? (sample->values[(sample->count - 1) / 2] + sample->values[sample->count / 2]) / 2 : 0;
}

static void describe_outcomes(const PtPastRuns *past, PtUsual *usual)
{
    float weight = 1;
    for (uint32_t i = 0; i < pt_past_count(past); i++) {
        if (past->latest[i].failed) {
            usual->fails += weight;
            usual->recent_fail |= i < 32 ? UINT32_C(1) << i : 0;
        } else {
            usual->passes += weight;
            usual->since_pass = MIN(usual->since_pass, i);
        }
        weight *= PT_MEMORY_DECAY;
    }
}

static void describe_passing_runs(const PtPastRuns *past, PtUsual *usual)
{
    Sample lines = {0}, seconds = {0}, novelty = {0}, errors = {0};
    double compared = 0, weight = 1;
    for (size_t i = 0, taken = 0; i < pt_past_count(past) && taken < EXTREME_RUNS; i++) {
        const PtPastRun *run = &past->latest[i];
        if (run->failed)
            continue;
        usual->passes_with_verdicts |= taken < TYPICAL_RUNS && run->verdicts;
        usual->overflowed |= taken++ < TYPICAL_RUNS && run->overflowed;
        sample_offer(&lines, run->lines);
        sample_offer(&errors, (float)run->errors);
        usual->most_lines = fmax(usual->most_lines, run->lines);
        if (run->seconds > 0) {
            usual->timed++;
            sample_offer(&seconds, run->seconds);
            usual->most_seconds = fmax(usual->most_seconds, run->seconds);
            usual->longest_silence = fmax(usual->longest_silence, run->silence);
        }
        if (run->compared) {
            sample_offer(&novelty, run->novelty);
            compared += weight;
            for (int severity = 0; severity < PT_SEVERITY_COUNT && severity <= run->surprise; severity++)
                usual->surprises[severity] += weight;
            weight *= 0.95;
        }
    }
    usual->lines = sample_median(&lines);
    usual->seconds = sample_median(&seconds);
    usual->novelty = sample_median(&novelty);
    usual->errors = sample_median(&errors);

    /* What jobs in general do counts as one more run, so that "never in two runs" differs from "never in fifty". */
    static const double general[PT_SEVERITY_COUNT] = {0.7, 0.4, 0.2, 0.12, 0.06, 0.02};
    for (int severity = 0; severity < PT_SEVERITY_COUNT; severity++)
        usual->surprises[severity] =
            lines.count ? (usual->surprises[severity] + general[severity]) / (compared + 1) : NAN;
}

PtUsual pt_past_usual(const PtPastRuns *past)
{
    PtUsual usual = {.runs = past->runs, .since_pass = PT_NEVER_SEEN};
    describe_outcomes(past, &usual);
    describe_passing_runs(past, &usual);
    return usual;
}
