/* Structure transfer (Segev et al., 2017): every split of a source tree keeps its feature and gets a new threshold.
 * Among the thresholds at which the target's information gain peaks, it takes the one whose two sides are most like
 * the source's in their shares of the classes, by the Jensen-Shannon divergence. The sides may swap. Missing values
 * follow the branch that took them in the source. */
#include "learn/sort.h"
#include "learn/transfer/refit.h"

typedef struct {
    double weight, positive;
} Side;

/* A cut above `value`: what it leaves on the left, missing values aside. */
typedef struct {
    float value;
    Side below;
} Cut;

typedef struct {
    Cut *cuts; /* one per distinct value, rising */
    size_t count;
    Side missing, all;
} Cuts;

static void add_row(Side *side, const PtDataset *target, uint32_t row)
{
    side->weight += target->weights[row];
    side->positive += target->weights[row] * (float)target->labels[row];
}

static Cuts list_cuts(PtArrivals arrivals, uint32_t feature)
{
    Cuts list = {.cuts = g_new(Cut, arrivals.count)};
    g_autofree PtKeyed *order = g_new(PtKeyed, arrivals.count);
    size_t n_known = 0;
    for (size_t i = 0; i < arrivals.count; i++) {
        float value = pt_row_value(pt_dataset_row(arrivals.target, arrivals.rows[i]), feature);
        if (isnan(value))
            add_row(&list.missing, arrivals.target, arrivals.rows[i]);
        else
            order[n_known++] = (PtKeyed){pt_float_key(value), arrivals.rows[i]};
    }
    pt_sort_keyed(order, n_known);
    Side below = {0};
    for (size_t i = 0; i < n_known; i++) {
        add_row(&below, arrivals.target, order[i].payload);
        if (i + 1 == n_known || order[i + 1].key != order[i].key)
            list.cuts[list.count++] = (Cut){pt_key_float(order[i].key), below};
    }
    list.all = (Side){below.weight + list.missing.weight, below.positive + list.missing.positive};
    return list;
}

static double entropy(double share)
{
    return share > 0 && share < 1 ? -share * log2(share) - (1 - share) * log2(1 - share) : 0;
}

static double divergence(Side side, double source_share)
{
    double share = side.positive / side.weight;
    return side.weight * (entropy((share + source_share) / 2) - (entropy(share) + entropy(source_share)) / 2);
}

static void sides_at(const Cuts *list, size_t cut, bool missing_left, Side *left, Side *right)
{
    *left = list->cuts[cut].below;
    left->weight += missing_left ? list->missing.weight : 0;
    left->positive += missing_left ? list->missing.positive : 0;
    *right = (Side){list->all.weight - left->weight, list->all.positive - left->positive};
}

/* What the information gain falls short by; infinite past the last cut that leaves rows on both sides. */
static double impurity_at(const Cuts *list, size_t cut, bool missing_left)
{
    if (cut + (missing_left || list->missing.weight == 0) >= list->count)
        return INFINITY;
    Side left, right;
    sides_at(list, cut, missing_left, &left, &right);
    return left.weight * entropy(left.positive / left.weight) + right.weight * entropy(right.positive / right.weight);
}

static float threshold_at(const Cuts *list, size_t cut)
{
    if (cut + 1 == list->count)
        return INFINITY;
    float low = list->cuts[cut].value, high = list->cuts[cut + 1].value, middle = low / 2 + high / 2;
    return middle >= low && middle < high ? middle : low;
}

typedef struct {
    PtNode split;
    double distance;
} Choice;

/* Tries each peak of the gain with each of `ways`, which send missing values the same way if there are any. */
static void try_cuts(const Cuts *list, const PtTree *source, const PtNode *ways, size_t n_ways, Choice *best)
{
    bool missing_left = ways->missing_left;
    double before = INFINITY, here = impurity_at(list, 0, missing_left);
    for (size_t cut = 0; isfinite(here); cut++) {
        double after = impurity_at(list, cut + 1, missing_left);
        for (const PtNode *way = ways; here <= before && here <= after && way < ways + n_ways; way++) {
            Side left, right;
            sides_at(list, cut, missing_left, &left, &right);
            double distance =
                divergence(left, source->nodes[way->left].value) + divergence(right, source->nodes[way->right].value);
            if (distance < best->distance) {
                *best = (Choice){*way, distance};
                best->split.threshold = threshold_at(list, cut);
            }
        }
        before = here;
        here = after;
    }
}

static void move_threshold(const PtTree *source, PtNode *split, PtArrivals arrivals)
{
    Cuts list = list_cuts(arrivals, split->feature);
    PtNode ways[] = {*split, *split};
    ways[1].left = split->right;
    ways[1].right = split->left;
    ways[1].missing_left = !split->missing_left;
    Choice best = {*split, INFINITY};
    size_t together = list.missing.weight > 0 ? 1 : 2;
    for (size_t first = 0; first < 2; first += together)
        try_cuts(&list, source, ways + first, together, &best);
    *split = best.split;
    g_free(list.cuts);
}

static PtClassifier *fit(const PtTransferTask *task, GError **error)
{
    return pt_refit_forest(task, &(PtRefit){.adjust = move_threshold}, error);
}

const PtTransfer pt_transfer_strut = {"strut", "source trees, with thresholds moved to suit the target",
                                      .learner = &pt_learner_forest, .fit = fit};
