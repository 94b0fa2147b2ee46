#include "learn/ensemble.h"

#include "learn/simd.h"

enum {
    TOGETHER = 8
};

PtEnsemble *pt_ensemble_new(bool boosted, float base)
{
    PtEnsemble *ensemble = g_new0(PtEnsemble, 1);
    ensemble->boosted = boosted;
    ensemble->base = base;
    return ensemble;
}

void pt_ensemble_free(PtEnsemble *ensemble)
{
    if (!ensemble)
        return;
    pt_ensemble_truncate(ensemble, 0);
    g_free(ensemble->trees);
    g_free(ensemble);
}

void pt_ensemble_destroy(void *state)
{
    pt_ensemble_free(state);
}

void pt_ensemble_add(PtEnsemble *ensemble, PtTree tree)
{
    ensemble->trees = g_renew(PtTree, ensemble->trees, (size_t)1 << g_bit_storage(ensemble->n_trees));
    ensemble->trees[ensemble->n_trees++] = tree;
}

void pt_ensemble_truncate(PtEnsemble *ensemble, uint32_t n_trees)
{
    while (ensemble->n_trees > n_trees)
        pt_tree_clear(&ensemble->trees[--ensemble->n_trees]);
}

const PtEnsemble *pt_classifier_ensemble(const PtClassifier *model)
{
    return model->learner->free == pt_ensemble_destroy && model->n_classes == 2 ? model->states[0] : NULL;
}

/* Walks several trees in step: their loads overlap, and only the end of the longest path is a branch to guess. */
PT_INLINE void walk_together(const PtTree *trees, const float *values, uint32_t *at, float scale, float *contributions)
{
    for (uint32_t moved = 1; moved;) {
        moved = 0;
#pragma GCC unroll 8
        for (int i = 0; i < TOGETHER; i++) {
            const PtNode *node = trees[i].nodes + at[i];
            uint32_t child = pt_node_child(node, values[node->feature]);
            at[i] = MAX(at[i], child);
            moved |= child;
            if (contributions)
                contributions[node->feature] += scale * (trees[i].nodes[at[i]].value - node->value);
        }
    }
}

static float add_trees_together(const PtTree *trees, const float *values, float sum)
{
    uint32_t at[TOGETHER] = {0};
    walk_together(trees, values, at, 0, NULL);
    for (int i = 0; i < TOGETHER; i++)
        sum += trees[i].nodes[at[i]].value;
    return sum;
}

float pt_ensemble_score(const PtEnsemble *ensemble, PtRow row)
{
    float sum = ensemble->base;
    uint32_t i = 0;
    for (; !row.columns && row.count > 0 && i + TOGETHER <= ensemble->n_trees; i += TOGETHER)
        sum = add_trees_together(ensemble->trees + i, row.values, sum);
    for (; i < ensemble->n_trees; i++)
        sum += ensemble->trees[i].nodes[pt_tree_leaf(&ensemble->trees[i], row)].value;
    return pt_ensemble_score_of_sum(ensemble, sum);
}

float pt_ensemble_probability(const PtEnsemble *ensemble, float score)
{
    return ensemble->boosted ? pt_sigmoid(score) : CLAMP(score, 0, 1);
}

void pt_ensemble_predict(const void *state, PtRow row, float *outputs)
{
    *outputs = pt_ensemble_probability(state, pt_ensemble_score(state, row));
}

void pt_ensemble_predict_batch(const void *state, const PtDataset *data, unsigned threads, float *outputs)
{
    pt_ensemble_score_batch(state, data, threads, outputs);
    for (size_t row = 0; row < data->n_rows; row++)
        outputs[row] = pt_ensemble_probability(state, outputs[row]);
}

/* Saabas's attribution: each split on the row's path is credited with the change in value that it makes. */
float pt_ensemble_contributions(const void *state, PtRow row, uint32_t label, float *contributions)
{
    const PtEnsemble *ensemble = state;
    float sum = ensemble->base, scale = pt_ensemble_score_of_sum(ensemble, label ? 1 : -1);
    uint32_t i = 0;
    for (; !row.columns && row.count > 0 && i + TOGETHER <= ensemble->n_trees; i += TOGETHER)
        walk_together(ensemble->trees + i, row.values, (uint32_t[TOGETHER]){0}, scale, contributions);
    for (; i < ensemble->n_trees; i++)
        pt_tree_contributions(&ensemble->trees[i], row, scale, contributions);
    for (i = 0; i < ensemble->n_trees; i++)
        sum += ensemble->trees[i].nodes[0].value;
    return sum * scale + (!label && !ensemble->boosted ? 1.0F : 0.0F);
}

void pt_ensemble_importances(const void *state, double *importances)
{
    const PtEnsemble *ensemble = state;
    for (uint32_t i = 0; i < ensemble->n_trees; i++) {
        const PtTree *tree = &ensemble->trees[i];
        for (const PtNode *node = tree->nodes; node < tree->nodes + tree->n_nodes; node++)
            if (node->left)
                importances[node->feature] += node->gain;
    }
}

void pt_ensemble_save(const void *state, GByteArray *out)
{
    const PtEnsemble *ensemble = state;
    pt_put_varint(out, ensemble->boosted);
    pt_put_f32(out, ensemble->base);
    pt_put_varint(out, ensemble->n_trees);
    for (uint32_t i = 0; i < ensemble->n_trees; i++)
        pt_tree_save(&ensemble->trees[i], out);
}

void *pt_ensemble_load(PtReader *in, uint32_t n_features, G_GNUC_UNUSED uint32_t n_classes)
{
    bool boosted = pt_get_index(in, 2);
    g_autoptr(PtEnsemble) ensemble = pt_ensemble_new(boosted, pt_get_f32(in));
    for (size_t left = pt_get_count(in, 1); left > 0 && !in->failed; left--)
        pt_ensemble_add(ensemble, pt_tree_load(in, n_features));
    return in->failed || !isfinite(ensemble->base) ? NULL : g_steal_pointer(&ensemble);
}
