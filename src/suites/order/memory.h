/* All that the test order remembers of a project's builds, within fixed bounds. It does not depend on any model.
 * Builds are numbered from 1. Every struct that is saved whole holds 32-bit fields only. */
#pragma once

#include "suites/history/build.h"
#include "suites/order/families.h"
#include "suites/order/lessons.h"
#include "suites/order/paths.h"

#define PT_SUITE_MEMORY_VERSION 2

enum {
    PT_MEMORY_MAX_TESTS = 500000,
    PT_MEMORY_MAX_FILES = 20000,
    PT_RECENT_FAILURES = 32, /* failing builds whose failures are told apart: the bits of `failed_in` */
    PT_FILE_LINKS = 8,
    PT_ODDS_BUCKETS = 24,
    PT_REPLAY_STRIDE = 32, /* failing builds between checkpoints */
};

typedef struct {
    float observed, expected;
} PtTally;

typedef enum {
    PT_TALLY_SURPRISE, /* shares of a build's failures, against what the test's own past suggested */
    PT_TALLY_EXCESS,   /* failures, against the build's mean */
    PT_TALLY_FRESH,    /* the same, soon forgotten */
    PT_TALLY_KINDS
} PtTallyKind;

/* They fade with each failing build, which is applied when they are next used. */
typedef struct {
    PtTally of[PT_TALLY_KINDS];
    uint32_t as_of; /* failing builds */
} PtTallies;

/* What a new test can inherit. */
typedef struct {
    uint32_t runs, failures;
    uint32_t episodes;                          /* runs of failures in a row */
    uint32_t lone_failures;                     /* with a pass on either side */
    uint32_t since_failure;                     /* passes since, if there are failures */
    uint32_t streak;                            /* the length of the latest episode */
    uint32_t outcomes;                          /* bit 0 is set if the latest run failed, and so on */
    uint32_t desk_runs;                         /* the same for runs at a desk */
    uint32_t failed_build, crowd;               /* the latest build in which it failed, and how many tests did */
    uint32_t failed_in, failed_in_as_of;        /* bit 0 is the failing build `failed_in_as_of` */
    float latest_rate, recent_rate, retry_rate; /* moving means */
    float share, share_builds;                  /* of the failures of the failing builds that it ran in */
    float seconds, last_seconds, pass_seconds, fail_seconds; /* 0 if unknown */
    float unsteadiness;                                      /* of its duration */
} PtTestRecord;

typedef struct {
    PtTestRecord record;
    PtTallies tallies;
    uint32_t first_build, last_build; /* 0 until it is seen in one */
    uint32_t changed_run;             /* its run that followed the latest change to its file, or 0 */
} PtTestPast;

typedef struct {
    PtTestPast past;
    const char *name, *file;
    uint64_t key;
    uint32_t families[PT_FAMILY_LEVELS]; /* 0 for none */
    PtPathKeys path;
    bool numbered, inherited;
    uint32_t slate; /* the latest that it is on */
} PtKnownTest;

typedef struct {
    PtTallies tallies;
    uint32_t births, birth_builds, returns; /* new members, builds that brought any, members that were seen again */
    uint32_t last_birth;
    float log_seconds, timed; /* summed over its members' first durations */
} PtFamilyPast;

typedef struct {
    PtFamilyPast past;
    uint64_t key;
    uint32_t elder; /* 1 + the member that failed last or, if none has, ran last; or 0 */
} PtFamily;

/* The tests that began to fail when a file changed. */
typedef struct {
    uint32_t changes, last_build;
    uint32_t tests[PT_FILE_LINKS]; /* the low half of their keys */
    float blame[PT_FILE_LINKS];
} PtFileLinks;

typedef enum {
    PT_ODDS_RECENCY,
    PT_ODDS_PATTERN,
    PT_ODDS_DURATION,
    PT_ODDS_TABLES
} PtOddsTable;

typedef struct {
    uint32_t builds, failing_builds, last_failing_build;
    uint32_t crowds[PT_RECENT_FAILURES];           /* failures per failing build, the latest first */
    PtTally odds[PT_ODDS_TABLES][PT_ODDS_BUCKETS]; /* how this project departs from the heuristic */
    PtTally rate, recent_rate;                     /* failing builds among builds */
    PtTally density;                               /* in a failing build, further failures among further tests */
    PtTally log_size, log_change_size;             /* sums and counts */
    PtLessons order, forecast;
    PtLessons checkpoints[2]; /* `order` as it was before samples 0 and PT_REPLAY_STRIDE */
} PtSuitePast;

typedef struct {
    PtSuitePast past;
    GArray *tests;                         /* of PtKnownTest */
    GArray *families;                      /* of PtFamily; the first stands for none */
    GHashTable *links;                     /* PtFileLinks by the hash of a path */
    GPtrArray *samples;                    /* PtBuildSample of the latest failing builds, oldest first */
    GHashTable *test_index, *family_index; /* a test's key to 1 + its index; a family's to its index */
    GStringChunk *strings;
    uint32_t slates;
} PtSuiteMemory;

PtSuiteMemory *pt_suite_memory_new(void);
void pt_suite_memory_free(PtSuiteMemory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtSuiteMemory, pt_suite_memory_free)

/* The index of a test, which is added if it is unknown. Indexes last until the next build is learned. */
uint32_t pt_suite_memory_intern(PtSuiteMemory *memory, const char *name, const char *file);
uint32_t pt_suite_memory_intern_family(PtSuiteMemory *memory, uint64_t key);

static inline PtKnownTest *pt_known_test(const PtSuiteMemory *memory, uint32_t index)
{
    return &g_array_index(memory->tests, PtKnownTest, index);
}

static inline PtFamily *pt_family(const PtSuiteMemory *memory, uint32_t index)
{
    return &g_array_index(memory->families, PtFamily, index);
}

static inline bool pt_record_is_failing(const PtTestRecord *record)
{
    return record->outcomes & 1;
}

/* Whether names in one of the test's families hold random values: they keep appearing, and hardly any returns. */
bool pt_suite_memory_is_random(const PtSuiteMemory *memory, const PtKnownTest *test);

/* Forgets spent random names and, past the bounds, the tests and files that were seen longest ago. */
void pt_suite_memory_trim(PtSuiteMemory *memory);

/* Lends what is known of a changed file: NULL if nothing is, unless `create`. */
PtFileLinks *pt_suite_memory_links(const PtSuiteMemory *memory, const char *path, bool create);

GBytes *pt_suite_memory_encode(const PtSuiteMemory *memory);
/* NULL if the bytes are damaged or of another version. */
PtSuiteMemory *pt_suite_memory_decode(const void *data, size_t size);
