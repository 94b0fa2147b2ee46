/* Public logs hold too few hangs to learn from, so this is Bayes' rule on two assumptions. A stuck run outlasts any
 * wait. A passing run outlasts the longest of n earlier ones with probability 1 / (n + 1), and r times that with a
 * further r^-TAIL (a Pareto tail). */
#include "logs/live/delay.h"

#include <math.h>

#define STUCK_SHARE 0.01
#define TAIL 2.5
#define FEWEST_RUNS 2
/* More runs than this do not make a slow runner or network any rarer. */
#define MOST_RUNS 12
/* What any run may lose now and then: some seconds, and a share of its length. */
#define SLACK_SECONDS 3.0
#define SLACK_SHARE 0.1

static PtPatience patience_of(const PtUsual *usual, double seconds)
{
    if (usual->timed < FEWEST_RUNS)
        return (PtPatience){INFINITY, INFINITY, 0};
    /* A job whose runs differ widely in length may well differ more. */
    double spread = sqrt(usual->most_seconds / usual->seconds);
    double allowed = seconds * spread + SLACK_SECONDS + SLACK_SHARE * usual->seconds;
    return (PtPatience){seconds, allowed, MIN(usual->timed, MOST_RUNS)};
}

PtPatience pt_patience_for_silence(const PtMemory *memory, uint64_t signature)
{
    const PtUsual *usual = pt_memory_usual(memory);
    const PtSeen *seen = pt_memory_find(memory, signature);
    if (!seen || seen->passes < FEWEST_RUNS)
        return patience_of(usual, usual->longest_silence);
    /* With parallel output any line may be the last before the job's long wait, so that wait always counts. */
    return patience_of(usual, fmax(seen->silence, usual->longest_silence / 2));
}

PtPatience pt_patience_for_run(const PtMemory *memory)
{
    const PtUsual *usual = pt_memory_usual(memory);
    return patience_of(usual, usual->most_seconds);
}

double pt_patience_probability(PtPatience patience, double seconds)
{
    double ratio = seconds / patience.allowed;
    return ratio > 1 ? STUCK_SHARE / (STUCK_SHARE + pow(ratio, -TAIL) / (patience.runs + 1)) : 0;
}

double pt_patience_limit(PtPatience patience, double probability)
{
    double ratio = pow(STUCK_SHARE * (1 / probability - 1) * (patience.runs + 1), -1 / TAIL);
    return fmax(ratio, 1) * patience.allowed;
}
