/* A decision tree, growing to the right: a leaf then costs one line's height, and a deep tree stays legible. */
#include "base/page/svg.h"

#define NODE_WIDTH 170.0
#define NODE_HEIGHT 40.0
#define COLUMN_PITCH (NODE_WIDTH + 52)
#define ROW_PITCH (NODE_HEIGHT + 8)
#define MAX_LABEL 24

typedef struct {
    bool reached;
    size_t depth, first_leaf, leaves;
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

static double left_of(const Place *place)
{
    return (double)place->depth * COLUMN_PITCH + 1;
}

static double middle_of(const Place *place)
{
    return ((double)place->first_leaf + (double)place->leaves / 2) * ROW_PITCH;
}

static void draw_branch(GString *out, const Place *parent, const Place *child, const char *answer)
{
    pt_html_append(out, "<path class=\"axis\" d=\"M%d %dh14V%dH%d\"/>\n", (int)(left_of(parent) + NODE_WIDTH),
                   (int)middle_of(parent), (int)middle_of(child), (int)left_of(child));
    pt_svg_text(out, "soft end", left_of(child) - 7, middle_of(child) - 9, answer, 0);
}

static void draw_node(GString *out, const PtTreeChartNode *node, const Place *place)
{
    double x = left_of(place), y = middle_of(place);
    pt_svg_box(out, "node c1", x, y - NODE_HEIGHT / 2, NODE_WIDTH, NODE_HEIGHT, 0.5 * CLAMP(node->shade, 0, 1), NULL);
    pt_svg_text(out, "strong middle", x + NODE_WIDTH / 2, node->detail ? y - 8 : y, node->label, MAX_LABEL);
    if (node->detail)
        pt_svg_text(out, "middle", x + NODE_WIDTH / 2, y + 8, node->detail, MAX_LABEL);
}

void pt_page_tree(PtPage *page, const PtTreeChart *chart)
{
    g_autofree Place *places = g_new0(Place, chart->count + 1);
    size_t deepest = place_nodes(chart, places);
    GString *out = pt_page_open_figure(page, chart->title, true);
    pt_svg_open(out, chart->title, (double)deepest * COLUMN_PITCH + NODE_WIDTH + 2,
                (double)places[0].leaves * ROW_PITCH);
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
