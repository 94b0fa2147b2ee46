/* The dense layers that end every network: dropout before each, ReLU after all but the last, and then the logistic
 * function for one output or softmax for several. The loss is cross-entropy. */
#pragma once

#include "learn/networks/network.h"

/* Places in the network's weights: an n_in x n_out matrix, then n_out biases. */
typedef struct {
    size_t n_in, n_out;
    size_t start, biases, end;
} PtHeadLayer;

/* Layer n_hidden is the output. */
PtHeadLayer pt_head_layer(const PtNetwork *network, uint32_t index);

/* Writes n_outputs probabilities. Needs no library. */
void pt_head_predict(const PtNetwork *network, const float *features, float *outputs);

/* Both set the pass's loss. The second also sets the head's gradients, and lends those of the features. */
void pt_head_measure(PtPass *pass);
float *pt_head_learn(PtPass *pass);
