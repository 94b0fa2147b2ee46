#include "suites/replay/replay.h"

#include "learn/metrics.h"
#include "learn/random.h"

#include <math.h>

static const double CONFIDENCE = 0.95;

typedef struct {
    PtSuiteReplay *replay;
    const PtBuild *build;
    const PtSlate *slate;
    const PtSuiteMemory *memory;
    float *shares, *priorities;
    uint32_t *ties, *order;
    double seconds;
    uint32_t ran, failed;
} Round;

static double cost_of(const PtBuildTest *test)
{
    return test->outcome == PT_RAN_SKIPPED ? 0 : (double)pt_test_cost(test);
}

static const PtKnownTest *known(const Round *round, size_t row)
{
    return pt_known_test(round->memory, round->slate->rows[row].test);
}

static void order_by_baseline(const Round *round, PtOrdering ordering)
{
    PtRandom random = pt_random(round->replay->seed, round->replay->builds);
    for (size_t i = 0; i < round->slate->count; i++) {
        const PtBuildTest *test = pt_build_test(round->build, i);
        const float *features = round->slate->features[i];
        round->ties[i] = (uint32_t)pt_random_next(&(PtRandom){random.state ^ known(round, i)->key});
        if (ordering == PT_ORDERING_HEURISTIC)
            round->priorities[i] = features[PT_TEST_RECENCY] + features[PT_TEST_SPEED];
        else if (ordering == PT_ORDERING_RECENT)
            round->priorities[i] = known(round, i)->past.record.failures ? features[PT_TEST_RECENCY] : -INFINITY;
        else if (ordering == PT_ORDERING_OPTIMAL)
            round->priorities[i] = test->outcome == PT_RAN_FAILED ? 1 / pt_test_cost(test) : 0;
        else
            round->priorities[i] = 0;
    }
    pt_order_by_priority(round->priorities, round->ties, round->slate->count, round->order);
}

/* Within one build, `builds` counts failures. */
static void note_failure(PtOrderScores *build, const Round *round, uint32_t place, double spent, double cost)
{
    if (build->builds++ == 0) {
        build->seconds_to_failure = spent;
        build->share_to_failure = spent / round->seconds;
    }
    build->apfd += 1 - (place - 0.5) / round->ran;
    build->apfdc += 1 - (spent - cost / 2) / round->seconds;
}

static void add_build(PtOrderScores *sums, const PtOrderScores *build)
{
    sums->builds += build->builds > 0;
    sums->apfd += pt_ratio(build->apfd, build->builds);
    sums->apfdc += pt_ratio(build->apfdc, build->builds);
    sums->seconds_to_failure += build->seconds_to_failure;
    sums->share_to_failure += build->share_to_failure;
}

static void score_order(const Round *round, PtOrderingScores *scores)
{
    PtOrderScores all = {0}, first = {0};
    double spent = 0;
    uint32_t place = 0;
    for (size_t i = 0; i < round->slate->count && all.builds < round->failed; i++) {
        const PtBuildTest *test = pt_build_test(round->build, round->order[i]);
        spent += cost_of(test);
        place += test->outcome != PT_RAN_SKIPPED;
        if (test->outcome != PT_RAN_FAILED)
            continue;
        double percent = ceil(spent / round->seconds * PT_REPLAY_BUDGETS - 1e-9);
        size_t budget = (size_t)CLAMP(percent, 1, PT_REPLAY_BUDGETS) - 1;
        scores->failures_caught[budget]++;
        scores->builds_caught[budget] += all.builds == 0;
        note_failure(&all, round, place, spent, cost_of(test));
        const PtKnownTest *past = known(round, round->order[i]);
        if (!past->past.record.failures || !past->past.last_build)
            note_failure(&first, round, place, spent, cost_of(test));
    }
    add_build(&scores->all, &all);
    add_build(&scores->first, &first);
}

static void score_confidence(const Round *round)
{
    double covered = 0, spent = 0;
    bool caught = false;
    for (size_t i = 0; i < round->slate->count; i++) {
        uint32_t row = round->order[i];
        if (covered >= CONFIDENCE && known(round, row)->past.last_build && !round->slate->rows[row].changed)
            continue;
        covered += (double)round->shares[row];
        spent += cost_of(pt_build_test(round->build, row));
        caught |= pt_build_test(round->build, row)->outcome == PT_RAN_FAILED;
    }
    round->replay->confident_caught += caught;
    round->replay->confident_time += pt_ratio(spent, round->seconds);
}

static void score_round(Round *round)
{
    PtSuiteReplay *replay = round->replay;
    for (size_t i = 0; i < round->slate->count; i++) {
        const PtBuildTest *test = pt_build_test(round->build, i);
        round->seconds += cost_of(test);
        round->ran += test->outcome != PT_RAN_SKIPPED;
        round->failed += test->outcome == PT_RAN_FAILED;
    }
    replay->failures += round->failed;
    double failed = round->failed > 0;
    PtTally rate = round->memory->past.rate;
    replay->forecast_error += pow((double)pt_ranker_forecast(replay->ranker, round->memory, round->slate) - failed, 2);
    replay->usual_error += pow(((double)rate.observed + 0.5) / ((double)rate.expected + 1) - failed, 2);
    score_confidence(round);
    for (PtOrdering ordering = 0; round->failed && ordering < PT_ORDERING_COUNT; ordering++) {
        if (ordering != PT_ORDERING_PORTENT)
            order_by_baseline(round, ordering);
        score_order(round, &replay->orderings[ordering]);
    }
}

static void play_round(const PtBuild *build, const PtSlate *slate, const PtSuiteMemory *memory, void *data)
{
    PtSuiteReplay *replay = data;
    size_t count = slate->count;
    g_autofree float *numbers = g_new(float, 2 * count + 1);
    g_autofree uint32_t *indexes = g_new(uint32_t, 2 * count + 1);
    Round round = {replay, build, slate, memory, numbers, numbers + count, indexes, .order = indexes + count};
    pt_ranker_shares(replay->ranker, memory, slate, round.shares);
    for (size_t i = 0; i < count; i++) {
        round.priorities[i] = round.shares[i] / slate->rows[i].seconds;
        round.ties[i] = (uint32_t)known(&round, i)->key;
    }
    pt_order_by_priority(round.priorities, round.ties, count, round.order);
    for (size_t i = 0; replay->orders && i < count; i++) {
        pt_output_text(replay->orders, build->id);
        pt_output_text(replay->orders, pt_build_test(build, round.order[i])->name);
    }
    if (replay->score)
        score_round(&round);
    replay->builds++;
    replay->results += count;
    replay->methods[replay->ranker->method]++;
}

bool pt_suite_replay(PtSuiteReplay *replay, const char *path, const char *changes, const PtTableOptions *table,
                     GError **error)
{
    if (replay->orders)
        pt_output_table(replay->orders, "orders", PT_NAMES("build", "test"));
    g_autoptr(PtSuiteMemory) memory =
        pt_corpus_learn(path, &(PtCorpusOptions){changes, table, play_round, replay}, error);
    return memory != NULL;
}
