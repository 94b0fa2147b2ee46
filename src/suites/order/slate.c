/* Rows are filled with positive factors, and the logarithm of all of them is taken in one pass at the end. */
#include "suites/order/slate.h"

#include "learn/sort.h"

#include <math.h>

static const float YES = (float)G_E;

/* What the rows of one slate share. */
typedef struct {
    PtSuiteMemory *memory;
    PtSlate *slate;
    float together[PT_RECENT_FAILURES], alone[PT_RECENT_FAILURES], follows[PT_RECENT_FAILURES];
    uint32_t failing, unseen, changed;
    float risk, linked;
} Filling;

PtSlate *pt_slate_new(void)
{
    return g_new0(PtSlate, 1);
}

void pt_slate_free(PtSlate *slate)
{
    if (!slate)
        return;
    g_free(slate->rows);
    g_free(slate->features);
    g_free(slate);
}

/* Within 0.0001, and the same on every machine. The compiler turns it into vector code. */
static void take_logarithms(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        int32_t exponent = (int32_t)(bits - 0x3f3504f3) >> 23;
        bits -= (uint32_t)exponent << 23;
        float mantissa;
        memcpy(&mantissa, &bits, sizeof mantissa);
        float ratio = (mantissa - 1) / (mantissa + 1);
        values[i] = (float)exponent * (float)G_LN2 + ratio * (2 + ratio * ratio * 0.6766F);
    }
}

void pt_tallies_fade(PtTallies *tallies, uint32_t failing_builds)
{
    static const float fades[PT_TALLY_KINDS] = {0.985F, 0.985F, 0.8F};
    uint32_t age = failing_builds - tallies->as_of;
    tallies->as_of = failing_builds;
    for (unsigned kind = 0; age && kind < PT_TALLY_KINDS; kind++) {
        PtTally *tally = &tallies->of[kind];
        float fade = age == 1 ? fades[kind] : powf(fades[kind], (float)MIN(age, 200));
        /* Very small floats are very slow. */
        tally->observed = tally->observed > 1e-6F ? tally->observed * fade : 0;
        tally->expected = tally->expected > 1e-9F ? tally->expected * fade : 0;
    }
}

/* A new case takes after its function. A new test takes after one of its file that has gone, as when it is renamed. */
static void inherit(const PtSuiteMemory *memory, PtKnownTest *test)
{
    for (unsigned level = 0; level <= PT_FAMILY_FILE && !test->numbered; level++) {
        uint32_t elder = pt_family(memory, test->families[level])->elder;
        if (elder && (level == PT_FAMILY_FUNCTION || pt_known_test(memory, elder - 1)->slate != memory->slates)) {
            test->past.record = pt_known_test(memory, elder - 1)->past.record;
            test->inherited = true;
            return;
        }
    }
}

static float median_seconds(const PtSlate *slate)
{
    g_autofree PtKeyed *known = g_new(PtKeyed, slate->count);
    size_t count = 0;
    for (size_t i = 0; i < slate->count; i++)
        if (slate->rows[i].seconds > 0)
            known[count++] = (PtKeyed){.key = pt_float_key(slate->rows[i].seconds)};
    pt_sort_keyed(known, count);
    return count ? pt_key_float(known[count / 2].key) : 0;
}

static void guess_durations(const PtSuiteMemory *memory, PtSlate *slate)
{
    float usual = median_seconds(slate);
    slate->timed = usual > 0;
    for (size_t i = 0; i < slate->count; i++) {
        PtSlateRow *row = &slate->rows[i];
        for (unsigned level = 0; level < PT_FAMILY_LEVELS && !(row->seconds > 0); level++) {
            const PtFamilyPast *family = &pt_family(memory, pt_known_test(memory, row->test)->families[level])->past;
            if (family->timed > 0)
                row->seconds = expf(family->log_seconds / family->timed);
        }
        if (!(row->seconds > 0))
            row->seconds = slate->timed ? usual : 1;
    }
}

static void list_tests(Filling *filling, const PtBuild *build)
{
    PtSuiteMemory *memory = filling->memory;
    PtSlate *slate = filling->slate;
    memory->slates++;
    for (uint32_t i = 0; i < slate->count; i++) {
        const PtBuildTest *listed = pt_build_test(build, i);
        slate->rows[i] = (PtSlateRow){.test = pt_suite_memory_intern(memory, listed->name, listed->file)};
        pt_known_test(memory, slate->rows[i].test)->slate = memory->slates;
    }
    slate->timed = true;
    for (size_t i = 0; i < slate->count; i++) {
        PtKnownTest *test = pt_known_test(memory, slate->rows[i].test);
        if (!test->past.last_build) {
            filling->unseen++;
            inherit(memory, test);
        }
        slate->rows[i].seconds = test->past.record.seconds;
        slate->timed &= test->past.record.seconds > 0;
    }
    if (!slate->timed)
        guess_durations(memory, slate);
}

/* Weighs each recent failing build by how much its failures, and those of the one before it, are like today's. */
static void compare_failures(Filling *filling)
{
    const PtSuitePast *past = &filling->memory->past;
    float failing_then[PT_RECENT_FAILURES] = {0}, latest_then[PT_RECENT_FAILURES + 1] = {0};
    for (size_t i = 0; i < filling->slate->count; i++) {
        const PtTestRecord *record = &pt_known_test(filling->memory, filling->slate->rows[i].test)->past.record;
        if (!pt_record_is_failing(record))
            continue;
        filling->failing++;
        uint32_t failed_in = pt_record_failed_in(record, past->failing_builds);
        for (uint32_t bits = failed_in; bits; bits &= bits - 1) {
            failing_then[__builtin_ctz(bits)]++;
            latest_then[__builtin_ctz(bits)] += (float)(failed_in & 1);
        }
    }
    float weight = 1;
    for (unsigned age = 0; age < PT_RECENT_FAILURES; age++) {
        float crowd = (float)past->crowds[age];
        float either = MAX(crowd + (float)filling->failing - failing_then[age], 1);
        filling->together[age] = weight * failing_then[age] / either;
        filling->alone[age] = weight / either;
        float before = age + 1 < PT_RECENT_FAILURES ? (float)past->crowds[age + 1] : 0;
        float shared = latest_then[age + 1];
        filling->follows[age] = weight * shared / MAX(before + (float)past->crowds[0] - shared, 1) / MAX(crowd, 1);
        weight *= 0.97F;
    }
}

static unsigned octave(uint32_t value, unsigned most)
{
    return MIN(31U - (unsigned)__builtin_clz(value | 1), most);
}

static void describe_outcomes(const Filling *filling, const PtKnownTest *test, float *factors)
{
    const PtSuitePast *past = &filling->memory->past;
    const PtTestRecord *record = &test->past.record;
    float runs = (float)record->runs;
    bool failing = pt_record_is_failing(record);
    float idle = test->past.last_build ? (float)(past->builds - test->past.last_build + 1) : 1;
    factors[PT_TEST_RECENCY] = 1 / (record->failures ? 1 + (float)record->since_failure : 4 * (runs + 1));
    factors[PT_TEST_NEVER_FAILED] = record->failures ? 1 : YES;
    factors[PT_TEST_NEW] = test->past.last_build ? 1 : YES;
    factors[PT_TEST_FEW_RUNS] = 1 + (YES - 1) / (1 + runs);
    factors[PT_TEST_CLEAN_RUNS] = record->failures ? 1 : 1 + runs;
    factors[PT_TEST_FAILING] = failing ? YES : 1;
    factors[PT_TEST_STREAK] = failing ? 1 + (float)record->streak : 1;
    factors[PT_TEST_RATE] = ((float)record->failures + 0.1F) / (runs + 2);
    factors[PT_TEST_RECENT_RATE] = record->recent_rate + 0.03F;
    factors[PT_TEST_LATEST_RATE] = record->latest_rate + 0.03F;
    factors[PT_TEST_FLIPS] = (float)record->episodes / (runs + 2) + 0.003F;
    factors[PT_TEST_RETRIES] = 1 + 20 * record->retry_rate;
    factors[PT_TEST_BUILDS_SINCE] = record->failures ? (float)(past->builds - record->failed_build + 2) : 1;
    factors[PT_TEST_IDLE] = idle;
    factors[PT_TEST_FAILING_IDLE] = failing ? idle : 1;
    factors[PT_TEST_CROWD] = (float)MAX(record->crowd, 1);
    factors[PT_TEST_SHARE] = record->share / (record->share_builds + 1) + 0.02F / (float)filling->slate->count;
    factors[PT_TEST_LATELY_CHANGED] =
        test->past.changed_run ? 1 + (YES - 1) / (float)(2 + record->runs - test->past.changed_run) : 1;

    float together = 0, follows = 0;
    for (uint32_t bits = pt_record_failed_in(record, past->failing_builds); bits; bits &= bits - 1) {
        int age = __builtin_ctz(bits);
        together += filling->together[age] - (failing ? filling->alone[age] : 0);
        follows += filling->follows[age];
    }
    factors[PT_TEST_TOGETHER] = 1 + 3 * MAX(together, 0);
    factors[PT_TEST_FOLLOWS] = 1 + 3 * follows;
}

static float bounded_ratio(float part, float whole, float bound)
{
    return part > 0 && whole > 0 ? CLAMP(part / whole, 1 / bound, bound) : 1;
}

static void describe_durations(const PtTestRecord *record, const PtSlateRow *row, float *factors)
{
    factors[PT_TEST_SPEED] = 1 / row->seconds;
    factors[PT_TEST_SLOWED] = bounded_ratio(record->last_seconds, record->seconds, YES);
    factors[PT_TEST_SLOW_FAILURE] = bounded_ratio(record->fail_seconds, record->pass_seconds, YES * YES);
    factors[PT_TEST_UNSTEADY] = 1 + 2 * record->unsteadiness;
}

static void describe_tallies(const PtSuiteMemory *memory, PtKnownTest *test, float *factors)
{
    static const float smoothing[PT_TALLY_KINDS] = {0.3F, 0.5F, 0.3F};
    pt_tallies_fade(&test->past.tallies, memory->past.failing_builds);
    const PtTally *own = test->past.tallies.of;
    for (unsigned kind = 0; kind < PT_TALLY_KINDS; kind++)
        factors[PT_TEST_SURPRISE + kind] =
            (own[kind].observed + smoothing[kind]) / (own[kind].expected + smoothing[kind]);
    for (unsigned level = 0; level < PT_FAMILY_LEVELS; level++) {
        PtTallies *family = &pt_family(memory, test->families[level])->past.tallies;
        if (family->as_of != memory->past.failing_builds)
            pt_tallies_fade(family, memory->past.failing_builds);
        for (unsigned kind = 0; kind < PT_TALLY_KINDS; kind++) {
            float observed = family->of[kind].observed - own[kind].observed;
            float expected = family->of[kind].expected - own[kind].expected;
            factors[PT_TEST_FUNCTION_SURPRISE + kind * PT_FAMILY_LEVELS + level] =
                (MAX(observed, 0) + 0.5F) / (MAX(expected, 0) + 0.5F);
        }
    }
}

static void describe_odds(const PtSuitePast *past, const PtTestRecord *record, PtSlateRow *row, float *factors)
{
    row->buckets[PT_ODDS_RECENCY] =
        (uint8_t)(record->failures ? octave(record->since_failure + 1, 9) : 10 + octave(record->runs + 1, 8));
    row->buckets[PT_ODDS_PATTERN] = (uint8_t)((record->runs ? record->outcomes & 7 : 8) + (record->failures ? 9 : 0));
    row->buckets[PT_ODDS_DURATION] = (uint8_t)(octave((uint32_t)MIN(row->seconds * 1024, 1e9F), 30) / 2);
    row->expected = factors[PT_TEST_RECENCY];
    for (unsigned table = 0; table < PT_ODDS_TABLES; table++) {
        PtTally odds = past->odds[table][row->buckets[table]];
        row->odds[table] = (odds.observed + 1) / (odds.expected + 1);
        factors[PT_TEST_ODDS_RECENCY + table] = row->odds[table];
        row->expected *= row->odds[table];
    }
}

/* The changed files' blame for each test, in hundredths of a percent, by the low half of its key. */
static GHashTable *sum_links(const PtSuiteMemory *memory, const GPtrArray *changes)
{
    GHashTable *sums = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < changes->len; i++) {
        const PtFileLinks *links = pt_suite_memory_links(memory, changes->pdata[i], false);
        for (unsigned slot = 0; links && slot < PT_FILE_LINKS && links->blame[slot] > 0; slot++) {
            gpointer key = GUINT_TO_POINTER(links->tests[slot]);
            guint blame = (guint)MIN(1e4F * links->blame[slot] / (float)(links->changes + 1), 1e6F);
            g_hash_table_insert(sums, key, GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(sums, key)) + blame));
        }
    }
    return sums;
}

static void describe_change(Filling *filling, const GPtrArray *changes)
{
    g_autoptr(PtChangedPaths) changed = pt_changed_paths_index(changes);
    g_autoptr(GHashTable) links = sum_links(filling->memory, changes);
    /* Being near a change says less the wider it is. */
    float boost = 2 * (YES - 1) / (1 + (float)changes->len / 10);
    const char *file = NULL;
    PtCloseness close = {0};
    for (size_t i = 0; i < filling->slate->count; i++) {
        PtSlateRow *row = &filling->slate->rows[i];
        const PtKnownTest *test = pt_known_test(filling->memory, row->test);
        if (test->file != file)
            close = pt_changed_paths_compare(changed, &test->path);
        file = test->file;
        row->changed = close.own;
        row->linked = (float)GPOINTER_TO_UINT(g_hash_table_lookup(links, GUINT_TO_POINTER((uint32_t)test->key))) / 1e4F;
        float *factors = filling->slate->features[i];
        factors[PT_TEST_OWN_CHANGED] += boost * (float)close.own;
        factors[PT_TEST_SUBJECT_CHANGED] += boost * (float)close.subject;
        factors[PT_TEST_FOLDER_CHANGED] += boost * (float)close.folder;
        factors[PT_TEST_LIKENESS] += boost * close.likeness * close.likeness;
        factors[PT_TEST_LINKED] += 20 * row->linked;
        filling->changed += close.own;
        filling->linked += row->linked;
    }
}

static float odds_of(PtTally rate)
{
    return (rate.observed + 0.3F) / (rate.expected - rate.observed + 0.7F);
}

static float relative_size(size_t size, PtTally logs)
{
    return size && logs.expected > 0 ? (float)size / expf(logs.observed / logs.expected) : 1;
}

static void describe_build(const Filling *filling, const PtBuild *build)
{
    const PtSuitePast *past = &filling->memory->past;
    float *factors = filling->slate->build_features;
    factors[PT_BUILD_BIAS] = YES;
    factors[PT_BUILD_RATE] = odds_of(past->rate);
    factors[PT_BUILD_RECENT_RATE] = odds_of(past->recent_rate);
    factors[PT_BUILD_LAST_FAILED] = past->builds && past->last_failing_build == past->builds ? YES : 1;
    factors[PT_BUILD_FAILING] = 1 + (float)MIN(filling->failing, 10);
    factors[PT_BUILD_RISK] = MIN(filling->risk, 5) + 0.1F;
    factors[PT_BUILD_NEW] = 1 + (float)MIN(filling->unseen, 10);
    factors[PT_BUILD_SIZE] = relative_size(filling->slate->count, past->log_size);
    factors[PT_BUILD_CHANGE_SIZE] = relative_size(build->changes->len, past->log_change_size);
    factors[PT_BUILD_CHANGED_TESTS] = filling->changed ? YES : 1;
    factors[PT_BUILD_LINKED] = 1 + 5 * MIN(filling->linked, 1);
    take_logarithms(factors, PT_BUILD_FEATURE_COUNT);
}

void pt_slate_fill(PtSlate *slate, PtSuiteMemory *memory, const PtBuild *build)
{
    slate->count = build->tests->len;
    if (slate->count > slate->capacity) {
        slate->capacity = slate->count + slate->count / 8;
        slate->rows = g_renew(PtSlateRow, slate->rows, slate->capacity);
        slate->features = g_realloc_n(slate->features, slate->capacity, sizeof *slate->features);
    }
    Filling filling = {.memory = memory, .slate = slate};
    list_tests(&filling, build);
    compare_failures(&filling);
    double expected = 0;
    for (size_t i = 0; i < slate->count; i++) {
        PtSlateRow *row = &slate->rows[i];
        PtKnownTest *test = pt_known_test(memory, row->test);
        float *factors = slate->features[i];
        describe_outcomes(&filling, test, factors);
        describe_durations(&test->past.record, row, factors);
        describe_tallies(memory, test, factors);
        describe_odds(&memory->past, &test->past.record, row, factors);
        for (unsigned feature = PT_TEST_OWN_CHANGED; feature <= PT_TEST_LINKED; feature++)
            factors[feature] = 1;
        expected += (double)row->expected;
        filling.risk += test->past.record.recent_rate;
    }
    if (build->changes->len)
        describe_change(&filling, build->changes);
    for (size_t i = 0; i < slate->count; i++) {
        slate->rows[i].expected /= (float)expected;
        take_logarithms(slate->features[i], PT_TEST_FEATURE_COUNT);
    }
    describe_build(&filling, build);
}
