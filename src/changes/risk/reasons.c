/* A matter is a reason when it moves this change's odds further than it moves those of the repository's usual commit,
 * and its facts bear that out. Sentences state only facts of the change. */
#include "changes/risk/reasons.h"

#include "base/units.h"
#include "learn/sort.h"

enum {
    MAX_REASONS = 4,
    SPLIT_FROM_LINES = 100,
    TEST_FROM_LINES = 10,
};

#define MIN_PUSH 0.04F
#define USUAL_PARTNER 0.5F

typedef struct {
    const PtRisk *risk;
    const PtMined *mined;
    const PtRiskFeatures *features;
    const float *values;
    float usual_added;
} Facts;

typedef struct {
    char text[80];
} Amount;

static Amount amount(float count, const char *one, const char *many)
{
    Amount result;
    g_snprintf(result.text, sizeof result.text, "%s %s", pt_count_format((int64_t)count).text, count == 1 ? one : many);
    return result;
}

#define LINES(count) amount(count, "line", "lines").text

static char *about_size(const Facts *facts, bool raises)
{
    float added = facts->values[PT_RISK_LA];
    if (added == 0)
        return raises ? NULL : g_strdup("It adds no hand-written lines.");
    if (!(facts->usual_added >= 0) || (raises ? added <= facts->usual_added : added >= facts->usual_added))
        return raises || added < SPLIT_FROM_LINES
                   ? g_strdup_printf("It adds %s%s.", raises ? "" : "only ", LINES(added))
                   : NULL;
    return g_strdup_printf("It adds %s, where the usual commit here adds %s.", LINES(added),
                           pt_count_format((int64_t)facts->usual_added).text);
}

static char *about_spread(const Facts *facts, bool raises)
{
    const float *values = facts->values;
    if (!raises)
        return values[PT_RISK_NF] == 1 ? g_strdup("It stays within one file.") : NULL;
    if (values[PT_RISK_HUNKS] < 3)
        return NULL;
    return g_strdup_printf("It is spread over %s in %s.", amount(values[PT_RISK_HUNKS], "place", "places").text,
                           amount(values[PT_RISK_SOURCE_FILES], "source file", "source files").text);
}

static char *about_kinds(const Facts *facts, bool raises)
{
    const float *values = facts->values;
    if (raises)
        return NULL;
    if (values[PT_RISK_SOURCE_ADDED] + values[PT_RISK_SOURCE_DELETED] == 0)
        return g_strdup("It changes no source code.");
    if (values[PT_RISK_SOURCE_ADDED] > 0 && values[PT_RISK_SOURCE_SHARE] < 0.5F)
        return g_strdup("Less than half of what it adds is source code.");
    return values[PT_RISK_HEADER_SHARE] > 0.5F ? g_strdup("Most of its code is in headers.") : NULL;
}

static char *about_rewrite(const Facts *facts, bool raises)
{
    const float *values = facts->values;
    if (raises)
        return values[PT_RISK_SOURCE_MODIFIED] > 0
                   ? g_strdup_printf("It rewrites %s of existing code.", LINES(values[PT_RISK_SOURCE_MODIFIED]))
                   : NULL;
    return values[PT_RISK_MOVED_SHARE] > 0.5F ? g_strdup("Most of the code that it adds was only moved.") : NULL;
}

static char *about_logic(const Facts *facts, bool raises)
{
    static const struct {
        PtRiskFeature feature;
        const char *one, *many;
    } PARTS[] = {{PT_RISK_BRANCHES, "branch", "branches"},
                 {PT_RISK_LOOPS, "loop", "loops"},
                 {PT_RISK_MEMORY, "use of memory or resources", "uses of memory or resources"},
                 {PT_RISK_CONCURRENCY, "use of locks or threads", "uses of locks or threads"}};
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++)
        if (facts->values[PARTS[i].feature] > 0)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                                   amount(facts->values[PARTS[i].feature], PARTS[i].one, PARTS[i].many).text);
    if (raises)
        return list->len ? g_strdup_printf("Its new code has %s.", list->str) : NULL;
    return !list->len && facts->values[PT_RISK_SOURCE_ADDED] > 0 ? g_strdup("It adds no branch or loop.") : NULL;
}

static char *about_lines(const Facts *facts, bool raises)
{
    const float *values = facts->values;
    if (raises && values[PT_RISK_TOUCHED_BY_FIXES] >= 0.4F)
        return g_strdup_printf("Bugfixes wrote about %.0f%% of the lines that it touches.",
                               100 * values[PT_RISK_TOUCHED_BY_FIXES]);
    if (raises && values[PT_RISK_TOUCHED_COMMITS] >= 5)
        return g_strdup("The lines that it touches come from many different commits.");
    return NULL;
}

static char *about_files(const Facts *facts, bool raises)
{
    const PtFilePast *past = &facts->features->worst_past;
    if (!facts->features->worst_file || past->changes < 3)
        return NULL;
    const char *path = pt_mined_name(facts->mined, facts->features->worst_file->path);
    if (!raises)
        return facts->values[PT_RISK_PRONENESS] < 0 ? g_strdup("Changes to its files have seldom needed a fix.") : NULL;
    if (past->defects > 0)
        return g_strdup_printf("%u of the last %u changes to %s later needed a fix.", past->defects, past->changes,
                               path);
    return past->fixes > 1
               ? g_strdup_printf("%u of the last %u changes to %s were bugfixes.", past->fixes, past->changes, path)
               : NULL;
}

static char *about_activity(const Facts *facts, bool raises)
{
    float activity = facts->values[PT_RISK_ACTIVITY];
    if (raises)
        return activity >= 8 ? g_strdup("Its files have changed often of late.") : NULL;
    return facts->values[PT_RISK_IDLE_DAYS] > 0 && activity < 2 ? g_strdup("Its files seldom change.") : NULL;
}

static char *about_partner(const Facts *facts, bool raises)
{
    const PtAbsentPartner *partner = &facts->features->partner;
    if (!raises || facts->values[PT_RISK_ABSENT_PARTNER] < USUAL_PARTNER)
        return NULL;
    return g_strdup_printf("It leaves %s alone, which usually changes with %s.",
                           pt_mined_name(facts->mined, partner->path), pt_mined_name(facts->mined, partner->with_path));
}

static char *about_familiarity(const Facts *facts, bool raises)
{
    bool newcomer = facts->values[PT_RISK_AUTHOR_SHARE] == 0 && facts->features->worst_past.changes >= 3;
    return raises && newcomer ? g_strdup("Its author has made none of the recent changes to its main files.") : NULL;
}

static char *about_purpose(const Facts *facts, bool raises)
{
    const float *values = facts->values;
    if (raises && facts->risk->bugfix)
        return g_strdup("It is a bugfix.");
    if (raises)
        return values[PT_RISK_SAYS_FEATURE] > 0 ? g_strdup("By its message, it adds a feature.") : NULL;
    return values[PT_RISK_SAYS_COSMETIC] > 0 || values[PT_RISK_SAYS_TIDY] > 0
               ? g_strdup("By its message, it tidies up.")
               : NULL;
}

/* Each gives NULL where the facts do not speak that way. */
static char *(*const SENTENCES[PT_ABOUT_COUNT])(const Facts *facts, bool raises) = {
    [PT_ABOUT_SIZE] = about_size,       [PT_ABOUT_SPREAD] = about_spread,
    [PT_ABOUT_KINDS] = about_kinds,     [PT_ABOUT_REWRITE] = about_rewrite,
    [PT_ABOUT_LOGIC] = about_logic,     [PT_ABOUT_LINES] = about_lines,
    [PT_ABOUT_FILES] = about_files,     [PT_ABOUT_ACTIVITY] = about_activity,
    [PT_ABOUT_PARTNER] = about_partner, [PT_ABOUT_FAMILIARITY] = about_familiarity,
    [PT_ABOUT_PURPOSE] = about_purpose,
};

static void advise(const Facts *facts, bool above_usual, GPtrArray *advice)
{
    const float *values = facts->values;
    const PtRisk *risk = facts->risk;
    const PtAbsentPartner *partner = &facts->features->partner;
    if (values[PT_RISK_ABSENT_PARTNER] >= USUAL_PARTNER)
        g_ptr_array_add(advice,
                        g_strdup_printf("Check whether %s must change too: it did in %u of the last %u commits to %s.",
                                        pt_mined_name(facts->mined, partner->path), partner->together, partner->of,
                                        pt_mined_name(facts->mined, partner->with_path)));
    if (values[PT_RISK_TEST_ADDED] == 0 && values[PT_RISK_SOURCE_ADDED] >= (risk->bugfix ? 1 : TEST_FROM_LINES))
        g_ptr_array_add(advice,
                        g_strdup(risk->bugfix ? "Add a test that fails without the fix: no test file gains a line."
                                              : "Add tests for the new code: no test file gains a line."));
    if (!above_usual || !risk->files->len)
        return;
    const PtRiskyFile *worst = &g_array_index(risk->files, PtRiskyFile, 0);
    if (values[PT_RISK_SOURCE_ADDED] >= SPLIT_FROM_LINES)
        g_ptr_array_add(advice,
                        worst->probability < 0.9F * risk->probability
                            ? g_strdup_printf("Split it into smaller changes: its riskiest file alone scores %.0f%%.",
                                              100 * worst->probability)
                            : g_strdup("Split it into steps that can be reviewed and tested one at a time."));
    g_ptr_array_add(advice, g_strdup_printf(worst->past.changes >= 3 && worst->past.by_author == 0
                                                ? "Ask someone who has worked on %s to review it."
                                                : "Review %s first.",
                                            worst->path));
}

void pt_risk_explain(PtRisk *risk, const PtMined *mined, const PtRiskFeatures *features, const PtRiskModel *model,
                     const PtRiskStandard *standard)
{
    Facts facts = {risk, mined, features, features->values, standard->usual_added};
    float pushes[PT_ABOUT_COUNT];
    pt_risk_pushes(model, standard->own, features->values, &features->terms, pushes);
    float total = 0;
    for (unsigned matter = 0; matter < PT_ABOUT_COUNT; matter++)
        total += pushes[matter] -= standard->usual_pushes[matter];
    bool raises = total > 0;
    PtKeyed order[PT_ABOUT_COUNT];
    for (unsigned matter = 0; matter < PT_ABOUT_COUNT; matter++)
        order[matter] = (PtKeyed){pt_float_key(raises ? -pushes[matter] : pushes[matter]), matter};
    pt_sort_keyed(order, PT_ABOUT_COUNT);
    for (unsigned i = 0; i < PT_ABOUT_COUNT && pt_key_float(order[i].key) < -MIN_PUSH; i++) {
        char *sentence = risk->reasons->len < MAX_REASONS ? SENTENCES[order[i].payload](&facts, raises) : NULL;
        if (sentence)
            g_ptr_array_add(risk->reasons, sentence);
    }
    if (!risk->reasons->len)
        g_ptr_array_add(risk->reasons,
                        g_strdup_printf("Nothing stands out: it adds %s in %s.", LINES((float)risk->added),
                                        amount((float)risk->n_files, "file", "files").text));
    advise(&facts, raises, risk->advice);
}
