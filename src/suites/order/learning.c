/* What a build's results change in the memory. A flaky result counts as a pass, and a skipped test as not run. */
#include "suites/order/slate.h"

#include <math.h>

enum {
    MAX_LINKED_FILES = 200, /* a wider change blames no file */
    MAX_LINKED_FAILURES = 64
};

typedef struct {
    const PtSlate *slate;
    const PtBuild *build;
    PtSuiteMemory *memory;
    uint32_t ran, failed;
    double seconds;
} Lesson;

static bool has_failed(const Lesson *lesson, size_t row)
{
    return pt_build_test(lesson->build, row)->outcome == PT_RAN_FAILED;
}

static bool has_run(const Lesson *lesson, size_t row)
{
    return pt_build_test(lesson->build, row)->outcome != PT_RAN_SKIPPED;
}

/* How many of `marks` evenly spaced marks lie in the next `step` of a way that is 1 long. */
static float marks_passed(double *position, double step, unsigned marks)
{
    double before = floor(*position * marks + 0.5);
    *position += step;
    return (float)((floor(MIN(*position, 1) * marks + 0.5) - MIN(before, marks)) / marks);
}

static PtBuildSample *take_sample(const Lesson *lesson)
{
    PtBuildSample *sample = g_new(PtBuildSample, 1);
    sample->count = 0;
    bool whole = lesson->ran <= PT_SAMPLE_ROWS;
    double failures = 0, time = 0;
    for (size_t i = 0; i < lesson->slate->count && sample->count < PT_SAMPLE_ROWS; i++) {
        if (!has_run(lesson, i))
            continue;
        double cost = (double)pt_test_cost(pt_build_test(lesson->build, i)) / lesson->seconds;
        uint32_t row = sample->count;
        sample->time[row] = whole ? (float)cost : marks_passed(&time, cost, PT_SAMPLE_MOMENTS);
        sample->failure[row] = has_failed(lesson, i) ? marks_passed(&failures, 1.0 / lesson->failed,
                                                                    MIN(lesson->failed, PT_SAMPLE_FAILURES))
                                                     : 0;
        if (sample->time[row] > 0 || sample->failure[row] > 0)
            memcpy(sample->features[sample->count++], lesson->slate->features[i], sizeof *sample->features);
    }
    return sample;
}

static void learn_order(const Lesson *lesson)
{
    PtSuitePast *past = &lesson->memory->past;
    GPtrArray *samples = lesson->memory->samples;
    if (samples->len == 2 * PT_REPLAY_STRIDE) {
        g_ptr_array_remove_range(samples, 0, PT_REPLAY_STRIDE);
        past->checkpoints[0] = past->checkpoints[1];
    }
    if (samples->len == PT_REPLAY_STRIDE)
        past->checkpoints[1] = past->order;
    PtBuildSample *sample = take_sample(lesson);
    g_ptr_array_add(samples, sample);
    PtWeights weights =
        pt_lessons_solve(&past->order, PT_TEST_FEATURE_COUNT, &pt_test_start_weights, PT_ORDER_STIFFNESS);
    pt_lessons_add_order(&past->order, sample, &weights);
}

static void tally(PtTally *sums, float fade, float observed, float expected)
{
    sums->observed = sums->observed * fade + observed;
    sums->expected = sums->expected * fade + expected;
}

static void add_tallies(PtTallies *tallies, const PtTally *added)
{
    for (unsigned kind = 0; kind < PT_TALLY_KINDS; kind++)
        tally(&tallies->of[kind], 1, added[kind].observed, added[kind].expected);
}

/* Filling the slate brought these tallies up to date. */
static void learn_tallies(const Lesson *lesson)
{
    PtSuiteMemory *memory = lesson->memory;
    for (unsigned table = 0; table < PT_ODDS_TABLES; table++)
        for (unsigned bucket = 0; bucket < PT_ODDS_BUCKETS; bucket++)
            tally(&memory->past.odds[table][bucket], 0.99F, 1e-9F, 1e-9F);
    float mean = (float)lesson->failed / (float)lesson->ran;
    for (size_t i = 0; i < lesson->slate->count; i++) {
        if (!has_run(lesson, i))
            continue;
        const PtSlateRow *row = &lesson->slate->rows[i];
        PtKnownTest *test = pt_known_test(memory, row->test);
        float failed = has_failed(lesson, i);
        float share = failed / (float)lesson->failed;
        PtTally added[PT_TALLY_KINDS] = {{share, row->expected}, {failed, mean}, {failed, mean}};
        add_tallies(&test->past.tallies, added);
        for (unsigned level = 0; level < PT_FAMILY_LEVELS; level++)
            if (test->families[level])
                add_tallies(&pt_family(memory, test->families[level])->past.tallies, added);
        /* Each table is held to what was expected without it. */
        for (unsigned table = 0; table < PT_ODDS_TABLES; table++)
            tally(&memory->past.odds[table][row->buckets[table]], 1, share, row->expected / row->odds[table]);
        test->past.record.share = test->past.record.share > 1e-9F ? test->past.record.share * 0.95F + share : share;
        test->past.record.share_builds = test->past.record.share_builds * 0.95F + 1;
    }
}

/* A full list gives up its weakest link. */
static void link_test(PtFileLinks *links, uint32_t test, float blame)
{
    unsigned weakest = 0;
    for (unsigned slot = 0; slot < PT_FILE_LINKS; slot++) {
        if (links->tests[slot] == test) {
            links->blame[slot] += blame;
            return;
        }
        weakest = links->blame[slot] < links->blame[weakest] ? slot : weakest;
    }
    links->tests[weakest] = test;
    links->blame[weakest] = blame;
}

static void learn_links(const Lesson *lesson)
{
    const GPtrArray *changes = lesson->build->changes;
    if (changes->len == 0 || changes->len > MAX_LINKED_FILES)
        return;
    uint32_t broken[MAX_LINKED_FAILURES];
    unsigned count = 0;
    for (size_t i = 0; i < lesson->slate->count && count < MAX_LINKED_FAILURES; i++) {
        const PtKnownTest *test = pt_known_test(lesson->memory, lesson->slate->rows[i].test);
        if (has_failed(lesson, i) && !pt_record_is_failing(&test->past.record))
            broken[count++] = (uint32_t)test->key;
    }
    for (guint i = 0; i < changes->len; i++) {
        PtFileLinks *links = pt_suite_memory_links(lesson->memory, changes->pdata[i], true);
        links->changes++;
        links->last_build = lesson->memory->past.builds;
        for (unsigned j = 0; j < count; j++)
            link_test(links, broken[j], 1 / (float)changes->len);
    }
}

static void learn_build(const Lesson *lesson)
{
    PtSuitePast *past = &lesson->memory->past;
    float failed = lesson->failed > 0;
    PtWeights weights =
        pt_lessons_solve(&past->forecast, PT_BUILD_FEATURE_COUNT, &pt_build_start_weights, PT_FORECAST_STIFFNESS);
    pt_lessons_add_outcome(&past->forecast, lesson->slate->build_features, lesson->failed, &weights);
    tally(&past->rate, 0.98F, failed + 1e-9F, 1);
    tally(&past->recent_rate, 0.75F, failed + 1e-9F, 1);
    tally(&past->log_size, 0.98F, logf((float)lesson->slate->count), 1);
    if (lesson->build->changes->len)
        tally(&past->log_change_size, 0.98F, logf((float)lesson->build->changes->len), 1);
    if (!lesson->failed)
        return;
    if (lesson->ran > 1)
        tally(&past->density, 0.9F, (float)(lesson->failed - 1) / (float)(lesson->ran - 1), 1);
    past->failing_builds++;
    past->last_failing_build = past->builds;
    memmove(past->crowds + 1, past->crowds, sizeof past->crowds - sizeof *past->crowds);
    past->crowds[0] = lesson->failed;
}

static float moved(float mean, float value, float step)
{
    mean += step * (value - mean);
    return mean > 1e-6F ? mean : 0;
}

static float moved_seconds(float mean, float seconds)
{
    return mean > 0 ? moved(mean, seconds, 0.2F) : seconds;
}

static void record_duration(PtTestRecord *record, float seconds, bool failed)
{
    if (record->seconds > 0)
        record->unsteadiness =
            moved(record->unsteadiness, fabsf(seconds - record->seconds) / MAX(seconds, record->seconds), 0.2F);
    record->seconds = moved_seconds(record->seconds, seconds);
    record->last_seconds = seconds;
    float *by_outcome = failed ? &record->fail_seconds : &record->pass_seconds;
    *by_outcome = moved_seconds(*by_outcome, seconds);
}

static void record_outcome(PtTestRecord *record, PtRan outcome, bool at_desk, const PtSuitePast *past)
{
    bool failed = outcome == PT_RAN_FAILED;
    bool was_failing = pt_record_is_failing(record);
    record->runs++;
    record->outcomes = record->outcomes << 1 | failed;
    record->desk_runs = record->desk_runs << 1 | at_desk;
    /* At a desk, breaking a test and mending it is the day's work. */
    record->lone_failures += (record->outcomes & 7) == 2 && !(record->desk_runs & 3) && record->runs >= 3;
    /* Early runs take larger steps, so that the means do not start from zero. */
    float step = 1 / (float)(record->runs + 1);
    record->latest_rate = moved(record->latest_rate, failed, 0.5F);
    record->recent_rate = moved(record->recent_rate, failed, MAX(step, 0.2F));
    record->retry_rate = moved(record->retry_rate, outcome == PT_RAN_FLAKY, 0.05F);
    record->since_failure = failed ? 0 : record->since_failure + 1;
    if (!failed)
        return;
    record->failures++;
    record->episodes += !was_failing;
    record->streak = was_failing ? record->streak + 1 : 1;
    record->failed_build = past->builds;
    record->crowd = past->crowds[0];
    record->failed_in = pt_record_failed_in(record, past->failing_builds) | 1;
    record->failed_in_as_of = past->failing_builds;
}

static void tell_families(PtSuiteMemory *memory, uint32_t index, const PtBuildTest *result)
{
    const PtKnownTest *test = pt_known_test(memory, index);
    bool born = !test->past.last_build;
    bool returned = !born && test->past.last_build == test->past.first_build;
    for (unsigned level = 0; level < PT_FAMILY_LEVELS && test->families[level]; level++) {
        PtFamily *family = pt_family(memory, test->families[level]);
        if (result->outcome == PT_RAN_FAILED || !family->elder ||
            (born && pt_known_test(memory, family->elder - 1)->slate != memory->slates))
            family->elder = index + 1;
        family->past.returns += returned;
        if (!born)
            continue;
        family->past.births++;
        family->past.birth_builds += family->past.last_birth != memory->past.builds;
        family->past.last_birth = memory->past.builds;
        if (!isnan(result->seconds) && result->outcome != PT_RAN_SKIPPED) {
            family->past.log_seconds += logf(pt_test_cost(result));
            family->past.timed++;
        }
    }
}

static void learn_test(PtSuiteMemory *memory, const PtSlateRow *row, const PtBuildTest *result, bool at_desk)
{
    PtTestPast *past = &pt_known_test(memory, row->test)->past;
    if (result->outcome == PT_RAN_FAILED || past->last_build == past->first_build)
        tell_families(memory, row->test, result);
    if (!past->last_build) {
        past->first_build = memory->past.builds;
        /* Inherited evidence ranks a test, but does not accuse it. */
        past->record.lone_failures = 0;
        past->record.seconds = 0;
    }
    past->last_build = memory->past.builds;
    if (result->outcome == PT_RAN_SKIPPED)
        return;
    record_outcome(&past->record, result->outcome, at_desk, &memory->past);
    if (!isnan(result->seconds))
        record_duration(&past->record, pt_test_cost(result), result->outcome == PT_RAN_FAILED);
    if (row->changed)
        past->changed_run = past->record.runs;
}

void pt_slate_learn(const PtSlate *slate, PtSuiteMemory *memory, const PtBuild *build)
{
    Lesson lesson = {.slate = slate, .build = build, .memory = memory};
    for (size_t i = 0; i < slate->count; i++) {
        lesson.ran += has_run(&lesson, i);
        lesson.failed += has_failed(&lesson, i);
        lesson.seconds += has_run(&lesson, i) ? (double)pt_test_cost(pt_build_test(build, i)) : 0;
    }
    if (!lesson.ran)
        return;
    memory->past.builds++;
    if (lesson.failed && lesson.ran > 1) {
        learn_order(&lesson);
        learn_tallies(&lesson);
    }
    learn_links(&lesson);
    learn_build(&lesson);
    for (size_t i = 0; i < slate->count; i++)
        learn_test(memory, &slate->rows[i], pt_build_test(build, i), pt_build_is_at_desk(build));
    pt_suite_memory_trim(memory);
}
