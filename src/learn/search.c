/* Each setting that may vary is an axis with positions from 0 to 1.
 * The frugal search follows CFO (Wu et al. 2021): it starts where trials are cheap, and steps in a random direction or
 * its opposite while that helps. Among spaces it is successive halving, on the best score of each so far. */
#include "learn/search.h"

#include "base/compare.h"
#include "learn/random.h"

#include <math.h>
#include <string.h>

enum {
    ATTEMPTS = 50, /* at finding untried settings, before a space counts as used up */
    MAX_LEVELS = 7,
};

bool pt_search_method_parse(const char *name, PtSearchMethod *method, GError **error)
{
    static const char *const names[] = {"grid", "random", "frugal"};
    for (*method = PT_SEARCH_GRID; *method <= PT_SEARCH_FRUGAL; ++*method)
        if (g_ascii_strcasecmp(names[*method], name) == 0)
            return true;
    return pt_fail(error, PT_ERROR_USAGE, "there is no search '%s'; choose from grid, random, frugal", name);
}

static bool list_values(PtSpace *space, const char *setting, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
    int index = pt_params_find(space->defaults.specs, sides[0]);
    if (index < 0 || !sides[1] || !*sides[1])
        return pt_params_parse(&space->defaults, setting, error);
    g_clear_pointer(&space->listed[index], g_array_unref);
    GArray *listed = space->listed[index] = g_array_new(FALSE, FALSE, sizeof(double));
    g_auto(GStrv) values = g_strsplit(sides[1], "|", -1);
    for (char **value = values; *value; value++) {
        g_autofree char *one = g_strconcat(sides[0], "=", *value, NULL);
        if (!pt_params_parse(&space->defaults, one, error))
            return false;
        g_array_append_val(listed, space->defaults.values[index]);
    }
    space->defaults.values[index] = g_array_index(listed, double, 0);
    return true;
}

PtSpace *pt_space_new(const PtParamSpec *specs, const char *text, GError **error)
{
    g_autoptr(PtSpace) space = g_new0(PtSpace, 1);
    space->defaults = pt_params_defaults(specs);
    g_auto(GStrv) settings = pt_params_split(text);
    for (char **setting = settings; *setting; setting++)
        if (!list_values(space, *setting, error))
            return NULL;
    return g_steal_pointer(&space);
}

void pt_space_free(PtSpace *space)
{
    for (int i = 0; space && i < PT_MAX_PARAMS; i++)
        g_clear_pointer(&space->listed[i], g_array_unref);
    g_free(space);
}

static bool is_axis(const PtSpace *space, int i)
{
    const PtParamSpec *spec = &space->defaults.specs[i];
    return space->listed[i] ? space->listed[i]->len > 1 : spec->search_min != spec->search_max;
}

/* Three digits are enough, and read well in a leaderboard. */
static double value_at(const PtSpace *space, int i, double position)
{
    const GArray *listed = space->listed[i];
    if (listed)
        return g_array_index(listed, double, MIN((unsigned)(position * listed->len), listed->len - 1));
    const PtParamSpec *spec = &space->defaults.specs[i];
    if (spec->choice_names)
        return fmin(floor(spec->search_min + position * (spec->search_max - spec->search_min + 1)), spec->search_max);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.3g", pt_param_search_value(spec, position));
    return fmin(fmax(g_ascii_strtod(digits, NULL), spec->min), spec->max);
}

static double position_of(const PtSpace *space, int i, double value)
{
    const GArray *listed = space->listed[i];
    for (unsigned place = 0; listed && place < listed->len; place++)
        if (g_array_index(listed, double, place) == value)
            return (place + 0.5) / listed->len;
    const PtParamSpec *spec = &space->defaults.specs[i];
    double low = spec->search_min, high = spec->search_max;
    value = CLAMP(value, low, high);
    return spec->logarithmic ? log(value / low) / log(high / low) : (value - low) / (high - low);
}

static double listed_count(const PtSpace *space)
{
    double count = 1;
    for (int i = 0; i < PT_MAX_PARAMS; i++)
        count *= space->listed[i] ? space->listed[i]->len : 1;
    return count;
}

double pt_search_listed_count(const PtSearch *search)
{
    double count = 0;
    for (unsigned i = 0; i < search->n_spaces; i++)
        count += listed_count(search->spaces[i]);
    return count;
}

/* The search's state within one space. */
typedef struct {
    unsigned index, n_tried;
    const PtSpace *space;
    PtRandom random;
    PtTrial best;
    bool used_up, turn_back;
    double direction[PT_MAX_PARAMS];
} Arm;

typedef struct {
    const PtSearch *search;
    GArray *trials;
} Run;

static bool was_tried(const Run *run, const Arm *arm, const PtParams *params)
{
    for (unsigned i = 0; i < run->trials->len; i++) {
        const PtTrial *trial = &g_array_index(run->trials, PtTrial, i);
        bool same = trial->space == arm->index;
        for (int j = 0; same && params->specs[j].name; j++)
            same = trial->params.values[j] == params->values[j];
        if (same)
            return true;
    }
    return false;
}

static double rank_of(double score)
{
    return isnan(score) ? -INFINITY : score;
}

static bool try_params(Run *run, Arm *arm, const PtParams *params, GError **error)
{
    PtTrial trial = {arm->index, *params, NAN};
    if (!run->search->score(&trial, run->search->data, error))
        return false;
    g_array_append_val(run->trials, trial);
    if (arm->n_tried++ == 0 || rank_of(trial.score) > rank_of(arm->best.score)) {
        arm->best = trial;
        arm->turn_back = false;
    }
    return true;
}

/* Gives the axes, in the order of their specs, one more level each while the grid fits in `budget`. */
static void spread_levels(const PtSpace *space, unsigned budget, unsigned *levels)
{
    unsigned size = 1;
    for (unsigned level = 2; level <= MAX_LEVELS; level++) {
        for (int i = 0; space->defaults.specs[i].name; i++) {
            if (is_axis(space, i) && levels[i] == level - 1 && size / levels[i] * level <= budget) {
                size = size / levels[i] * level;
                levels[i] = level;
            }
        }
    }
}

static bool run_grid(Run *run, Arm *arm, unsigned budget, GError **error)
{
    const PtSpace *space = arm->space;
    unsigned levels[PT_MAX_PARAMS], size = 1;
    for (int i = 0; i < PT_MAX_PARAMS; i++)
        levels[i] = space->listed[i] ? space->listed[i]->len : 1;
    if (listed_count(space) == 1)
        spread_levels(space, budget, levels);
    for (int i = 0; i < PT_MAX_PARAMS; i++)
        size *= levels[i];
    for (unsigned cell = 0; cell < size; cell++) {
        PtParams params = space->defaults;
        for (unsigned i = 0, rest = cell; i < PT_MAX_PARAMS; rest /= levels[i++])
            if (levels[i] > 1)
                params.values[i] = value_at(space, (int)i, (rest % levels[i] + 0.5) / levels[i]);
        if (!was_tried(run, arm, &params) && !try_params(run, arm, &params, error))
            return false;
    }
    return true;
}

static PtParams propose_random(Arm *arm, unsigned attempt)
{
    PtParams params = arm->space->defaults;
    for (int i = 0; arm->n_tried + attempt > 0 && params.specs[i].name; i++)
        if (is_axis(arm->space, i))
            params.values[i] = value_at(arm->space, i, pt_random_uniform(&arm->random));
    return params;
}

static PtParams propose_frugal(Arm *arm, unsigned attempt)
{
    PtParams params = arm->space->defaults;
    for (int i = 0; arm->n_tried == 0 && params.specs[i].name; i++)
        if (params.specs[i].costly && is_axis(arm->space, i))
            params.values[i] = value_at(arm->space, i, 0);
    if (arm->n_tried < 2 && attempt == 0)
        return params;

    params = arm->best.params;
    double step = 0.25 * (1 + attempt / 5.0); /* longer, where near settings have all been tried */
    for (int i = 0; params.specs[i].name; i++) {
        if (!is_axis(arm->space, i))
            continue;
        arm->direction[i] = arm->turn_back ? -arm->direction[i] : pt_random_normal(&arm->random);
        double position = position_of(arm->space, i, params.values[i]) + step * arm->direction[i];
        params.values[i] = value_at(arm->space, i, CLAMP(position, 0, 1));
    }
    arm->turn_back = !arm->turn_back;
    return params;
}

static bool try_next(Run *run, Arm *arm, GError **error)
{
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        PtParams params = (run->search->method == PT_SEARCH_FRUGAL ? propose_frugal : propose_random)(arm, attempt);
        if (!was_tried(run, arm, &params))
            return try_params(run, arm, &params, error);
    }
    arm->used_up = true;
    return true;
}

static int most_promising_first(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const Arm *a = first, *b = second;
    if (a->used_up != b->used_up)
        return a->used_up - b->used_up;
    return PT_COMPARE(rank_of(b->best.score), rank_of(a->best.score));
}

static bool run_rounds(Run *run, Arm *arms, GError **error)
{
    const PtSearch *search = run->search;
    unsigned active = search->n_spaces, stage_end = 2 * active;
    while (run->trials->len < search->trials && !arms[0].used_up) {
        for (unsigned i = 0; i < active && run->trials->len < search->trials; i++)
            if (!arms[i].used_up && !try_next(run, &arms[i], error))
                return false;
        g_qsort_with_data(arms, (int)search->n_spaces, sizeof *arms, most_promising_first, NULL);
        if (search->method == PT_SEARCH_FRUGAL && run->trials->len >= stage_end) {
            active = (active + 1) / 2;
            stage_end = run->trials->len + (search->trials - run->trials->len) / g_bit_storage(active);
        }
    }
    return true;
}

GArray *pt_search_run(const PtSearch *search, GError **error)
{
    double least = search->method == PT_SEARCH_GRID ? pt_search_listed_count(search) : search->n_spaces;
    if (search->trials < least || search->trials > PT_MAX_TRIALS) {
        pt_error_set(error, PT_ERROR_USAGE, "this search needs at least %.0f trials, and the limit is %u; %s", least,
                     PT_MAX_TRIALS, least > PT_MAX_TRIALS ? "list fewer values" : "change --trials");
        return NULL;
    }
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(PtTrial));
    g_autofree Arm *arms = g_new0(Arm, search->n_spaces + 1);
    for (unsigned i = 0; i < search->n_spaces; i++)
        arms[i] = (Arm){.index = i, .space = search->spaces[i], .random = pt_random(search->seed, i)};
    Run run = {search, trials};
    if (search->method != PT_SEARCH_GRID)
        return run_rounds(&run, arms, error) ? g_steal_pointer(&trials) : NULL;
    unsigned share = 1 + (search->trials - (unsigned)least) / MAX(search->n_spaces, 1);
    for (unsigned i = 0; i < search->n_spaces; i++)
        if (!run_grid(&run, &arms[i], share, error))
            return NULL;
    return g_steal_pointer(&trials);
}
