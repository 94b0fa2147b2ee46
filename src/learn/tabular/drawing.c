#include "learn/tabular/drawing.h"

#include "base/units.h"
#include "learn/blend/blend.h"

typedef struct {
    const PtEncoder *encoder;
    const PtViews *views; /* of a blend, or NULL */
    const PtTree *tree;
    bool boosted;
    const char *class_name;
    PtDrawing *drawing;
} Pen;

void pt_drawing_free(PtDrawing *drawing)
{
    if (!drawing)
        return;
    g_free(drawing->title);
    g_array_unref(drawing->nodes);
    g_string_chunk_free(drawing->texts);
    g_free(drawing);
}

static char *describe_test(const Pen *pen, const PtNode *node)
{
    uint32_t features[2] = {node->feature, node->feature};
    if (pen->views)
        pt_views_tree_sources(pen->views, node->feature, features);
    const PtInput *input = pt_encoder_input(pen->encoder, pt_encoder_input_of(pen->encoder, features[0]));
    if (features[0] != features[1]) {
        bool opposed =
            g_array_index(pen->views->contrasts, PtContrast, node->feature - pen->views->tree_features->len).opposed;
        return g_strdup_printf("rank of %s %s %s ≤ %.2f", input->name, opposed ? "+" : "−",
                               pt_encoder_input(pen->encoder, pt_encoder_input_of(pen->encoder, features[1]))->name,
                               node->threshold);
    }
    g_autofree char *test = pt_input_describe_test(input, features[0], node->threshold);
    bool sees_gaps = input->kind < PT_KIND_CATEGORY && !input->fills && !input->marks;
    return g_strconcat(test, sees_gaps && node->missing_left ? " or missing" : "", NULL);
}

static size_t add_node(const Pen *pen, uint32_t index, unsigned depth)
{
    const PtNode *node = &pen->tree->nodes[index];
    GArray *nodes = pen->drawing->nodes;
    bool splits = node->left && depth > 0;
    g_autofree char *value = pen->boosted
                                 ? g_strdup_printf("%+.3f log-odds", node->value)
                                 : g_strdup_printf("%s %s", pt_share_format(node->value).text, pen->class_name);
    g_autofree char *test = splits ? describe_test(pen, node) : NULL;
    g_autofree char *detail =
        g_strdup_printf("%s of %s%s", pt_share_format(pt_ratio(node->weight, pen->tree->nodes[0].weight)).text,
                        pen->boosted ? "the weight" : "rows", node->left && !splits ? ", splits on" : "");
    PtTreeChartNode drawn = {.label = g_string_chunk_insert(pen->drawing->texts, splits ? test : value),
                             .detail = g_string_chunk_insert(pen->drawing->texts, detail),
                             .shade = pen->boosted ? pt_sigmoid(20 * node->value) : node->value};
    size_t place = nodes->len;
    g_array_append_val(nodes, drawn);
    if (splits) {
        drawn.yes = add_node(pen, node->left, depth - 1);
        drawn.no = add_node(pen, node->right, depth - 1);
        g_array_index(nodes, PtTreeChartNode, place) = drawn;
    }
    return place;
}

PtDrawing *pt_drawing_new(const PtPipeline *pipeline, uint32_t number, uint32_t label, unsigned depth, GError **error)
{
    bool own = number > 0 || pipeline->classifier->learner == &pt_learner_tree || !pipeline->outline;
    const PtClassifier *model = own ? pipeline->classifier : pipeline->outline;
    const void *state = model->states[model->n_states > 1 ? label : 0];
    const PtBlend *blend = model->learner == &pt_learner_blend ? state : NULL;
    const PtEnsemble *ensemble = blend ? blend->trees : model->learner->free == pt_ensemble_destroy ? state : NULL;
    number = MAX(number, 1);
    if (!ensemble || number > ensemble->n_trees) {
        pt_error_set(error, PT_ERROR_USAGE, "--tree: the model has %u trees", ensemble ? ensemble->n_trees : 0);
        return NULL;
    }
    PtDrawing *drawing = g_new(PtDrawing, 1);
    *drawing = (PtDrawing){own ? g_strdup_printf("Tree %u of %u", number, ensemble->n_trees)
                               : g_strdup("An outline: one small tree fitted to the training rows"),
                           g_array_new(FALSE, FALSE, sizeof(PtTreeChartNode)), g_string_chunk_new(1024)};
    g_autofree char *class_name = g_strdup_printf("%s = %s", pipeline->label, pt_class_name(pipeline->classes, label));
    add_node(&(Pen){pipeline->encoder, blend ? blend->views : NULL, &ensemble->trees[number - 1], ensemble->boosted,
                    class_name, drawing},
             0, depth);
    return drawing;
}

static void write_lines(const PtTreeChartNode *nodes, size_t index, const char *lead, const char *indent, PtOutput *out)
{
    const PtTreeChartNode *node = &nodes[index];
    pt_output_note(out, "%s%s%s (%s)", lead, node->label, node->yes ? "?" : "", node->detail);
    for (int no = 0; node->yes && no < 2; no++) {
        g_autofree char *branch = g_strconcat(indent, no ? "└ no: " : "├ yes: ", NULL);
        g_autofree char *deeper = g_strconcat(indent, no ? "  " : "│ ", NULL);
        write_lines(nodes, no ? node->no : node->yes, branch, deeper, out);
    }
}

void pt_drawing_write(const PtDrawing *drawing, PtOutput *out, PtPage *page)
{
    const PtTreeChartNode *nodes = (const PtTreeChartNode *)(void *)drawing->nodes->data;
    if (page) {
        pt_page_tree(page, &(PtTreeChart){drawing->title, NULL, nodes, drawing->nodes->len});
    } else if (pt_output_format(out) == PT_FORMAT_TEXT) {
        pt_output_note(out, "%s", drawing->title);
        write_lines(nodes, 0, "", "", out);
    } else {
        pt_output_table(out, "tree", PT_NAMES("node", "text", "detail", "yes", "no"));
        for (unsigned i = 0; i < drawing->nodes->len; i++) {
            pt_output_int(out, i);
            pt_output_text(out, nodes[i].label);
            pt_output_text(out, nodes[i].detail);
            pt_output_number(out, nodes[i].yes ? (double)nodes[i].yes : (double)NAN, 0);
            pt_output_number(out, nodes[i].no ? (double)nodes[i].no : (double)NAN, 0);
        }
    }
}
