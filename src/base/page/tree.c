/* A decision tree, growing to the right: a leaf then costs one line's height, and a deep tree stays legible. */
#include "base/page/svg.h"
#include "base/text.h"

#define NODE_HEIGHT 40.0
#define COLUMN_GAP 52.0
#define ROW_PITCH (NODE_HEIGHT + 8)
#define LETTER_WIDTH 7.2
#define MIN_LABEL 24
#define MAX_LABEL 48

typedef struct {
    bool reached;
    size_t depth, first_leaf, leaves;
    double left, width; /* as wide as the longest label of its depth */
} Place;

static bool is_split(const PtTreeChart *chart, size_t index)
{
    const PtTreeChartNode *node = &chart->nodes[index];
    return node->yes > index && node->no > index && node->yes < chart->count && node->no < chart->count;
}

/* Returns the greatest depth. Children come after their parent, so two sweeps do without recursion. */
static size_t place_nodes(const PtTreeChart *chart, Place *places)
{
    for (size_t i = chart->count; i-- > 0;)
        places[i].leaves =
            is_split(chart, i) ? places[chart->nodes[i].yes].leaves + places[chart->nodes[i].no].leaves : 1;
    size_t deepest = 0;
    places[0].reached = true;
    for (size_t i = 0; i < chart->count; i++) {
        if (!places[i].reached || !is_split(chart, i))
            continue;
        Place *yes = &places[chart->nodes[i].yes], *no = &places[chart->nodes[i].no];
        yes->reached = no->reached = true;
        yes->depth = no->depth = places[i].depth + 1;
        yes->first_leaf = places[i].first_leaf;
        no->first_leaf = yes->first_leaf + yes->leaves;
        deepest = MAX(deepest, yes->depth);
    }
    return deepest;
}

/* Returns the width of the drawing. */
static double place_columns(const PtTreeChart *chart, Place *places, size_t deepest)
{
    g_autofree double *lefts = g_new0(double, deepest + 2);
    for (size_t i = 0; i < chart->count; i++) {
        size_t letters = pt_text_width(chart->nodes[i].label, -1);
        double *pitch = &lefts[places[i].depth + 1];
        if (places[i].reached)
            *pitch = MAX(*pitch, LETTER_WIDTH * (double)CLAMP(letters, MIN_LABEL, MAX_LABEL) + COLUMN_GAP);
    }
    lefts[0] = 1;
    for (size_t depth = 0; depth <= deepest; depth++)
        lefts[depth + 1] += lefts[depth];
    for (Place *place = places; place < places + chart->count; place++) {
        place->left = lefts[place->depth];
        place->width = lefts[place->depth + 1] - place->left - COLUMN_GAP;
    }
    return lefts[deepest + 1] - COLUMN_GAP + 1;
}

static double middle_of(const Place *place)
{
    return ((double)place->first_leaf + (double)place->leaves / 2) * ROW_PITCH;
}

static void draw_branch(GString *out, const Place *parent, const Place *child, const char *answer)
{
    pt_html_append(out, "<path class=\"axis\" d=\"M%d %dh14V%dH%d\"/>\n", (int)(parent->left + parent->width),
                   (int)middle_of(parent), (int)middle_of(child), (int)child->left);
    pt_svg_text(out, "soft end", child->left - 7, middle_of(child) - 9, answer, 0);
}

static void draw_node(GString *out, const PtTreeChartNode *node, const Place *place)
{
    double x = place->left, y = middle_of(place);
    pt_svg_box(out, "node c1", x, y - NODE_HEIGHT / 2, place->width, NODE_HEIGHT, 0.5 * CLAMP(node->shade, 0, 1), NULL);
    pt_svg_text(out, "strong middle", x + place->width / 2, node->detail ? y - 8 : y, node->label, MAX_LABEL);
    if (node->detail)
        pt_svg_text(out, "middle", x + place->width / 2, y + 8, node->detail, MIN_LABEL);
}

void pt_page_tree(PtPage *page, const PtTreeChart *chart)
{
    g_autofree Place *places = g_new0(Place, chart->count + 1);
    size_t deepest = place_nodes(chart, places);
    GString *out = pt_page_open_figure(page, chart->title, true);
    pt_svg_open(out, chart->title, place_columns(chart, places, deepest), (double)places[0].leaves * ROW_PITCH);
    for (size_t i = 0; i < chart->count; i++) {
        if (!places[i].reached)
            continue;
        if (is_split(chart, i)) {
            draw_branch(out, &places[i], &places[chart->nodes[i].yes], "yes");
            draw_branch(out, &places[i], &places[chart->nodes[i].no], "no");
        }
        draw_node(out, &chart->nodes[i], &places[i]);
    }
    pt_svg_close(out);
    pt_page_close_figure(page, chart->caption);
}
