/* OWL-QN (Andrew and Gao, "Scalable Training of L1-Regularized Log-Linear Models", 2007), which without a penalty is
 * L-BFGS with a backtracking line search. The history is single precision: it only steers, and reading it is most of
 * the work on wide data. */
#include "learn/minimize.h"

#include "learn/simd.h"

#include <string.h>

enum {
    HISTORY = 8,
    MAX_HALVINGS = 40,
    LANES = 16,
};

typedef struct {
    const PtMinimization *problem;
    double *point, *gradient, *trial, *trial_gradient;
    double value;
    float *slope; /* the gradient with the penalty's */
    float *direction;
    float *steps, *changes; /* HISTORY x size, a ring: how the point and the gradient moved */
    double curvatures[HISTORY];
    unsigned remembered;
} Search;

PT_VECTORIZED static double dot(const float *a, const float *b, size_t size)
{
    double lanes[LANES] = {0}, sum = 0;
    size_t i = 0;
    for (; i + LANES <= size; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += (double)a[i + lane] * b[i + lane];
    for (; i < size; i++)
        sum += (double)a[i] * b[i];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

PT_VECTORIZED static void add_scaled(float *to, const float *from, float scale, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] += scale * from[i];
}

static double evaluate(const PtMinimization *problem, const double *point, double *gradient)
{
    double value = problem->evaluate(point, gradient, problem->data);
    for (size_t i = 0; problem->l1 && i < problem->size; i++)
        value += problem->l1[i] * fabs(point[i]);
    return value;
}

/* Returns the slope's length. */
static double find_slope(Search *search)
{
    const PtMinimization *problem = search->problem;
    for (size_t i = 0; i < problem->size; i++) {
        double gradient = search->gradient[i], l1 = problem->l1 ? problem->l1[i] : 0;
        double penalty = search->point[i] != 0 ? copysign(l1, search->point[i]) : -CLAMP(gradient, -l1, l1);
        search->slope[i] = (float)(gradient + penalty);
    }
    return sqrt(dot(search->slope, search->slope, problem->size));
}

static void find_direction(Search *search)
{
    size_t size = search->problem->size;
    float *direction = search->direction;
    for (size_t i = 0; i < size; i++)
        direction[i] = -search->slope[i];
    unsigned count = MIN(search->remembered, HISTORY);
    double shares[HISTORY];
    for (unsigned age = 0; age < count; age++) {
        size_t slot = (search->remembered - 1 - age) % HISTORY;
        shares[age] = dot(search->steps + slot * size, direction, size) / search->curvatures[slot];
        add_scaled(direction, search->changes + slot * size, (float)-shares[age], size);
    }
    if (count > 0) {
        size_t slot = (search->remembered - 1) % HISTORY;
        const float *change = search->changes + slot * size;
        float scale = (float)(search->curvatures[slot] / dot(change, change, size));
        for (size_t i = 0; i < size; i++)
            direction[i] *= scale;
    }
    for (unsigned age = count; age-- > 0;) {
        size_t slot = (search->remembered - 1 - age) % HISTORY;
        double share = dot(search->changes + slot * size, direction, size) / search->curvatures[slot];
        add_scaled(direction, search->steps + slot * size, (float)(shares[age] - share), size);
    }
}

/* Steps to `trial`, stopping penalised coordinates at zero. Returns the change in value that the slope promises. */
static double step(Search *search, double length)
{
    const PtMinimization *problem = search->problem;
    double promised = 0;
    for (size_t i = 0; i < problem->size; i++) {
        double from = search->point[i], to = from + length * search->direction[i];
        if (problem->l1 && problem->l1[i] > 0 && to * (from != 0 ? from : -search->slope[i]) <= 0)
            to = 0;
        search->trial[i] = to;
        promised += search->slope[i] * (to - from);
    }
    return promised;
}

static bool search_line(Search *search)
{
    double length = 1;
    for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
        double promised = step(search, length);
        length /= 2;
        if (!(promised < 0))
            continue;
        double value = evaluate(search->problem, search->trial, search->trial_gradient);
        if (value < search->value + 1e-4 * promised) {
            search->value = value;
            return true;
        }
    }
    return false;
}

static void accept_trial(Search *search)
{
    size_t size = search->problem->size, slot = search->remembered % HISTORY;
    float *moved = search->steps + slot * size, *change = search->changes + slot * size;
    for (size_t i = 0; i < size; i++) {
        moved[i] = (float)(search->trial[i] - search->point[i]);
        /* Coordinates held at zero are outside the space being searched. */
        change[i] = moved[i] != 0 ? (float)(search->trial_gradient[i] - search->gradient[i]) : 0;
    }
    memcpy(search->point, search->trial, size * sizeof(double));
    memcpy(search->gradient, search->trial_gradient, size * sizeof(double));
    search->curvatures[slot] = dot(moved, change, size);
    search->remembered = search->curvatures[slot] > 0 ? search->remembered + 1 : 0;
}

void pt_minimize(const PtMinimization *problem, double *point)
{
    size_t size = problem->size;
    g_autofree double *doubles = g_new(double, 3 * size);
    g_autofree float *floats = g_new(float, (2 + 2 * HISTORY) * size);
    Search search = {
        .problem = problem,
        .point = point,
        .gradient = doubles,
        .trial = doubles + size,
        .trial_gradient = doubles + 2 * size,
        .slope = floats,
        .direction = floats + size,
        .steps = floats + 2 * size,
        .changes = floats + (2 + HISTORY) * size,
    };
    search.value = evaluate(problem, point, search.gradient);
    double length = find_slope(&search), goal = problem->tolerance * length;
    for (unsigned iteration = 0; iteration < problem->iterations && length > goal; iteration++) {
        find_direction(&search);
        if (search_line(&search))
            accept_trial(&search);
        else if (search.remembered > 0)
            search.remembered = 0;
        else
            break;
        length = find_slope(&search);
        pt_fit_report(problem->options, (iteration + 1.0) / problem->iterations);
    }
}
