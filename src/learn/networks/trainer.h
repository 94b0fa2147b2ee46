/* Mini-batch training with Adam and early stopping, for every network. */
#pragma once

#include "learn/networks/pass.h"

/* A learner's list must hold these five settings, which pt_network_train reads. Each takes its default. */
#define PT_EPOCHS(n) "epochs", "most passes over the data", n, 1, 1e4, (n) / 2.0, 2 * (n), true, .costly = true
#define PT_PATIENCE(n)                                                                                                 \
    "patience", "stop after this many epochs without a lower validation loss", n, 1, 1e4, .integer = true
#define PT_BATCH(n) "batch", "examples per step", n, 1, 1024, .integer = true
#define PT_LEARNING_RATE(rate)                                                                                         \
    "learning_rate", "Adam's step size", rate, 1e-6, 1, (rate) / 4, 4 * (rate), .logarithmic = true
#define PT_DROPOUT(share)                                                                                              \
    "dropout", "share of a dense layer's inputs dropped in training", share, 0, 0.9, 0, 0.5, .integer = false

/* Both lists hold PtExample, which it reorders and rescales. `train` must have weight; `validation` may be empty.
 * Table rows that no training example names stay 0. Returns NULL if the library is missing or the weights diverge. */
PtNetwork *pt_network_train(const PtSequenceEncoder *encoder, PtShape shape, GArray *train, GArray *validation,
                            const PtParams *params, const PtFitOptions *options, GError **error);
