#include "suites/order/reasons.h"

/* A feature is the logarithm of a factor: this one is about 1.5. */
static const float NOTABLE = 0.4F;

static void add(GString *out, const char *clause)
{
    g_string_append(out, out->len ? "; " : "");
    g_string_append(out, clause);
}

static const char *plural(uint32_t count)
{
    return count == 1 ? "" : "s";
}

static void tell_past(GString *out, const PtKnownTest *test)
{
    const PtTestRecord *record = &test->past.record;
    if (!test->past.last_build)
        g_string_append(out, record->runs ? "new, and like a test that " : "new");
    else if (!record->runs)
        g_string_append(out, "always skipped so far");
    if (!record->runs)
        return;
    char text[96];
    if (pt_record_is_failing(record) && record->streak == 1)
        g_strlcpy(text, "failed in its last run", sizeof text);
    else if (pt_record_is_failing(record))
        g_snprintf(text, sizeof text, "failed in its last %u runs", record->streak);
    else if (record->failures)
        g_snprintf(text, sizeof text, "failed %u runs ago (%u of %u in all)", record->since_failure + 1,
                   record->failures, record->runs);
    else
        g_snprintf(text, sizeof text, "never failed in %u run%s", record->runs, plural(record->runs));
    g_string_append(out, text);
}

void pt_order_reason(GString *out, const PtSuiteMemory *memory, const PtSlate *slate, size_t row)
{
    const PtKnownTest *test = pt_known_test(memory, slate->rows[row].test);
    const float *features = slate->features[row];
    g_string_truncate(out, 0);
    tell_past(out, test);
    if (features[PT_TEST_RETRIES] > NOTABLE)
        add(out, "needed a retry lately");

    if (slate->rows[row].changed)
        add(out, "its file changed");
    else if (features[PT_TEST_LINKED] > NOTABLE)
        add(out, "failed before when these files changed");
    else if (features[PT_TEST_SUBJECT_CHANGED] > 0)
        add(out, "named after a changed file");
    else if (features[PT_TEST_LIKENESS] > NOTABLE)
        add(out, "named like a changed file");
    else if (features[PT_TEST_FOLDER_CHANGED] > NOTABLE)
        add(out, "near a changed file");

    if (pt_record_is_failing(&test->past.record))
        return;
    if (features[PT_TEST_TOGETHER] > NOTABLE)
        add(out, "has failed with tests that are failing now");
    else if (MAX(features[PT_TEST_FUNCTION_FRESH], features[PT_TEST_FILE_FRESH]) > NOTABLE)
        add(out, "tests beside it failed lately");
}
