#include "logs/live/evidence.h"

#include <math.h>

/* A line that this share of passing runs held is expected. */
#define EXPECTED_SHARE 0.9F

/* A set of lines that the memory leads us to expect, and how many of them came. */
typedef struct {
    GArray *positions; /* uint32_t: where each usually comes; filled on first need */
    uint32_t seen;
    uint32_t reached; /* the usual position of the latest that came */
} Trail;

typedef struct {
    uint32_t count, next_judged;
} Tally;

struct PtEvidence {
    const PtMemory *memory;
    const PtUsual *usual;
    uint32_t since_fail; /* runs since the latest failing one */
    uint64_t offset;     /* lines of earlier steps */

    uint64_t position;
    Tally tallies[PT_STANDING_COUNT][PT_SEVERITY_COUNT];
    PtSeverity top;            /* the highest severity among the clues */
    uint32_t usual_before_top; /* usual lines that had come when the latest such clue did */
    uint32_t usual_lines;
    float failing_runs;     /* the most failing runs behind one line that never passed */
    float error_fail_share; /* the highest fail_share among error lines */
    Trail passing;          /* lines of nearly every passing run */
    Trail failing;          /* lines of the latest failure that never passed */
};

static bool is_expected(const PtEvidence *evidence, const PtSeen *seen)
{
    return seen->since_pass != PT_NEVER_SEEN && seen->passes >= EXPECTED_SHARE * evidence->usual->passes;
}

static bool marks_latest_failure(const PtEvidence *evidence, const PtSeen *seen)
{
    return seen->since_pass == PT_NEVER_SEEN && seen->since_fail == evidence->since_fail;
}

static void trail_step(Trail *trail, const PtSeen *seen)
{
    trail->seen++;
    trail->reached = seen->first_line;
}

/* How many of the trail's lines usually come by `position`. */
static uint32_t trail_due(const Trail *trail, uint64_t position)
{
    const uint32_t *positions = (const uint32_t *)(const void *)trail->positions->data;
    uint32_t due = 0, limit = (uint32_t)MIN(position, UINT32_MAX);
    for (guint i = 0; i < trail->positions->len; i++)
        due += positions[i] <= limit;
    return due;
}

static void lay_trails(PtEvidence *evidence)
{
    evidence->passing.positions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    evidence->failing.positions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    size_t count = 0;
    const PtSeen *entries = pt_memory_entries(evidence->memory, &count);
    for (const PtSeen *seen = entries; seen < entries + count; seen++) {
        if (is_expected(evidence, seen))
            g_array_append_vals(evidence->passing.positions, &seen->first_line, 1);
        else if (marks_latest_failure(evidence, seen))
            g_array_append_vals(evidence->failing.positions, &seen->first_line, 1);
    }
}

PtEvidence *pt_evidence_new(const PtMemory *memory, const PtSummary *earlier)
{
    PtEvidence *evidence = g_new0(PtEvidence, 1);
    evidence->memory = memory;
    evidence->usual = pt_memory_usual(memory);
    evidence->since_fail = (uint32_t)g_bit_nth_lsf(evidence->usual->recent_fail, -1);
    if (!earlier)
        return evidence;

    /* Earlier steps have passed, so their new lines are no evidence. */
    evidence->offset = pt_summary_shape(earlier)->lines;
    size_t count = 0;
    const PtSummaryEntry *lines = pt_summary_entries(earlier, &count);
    for (size_t i = 0; i < count; i++) {
        const PtSeen *seen = pt_memory_find(memory, lines[i].signature);
        if (seen && is_expected(evidence, seen))
            trail_step(&evidence->passing, seen);
    }
    return evidence;
}

void pt_evidence_free(PtEvidence *evidence)
{
    if (!evidence)
        return;
    g_clear_pointer(&evidence->passing.positions, g_array_unref);
    g_clear_pointer(&evidence->failing.positions, g_array_unref);
    g_free(evidence);
}

/* The share of failures among the runs that held it, drawn toward a usual failure rate. */
static float fail_share(float passes, float fails)
{
    return (fails + 0.15F) / (passes + fails + 1);
}

static PtStanding standing_of(const PtUsual *usual, const PtSeen *seen, PtSeverity severity, unsigned count)
{
    bool passed = seen && seen->since_pass != PT_NEVER_SEEN && severity <= MAX(seen->severity, PT_SEVERITY_COMPLAINT);
    if (count > 1)
        return passed && severity >= PT_SEVERITY_PROSE && count == seen->count + seen->count / 2U + 1
                   ? PT_STANDING_REPEATED
                   : PT_STANDING_USUAL;
    /* Until a run has passed, every line is new or was seen only in failures, and neither means anything. Most
     * passing logs complain of something, so only a line that reports an error counts. */
    if (usual->since_pass == PT_NEVER_SEEN)
        return severity < PT_SEVERITY_REPORT ? PT_STANDING_USUAL : PT_STANDING_UNSEEN;
    if (!passed)
        return seen && seen->since_pass == PT_NEVER_SEEN ? PT_STANDING_FAILING : PT_STANDING_UNSEEN;
    if (seen->since_pass <= usual->since_pass || seen->passes > usual->passes / 2)
        return PT_STANDING_USUAL;
    return severity >= PT_SEVERITY_PROSE || seen->fails > seen->passes + 1 ? PT_STANDING_RARE : PT_STANDING_USUAL;
}

PtLineClue pt_evidence_examine(const PtEvidence *evidence, const PtLine *line, PtSeverity severity, unsigned count)
{
    const PtSeen *seen = pt_memory_find(evidence->memory, line->signature);
    PtStanding standing = standing_of(evidence->usual, seen, severity, count);
    /* What is known of "0 failed" says nothing of "2 failed". */
    if (standing == PT_STANDING_UNSEEN || (count > 1 && standing == PT_STANDING_USUAL))
        seen = NULL;
    return (PtLineClue){standing, severity, seen, line->flags & PT_LINE_RED};
}

static bool is_unpassed(PtStanding standing)
{
    return standing == PT_STANDING_UNSEEN || standing == PT_STANDING_FAILING;
}

bool pt_evidence_add(PtEvidence *evidence, const PtLineClue *clue, uint64_t position)
{
    const PtSeen *seen = clue->seen;
    evidence->position = evidence->offset + position;
    if (clue->standing == PT_STANDING_USUAL) {
        evidence->usual_lines++;
        if (seen && is_expected(evidence, seen))
            trail_step(&evidence->passing, seen);
        return false;
    }

    if (is_unpassed(clue->standing) && clue->severity >= evidence->top) {
        evidence->top = clue->severity;
        evidence->usual_before_top = evidence->usual_lines;
    }
    bool stronger = false;
    if (clue->standing == PT_STANDING_FAILING) {
        stronger = seen->fails > 1.5F * evidence->failing_runs;
        evidence->failing_runs = MAX(evidence->failing_runs, seen->fails);
        if (marks_latest_failure(evidence, seen))
            trail_step(&evidence->failing, seen);
    }
    if (seen && clue->severity >= PT_SEVERITY_PROSE) {
        float share = fail_share(seen->passes, seen->fails);
        stronger |= share > evidence->error_fail_share + 0.05F;
        evidence->error_fail_share = MAX(evidence->error_fail_share, share);
    }

    Tally *tally = &evidence->tallies[clue->standing][clue->severity];
    if (++tally->count < tally->next_judged && !stronger)
        return false;
    tally->next_judged = tally->count + 1 + tally->count / (clue->severity >= PT_SEVERITY_PROSE ? 4 : 1);
    return true;
}

static float count_clues(const PtEvidence *evidence, PtStanding standing, PtSeverity from)
{
    uint32_t count = 0;
    for (int severity = (int)from; severity < PT_SEVERITY_COUNT; severity++)
        count += evidence->tallies[standing][severity].count;
    return (float)count;
}

static float count_unpassed(const PtEvidence *evidence, PtSeverity from)
{
    return count_clues(evidence, PT_STANDING_UNSEEN, from) + count_clues(evidence, PT_STANDING_FAILING, from);
}

static void describe_line(const PtEvidence *evidence, const PtLineClue *clue, float *features)
{
    const PtSeen *seen = clue->seen;
    features[PT_LIVE_LINE_SEVERITY] = (float)clue->severity;
    features[PT_LIVE_LINE_RED] = clue->red;
    features[PT_LIVE_LINE_PASSES] = seen ? seen->passes : 0;
    features[PT_LIVE_LINE_FAILS] = seen ? seen->fails : 0;
    features[PT_LIVE_LINE_FAIL_SHARE] = seen ? fail_share(seen->passes, seen->fails) : NAN;
    features[PT_LIVE_LINE_SINCE_FAIL] = seen ? (float)seen->since_fail : PT_NEVER_SEEN;
    features[PT_LIVE_LINE_SURPRISES] = (float)evidence->usual->surprises[clue->severity];
}

static void describe_clues(const PtEvidence *evidence, float *features)
{
    features[PT_LIVE_TOP_SEVERITY] = (float)evidence->top;
    features[PT_LIVE_TOP_SURPRISES] = (float)evidence->usual->surprises[evidence->top];
    features[PT_LIVE_COMPLAINTS] = count_unpassed(evidence, PT_SEVERITY_COMPLAINT);
    features[PT_LIVE_PROSE_ERRORS] = count_unpassed(evidence, PT_SEVERITY_PROSE);
    features[PT_LIVE_REPORTS] = count_unpassed(evidence, PT_SEVERITY_REPORT);
    features[PT_LIVE_VERDICTS] = count_unpassed(evidence, PT_SEVERITY_VERDICT);
    features[PT_LIVE_RARE_ERRORS] = count_clues(evidence, PT_STANDING_RARE, PT_SEVERITY_PROSE) +
                                    count_clues(evidence, PT_STANDING_REPEATED, PT_SEVERITY_PROSE);
    features[PT_LIVE_FAILING_LINES] = count_clues(evidence, PT_STANDING_FAILING, PT_SEVERITY_NONE);
    features[PT_LIVE_FAILING_SEVERITY] = -1;
    for (int severity = 0; severity < PT_SEVERITY_COUNT; severity++)
        if (evidence->tallies[PT_STANDING_FAILING][severity].count)
            features[PT_LIVE_FAILING_SEVERITY] = (float)severity;
    features[PT_LIVE_FAILING_RUNS] = evidence->failing_runs;
    features[PT_LIVE_ERROR_FAIL_SHARE] = evidence->error_fail_share;
    features[PT_LIVE_UNSEEN_LINES] = count_clues(evidence, PT_STANDING_UNSEEN, PT_SEVERITY_NONE);
}

/* These compare the run with passing ones, so they are missing until there is one. */
static void describe_course(PtEvidence *evidence, float *features)
{
    if (evidence->usual->since_pass == PT_NEVER_SEEN) {
        features[PT_LIVE_ERROR_DENSITY] = features[PT_LIVE_SINCE_TOP] = NAN;
        features[PT_LIVE_POSITION] = features[PT_LIVE_MISSING] = features[PT_LIVE_RETRACED] = NAN;
        return;
    }
    if (!evidence->passing.positions)
        lay_trails(evidence);
    const Trail *passing = &evidence->passing, *failing = &evidence->failing;
    float due = (float)trail_due(passing, passing->reached);
    features[PT_LIVE_MISSING] = MAX(due - (float)passing->seen, 0) / (due + 10);
    due = (float)trail_due(failing, MAX(failing->reached, evidence->position));
    features[PT_LIVE_RETRACED] = due > 0 ? MIN((float)failing->seen / due, 1) : NAN;
    features[PT_LIVE_ERROR_DENSITY] =
        count_unpassed(evidence, PT_SEVERITY_PROSE) / (count_unpassed(evidence, PT_SEVERITY_NONE) + 5);
    features[PT_LIVE_SINCE_TOP] = (float)(evidence->usual_lines - evidence->usual_before_top);
    features[PT_LIVE_POSITION] = (float)((double)evidence->position / MAX(evidence->usual->lines, 1));
}

static void describe_job(const PtUsual *usual, float *features)
{
    bool compared = usual->passes > 1.01F;
    features[PT_LIVE_JOB_PASSES] = MIN(usual->passes, 20);
    features[PT_LIVE_JOB_FAIL_SHARE] = fail_share(usual->passes, usual->fails);
    features[PT_LIVE_JOB_STREAK] = (float)MIN(MIN(usual->since_pass, usual->runs), 8);
    features[PT_LIVE_JOB_NOVELTY] = compared ? (float)usual->novelty : NAN;
    features[PT_LIVE_JOB_ERROR_SHARE] =
        usual->since_pass != PT_NEVER_SEEN ? (float)(usual->errors / (usual->lines + 100)) : NAN;
    features[PT_LIVE_JOB_ERRORS] = usual->since_pass != PT_NEVER_SEEN ? (float)usual->errors : NAN;
}

void pt_evidence_features(PtEvidence *evidence, const PtLineClue *clue, float features[PT_LIVE_FEATURE_COUNT])
{
    describe_line(evidence, clue, features);
    describe_clues(evidence, features);
    describe_course(evidence, features);
    describe_job(evidence->usual, features);
}
